use std::path::PathBuf;

use nearfar::{FitOptions, Recipe};
use pyo3::exceptions::PyOSError;
use pyo3::prelude::*;
use pyo3::types::PyBytes;
use serde_json::json;

use crate::Array;
use crate::arrays::{Matrix, Sparse, matrix, to_numpy};
use crate::data::{Coded, Data, labels};
use crate::job::{Job, value_error};

/// A fitted model. A change gives a new one, so threads can share it freely.
#[pyclass(frozen, module = "nearfar._core")]
pub struct Model(pub nearfar::Model);

#[pymethods]
impl Model {
    #[new]
    fn from_bytes(bytes: &[u8]) -> PyResult<Self> {
        nearfar_io::model_from_bytes(bytes).map(Self).map_err(value_error)
    }

    fn __getnewargs__<'py>(&self, python: Python<'py>) -> (Bound<'py, PyBytes>,) {
        (PyBytes::new(python, &nearfar_io::model_to_bytes(&self.0)),)
    }

    #[staticmethod]
    fn fit(
        python: Python,
        recipe: &str,
        samples: Matrix,
        data: &Data,
        gallery: bool,
        false_accept: Option<f64>,
        job: &Job,
    ) -> PyResult<Self> {
        let (samples, options) = (samples.samples()?, FitOptions { gallery, false_accept });
        job.run(python, |context| {
            Ok(Self(recipe.parse::<Recipe>()?.fit_with(
                &data.dataset(samples)?,
                options,
                context,
            )?))
        })
    }

    #[staticmethod]
    fn fit_sparse(
        python: Python,
        recipe: &str,
        samples: Sparse,
        data: &Data,
        gallery: bool,
        job: &Job,
    ) -> PyResult<Self> {
        let samples = samples.samples()?;
        job.run(python, |context| {
            Ok(Self(recipe.parse::<Recipe>()?.fit_sparse(
                &samples,
                data.labels.as_ref(),
                gallery,
                context,
            )?))
        })
    }

    fn starts_with_projection(&self) -> bool {
        self.0.takes_sparse()
    }

    fn transform_sparse<'py>(
        &self,
        python: Python<'py>,
        samples: Sparse,
        job: &Job,
    ) -> PyResult<Array<'py>> {
        let samples = samples.samples()?;
        to_numpy(
            python,
            job.run(python, |context| Ok(self.0.transform_sparse(&samples, context)?))?,
        )
    }

    /// Saves it with a note of the labels' Python type.
    fn save(&self, python: Python, path: PathBuf, label_type: Option<String>) -> PyResult<()> {
        let mut model = self.0.clone();
        model.attributes_mut().remove("label_type");
        model.attributes_mut().extend(label_type.map(|kind| ("label_type".into(), kind)));
        python
            .detach(|| nearfar_io::save_model(&model, &path))
            .map_err(|error| PyOSError::new_err(error.to_string()))
    }

    fn export(&self, python: Python, path: PathBuf) -> PyResult<()> {
        python.detach(|| nearfar_io::export(&self.0, &path)).map_err(value_error)
    }

    /// Everything but its arrays, as JSON.
    fn facts(&self) -> String {
        let model = &self.0;
        let facts = json!({
            "summary": model.summary(),
            "input": model.layout(),
            "dimension": model.dimension(),
            "labels": model.gallery().map(|gallery| gallery.labels().names()),
            "false_accept": model.false_accept(),
            "threshold": model.threshold(),
            "attributes": model.attributes(),
        });
        facts.to_string()
    }

    fn transform<'py>(
        &self,
        python: Python<'py>,
        samples: Matrix,
        job: &Job,
    ) -> PyResult<Array<'py>> {
        let samples = samples.samples()?;
        to_numpy(python, job.run(python, |context| Ok(self.0.transform(&samples, context)?))?)
    }

    /// The components, and the point that maps to the origin.
    fn linear<'py>(&self, python: Python<'py>, job: &Job) -> PyResult<(Array<'py>, Vec<f64>)> {
        let (linear, origin) = job.run(python, |_| {
            Ok(self.0.linear().and_then(|map| map.origin().map(|origin| (map, origin)))?)
        })?;
        Ok((to_numpy(python, linear.components().view())?, origin))
    }

    fn mahalanobis<'py>(&self, python: Python<'py>, job: &Job) -> PyResult<Array<'py>> {
        to_numpy(python, job.run(python, |_| Ok(self.0.linear()?.mahalanobis()))?)
    }

    fn invert<'py>(
        &self,
        python: Python<'py>,
        embedded: Matrix,
        job: &Job,
    ) -> PyResult<Array<'py>> {
        let embedded = embedded.samples()?;
        to_numpy(python, job.run(python, |_| Ok(self.0.linear()?.invert(&embedded)?))?)
    }

    /// Each pair's distance, and the threshold for one class if there is one.
    fn verify<'py>(
        &self,
        python: Python<'py>,
        first: Matrix,
        second: Matrix,
        job: &Job,
    ) -> PyResult<(Array<'py>, Option<f64>)> {
        let (first, second) = (first.samples()?, second.samples()?);
        let found = job.run(python, |context| Ok(self.0.verify(&first, &second, context)?))?;
        let threshold = found.first().and_then(|pair| pair.threshold);
        Ok((matrix(python, found.iter().map(|pair| pair.distance).collect(), 1)?, threshold))
    }

    /// For each probe, its best classes, their distances, and whether it is accepted.
    fn rank<'py>(
        &self,
        python: Python<'py>,
        probes: Matrix,
        k: usize,
        top: usize,
        embedded: bool,
        job: &Job,
    ) -> PyResult<[Array<'py>; 3]> {
        let probes = probes.samples()?;
        let found = job.run(python, |context| {
            Ok(if embedded {
                self.0.rank_embedded(&probes, k, top, context)
            } else {
                self.0.rank(&probes, k, top, context)
            }?)
        })?;
        let (matches, width) = (
            || found.iter().flat_map(|probe| &probe.matches),
            found.first().map_or(1, |probe| probe.matches.len()),
        );
        Ok([
            matrix(python, matches().map(|found| found.class as i64).collect(), width)?,
            matrix(python, matches().map(|found| found.distance).collect(), width)?,
            matrix(python, found.iter().map(|probe| probe.label.is_some()).collect(), 1)?,
        ])
    }

    fn enroll(&self, python: Python, samples: Matrix, coded: Coded, job: &Job) -> PyResult<Self> {
        let (samples, labels, mut model) = (samples.samples()?, labels(&coded)?, self.0.clone());
        job.run(python, |context| Ok(model.enroll(&samples, &labels, context)?))?;
        Ok(Self(model))
    }

    fn remove(&self, label: &str) -> PyResult<Self> {
        let mut model = self.0.clone();
        model.remove(label).map_err(value_error)?;
        Ok(Self(model))
    }
}
