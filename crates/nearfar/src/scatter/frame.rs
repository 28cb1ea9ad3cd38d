use std::sync::Arc;

use super::Moments;
use crate::data::{Centred, Hints};
use crate::error::{Error, Result};
use crate::graph::{Graph, NeighborCache};
use crate::neighbors::{Among, shortest_pairs};
use crate::{Context, Labels, Neighbors, Samples};

/// Training rows as a stage sees them: graphs come from the stage's input, and scatters are formed
/// in whichever coordinates the solver works in.
#[derive(Clone, Copy)]
pub(crate) struct Frame<'a> {
    /// The stage's input.
    pub samples: &'a Samples<'a>,
    /// Coordinates with the same distances as the input, and perhaps fewer columns.
    pub compact: Centred<'a>,
    pub labels: Option<&'a Labels>,
    pub hints: &'a Hints,
    pub cache: &'a NeighborCache,
    /// The coordinates of the scatters.
    pub centred: Centred<'a>,
    /// The class scatters in those coordinates.
    pub moments: &'a Moments,
    pub context: &'a Context,
}

impl<'a> Frame<'a> {
    pub fn rows(&self) -> usize {
        self.samples.rows()
    }

    pub fn labels(&self) -> Result<&'a Labels> {
        self.labels.ok_or_else(|| Error::Data("the samples have no labels".into()))
    }

    /// Links each sample to its `k` nearest, or to as many as there are.
    pub fn neighbors(&self, k: usize, among: Among) -> Result<Graph> {
        let found = self.at_least(k, among)?;
        Ok(match among {
            Among::Border => Graph::of_neighbors(&shortest_pairs(&found, self.labels()?, k), k),
            _ => Graph::of_neighbors(&found, k),
        })
    }

    /// Each sample's `k` nearest with their distances.
    pub fn nearest(&self, k: usize, among: Among) -> Result<Neighbors> {
        Ok(self.at_least(k, among)?.truncated(k))
    }

    fn at_least(&self, k: usize, among: Among) -> Result<Arc<Neighbors>> {
        self.cache.at_least(k, among, self.samples, self.labels, self.context)
    }
}
