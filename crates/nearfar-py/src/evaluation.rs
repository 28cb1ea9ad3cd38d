use std::path::PathBuf;

use nearfar::{Context, EvaluateOptions, Plan, Protocol, Recipe, Split};
use nearfar_cli::report::{self, Report, Subject};
use pyo3::prelude::*;

use crate::Outcome;
use crate::arrays::Matrix;
use crate::data::Data;
use crate::job::Job;

/// The keyword arguments of `nearfar.evaluate`.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Request {
    recipes: Vec<String>,
    train_per_class: Vec<usize>,
    splits: Option<usize>,
    first: bool,
    folds: Option<usize>,
    unseen_classes: Option<usize>,
    given: Option<Vec<(Vec<usize>, Vec<usize>)>>,
    k: usize,
    strangers: Option<usize>,
    false_accept: Option<f64>,
    recognition: bool,
}

#[pyclass(frozen, module = "nearfar._core")]
pub struct Evaluation {
    evaluation: nearfar::Evaluation,
    protocols: Vec<Protocol>,
    options: EvaluateOptions,
}

#[pymethods]
impl Evaluation {
    #[new]
    fn new(
        python: Python,
        samples: Matrix,
        data: &Data,
        request: Request,
        job: &Job,
    ) -> PyResult<Self> {
        let Request {
            recipes, train_per_class, splits, first, folds, unseen_classes, given, ..
        } = request;
        let Request { k, strangers, false_accept, recognition, .. } = request;
        let (samples, plan) =
            (samples.samples()?, Plan { train_per_class, splits, first, folds, unseen_classes });
        job.run(python, |context| {
            let recipes: Vec<Recipe> =
                recipes.iter().map(|text| text.parse()).collect::<Result<_, _>>()?;
            let data = data.dataset(samples)?;
            let protocols = match given {
                Some(given) => vec![Protocol::Given(
                    given.into_iter().map(|(train, test)| Split { train, test }).collect(),
                )],
                None => plan.protocols(data.labels().ok_or("evaluation needs labels")?)?,
            };
            let options =
                EvaluateOptions { k, strangers, false_accept, recognition, ..Default::default() };
            Ok(Self {
                evaluation: nearfar::evaluate(&data, &recipes, &protocols, &options, context)?,
                protocols,
                options,
            })
        })
    }

    fn json(&self) -> String {
        serde_json::json!(self.evaluation).to_string()
    }

    fn text(&self) -> String {
        report::as_text(&self.evaluation)
    }

    /// The tables and plots, to show inside a notebook.
    fn html(&self, python: Python, samples: Matrix, data: &Data, job: &Job) -> PyResult<String> {
        let samples = samples.samples()?;
        job.run(python, |context| {
            Ok(self.report(&data.dataset(samples)?, "", false, context)?.html(false)?)
        })
    }

    fn write(
        &self,
        python: Python,
        folder: PathBuf,
        call: &str,
        samples: Matrix,
        data: &Data,
        job: &Job,
    ) -> PyResult<()> {
        let samples = samples.samples()?;
        job.run(python, |context| {
            Report::check_folder(&folder)?;
            Ok(self
                .report(&data.dataset(samples)?, call, true, context)?
                .write(&folder, &self.evaluation)?)
        })
    }
}

impl Evaluation {
    fn report(
        &self,
        data: &nearfar::Dataset,
        call: &str,
        in_full: bool,
        context: &Context,
    ) -> Outcome<Report> {
        let (rows, columns) = (data.samples().rows(), data.samples().columns());
        let names: Vec<String> = (0..rows).map(|row| format!("X[{row}]")).collect();
        let subject =
            Subject { data, names: &names, protocols: &self.protocols, options: &self.options };
        let (description, mut report) = (
            format!("{rows} samples x {columns} features"),
            Report::new("Evaluation".into(), call, context),
        );
        report.sections.push(match in_full {
            true => subject.section(&description, &self.evaluation, context)?,
            false => subject.overview(&description, &self.evaluation)?,
        });
        Ok(report)
    }
}
