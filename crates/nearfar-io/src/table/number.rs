//! Parses the numbers in text.

use crate::label;

/// The mark between the whole part of a number and its fraction.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Decimal {
    Point,
    Comma,
}

impl Decimal {
    /// Parses a number as programs write it, or as spreadsheets show it: `−1,234.5`.
    pub fn parse(self, text: &str) -> Option<f64> {
        let (mark, grouping) = match self {
            Self::Point => ('.', ','),
            Self::Comma => (',', '.'),
        };
        if let (Self::Point, Ok(number)) = (self, fast_float2::parse(text)) {
            return Some(number);
        }
        let unsigned = text.trim_start_matches(['-', '+', '−']);
        let (whole, fraction) = unsigned.split_once(mark).unwrap_or((unsigned, ""));
        let is_gap = |c: char| c == grouping || matches!(c, '\u{a0}' | '\u{202f}');
        let grouped_well = whole.split_once(is_gap).is_none_or(|(first, others)| {
            // A lone 1,234 or 1.234 could be read in two ways.
            let is_clear = text.contains(mark) || others.len() > 3 || !whole.contains(grouping);
            is_clear && first.len() <= 3 && others.split(is_gap).all(|group| group.len() == 3)
        });
        if whole.starts_with(char::is_alphabetic) || !grouped_well || fraction.contains(is_gap) {
            return None;
        }
        let standard = text.chars().filter(|&c| !is_gap(c)).map(|c| match c {
            '−' => '-',
            c if c == mark => '.',
            c => c,
        });
        fast_float2::parse(standard.collect::<String>()).ok()
    }
}

/// Whether a number keeps all that its text says: it has no leading zero, and no digit was lost.
#[inline]
pub fn is_plain(number: f64, text: &[u8]) -> bool {
    let leading_zero = matches!(text, [b'0', b'0'..=b'9', ..]);
    let not_an_integer = || number.is_finite() && !text.iter().skip(1).all(u8::is_ascii_digit);
    !leading_zero && (number.abs() < label::LARGEST_EXACT || not_an_integer())
}

/// The plain number that some bytes begin with, and its length.
#[inline]
pub fn leading_plain(bytes: &[u8]) -> Option<(f64, usize)> {
    let (number, length) = fast_float2::parse_partial(bytes).ok()?;
    is_plain(number, &bytes[..length]).then_some((number, length))
}

/// As [`leading_plain`], but faster, for up to seven digits on each side of the point. It stops
/// in front of an exponent.
#[inline(always)]
pub fn leading_short(bytes: &[u8]) -> Option<(f64, usize)> {
    const POWERS: [u64; 8] = [1, 10, 100, 1_000, 10_000, 100_000, 1_000_000, 10_000_000];
    const LEAST_WITHOUT_LEADING_ZERO: [u64; 8] = [0, 0, 10, 100, 1_000, 10_000, 100_000, 1_000_000];

    let window: &[u8; 24] = bytes.first_chunk()?;
    let sign = usize::from(window[0] == b'-');
    let (whole, digits) = leading_digits(window[sign..].first_chunk()?)?;
    if whole < LEAST_WITHOUT_LEADING_ZERO[digits] {
        return None;
    }
    let point = sign + digits;
    let (size, length) = if window[point] == b'.' {
        let (fraction, places) = leading_digits(window[point + 1..].first_chunk()?)?;
        // Both sides of the division are exact, so the quotient is rounded correctly.
        let scaled = (whole * POWERS[places] + fraction) as i64;
        (scaled as f64 / POWERS[places] as i64 as f64, point + 1 + places)
    } else {
        (whole as i64 as f64, point)
    };
    Some((f64::from_bits(size.to_bits() | (sign as u64) << 63), length))
}

/// The value and the count of one to seven leading digits. All bytes are handled at once, since
/// a loop over the digits would mispredict its end in most cells.
#[inline(always)]
fn leading_digits(bytes: &[u8; 8]) -> Option<(u64, usize)> {
    const EACH: u64 = 0x0101_0101_0101_0101;
    let digits = u64::from_le_bytes(*bytes) ^ (EACH * u64::from(b'0'));
    let over_nine = (digits.wrapping_add(EACH * 0x76) | digits) & (EACH * 0x80);
    let count = over_nine.trailing_zeros() as usize / 8;
    if !(1..8).contains(&count) {
        return None;
    }
    // Each multiplication joins neighbours: digits to pairs, pairs to fours, fours to the whole.
    let digits = digits << (64 - 8 * count);
    let pairs = (digits.wrapping_mul(10 << 8 | 1) >> 8) & 0x00ff_00ff_00ff_00ff;
    let fours = (pairs.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_ffff_0000_ffff;
    Some((fours.wrapping_mul(10_000 << 32 | 1) >> 32, count))
}
