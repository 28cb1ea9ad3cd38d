//! Tasks and results as bytes, for a cluster that Python drives.

use nearfar::cluster::{self, Cluster, Partial, Task};
use nearfar::{Recipe, Samples};
use numpy::PyArray1;
use pyo3::prelude::*;
use pyo3::types::PyBytes;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::Array;
use crate::arrays::Matrix;
use crate::data::Data;
use crate::job::{Job, value_error};
use crate::model::Model;
use crate::neighbors::distances_and_rows;

pub fn pack<'py>(python: Python<'py>, value: &impl Serialize) -> PyResult<Bound<'py, PyBytes>> {
    Ok(PyBytes::new(python, &postcard::to_stdvec(value).map_err(value_error)?))
}

pub fn unpack<T: DeserializeOwned>(bytes: &[u8]) -> PyResult<T> {
    postcard::from_bytes(bytes).map_err(value_error)
}

/// The sizes of the blocks, and a function from groups of (rows, task) to each group's result.
#[derive(FromPyObject)]
pub struct Remote(Vec<usize>, Py<PyAny>);

impl Cluster for Remote {
    fn blocks(&self) -> &[usize] {
        &self.0
    }

    fn run(&self, groups: Vec<Vec<cluster::Job>>) -> nearfar::Result<Vec<Partial>> {
        Python::attach(|python| {
            let job = |job: cluster::Job| {
                Ok((
                    PyArray1::from_iter(python, job.rows.iter().map(|&row| row as i64)),
                    pack(python, &job.task)?,
                ))
            };
            let groups: Vec<Vec<_>> = groups
                .into_iter()
                .map(|jobs| jobs.into_iter().map(job).collect())
                .collect::<PyResult<_>>()?;
            let results: Vec<Bound<PyBytes>> = self.1.bind(python).call1((groups,))?.extract()?;
            results.iter().map(|bytes| unpack(bytes.as_bytes())).collect::<PyResult<_>>()
        })
        .map_err(|error| {
            nearfar::Error::Data(Python::attach(|python| error.value(python).to_string()))
        })
    }
}

#[pyfunction]
pub fn cluster_fit(
    python: Python,
    recipe: &str,
    remote: Remote,
    data: &Data,
    job: &Job,
) -> PyResult<Model> {
    job.run(python, |context| {
        Ok(Model(recipe.parse::<Recipe>()?.fit_cluster(&remote, data.labels.as_ref(), context)?))
    })
}

#[pyfunction]
pub fn cluster_neighbors<'py>(
    python: Python<'py>,
    remote: Remote,
    gallery_blocks: usize,
    k: usize,
    job: &Job,
) -> PyResult<[Array<'py>; 2]> {
    distances_and_rows(
        python,
        &job.run(python, |_| Ok(cluster::neighbors(&remote, gallery_blocks, k)?))?,
        k,
    )
}

#[pyfunction]
pub fn run_task<'py>(
    python: Python<'py>,
    task: &[u8],
    rows: Matrix,
    job: &Job,
) -> PyResult<Bound<'py, PyBytes>> {
    let (task, rows): (Task, Samples) = (unpack(task)?, rows.samples()?);
    pack(python, &job.run(python, |context| Ok(task.run(&rows, context)?))?)
}

#[pyfunction]
pub fn merge_results<'py>(
    python: Python<'py>,
    first: &[u8],
    second: &[u8],
    job: &Job,
) -> PyResult<Bound<'py, PyBytes>> {
    let (first, second): (Partial, Partial) = (unpack(first)?, unpack(second)?);
    pack(python, &job.run(python, |_| Ok(first.merge(second)?))?)
}
