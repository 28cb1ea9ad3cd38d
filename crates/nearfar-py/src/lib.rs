//! One generic binding. The classes that users see are in the Python package.

mod arrays;
mod cluster;
mod data;
mod evaluation;
mod job;
mod model;
mod neighbors;
mod tally;

use pyo3::prelude::*;

// It keeps large freed blocks, where the system's allocator faults their pages in anew each time.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[pymodule]
mod _core {
    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::{
        cluster::{cluster_fit, cluster_neighbors, merge_results, run_task},
        data::{Data, read},
        evaluation::Evaluation,
        job::Job,
        model::Model,
        neighbors::{Index, neighbors},
        tally::Tally,
    };

    #[pymodule_init]
    fn init(module: &Bound<'_, PyModule>) -> PyResult<()> {
        module.add("VERSION", env!("CARGO_PKG_VERSION"))?;
        module.add("DEFAULT_RECIPES", nearfar::DEFAULT_RECIPES)
    }

    /// Every stage's declaration, as JSON.
    #[pyfunction]
    fn stages() -> String {
        serde_json::json!(nearfar::stages()).to_string()
    }

    /// Whether a recipe needs labels, can be fitted in one pass, and can keep samples sparse.
    #[pyfunction]
    fn abilities(recipe: &str) -> PyResult<(bool, bool, bool)> {
        let recipe: nearfar::Recipe = recipe.parse().map_err(crate::job::value_error)?;
        Ok((recipe.needs_labels(), recipe.streams(), recipe.takes_sparse()))
    }

    /// Runs the command, and returns its exit status.
    #[pyfunction]
    fn main(python: Python, arguments: Vec<std::ffi::OsString>) -> u8 {
        python.detach(|| nearfar_cli::run(arguments))
    }
}

/// The result of work that runs without the interpreter.
type Outcome<T> = Result<T, Box<dyn std::error::Error + Send + Sync>>;

type Array<'py> = Bound<'py, PyAny>;
