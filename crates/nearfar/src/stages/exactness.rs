use super::{Training, parameters};
use crate::Context;

/// The rows that a method whose cost is quadratic learns from when it approximates.
pub(super) const SAMPLE_ROWS: usize = 30_000;

/// Beyond this many rows, such a method takes a sample unless it is told to be exact.
pub(super) const QUADRATIC_ROWS: usize = 75_000;

parameters! {
    pub struct Exactness {
        /// true never approximates, and false does wherever that is quicker. auto approximates
        /// graphs beyond 100,000 rows and all pairs beyond 75,000, and says so.
        exact: Option<bool> = None;
    }
}

impl Training<'_> {
    /// A sample of `size` to learn from in place of these rows, if work that grows as the square of `rows`
    /// is to be approximated.
    pub fn sample_at_scale(
        &self,
        rows: usize,
        size: usize,
        context: &Context,
    ) -> Option<Training<'static>> {
        (context.approximates_beyond(QUADRATIC_ROWS, rows) && self.originals > size).then(|| {
            let sample = self.select(&self.sample(size, context));
            context.note(format!("approximated from a sample of {} rows", sample.rows()));
            sample
        })
    }
}
