//! Turns a few rows of 32-bit words into columns.

use pulp::Arch;

/// The rows that are turned at once.
pub(crate) const TURNED_ROWS: usize = 8;

/// Writes word j of each row side by side at the start of the j-th of `slots`, each `stride` long.
pub(crate) fn transpose(arch: Arch, rows: [&[f32]; TURNED_ROWS], slots: &mut [f32], stride: usize) {
    let done = match arch {
        #[cfg(target_arch = "x86_64")]
        Arch::V4(simd) => in_squares(*simd, rows, slots, stride),
        #[cfg(target_arch = "x86_64")]
        Arch::V3(simd) => in_squares(simd, rows, slots, stride),
        _ => 0,
    };
    for (word, slot) in slots.chunks_mut(stride).enumerate().skip(done) {
        slot.iter_mut().zip(rows).for_each(|(into, row)| *into = row[word]);
    }
}

/// Turns squares of eight by eight in registers, and returns how many words of a row they cover.
#[cfg(target_arch = "x86_64")]
fn in_squares(simd: pulp::x86::V3, rows: [&[f32]; 8], slots: &mut [f32], stride: usize) -> usize {
    use std::arch::x86_64::__m256;
    use std::array::from_fn;

    use pulp::bytemuck::cast;

    let (squares, avx) = (rows.map(|row| row.as_chunks::<8>().0), simd.avx);
    simd.vectorize(
        #[inline(always)]
        || {
            for (square, slots) in (0..squares[0].len()).zip(slots.chunks_mut(8 * stride)) {
                let mut vectors: [__m256; 8] = from_fn(|row| cast(squares[row][square]));
                // Two rounds of riffling turn each quarter of the square.
                for _ in 0..2 {
                    let old = vectors;
                    for (to, from) in [(0, 0), (2, 1), (4, 4), (6, 5)] {
                        vectors[to] = avx._mm256_unpacklo_ps(old[from], old[from + 2]);
                        vectors[to + 1] = avx._mm256_unpackhi_ps(old[from], old[from + 2]);
                    }
                }
                for word in 0..4 {
                    let (top, bottom) = (vectors[word], vectors[word + 4]);
                    let left: [f32; 8] = cast(avx._mm256_permute2f128_ps::<0x20>(top, bottom));
                    let right: [f32; 8] = cast(avx._mm256_permute2f128_ps::<0x31>(top, bottom));
                    slots[word * stride..][..8].copy_from_slice(&left);
                    slots[(word + 4) * stride..][..8].copy_from_slice(&right);
                }
            }
        },
    );
    8 * squares[0].len()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kernels::supported;

    #[test]
    fn every_instruction_set_puts_each_word_in_its_place() {
        for (arch, length) in supported().into_iter().flat_map(|arch| [(arch, 3), (arch, 21)]) {
            let words = Vec::from_iter((0..TURNED_ROWS * length).map(|at| at as f32));
            let mut slots = vec![-1.0; 11 * length];
            let rows = std::array::from_fn(|row| &words[row * length..][..length]);
            transpose(arch, rows, &mut slots[2..], 11);
            for (at, &found) in slots.iter().enumerate() {
                let row = (at % 11).checked_sub(2).filter(|&row| row < TURNED_ROWS);
                assert_eq!(found, row.map_or(-1.0, |row| words[row * length + at / 11]));
            }
        }
    }
}
