use faer::{Mat, Scale};
use rayon::prelude::*;

use super::{Scatter, accumulate};
use crate::data::Centred;
use crate::error::Result;
use crate::{Context, Labels, Values, linalg};

/// Multiply-adds from which 8-bit and single-precision input is multiplied in single precision.
const SINGLE_PRECISION_FROM: usize = 4_000_000_000;

/// The class scatters of a set of samples. Without labels, all samples are one class.
pub(crate) struct Moments {
    pub rows: usize,
    pub classes: usize,
    pub within: Scatter,
    /// F, with F·F' the between-class scatter: each class's offset times the root of its size.
    pub between_factor: Mat<f64>,
    pub total: Scatter,
    /// The share of a diagonal entry that rounding may account for.
    pub noise: f64,
}

impl Moments {
    /// Labels must be complete.
    pub fn of(data: Centred, labels: Option<&Labels>, context: &Context) -> Result<Self> {
        let mean = &data.statistics.mean;
        let (sizes, means): (Vec<usize>, Vec<Vec<f64>>) = match labels {
            Some(labels) => {
                labels.members().par_iter().map(|rows| (rows.len(), data.mean_of(rows))).unzip()
            }
            None => (vec![data.rows()], vec![mean.clone()]),
        };
        let centre = |row: usize| &means[labels.map_or(0, |labels| labels.codes()[row] as usize)];

        let large = data.rows() * data.columns() * data.width >= SINGLE_PRECISION_FROM;
        let (within, noise) = if large && !matches!(data.samples.values(), Values::F64(_)) {
            let radius = data.statistics.radius();
            let within = accumulate::squares(data, context, |row, into| {
                data.samples.narrow(row, 0, centre(row), 1.0 / radius, into);
            })?;
            (within * Scale(radius * radius), 1e-5)
        } else {
            (
                accumulate::squares(data, context, |row, into| {
                    data.read_about(row, centre(row), into)
                })?,
                0.0,
            )
        };
        Ok(Self { noise, ..Self::from_parts(&sizes, &means, mean, within) })
    }

    pub fn from_parts(sizes: &[usize], means: &[Vec<f64>], mean: &[f64], within: Scatter) -> Self {
        let mut offsets = Vec::with_capacity(sizes.len() * mean.len());
        for (&size, class_mean) in sizes.iter().zip(means) {
            let weight = (size as f64).sqrt();
            offsets.extend(class_mean.iter().zip(mean).map(|(own, all)| weight * (own - all)));
        }
        let offsets = linalg::as_rows(&offsets, within.nrows());
        let mut total = linalg::gram(offsets);
        total += &within;
        let between_factor = offsets.transpose().to_owned();
        let rows = sizes.iter().sum();
        Self { rows, classes: sizes.len(), within, between_factor, total, noise: 0.0 }
    }

    /// The memory that summing and solving scatters of this side takes.
    pub fn bytes(side: usize) -> usize {
        side.saturating_mul(side).saturating_mul(80)
    }

    pub fn between(&self) -> Scatter {
        linalg::gram(self.between_factor.transpose())
    }
}
