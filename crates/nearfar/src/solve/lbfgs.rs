//! The curvature memory of L-BFGS.
//!
//! It stands apart from any line search because the metric learners swap their working set, and
//! step back, without losing it.

use std::collections::VecDeque;

use faer::{Mat, Scale};

use crate::kernels::{self, vectorized};

const MEMORY: usize = 12;

pub(super) fn inner(a: &Mat<f64>, b: &Mat<f64>) -> f64 {
    vectorized!({
        let mut sum = 0.0;
        for column in 0..a.ncols() {
            sum += kernels::dot(a.col_as_slice(column), b.col_as_slice(column));
        }
        sum
    })
}

pub(super) fn add_scaled(sum: &mut Mat<f64>, weight: f64, term: &Mat<f64>) {
    vectorized!(for column in 0..term.ncols() {
        kernels::add_scaled(sum.col_as_slice_mut(column), weight, term.col_as_slice(column));
    });
}

pub(super) struct Curvature {
    /// The guess at the inverse Hessian, up to a factor: one weight for each row of the variable.
    preconditioner: Vec<f64>,
    /// Each step, the change in gradient that it made, and their inner product.
    history: VecDeque<(Mat<f64>, Mat<f64>, f64)>,
}

impl Curvature {
    pub fn new(preconditioner: Vec<f64>) -> Self {
        Self { preconditioner, history: VecDeque::new() }
    }

    pub fn is_empty(&self) -> bool {
        self.history.is_empty()
    }

    pub fn forget(&mut self) {
        self.history.clear();
    }

    pub fn record(&mut self, step: Mat<f64>, change: Mat<f64>) {
        let agreement = inner(&step, &change);
        if agreement > 1e-10 * step.norm_l2() * change.norm_l2() {
            self.history.truncate(MEMORY - 1);
            self.history.push_front((step, change, agreement));
        }
    }

    /// The quasi-Newton step for a gradient, by the two-loop recursion.
    pub fn step(&self, gradient: &Mat<f64>) -> Mat<f64> {
        let mut result = -gradient;
        let mut shares = Vec::new();
        for (step, change, agreement) in &self.history {
            let share = inner(step, &result) / agreement;
            add_scaled(&mut result, -share, change);
            shares.push(share);
        }
        result = self.precondition(&result);
        if let Some((_, change, agreement)) = self.history.front() {
            result *= Scale(agreement / inner(change, &self.precondition(change)));
        }
        for ((step, change, agreement), share) in self.history.iter().zip(shares).rev() {
            let correction = share - inner(change, &result) / agreement;
            add_scaled(&mut result, correction, step);
        }
        result
    }

    fn precondition(&self, matrix: &Mat<f64>) -> Mat<f64> {
        Mat::from_fn(matrix.nrows(), matrix.ncols(), |i, j| self.preconditioner[i] * matrix[(i, j)])
    }
}
