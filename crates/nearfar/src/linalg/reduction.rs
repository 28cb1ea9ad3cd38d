//! Householder's reduction of a symmetric matrix to tridiagonal form.
//!
//! It is most of the cost of every spectral stage. faer's either keeps to one thread or rounds
//! differently with the number of threads, and cannot be interrupted.

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::householder;
use faer::{Conj, Mat, MatMut, Par};

use super::tridiagonal::Tridiagonal;
use super::{for_column_blocks, multiply_into, norm};
use crate::Context;
use crate::error::Result;
use crate::kernels::{self, SWEEP_COLUMNS, Sweep, vectorized};

/// Reflections that are applied together.
const BLOCK: usize = 32;

/// A trailing matrix with at least this side is shared between two threads, and one eight times as
/// large among eight.
const SHARED_FROM: usize = 256;

/// The orthogonal Q of A = Q·T·Q', as reflections I - 2vv'/v'v.
pub(super) struct Reflections {
    /// Each v below the diagonal of a column, with a first entry of 1.
    vectors: Mat<f64>,
    /// For each block of reflections, the upper triangle of V'V with half of its diagonal.
    factors: Mat<f64>,
}

/// Reads only the lower triangle.
pub(super) fn reduce(
    mut matrix: Mat<f64>,
    context: &Context,
) -> Result<(Tridiagonal, Reflections)> {
    let side = matrix.nrows();
    let (mut diagonal, mut links) = (vec![0.0; side], vec![0.0; side + 1]);
    // The rest of the matrix still lacks the update -vw' - wv'. It is made in the same sweep that
    // multiplies by the next v, so that each step reads the matrix once.
    let (mut v, mut w) = (vec![0.0; side], vec![0.0; side]);
    for step in 0..side {
        if step % 16 == 15 {
            context.check()?;
        }
        let column = &mut matrix.col_as_slice_mut(step)[step..];
        vectorized!({
            kernels::add_scaled(column, -w[step], &v[step..]);
            kernels::add_scaled(column, -v[step], &w[step..]);
        });
        diagonal[step] = column[0];
        if step + 1 == side {
            break;
        }
        // A single entry is on its axis already, and faer would skip a reflection of it.
        links[step + 1] = match &mut column[1..] {
            [last] => std::mem::replace(last, 1.0),
            entries => make_reflector(entries),
        };
        let mut next = vec![0.0; side];
        next[step + 1..].copy_from_slice(&column[1..]);

        let parts = if side - step >= 8 * SHARED_FROM {
            8
        } else {
            1 + usize::from(side - step >= SHARED_FROM)
        };
        let mut product = sweep(
            matrix.as_mut().subcols_mut(step + 1, side - step - 1),
            step + 1,
            [&v, &w, &next],
            parts,
        );
        let weight = 2.0 / norm(&next[step..]).powi(2);
        vectorized!({
            let overlap = kernels::dot(&product[step..], &next[step..]);
            for (entry, next) in product[step..].iter_mut().zip(&next[step..]) {
                *entry = weight * (*entry - 0.5 * weight * overlap * next);
            }
        });
        (v, w) = (next, product);
    }
    Ok((Tridiagonal { diagonal, links }, Reflections::new(matrix)))
}

/// Replaces x by the v that reflects it onto the first axis, and returns where it lands.
fn make_reflector(x: &mut [f64]) -> f64 {
    let length = norm(x);
    // The matrix has a norm near 1, so what is this small is far below its rounding.
    let (image, scale) = if length > 1e-100 {
        (-length.copysign(x[0]), 1.0 / (x[0] + length.copysign(x[0])))
    } else {
        (0.0, 0.0)
    };
    x.iter_mut().for_each(|entry| *entry *= scale);
    x[0] = 1.0;
    image
}

/// Updates the columns from `first` on, and returns their share of the matrix times the next v.
fn sweep(mut columns: MatMut<f64>, first: usize, vectors: [&[f64]; 3], parts: usize) -> Vec<f64> {
    let (side, count) = (columns.nrows(), columns.ncols());
    if parts == 1 {
        let mut product = vec![0.0; side];
        let slices = columns
            .as_mut()
            .col_iter_mut()
            .map(|column| column.try_as_col_major_mut().expect("a stored column").as_slice_mut());
        kernels::arch().dispatch(Sweep { columns: slices, first, vectors, product: &mut product });
        return product;
    }
    // Columns get shorter to the right, so this cut halves the area.
    let (longest, shortest) = ((side - first) as f64, (side - first - count) as f64);
    let cut = (longest - ((longest * longest + shortest * shortest) / 2.0).sqrt()) as usize
        / SWEEP_COLUMNS
        * SWEEP_COLUMNS;
    let (left, right) = columns.split_at_col_mut(cut);
    let (mut product, other) = rayon::join(
        || sweep(left, first, vectors, parts / 2),
        || sweep(right, first + cut, vectors, parts / 2),
    );
    vectorized!(kernels::add_scaled(&mut product[first + cut..], 1.0, &other[first + cut..]));
    product
}

impl Reflections {
    fn new(mut vectors: Mat<f64>) -> Self {
        let count = vectors.nrows().saturating_sub(2);
        let mut factors = Mat::zeros(BLOCK.min(count).max(1), count);
        for block in crate::parallel::blocks(0..count, BLOCK) {
            block.clone().for_each(|column| {
                vectors.col_as_slice_mut(column)[block.start..=column].fill(0.0)
            });
            let panel = vectors.get(block.start + 1.., block.clone());
            let mut factor = factors.get_mut(..block.len(), block.clone());
            multiply_into(factor.as_mut(), panel.transpose(), panel);
            (0..block.len()).for_each(|j| factor[(j, j)] /= 2.0);
        }
        Self { vectors, factors }
    }

    pub fn side(&self) -> usize {
        self.vectors.nrows()
    }

    /// Replaces `columns` by Q·`columns`.
    pub fn apply(&self, columns: MatMut<f64>) {
        let (rows, count) = (self.side() - 1, self.factors.ncols());
        if count == 0 {
            return;
        }
        for_column_blocks(columns.subrows_mut(1, rows), |block| {
            let scratch =
                householder::apply_block_householder_sequence_on_the_left_in_place_scratch::<f64>(
                    rows,
                    self.factors.nrows(),
                    block.ncols(),
                );
            householder::apply_block_householder_sequence_on_the_left_in_place_with_conj(
                self.vectors.submatrix(1, 0, rows, count),
                self.factors.as_ref(),
                Conj::No,
                block,
                Par::Seq,
                MemStack::new(&mut MemBuffer::new(scratch)),
            );
        });
    }
}
