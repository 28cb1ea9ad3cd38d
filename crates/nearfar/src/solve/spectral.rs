use faer::{Mat, Scale};

use super::Basis;
use super::space::NULL_VARIANCE;
use crate::Context;
use crate::error::{Error, Result};
use crate::linalg::{self, Eigen};
use crate::scatter::Scatter;

/// What a spectral stage asks for.
pub(crate) enum Problem {
    /// The orthonormal eigenvectors with the largest eigenvalues.
    Difference(Scatter),
    /// The top solutions of gain·v = λ·cost·v, after the cost is shrunk toward a sphere.
    Ratio { gain: Gain, cost: Scatter, scaling: Scaling },
}

pub(crate) enum Gain {
    Full(Scatter),
    /// F, for a gain F·F'. With few columns, only a problem of that size is solved.
    Factor(Mat<f64>),
}

/// The length of a ratio's directions. It changes accuracy by several points.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Scaling {
    /// v'·cost·v = 1.
    Cost,
    /// Length 1.
    Unit,
    /// v'·cost·v = λ.
    Eigenvalue,
}

impl Problem {
    pub fn ratio(gain: Scatter, cost: Scatter, scaling: Scaling) -> Self {
        Self::Ratio { gain: Gain::Full(gain), cost, scaling }
    }
}

/// A problem reduced to a symmetric eigenproblem, from which any number of directions is drawn.
pub(crate) struct Solver<'a> {
    basis: &'a Basis,
    width: usize,
    eigen: Eigen,
    /// The orthonormal span of a whitened factor, in which the eigenproblem is posed.
    span: Option<Mat<f64>>,
    /// The Cholesky factor of a ratio's shrunk cost.
    whitener: Option<(Mat<f64>, Scaling)>,
}

impl<'a> Solver<'a> {
    pub fn new(
        problem: Problem,
        basis: &'a Basis,
        shrinkage: f64,
        context: &Context,
    ) -> Result<Self> {
        let (gain, cost, scaling) = match problem {
            Problem::Ratio { gain, cost, scaling } => (gain, cost, scaling),
            Problem::Difference(matrix) => {
                let (width, eigen) = (matrix.nrows(), Eigen::new(basis.restrict(matrix), context)?);
                return Ok(Self { basis, width, eigen, span: None, whitener: None });
            }
        };
        let width = cost.nrows();
        let gain_size = match &gain {
            Gain::Full(gain) => gain.norm_l2(),
            Gain::Factor(factor) => factor.squared_norm_l2(),
        };
        let lower = shrunk_cholesky(basis.restrict(cost), shrinkage, gain_size)?;
        let whitened = |mut columns: Mat<f64>| {
            linalg::solve_lower(lower.as_ref(), columns.as_mut());
            context.check().map(|()| columns)
        };
        let (matrix, span) = match gain {
            Gain::Full(gain) => {
                (whitened(whitened(basis.restrict(gain))?.transpose().to_owned())?, None)
            }
            Gain::Factor(factor) => {
                let factor = whitened(basis.restrict_vectors(factor.as_ref()))?;
                if factor.ncols() >= factor.nrows() {
                    (linalg::gram(factor.transpose()), None)
                } else {
                    let factors = factor.qr();
                    (linalg::gram(factors.thin_R().transpose()), Some(factors.compute_thin_Q()))
                }
            }
        };
        Ok(Self {
            basis,
            width,
            eigen: Eigen::new(matrix, context)?,
            span,
            whitener: Some((lower, scaling)),
        })
    }

    /// The `count` largest eigenvalues, or all if there are fewer.
    pub fn values(&self, count: usize) -> Vec<f64> {
        self.eigen.largest(count)
    }

    /// The leading eigenvalues of a total scatter: at most `count`, none null, and no more than it
    /// takes to sum to `enough`.
    pub fn variances(&self, count: usize, enough: f64) -> Vec<f64> {
        let (mut values, mut sum) = (Vec::new(), 0.0);
        loop {
            let batch = if enough.is_finite() { values.len().max(32) } else { count };
            let found =
                self.eigen.ranked(values.len()..count.min(values.len().saturating_add(batch)));
            if found.is_empty() {
                return values;
            }
            for value in found {
                if sum >= enough
                    || values.first().is_some_and(|first| value <= first * NULL_VARIANCE)
                {
                    return values;
                }
                sum += value;
                values.push(value);
            }
        }
    }

    /// The directions, as columns, of a leading part of the eigenvalues.
    pub fn directions(&self, values: &[f64]) -> Result<Mat<f64>> {
        let mut vectors = self.eigen.vectors(values)?;
        if let Some(span) = &self.span {
            vectors = linalg::multiply(span.as_ref(), vectors.as_ref());
        }
        if let Some((lower, scaling)) = &self.whitener {
            linalg::solve_lower_transposed(lower.as_ref(), vectors.as_mut());
            linalg::scale_columns(&mut vectors, |number, vector| match scaling {
                Scaling::Cost => 1.0,
                Scaling::Unit => 1.0 / linalg::norm(vector),
                Scaling::Eigenvalue => values[number].max(0.0).sqrt(),
            });
        }
        Ok(self.basis.expand(vectors, self.width))
    }
}

fn shrunk_cholesky(cost: Scatter, shrinkage: f64, gain_size: f64) -> Result<Mat<f64>> {
    let (side, trace) = (cost.nrows(), linalg::trace(&cost));
    if trace <= 1e-20 * gain_size {
        return Ok(Mat::identity(side, side));
    }
    let attempt = |shrinkage: f64| {
        let mut shrunk = &cost * Scale(1.0 - shrinkage);
        (0..side).for_each(|j| shrunk[(j, j)] += shrinkage * trace / side as f64);
        linalg::cholesky(shrunk)
    };
    // Rounding can leave a singular cost slightly indefinite.
    [1e-12, 1e-10, 1e-8, 1e-6, 1e-4]
        .into_iter()
        .find_map(|least| attempt(shrinkage.max(least)))
        .ok_or_else(|| {
            Error::Data("the scatter to minimise is not positive. Raise shrinkage".into())
        })
}
