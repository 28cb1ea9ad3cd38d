use faer::Mat;
use rayon::prelude::*;

use super::Graph;
use crate::kernels::{self, vectorized};
use crate::{Samples, linalg};

/// The share of the trace that is added to the diagonal of a neighbourhood's Gram matrix.
const RIDGE: f64 = 1e-3;

/// The weights, summing to 1, with which the given rows best rebuild a point (Roweis and Saul).
pub(crate) fn reconstruction_weights(samples: &Samples, rows: &[usize], point: &[f64]) -> Vec<f64> {
    let offset = |&row: &usize| {
        let mut offset = samples.row(row);
        vectorized!(kernels::add_scaled(&mut offset, -1.0, point));
        offset
    };
    let offsets: Vec<Vec<f64>> = rows.iter().map(offset).collect();
    let trace: f64 = offsets.iter().map(|offset| linalg::norm(offset).powi(2)).sum();
    let entry = |i: usize, j: usize| match i.cmp(&j) {
        std::cmp::Ordering::Less => 0.0,
        order => {
            vectorized!(kernels::dot(&offsets[i], &offsets[j])) / trace
                + RIDGE * f64::from(order.is_eq())
        }
    };
    let mut weights = Mat::full(rows.len(), 1, 1.0);
    // Neighbours that all coincide with the point share equally.
    if let Some(lower) = linalg::cholesky(Mat::from_fn(rows.len(), rows.len(), entry)) {
        linalg::solve_lower(lower.as_ref(), weights.as_mut());
        linalg::solve_lower_transposed(lower.as_ref(), weights.as_mut());
    }
    let total = weights.sum();
    weights.col_as_slice(0).iter().map(|weight| weight / total).collect()
}

impl Graph {
    /// Weights each sample's links so that they best rebuild it.
    pub(crate) fn reconstructing(&self, samples: &Samples) -> Self {
        let links = |row: usize| {
            let others: Vec<usize> = self.links(row).map(|(other, _)| other).collect();
            let weights = reconstruction_weights(samples, &others, &samples.row(row));
            others.into_iter().zip(weights).collect()
        };
        let mut lists: Vec<Vec<_>> =
            (0..self.rows()).into_par_iter().with_min_len(64).map(links).collect();
        Self::from_fn(self.rows(), |row| std::mem::take(&mut lists[row]))
    }
}
