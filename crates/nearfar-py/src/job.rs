//! Runs work in a thread pool, without the interpreter's lock.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock, Mutex, PoisonError};
use std::time::{Duration, Instant};

use nearfar::{Context, Monitor};
use pyo3::exceptions::{PyKeyboardInterrupt, PyRuntimeError, PyValueError};
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::Outcome;

const REPORT_EVERY: Duration = Duration::from_millis(500);

/// Pools by process and size. A forked child has none of its parent's threads, so it makes its own.
static POOLS: Mutex<Vec<(u32, usize, Arc<ThreadPool>)>> = Mutex::new(Vec::new());

/// As it was at the first call. Asking the system costs more than a small job does.
static MEMORY: LazyLock<usize> =
    LazyLock::new(|| nearfar_io::available_memory().unwrap_or(usize::MAX));

/// The seed, threads and progress of a call, and the means to stop it from another thread.
#[pyclass(frozen, module = "nearfar._core")]
pub struct Job {
    pub context: Context,
    watch: Arc<Watch>,
    threads: usize,
}

struct Watch {
    cancelled: AtomicBool,
    report: Option<Py<PyAny>>,
    /// The task that was last reported, and when.
    reported: Mutex<(String, Instant)>,
}

impl Monitor for Watch {
    fn progress(&self, task: &str, done: usize, total: usize) {
        let Some(report) = self.report.as_ref().filter(|_| !self.cancelled()) else { return };
        let Ok(mut last) = self.reported.try_lock() else { return };
        if last.0 != task || last.1.elapsed() > REPORT_EVERY {
            *last = (task.to_owned(), Instant::now());
            Python::attach(|python| report.call1(python, (task, done, total)).ok());
        }
    }

    fn cancelled(&self) -> bool {
        self.cancelled.load(Ordering::Relaxed)
    }
}

#[pymethods]
impl Job {
    #[new]
    fn new(seed: u64, threads: usize, report: Option<Py<PyAny>>) -> Self {
        let reported = Mutex::new((String::new(), Instant::now()));
        let watch = Arc::new(Watch { cancelled: AtomicBool::new(false), report, reported });
        let context = Context::new(seed).with_monitor(watch.clone()).with_memory(*MEMORY);
        Self { context, watch, threads }
    }

    fn cancel(&self) {
        self.watch.cancelled.store(true, Ordering::Relaxed);
    }
}

impl Job {
    pub fn run<T: Send>(
        &self,
        python: Python,
        work: impl FnOnce(&Context) -> Outcome<T> + Send,
    ) -> PyResult<T> {
        let pool = idle_pool(self.threads)?;
        self.run_here(python, |context| pool.install(|| work(context)))
    }

    /// On the calling thread, for work that starts no parallel job.
    pub fn run_here<T: Send>(
        &self,
        python: Python,
        work: impl FnOnce(&Context) -> Outcome<T> + Send,
    ) -> PyResult<T> {
        match python.detach(|| catch_unwind(AssertUnwindSafe(|| work(&self.context)))) {
            Ok(Ok(result)) => Ok(result),
            Ok(Err(_)) if self.watch.cancelled() => Err(PyKeyboardInterrupt::new_err(())),
            Ok(Err(error)) => Err(value_error(error)),
            Err(_) => Err(PyRuntimeError::new_err("a fault in nearfar itself, please report it")),
        }
    }
}

/// A pool serves one call at a time, since a call may wait for Python code that makes another.
///
/// Called with the interpreter's lock, which `fork` holds too, so a child never finds `POOLS` locked.
fn idle_pool(threads: usize) -> PyResult<Arc<ThreadPool>> {
    let (mut pools, process) =
        (POOLS.lock().unwrap_or_else(PoisonError::into_inner), std::process::id());
    if let Some((.., pool)) = pools.iter().find(|(owner, size, pool)| {
        (*owner, *size) == (process, threads) && Arc::strong_count(pool) == 1
    }) {
        return Ok(pool.clone());
    }
    let pool = ThreadPoolBuilder::new().num_threads(threads).build();
    let pool = Arc::new(pool.map_err(|error| PyRuntimeError::new_err(error.to_string()))?);
    pools.push((process, threads, pool.clone()));
    Ok(pool)
}

pub fn value_error(error: impl ToString) -> PyErr {
    PyValueError::new_err(error.to_string())
}
