//! Recipes compared on one data set, beside the published figures.

use std::path::PathBuf;

use nearfar::{EvaluateOptions, Evaluation, Labels, Outcome, Plan, Protocol, Recipe};
use serde::Deserialize;
use serde_json::json;

use super::{Finding, Scope};
use crate::console::Console;
use crate::error::InFile;
use crate::input::{self, Reading};
use crate::report::tables::{duration, headline, optimistic, or_blank, percent};
use crate::report::{Part, Section, Subject};
use crate::table::{Table, printable};
use crate::{Error, Result};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Experiment {
    pub name: String,
    title: String,
    data: PathBuf,
    /// What the data file must hold, for someone who has to bring it.
    #[serde(default)]
    needs: String,
    image_shape: Option<String>,
    #[serde(default)]
    train_per_class: Vec<usize>,
    splits: Option<usize>,
    #[serde(default)]
    first: bool,
    folds: Option<usize>,
    split_files: Option<PathBuf>,
    k: Option<usize>,
    /// What `{d}` stands for in a second fit of each recipe, which gives the figure that is best on
    /// test and the curve against dimension. In the first fit it is `auto`.
    dimensions: Option<usize>,
    dimension_step: Option<usize>,
    labelled_per_class: Option<usize>,
    #[serde(default)]
    wrong_labels: f64,
    /// Show error in place of accuracy, as the paper does.
    #[serde(default)]
    error: bool,
    /// Fit each recipe on its own, so that fit times compare.
    #[serde(default)]
    timing: bool,
    /// Stages that go in front of every method.
    before: Option<String>,
    methods: Vec<Method>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Method {
    name: String,
    recipe: String,
    /// The paper's percentage at each training size.
    #[serde(default)]
    published: Vec<f64>,
}

/// One row of the table.
struct Row<'a> {
    method: String,
    outcome: &'a Outcome,
    published: Option<f64>,
}

impl Experiment {
    pub fn run(&self, scope: Scope, console: &Console) -> Result<Finding> {
        let (root, path) = (scope.root, scope.root.join(&self.data));
        let mut needed =
            [Some(path.clone()), self.split_files.as_ref().map(|folder| root.join(folder))]
                .into_iter()
                .flatten();
        if let Some(absent) = needed.find(|path| !path.exists()) {
            let missing = format!("Not run: it needs {}. {}", absent.display(), self.needs)
                .trim_end()
                .to_owned();
            console.say(format!("{}: {missing}", self.name));
            return Ok(self.finding(
                self.published_only(),
                Section { paragraphs: vec![missing.clone()], ..Section::default() },
                Some(missing),
            ));
        }
        let image_shape = self
            .image_shape
            .as_deref()
            .map(input::parse_shape)
            .transpose()
            .map_err(Error::Failed)?;
        let input = Reading { image_shape, ..Reading::default() }.read(&path, None, console)?;
        let labels = input.labels(&path)?;
        let protocols = self.protocols(scope, labels)?;
        let (k, dimension_step) = (self.k.unwrap_or(1), self.dimension_step.unwrap_or(1));
        let options = EvaluateOptions {
            k,
            dimension_step,
            recognition: false,
            share: !self.timing,
            labelled_per_class: self.labelled_per_class,
            wrong_labels: self.wrong_labels,
            ..Default::default()
        };

        let (mut whole, mut sources) = (Evaluation::default(), Vec::new());
        for (place, protocol) in protocols.iter().enumerate() {
            let evaluate = |dimensions: &str| {
                let recipes = self.recipes(
                    self.train_per_class.get(place).copied(),
                    labels.names().len(),
                    dimensions,
                )?;
                let protocol = std::slice::from_ref(protocol);
                let evaluation =
                    nearfar::evaluate(&input.data, &recipes, protocol, &options, &console.context);
                evaluation.in_file(&path).map(|evaluation| (recipes, evaluation))
            };
            let (recipes, mut evaluation) = evaluate("auto")?;
            if let Some(dimensions) = self.dimensions {
                for (outcome, wide) in
                    evaluation.results.iter_mut().zip(evaluate(&dimensions.to_string())?.1.results)
                {
                    (outcome.best_on_test, outcome.by_dimension) =
                        (wide.best_on_test, wide.by_dimension);
                }
            }
            let method = |outcome: &Outcome| {
                recipes.iter().position(|recipe| recipe.text() == outcome.source)
            };
            sources.extend(evaluation.results.iter().map(|outcome| (place, method(outcome))));
            whole =
                Evaluation { results: [whole.results, evaluation.results].concat(), ..evaluation };
        }
        let rows: Vec<Row> = whole
            .results
            .iter()
            .zip(sources)
            .map(|(outcome, (size, method))| self.row(outcome, size, method))
            .collect();

        let subject = Subject {
            data: &input.data,
            names: &input.names,
            protocols: &protocols,
            options: &options,
        };
        console.note_all(subject.notes(&whole));
        // The page calls each method by its name, since its recipe may change with the training size.
        let named = rows
            .iter()
            .map(|row| Outcome { recipe: row.method.clone(), ..row.outcome.clone() })
            .collect();
        let named = Evaluation {
            results: named,
            notes: whole.notes.clone(),
            duplicates: whole.duplicates.clone(),
        };
        let mut section = match scope.draws_plots {
            true => subject.section(&input.description, &named, &console.context)?,
            false => subject.overview(&input.description, &named)?,
        };
        let recipes: Vec<String> = self
            .methods
            .iter()
            .map(|method| format!("{} is {}", method.name, method.recipe))
            .collect();
        let before = or_blank(self.before.as_ref(), |before| format!(", each after {before}"));
        section.paragraphs.push(printable(&format!("Recipes{before}: {}.", recipes.join("; "))));
        let result = |row: &Row| {
            let mut result = json!(row.outcome);
            (result["method"], result["published"]) = (json!(row.method), json!(row.published));
            result
        };
        Ok(Finding {
            results: rows.iter().map(result).collect(),
            ..self.finding(self.table(&rows), section, None)
        })
    }

    fn protocols(
        &self,
        Scope { root, most_splits, .. }: Scope,
        labels: &Labels,
    ) -> Result<Vec<Protocol>> {
        let splits = self.splits.map(|splits| splits.min(most_splits.unwrap_or(splits)));
        if let Some(folder) = &self.split_files {
            return crate::splits::stored_splits(
                &root.join(folder),
                &self.train_per_class,
                splits.or(most_splits),
            );
        }
        let train_per_class = self.train_per_class.clone();
        Ok(Plan {
            train_per_class,
            splits,
            first: self.first,
            folds: self.folds,
            unseen_classes: None,
        }
        .protocols(labels)?)
    }

    /// The recipes for `size` training samples in each of `classes` classes.
    fn recipes(
        &self,
        size: Option<usize>,
        classes: usize,
        dimensions: &str,
    ) -> Result<Vec<Recipe>> {
        let recipe = |method: &Method| {
            let mut text = self
                .before
                .iter()
                .fold(method.recipe.clone(), |recipe, before| format!("{before}+{recipe}"));
            text = text
                .replace("{c-1}", &classes.saturating_sub(1).to_string())
                .replace("{d}", dimensions);
            text = text.replace(",n_components=auto)", ")").replace("(n_components=auto)", "");
            if let Some(kin) = size.map(|size| size.saturating_sub(1)) {
                text = text
                    .replace("{l-1}", &kin.to_string())
                    .replace("{(l-1)c}", &kin.saturating_mul(classes).to_string());
            }
            text.parse()
                .map_err(|cause| Error::failed(format!("experiment {}: {cause}", self.name)))
        };
        self.methods.iter().map(recipe).collect()
    }

    fn row<'a>(&self, outcome: &'a Outcome, size: usize, method: Option<usize>) -> Row<'a> {
        let method = method.map(|method| &self.methods[method]);
        let name = method.map_or(&outcome.recipe, |method| &method.name).clone();
        let name = outcome
            .varied
            .iter()
            .fold(name, |name, varied| format!("{name}, {}={}", varied.parameter, varied.value));
        Row {
            method: name,
            outcome,
            published: method.and_then(|method| method.published.get(size).copied()),
        }
    }

    fn measure(&self) -> &str {
        if self.error { "error" } else { "accuracy" }
    }

    fn table(&self, rows: &[Row]) -> Table {
        let convert = |accuracy: f64| if self.error { 1.0 - accuracy } else { accuracy };
        let header = [
            "method",
            "per class",
            "paper",
            self.measure(),
            "best on test",
            "training error",
            "fit time",
        ];
        let mut table = Table::new(header, 1);
        for Row { method, outcome, published } in rows {
            table.push([
                method.clone(),
                or_blank(outcome.train_per_class, |size| size.to_string()),
                or_blank(*published, |figure| format!("{figure:.2}")),
                headline(outcome, convert),
                optimistic(outcome, convert),
                or_blank(outcome.training_error, percent),
                or_blank(outcome.fit_seconds.filter(|_| self.timing), duration),
            ]);
        }
        table.without_empty_columns()
    }

    fn published_only(&self) -> Table {
        let mut table = Table::new(["method", "per class", "paper"], 1);
        for (place, size) in self.train_per_class.iter().enumerate() {
            for (method, figure) in self
                .methods
                .iter()
                .filter_map(|method| Some((method, method.published.get(place)?)))
            {
                table.push([method.name.clone(), size.to_string(), format!("{figure:.2}")]);
            }
        }
        table.without_empty_columns()
    }

    fn finding(&self, table: Table, mut section: Section, missing: Option<String>) -> Finding {
        let caption = format!(
            "Percent {}. The papers pick the dimension on the test rows, so compare theirs with \"best on test\", which is optimistic{}.",
            self.measure(),
            or_blank(self.dimensions, |most| format!(
                " but looks at no more than {most} dimensions"
            ))
        );
        if !table.text().trim().is_empty() {
            section.parts.insert(0, Part::table("paper", caption, table.clone()));
        }
        (section.name, section.title) = (self.name.clone(), self.title.clone());
        Finding { name: self.name.clone(), missing, results: Vec::new(), table, section }
    }
}
