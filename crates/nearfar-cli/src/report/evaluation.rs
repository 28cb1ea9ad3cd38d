//! An evaluation as a section of a report.

use nearfar::{
    Context, Dataset, EvaluateOptions, Evaluation, FitOptions, Labels, Model, Outcome, Protocol,
    Recipe,
};

use super::{Part, Section, Series, charts, curves, pictures, tables};
use crate::Result;
use crate::table::printable;

/// Recipes, the most accurate ones, that get a closer look.
const CLOSER_LOOKS: usize = 2;

const MOST_CLASSES_DRAWN: usize = 20;
const MOST_POINTS_OF_A_CLASS: usize = 100;
const MOST_DIRECTIONS: usize = 12;
const MOST_DUPLICATES_NAMED: usize = 12;

/// What was evaluated, and how.
pub struct Subject<'a> {
    /// All samples.
    pub data: &'a Dataset<'a>,
    /// A name for each.
    pub names: &'a [String],
    /// The protocols, of which there is at least one.
    pub protocols: &'a [Protocol],
    /// The options.
    pub options: &'a EvaluateOptions,
}

impl Subject<'_> {
    /// What the user should know: caveats, duplicates, failures and what the fits had to say.
    pub fn notes(&self, evaluation: &Evaluation) -> Vec<String> {
        let mut notes = evaluation.notes.clone();
        let named = |group: &Vec<usize>| {
            group
                .iter()
                .take(4)
                .map(|&row| self.names[row].as_str())
                .collect::<Vec<_>>()
                .join(" = ")
        };
        let duplicates: Vec<String> =
            evaluation.duplicates.iter().take(MOST_DUPLICATES_NAMED).map(named).collect();
        notes.extend(
            (!duplicates.is_empty())
                .then(|| format!("identical samples include {}", duplicates.join("; "))),
        );
        for outcome in &evaluation.results {
            let failure = outcome.failures.first().map(|first| {
                format!("{} failed on split {}: {}", outcome.recipe, first.split, first.message)
            });
            let choice = outcome.choices.iter().max_by_key(|(_, times)| **times);
            let choice = choice.map(|(recipe, times)| {
                format!(
                    "{} chose {recipe} on {times} of {} splits",
                    outcome.recipe,
                    outcome.per_split.len()
                )
            });
            for note in failure.into_iter().chain(choice).chain(outcome.notes.iter().cloned()) {
                if !notes.contains(&note) {
                    notes.push(note);
                }
            }
        }
        notes
    }

    /// The tables, and the plots that need no further fit.
    pub fn overview(&self, description: &str, evaluation: &Evaluation) -> Result<Section> {
        let setting = format!(
            "{description}. Splits: {}. Voting neighbours: {}.",
            tables::protocols(evaluation),
            self.options.k
        );
        let notes = self.notes(evaluation).into_iter().map(|note| format!("Note: {note}."));
        let caption = "Percent accuracy, as the mean ± deviation over the splits.";
        let mut parts = Vec::from_iter(
            tables::summary(evaluation).map(|table| Part::table("summary", caption, table)),
        );
        let results =
            Part::table("results", tables::RESULTS_KEY, tables::results(&evaluation.results));
        parts.push(Part { data: Some(tables::numbers(&evaluation.results)), ..results });
        parts.extend(
            tables::recognition(&evaluation.results)
                .map(|table| Part::table("recognition", tables::RECOGNITION_KEY, table)),
        );
        parts.extend(curves::all(evaluation)?);
        let paragraphs = [setting].into_iter().chain(notes).map(|text| printable(&text)).collect();
        Ok(Section { paragraphs, parts, ..Section::default() })
    }

    /// The overview, and a closer look at the best recipes under the first protocol.
    pub fn section(
        &self,
        description: &str,
        evaluation: &Evaluation,
        context: &Context,
    ) -> Result<Section> {
        let mut section = self.overview(description, evaluation)?;
        let Some(labels) = self.data.labels() else { return Ok(section) };
        let trial = self.protocols[0].trials(labels, self.options, context)?.remove(0);
        let (train, test) = (self.data.select(&trial.train), self.data.select(&trial.test));

        let mut shown = curves::representatives(tables::by_protocol(evaluation)[0]);
        let merit = |outcome: &Outcome| if outcome.by_dimension.is_empty() { 0.0 } else { 1.0 } + outcome.accuracy.unwrap_or(0.0);
        shown.sort_by(|a, b| merit(b).total_cmp(&merit(a)));
        for (number, outcome) in (1..).zip(shown.into_iter().take(CLOSER_LOOKS)) {
            let mut add = |name: &str, caption: &str, svg: Option<String>| {
                let (name, caption) =
                    (format!("{name}-{number}"), format!("{}: {caption}", outcome.recipe));
                section.parts.extend(svg.map(|svg| Part::figure(&name, caption, svg)));
            };
            let options = FitOptions { gallery: false, ..FitOptions::default() };
            let model = outcome.parsed.fit_with(&train, options, context)?;
            let caption =
                "the first split's test rows in the learned space, along their two principal axes.";
            add("embedding", caption, embedding(&model, &test, context)?);
            let caption = format!(
                "how often a class (row) was taken for another (column), over all splits of {}. It shows up to {MOST_CLASSES_DRAWN} classes, the most confused.",
                curves::setting(outcome)
            );
            add("confusions", &caption, confusions(outcome, labels)?);
            add(
                "directions",
                "the leading directions of the first split, as pictures.",
                directions(&model)?,
            );
            add(
                "mistakes",
                "the samples named wrongly most often, each followed by its nearest match.",
                self.mistakes(outcome, labels)?,
            );
        }
        Ok(section)
    }

    fn mistakes(&self, outcome: &Outcome, labels: &Labels) -> Result<Option<String>> {
        let picture = |row: usize, role: &str| {
            (self.data.samples().row(row), format!("{role} {}", labels.name(row).unwrap_or("")))
        };
        let pairs =
            outcome.mistakes.iter().take(9).flat_map(|found| {
                [picture(found.sample, "is"), picture(found.nearest, "taken for")]
            });
        let shape = self.data.layout().image.filter(|_| !outcome.mistakes.is_empty());
        shape.map(|shape| pictures::grid(shape, &pairs.collect::<Vec<_>>())).transpose()
    }
}

fn embedding(model: &Model, test: &Dataset, context: &Context) -> Result<Option<String>> {
    let embedded = Dataset::unlabelled(model.transform(test.samples(), context)?);
    let flatten: Recipe = format!("pca(n_components={})", model.dimension().min(2)).parse()?;
    // Test rows that all coincide have no axes to draw along.
    let (Ok(plane), Some(labels)) = (flatten.fit(&embedded, context), test.labels()) else {
        return Ok(None);
    };
    let flat = plane.transform(embedded.samples(), context)?;
    let point = |&row: &usize| (flat.row(row)[0], flat.row(row).get(1).copied().unwrap_or(0.0));
    let class = |(name, rows): (&String, &Vec<usize>)| Series {
        name: charts::shortened(name, 24),
        points: rows.iter().take(MOST_POINTS_OF_A_CLASS).map(point).collect(),
    };
    let classes: Vec<Series> =
        labels.names().iter().zip(labels.members()).take(MOST_CLASSES_DRAWN).map(class).collect();
    let x = match labels.names().len() {
        all if all > classes.len() => {
            format!("first axis (showing {} of {all} classes)", classes.len())
        }
        _ => "first axis".into(),
    };
    charts::scatter(&classes, &[], (&x, "second axis"), false).map(Some)
}

fn confusions(outcome: &Outcome, labels: &Labels) -> Result<Option<String>> {
    let mut classes: Vec<&str> = Vec::new();
    for name in outcome.confusions.iter().flat_map(|pair| [pair.label.as_str(), &pair.predicted]) {
        if classes.len() < MOST_CLASSES_DRAWN && !classes.contains(&name) {
            classes.push(name);
        }
    }
    classes.sort_by_key(|name| labels.find(name));
    let count = |row: usize, column: usize| {
        let pair = outcome
            .confusions
            .iter()
            .find(|pair| pair.label == classes[row] && pair.predicted == classes[column]);
        pair.map_or(0, |pair| pair.count)
    };
    (!classes.is_empty()).then(|| charts::confusions(&classes, count)).transpose()
}

fn directions(model: &Model) -> Result<Option<String>> {
    let Some((linear, shape)) = model.directions_as_pictures() else { return Ok(None) };
    let components = linear.components();
    let leading = (0..components.rows().min(MOST_DIRECTIONS))
        .map(|row| (components.row(row), (row + 1).to_string()));
    pictures::grid(shape, &leading.collect::<Vec<_>>()).map(Some)
}
