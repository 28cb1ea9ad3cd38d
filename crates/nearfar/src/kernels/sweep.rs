//! One pass over the lower triangle of a symmetric matrix A: A -= vw' + wv', then A·x.

use pulp::{Simd, WithSimd};

/// Columns that share each load of the vectors.
pub(crate) const SWEEP_COLUMNS: usize = 2;

pub(crate) struct Sweep<'a, C> {
    /// Whole columns, from column `first` on.
    pub columns: C,
    pub first: usize,
    /// v, w and x.
    pub vectors: [&'a [f64]; 3],
    /// Gains these columns' share of A·x.
    pub product: &'a mut [f64],
}

impl<'a, C: Iterator<Item = &'a mut [f64]>> WithSimd for Sweep<'_, C> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(mut self, simd: S) {
        let mut first = self.first;
        while let Some(left) = self.columns.next() {
            match self.columns.next() {
                Some(right) => sweep(simd, [left, right], first, self.vectors, self.product),
                None => sweep(simd, [left], first, self.vectors, self.product),
            }
            first += SWEEP_COLUMNS;
        }
    }
}

#[inline(always)]
fn sweep<S: Simd, const N: usize>(
    simd: S,
    mut columns: [&mut [f64]; N],
    first: usize,
    [v, w, x]: [&[f64]; 3],
    product: &mut [f64],
) {
    // Vectors start at a multiple of their length, where the loads of a column are aligned.
    let side = product.len();
    let start = (first + N).next_multiple_of(S::F64_LANES).min(side);
    let end = start + (side - start) / S::F64_LANES * S::F64_LANES;
    for (column, entries) in (first..).zip(&mut columns) {
        let mut sum = 0.0;
        for row in (column..start).chain(end..side) {
            entries[row] -= v[row] * w[column] + w[row] * v[column];
            sum += entries[row] * x[row];
            product[row] += if row == column { 0.0 } else { entries[row] * x[column] };
        }
        product[column] += sum;
    }

    let splats = |values: &[f64], sign: f64| -> [S::f64s; N] {
        std::array::from_fn(|j| simd.splat_f64s(sign * values[first + j]))
    };
    let (own_v, own_w, own_x) = (splats(v, -1.0), splats(w, -1.0), splats(x, 1.0));
    let products = S::as_mut_simd_f64s(&mut product[start..end]).0;
    let count = products.len();
    let [v, w, x] = [v, w, x].map(|vector| &S::as_simd_f64s(&vector[start..end]).0[..count]);
    let columns =
        columns.map(|column| &mut S::as_mut_simd_f64s(&mut column[start..end]).0[..count]);
    let mut sums = [simd.splat_f64s(0.0); N];
    for at in 0..count {
        let (v, w, x, mut total) = (v[at], w[at], x[at], products[at]);
        for j in 0..N {
            let entry =
                simd.mul_add_e_f64s(v, own_w[j], simd.mul_add_e_f64s(w, own_v[j], columns[j][at]));
            columns[j][at] = entry;
            sums[j] = simd.mul_add_e_f64s(entry, x, sums[j]);
            total = simd.mul_add_e_f64s(entry, own_x[j], total);
        }
        products[at] = total;
    }
    for j in 0..N {
        product[first + j] += simd.reduce_sum_f64s(sums[j]);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kernels::supported;

    #[test]
    fn every_instruction_set_agrees_with_the_formula() {
        let (side, first) = (29, 2);
        let wave = |rate: f64| (0..side).map(|i| (rate * i as f64).sin()).collect::<Vec<_>>();
        let (v, w, x) = (wave(1.0), wave(2.3), wave(0.7));
        let before = |i: usize, j: usize| ((i * j + i + j) as f64).cos();
        let after = |i: usize, j: usize| before(i, j) - v[i] * w[j] - w[i] * v[j];
        for arch in supported() {
            let mut matrix: Vec<f64> =
                (0..side * side).map(|at| before(at % side, at / side)).collect();
            let (columns, mut product) = (matrix.chunks_mut(side).skip(first), vec![0.0; side]);
            arch.dispatch(Sweep { columns, first, vectors: [&v, &w, &x], product: &mut product });
            for i in first..side {
                assert!(
                    (product[i] - (first..side).map(|j| after(i, j) * x[j]).sum::<f64>()).abs()
                        < 1e-12
                );
                assert!((first..=i).all(|j| (matrix[j * side + i] - after(i, j)).abs() < 1e-12));
            }
        }
    }
}
