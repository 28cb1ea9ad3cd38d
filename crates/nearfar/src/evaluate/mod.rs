//! Compares recipes on the same splits.

mod duplicates;
mod handicap;
mod outcome;
mod plan;
mod protocol;
mod recognition;
mod statistics;
mod trial;

pub use outcome::{BestOnTest, Confusion, Failure, Mistake, OpenSet, Outcome};
pub use plan::Plan;
pub use protocol::{Protocol, Trial};
pub use recognition::Recognition;
use serde::Serialize;
pub use statistics::Comparison;

use crate::error::{Error, Result, ensure};
use crate::model::Calibration;
use crate::stages::{Supervised, Training};
use crate::{Context, Dataset, Recipe, Variant, parallel};

/// The recipes that are compared when none is named.
pub const DEFAULT_RECIPES: [&str; 7] =
    ["raw", "pca(energy=0.95)", "lda", "lsda", "lmmde", "lge_mmc", "ladp"];

/// How recipes are scored.
#[derive(Debug, Clone)]
pub struct EvaluateOptions {
    /// The neighbours that vote.
    pub k: usize,
    /// The figure that is best on test considers only multiples of this dimension.
    pub dimension_step: usize,
    /// Classes to keep out of training and gallery in each split, to play strangers. With a
    /// false-accept rate it defaults to a quarter of them, and otherwise to none.
    pub strangers: Option<usize>,
    /// Calibrate each fit to this false-accept rate, and measure the rates that result.
    pub false_accept: Option<f64>,
    /// Also measure ranks, recall and the ROC.
    pub recognition: bool,
    /// Let recipes share stages and neighbour lists. Turn it off to compare their fit times.
    pub share: bool,
    /// Hide the labels of all but this many training rows of each class.
    pub labelled_per_class: Option<usize>,
    /// Give this share of the training rows another class's label, at random.
    pub wrong_labels: f64,
}

impl Default for EvaluateOptions {
    fn default() -> Self {
        Self {
            k: 1,
            dimension_step: 1,
            strangers: None,
            false_accept: None,
            recognition: true,
            share: true,
            labelled_per_class: None,
            wrong_labels: 0.0,
        }
    }
}

impl EvaluateOptions {
    fn stranger_classes(&self, classes: usize) -> usize {
        self.strangers.or(self.false_accept.map(|_| classes.div_ceil(4))).unwrap_or(0)
    }
}

/// The results of [`evaluate`].
#[derive(Debug, Clone, Default, Serialize)]
pub struct Evaluation {
    /// For each protocol in turn, a row for each recipe and each value that it sweeps.
    pub results: Vec<Outcome>,
    /// What the user should know about the splits and the fits.
    pub notes: Vec<String>,
    /// Groups of rows, counted from 0, that are identical and fall on both sides of some split.
    pub duplicates: Vec<Vec<usize>>,
}

/// Fits every recipe on the training rows of every split, and scores it on the test rows.
/// `raw` is always among the results.
pub fn evaluate(
    data: &Dataset,
    recipes: &[Recipe],
    protocols: &[Protocol],
    options: &EvaluateOptions,
    context: &Context,
) -> Result<Evaluation> {
    let labels = data
        .labels()
        .ok_or_else(|| Error::Data("evaluation needs labels, and the samples have none".into()))?;
    let whole = Training::new(data)?;
    Supervised::check_classes(labels.names()).map_err(|error| error.within("evaluation"))?;
    ensure!(
        options.k > 0 && options.dimension_step > 0,
        Usage,
        "k and the dimension step must be at least 1"
    );
    if let Some(rate) = options.false_accept {
        ensure!(
            options.strangers != Some(0),
            Usage,
            "a false-accept rate is measured on strangers. Say how many classes play them"
        );
        Calibration::check(rate, labels)?;
    }

    let baseline = [Recipe::clone(&"raw".parse()?)]
        .into_iter()
        .filter(|_| !recipes.iter().any(Recipe::is_raw));
    let sources: Vec<Recipe> = baseline.chain(recipes.iter().cloned()).collect();
    let rows: Vec<(&Recipe, Variant)> = sources
        .iter()
        .flat_map(|source| source.variants().into_iter().map(move |variant| (source, variant)))
        .collect();
    let recipes: Vec<&Recipe> = rows.iter().map(|(_, variant)| &variant.recipe).collect();

    let plans = protocols.iter().map(|protocol| protocol.trials(labels, options, context));
    let plans: Vec<Vec<Trial>> = plans.collect::<Result<_>>()?;
    let all: Vec<&Trial> = plans.iter().flatten().collect();
    let task = context.task("evaluating", all.len() * recipes.len());
    // Wide samples are rotated into their own span once, so that no split's PCA sees more columns
    // than there are rows. Distances stay as they were, so a split learns nothing from its test rows.
    let wide = data.samples.columns() >= 2 * data.samples.rows() && all.len() >= 8;
    let space = (wide && options.share && recipes.iter().any(|recipe| recipe.starts_with_pca()))
        .then(|| whole.space(context).ok());
    let rotated = space.flatten().and_then(|space| space.independent_coordinates());
    let rotated = rotated.map(|samples| Dataset {
        samples: samples.view(),
        layout: Default::default(),
        labels: data.labels.clone(),
        hints: data.hints.clone(),
    });
    let scores = parallel::jobs(all.len(), |number| {
        trial::run(data, rotated.as_ref(), all[number], &recipes, options, &task, &context.quiet())
    })?;

    let (mut results, mut scores) = (Vec::new(), &scores[..]);
    for (protocol, trials) in protocols.iter().zip(&plans) {
        let own;
        (own, scores) = scores.split_at(trials.len());
        let summarise = |(number, (source, variant)): (usize, &(&Recipe, Variant))| {
            let scores: Vec<_> = own.iter().map(|trial| &trial[number]).collect();
            Outcome::new(source, variant, protocol, &scores, labels, options)
        };
        let mut outcomes: Vec<Outcome> = rows.iter().enumerate().map(summarise).collect();
        statistics::compare(
            &mut outcomes,
            recipes.iter().position(|recipe| recipe.is_raw()),
            trials,
        );
        results.extend(outcomes);
    }

    let duplicates = duplicates::straddling(&data.samples, &all);
    let mut notes: Vec<String> =
        protocols.iter().filter_map(|protocol| protocol.caveat(labels)).collect();
    if !duplicates.is_empty() {
        let groups = duplicates.len();
        notes.push(format!("{groups} group(s) of identical samples fall on both sides of a split, which flatters every recipe"));
    }
    Ok(Evaluation { results, notes, duplicates })
}
