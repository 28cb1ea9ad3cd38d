use std::sync::{Arc, OnceLock};

use super::Match;
use crate::error::Result;
use crate::neighbors::{Index, Search, Vote, Want};
use crate::{Context, Labels, Samples, parallel};

/// Labelled samples in the learned space.
#[derive(Debug, Clone)]
pub struct Gallery<'a> {
    samples: Samples<'a>,
    labels: Labels,
    /// Built for the first search.
    index: Arc<OnceLock<Option<Index>>>,
}

impl<'a> Gallery<'a> {
    /// Every sample must have a label.
    pub(crate) fn new(samples: Samples<'a>, labels: Labels) -> Self {
        Self { samples, labels, index: Arc::default() }
    }

    /// The embedded samples.
    pub fn samples(&self) -> &Samples<'a> {
        &self.samples
    }

    /// Their labels.
    pub fn labels(&self) -> &Labels {
        &self.labels
    }

    /// For each probe, the class that its `k` nearest allowed rows vote for, if any row is allowed.
    pub(crate) fn vote(
        &self,
        probes: &Samples,
        k: usize,
        allowed: &(dyn Fn(usize, usize) -> bool + Sync),
        context: &Context,
    ) -> Result<Vec<Option<Match>>> {
        let build = || Ok(Index::if_worthwhile(&self.samples, self.samples.rows()));
        let index = parallel::cached(&self.index, build)?.as_ref();
        let found = Search::new(&self.samples, probes, &|_| Want::nearest(k))
            .only(allowed)
            .run_with(index, context)?;
        let (classes, mut vote) = (self.labels.codes(), Vote::default());
        let best = |probe| {
            let winner = vote.winner(found.list(probe).map(|(row, _)| classes[row]))?;
            let (row, squared_distance) =
                found.list(probe).find(|&(row, _)| classes[row] == winner)?;
            Some(Match { class: winner as usize, row, distance: squared_distance.sqrt() })
        };
        Ok((0..probes.rows()).map(best).collect())
    }

    /// For each probe, up to `top` classes: the one voted for, then the rest by their nearest member.
    pub(crate) fn rank(
        &self,
        probes: &Samples,
        k: usize,
        top: usize,
        context: &Context,
    ) -> Result<Vec<Vec<Match>>> {
        let mut ranked: Vec<Vec<Match>> = vec![Vec::new(); probes.rows()];
        for place in 0..top.min(self.labels.classes()) {
            let classes = self.labels.codes();
            let unranked = |probe: usize, row: usize| {
                ranked[probe].iter().all(|found| found.class != classes[row] as usize)
            };
            let found = self.vote(probes, if place == 0 { k } else { 1 }, &unranked, context)?;
            ranked.iter_mut().zip(found).for_each(|(ranked, found)| ranked.extend(found));
        }
        Ok(ranked)
    }
}
