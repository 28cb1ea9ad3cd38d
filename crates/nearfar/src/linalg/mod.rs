//! Dense linear algebra on top of faer.
//!
//! faer always runs on one thread here. Work is shared out in blocks of a fixed size, so that
//! rounding does not depend on the number of threads.

mod cholesky;
mod eigen;
mod iteration;
mod reduction;
mod subspace;
mod tridiagonal;

pub(crate) use cholesky::{Pivoted, cholesky, solve_lower, solve_lower_transposed};
pub(crate) use eigen::Eigen;
use faer::linalg::matmul::triangular::{self, BlockStructure};
use faer::traits::RealField;
use faer::{Accum, Mat, MatMut, MatRef, Par};
pub(crate) use iteration::{Iteration, Leading};
use rayon::prelude::*;
pub(crate) use subspace::Subspace;

/// A slice seen as rows of `width` values.
pub(crate) fn as_rows<T>(values: &[T], width: usize) -> MatRef<'_, T> {
    MatRef::from_row_major_slice(values, values.len() / width, width)
}

pub(crate) fn as_rows_mut<T>(values: &mut [T], width: usize) -> MatMut<'_, T> {
    MatMut::from_row_major_slice_mut(values, values.len() / width, width)
}

/// Sets `result` to `left · right`, on this thread.
pub(crate) fn multiply_into<T: RealField>(result: MatMut<T>, left: MatRef<T>, right: MatRef<T>) {
    faer::linalg::matmul::matmul(result, Accum::Replace, left, right, T::one_impl(), Par::Seq);
}

pub(crate) fn multiply(left: MatRef<f64>, right: MatRef<f64>) -> Mat<f64> {
    let mut product = Mat::zeros(left.nrows(), right.ncols());
    let rows = ((1 << 22) / (right.nrows() * right.ncols()).max(1)).max(256);
    let mut blocks = Vec::new();
    let mut rest = product.as_mut();
    for range in crate::parallel::blocks(0..left.nrows(), rows) {
        let block;
        (block, rest) = rest.split_at_row_mut(range.len());
        blocks.push((block, left.get(range, ..)));
    }
    blocks.into_par_iter().for_each(|(block, left)| multiply_into(block, left, right));
    product
}

/// Calls `work` side by side on fixed blocks of columns.
pub(crate) fn for_column_blocks(
    matrix: MatMut<f64>,
    work: impl Fn(MatMut<f64>) + Sync + Copy + Send,
) {
    if matrix.ncols() <= 16 || matrix.nrows().pow(2) * matrix.ncols() < 1 << 22 {
        return work(matrix);
    }
    let half = matrix.ncols() / 2;
    let (left, right) = matrix.split_at_col_mut(half);
    if half <= 256 {
        rayon::join(|| work(left), || work(right));
    } else {
        rayon::join(|| for_column_blocks(left, work), || for_column_blocks(right, work));
    }
}

/// Adds `left' · right` to the lower triangle of `sum`, on this thread.
pub(crate) fn add_lower<T: RealField>(sum: MatMut<T>, left: MatRef<T>, right: MatRef<T>) {
    let (full, lower) = (BlockStructure::Rectangular, BlockStructure::TriangularLower);
    let left = left.transpose();
    triangular::matmul(sum, lower, Accum::Add, left, full, right, full, T::one_impl(), Par::Seq);
}

/// Completes a symmetric matrix from its lower triangle.
pub(crate) fn mirrored(mut matrix: Mat<f64>) -> Mat<f64> {
    const TILE: usize = 32;
    let side = matrix.nrows();
    for tile in crate::parallel::blocks(0..side, TILE) {
        for column in tile.start..side {
            for row in tile.start..tile.end.min(column) {
                matrix[(row, column)] = matrix[(column, row)];
            }
        }
    }
    matrix
}

/// `rows' · rows`.
pub(crate) fn gram(rows: MatRef<f64>) -> Mat<f64> {
    let side = rows.ncols();
    mirrored(crate::parallel::sum(rows.nrows(), (rows.nrows() / 8).max(512), |range| {
        let (mut sum, block) = (Mat::zeros(side, side), rows.get(range, ..));
        add_lower(sum.as_mut(), block, block);
        sum
    }))
}

/// `basis' · matrix · basis`.
pub(crate) fn restricted(matrix: MatRef<f64>, basis: MatRef<f64>) -> Mat<f64> {
    multiply(basis.transpose(), multiply(matrix, basis).as_ref())
}

/// Orthonormal columns that span the same space, column by column.
pub(crate) fn orthonormal(columns: MatRef<f64>) -> Mat<f64> {
    columns.qr().compute_thin_Q()
}

pub(crate) fn trace(matrix: &Mat<f64>) -> f64 {
    matrix.diagonal().column_vector().sum()
}

/// Multiplies each column by `factor(its number, its values)`.
pub(crate) fn scale_columns(matrix: &mut Mat<f64>, factor: impl Fn(usize, &[f64]) -> f64) {
    for number in 0..matrix.ncols() {
        let column = matrix.col_as_slice_mut(number);
        let factor = factor(number, column);
        column.iter_mut().for_each(|value| *value *= factor);
    }
}

pub(crate) fn norm(values: &[f64]) -> f64 {
    crate::kernels::vectorized!(crate::kernels::dot(values, values)).sqrt()
}
