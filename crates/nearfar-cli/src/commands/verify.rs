use std::path::{Path, PathBuf};

use clap::Args;

use crate::Result;
use crate::console::Console;
use crate::input::Reading;
use crate::table::{facts, rounded};

/// Say how far apart two samples are, and whether they are of one class
///
/// The verdict needs a model that was fitted with --false-accept.
#[derive(Args)]
#[command(after_help = "Example:\n  nearfar verify faces.nearfar first.png second.png")]
pub(crate) struct Verify {
    /// A model from `nearfar fit`
    model: PathBuf,

    /// A photo, or a file of one row
    first: PathBuf,

    /// Another
    second: PathBuf,

    #[command(flatten)]
    reading: Reading,
}

impl Verify {
    pub fn run(&self, console: &Console) -> Result<()> {
        let model = nearfar_io::load_model(&self.model)?;
        let read = |path: &Path| -> Result<_> {
            let data = self.reading.read(path, Some(model.layout()), console)?.data;
            match data.samples().rows() {
                1 => Ok(data),
                rows => Err(nearfar_io::Error::new(
                    path,
                    format!("it holds {rows} samples, and verify takes one"),
                )
                .into()),
            }
        };
        let found = model.verify(
            read(&self.first)?.samples(),
            read(&self.second)?.samples(),
            &console.context,
        )?[0];
        let verdict = found.same.map_or("none: fit with --false-accept for one", |same| {
            if same { "same" } else { "different" }
        });
        let threshold = found.threshold.map(|threshold| ("threshold", rounded(threshold)));
        let rows = [("verdict", verdict.to_owned()), ("distance", rounded(found.distance))];
        console.answer(&found, || facts(rows.into_iter().chain(threshold)))
    }
}
