use std::path::PathBuf;

use clap::Args;
use nearfar::Labels;
use serde_json::json;

use super::check_output;
use crate::Result;
use crate::console::Console;
use crate::input::{Embedded, Reading};

/// Write samples in a model's learned space
#[derive(Args)]
#[command(after_help = "Example:\n  nearfar transform table.nearfar table.csv -o embedded.npy")]
pub(crate) struct Transform {
    /// A model from `nearfar fit`
    model: PathBuf,

    /// The samples
    data: PathBuf,

    /// Where to write them: .npy, .csv, .mat or .parquet
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,

    #[command(flatten)]
    reading: Reading,
}

impl Transform {
    pub fn run(&self, console: &Console) -> Result<()> {
        check_output(&self.output, &[&self.model, &self.data])?;
        let model = nearfar_io::load_model(&self.model)?;
        let mut rows = 0;
        let mut columns = |Embedded { samples, labels, .. }| {
            rows += samples.rows();
            let names = |labels: Labels| {
                (0..labels.rows()).map(|row| labels.name(row).map(String::from)).collect()
            };
            (samples, labels.map(names))
        };
        let batches = self.reading.embedded(&self.data, &model, console)?;
        console.write(|| {
            nearfar_io::write_batches(&self.output, batches.map(|batch| batch.map(&mut columns)))
        })?;

        let (dimension, output) = (model.dimension(), self.output.display().to_string());
        let answer = json!({ "output": output, "rows": rows, "dimension": dimension });
        console.answer(&answer, || format!("wrote {rows} x {dimension} to {output}"))
    }
}
