//! Single-precision summaries of samples, from which a lower bound on a distance follows.
//!
//! With u = 2⁻²⁴, a dot product of d terms is off by at most about d·u·|q||g|, and each of m rotated
//! coordinates by d·u·|x|, so the rotated point moves by at most δ|x| with δ = √m·d·u. Every error
//! in a squared distance is therefore below `slack`·(|q|² + |g|²), and the norms in a sketch are
//! shrunk by that share. Norms of the rest are rounded up, which can only lower the bound.

use faer::Mat;

use super::axes::Axes;
use super::order::{LEAD, Lead};
use crate::data::{Centred, ColumnStatistics, Samples};
use crate::kernels::vectorized;
use crate::linalg;

/// A query whose scaled squared norm is above this would overflow, and is not screened.
const LARGEST_NORM: f32 = 1e20;

/// Half a squared norm so negative that every pair passes.
pub(super) const PASS_ALL: f32 = -1e30;

/// Covers what underflows in single precision.
const UNDERFLOW: f32 = 1e-30;

/// Makes sketches in the layout that [`Screen`](crate::kernels::Screen) reads.
pub(super) struct Sketcher {
    statistics: ColumnStatistics,
    /// Brings the gallery's radius to 1.
    pub scale: f64,
    axes: Option<Mat<f32>>,
    pub checkpoints: Vec<usize>,
    pub slack: f32,
}

impl Sketcher {
    pub fn new(gallery: &Samples, queries: usize) -> Self {
        let statistics = ColumnStatistics::of(gallery);
        let axes = Axes::if_worthwhile(Centred::new(gallery, &statistics), queries);
        let columns = gallery.columns();
        let stages = axes.as_ref().map_or(vec![columns], |axes| axes.stages.clone());
        let rotation = axes.as_ref().map_or(0.0, |axes| (axes.directions.ncols() as f32).sqrt());
        let narrowed = |axes: Axes| {
            let directions = axes.directions;
            Mat::from_fn(columns, directions.ncols(), |i, j| directions[(i, j)] as f32)
        };
        Self {
            scale: 1.0 / statistics.radius(),
            statistics,
            axes: axes.map(narrowed),
            checkpoints: stages
                .iter()
                .enumerate()
                .map(|(earlier, stage)| 1 + stage + earlier)
                .collect(),
            slack: (columns as f32 + 16.0) * f32::EPSILON * (2.0 + 3.0 * rotation),
        }
    }

    /// Values in a sketch.
    pub fn length(&self) -> usize {
        self.checkpoints[self.checkpoints.len() - 1] + 1
    }

    /// Whether a sketch holds all of a sample, so that it bounds distances from above as well.
    pub fn is_complete(&self) -> bool {
        self.axes.as_ref().is_none_or(|axes| axes.ncols() == axes.nrows())
    }

    /// Whether a sketch's first coordinates say much about where the sample is.
    pub fn leads_matter(&self) -> bool {
        self.axes.is_some()
    }

    pub fn lead(&self, sketch: &[f32]) -> Lead {
        std::array::from_fn(
            |axis| if axis + 1 < self.checkpoints[0] { sketch[axis + 1] } else { 0.0 },
        )
    }

    /// The sketches of the given rows, one after another.
    pub fn sketches(&self, samples: &Samples, rows: &[usize]) -> Vec<f32> {
        let mut sketches = vec![0.0; rows.len() * self.length()];
        self.sketch(samples, rows.iter().copied(), &mut sketches);
        sketches
    }

    /// The same, written over zeros.
    pub fn sketch(
        &self,
        samples: &Samples,
        rows: impl ExactSizeIterator<Item = usize>,
        into: &mut [f32],
    ) {
        const { assert!(LEAD <= 8, "a lead must fit in the first stage") };
        let (columns, count, scale) = (samples.columns(), rows.len(), self.scale);
        let centred = Centred::new(samples, &self.statistics);
        let narrow = |row, into: &mut [f32]| {
            centred.combine(row, &self.statistics.mean, into, |_, offset| (offset * scale) as f32)
        };
        let sketches = into.chunks_exact_mut(self.length());
        let Some(axes) = &self.axes else {
            for (row, sketch) in rows.zip(sketches) {
                narrow(row, &mut sketch[1..=columns]);
                self.set_norm(vectorized!(squared_norm(&sketch[1..=columns])), sketch);
            }
            return;
        };
        let (mut block, mut rotated) =
            (vec![0.0; count * columns], vec![0.0; count * axes.ncols()]);
        rows.zip(block.chunks_exact_mut(columns)).for_each(|(row, into)| narrow(row, into));
        linalg::multiply_into(
            linalg::as_rows_mut(&mut rotated, axes.ncols()),
            linalg::as_rows(&block, columns),
            axes.as_ref(),
        );
        let points = block.chunks_exact(columns).zip(rotated.chunks_exact(axes.ncols()));
        vectorized!(for ((point, coordinates), sketch) in points.zip(sketches) {
            self.lay_out(squared_norm(point), coordinates, sketch);
        });
    }

    #[inline(always)]
    fn lay_out(&self, norm: f32, mut coordinates: &[f32], sketch: &mut [f32]) {
        let (mut start, mut rest) = (1, norm * (1.0 + self.slack));
        for &end in &self.checkpoints {
            let stage;
            (stage, coordinates) = coordinates.split_at(end - start);
            sketch[start..end].copy_from_slice(stage);
            rest -= squared_norm(stage);
            sketch[end] = if self.is_complete() && coordinates.is_empty() {
                0.0
            } else {
                rest.max(0.0).sqrt()
            };
            start = end + 1;
        }
        self.set_norm(norm, sketch);
    }

    #[inline(always)]
    fn set_norm(&self, norm: f32, sketch: &mut [f32]) {
        sketch[0] = 0.5 * norm * (1.0 - self.slack) - UNDERFLOW;
        if norm > LARGEST_NORM {
            sketch.fill(0.0);
            sketch[0] = PASS_ALL;
        }
    }
}

#[inline(always)]
fn squared_norm(values: &[f32]) -> f32 {
    let (chunks, rest) = values.as_chunks::<8>();
    let mut sums = [0.0; 8];
    for chunk in chunks {
        for lane in 0..8 {
            sums[lane] += chunk[lane] * chunk[lane];
        }
    }
    sums.iter().sum::<f32>() + rest.iter().map(|value| value * value).sum::<f32>()
}
