use nearfar::Recipe;
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use crate::arrays::Matrix;
use crate::cluster::{pack, unpack};
use crate::data::Data;
use crate::job::Job;
use crate::model::Model;

/// What `partial_fit` has seen. Adding rows gives a new one.
#[pyclass(frozen, module = "nearfar._core")]
pub struct Tally(nearfar::Tally);

#[pymethods]
impl Tally {
    #[new]
    fn new(bytes: Option<&[u8]>) -> PyResult<Self> {
        Ok(Self(bytes.map(unpack).transpose()?.unwrap_or_default()))
    }

    fn __getnewargs__<'py>(&self, python: Python<'py>) -> PyResult<(Bound<'py, PyBytes>,)> {
        Ok((pack(python, &self.0)?,))
    }

    fn add(&self, python: Python, samples: Matrix, data: &Data, job: &Job) -> PyResult<Self> {
        let (samples, mut tally) = (samples.samples()?, self.0.clone());
        job.run(python, |context| Ok(tally.add(&data.dataset(samples)?, context)?))?;
        Ok(Self(tally))
    }

    fn fit(&self, python: Python, recipe: &str, job: &Job) -> PyResult<Model> {
        job.run(python, |context| Ok(Model(recipe.parse::<Recipe>()?.fit_tally(&self.0, context)?)))
    }
}
