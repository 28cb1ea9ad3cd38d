//! Labels are text, whatever the file stored.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};

use unicode_normalization::UnicodeNormalization;

/// A label for each sample, or `None` for a sample without one.
pub type Labels = Vec<Option<String>>;

/// Above this, doubles no longer tell neighbouring whole numbers apart.
pub const LARGEST_EXACT: f64 = (1_u64 << 53) as f64;

/// The label that a number stands for: 1.0 is `1`, and NaN is none.
pub fn from_number(number: f64) -> Option<String> {
    // An integer prints much faster, and -0 as 0.
    let whole = number as i64 as f64 == number && number.abs() < LARGEST_EXACT;
    number.is_finite().then(|| if whole { (number as i64).to_string() } else { number.to_string() })
}

/// The label that a text stands for. Accents are composed, since macOS stores them apart.
pub fn from_text(text: &str) -> Option<String> {
    let text = text.trim_matches(|c: char| c.is_whitespace() || c == '\0');
    (!text.is_empty()).then(|| if text.is_ascii() { text.into() } else { text.nfc().collect() })
}

/// The first of a list of labels, if it is a word that stands alone above labels that repeat.
pub fn header(labels: &Labels) -> Option<&str> {
    let (first, rest) = labels.split_first()?;
    let classes: HashSet<_> = rest.iter().collect();
    let stands_alone = !classes.contains(first) && classes.len() < rest.len();
    first.as_deref().filter(|word| stands_alone && word.parse::<f64>().is_err())
}

/// Only the letters and digits of a text, in lower case: what stays the same when it is retyped.
pub fn folded(text: &str) -> String {
    text.nfkc().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// Two different classes that may be one class typed in two ways.
pub fn lookalikes<'a>(classes: impl Iterator<Item = &'a str>) -> Option<(&'a str, &'a str)> {
    let mut seen = HashMap::new();
    // Short names such as a and A, or B+ and B-, differ on purpose; so do <=50K and >50K.
    classes.filter(|class| class.chars().count() > 2).find_map(|class| {
        let key: String = class.trim_end_matches('.').nfkc().flat_map(char::to_lowercase).collect();
        seen.insert(key, class).map(|earlier| (earlier, class))
    })
}

/// Guards a text that a spreadsheet would run as a formula, such as `=1+1`, with a leading
/// apostrophe. Plain numbers stay as they are. Reading a CSV file takes the apostrophe off again.
pub fn spreadsheet_text(text: &str) -> Cow<'_, str> {
    if needs_guard(text) { format!("'{text}").into() } else { text.into() }
}

/// Undoes [`spreadsheet_text`].
pub fn without_guard(text: &str) -> &str {
    text.strip_prefix('\'').filter(|rest| needs_guard(rest)).unwrap_or(text)
}

fn needs_guard(text: &str) -> bool {
    // A text that already looks guarded gets one more apostrophe, so that undoing is exact.
    let bare = text.trim_start_matches('\'');
    bare.starts_with(['=', '+', '-', '@', '\t', '\r']) && !bare.parse().is_ok_and(f64::is_finite)
}
