//! Supervision other than labels.

use std::sync::Arc;

use super::{Labels, Samples};
use crate::error::{Result, ensure};

/// Two rows, counted from 0, and whether they are of one class.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Pair {
    /// The rows.
    pub rows: [usize; 2],
    /// Whether they belong together.
    pub same: bool,
}

/// Three rows, counted from 0: the first is closer to the second than to the third.
pub type Triplet = [usize; 3];

/// Two sparse graphs, each as (row, row, weight) links.
#[derive(Debug, Clone, Default)]
pub struct OwnGraphs {
    /// The pairs that should come together.
    pub intrinsic: Vec<(usize, usize, f64)>,
    /// The pairs that should move apart.
    pub penalty: Vec<(usize, usize, f64)>,
}

/// Makes graphs from the training rows that the stage `graphs` receives.
pub type GraphMaker = dyn Fn(&Samples, &Labels) -> Result<OwnGraphs> + Send + Sync;

#[derive(Clone, Default)]
pub(crate) struct Hints {
    pub pairs: Option<Vec<Pair>>,
    pub triplets: Option<Vec<Triplet>>,
    pub graphs: Option<Arc<GraphMaker>>,
}

impl Hints {
    pub fn check(&self, rows: usize) -> Result<()> {
        let pairs = (1..)
            .zip(self.pairs.iter().flatten())
            .map(|(number, pair)| ("pair", number, &pair.rows[..]));
        let triplets = (1..)
            .zip(self.triplets.iter().flatten())
            .map(|(number, rows)| ("triplet", number, &rows[..]));
        for (kind, number, named) in pairs.chain(triplets) {
            ensure!(
                named.iter().all(|&row| row < rows),
                Data,
                "{kind} {number} names a row beyond the {rows} samples"
            );
        }
        Ok(())
    }

    /// The hints whose rows are all among these, renumbered to match.
    pub fn select(&self, rows: impl DoubleEndedIterator<Item = usize> + ExactSizeIterator) -> Self {
        if self.pairs.is_none() && self.triplets.is_none() {
            return self.clone();
        }
        let places: std::collections::HashMap<usize, usize> =
            rows.enumerate().rev().map(|(place, row)| (row, place)).collect();
        let place = |row: usize| places.get(&row).copied();
        let pair =
            |&Pair { rows: [a, b], same }: &Pair| Some(Pair { rows: [place(a)?, place(b)?], same });
        let triplet = |&[a, b, c]: &Triplet| Some([place(a)?, place(b)?, place(c)?]);
        Self {
            pairs: self.pairs.as_ref().map(|pairs| pairs.iter().filter_map(pair).collect()),
            triplets: self
                .triplets
                .as_ref()
                .map(|triplets| triplets.iter().filter_map(triplet).collect()),
            graphs: self.graphs.clone(),
        }
    }
}

impl std::fmt::Debug for Hints {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Hints")
            .field("pairs", &self.pairs)
            .field("triplets", &self.triplets)
            .finish_non_exhaustive()
    }
}
