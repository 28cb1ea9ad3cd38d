use std::path::PathBuf;

use clap::Args;
use nearfar::{Match, Prediction};
use serde::Serialize;
use serde_json::json;

use super::positive;
use crate::console::Console;
use crate::error::InFile;
use crate::input::{Embedded, Reading};
use crate::table::{Table, rounded};
use crate::{Error, Result};

/// Name samples by their nearest neighbours in a model's gallery
///
/// The ratio is the match's distance over that of the next class. Near 0, the match stands out;
/// near 1, it is a guess.
#[derive(Args)]
#[command(after_help = "Example:\n  nearfar predict faces.nearfar photo.png --top 3")]
pub(crate) struct Predict {
    /// A model from `nearfar fit`
    model: PathBuf,

    /// Photos, folders of them, tables or arrays
    #[arg(required = true)]
    data: Vec<PathBuf>,

    /// Neighbours that vote; a tie goes to the class with the nearest member
    #[arg(short, default_value_t = 1, value_parser = positive)]
    k: usize,

    /// List this many classes for each sample, best first
    #[arg(long, value_name = "N", value_parser = positive)]
    top: Option<usize>,

    #[command(flatten)]
    reading: Reading,
}

/// Predictions that are held before any is printed. Up to here, a failure prints none.
const MOST_HELD: usize = 100_000;

#[derive(Serialize)]
struct Row<'a> {
    sample: String,
    label: Option<&'a str>,
    distance: f64,
    ratio: Option<f64>,
    top: Vec<Candidate<'a>>,
}

#[derive(Serialize)]
struct Candidate<'a> {
    label: &'a str,
    distance: f64,
}

impl Predict {
    pub fn run(&self, console: &Console) -> Result<()> {
        let model = nearfar_io::load_model(&self.model)?;
        let known = model.required_gallery().in_file(&self.model)?.labels();
        let (top, mut printer) =
            (self.top.unwrap_or(1), Printer { console, held: Vec::new(), started: false });
        let (mut right, mut judged) = (0, 0);
        for path in &self.data {
            for batch in self.reading.embedded(path, &model, console)? {
                let Embedded { samples, labels, names } = batch?;
                let found = model
                    .rank_embedded(&samples, self.k, top.max(2), &console.context)
                    .in_file(path)?;
                for (row, (sample, prediction)) in names.into_iter().zip(found).enumerate() {
                    let truth = labels
                        .as_ref()
                        .and_then(|labels| labels.name(row))
                        .filter(|truth| known.find(truth).is_some());
                    judged += usize::from(truth.is_some());
                    right += usize::from(truth.is_some() && truth == prediction.label);
                    printer.push(Row::new(sample, &prediction, top, known.names()))?;
                }
            }
        }
        printer.flush(Some(&format!(r#"],"threshold":{}}}"#, json!(model.threshold()))))?;
        if judged > 1 {
            console.say(format!(
                "{right} of the {judged} samples labelled with a known class are named rightly"
            ));
        }
        if model.threshold().is_none() {
            console.say("note: this model names every sample, even a stranger. Fit with --false-accept to refuse strangers");
        }
        Ok(())
    }
}

impl<'a> Row<'a> {
    fn new(
        sample: String,
        Prediction { label, matches }: &Prediction<'a>,
        top: usize,
        classes: &'a [String],
    ) -> Self {
        let distance = matches[0].distance;
        let ratio = matches
            .get(1)
            .map(|next| if next.distance > 0.0 { distance / next.distance } else { 1.0 });
        let candidate =
            |found: &Match| Candidate { label: &classes[found.class], distance: found.distance };
        Self {
            sample,
            label: *label,
            distance,
            ratio,
            top: matches.iter().take(top).map(candidate).collect(),
        }
    }
}

/// Prints predictions as they come, so that their number is not bounded by memory.
struct Printer<'a> {
    console: &'a Console,
    held: Vec<Row<'a>>,
    started: bool,
}

impl<'a> Printer<'a> {
    fn push(&mut self, row: Row<'a>) -> Result<()> {
        if self.held.len() == MOST_HELD {
            self.flush(None)?;
        }
        self.held.push(row);
        Ok(())
    }

    /// Prints the rows held. `closing` ends the JSON document.
    fn flush(&mut self, closing: Option<&str>) -> Result<()> {
        let (rows, started) =
            (std::mem::take(&mut self.held), std::mem::replace(&mut self.started, true));
        if !self.console.wants_json() {
            return self.console.print(&table(&rows).text());
        }
        let (opening, list) = (
            if started { "," } else { r#"{"predictions":["# },
            serde_json::to_string(&rows).map_err(Error::failed)?,
        );
        self.console.print(&format!(
            "{opening}{}{}",
            &list[1..list.len() - 1],
            closing.unwrap_or("")
        ))
    }
}

fn table(rows: &[Row]) -> Table {
    let mut table = Table::new(["sample", "label", "candidates", "distance", "ratio"], 3);
    for row in rows {
        let shown = row.top.iter().filter(|_| row.top.len() > 1 || row.label.is_none());
        let candidates: Vec<String> =
            shown.map(|found| format!("{} ({})", found.label, rounded(found.distance))).collect();
        let (label, ratio) = (
            row.label.unwrap_or("unknown"),
            row.ratio.map_or(String::new(), |ratio| format!("{ratio:.2}")),
        );
        table.push([&row.sample, label, &candidates.join(", "), &rounded(row.distance), &ratio]);
    }
    table.without_empty_columns()
}
