//! Parallel loops whose results do not depend on the number of threads.

use std::ops::Range;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use faer::Mat;
use rayon::prelude::*;

use crate::error::Result;

/// Partial results that add up.
pub(crate) trait Summable: Send {
    fn add(self, other: Self) -> Self;
}

impl Summable for f64 {
    fn add(self, other: Self) -> Self {
        self + other
    }
}

impl Summable for Mat<f64> {
    fn add(mut self, other: Self) -> Self {
        self += other;
        self
    }
}

impl<T: Summable> Summable for Vec<T> {
    fn add(self, other: Self) -> Self {
        self.into_iter().zip(other).map(|(a, b)| a.add(b)).collect()
    }
}

impl<A: Summable, B: Summable> Summable for (A, B) {
    fn add(self, other: Self) -> Self {
        (self.0.add(other.0), self.1.add(other.1))
    }
}

impl<T: Summable> Summable for Result<T> {
    fn add(self, other: Self) -> Self {
        Ok(self?.add(other?))
    }
}

/// Adds up `part` over pieces of `0..count` no longer than `grain`, in a fixed tree, so that
/// rounding is the same on any number of threads.
pub(crate) fn sum<T: Summable>(
    count: usize,
    grain: usize,
    part: impl Fn(Range<usize>) -> T + Sync,
) -> T {
    fn halve<T: Summable>(
        range: Range<usize>,
        grain: usize,
        part: &(dyn Fn(Range<usize>) -> T + Sync),
    ) -> T {
        if range.len() <= grain {
            return part(range);
        }
        let middle = range.start + range.len() / 2;
        let (left, right) = rayon::join(
            || halve(range.start..middle, grain, part),
            || halve(middle..range.end, grain, part),
        );
        left.add(right)
    }
    halve(0..count, grain.max(1), &part)
}

/// Consecutive pieces of `range`, each of `size` but the last.
pub(crate) fn blocks(range: Range<usize>, size: usize) -> impl Iterator<Item = Range<usize>> {
    let end = range.end;
    range.step_by(size).map(move |start| start..end.min(start + size))
}

/// Runs whole jobs side by side, each on a thread of its own, so that no job waits inside another
/// and its time and memory stay its own. Too few jobs for that run in turn, each on all threads.
pub(crate) fn jobs<T: Send>(
    count: usize,
    job: impl Fn(usize) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    let threads = rayon::current_num_threads();
    let pool = |_| rayon::ThreadPoolBuilder::new().num_threads(1).build().ok();
    let side_by_side = threads > 1 && count >= 2 * threads;
    let pools: Option<Vec<_>> = side_by_side.then(|| (0..threads).map(pool).collect()).flatten();
    let Some(pools) = pools else { return (0..count).map(job).collect() };

    let next = AtomicUsize::new(0);
    let work = || -> Result<Vec<(usize, T)>> {
        std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed))
            .take_while(|&number| number < count)
            .map(|number| Ok((number, job(number)?)))
            .collect()
    };
    let shares: Result<Vec<_>> = pools.par_iter().map(|pool| pool.install(work)).collect();
    let mut done: Vec<_> = shares?.into_iter().flatten().collect();
    done.sort_by_key(|(number, _)| *number);
    Ok(done.into_iter().map(|(_, result)| result).collect())
}

/// Fills a cell on first use without holding its lock meanwhile: a thread that waits inside
/// parallel work may pick up a job that wants the same cell.
pub(crate) fn cached<T>(cell: &OnceLock<T>, make: impl FnOnce() -> Result<T>) -> Result<&T> {
    match cell.get() {
        Some(value) => Ok(value),
        None => make().map(|value| cell.get_or_init(|| value)),
    }
}
