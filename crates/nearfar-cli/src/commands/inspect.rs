use std::path::PathBuf;

use clap::Args;
use nearfar::{Labels, Layout, Model};
use serde_json::json;

use super::enroll::gallery_size;
use crate::Result;
use crate::console::Console;
use crate::input::Reading;
use crate::table::{facts, rounded};

/// Names that a line lists before it counts the rest.
const MOST_LISTED: usize = 12;

/// Show what a model holds, or how a data file is understood
#[derive(Args)]
#[command(after_help = "Example:\n  nearfar inspect table.csv\n  nearfar inspect table.nearfar")]
pub(crate) struct Inspect {
    /// A model, or data
    #[arg(value_name = "MODEL|DATA")]
    path: PathBuf,

    #[command(flatten)]
    reading: Reading,
}

impl Inspect {
    pub fn run(&self, console: &Console) -> Result<()> {
        if nearfar_io::is_model(&self.path) {
            return show_model(&nearfar_io::load_model(&self.path)?, true, console);
        }
        let loaded = self.reading.load(&self.path, None)?;
        let labels = loaded.labels.map(Labels::partial);
        let sizes = |labels: &Labels| labels.members().iter().map(Vec::len).collect::<Vec<_>>();
        let answer = json!({
            "description": loaded.description,
            "rows": loaded.samples.rows(),
            "features": loaded.layout.features,
            "columns": loaded.layout.columns,
            "image": loaded.layout.image,
            "labels": labels.as_ref().map(Labels::names),
            "class_sizes": labels.as_ref().map(sizes),
            "details": loaded.details.iter().map(|(name, value)| (name.clone(), json!(value))).collect::<serde_json::Map<_, _>>(),
        });
        let mut rows = vec![
            ("read as".to_owned(), loaded.description),
            ("samples".into(), loaded.samples.rows().to_string()),
            ("features".into(), describe(&loaded.layout)),
        ];
        if let Some(labels) = &labels {
            let classes = labels
                .names()
                .iter()
                .zip(sizes(labels))
                .map(|(name, size)| format!("{name} ({size})"));
            rows.push(("classes".into(), format!("{}: {}", labels.names().len(), listed(classes))));
        }
        let details = loaded
            .details
            .into_iter()
            .filter(|(name, _)| !["samples", "features", "classes"].contains(&name.as_str()));
        console.answer(&answer, || facts(rows.into_iter().chain(details)))
    }
}

pub(super) fn show_model(model: &Model, in_full: bool, console: &Console) -> Result<()> {
    let (summary, (samples, classes)) = (model.summary(), gallery_size(model));
    let labels = model.gallery().map_or(&[][..], |gallery| gallery.labels().names());
    let mut answer = json!({
        "format_version": nearfar_io::FORMAT_VERSION,
        "input": model.layout(),
        "dimension": model.dimension(),
        "gallery": { "samples": samples, "classes": classes },
        "labels": labels,
        "false_accept": model.false_accept(),
        "threshold": model.threshold(),
    });
    if let (Some(answer), serde_json::Value::Object(summary)) =
        (answer.as_object_mut(), json!(summary))
    {
        answer.extend(summary);
    }

    let mut rows = vec![
        ("recipe", summary.recipe.clone()),
        ("resolved", summary.resolved.clone()),
        ("input", describe(model.layout())),
        ("dimension", model.dimension().to_string()),
        (
            "gallery",
            if samples == 0 {
                "none".into()
            } else {
                format!("{samples} samples in {classes} classes")
            },
        ),
    ];
    if let Some((rate, threshold)) = model.false_accept().zip(model.threshold()) {
        rows.push((
            "strangers",
            format!("refused beyond {}, for a false-accept rate of {rate}", rounded(threshold)),
        ));
    }
    if in_full {
        rows.push(("labels", listed(labels.iter().cloned())));
        rows.push(("fitted on", format!("{} samples, with seed {}", summary.rows, summary.seed)));
        rows.push(("eigenvalues", listed(summary.eigenvalues.iter().copied().map(rounded))));
        rows.push(("final loss", listed(summary.losses.last().copied().map(rounded).into_iter())));
        rows.extend(summary.notes.iter().map(|note| ("note", note.clone())));
        rows.push(("format", format!("version {}", nearfar_io::FORMAT_VERSION)));
    }
    console.answer(&answer, || facts(rows.into_iter().filter(|(_, value)| !value.is_empty())))
}

fn describe(layout: &Layout) -> String {
    match (&layout.image, &layout.columns) {
        (Some(image), _) => format!("{} pixels, a {image} picture", layout.features),
        (_, Some(columns)) => {
            format!("{} columns: {}", layout.features, listed(columns.iter().cloned()))
        }
        _ => format!("{} values", layout.features),
    }
}

fn listed(items: impl ExactSizeIterator<Item = String>) -> String {
    let more = items.len().saturating_sub(MOST_LISTED);
    let rest = (more > 0).then(|| format!("and {more} more"));
    items.take(MOST_LISTED).chain(rest).collect::<Vec<_>>().join(", ")
}
