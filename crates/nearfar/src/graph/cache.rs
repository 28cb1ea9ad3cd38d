use std::sync::{Arc, Mutex, PoisonError};

use crate::error::Result;
use crate::neighbors::{self, Among, Want};
use crate::{Context, Labels, Neighbors, Samples};

/// In the lists, and in the graphs that are made of them.
const BYTES_OF_A_LINK: usize = 72;

/// Where neighbours were sought, and how exactly.
type Kind = (Among, Option<bool>);

/// The neighbour lists of one set of samples, kept for the next stage that wants them.
#[derive(Default)]
pub(crate) struct NeighborCache {
    /// Lists with the k that they were found for.
    found: Mutex<Vec<(Kind, usize, Arc<Neighbors>)>>,
}

impl NeighborCache {
    /// Answers any request among these with the given lists.
    pub fn of(lists: &[(Among, Neighbors)], context: &Context) -> Self {
        let entry = |(among, lists): &(Among, Neighbors)| {
            ((*among, context.exactness()), usize::MAX, Arc::new(lists.clone()))
        };
        Self { found: Mutex::new(lists.iter().map(entry).collect()) }
    }

    /// The lists that have been asked for, with their lengths.
    pub fn requests(&self) -> Vec<(Among, usize)> {
        self.found
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .iter()
            .map(|((among, _), k, _)| (*among, *k))
            .collect()
    }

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
        let kind = (among, context.exactness());
        let longest = found().iter().find(|entry| entry.0 == kind).cloned();
        let lists = match longest {
            Some((_, length, lists)) if length >= k => lists,
            _ => {
                // A second request for more is a sweep, so look ahead.
                let k = k.max(longest.map_or(0, |(_, length, _)| length.saturating_mul(3)));
                let rows = samples.rows();
                let length = match (among, labels) {
                    (Among::Kin, Some(labels)) => k.min(labels.largest_class()),
                    (Among::Border, Some(labels)) => k.div_ceil(rows / labels.classes()).min(rows),
                    _ => k.min(rows),
                };
                context.check_memory(
                    BYTES_OF_A_LINK * rows * length,
                    &format!("{k} neighbours of {rows} samples"),
                )?;
                let lists = Arc::new(neighbors::among_at_scale(
                    samples,
                    labels,
                    among,
                    &|_| Want::nearest(k),
                    context,
                )?);
                let mut found = found();
                found.retain(|entry| entry.0 != kind);
                found.push((kind, k, lists.clone()));
                lists
            }
        };
        lists.note_recall(context);
        Ok(lists)
    }
}
