//! Loops over one or two rows, for use inside `vectorized!`.
//!
//! They sum in a fixed order and fuse no operations, so every processor gives the same bits.

use super::vectorized;

/// Rows are summed this many values at a time.
pub(crate) const LANES: usize = 8;

pub(crate) fn widen<T: Copy + Into<f64>>(values: &[T], into: &mut [f64]) {
    vectorized!(into.iter_mut().zip(values).for_each(|(into, &value)| *into = value.into()));
}

/// Brings a run that is too short for the processor to foresee into the cache. With one load from
/// each line, many are on their way at once.
pub(crate) fn fetch<T: Copy>(run: &[T]) {
    run.iter().step_by(64 / size_of::<T>()).for_each(|&value| _ = std::hint::black_box(value));
}

/// Writes `scale` times the values' offsets from `centre`, in single precision.
pub(crate) fn narrow<T: Copy + Into<f64>>(
    values: &[T],
    centre: &[f64],
    scale: f64,
    into: &mut [f32],
) {
    let offsets =
        values.iter().zip(centre).map(move |(&value, centre)| scale * (value.into() - centre));
    vectorized!(into.iter_mut().zip(offsets).for_each(|(into, offset)| *into = offset as f32));
}

/// For each row, Σ term(its value, `b`'s). Several rows' sums need not wait for each other.
#[inline(always)]
fn sum_pairs<T: Copy + Into<f64>, const N: usize>(
    rows: [&[T]; N],
    b: &[f64],
    term: impl Fn(f64, f64) -> f64,
) -> [f64; N] {
    let (chunks, b_rest) = b.as_chunks::<LANES>();
    let mut heads: [&[[T; LANES]]; N] = [&[]; N];
    for row in 0..N {
        heads[row] = &rows[row].as_chunks().0[..chunks.len()];
    }
    let mut sums = [[0.0; LANES]; N];
    for chunk in 0..chunks.len() {
        for row in 0..N {
            for lane in 0..LANES {
                sums[row][lane] += term(heads[row][chunk][lane].into(), chunks[chunk][lane]);
            }
        }
    }
    // Opaque, or the compiler narrows the loop above to suit these sums.
    let (sums, mut totals) = (std::hint::black_box(sums), [0.0; N]);
    for row in 0..N {
        let mut rest = 0.0;
        for (&a, &b) in rows[row][chunks.len() * LANES..].iter().zip(b_rest) {
            rest += term(a.into(), b);
        }
        let halves: [f64; 4] = std::array::from_fn(|lane| sums[row][lane] + sums[row][lane + 4]);
        totals[row] = (halves[0] + halves[2]) + (halves[1] + halves[3]) + rest;
    }
    totals
}

#[inline(always)]
fn squared_difference(a: f64, b: f64) -> f64 {
    (a - b) * (a - b)
}

#[inline(always)]
pub(crate) fn squared_distance<T: Copy + Into<f64>>(a: &[T], b: &[f64]) -> f64 {
    sum_pairs([a], b, squared_difference)[0]
}

/// Writes the squared distance from `point` to each of the chosen rows of a matrix as wide as it.
#[inline(always)]
pub(crate) fn squared_distances<T: Copy + Into<f64>>(
    matrix: &[T],
    chosen: &[u32],
    point: &[f64],
    into: &mut [f64],
) {
    let row = |row: u32| &matrix[row as usize * point.len()..][..point.len()];
    let ((fours, rest), (into_fours, into_rest)) = (chosen.as_chunks(), into.as_chunks_mut());
    for (into, &[a, b, c, d]) in into_fours.iter_mut().zip(fours) {
        *into = sum_pairs([row(a), row(b), row(c), row(d)], point, squared_difference);
    }
    for (into, &last) in into_rest.iter_mut().zip(rest) {
        *into = squared_distance(row(last), point);
    }
}

#[inline(always)]
pub(crate) fn dot(a: &[f64], b: &[f64]) -> f64 {
    sum_pairs([a], b, |a, b| a * b)[0]
}

#[inline(always)]
pub(crate) fn sum(values: &[f64]) -> f64 {
    sum_pairs([values], values, |value, _| value)[0]
}

/// The smallest value, or infinity if there is none.
#[inline(always)]
pub(crate) fn least(values: &[f64]) -> f64 {
    let smaller = |a: f64, &b: &f64| if b < a { b } else { a };
    let ((chunks, rest), mut lanes) = (values.as_chunks::<LANES>(), [f64::INFINITY; LANES]);
    for chunk in chunks {
        lanes = std::array::from_fn(|lane| smaller(lanes[lane], &chunk[lane]));
    }
    lanes.iter().chain(rest).fold(f64::INFINITY, smaller)
}

#[inline(always)]
pub(crate) fn add_scaled(sums: &mut [f64], weight: f64, values: &[f64]) {
    for (sum, value) in sums.iter_mut().zip(values) {
        *sum += weight * value;
    }
}

/// Adds some rows of a matrix as wide as `sums`, each times its weight. Several at once spare loads
/// and stores.
#[inline(always)]
pub(crate) fn add_rows(sums: &mut [f64], matrix: &[f64], terms: &[(u32, f64)]) {
    let width = sums.len();
    let row = |row: u32| matrix[row as usize * width..][..width].as_chunks::<LANES>();
    let (fours, rest) = terms.as_chunks();
    for &[(a, u), (b, v), (c, w), (d, x)] in fours {
        let (a, b, c, d) = (row(a), row(b), row(c), row(d));
        let (chunks, tail) = sums.as_chunks_mut::<LANES>();
        let term = |a: f64, b: f64, c: f64, d: f64| (u * a + v * b) + (w * c + x * d);
        for (at, sums) in chunks.iter_mut().enumerate() {
            let (a, b, c, d) = (a.0[at], b.0[at], c.0[at], d.0[at]);
            *sums =
                std::array::from_fn(|lane| sums[lane] + term(a[lane], b[lane], c[lane], d[lane]));
        }
        for (at, sum) in tail.iter_mut().enumerate() {
            *sum += term(a.1[at], b.1[at], c.1[at], d.1[at]);
        }
    }
    for &(last, weight) in rest {
        add_scaled(sums, weight, &matrix[last as usize * width..][..width]);
    }
}

/// exp(-x) for x ≥ 0, to 1e-13, in a form that vectorises. It never goes below exp(-300), so that
/// products of its results stay out of the slow subnormal range.
#[inline(always)]
pub(crate) fn exp_negative(x: f64) -> f64 {
    // Adding this rounds to an integer and leaves it in the low bits.
    const ROUNDER: f64 = (3u64 << 51) as f64;
    const FACTORIALS: [f64; 12] =
        [1., 1., 2., 6., 24., 120., 720., 5040., 40320., 362880., 3628800., 39916800.];
    let x = if x < 300.0 { -x } else { -300.0 };
    let rounded = x * std::f64::consts::LOG2_E + ROUNDER;
    let rest = x - (rounded - ROUNDER) * std::f64::consts::LN_2;
    // In groups whose products need not wait for each other (Estrin).
    let (square, fourth) = (rest * rest, (rest * rest) * (rest * rest));
    let two = |n: usize| 1.0 / FACTORIALS[n] + 1.0 / FACTORIALS[n + 1] * rest;
    let four = |n: usize| two(n) + two(n + 2) * square;
    let series = four(0) + (four(4) + four(8) * fourth) * fourth;
    f64::from_bits(series.to_bits().wrapping_add(rounded.to_bits() << 52))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kernels::supported;

    #[test]
    fn exponential_agrees_with_the_standard_library() {
        for step in 0..3000 {
            let x = f64::from(step) * 0.0997;
            assert!((exp_negative(x) / (-x).exp() - 1.0).abs() < 1e-13, "at {x}");
        }
        assert!(exp_negative(f64::INFINITY) < 1e-130);
    }

    #[test]
    fn weighted_rows_and_minima_agree_with_plain_loops_on_every_instruction_set() {
        for (arch, width) in supported().into_iter().flat_map(|arch| [(arch, 3), (arch, 21)]) {
            let matrix = Vec::from_iter((0..5 * width).map(|at| (at * at % 13) as f64 - 0.5));
            let terms = [(4, 1.0), (0, -2.0), (2, 3.0), (2, 0.5), (1, 7.0), (3, -1.0)];
            let mut sums = vec![1.0; width];
            let smallest = arch.dispatch(
                #[inline(always)]
                || {
                    add_rows(&mut sums, &matrix, &terms);
                    least(&sums)
                },
            );
            let term =
                |j: usize| terms.map(|(row, weight)| weight * matrix[row as usize * width + j]);
            let plain = Vec::from_iter((0..width).map(|j| 1.0 + term(j).iter().sum::<f64>()));
            assert_eq!(sums, plain);
            assert_eq!(Some(smallest), plain.into_iter().reduce(f64::min));
        }
    }

    #[test]
    fn distances_have_the_same_bits_on_every_instruction_set() {
        for length in 1..70 {
            let a: Vec<f32> = (0..length).map(|i| (i as f32).sin()).collect();
            let b: Vec<f64> = (0..length).map(|i| f64::from(i).cos()).collect();
            let plain: f64 = a.iter().zip(&b).map(|(&a, b)| (f64::from(a) - b).powi(2)).sum();
            let portable = squared_distance(&a, &b);
            assert!((portable - plain).abs() < 1e-12);
            for arch in supported() {
                let found = arch.dispatch(
                    #[inline(always)]
                    || squared_distance(&a, &b),
                );
                assert_eq!(found.to_bits(), portable.to_bits());

                let (matrix, mut together) = ([vec![0.0; a.len()], a.clone()].concat(), [0.0; 6]);
                arch.dispatch(
                    #[inline(always)]
                    || squared_distances(&matrix, &[1, 0, 1, 1, 0, 1], &b, &mut together),
                );
                let zero = dot(&b, &b);
                assert_eq!(together, [portable, zero, portable, portable, zero, portable]);
            }
        }
    }
}
