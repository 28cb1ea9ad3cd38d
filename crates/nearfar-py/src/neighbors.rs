use nearfar::{NeighborIndex, Neighbors};
use pyo3::prelude::*;

use crate::Array;
use crate::arrays::{Matrix, matrix};
use crate::job::Job;

#[pyfunction]
pub fn neighbors<'py>(
    python: Python<'py>,
    gallery: Matrix,
    queries: Matrix,
    k: usize,
    job: &Job,
) -> PyResult<[Array<'py>; 2]> {
    let (gallery, queries) = (gallery.samples()?, queries.samples()?);
    let search = |context: &_| Ok(nearfar::neighbors(&gallery, &queries, k, context)?);
    // Waking a thread would cost as much as such a search does.
    let alone = NeighborIndex::is_trifling(&gallery, queries.rows());
    let found = if alone { job.run_here(python, search)? } else { job.run(python, search)? };
    distances_and_rows(python, &found, k)
}

/// A gallery prepared for many searches.
#[pyclass(frozen, module = "nearfar._core")]
pub struct Index(NeighborIndex<'static>);

#[pymethods]
impl Index {
    #[new]
    fn new(python: Python, gallery: Matrix, job: &Job) -> PyResult<Self> {
        let gallery = gallery.samples()?;
        job.run(python, |_| Ok(Self(NeighborIndex::new(gallery.into_owned())?)))
    }

    fn search<'py>(
        &self,
        python: Python<'py>,
        queries: Matrix,
        k: usize,
        job: &Job,
    ) -> PyResult<[Array<'py>; 2]> {
        let queries = queries.samples()?;
        let search = |context: &_| Ok(self.0.search(&queries, k, context)?);
        // One short query is never shared out, and waking a thread would cost as much as it does.
        let alone = queries.rows() == 1 && queries.columns() <= 4096;
        distances_and_rows(
            python,
            &if alone { job.run_here(python, search)? } else { job.run(python, search)? },
            k,
        )
    }
}

pub fn distances_and_rows<'py>(
    python: Python<'py>,
    found: &Neighbors,
    k: usize,
) -> PyResult<[Array<'py>; 2]> {
    let count = k * found.queries();
    let (mut distances, mut rows) = (Vec::with_capacity(count), Vec::with_capacity(count));
    for query in 0..found.queries() {
        distances.extend(found.squared_distances(query).iter().map(|squared| squared.sqrt()));
        rows.extend(found.rows(query).iter().map(|&row| i64::from(row)));
    }
    Ok([matrix(python, distances, k)?, matrix(python, rows, k)?])
}
