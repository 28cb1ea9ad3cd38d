//! Measures beyond accuracy, from each probe's distance to each class's nearest member.

use serde::Serialize;

use super::statistics::mean;
use crate::data::{Centred, ColumnStatistics};
use crate::error::Result;
use crate::linalg::{self, as_rows, as_rows_mut};
use crate::{Context, Samples, parallel};

const RANKS: usize = 10;

/// The distance and row of a class that the gallery lacks.
const NOWHERE: (f64, usize) = (f64::INFINITY, 0);

/// The false-accept rates at which curves are read.
const RATES: [f64; 16] =
    [1e-3, 2e-3, 3e-3, 5e-3, 7e-3, 0.01, 0.02, 0.03, 0.05, 0.07, 0.1, 0.2, 0.3, 0.5, 0.7, 1.0];

/// Larger jobs are measured on evenly spaced probes: at least 200, and as many as these allow.
const MOST_MULTIPLICATIONS: usize = 10_000_000_000;
const MOST_SCORES: usize = 2_000_000;

/// Ranks, recall and the ROC, as means over the splits.
#[derive(Debug, Clone, Serialize)]
pub struct Recognition {
    /// The share of probes whose class is among the 1, 2, ... 10 nearest classes.
    pub rank: Vec<f64>,
    /// The share of probes with one of their class among the 1, 2, ... 10 nearest samples.
    pub recall: Vec<f64>,
    /// When a probe claims a class: each rate of accepting false claims, with that of true ones.
    pub roc: Vec<(f64, f64)>,
    /// The rate at which false claims pass as often as true ones fail.
    pub equal_error_rate: f64,
    /// Each rate of accepting strangers, with the share of other probes then accepted and named
    /// rightly. Empty without strangers. The test rows set these thresholds.
    pub open_set: Vec<(f64, f64)>,
}

/// The measures on one split.
pub(super) struct Measured(Recognition);

impl Measured {
    pub fn new(
        (gallery, classes): (&Samples, &[u32]),
        (probes, truth): (&Samples, &[u32]),
        strangers: &Samples,
        class_count: usize,
        context: &Context,
    ) -> Result<Self> {
        let most = (MOST_MULTIPLICATIONS / (gallery.rows() * gallery.columns()))
            .min(MOST_SCORES / class_count)
            .max(200);
        let spaced = |samples: &Samples| {
            (0..samples.rows()).step_by(samples.rows().div_ceil(most).max(1)).collect::<Vec<_>>()
        };
        let (rows, mut rank, mut recall) = (spaced(probes), vec![0.0; RANKS], vec![0.0; RANKS]);
        let (mut genuine, mut impostors, mut named, mut intruders) =
            (Vec::new(), Vec::new(), Vec::new(), Vec::new());

        let mut nearest = vec![NOWHERE; class_count];
        for_distances(gallery, probes, &rows, context, |probe, distances| {
            // As in the search, equal distances go to the lower row.
            let places = || distances.iter().copied().zip(0..);
            nearest.fill(NOWHERE);
            for (place, &class) in places().zip(classes) {
                if place < nearest[class as usize] {
                    nearest[class as usize] = place;
                }
            }
            let own = std::mem::replace(&mut nearest[truth[probe] as usize], NOWHERE);
            let absent = if own == NOWHERE { RANKS } else { 0 };
            let classes_ahead = absent + nearest.iter().filter(|&&place| place < own).count();
            let samples_ahead = absent + places().filter(|&place| place < own).count();
            rank.iter_mut().skip(classes_ahead).for_each(|share| *share += 1.0);
            recall.iter_mut().skip(samples_ahead).for_each(|share| *share += 1.0);
            genuine.push(own.0);
            named.push(if classes_ahead == 0 { own.0 } else { f64::INFINITY });
            impostors.extend(
                nearest.iter().map(|place| place.0).filter(|distance| distance.is_finite()),
            );
        })?;
        for_distances(gallery, strangers, &spaced(strangers), context, |_, distances| {
            intruders.push(distances.iter().copied().fold(f64::INFINITY, f64::min));
        })?;

        rank.iter_mut().chain(&mut recall).for_each(|share| *share /= rows.len() as f64);
        for scores in [&mut genuine, &mut impostors, &mut named, &mut intruders] {
            scores.sort_unstable_by(f64::total_cmp);
        }
        let (roc, open_set) = (curve(&genuine, &impostors), curve(&named, &intruders));
        Ok(Self(Recognition {
            rank,
            recall,
            roc,
            equal_error_rate: equal_error_rate(&genuine, &impostors),
            open_set,
        }))
    }
}

/// Shows `visit` each chosen probe with its squared distances to the gallery.
fn for_distances(
    gallery: &Samples,
    probes: &Samples,
    rows: &[usize],
    context: &Context,
    mut visit: impl FnMut(usize, &[f64]),
) -> Result<()> {
    if rows.is_empty() {
        return Ok(());
    }
    let (statistics, width) = (ColumnStatistics::of(gallery), gallery.columns());
    let points = Centred::new(gallery, &statistics).gather(0..gallery.rows(), &statistics.mean);
    let norms: Vec<f64> =
        points.chunks_exact(width).map(|point| linalg::norm(point).powi(2)).collect();
    for block in parallel::blocks(0..rows.len(), 64) {
        context.check()?;
        let centred = Centred::new(probes, &statistics)
            .gather(rows[block.clone()].iter().copied(), &statistics.mean);
        let mut tile = vec![0.0; block.len() * norms.len()];
        linalg::multiply_into(
            as_rows_mut(&mut tile, norms.len()),
            as_rows(&centred, width),
            as_rows(&points, width).transpose(),
        );
        for ((&row, probe), distances) in rows[block]
            .iter()
            .zip(centred.chunks_exact(width))
            .zip(tile.chunks_exact_mut(norms.len()))
        {
            let own = linalg::norm(probe).powi(2);
            distances
                .iter_mut()
                .zip(&norms)
                .for_each(|(entry, norm)| *entry = own + norm - 2.0 * *entry);
            visit(row, distances);
        }
    }
    Ok(())
}

/// The share of sorted scores below a threshold.
fn below(scores: &[f64], threshold: f64) -> f64 {
    scores.partition_point(|&score| score < threshold) as f64 / scores.len().max(1) as f64
}

/// The share of wanted scores that pass when each of the rates of unwanted ones does, for the
/// rates that there are enough of those to measure.
fn curve(wanted: &[f64], unwanted: &[f64]) -> Vec<(f64, f64)> {
    let threshold = |rate: f64| {
        unwanted.get((rate * unwanted.len() as f64) as usize).copied().unwrap_or(f64::INFINITY)
    };
    RATES
        .iter()
        .filter(|&rate| rate * unwanted.len() as f64 >= 1.0)
        .map(|&rate| (rate, below(wanted, threshold(rate))))
        .collect()
}

/// The least, over all thresholds, of the larger of the two error rates.
fn equal_error_rate(genuine: &[f64], impostors: &[f64]) -> f64 {
    let errors = |threshold: &f64| {
        below(impostors, threshold.next_up()).max(1.0 - below(genuine, threshold.next_up()))
    };
    genuine.iter().map(errors).fold(1.0, f64::min)
}

impl Recognition {
    pub(super) fn mean(splits: &[&Measured]) -> Option<Self> {
        let average = |field: &dyn Fn(&Self) -> Option<f64>| {
            mean(&splits.iter().filter_map(|split| field(&split.0)).collect::<Vec<_>>())
        };
        let shares = |field: fn(&Self) -> &[f64]| {
            (0..RANKS).filter_map(|k| average(&|own| Some(field(own)[k]))).collect()
        };
        let points = |field: fn(&Self) -> &[(f64, f64)]| {
            let at = |rate: f64| {
                average(&|own| Some(field(own).iter().find(|point| point.0 == rate)?.1))
            };
            RATES.iter().filter_map(|&rate| Some((rate, at(rate)?))).collect()
        };
        Some(Self {
            equal_error_rate: average(&|own| Some(own.equal_error_rate))?,
            rank: shares(|own| &own.rank),
            recall: shares(|own| &own.recall),
            roc: points(|own| &own.roc),
            open_set: points(|own| &own.open_set),
        })
    }
}
