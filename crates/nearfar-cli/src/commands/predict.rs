use std::path::PathBuf;

use clap::Args;
use nearfar::{Match, Prediction};
use serde::Serialize;

use super::positive;
use crate::Result;
use crate::console::Console;
use crate::error::InFile;
use crate::input::Reading;
use crate::table::{Table, rounded};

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

#[derive(Serialize)]
struct Answer<'a> {
    predictions: Vec<Row<'a>>,
    threshold: Option<f64>,
}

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
        let (top, mut predictions, mut verdicts) = (self.top.unwrap_or(1), Vec::new(), Vec::new());
        let classes = model.required_gallery().in_file(&self.model)?.labels().names();
        for path in &self.data {
            let input = self.reading.read(path, Some(model.layout()), console)?;
            let found = model
                .rank(input.data.samples(), self.k, top.max(2), &console.context)
                .in_file(path)?;
            for (row, (sample, Prediction { label, matches })) in
                input.names.into_iter().zip(found).enumerate()
            {
                let truth = input.data.labels().and_then(|labels| labels.name(row));
                verdicts.extend(
                    truth
                        .filter(|truth| classes.iter().any(|class| class == truth))
                        .map(|truth| label == Some(truth)),
                );
                let distance = matches[0].distance;
                let ratio = matches
                    .get(1)
                    .map(|next| if next.distance > 0.0 { distance / next.distance } else { 1.0 });
                let candidate = |found: &Match| Candidate {
                    label: &classes[found.class],
                    distance: found.distance,
                };
                predictions.push(Row {
                    sample,
                    label,
                    distance,
                    ratio,
                    top: matches.iter().take(top).map(candidate).collect(),
                });
            }
        }
        let answer = Answer { predictions, threshold: model.threshold() };
        console.answer(&answer, || answer.table().text())?;
        if verdicts.len() > 1 {
            let right = verdicts.iter().filter(|right| **right).count();
            console.say(format!(
                "{right} of the {} samples labelled with a known class are named rightly",
                verdicts.len()
            ));
        }
        if answer.threshold.is_none() {
            console.say("note: this model names every sample, even a stranger. Fit with --false-accept to refuse strangers");
        }
        Ok(())
    }
}

impl Answer<'_> {
    fn table(&self) -> Table {
        let mut table = Table::new(["sample", "label", "candidates", "distance", "ratio"], 3);
        for row in &self.predictions {
            let shown = row.top.iter().filter(|_| row.top.len() > 1 || row.label.is_none());
            let candidates: Vec<String> = shown
                .map(|found| format!("{} ({})", found.label, rounded(found.distance)))
                .collect();
            let (label, ratio) = (
                row.label.unwrap_or("unknown"),
                row.ratio.map_or(String::new(), |ratio| format!("{ratio:.2}")),
            );
            table.push([
                &row.sample,
                label,
                &candidates.join(", "),
                &rounded(row.distance),
                &ratio,
            ]);
        }
        table.without_empty_columns()
    }
}
