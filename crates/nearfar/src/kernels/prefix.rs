//! Nearest neighbours in the first 1, 2, 3, ... dimensions, all from one running sum.

use pulp::{Simd, WithSimd, bytemuck};

/// Probes that are scanned together: a whole number of vectors on every instruction set.
pub(crate) const PREFIX_LANES: usize = 8;

/// Gallery rows that are scanned together.
const ROWS: usize = 8;

/// Further than any real distance, with room to add to it.
const FAR: f64 = 1e300;

/// Finds, for each probe and each number of leading dimensions, the `k` nearest gallery rows.
///
/// A distance carries its row in its lowest bits, so that a minimum picks both without a branch
/// and equal distances go to the lower row.
pub(crate) struct PrefixScan<'a> {
    /// Row after row.
    pub gallery: &'a [f64],
    /// One entry for each dimension.
    pub probes: &'a [[f64; PREFIX_LANES]],
    /// A probe passes over the gallery rows that have its tag.
    pub tags: Option<(&'a [u32], [u32; PREFIX_LANES])>,
    pub k: usize,
    /// For each probe, a row to start at. A near one lets the scan leave others early.
    pub hints: [usize; PREFIX_LANES],
}

impl WithSimd for PrefixScan<'_> {
    /// For each dimension, `k` entries, nearest first; `u32::MAX` where the gallery ran out.
    type Output = Vec<[u32; PREFIX_LANES]>;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Self::Output {
        let (width, k) = (self.probes.len(), self.k);
        let rows = self.gallery.len() / width;
        let row_bits = (rows + ROWS).next_power_of_two() as u64 - 1;
        let keep = simd.splat_u64s(!row_bits);
        let mut found = vec![[u32::MAX; PREFIX_LANES]; width * k];

        for first_lane in (0..PREFIX_LANES).step_by(S::F64_LANES) {
            let lanes = first_lane..first_lane + S::F64_LANES;
            let vector =
                |values: &[f64; PREFIX_LANES]| S::as_simd_f64s(&values[lanes.clone()]).0[0];
            let probes: Vec<S::f64s> = self.probes.iter().map(vector).collect();
            let mut nearest = vec![simd.splat_f64s(FAR); width * k];

            let start = self.hints[first_lane] / ROWS * ROWS;
            for first in (start..rows).step_by(ROWS).chain((0..start).step_by(ROWS)) {
                let mut sums = [simd.splat_f64s(0.0); ROWS];
                let mut numbers = [keep; ROWS];
                let mut gallery = [&self.gallery[..width]; ROWS];
                for offset in 0..ROWS {
                    let row = first + offset;
                    numbers[offset] = simd.splat_u64s(row as u64);
                    gallery[offset] = &self.gallery[row.min(rows - 1) * width..][..width];
                    if row >= rows {
                        sums[offset] = simd.splat_f64s(2.0 * FAR);
                    } else if let Some((gallery_tags, probe_tags)) = &self.tags {
                        let start = |tag| if tag == gallery_tags[row] { 2.0 * FAR } else { 0.0 };
                        if probe_tags.contains(&gallery_tags[row]) {
                            sums[offset] = vector(&probe_tags.map(start));
                        }
                    }
                }
                let farthest = nearest[width * k - 1];
                for (dimension, nearest) in (0..width).zip(nearest.chunks_exact_mut(k)) {
                    let mut keys = sums;
                    let mut least = simd.splat_f64s(4.0 * FAR);
                    for offset in 0..ROWS {
                        let value = simd.splat_f64s(gallery[offset][dimension]);
                        let gap = simd.sub_f64s(probes[dimension], value);
                        sums[offset] = simd.mul_add_e_f64s(gap, gap, sums[offset]);
                        let high = simd.and_u64s(simd.transmute_u64s_f64s(sums[offset]), keep);
                        keys[offset] =
                            simd.transmute_f64s_u64s(simd.or_u64s(high, numbers[offset]));
                        least = simd.min_f64s(least, keys[offset]);
                    }
                    // Sums only grow, so rows beyond the nearest in all dimensions are out for good.
                    if dimension % 4 == 3
                        && simd.reduce_min_f64s(simd.sub_f64s(least, farthest)) > 0.0
                    {
                        break;
                    }
                    if k == 1 {
                        nearest[0] = simd.min_f64s(nearest[0], least);
                    } else if simd.reduce_min_f64s(simd.sub_f64s(least, nearest[k - 1])) < 0.0 {
                        for mut key in keys {
                            for kept in nearest.iter_mut() {
                                (*kept, key) =
                                    (simd.min_f64s(*kept, key), simd.max_f64s(*kept, key));
                            }
                        }
                    }
                }
            }

            let keys: &[f64] = bytemuck::cast_slice(&nearest);
            for (found, keys) in found.iter_mut().zip(keys.chunks_exact(S::F64_LANES)) {
                for (row, key) in found[lanes.clone()].iter_mut().zip(keys) {
                    if *key < FAR {
                        *row = (key.to_bits() & row_bits) as u32;
                    }
                }
            }
        }
        found
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kernels::supported;

    #[test]
    fn every_instruction_set_agrees_with_sorting() {
        let (rows, width, k) = (37, 13, 3);
        let gallery: Vec<f64> = (0..rows * width).map(|i| ((i * i * 7 + i) % 11) as f64).collect();
        let probes: Vec<[f64; PREFIX_LANES]> =
            (0..width).map(|j| std::array::from_fn(|lane| gallery[lane * width + j])).collect();
        let tags: Vec<u32> = (0..rows as u32).collect();
        for arch in supported() {
            let tags = Some((&tags[..], std::array::from_fn(|lane| lane as u32)));
            let found = arch.dispatch(PrefixScan {
                gallery: &gallery,
                probes: &probes,
                tags,
                k,
                hints: [20; PREFIX_LANES],
            });
            for (dimension, found) in found.chunks(k).enumerate() {
                for lane in 0..PREFIX_LANES {
                    let gap = |row: usize, j: usize| gallery[row * width + j] - probes[j][lane];
                    let mut sorted: Vec<usize> = (0..rows).filter(|&row| row != lane).collect();
                    sorted.sort_by_key(|&row| {
                        (0..=dimension).map(|j| gap(row, j).powi(2) as u32).sum::<u32>()
                    });
                    let found: Vec<usize> = found.iter().map(|rows| rows[lane] as usize).collect();
                    assert_eq!(found, sorted[..k]);
                }
            }
        }
    }
}
