use super::prelude::*;
use crate::Neighbors;
use crate::graph::Graph;
use crate::neighbors::{self, Want};

/// When the search is approximate, a sample is in at most this many of its class's pairs.
const ROUGH_LIST: usize = 10;

parameters! {
    /// Marginal Fisher analysis (Yan et al., 2007): each class's closest rival pairs apart, near kin
    /// together.
    pub struct Mfa {
        /// Kin that each sample is linked to.
        k_within: usize = 5, in 1.., search [2, 5, 10];
        /// Rival pairs of each class.
        k_between: usize = 100, in 1.., search [30, 100, 400];
    }
}

impl Spectral for Mfa {
    fn problem(&self, data: &Frame) -> Result<Problem> {
        let margin = scatter::edges(data, &self.marginal_pairs(data)?.symmetrized())?;
        let kin = scatter::edges(data, &data.neighbors(self.k_within, Among::Kin)?.symmetrized())?;
        Ok(Problem::ratio(margin, kin, Scaling::Cost))
    }

    fn traits(&self) -> Traits {
        Traits { in_pieces: false, ..Traits::RATIO }
    }
}

impl Mfa {
    fn marginal_pairs(&self, data: &Frame) -> Result<Graph> {
        let labels = data.labels()?;
        let enough = self.k_between.div_ceil(data.rows() / labels.classes()) + 1;
        let roughly = data.context.approximates(data.rows());
        let mut found =
            data.nearest(if roughly { enough.max(ROUGH_LIST) } else { enough }, Among::Rivals)?;
        if found.recall.is_none() {
            found = self.completed(&found, data)?;
        }
        let pairs = labels.members().iter().flat_map(|rows| self.shortest(rows, &found));
        Graph::new(data.rows(), pairs.map(|(_, row, rival)| (row, rival, 1.0)))
    }

    /// A few rivals for each sample bound the length of its class's pairs; only samples whose list
    /// ends inside that bound are searched again.
    fn completed(&self, first: &Neighbors, data: &Frame) -> Result<Neighbors> {
        let labels = data.labels()?;
        let bound = |rows: &Vec<usize>| {
            self.shortest(rows, first).get(self.k_between - 1).map_or(f64::INFINITY, |pair| pair.0)
        };
        let bounds: Vec<f64> = labels.members().iter().map(bound).collect();
        let bound = |row: usize| bounds[labels.codes()[row] as usize];
        let unfinished = |row: usize| first.reach(row) <= bound(row);
        let want = |row| Want::within(bound(row), if unfinished(row) { self.k_between } else { 0 });
        let second =
            neighbors::among(data.samples, Some(labels), Among::Rivals, &want, data.context)?;
        Ok(Neighbors::from_fn(data.rows(), |row| {
            if unfinished(row) { &second } else { first }.list(row)
        }))
    }

    /// The shortest pairs that start at these rows, as (squared length, row, rival).
    fn shortest(&self, rows: &[usize], found: &Neighbors) -> Vec<(f64, usize, usize)> {
        let pairs = rows
            .iter()
            .flat_map(|&row| found.list(row).map(move |(rival, length)| (length, row, rival)));
        let mut pairs: Vec<_> = pairs.collect();
        pairs.sort_unstable_by_key(|&(length, row, rival)| (length.to_bits(), row, rival));
        pairs.truncate(self.k_between);
        pairs
    }
}
