//! Weighs the evidence for a label column that nothing names.

use super::Table;
use super::profile::Profile;

/// The open columns with the strongest evidence of being the label, and that evidence. `wanted` is
/// how many of them a model needs for features.
pub fn likeliest_labels(
    table: &Table,
    profiles: &[Profile],
    open: &[usize],
    wanted: Option<usize>,
) -> Option<(Vec<usize>, &'static str)> {
    let one_is_spare = wanted.is_some_and(|wanted| wanted + 1 == open.len());
    // A label of numbers is first or last, unless a model has already taken its columns by name.
    let may_be_code = |column: usize| {
        let at_an_end = [open.first(), open.last()].contains(&Some(&column));
        (at_an_end || wanted == Some(0))
            && !profiles[column].is_text()
            && table.columns[column].list.is_none()
    };
    let repeated_text =
        |column: usize| profiles[column].is_wordy() && !table.is_all_different(column);
    let any_text = |column: usize| profiles[column].is_wordy();
    let codes = |column| may_be_code(column) && table.holds_classes(column);
    let codes_named_y =
        |column: usize| table.columns[column].name().eq_ignore_ascii_case("y") && codes(column);
    let spare_text = |column: usize| one_is_spare && profiles[column].is_text();
    let spare_code =
        |column| one_is_spare && may_be_code(column) && table.holds_whole_numbers(column);

    let evidence: [(&dyn Fn(usize) -> bool, _); 6] = [
        (&repeated_text, "the only text that repeats"),
        (&spare_text, "the one that the model does not use"),
        (&codes_named_y, "a few repeated whole numbers"),
        (&codes, "a few repeated whole numbers"),
        (&any_text, "the only text"),
        (&spare_code, "the one that the model does not use"),
    ];
    evidence.into_iter().find_map(|(test, reason)| {
        let columns: Vec<usize> = open.iter().copied().filter(|&column| test(column)).collect();
        (!columns.is_empty()).then_some((columns, reason))
    })
}
