use std::path::PathBuf;

use clap::Args;
use serde_json::json;

use super::check_output;
use crate::Result;
use crate::console::Console;

/// Write a model's projection for other programs
#[derive(Args)]
#[command(after_help = "Example:\n  nearfar export table.nearfar -o projection.onnx")]
pub(crate) struct Export {
    /// A model whose stages are linear, perhaps with normalize at the end
    model: PathBuf,

    /// Where to write it: .onnx, .npz or .mat
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
}

impl Export {
    pub fn run(&self, console: &Console) -> Result<()> {
        check_output(&self.output, &[&self.model])?;
        let model = nearfar_io::load_model(&self.model)?;
        console.write(|| Ok(nearfar_io::export(&model, &self.output)?))?;
        let (features, dimension, output) =
            (model.layout().features, model.dimension(), self.output.display().to_string());
        let answer = json!({ "output": output, "features": features, "dimension": dimension });
        console.answer(&answer, || {
            format!("wrote the projection from {features} to {dimension} dimensions to {output}")
        })
    }
}
