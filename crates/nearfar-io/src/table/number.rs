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

/// The plain number that fills the cell which some bytes begin with, and its length.
pub fn plain_cell(bytes: &[u8], separator: u8) -> Option<(f64, usize)> {
    let (number, length) = fast_float2::parse_partial(bytes).ok()?;
    let fills_cell = bytes.get(length).is_some_and(|&end| end == separator || end == b'\n');
    (fills_cell && is_plain(number, &bytes[..length])).then_some((number, length))
}
