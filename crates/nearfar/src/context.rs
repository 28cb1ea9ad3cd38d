//! What a call needs besides its data: a seed, and someone who watches.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;

use crate::error::{Error, Result, ensure};

/// Beyond this many rows, a graph is approximate unless its stage is told to be exact.
pub(crate) const LARGE_ROWS: usize = 100_000;

/// Watches long work. Any thread may call it.
pub trait Monitor: Send + Sync {
    /// `done` of the `total` steps of `task` are finished.
    fn progress(&self, _task: &str, _done: usize, _total: usize) {}

    /// Whether to stop. The call then soon returns [`Error::Cancelled`].
    fn cancelled(&self) -> bool {
        false
    }
}

/// The seed and the monitor of a call.
///
/// Work runs in the caller's rayon pool, and results do not depend on its size.
#[derive(Clone, Default)]
pub struct Context {
    seed: u64,
    monitor: Option<Arc<dyn Monitor>>,
    quiet: bool,
    /// The bytes that the call may take, if known.
    memory: Option<usize>,
    /// Whether a stage was told to be exact, or told not to be.
    exact: Option<bool>,
    /// Where a stage's approximations are noted for its user.
    notes: Option<Arc<Mutex<Vec<String>>>>,
}

impl Context {
    /// A context in which every random choice follows from `seed`.
    pub fn new(seed: u64) -> Self {
        Self { seed, ..Self::default() }
    }

    /// Reports progress to `monitor`, and stops when it says so.
    pub fn with_monitor(self, monitor: Arc<dyn Monitor>) -> Self {
        Self { monitor: Some(monitor), ..self }
    }

    /// Refuses, before it starts, work that would need more than this many bytes.
    pub fn with_memory(self, bytes: usize) -> Self {
        Self { memory: Some(bytes), ..self }
    }

    /// An error, with both figures, if `what` needs more bytes than there are.
    pub fn check_memory(&self, bytes: usize, what: &str) -> Result<()> {
        let (gibibytes, available) =
            (|bytes: usize| bytes as f64 / f64::from(1 << 30), self.memory.unwrap_or(usize::MAX));
        ensure!(
            bytes <= available,
            Data,
            "{what} would take about {:.2} GiB of memory, and {:.2} GiB is available",
            gibibytes(bytes),
            gibibytes(available)
        );
        Ok(())
    }

    /// The seed.
    pub fn seed(&self) -> u64 {
        self.seed
    }

    /// A generator that depends only on the seed and on `stream`.
    pub(crate) fn random(&self, stream: u64) -> Xoshiro256PlusPlus {
        Xoshiro256PlusPlus::seed_from_u64(self.seed ^ stream.wrapping_mul(0xD134_2543_DE82_EF95))
    }

    /// A context with other random choices, for the same work done again.
    pub(crate) fn reseeded(&self, turn: u64) -> Self {
        Self {
            seed: self.seed.wrapping_add(turn.wrapping_mul(0x9E37_79B9_7F4A_7C15)),
            ..self.clone()
        }
    }

    /// For the parts of a task that reports its own progress.
    pub(crate) fn quiet(&self) -> Self {
        Self { quiet: true, ..self.clone() }
    }

    pub(crate) fn with_exactness(&self, exact: Option<bool>) -> Self {
        Self { exact, ..self.clone() }
    }

    pub(crate) fn exactness(&self) -> Option<bool> {
        self.exact
    }

    pub(crate) fn approximates(&self, rows: usize) -> bool {
        self.approximates_beyond(LARGE_ROWS, rows)
    }

    pub(crate) fn approximates_beyond(&self, limit: usize, rows: usize) -> bool {
        self.exact.map_or(rows > limit, |exact| !exact)
    }

    /// Runs `work`, and returns what it noted too.
    pub(crate) fn noting<T>(&self, work: impl FnOnce(&Self) -> T) -> (T, Vec<String>) {
        let notes = Arc::new(Mutex::new(Vec::new()));
        let result = work(&Self { notes: Some(notes.clone()), ..self.clone() });
        let notes = notes.lock().unwrap_or_else(PoisonError::into_inner).clone();
        (result, notes)
    }

    pub(crate) fn note(&self, note: String) {
        if let Some(mut notes) = self
            .notes
            .as_ref()
            .and_then(|notes| notes.lock().ok())
            .filter(|notes| !notes.contains(&note))
        {
            notes.push(note);
        }
    }

    pub(crate) fn check(&self) -> Result<()> {
        match &self.monitor {
            Some(monitor) if monitor.cancelled() => Err(Error::Cancelled),
            _ => Ok(()),
        }
    }

    pub(crate) fn task<'a>(&'a self, name: &'a str, total: usize) -> Task<'a> {
        Task { context: self, name, total, done: AtomicUsize::new(0) }
    }
}

/// Counts the steps of one piece of work.
pub(crate) struct Task<'a> {
    context: &'a Context,
    name: &'a str,
    total: usize,
    done: AtomicUsize,
}

impl Task<'_> {
    pub fn advance(&self, steps: usize) -> Result<()> {
        if let Some(monitor) = self.context.monitor.as_ref().filter(|_| !self.context.quiet) {
            let done = self.done.fetch_add(steps, Ordering::Relaxed) + steps;
            monitor.progress(self.name, done.min(self.total), self.total);
        }
        self.context.check()
    }
}
