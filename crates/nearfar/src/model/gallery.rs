use std::sync::{Arc, OnceLock};

use rayon::prelude::*;

use super::Match;
use crate::error::{Result, ensure};
use crate::neighbors::{Index, Search, Vote, Want};
use crate::{Context, Labels, Samples, parallel};

/// Up to this many classes are ranked by a search for each; more, by measuring every sample.
const FEW_PLACES: usize = 8;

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
        let rows = self.samples.rows();
        ensure!(k <= rows, Data, "k is {k}, but the gallery has only {rows} sample(s) to vote");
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
        let (top, classes) = (top.min(self.labels.classes()), self.labels.codes());
        for place in 0..if top > FEW_PLACES { 1 } else { top } {
            let unranked = |probe: usize, row: usize| {
                ranked[probe].iter().all(|found| found.class != classes[row] as usize)
            };
            let found = self.vote(probes, if place == 0 { k } else { 1 }, &unranked, context)?;
            ranked.iter_mut().zip(found).for_each(|(ranked, found)| ranked.extend(found));
        }
        if top > FEW_PLACES {
            ranked.par_iter_mut().enumerate().try_for_each(|(probe, ranked)| {
                let winner = ranked[0].class;
                ranked.extend(
                    self.every_class(&probes.point(probe))
                        .filter(|found| found.class != winner)
                        .take(top - 1),
                );
                context.check()
            })?;
        }
        Ok(ranked)
    }

    /// Each class's member that is nearest to a point, nearest first.
    fn every_class(&self, point: &[f64]) -> impl Iterator<Item = Match> {
        let nearest = |(class, rows): (usize, &Vec<usize>)| {
            rows.iter()
                .map(|&row| (self.samples.squared_distance(row, point).to_bits(), row, class))
                .min()
        };
        let mut found: Vec<_> =
            self.labels.members().iter().enumerate().filter_map(nearest).collect();
        found.sort_unstable();
        found.into_iter().map(|(bits, row, class)| Match {
            class,
            row,
            distance: f64::from_bits(bits).sqrt(),
        })
    }
}
