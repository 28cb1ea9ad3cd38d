//! What the text of one cell means.

use super::number::{Decimal, is_plain};
use crate::label;

/// How programs and people write a number that is missing, in lower case.
const MISSING_MARKS: [&str; 11] =
    ["?", "na", "n/a", "nan", "<na>", "null", "none", "-", ".", "inf", "-inf"];

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Cell<'a> {
    Empty,
    Number(f64),
    /// A number whose spelling matters in a label or an id, such as `007` or `true`.
    Spelled(f64, &'a str),
    Text(&'a str),
}

impl<'a> Cell<'a> {
    pub fn parse(text: &'a str, decimal: Decimal) -> Self {
        let text = text.trim_matches(|c: char| c.is_whitespace() || c == '\0');
        let number = decimal.parse(text);
        match number {
            Some(number) if is_plain(number, text.as_bytes()) => Self::Number(number),
            Some(number) if number.is_finite() => Self::Spelled(number, text),
            _ if text.is_empty() => Self::Empty,
            _ if text.eq_ignore_ascii_case("true") => Self::Spelled(1.0, text),
            _ if text.eq_ignore_ascii_case("false") => Self::Spelled(0.0, text),
            _ => Self::Text(text),
        }
    }

    /// A cell that its format marks as a string. It may hold a number, but keeps its spelling.
    pub fn from_string(text: &'a str) -> Self {
        match Self::parse(text, Decimal::Point) {
            Self::Number(number) => Self::Spelled(number, text),
            other => other,
        }
    }

    pub fn number(self) -> Option<f64> {
        match self {
            Self::Number(number) | Self::Spelled(number, _) => Some(number),
            Self::Empty | Self::Text(_) => None,
        }
    }

    /// The text, unless it only marks a missing number, as `NA` and `#DIV/0!` do.
    pub fn word(self) -> Option<&'a str> {
        let Self::Text(text) = self else { return None };
        let is_error = text.starts_with('#') && (text.ends_with(['!', '?']) || text == "#N/A");
        let is_mark = MISSING_MARKS.iter().any(|mark| text.eq_ignore_ascii_case(mark));
        (!is_error && !is_mark).then_some(text)
    }

    /// The cell as a label or an id. Among words, `NA` and `None` are words too.
    pub fn label(self, among_words: bool) -> Option<String> {
        match self {
            Self::Empty | Self::Text("?") => None,
            Self::Number(number) => label::from_number(number),
            Self::Text(_) if !among_words && self.word().is_none() => None,
            Self::Text(text) | Self::Spelled(_, text) => label::from_text(text),
        }
    }
}
