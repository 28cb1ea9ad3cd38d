use std::path::PathBuf;

use clap::Args;
use nearfar::{Labels, Model};
use serde_json::json;

use crate::console::Console;
use crate::error::InFile;
use crate::input::Reading;
use crate::{Error, Result};

/// Add labelled samples to a model's gallery, without a refit
#[derive(Args)]
#[command(after_help = "Example:\n  nearfar enroll faces.nearfar new-photos/ --label s41")]
pub(crate) struct Enroll {
    /// The model to change
    model: PathBuf,

    /// Photos, folders of them, tables or arrays
    #[arg(required = true)]
    data: Vec<PathBuf>,

    /// The class of all these samples, in place of their own labels
    #[arg(long, value_name = "NAME", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    label: Option<String>,

    #[command(flatten)]
    reading: Reading,
}

impl Enroll {
    pub fn run(&self, console: &Console) -> Result<()> {
        let enroll = |model: &mut Model| {
            let mut added = 0;
            for path in &self.data {
                let data = self.reading.read(path, Some(model.layout()), console)?.data;
                let given = self
                    .label
                    .as_ref()
                    .map(|label| Labels::new(vec![label; data.samples().rows()]));
                let unnamed = || {
                    Error::Usage(format!(
                        "{}: found no labels. Name the class with --label",
                        path.display()
                    ))
                };
                let labels = given.as_ref().or(data.labels()).ok_or_else(unnamed)?;
                let own = data
                    .labels()
                    .map_or(0, |own| own.members().iter().filter(|rows| rows.len() > 1).count());
                if given.is_some() && own > 1 {
                    let advice =
                        "Leave out --label to keep them, or pass --label-column none to merge them";
                    return Err(Error::Usage(format!(
                        "{}: it holds {own} classes of its own. {advice}",
                        path.display()
                    )));
                }
                model.enroll(data.samples(), labels, &console.context).in_file(path)?;
                added += labels.rows();
            }
            Ok::<_, Error>((added, gallery_size(model)))
        };
        let (added, size) = console.write(|| nearfar_io::update_model(&self.model, enroll))?;
        show_change("enrolled", added, size, console)
    }
}

/// Its samples and its classes.
pub(super) fn gallery_size(model: &Model) -> (usize, usize) {
    model
        .gallery()
        .map_or((0, 0), |gallery| (gallery.labels().rows(), gallery.labels().names().len()))
}

pub(super) fn show_change(
    verb: &str,
    count: usize,
    (samples, classes): (usize, usize),
    console: &Console,
) -> Result<()> {
    let answer = json!({ verb: count, "gallery": { "samples": samples, "classes": classes } });
    console.answer(&answer, || {
        format!("{verb} {count} sample(s); the gallery has {samples} in {classes} classes")
    })
}
