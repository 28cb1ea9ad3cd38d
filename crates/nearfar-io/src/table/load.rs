//! Turns a table into samples and labels.

use nearfar::Samples;
use rayon::prelude::*;

use super::Table;
use super::cell::Cell;
use super::roles::{Casting, Choice, Roles};
use crate::draft::{Draft, Found, Gap, Loaded, Request};
use crate::error::{Result, ensure};
use crate::label::Labels;
use crate::wording::quoted;

const SUMMARY_WORDS: [&str; 6] = ["total", "totals", "grand total", "sum", "mean", "average"];

pub fn load(table: Table, request: Request) -> Result<Loaded> {
    load_part(table, request, &mut None)
}

/// Loads some of a table's rows. The first part settles the columns' roles for the later ones.
pub fn load_part(table: Table, request: Request, roles: &mut Option<Roles>) -> Result<Loaded> {
    load_with(table, Found::nothing(), false, request, roles)
}

/// Loads an array by way of a table, keeping what is already known of it.
pub fn load_draft(table: Table, draft: Draft, request: Request) -> Result<Loaded> {
    drop(draft.samples);
    load_with(table, draft.labels, draft.column_major, request, &mut None)
}

fn load_with(
    mut table: Table,
    known: Found,
    column_major: bool,
    request: Request,
    settled: &mut Option<Roles>,
) -> Result<Loaded> {
    ensure!(table.cells.rows() > 0, "the table has no rows of data.");
    ensure!(
        (0..table.columns.len()).any(|column| table.cells.count_numbers(column) > 0),
        "the table has no rows with numbers."
    );
    if request.is_last {
        drop_summary_row(&mut table);
    }
    let mut casting = Casting::new(&table);
    let may_guess = request.labels.is_none() && matches!(known, Found::Nothing(_));
    let roles = match settled {
        Some(roles) => roles.clone(),
        None => settled.insert(casting.assign(request.options, may_guess)?).clone(),
    };
    let labels = match (roles.label, known) {
        (Choice::Column(column, reason), _) => {
            let reason = if reason.is_empty() { String::new() } else { format!(" ({reason})") };
            let labels = labels(&table, column, casting.profiles[column].is_text());
            Found::Labels(labels, format!("column {}{reason}", table.title(column)))
        }
        (Choice::Nothing(reason), Found::Nothing(_)) => Found::Nothing(reason),
        (Choice::Nothing(_), known) => known,
    };
    let names = roles.id.map(|column| {
        let name = |(cell, row): (Cell, usize)| cell.label(true).unwrap_or_else(|| row.to_string());
        table.column(column).zip(request.first_row + 1..).map(name).collect()
    });

    let features = roles.features;
    let single = features.iter().all(|&column| table.columns[column].single);
    let known_finite = table.cells.are_finite(&features);
    let samples = Samples::new(table.cells.take_columns(&features, single)?, features.len())?;
    let draft = Draft {
        columns: features.iter().map(|&column| table.columns[column].name.clone()).collect(),
        known_finite,
        column_major,
        labels,
        names,
        notes: [&table.notes[..], &roles.notes].concat(),
        ..Draft::new(&table.format, samples)
    };
    draft.finish_with(request, |row, feature, value| {
        let column = features[feature];
        let cause = match table.cells.text(row, column) {
            Some(text) if text.replacen([',', '.'], "", 1).parse::<i64>().is_ok() => {
                format!("{} is unclear: its mark may set off decimals or thousands", quoted(text))
            }
            Some(text) => format!("{} is not a number", quoted(text)),
            None if value.is_infinite() => "the value is infinite".into(),
            None => "the value is missing".into(),
        };
        Gap {
            place: format!("row {}, column {}", table.cells.row_number(row), table.title(column)),
            cause,
        }
    })
}

/// The labels of a table that was given for its labels: one column, or one row.
pub fn labels_only(table: &Table, chosen: Option<&str>) -> Result<Labels> {
    if table.cells.rows() == 1 && !table.has_header() {
        return Ok((0..table.columns.len()).map(|c| table.cells.get(0, c).label(true)).collect());
    }
    let mut casting = Casting::new(table);
    let column = casting.only_label(chosen)?;
    Ok(labels(table, column, casting.profiles[column].is_text()))
}

fn labels(table: &Table, column: usize, is_text: bool) -> Labels {
    let rows = (0..table.cells.rows()).into_par_iter().with_min_len(4096);
    let mut labels: Labels =
        rows.map(table.cells.down(column)).map(|cell| cell.label(is_text)).collect();
    // C4.5 files, as UCI ships some, end each row with a period that their other half may lack.
    let ends_rows = !table.has_header() && column + 1 == table.columns.len();
    if ends_rows && labels.iter().flatten().all(|label| label.len() > 1 && label.ends_with('.')) {
        labels.iter_mut().flatten().for_each(|label| label.truncate(label.len() - 1));
    }
    labels
}

/// Drops a last row that begins with a word such as "Total", unless that is a class.
fn drop_summary_row(table: &mut Table) {
    let last = table.cells.rows() - 1;
    let first_word = (0..table.columns.len()).find_map(|c| table.cells.get(last, c).word());
    if let Some(word) = first_word
        && last > 1
        && SUMMARY_WORDS.contains(&word.trim_end_matches(':').to_lowercase().as_str())
        && table.cells.texts().filter(|&(_, text)| text == word).count() == 1
    {
        table.notes.push(format!("skipped the last row, {}", quoted(word)));
        table.cells.remove_last_row();
    }
}
