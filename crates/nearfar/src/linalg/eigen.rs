use faer::{Mat, Side};

use super::reduction::{self, Reflections};
use super::tridiagonal::Tridiagonal;
use crate::Context;
use crate::error::{Error, Result, ensure};

/// A symmetric matrix reduced to tridiagonal form, from which only the wanted eigenpairs are drawn.
pub(crate) struct Eigen {
    reflections: Reflections,
    tridiagonal: Tridiagonal,
    /// What the matrix was divided by, to bring its eigenvalues within ±1.
    scale: f64,
}

impl Eigen {
    pub fn new(mut matrix: Mat<f64>, context: &Context) -> Result<Self> {
        let size = matrix.norm_l2();
        ensure!(
            size.is_finite(),
            Data,
            "the numbers overflowed. Rescale the data or the parameters"
        );
        let scale = if size > 1e-290 { 2.0 * size } else { 1.0 };
        matrix *= faer::Scale(1.0 / scale);
        let (tridiagonal, reflections) = reduction::reduce(matrix, context)?;
        Ok(Self { reflections, tridiagonal, scale })
    }

    /// The `count` largest eigenvalues, or all if there are fewer, with their eigenvectors.
    pub fn top(matrix: Mat<f64>, count: usize, context: &Context) -> Result<(Vec<f64>, Mat<f64>)> {
        let eigen = Self::new(matrix, context)?;
        let values = eigen.largest(count);
        let vectors = eigen.vectors(&values)?;
        Ok((values, vectors))
    }

    /// The `count` largest eigenvalues, or all if there are fewer, in descending order.
    pub fn largest(&self, count: usize) -> Vec<f64> {
        self.ranked(0..count)
    }

    /// The eigenvalues at these places of the descending order, as far as there are any.
    pub fn ranked(&self, places: std::ops::Range<usize>) -> Vec<f64> {
        let values = self.tridiagonal.ranked(places.start..places.end.min(self.reflections.side()));
        values.into_iter().map(|value| value * self.scale).collect()
    }

    /// Orthonormal eigenvectors, as columns, for a leading part of [`largest`](Self::largest).
    pub fn vectors(&self, values: &[f64]) -> Result<Mat<f64>> {
        let scaled: Vec<f64> = values.iter().map(|value| value / self.scale).collect();
        let mut vectors = match self.tridiagonal.vectors(&scaled) {
            Some(vectors) => vectors,
            None => self.vectors_by_full_solver(values.len())?,
        };
        self.reflections.apply(vectors.as_mut());
        Ok(vectors)
    }

    /// Inverse iteration can stall on a large cluster of equal eigenvalues.
    fn vectors_by_full_solver(&self, count: usize) -> Result<Mat<f64>> {
        let Tridiagonal { diagonal, links } = &self.tridiagonal;
        let entry = |i: usize, j: usize| match i.wrapping_sub(j) {
            0 => diagonal[i],
            1 => links[i],
            _ => 0.0,
        };
        let full = Mat::from_fn(diagonal.len(), diagonal.len(), entry)
            .self_adjoint_eigen(Side::Lower)
            .map_err(|_| Error::Data("the eigenvalue solver did not converge".into()))?;
        Ok(full.U().reverse_cols().subcols(0, count).to_owned())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::linalg::{multiply, orthonormal, restricted};

    #[test]
    fn planted_spectra_are_recovered() {
        let spectra: [fn(usize) -> f64; 5] = [
            |i| 10.0 - i as f64,
            |i| 0.5f64.powi(i as i32),
            |i| if i < 3 { 2.0 } else { 0.0 },
            |i| 1e40 * (1.0 - 1e-13 * i as f64),
            |_| 0.0,
        ];
        // Every size of the last block of reflections, then sides that threads share.
        for side in (1..=68).chain([150, 300]) {
            let noise = Mat::from_fn(side, side, |i, j| {
                ((i * i * 31 + j * j * j + i * j + 1) as f64).sin()
            });
            for spectrum in spectra {
                let planted =
                    Mat::from_fn(side, side, |i, j| if i == j { spectrum(i) } else { 0.0 });
                let matrix = restricted(planted.as_ref(), orthonormal(noise.as_ref()).as_ref());
                let (values, vectors) =
                    Eigen::top(matrix.clone(), side, &Context::default()).unwrap();
                let tolerance = 1e-10 * planted.norm_l2() + 1e-15;
                assert!((0..side).all(|i| (values[i] - spectrum(i)).abs() < tolerance));
                assert!(
                    (restricted(matrix.as_ref(), vectors.as_ref()) - &planted).norm_max()
                        < tolerance
                );
                let overlaps = multiply(vectors.transpose(), vectors.as_ref());
                assert!((overlaps - Mat::<f64>::identity(side, side)).norm_max() < 1e-9);
            }
        }
    }
}
