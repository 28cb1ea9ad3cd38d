//! Parses plain decimal cells with AVX2, without a branch that depends on their digits. Whatever
//! this declines, and every cell on other processors, goes to the general parser.

use pulp::bytemuck::cast;
use pulp::x86::V3;

/// Thirty-two clear bytes and then as many set: the 32 from `n` on mark the last `n`.
const RAMP: [[u8; 32]; 2] = [[0; 32], [0xff; 32]];

/// The powers of ten that fit 64 bits, each with the leading 64 bits of its inverse.
const POWERS: [(u64, u64); 20] = {
    let (mut powers, mut places) = ([(1_u64, 0); 20], 1);
    while places < 20 {
        let power = 10 * powers[places - 1].0;
        powers[places] = (power, ((1_u128 << (64 + power.ilog2())) / power as u128) as u64);
        places += 1;
    }
    powers
};

/// Cells whose digits are gathered before any is divided. Two short loops run faster than a long one.
const BATCH: usize = 64;

/// A number without its point, and the digits that followed that.
#[derive(Clone, Copy, Default)]
struct Digits {
    scaled: u64,
    places: u8,
    negative: bool,
    /// Whether `scaled` and its divisor are exact as doubles.
    short: bool,
}

/// Pushes up to `most` cells of one row, from `start` on. Returns where the last of them ends.
pub fn take(
    simd: V3,
    bytes: &[u8],
    start: usize,
    separator: u8,
    most: usize,
    numbers: &mut Vec<f64>,
) -> Option<usize> {
    simd.vectorize(
        #[inline(always)]
        move || {
            // Moving this out makes the closure `FnOnce`, which is always inlined.
            let numbers = { numbers };
            let (mut batch, mut count, mut next) = ([Digits::default(); BATCH], 0, start);
            while count < most.min(BATCH)
                && let Some((found, length)) = digits(simd, bytes, next, separator)
            {
                (batch[count], count, next) = (found, count + 1, next + length + 1);
                if bytes[next - 1] == b'\n' {
                    break;
                }
            }
            let first = numbers.len();
            numbers.resize(first + count, 0.0);
            for (number, digits) in numbers[first..].iter_mut().zip(&batch) {
                *number = digits.value();
            }
            (count > 0).then(|| next - 1)
        },
    )
}

impl Digits {
    #[inline(always)]
    fn value(&self) -> f64 {
        let (power, inverse) = POWERS[usize::from(self.places)];
        let size = match self.short {
            true => self.scaled as i64 as f64 / power as i64 as f64,
            false => quotient(self.scaled, power, inverse).unwrap_or_else(|| self.slowly()),
        };
        f64::from_bits(size.to_bits() | u64::from(self.negative) << 63)
    }

    #[cold]
    fn slowly(&self) -> f64 {
        fast_float2::parse(format!("{}e-{}", self.scaled, self.places)).unwrap_or(f64::NAN)
    }
}

/// The digits of the cell that starts at `start`, and the cell's length.
#[inline(always)]
fn digits(simd: V3, bytes: &[u8], start: usize, separator: u8) -> Option<(Digits, usize)> {
    let (avx, avx2) = (simd.avx, simd.avx2);
    let around: &[u8; 33 + 32] = bytes.get(start.checked_sub(33)?..)?.first_chunk()?;
    let cell = &around[33..];
    let [separators, breaks, points] = [
        positions(simd, cell, separator),
        positions(simd, cell, b'\n'),
        positions(simd, cell, b'.'),
    ];
    let length = ((separators | breaks | 1 << 25).trailing_zeros()) as usize;
    let (sign, point) =
        (usize::from(cell[0] == b'-'), (points | 1 << length).trailing_zeros() as usize);
    let (whole, places) = (point.wrapping_sub(sign), length.saturating_sub(point + 1));
    if (length > 24) | !(1..=15).contains(&whole) | ((whole > 1) & (cell[sign] == b'0')) {
        return None;
    }

    // The digits, flush right: those before the point move up by one to close its gap.
    let ramp = RAMP.as_flattened();
    let unmoved = load(&ramp[if point < length { places } else { 32 }..]);
    let text =
        avx2._mm256_blendv_epi8(load(&around[length..]), load(&around[length + 1..]), unmoved);
    let digits = avx2._mm256_sub_epi8(text, avx._mm256_set1_epi8(b'0' as i8));
    let digits = avx2._mm256_and_si256(digits, load(&ramp[whole + places..]));
    let over_nine = avx2._mm256_subs_epu8(digits, avx._mm256_set1_epi8(9));
    // Each step joins neighbours: digits to pairs, pairs to fours, fours to eights.
    let pairs = avx2._mm256_maddubs_epi16(digits, avx._mm256_set1_epi16(1 << 8 | 10));
    let fours = avx2._mm256_madd_epi16(pairs, avx._mm256_set1_epi32(1 << 16 | 100));
    let fours = avx2._mm256_packus_epi32(fours, fours);
    let eights: [u32; 8] =
        cast(avx2._mm256_madd_epi16(fours, avx._mm256_set1_epi32(1 << 16 | 10_000)));
    let [high, middle, low] = [eights[1], eights[4], eights[5]].map(u64::from);
    if (avx._mm256_testz_si256(over_nine, over_nine) == 0)
        | (high >= 1844)
        | (places >= POWERS.len())
    {
        return None;
    }
    let scaled = high * POWERS[16].0 + middle * POWERS[8].0 + low;
    let short = whole + places <= 12 || places == 0;
    Some((Digits { scaled, places: places as u8, negative: sign == 1, short }, length))
}

#[inline(always)]
fn load(bytes: &[u8]) -> std::arch::x86_64::__m256i {
    pulp::bytemuck::pod_read_unaligned(&bytes[..32])
}

/// A bit for each of the first 32 bytes that equals `byte`.
#[inline(always)]
fn positions(simd: V3, bytes: &[u8], byte: u8) -> u32 {
    let equal = simd.avx2._mm256_cmpeq_epi8(load(bytes), simd.avx._mm256_set1_epi8(byte as i8));
    simd.avx2._mm256_movemask_epi8(equal) as u32
}

/// `scaled`/`power`, correctly rounded; nothing if 64 bits of the product cannot tell how.
#[inline(always)]
fn quotient(scaled: u64, power: u64, inverse: u64) -> Option<f64> {
    let shift = 63 - scaled.checked_ilog2()?;
    // At most 2 below the true value, of which it has 62 or 63 bits.
    let top = ((u128::from(scaled << shift) * u128::from(inverse)) >> 65) as i64;
    let unit = f64::from_bits(u64::from(1024 - shift - power.ilog2()) << 52);
    (top as f64 == (top + 2) as f64).then_some(top as f64 * unit)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::table::number;

    fn parsed(simd: V3, text: &str) -> Option<(f64, usize)> {
        let (row, mut numbers) = (format!("{0:7<39},{text},{0:.<40}", ""), Vec::new());
        take(simd, row.as_bytes(), 40, b',', 1, &mut numbers).map(|end| (numbers[0], end - 40))
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 30_000, rng_seed: RngSeed::Fixed(0), ..Default::default() })]

        #[test]
        fn it_agrees_with_the_general_parser(
            text in r"-?[0-9]{1,17}(\.[0-9]{0,21})?|-?[0-9]\.0{0,4}[0-9]{14,17}|[-+.0-9e :/]{0,30}",
        ) {
            let bits = |(number, length): (f64, usize)| (number.to_bits(), length);
            if let Some(found) = V3::try_new().and_then(|simd| parsed(simd, &text)) {
                prop_assert_eq!(Some(bits(found)), number::plain_cell(format!("{text},").as_bytes(), b',').map(bits));
            }
        }
    }

    #[test]
    fn it_takes_nearly_all_doubles_as_programs_print_them() {
        let Some(simd) = V3::try_new() else { return };
        let numbers = (1..20_000).map(|n| 50.0 * f64::from(n).sin());
        let taken =
            numbers.filter(|n| parsed(simd, &n.to_string()).is_some_and(|found| found.0 == *n));
        assert!(taken.count() > 19_800);
    }
}
