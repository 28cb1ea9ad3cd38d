//! An orthonormal basis as a product of reflections: few of them if it lacks few directions.

use std::ops::Range;

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::householder::{
    apply_block_householder_sequence_on_the_left_in_place_scratch as scratch,
    apply_block_householder_sequence_on_the_left_in_place_with_conj as forwards,
    apply_block_householder_sequence_transpose_on_the_left_in_place_with_conj as backwards,
};
use faer::linalg::solvers::Qr;
use faer::{Conj, Mat, MatMut, MatRef, Par};

use super::{Pivoted, for_column_blocks};

type Apply = fn(MatRef<f64>, MatRef<f64>, Conj, MatMut<f64>, Par, &mut MemStack);

/// Some columns of an orthogonal matrix Q.
pub(crate) struct Subspace {
    reflections: Qr<f64>,
    columns: Range<usize>,
}

impl Subspace {
    /// What the factor's columns span.
    pub fn of(pivoted: &Pivoted) -> Self {
        let (side, rank) = pivoted.factor.shape();
        if 2 * rank <= side {
            Self { reflections: pivoted.factor.qr(), columns: 0..rank }
        } else {
            Self { reflections: pivoted.null_vectors().qr(), columns: side - rank..side }
        }
    }

    pub fn rank(&self) -> usize {
        self.columns.len()
    }

    /// Each column's coordinates in this basis.
    pub fn coordinates(&self, vectors: MatRef<f64>) -> Mat<f64> {
        self.reflected(vectors.to_owned(), backwards).get(self.columns.clone(), ..).to_owned()
    }

    /// The columns that have these coordinates.
    pub fn vectors(&self, coordinates: MatRef<f64>) -> Mat<f64> {
        let mut padded = Mat::zeros(self.reflections.Q_basis().nrows(), coordinates.ncols());
        padded.get_mut(self.columns.clone(), ..).copy_from(coordinates);
        self.reflected(padded, forwards)
    }

    fn reflected(&self, mut matrix: Mat<f64>, apply: Apply) -> Mat<f64> {
        let (basis, factors) = (self.reflections.Q_basis(), self.reflections.Q_coeff());
        for_column_blocks(matrix.as_mut(), |block| {
            let mut memory =
                MemBuffer::new(scratch::<f64>(basis.nrows(), factors.nrows(), block.ncols()));
            apply(basis, factors, Conj::No, block, Par::Seq, MemStack::new(&mut memory));
        });
        matrix
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::linalg::{gram, multiply};

    #[test]
    fn it_is_an_orthonormal_basis_of_the_range() {
        for (side, rank) in [(2, 1), (9, 4), (9, 5), (9, 8), (200, 30), (200, 130), (200, 199)] {
            let rows = Mat::from_fn(rank, side, |i, j| {
                ((i * i * 31 + j * j * j + i * j + 1) as f64).sin()
            });
            let subspace = Subspace::of(&Pivoted::new(&gram(rows.as_ref()), &vec![1e-9; side]));
            let identity = Mat::<f64>::identity(rank, rank);
            let basis = subspace.vectors(identity.as_ref());
            assert!((gram(basis.as_ref()) - identity).norm_max() < 1e-12);
            let coordinates = subspace.coordinates(rows.transpose());
            assert!(
                (multiply(basis.as_ref(), coordinates.as_ref()) - rows.transpose()).norm_max()
                    < 1e-9
            );
        }
    }
}
