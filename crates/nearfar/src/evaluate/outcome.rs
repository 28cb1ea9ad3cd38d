//! One recipe's scores, summed up over the splits.

use std::collections::BTreeMap;

use serde::Serialize;

use super::statistics::{mean, standard_deviation};
use super::trial::Score;
use super::{Comparison, EvaluateOptions, Protocol, Recognition};
use crate::error::Result;
use crate::{Labels, Recipe, Variant, Varied};

/// Mistakes and confusions that an outcome lists.
const MOST_MISTAKES: usize = 12;
const MOST_CONFUSIONS: usize = 2000;

/// How one recipe did under one protocol. If it failed on any split, it has no means.
#[derive(Debug, Clone, Serialize)]
pub struct Outcome {
    /// The recipe as typed or, in a sweep, with this row's values.
    pub recipe: String,
    /// The training samples of each class, if that is one number.
    pub train_per_class: Option<usize>,
    /// The mean share of test rows named rightly. Nothing in it was chosen on them.
    pub accuracy: Option<f64>,
    /// The sample standard deviation over the splits; 0 for one split.
    pub std: Option<f64>,
    /// The accuracy on each split, or nothing where the recipe failed.
    pub per_split: Vec<Option<f64>>,
    /// The papers' optimistic figure.
    pub best_on_test: Option<BestOnTest>,
    /// The recipe of this row, ready to fit.
    #[serde(skip)]
    pub parsed: Recipe,
    /// The protocol in words.
    pub protocol: String,
    /// The recipe as typed, ranges and all.
    pub source: String,
    /// This row's values of the swept parameters.
    pub varied: Vec<Varied>,
    /// The mean dimension of the models.
    pub dimension: Option<f64>,
    /// The mean leave-one-out error among the training rows.
    pub training_error: Option<f64>,
    /// The mean time of a fit.
    pub fit_seconds: Option<f64>,
    /// The difference from `raw`, given two or more splits.
    pub versus_raw: Option<Comparison>,
    /// The difference from the row with the best accuracy, likewise.
    pub versus_best: Option<Comparison>,
    /// The splits on which it failed.
    pub failures: Vec<Failure>,
    /// What its first fit had to say.
    pub notes: Vec<String>,
    /// How often `auto` or `tune` chose each recipe.
    pub choices: BTreeMap<String, usize>,
    /// The mean accuracy in the first 1, 2, ... dimensions; empty if they are in no order.
    pub by_dimension: Vec<f64>,
    /// Ranks, recall and the ROC, if they were asked for.
    pub recognition: Option<Recognition>,
    /// The rates under a calibrated threshold, if one was asked for.
    pub open_set: Option<OpenSet>,
    /// The commonest confusions over all splits, commonest first.
    pub confusions: Vec<Confusion>,
    /// The samples that were named wrongly most often, and then by the nearest wrong match.
    pub mistakes: Vec<Mistake>,
}

/// The best mean accuracy over a model's leading dimensions. The test rows chose it.
#[derive(Debug, Clone, Copy, Serialize)]
pub struct BestOnTest {
    /// That accuracy.
    pub accuracy: f64,
    /// The fewest dimensions that reach it.
    pub dimension: usize,
}

/// A split on which a recipe could not be fitted.
#[derive(Debug, Clone, Serialize)]
pub struct Failure {
    /// Counted from 1.
    pub split: usize,
    /// Why.
    pub message: String,
}

/// Rates under a threshold that saw only training rows.
#[derive(Debug, Clone, Copy, Serialize)]
pub struct OpenSet {
    /// The share of strangers that were accepted.
    pub false_accept: f64,
    /// The share of test rows that were accepted and named rightly.
    pub named: f64,
}

/// How often one class was taken for another.
#[derive(Debug, Clone, Serialize)]
pub struct Confusion {
    /// The true class.
    pub label: String,
    /// The class that was predicted.
    pub predicted: String,
    /// How often.
    pub count: usize,
}

/// A test row that was named wrongly.
#[derive(Debug, Clone, Copy, Serialize)]
pub struct Mistake {
    /// Its row in the data set, counted from 0.
    pub sample: usize,
    /// The row of the nearest member of the class that it was given.
    pub nearest: usize,
    /// That class, as a position in the label names.
    pub predicted: usize,
    /// The distance between them in the learned space.
    pub distance: f64,
}

impl Outcome {
    pub(super) fn new(
        source: &Recipe,
        variant: &Variant,
        protocol: &Protocol,
        splits: &[&Result<Score>],
        labels: &Labels,
        options: &EvaluateOptions,
    ) -> Self {
        let failure = |(split, score): (usize, &&Result<Score>)| {
            Some(Failure { split, message: score.as_ref().err()?.to_string() })
        };
        let failures: Vec<Failure> = (1..).zip(splits).filter_map(failure).collect();
        let scores: Vec<&Score> = splits
            .iter()
            .filter_map(|score| score.as_ref().ok())
            .filter(|_| failures.is_empty())
            .collect();
        let average = |field: &dyn Fn(&Score) -> Option<f64>| {
            mean(&scores.iter().filter_map(|score| field(score)).collect::<Vec<_>>())
        };
        let accuracies: Vec<f64> = scores.iter().map(|score| score.accuracy).collect();

        let widest = scores.iter().map(|score| score.dimension).max().unwrap_or(0);
        let ordered = scores.iter().any(|score| !score.curve.is_empty());
        let at = |place: usize| {
            average(&|score| Some(score.curve.get(place).copied().unwrap_or(score.accuracy)))
        };
        let by_dimension: Vec<f64> = (0..widest).filter(|_| ordered).filter_map(at).collect();
        let steps = (1..)
            .zip(&by_dimension)
            .filter(|(dimension, _)| dimension % options.dimension_step == 0);
        let best_on_test = steps
            .map(|(dimension, &accuracy)| BestOnTest { accuracy, dimension })
            .chain(mean(&accuracies).map(|accuracy| BestOnTest { accuracy, dimension: widest }))
            .reduce(|best, next| if next.accuracy > best.accuracy + 1e-12 { next } else { best });

        let rates = average(&|score| Some(score.open_set?.false_accept))
            .zip(average(&|score| Some(score.open_set?.named)));
        let mistakes: Vec<Mistake> =
            scores.iter().flat_map(|score| score.mistakes.iter().copied()).collect();
        Self {
            recipe: variant.recipe.text().into(),
            train_per_class: protocol.train_per_class(labels),
            accuracy: mean(&accuracies),
            std: standard_deviation(&accuracies),
            per_split: splits.iter().map(|score| Some(score.as_ref().ok()?.accuracy)).collect(),
            best_on_test,
            parsed: variant.recipe.clone(),
            protocol: protocol.describe(),
            source: source.text().into(),
            varied: variant.varied.clone(),
            dimension: average(&|score| Some(score.dimension as f64)),
            training_error: average(&|score| Some(score.training_error)),
            fit_seconds: average(&|score| Some(score.seconds)),
            versus_raw: None,
            versus_best: None,
            failures,
            notes: scores.first().map_or(Vec::new(), |score| score.notes.clone()),
            choices: counted(scores.iter().filter_map(|score| score.choice.clone())),
            by_dimension,
            recognition: Recognition::mean(
                &scores.iter().filter_map(|score| score.recognition.as_ref()).collect::<Vec<_>>(),
            ),
            open_set: rates.map(|(false_accept, named)| OpenSet { false_accept, named }),
            confusions: confusions(&mistakes, labels),
            mistakes: worst(mistakes),
        }
    }
}

fn counted<T: Ord>(items: impl Iterator<Item = T>) -> BTreeMap<T, usize> {
    let mut counts = BTreeMap::new();
    items.for_each(|item| *counts.entry(item).or_default() += 1);
    counts
}

fn confusions(mistakes: &[Mistake], labels: &Labels) -> Vec<Confusion> {
    let pairs =
        mistakes.iter().map(|mistake| (labels.codes()[mistake.sample], mistake.predicted as u32));
    let mut pairs: Vec<_> = counted(pairs).into_iter().collect();
    pairs.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
    let name = |class: u32| labels.names()[class as usize].clone();
    let confusion = |((truth, predicted), count)| Confusion {
        label: name(truth),
        predicted: name(predicted),
        count,
    };
    pairs.into_iter().take(MOST_CONFUSIONS).map(confusion).collect()
}

fn worst(mut mistakes: Vec<Mistake>) -> Vec<Mistake> {
    mistakes.sort_unstable_by_key(|mistake| {
        (mistake.sample, mistake.distance.to_bits(), mistake.nearest)
    });
    let mut samples: Vec<&[Mistake]> = mistakes.chunk_by(|a, b| a.sample == b.sample).collect();
    samples.sort_by_key(|times| (std::cmp::Reverse(times.len()), times[0].distance.to_bits()));
    samples.into_iter().take(MOST_MISTAKES).map(|times| times[0]).collect()
}
