use std::path::PathBuf;

use clap::Args;

use super::enroll::{gallery_size, show_change};
use crate::console::Console;
use crate::error::InFile;
use crate::{Error, Result};

/// Take a class out of a model's gallery
///
/// The projection stays as it was learned, so it still reflects the samples that it was fitted on.
/// Only a new fit without them erases that.
#[derive(Args)]
#[command(after_help = "Example:\n  nearfar remove faces.nearfar --label s41")]
pub(crate) struct Remove {
    /// The model to change
    model: PathBuf,

    /// The class to remove; repeat it for several
    #[arg(long, value_name = "NAME", required = true)]
    label: Vec<String>,
}

impl Remove {
    pub fn run(&self, console: &Console) -> Result<()> {
        let remove = |model: &mut nearfar::Model| {
            let removed: nearfar::Result<usize> =
                self.label.iter().map(|label| model.remove(label)).sum();
            Ok::<_, Error>((removed.in_file(&self.model)?, gallery_size(model)))
        };
        let (removed, size) = console.write(|| nearfar_io::update_model(&self.model, remove))?;
        show_change("removed", removed, size, console)
    }
}
