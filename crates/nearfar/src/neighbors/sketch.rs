//! Low-precision summaries of samples, from which a lower bound on a distance follows.
//!
//! With u = 2⁻²⁴, a sum of d products in f32 is off by at most about d·u·|q||g|, and each of m
//! rotated coordinates by d·u·|x|, so the rotated point moves by at most √m·d·u·|x|. Rounding to
//! 16 bits, in units of |x|/`STEPS`, moves it by at most √m/2 units; the sum is then exact. Every
//! error in a squared distance is therefore below `slack`·(|q|² + |g|²), and the norms in a sketch
//! are shrunk by that share. Norms of the rest are rounded up, which can only lower the bound.

use std::ops::Range;

use faer::Mat;
use pulp::{Arch, bytemuck};

use super::axes::Axes;
use super::order::{LEAD, Lead};
use crate::data::{Centred, ColumnStatistics, Samples};
use crate::kernels::{self, COORDINATES, NORM, UNIT, vectorized};
use crate::linalg;

/// A sample whose scaled squared norm is above this would overflow, and is not screened.
const LARGEST_NORM: f32 = 1e20;

/// Half a squared norm so negative that every pair passes.
pub(super) const PASS_ALL: f32 = -1e30;

/// Covers what underflows in single precision.
const UNDERFLOW: f32 = 1e-30;

/// The length of every sample in its own units: coordinates fit 16 bits, and dot products 32.
const STEPS: f32 = 32_000.0;

/// The rows that a rough centre is taken from.
const ROUGH_ROWS: usize = 12;

/// Makes sketches in the layout that [`Screen`](crate::kernels::Screen) reads.
pub(super) struct Sketcher {
    pub arch: Arch,
    /// The columns that are sketched begin here, and this is their centre.
    first_column: usize,
    centre: Vec<f64>,
    /// Brings the gallery's radius to 1.
    pub scale: f64,
    axes: Option<Mat<f32>>,
    /// The coordinates of each stage.
    stages: Vec<Range<usize>>,
    pub checkpoints: Vec<usize>,
    slack: f32,
    /// The slack taken off two half squared norms, and as much again for rounding.
    error_rate: f32,
}

impl Sketcher {
    pub fn new(gallery: Centred, queries: usize, arch: Arch) -> Self {
        Self::about(gallery.statistics, 0, Axes::if_worthwhile(gallery, queries), arch)
    }

    /// For some columns of a gallery whose values may be unusable, from a few of its rows. A rough
    /// centre and scale serve as well as exact ones, and a row that can be sketched is usable.
    pub fn rough(gallery: &Samples, columns: Range<usize>, arch: Arch) -> Option<Self> {
        let some = Vec::from_iter((0..gallery.rows()).step_by(gallery.rows() / ROUGH_ROWS + 1));
        let statistics = ColumnStatistics::of(&gallery.excerpt(&some, columns.clone()));
        statistics.are_moderate().then(|| Self::about(&statistics, columns.start, None, arch))
    }

    fn about(
        statistics: &ColumnStatistics,
        first_column: usize,
        axes: Option<Axes>,
        arch: Arch,
    ) -> Self {
        let (columns, pairs) = (statistics.mean.len(), kernels::packs_pairs(arch));
        let (ends, axes) = match axes {
            Some(Axes { directions, stages }) => {
                (stages, Some(faer::zip!(&directions).map(|faer::unzip!(value)| *value as f32)))
            }
            None => (vec![columns], None),
        };
        let stages: Vec<_> =
            ends.iter().scan(0, |at, &end| Some(std::mem::replace(at, end)..end)).collect();
        let checkpoints = stages.iter().scan(COORDINATES, |at, stage| {
            *at += stage.len().div_ceil(if pairs { 2 } else { 1 }) + 1;
            Some(*at - 1)
        });

        let (rounding, root) =
            ((columns as f32 + 16.0) * f32::EPSILON, (ends[ends.len() - 1] as f32).sqrt());
        let rotation = if axes.is_some() { 3.0 * root * rounding } else { 0.0 };
        let products = if pairs { 0.5 * rounding + 1.02 * root / STEPS } else { 2.0 * rounding };
        let slack = rotation + products;
        Self {
            arch,
            first_column,
            centre: statistics.mean.clone(),
            scale: 1.0 / statistics.radius(),
            axes,
            checkpoints: checkpoints.collect(),
            stages,
            slack,
            error_rate: 4.0 * slack / (1.0 - slack).max(1e-6),
        }
    }

    /// Words in a sketch.
    pub fn length(&self) -> usize {
        self.checkpoints[self.checkpoints.len() - 1] + 1
    }

    /// Whether a sketch holds all of a sample, so that it bounds distances from above as well.
    pub fn is_complete(&self) -> bool {
        self.axes.as_ref().is_none_or(|axes| axes.ncols() == axes.nrows())
    }

    /// How far a squared distance can lie above its lower bound, if the sketches are complete and
    /// have at most these half squared norms.
    pub fn error(&self, query_norm: f32, row_norm: f32) -> f32 {
        self.error_rate * (query_norm.abs() + row_norm) + 1e-29
    }

    /// Whether a sketch's first coordinates say much about where the sample is.
    pub fn leads_matter(&self) -> bool {
        self.axes.is_some()
    }

    pub fn lead(&self, sketch: &[f32]) -> Lead {
        const { assert!(LEAD <= 8, "a lead must fit in the first stage") };
        let words = &sketch[COORDINATES..self.checkpoints[0]];
        let coordinate = |axis: usize| match kernels::packs_pairs(self.arch) {
            true => bytemuck::cast_slice::<_, i16>(words).get(axis).map(|&whole| f32::from(whole)),
            false => words.get(axis).copied(),
        };
        std::array::from_fn(|axis| coordinate(axis).unwrap_or(0.0) * sketch[UNIT])
    }

    /// The sketches of the given rows, one after another.
    pub fn sketches(&self, samples: &Samples, rows: &[usize]) -> Vec<f32> {
        let mut sketches = vec![0.0; rows.len() * self.length()];
        self.sketch(samples, rows, &mut sketches);
        sketches
    }

    /// The same, written over zeros or other sketches.
    pub fn sketch(&self, samples: &Samples, rows: &[usize], into: &mut [f32]) {
        let (columns, count) = (self.centre.len(), rows.len());
        let narrow = |row, into: &mut [f32]| {
            samples.narrow(row, self.first_column, &self.centre, self.scale, into)
        };
        let sketches = into.chunks_exact_mut(self.length());
        let Some(axes) = &self.axes else {
            let mut point = vec![0.0; columns];
            for (&row, sketch) in rows.iter().zip(sketches) {
                narrow(row, &mut point);
                self.lay_out(&point, &point, sketch);
            }
            return;
        };
        let (mut block, mut rotated) =
            (vec![0.0; count * columns], vec![0.0; count * axes.ncols()]);
        rows.iter().zip(block.chunks_exact_mut(columns)).for_each(|(&row, into)| narrow(row, into));
        linalg::multiply_into(
            linalg::as_rows_mut(&mut rotated, axes.ncols()),
            linalg::as_rows(&block, columns),
            axes.as_ref(),
        );
        let points = block.chunks_exact(columns).zip(rotated.chunks_exact(axes.ncols()));
        for ((point, coordinates), sketch) in points.zip(sketches) {
            self.lay_out(point, coordinates, sketch);
        }
    }

    fn lay_out(&self, point: &[f32], coordinates: &[f32], sketch: &mut [f32]) {
        vectorized!({
            let norm = squared_norm(point);
            if norm > LARGEST_NORM || norm.is_nan() {
                sketch[NORM] = PASS_ALL;
                return;
            }
            let steps = STEPS / (norm + UNDERFLOW).sqrt();
            sketch[NORM] = 0.5 * norm * (1.0 - self.slack) - UNDERFLOW;
            sketch[UNIT] = 1.0 / steps;
            let (mut start, mut rest) = (COORDINATES, norm * (1.0 + self.slack));
            for (stage, &end) in self.stages.iter().zip(&self.checkpoints) {
                let (values, words) = (&coordinates[stage.clone()], &mut sketch[start..end]);
                if kernels::packs_pairs(self.arch) {
                    let halves = bytemuck::cast_slice_mut(words).iter_mut();
                    halves.zip(values).for_each(|(half, value)| *half = rounded(value * steps));
                } else {
                    words.iter_mut().zip(values).for_each(|(word, value)| *word = value * steps);
                }
                if stage.end < point.len() {
                    rest -= squared_norm(values);
                    sketch[end] = rest.max(0.0).sqrt();
                }
                start = end + 1;
            }
        });
    }
}

/// The nearest integer, in a form that vectorises: the sum leaves it in the low bits.
#[inline(always)]
fn rounded(value: f32) -> i16 {
    (value + (3 << 22) as f32).to_bits() as i16
}

#[inline(always)]
fn squared_norm(values: &[f32]) -> f32 {
    // Many sums side by side need not wait for each other, but take a while to add up.
    let (long, short) = values.split_at(values.len() / 128 * 128);
    (if long.is_empty() { 0.0 } else { sum_of_squares::<64>(long) }) + sum_of_squares::<8>(short)
}

#[inline(always)]
fn sum_of_squares<const LANES: usize>(values: &[f32]) -> f32 {
    let (chunks, rest) = values.as_chunks::<LANES>();
    let mut sums = [0.0; LANES];
    for chunk in chunks {
        for lane in 0..LANES {
            sums[lane] += chunk[lane] * chunk[lane];
        }
    }
    let mut eight = [0.0; 8];
    for sums in sums.as_chunks::<8>().0 {
        for lane in 0..8 {
            eight[lane] += sums[lane];
        }
    }
    eight.iter().sum::<f32>() + rest.iter().map(|value| value * value).sum::<f32>()
}
