use std::path::PathBuf;

use clap::Args;
use nearfar::{EvaluateOptions, Protocol, Recipe, Split};

use super::positive;
use crate::console::Console;
use crate::error::InFile;
use crate::input::{Named, Reading};
use crate::report::{Report, Subject, tables};
use crate::supervision::Supervision;
use crate::{Error, Result};

/// Compare recipes on the same splits; raw is always among them
///
/// Without any option about splits, it cross-validates with 5 stratified folds.
#[derive(Args)]
#[command(after_help = "Example:
  nearfar evaluate faces/ --train-per-class 2,3,4 --splits 50
  nearfar evaluate table.csv -r lda -r 'lmmde(k=1..10)' --report report/")]
pub(crate) struct Evaluate {
    /// A folder of photos, a table or an array
    data: PathBuf,

    /// A recipe to score; repeat it for several. A range or list in it gives a row for each value
    #[arg(short, long, default_values = nearfar::DEFAULT_RECIPES)]
    recipe: Vec<String>,

    /// Neighbours that vote
    #[arg(short, default_value_t = 1, value_parser = positive)]
    k: usize,

    /// Write a page of tables and plots, and its parts, into this folder
    #[arg(long, value_name = "DIR")]
    report: Option<PathBuf>,

    /// Classes to keep out of each split's training rows, to play strangers [default: a quarter with --false-accept]
    #[arg(long, value_name = "N", value_parser = positive)]
    strangers: Option<usize>,

    /// Measure the rates of a threshold that is set to accept this share of strangers
    #[arg(long, value_name = "RATE")]
    false_accept: Option<f64>,

    #[command(flatten)]
    supervision: Supervision,

    #[command(flatten)]
    splitting: Splitting,

    #[command(flatten)]
    reading: Reading,
}

#[derive(Args)]
#[command(next_help_heading = "Splits")]
struct Splitting {
    /// Training samples of each class, drawn at random; the rest are tested
    #[arg(long, value_name = "N,N", value_delimiter = ',', value_parser = positive)]
    train_per_class: Vec<usize>,

    /// How many random splits, or how many of the stored ones [default: 10, or all stored]
    #[arg(long, value_name = "N", value_parser = positive)]
    splits: Option<usize>,

    /// Train on each class's first samples, in place of random ones
    #[arg(long, group = "protocol", conflicts_with = "splits")]
    first: bool,

    /// Stored splits: a folder of 1.mat, 2.mat, ..., or a folder of such folders named 2Train, ...
    #[arg(long, value_name = "DIR", group = "protocol")]
    split_files: Option<PathBuf>,

    /// Cross-validate with this many stratified folds
    #[arg(long, value_name = "N", group = "protocol", conflicts_with_all = ["splits", "train_per_class"])]
    folds: Option<usize>,

    /// Train on all of DATA, and test on this
    #[arg(long, value_name = "DATA", group = "protocol", conflicts_with_all = ["splits", "train_per_class"])]
    test: Option<PathBuf>,

    /// The labels of the test set, if they are in a file of their own
    #[arg(long, value_name = "FILE", requires = "test")]
    test_labels: Option<PathBuf>,

    /// Keep this many classes out of the fit, then enroll --train-per-class of each and test the rest
    #[arg(long, value_name = "N", group = "protocol")]
    unseen_classes: Option<usize>,
}

impl Evaluate {
    pub fn run(&self, console: &Console) -> Result<()> {
        let recipes: Vec<Recipe> =
            self.recipe.iter().map(|text| text.parse()).collect::<Result<_, _>>()?;
        self.report.as_deref().map(Report::check_folder).transpose()?;
        let mut input = self.reading.read(&self.data, None, console)?;
        input.labels(&self.data)?;
        input.data = self.supervision.add_to(input.data)?;
        let protocols = self.protocols(&mut input, console)?;
        let options = EvaluateOptions {
            k: self.k,
            strangers: self.strangers,
            false_accept: self.false_accept,
            ..Default::default()
        };

        let evaluation =
            nearfar::evaluate(&input.data, &recipes, &protocols, &options, &console.context)
                .in_file(&self.data)?;
        let subject = Subject {
            data: &input.data,
            names: &input.names,
            protocols: &protocols,
            options: &options,
        };
        console.note_all(subject.notes(&evaluation));
        console.answer(&evaluation, || tables::as_text(&evaluation))?;

        if let Some(folder) = &self.report {
            let mut report = Report::new(
                format!("Evaluation of {}", self.data.display()),
                &console.command_line,
                &console.context,
            );
            report.sections.push(subject.section(
                &input.description,
                &evaluation,
                &console.context,
            )?);
            report.publish(folder, &evaluation, console)?;
        }
        if evaluation.results.iter().all(|outcome| !outcome.failures.is_empty()) {
            return Err(Error::failed(
                "every recipe failed, raw among them. The notes above say why",
            ));
        }
        Ok(())
    }

    /// With a test set, its samples are appended to the input.
    fn protocols(&self, input: &mut Named, console: &Console) -> Result<Vec<Protocol>> {
        let Splitting { train_per_class, splits, first, folds, unseen_classes, .. } =
            &self.splitting;
        if let Some(path) = &self.splitting.test {
            let reading = self.reading.with_labels(self.splitting.test_labels.clone());
            let test = reading.read(path, Some(input.data.layout()), console)?;
            if test.data.labels().is_none() {
                return Err(Error::failed(format!(
                    "{}: found no labels. Give them with --test-labels",
                    path.display()
                )));
            }
            let train = input.names.len();
            input.append(test, path)?;
            return Ok(vec![Protocol::Given(vec![Split {
                train: (0..train).collect(),
                test: (train..input.names.len()).collect(),
            }])]);
        }
        if let Some(folder) = &self.splitting.split_files {
            return crate::splits::stored_splits(folder, train_per_class, *splits);
        }
        let (train_per_class, splits, unseen_classes) =
            (train_per_class.clone(), *splits, *unseen_classes);
        let plan =
            nearfar::Plan { train_per_class, splits, first: *first, folds: *folds, unseen_classes };
        Ok(plan.protocols(input.labels(&self.data)?)?)
    }
}
