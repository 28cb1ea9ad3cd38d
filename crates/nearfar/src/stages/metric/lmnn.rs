use rayon::prelude::*;

use super::stage::MOST_AXES;
use super::{Metric, Regularizations};
use crate::error::Result;
use crate::neighbors::{self, Among, FindRivals, Want};
use crate::solve::{Candidates, Loss};
use crate::stages::{Training, parameters};
use crate::{Context, Labels, Neighbors, Samples};

/// The pairs that the working set may hold.
const MOST_PAIRS: usize = 1 << 24;

/// Rivals up to this many times the squared margin are kept too, since the next steps may bring them in.
const FORESIGHT: f64 = 1.1;

/// With this many samples for each axis, the loss settles the metric with little help.
const PLENTY: usize = 20;

parameters! {
    /// Large margin nearest neighbour (Weinberger and Saul, 2009): each sample's nearest kin are
    /// pulled in, and rivals are pushed a margin beyond them.
    pub struct Lmnn {
        /// Kin that each sample pulls in.
        k: usize = 3, in 1.., search [1, 3, 7];
        /// Weight of pushing rivals against pulling kin.
        push: f64 = 0.5, in (std::ops::Bound::Excluded(0.0), std::ops::Bound::Included(1.0));
    }
}

impl Metric for Lmnn {
    fn loss<'a>(&self, data: &'a Training, context: &Context) -> Result<Box<dyn Loss + 'a>> {
        let labels = data.labels()?;
        let context = &context.with_exactness(Some(true));
        let targets =
            data.neighbors.at_least(self.k, Among::Kin, &data.samples, Some(labels), context)?;
        Ok(Box::new(Hinge { targets: targets.truncated(self.k), labels, push: self.push }))
    }

    fn voters(&self) -> usize {
        self.k
    }

    fn regularizations(&self, data: &Training) -> Regularizations {
        if data.flattered {
            Regularizations { stronger: &[10.0], usual: 1.0, weaker: &[0.3, 0.0] }
        } else if data.rows() < PLENTY * data.samples.columns().min(MOST_AXES) {
            Regularizations { stronger: &[10.0, 1.0], usual: 0.3, weaker: &[0.0] }
        } else {
            Regularizations { stronger: &[1.0], usual: 0.03, weaker: &[] }
        }
    }
}

/// (1 - push)·Σ D(i, target) + push·Σ max(0, 1 + D(i, target) - D(i, rival)).
/// A sample's list holds its targets, then its rivals.
pub(crate) struct Hinge<'a> {
    pub targets: Neighbors,
    pub labels: &'a Labels,
    pub push: f64,
}

impl Hinge<'_> {
    /// The squared distance to each sample's farthest target.
    pub fn reaches(targets: &Neighbors, embedded: &Samples) -> Vec<f64> {
        let reach = |row: usize| {
            let point = embedded.point(row);
            targets
                .list(row)
                .map(|(target, _)| embedded.squared_distance(target, &point))
                .fold(0.0, f64::max)
        };
        (0..targets.queries()).into_par_iter().with_min_len(1024).map(reach).collect()
    }

    /// The first margin: the mean reach, or less if reaches differ little. All distances are then
    /// alike, as in many dimensions, and so wide a margin would hold nearly every rival.
    pub fn unit_of(reaches: &[f64]) -> f64 {
        let count = reaches.len() as f64;
        let mean = reaches.iter().sum::<f64>() / count;
        let variance = reaches.iter().map(|reach| (reach - mean).powi(2)).sum::<f64>() / count;
        (1.5 * variance.sqrt()).max(0.1 * mean).min(mean)
    }

    /// Each sample's targets, then the rivals inside its margin.
    pub fn working_set(
        targets: &Neighbors,
        reaches: &[f64],
        find_rivals: FindRivals,
    ) -> Result<Candidates> {
        let mut lists: Vec<Vec<u32>> =
            (0..reaches.len()).map(|row| targets.rows(row).to_vec()).collect();
        let mut open: Vec<bool> = lists.iter().map(|list| !list.is_empty()).collect();
        let (mut room, mut most) = (MOST_PAIRS, MOST_PAIRS / lists.len() + 1);
        // A few samples have most of the rivals, so those whose share ran out get what is left.
        loop {
            // The nearest rivals always stay in sight, or the map could shrink unopposed.
            let want = |row: usize| match open[row] {
                true => Want {
                    least: most.min(3),
                    most,
                    squared_radius: FORESIGHT * (reaches[row] + 1.0),
                },
                false => Want::nearest(0),
            };
            let rivals = find_rivals(&want)?;
            for (row, list) in
                lists.iter_mut().enumerate().filter(|(row, _)| !rivals.rows(*row).is_empty())
            {
                list.truncate(targets.rows(row).len());
                list.extend(rivals.rows(row));
            }
            for (row, open) in open.iter_mut().enumerate() {
                *open &= rivals.rows(row).len() == most && rivals.reach(row) < reaches[row] + 1.0;
                room = room.saturating_sub(if *open { 0 } else { rivals.rows(row).len() });
            }
            let unfinished = open.iter().filter(|open| **open).count();
            if unfinished == 0 || room / unfinished < 2 * most {
                return Ok(Candidates { lists, truncated: unfinished > 0 });
            }
            most = room / unfinished;
        }
    }
}

impl Loss for Hinge<'_> {
    fn unit(&self, embedded: &Samples, _: &Context) -> Result<f64> {
        Ok(Self::unit_of(&Self::reaches(&self.targets, embedded)))
    }

    fn candidates(&self, embedded: &Samples, context: &Context) -> Result<Candidates> {
        let reaches = Self::reaches(&self.targets, embedded);
        Self::working_set(&self.targets, &reaches, &|want| {
            neighbors::among(embedded, Some(self.labels), Among::Rivals, want, context)
        })
    }

    fn sample(&self, row: usize, _: &[u32], distances: &mut [f64]) -> f64 {
        let (targets, rivals) = distances.split_at_mut(self.targets.rows(row).len());
        let (mut on_stack, mut on_heap) = ([0.0; 16], Vec::new());
        let violations = on_stack.get_mut(..targets.len()).unwrap_or_else(|| {
            on_heap.resize(targets.len(), 0.0);
            &mut on_heap
        });
        let mut hinge = 0.0;
        for rival in rivals {
            let mut count = 0.0;
            for (target, violations) in targets.iter().zip(violations.iter_mut()) {
                let excess = 1.0 + target - *rival;
                let violated = f64::from(excess > 0.0);
                hinge += excess * violated;
                count += violated;
                *violations += violated;
            }
            *rival = -self.push * count;
        }
        let pull: f64 = targets.iter().sum();
        for (target, violations) in targets.iter_mut().zip(violations) {
            *target = (1.0 - self.push) + self.push * *violations;
        }
        (1.0 - self.push) * pull + self.push * hinge
    }

    fn terms(&self) -> usize {
        self.targets.links()
    }
}
