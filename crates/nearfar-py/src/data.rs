//! What a call knows about its samples besides their values.

use std::path::PathBuf;
use std::sync::Arc;

use nearfar::{Dataset, GraphMaker, ImageShape, Labels, Layout, OwnGraphs, Pair, Samples, Triplet};
use nearfar_io::ReadOptions;
use numpy::PyReadonlyArray1;
use pyo3::prelude::*;

use crate::Array;
use crate::arrays::{matrix, to_numpy};
use crate::job::{Job, value_error};

/// Positions in the names, with -1 for a missing label; and the names.
pub type Coded<'py> = (PyReadonlyArray1<'py, i64>, Vec<String>);

pub fn labels((codes, names): &Coded) -> PyResult<Labels> {
    let known = |&code: &i64| usize::try_from(code).ok().filter(|&code| code < names.len());
    Ok(Labels::from_codes(codes.as_slice()?.iter().map(known), names))
}

#[pyclass(frozen, module = "nearfar._core")]
pub struct Data {
    pub labels: Option<Labels>,
    columns: Option<Vec<String>>,
    image: Option<ImageShape>,
    pairs: Option<Vec<Pair>>,
    triplets: Option<Vec<Triplet>>,
    graphs: Option<Arc<GraphMaker>>,
}

#[pymethods]
impl Data {
    #[new]
    #[pyo3(signature = (labels, columns, image, pairs = None, triplets = None, graphs = None))]
    fn new(
        labels: Option<Coded>,
        columns: Option<Vec<String>>,
        image: Option<(usize, usize)>,
        pairs: Option<Vec<(usize, usize, bool)>>,
        triplets: Option<Vec<Triplet>>,
        graphs: Option<Py<PyAny>>,
    ) -> PyResult<Self> {
        Ok(Self {
            labels: labels.as_ref().map(self::labels).transpose()?,
            columns,
            image: image.map(|(width, height)| ImageShape::new(width, height)),
            pairs: pairs.map(|pairs| {
                pairs.into_iter().map(|(a, b, same)| Pair { rows: [a, b], same }).collect()
            }),
            triplets,
            graphs: graphs.map(graph_maker),
        })
    }
}

impl Data {
    pub fn dataset<'a>(&self, samples: Samples<'a>) -> nearfar::Result<Dataset<'a>> {
        let layout = Layout {
            features: samples.columns(),
            columns: self.columns.clone(),
            image: self.image,
        };
        let mut data = match &self.labels {
            Some(labels) => Dataset::new(samples, labels.clone())?,
            None => Dataset::unlabelled(samples),
        };
        if let Some(pairs) = &self.pairs {
            data = data.with_pairs(pairs.clone())?;
        }
        if let Some(triplets) = &self.triplets {
            data = data.with_triplets(triplets.clone())?;
        }
        self.graphs.iter().cloned().fold(data, Dataset::with_graphs).with_layout(layout)
    }
}

/// Wraps a function from samples and class numbers to two lists of links.
fn graph_maker(function: Py<PyAny>) -> Arc<GraphMaker> {
    Arc::new(move |samples: &Samples, labels: &Labels| {
        let call = |python: Python| -> PyResult<OwnGraphs> {
            let arguments =
                (to_numpy(python, samples.view())?, matrix(python, classes(labels), 1)?);
            let (intrinsic, penalty) = function.call1(python, arguments)?.extract(python)?;
            Ok(OwnGraphs { intrinsic, penalty })
        };
        Python::attach(|python| {
            call(python).map_err(|error| nearfar::Error::Data(error.to_string()))
        })
    })
}

/// The samples of a file or folder, their classes, their names unless those only count the rows,
/// and everything else as JSON.
#[pyfunction]
pub fn read<'py>(
    python: Python<'py>,
    path: PathBuf,
    options: &str,
    job: &Job,
) -> PyResult<(Array<'py>, Array<'py>, Option<Vec<String>>, String)> {
    let given: serde_json::Value = serde_json::from_str(options).map_err(value_error)?;
    let text = |name: &str| given[name].as_str().map(String::from);
    let options = ReadOptions {
        label_column: text("label_column"),
        labels: text("labels").map(PathBuf::from),
        variable: text("variable"),
        ignore_columns: serde_json::from_value(given["ignore_columns"].clone())
            .map_err(value_error)?,
        drop_missing: given["missing"] == "drop",
        image_shape: serde_json::from_value(given["image_shape"].clone()).map_err(value_error)?,
        expected: None,
    };
    let (loaded, (labels, names)) = job.run(python, |_| {
        let mut loaded = nearfar_io::read(&path, &options)?;
        let (labels, names) = (loaded.labels.take(), std::mem::take(&mut loaded.names));
        Ok((loaded, rayon::join(|| labels.map(Labels::partial), || unless_counting(names))))
    })?;
    let facts = serde_json::json!({
        "layout": loaded.layout,
        "labels": labels.as_ref().map(Labels::names),
        "description": loaded.description,
    });
    let classes = matrix(python, labels.as_ref().map_or(Vec::new(), classes), 1)?;
    Ok((to_numpy(python, loaded.samples)?, classes, names, facts.to_string()))
}

fn unless_counting(names: Vec<String>) -> Option<Vec<String>> {
    let counts =
        |(row, name): (usize, &String)| name.parse() == Ok(row) && !name.starts_with(['0', '+']);
    (!(1..).zip(&names).all(counts)).then_some(names)
}

fn classes(labels: &Labels) -> Vec<i64> {
    (0..labels.rows()).map(|row| labels.class(row).map_or(-1, |class| class as i64)).collect()
}
