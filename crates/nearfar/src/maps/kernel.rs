use serde::{Deserialize, Serialize};

use super::{Transform, arrays, floats, vector};
use crate::Samples;
use crate::error::Result;
use crate::kernels::{self, vectorized};
use crate::linalg::{self, as_rows, as_rows_mut};

/// A sample's Gaussian similarity, exp(-d²/width), to each landmark.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Kernel {
    width: f64,
    #[serde(skip)]
    mean: Samples<'static>,
    /// Minus the mean.
    #[serde(skip)]
    landmarks: Samples<'static>,
}

impl Kernel {
    pub fn new(width: f64, mean: &[f64], centred_landmarks: Samples<'static>) -> Self {
        Self { width, mean: vector(mean.to_vec()), landmarks: centred_landmarks }
    }
}

impl Transform for Kernel {
    fn widths(&self) -> Option<(usize, usize)> {
        let (inputs, outputs) = (floats(&self.mean).len(), self.landmarks.rows());
        (self.width > 0.0 && floats(&self.landmarks).len() == inputs * outputs)
            .then_some((inputs, outputs))
    }

    fn apply(&self, block: &Samples, into: &mut [f64]) -> Result<()> {
        let (points, columns, landmarks) =
            (super::centred(block, floats(&self.mean)), block.columns(), floats(&self.landmarks));
        let norms: Vec<f64> = landmarks
            .chunks_exact(columns)
            .map(|landmark| linalg::norm(landmark).powi(2))
            .collect();
        linalg::multiply_into(
            as_rows_mut(into, norms.len()),
            as_rows(&points, columns),
            as_rows(landmarks, columns).transpose(),
        );
        for (point, similarities) in
            points.chunks_exact(columns).zip(into.chunks_exact_mut(norms.len()))
        {
            let (own, rate) = (linalg::norm(point).powi(2), 1.0 / self.width);
            vectorized!(for (entry, norm) in similarities.iter_mut().zip(&norms) {
                *entry = kernels::exp_negative(rate * (own + norm - 2.0 * *entry).abs());
            });
        }
        Ok(())
    }

    arrays!(mean, landmarks);
}
