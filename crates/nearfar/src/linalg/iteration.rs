//! Leading eigenpairs of a positive semi-definite matrix that is known only by its products.

use faer::{Mat, Scale};

use super::{Eigen, multiply, orthonormal};
use crate::Context;
use crate::error::Result;

/// The most products in one round.
const DEGREE: usize = 6;

/// Subspace iteration, sped up by Chebyshev polynomials that damp the unwanted eigenvalues.
pub(crate) struct Iteration {
    pub wanted: usize,
    /// It ends when the residuals are this small against their eigenvalues.
    pub tolerance: f64,
    pub most_products: usize,
    /// Whether to stop as soon as those products will clearly not do.
    pub impatient: bool,
}

pub(crate) struct Leading {
    pub values: Vec<f64>,
    pub vectors: Mat<f64>,
    pub settled: bool,
}

impl Iteration {
    /// The columns to iterate on. The spare ones set the pace.
    pub fn width(wanted: usize) -> usize {
        (wanted + wanted / 2 + 10).next_multiple_of(4)
    }

    pub fn run(
        &self,
        times: impl Fn(&Mat<f64>) -> Mat<f64>,
        mut block: Mat<f64>,
        context: &Context,
    ) -> Result<Leading> {
        let (width, mut products) = (block.ncols(), 0);
        loop {
            context.check()?;
            let basis = orthonormal(block.as_ref());
            let image = times(&basis);
            let (mut values, rotation) =
                Eigen::top(multiply(basis.transpose(), image.as_ref()), width, context)?;
            let [mut vectors, image] =
                [basis, image].map(|matrix| multiply(matrix.as_ref(), rotation.as_ref()));
            let excess = |j: usize| {
                let residual = (image.col(j) - values[j] * vectors.col(j)).norm_l2();
                residual / (self.tolerance * values[j].max(1e-5 * values[0]))
            };
            let excess = (0..self.wanted).map(excess).fold(0.0, f64::max);
            let half = values[width - 1].max(1e-12 * values[0]) / 2.0;
            // Each product divides the residuals by about e to this power.
            let pace = (values[self.wanted - 1] / half - 1.0).max(1.0).acosh();
            let needed = (excess.ln() / pace).ceil() as usize;
            let foreseen = if self.impatient && products > 0 { needed } else { 1 };
            if excess <= 1.0 || foreseen > self.most_products.saturating_sub(products) {
                values.truncate(self.wanted);
                vectors.truncate(vectors.nrows(), self.wanted);
                return Ok(Leading { values, vectors, settled: excess <= 1.0 });
            }
            // A degree whose growth stays within what the next orthonormalisation can undo.
            let safe = (1e9f64.ln() / (2.0 * values[0] / half).ln()) as usize;
            let degree = safe.min(needed).clamp(1, DEGREE);
            let (mut earlier, mut current) = (vectors.clone(), image * Scale(1.0 / half) - vectors);
            for _ in 1..degree {
                let next = times(&current) * Scale(2.0 / half) - &current * Scale(2.0) - earlier;
                (earlier, current) = (current, next);
            }
            (block, products) = (current, products + degree);
        }
    }
}
