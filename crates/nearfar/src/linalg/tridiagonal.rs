//! Chosen eigenvalues and eigenvectors of a symmetric tridiagonal matrix.

use faer::Mat;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use rayon::prelude::*;

use super::norm;
use crate::kernels::{self, STURM_LANES, vectorized};

/// Eigenvectors whose values are closer than this are kept orthogonal by hand.
const CLUSTER_GAP: f64 = 1e-6;

/// The largest residual of an eigenvector that counts as found.
const RESIDUAL: f64 = 1e-12;

/// A symmetric tridiagonal matrix whose eigenvalues lie within ±1.
pub(super) struct Tridiagonal {
    pub diagonal: Vec<f64>,
    /// `links[i]` joins rows `i - 1` and `i`. The first and the last are zero.
    pub links: Vec<f64>,
}

impl Tridiagonal {
    /// The eigenvalues at these places of the descending order, by bisection.
    pub fn ranked(&self, places: std::ops::Range<usize>) -> Vec<f64> {
        let side = self.diagonal.len();
        let couplings: Vec<f64> = self.links.iter().map(|link| (link * link).max(1e-60)).collect();
        let mut values = vec![0.0; places.len()];
        let batches = values.par_chunks_mut(STURM_LANES).enumerate();
        batches.with_min_len(256 / side + 1).for_each(|(batch, values)| {
            let (mut middles, mut step) = ([0.0; STURM_LANES], 0.5);
            for _ in 0..f64::MANTISSA_DIGITS + 1 {
                let below = kernels::count_below(&self.diagonal, &couplings, &middles);
                for (lane, middle) in middles.iter_mut().enumerate() {
                    let larger = side as f64 - below[lane]
                        > (places.start + batch * STURM_LANES + lane) as f64;
                    *middle += if larger { step } else { -step };
                }
                step /= 2.0;
            }
            values.copy_from_slice(&middles[..values.len()]);
        });
        values
    }

    /// Orthonormal eigenvectors for descending `values`, by inverse iteration, if that converges.
    pub fn vectors(&self, values: &[f64]) -> Option<Mat<f64>> {
        let side = self.diagonal.len();
        let clusters: Vec<&[f64]> = values.chunk_by(|a, b| a - b < CLUSTER_GAP).collect();
        let found: Option<Vec<Vec<f64>>> =
            clusters.par_iter().with_min_len(2048 / side + 1).map(|c| self.cluster(c)).collect();
        let found = found?.concat();
        Some(faer::MatRef::from_column_major_slice(&found, side, values.len()).to_owned())
    }

    fn cluster(&self, values: &[f64]) -> Option<Vec<f64>> {
        let side = self.diagonal.len();
        let mut random = Xoshiro256PlusPlus::seed_from_u64(0);
        let mut found: Vec<f64> = Vec::with_capacity(side * values.len());
        for &value in values {
            let factors = self.factor(value);
            let distant = values.partition_point(|larger| larger - value >= CLUSTER_GAP);
            let mut vector: Vec<f64> = (0..side).map(|_| random.random::<f64>() - 0.5).collect();
            let converged = (0..6).any(|round| {
                solve(&factors, &mut vector);
                // Twice, since the first pass may cancel nearly all of the vector.
                let earlier = found[distant * side..].chunks_exact(side);
                vectorized!(for other in earlier.clone().chain(earlier) {
                    let overlap = kernels::dot(other, &vector);
                    kernels::add_scaled(&mut vector, -overlap, other);
                });
                let scale = 1.0 / norm(&vector);
                vector.iter_mut().for_each(|entry| *entry *= scale);
                round > 0 && self.residual(value, &vector) < RESIDUAL
            });
            if !converged {
                return None;
            }
            found.extend(vector);
        }
        Some(found)
    }

    fn residual(&self, value: f64, vector: &[f64]) -> f64 {
        let entry = |i: usize| vector.get(i).copied().unwrap_or(0.0);
        let row = |i: usize| {
            self.links[i] * entry(i.wrapping_sub(1))
                + (self.diagonal[i] - value) * vector[i]
                + self.links[i + 1] * entry(i + 1)
        };
        (0..vector.len()).map(|i| row(i).powi(2)).sum::<f64>().sqrt()
    }

    /// Gaussian elimination of the matrix minus `shift`, with row swaps.
    fn factor(&self, shift: f64) -> Vec<Step> {
        let side = self.diagonal.len();
        let mut current = [self.diagonal[0] - shift, self.links[1], 0.0];
        let step = |i: usize| {
            let next = if i + 1 < side {
                [self.links[i + 1], self.diagonal[i + 1] - shift, self.links[i + 2]]
            } else {
                [0.0; 3]
            };
            let swapped = next[0].abs() > current[0].abs();
            let (upper, lower) = if swapped { (next, current) } else { (current, next) };
            // The matrix is singular on purpose; a pivot of rounding size keeps the solution finite.
            let inverse = 1.0 / upper[0].abs().max(f64::EPSILON).copysign(upper[0]);
            let multiplier = lower[0] * inverse;
            current = [lower[1] - multiplier * upper[1], lower[2] - multiplier * upper[2], 0.0];
            Step { swapped, multiplier, inverse, upper: [upper[1], upper[2]] }
        };
        (0..side).map(step).collect()
    }
}

struct Step {
    swapped: bool,
    multiplier: f64,
    inverse: f64,
    upper: [f64; 2],
}

fn solve(steps: &[Step], vector: &mut [f64]) {
    let mut current = vector[0];
    for (i, step) in steps.iter().enumerate() {
        let next = vector.get(i + 1).copied().unwrap_or(0.0);
        let (upper, lower) = if step.swapped { (next, current) } else { (current, next) };
        vector[i] = upper;
        current = lower - step.multiplier * upper;
    }
    let mut later = [0.0; 2];
    for (step, entry) in steps.iter().zip(vector).rev() {
        *entry = (*entry - step.upper[1] * later[1] - step.upper[0] * later[0]) * step.inverse;
        later = [*entry, later[0]];
    }
}
