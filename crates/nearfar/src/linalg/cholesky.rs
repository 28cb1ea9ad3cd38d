use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::cholesky::{llt, llt_pivoting};
use faer::linalg::triangular_solve as solve;
use faer::{Mat, MatMut, MatRef, Par};

use super::for_column_blocks;

/// L with L·L' = `matrix`, in the lower triangle; nothing if the matrix is not positive definite.
pub(crate) fn cholesky(mut matrix: Mat<f64>) -> Option<Mat<f64>> {
    let (side, defaults) = (matrix.nrows(), Default::default());
    let mut memory =
        MemBuffer::new(llt::factor::cholesky_in_place_scratch::<f64>(side, Par::Seq, defaults));
    let stack = MemStack::new(&mut memory);
    llt::factor::cholesky_in_place(matrix.as_mut(), Default::default(), Par::Seq, stack, defaults)
        .ok()?;
    Some(matrix)
}

/// Replaces `columns` by L⁻¹·`columns`.
pub(crate) fn solve_lower(lower: MatRef<f64>, columns: MatMut<f64>) {
    for_column_blocks(columns, |block| {
        solve::solve_lower_triangular_in_place(lower, block, Par::Seq)
    });
}

/// Replaces `columns` by L'⁻¹·`columns`.
pub(crate) fn solve_lower_transposed(lower: MatRef<f64>, columns: MatMut<f64>) {
    let upper = lower.transpose();
    for_column_blocks(columns, |block| {
        solve::solve_upper_triangular_in_place(upper, block, Par::Seq)
    });
}

/// A positive semidefinite matrix as F·F', where F has as many columns as the matrix's rank.
pub(crate) struct Pivoted {
    /// The rows of F that form a lower triangle, in that triangle's order.
    pub pivots: Vec<usize>,
    pub factor: Mat<f64>,
}

impl Pivoted {
    /// Row `i` adds to the rank only while what is left of its diagonal exceeds `tolerances[i]`.
    pub fn new(matrix: &Mat<f64>, tolerances: &[f64]) -> Self {
        let side = matrix.nrows();
        let units: Vec<f64> = tolerances.iter().map(|tolerance| tolerance.sqrt()).collect();
        let inverses: Vec<f64> = units.iter().map(|unit| 1.0 / unit).collect();
        let mut scaled =
            Mat::from_fn(side, side, |i, j| matrix[(i, j)] * inverses[i] * inverses[j]);

        let params =
            llt_pivoting::factor::PivLltParams { block_size: 32, ..Default::default() }.into();
        let scratch =
            llt_pivoting::factor::cholesky_in_place_scratch::<usize, f64>(side, Par::Seq, params);
        let (mut pivots, mut places) = (vec![0; side], vec![0; side]);
        let mut memory = MemBuffer::new(scratch);
        let stack = MemStack::new(&mut memory);
        let found = llt_pivoting::factor::cholesky_in_place(
            scaled.as_mut(),
            &mut pivots,
            &mut places,
            Par::Seq,
            stack,
            params,
        )
        .map_or(0, |(info, _)| info.rank);

        let rank = (0..found).take_while(|&j| scaled[(j, j)] > 1.0).count();
        let entry =
            |i: usize, j| if places[i] < j { 0.0 } else { scaled[(places[i], j)] * units[i] };
        let factor = Mat::from_fn(side, rank, entry);
        pivots.truncate(rank);
        Self { pivots, factor }
    }

    /// As columns, a basis of what the matrix maps to zero: each other row, less its pivots' part.
    pub fn null_vectors(&self) -> Mat<f64> {
        let (side, rank) = self.factor.shape();
        let others: Vec<usize> = (0..side).filter(|row| !self.pivots.contains(row)).collect();
        let mut parts = Mat::from_fn(rank, others.len(), |i, j| -self.factor[(others[j], i)]);
        solve_lower_transposed(self.triangle().as_ref(), parts.as_mut());
        let mut vectors = Mat::from_fn(side, others.len(), |i, j| f64::from(i == others[j]));
        for (part, &pivot) in parts.row_iter().zip(&self.pivots) {
            vectors.row_mut(pivot).copy_from(part);
        }
        vectors
    }

    /// The factor of the pivots alone.
    pub fn triangle(&self) -> Mat<f64> {
        Mat::from_fn(self.pivots.len(), self.pivots.len(), |i, j| self.factor[(self.pivots[i], j)])
    }
}
