use std::path::PathBuf;

use clap::Args;
use nearfar::{Dataset, FitOptions, Model, Recipe, Tally};

use super::{check_output, inspect};
use crate::Result;
use crate::console::Console;
use crate::error::InFile;
use crate::input::{Named, Reading};
use crate::supervision::Supervision;

/// A model under such a name would pass for what it is not, or replace someone's data.
const OTHER_FORMATS: [&str; 9] =
    ["onnx", "npz", "npy", "mat", "csv", "tsv", "xlsx", "parquet", "arff"];

/// Learn a model from labelled samples
#[derive(Args)]
#[command(after_help = "Example:
  nearfar fit faces/ -o faces.nearfar --false-accept 0.05
  nearfar fit table.csv -r 'pca(energy=0.98)+lsda+lmnn' -o table.nearfar")]
pub(crate) struct Fit {
    /// A folder of photos, a table or an array
    data: PathBuf,

    /// The stages to fit; a range or list in it is tuned. See `nearfar stages`
    #[arg(short, long, default_value = "auto")]
    recipe: String,

    /// Where to write the model
    #[arg(short, long, value_name = "MODEL")]
    output: PathBuf,

    /// Answer "unknown" for strangers, accepting at most this share of them
    #[arg(long, value_name = "RATE")]
    false_accept: Option<f64>,

    /// Keep no samples in the model; it can transform, but not predict until some are enrolled
    #[arg(long)]
    no_gallery: bool,

    /// More samples, without labels, that help to shape the space
    #[arg(long, value_name = "DATA")]
    unlabelled: Option<PathBuf>,

    #[command(flatten)]
    supervision: Supervision,

    #[command(flatten)]
    reading: Reading,
}

impl Fit {
    pub fn run(&self, console: &Console) -> Result<()> {
        let recipe: Recipe = self.recipe.parse()?;
        let inputs = [Some(&self.data), self.unlabelled.as_ref(), self.reading.labels.as_ref()];
        check_output(
            &self.output,
            &inputs.into_iter().flatten().map(PathBuf::as_path).collect::<Vec<_>>(),
        )?;

        let extension =
            self.output.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        if OTHER_FORMATS.contains(&extension.as_str()) {
            let advice =
                "Name it .nearfar; `nearfar export` and `nearfar transform` write other formats";
            return Err(crate::Error::Usage(format!(
                "{}: a model is not a .{extension} file. {advice}",
                self.output.display()
            )));
        }

        let model = self.fit(&recipe, console)?;
        console.write(|| Ok(nearfar_io::save_model(&model, &self.output)?))?;
        console.note_all(&model.summary().notes);
        console.say(format!("wrote {}", self.output.display()));
        inspect::show_model(&model, false, console)
    }

    /// Sparse, in batches or whole, as the recipe and the memory allow.
    fn fit(&self, recipe: &Recipe, console: &Console) -> Result<Model> {
        let plain =
            self.false_accept.is_none() && self.unlabelled.is_none() && self.supervision.is_empty();
        if plain
            && recipe.takes_sparse()
            && let Some((samples, labels)) = self.reading.sparse(&self.data, None, console)?
        {
            return recipe
                .fit_sparse(&samples, labels.as_ref(), !self.no_gallery, &console.context)
                .in_file(&self.data);
        }
        // A fit holds the samples, and about as much again for its gallery and its work.
        let bytes = self.reading.bytes_to_hold(&self.data)?;
        let room = console.context.check_memory(2 * bytes, "a fit on all of its samples at once");
        if recipe.streams() && plain && bytes > 0 && (self.no_gallery || room.is_err()) {
            return self.fit_in_batches(recipe, console);
        }
        let advice = "pca, lda, mmc and rca can read it in batches";
        room.map_err(|cause| nearfar_io::Error::new(&self.data, format!("{cause}. {advice}")))?;
        self.fit_whole(recipe, console)
    }

    fn fit_whole(&self, recipe: &Recipe, console: &Console) -> Result<Model> {
        let mut input = self.reading.read(&self.data, None, console)?;
        if recipe.needs_labels() || self.false_accept.is_some() {
            input.labels(&self.data)?;
        }
        input.data = self.supervision.add_to(input.data)?;
        if let Some(path) = &self.unlabelled {
            let reading = Reading { label_column: None, ..self.reading.with_labels(None) };
            let more = reading.read(path, Some(input.data.layout()), console)?;
            let data = Dataset::unlabelled(more.data.samples().clone());
            input.append(Named { data, ..more }, path)?;
        }

        let options = FitOptions { gallery: !self.no_gallery, false_accept: self.false_accept };
        let model = recipe.fit_with(&input.data, options, &console.context).in_file(&self.data)?;
        let left_out: Vec<&str> =
            model.summary().left_out.iter().map(|&row| input.names[row].as_str()).collect();
        if !left_out.is_empty() {
            console.say(format!("left out: {}", left_out.join(", ")));
        }
        Ok(model)
    }

    fn fit_in_batches(&self, recipe: &Recipe, console: &Console) -> Result<Model> {
        let mut tally = Tally::default();
        for batch in self.reading.batches(&self.data, None, console)? {
            tally.add(&batch?.data, &console.context).in_file(&self.data)?;
        }
        console.say(format!("note: read {} rows in one pass, so the model has no gallery. `nearfar enroll` adds one", tally.rows()));
        recipe.fit_tally(&tally, &console.context).in_file(&self.data)
    }
}
