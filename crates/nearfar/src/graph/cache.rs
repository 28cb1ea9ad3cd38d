use std::sync::{Arc, Mutex, PoisonError};

use crate::error::Result;
use crate::neighbors::{self, Among, Want};
use crate::{Context, Labels, Neighbors, Samples};

/// The neighbour lists of one set of samples, kept for the next stage that wants them.
#[derive(Default)]
pub(crate) struct NeighborCache {
    /// Lists with the k that they were found for.
    found: Mutex<Vec<(Among, usize, Arc<Neighbors>)>>,
}

impl NeighborCache {
    /// Lists of at least `k` neighbours, where there are that many.
    pub fn at_least(
        &self,
        k: usize,
        among: Among,
        samples: &Samples,
        labels: Option<&Labels>,
        context: &Context,
    ) -> Result<Arc<Neighbors>> {
        let found = || self.found.lock().unwrap_or_else(PoisonError::into_inner);
        let longest = found().iter().rfind(|entry| entry.0 == among).cloned();
        let k = match longest {
            Some((_, length, lists)) if length >= k => return Ok(lists),
            // A second request for more is a sweep, so look ahead.
            Some((_, length, _)) => k.max(length.saturating_mul(3)),
            None => k,
        };
        let lists =
            Arc::new(neighbors::among(samples, labels, among, &|_| Want::nearest(k), context)?);
        let mut found = found();
        found.retain(|entry| entry.0 != among);
        found.push((among, k, lists.clone()));
        Ok(lists)
    }
}
