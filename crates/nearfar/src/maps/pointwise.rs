//! Maps that keep each feature in its place.

use faer::Mat;
use serde::{Deserialize, Serialize};

use super::{Linear, Transform, arrays, floats, vector};
use crate::error::Result;
use crate::{ImageShape, Samples, linalg};

/// Centres each column and multiplies it by a factor.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Scaling {
    #[serde(skip)]
    mean: Samples<'static>,
    #[serde(skip)]
    factors: Samples<'static>,
}

impl Scaling {
    pub fn new(mean: Vec<f64>, factors: Vec<f64>) -> Self {
        Self { mean: vector(mean), factors: vector(factors) }
    }

    pub fn mean(&self) -> &[f64] {
        floats(&self.mean)
    }

    pub fn factors(&self) -> &[f64] {
        floats(&self.factors)
    }

    pub fn as_linear(&self) -> Linear {
        let factors = self.factors();
        let diagonal =
            Mat::from_fn(
                factors.len(),
                factors.len(),
                |i, j| if i == j { factors[i] } else { 0.0 },
            );
        Linear::new(self.mean().to_vec(), diagonal.as_ref())
    }
}

impl Transform for Scaling {
    fn widths(&self) -> Option<(usize, usize)> {
        Some((self.mean().len(), self.factors().len()))
            .filter(|(inputs, outputs)| inputs == outputs)
    }

    fn apply(&self, block: &Samples, into: &mut [f64]) -> Result<()> {
        for (row, into) in into.chunks_exact_mut(block.columns()).enumerate() {
            block.read_row(row, into);
            for ((value, mean), factor) in into.iter_mut().zip(self.mean()).zip(self.factors()) {
                *value = (*value - mean) * factor;
            }
        }
        Ok(())
    }

    fn image(&self, input: Option<ImageShape>) -> Option<ImageShape> {
        input
    }

    arrays!(mean, factors);
}

/// Brings each sample to length 1. A sample of length 0 stays so.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Normalization {
    pub features: usize,
}

impl Transform for Normalization {
    fn widths(&self) -> Option<(usize, usize)> {
        Some((self.features, self.features))
    }

    fn apply(&self, block: &Samples, into: &mut [f64]) -> Result<()> {
        for (row, into) in into.chunks_exact_mut(self.features).enumerate() {
            block.read_row(row, into);
            if linalg::norm(into) < 1e-140 {
                // Or the squares would underflow.
                into.iter_mut().for_each(|value| *value *= 1e180);
            }
            let length = linalg::norm(into).max(f64::MIN_POSITIVE);
            into.iter_mut().for_each(|value| *value /= length);
        }
        Ok(())
    }

    fn image(&self, input: Option<ImageShape>) -> Option<ImageShape> {
        input
    }
}
