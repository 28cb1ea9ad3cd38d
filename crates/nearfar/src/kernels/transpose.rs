//! Turns columns into rows, or rows into columns, a few at a time.

use pulp::Arch;
use pulp::bytemuck::Pod;

/// The runs that are turned at once.
pub const TURNED_RUNS: usize = 8;

/// Writes the runs' j-th values side by side at the start of the j-th of `slots`, which lie
/// `stride` apart.
pub fn transpose<T: Pod>(runs: [&[T]; TURNED_RUNS], slots: &mut [T], stride: usize) {
    transpose_on(super::arch(), runs, slots, stride);
}

pub(crate) fn transpose_on<T: Pod>(
    arch: Arch,
    runs: [&[T]; TURNED_RUNS],
    slots: &mut [T],
    stride: usize,
) {
    let runs = runs.map(|run| &run[..slots.len().div_ceil(stride)]);
    let done = match arch {
        _ if size_of::<T>() != 4 => 0,
        #[cfg(target_arch = "x86_64")]
        Arch::V4(simd) => in_squares(*simd, runs, slots, stride),
        #[cfg(target_arch = "x86_64")]
        Arch::V3(simd) => in_squares(simd, runs, slots, stride),
        _ => 0,
    };
    for (at, slot) in slots.chunks_mut(stride).enumerate().skip(done) {
        slot.iter_mut().zip(runs).for_each(|(into, run)| *into = run[at]);
    }
}

/// Turns squares of 32-bit values in registers, and returns how many of a run's they cover.
#[cfg(target_arch = "x86_64")]
fn in_squares<T: Pod>(
    simd: pulp::x86::V3,
    runs: [&[T]; 8],
    slots: &mut [T],
    stride: usize,
) -> usize {
    use pulp::bytemuck::{cast, cast_slice, cast_slice_mut};

    let squares = runs.map(|run| cast_slice::<T, f32>(run).as_chunks::<8>().0);
    let (slots, avx) = (cast_slice_mut::<T, f32>(slots), simd.avx);
    simd.vectorize(
        #[inline(always)]
        move || {
            for (square, slots) in (0..squares[0].len()).zip(slots.chunks_mut(8 * stride)) {
                let mut vectors = std::array::from_fn::<_, 8, _>(|run| cast(squares[run][square]));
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
            let words = Vec::from_iter((0..TURNED_RUNS * length).map(|at| at as f32));
            let mut slots = vec![-1.0_f32; 11 * length];
            let rows = std::array::from_fn(|row| &words[row * length..]);
            transpose_on(arch, rows, &mut slots[2..], 11);
            for (at, &found) in slots.iter().enumerate() {
                let row = (at % 11).checked_sub(2).filter(|&row| row < TURNED_RUNS);
                assert_eq!(found, row.map_or(-1.0, |row| words[row * length + at / 11]));
            }
        }
    }
}
