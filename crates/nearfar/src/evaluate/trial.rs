//! Scores recipes on one split.

use super::recognition::Measured;
use super::{EvaluateOptions, Mistake, OpenSet, Trial, handicap};
use crate::context::Task;
use crate::error::{Error, Result};
use crate::maps::Map;
use crate::model::Calibration;
use crate::neighbors::votes_by_dimension;
use crate::recipe::{Leaf, fit_each};
use crate::stages::Training;
use crate::{Context, Dataset, Gallery, Labels, Match, Recipe};

/// The training error is measured on at most this many rows.
const MOST_TRAINING_PROBES: usize = 2000;

/// One recipe's result on one split.
pub(super) struct Score {
    pub accuracy: f64,
    /// The accuracy in the first 1, 2, ... dimensions; empty if they are in no order.
    pub curve: Vec<f64>,
    pub dimension: usize,
    pub training_error: f64,
    pub seconds: f64,
    pub mistakes: Vec<Mistake>,
    pub recognition: Option<Measured>,
    pub open_set: Option<OpenSet>,
    pub notes: Vec<String>,
    /// What a search among recipes chose.
    pub choice: Option<String>,
}

/// `rotated` stands in for the data in recipes that start with PCA.
pub(super) fn run(
    data: &Dataset,
    rotated: Option<&Dataset>,
    trial: &Trial,
    recipes: &[&Recipe],
    options: &EvaluateOptions,
    task: &Task,
    context: &Context,
) -> Result<Vec<Result<Score>>> {
    let labels = data.labels.as_ref().ok_or(Error::Cancelled)?;
    let mut scores: Vec<Result<Score>> = recipes.iter().map(|_| Err(Error::Cancelled)).collect();
    let (turned, plain): (Vec<usize>, Vec<usize>) =
        (0..recipes.len()).partition(|&n| rotated.is_some() && recipes[n].starts_with_pca());
    for (source, numbers) in
        [(data, plain)].into_iter().chain(rotated.map(|rotated| (rotated, turned)))
    {
        let mut train = source.select(&trial.train);
        let stream = trial
            .test
            .iter()
            .fold(0u64, |hash, &row| hash.wrapping_mul(31).wrapping_add(row as u64));
        train.labels = train.labels.map(|labels| handicap::apply(labels, options, stream, context));
        let probes =
            source.samples.select(&[&trial.test[..], &trial.strangers, &trial.enrolled].concat());
        for group in numbers.chunks(if options.share { recipes.len() } else { 1 }) {
            let mut training = Training::new(&train)?;
            training.features = data.samples.columns();
            let scorer = Scorer { labels, trial, training: &training, options, context };
            let recipes: Vec<&Recipe> = group.iter().map(|&number| recipes[number]).collect();
            fit_each(&recipes, &training, &probes, context, &mut |place, leaf| {
                scores[group[place]] = leaf.and_then(|leaf| scorer.score(leaf));
                task.advance(1)
            })?;
        }
    }
    Ok(scores)
}

struct Scorer<'a> {
    /// Of the whole data set.
    labels: &'a Labels,
    trial: &'a Trial,
    /// Before any stage.
    training: &'a Training<'a>,
    options: &'a EvaluateOptions,
    context: &'a Context,
}

impl Scorer<'_> {
    fn score(&self, leaf: &Leaf) -> Result<Score> {
        let Self { labels, trial, options, context, .. } = *self;
        let (tested, probed) = (trial.test.len(), trial.test.len() + trial.strangers.len());
        let (test, strangers) = (leaf.probes.slice(0..tested), leaf.probes.slice(tested..probed));

        let (samples, trained_labels) = leaf.training.gallery()?;
        let origins = &leaf.training.labelled()?.origins[..samples.rows()];
        let trained = Gallery::new(samples, trained_labels.into_owned());
        let enrolled = Gallery::new(
            leaf.probes.slice(probed..leaf.probes.rows()),
            labels.select(&trial.enrolled),
        );
        let (gallery, rows): (&Gallery, Vec<usize>) = match trial.enrolled.is_empty() {
            true => {
                (&trained, origins.iter().map(|&origin| trial.train[origin as usize]).collect())
            }
            false => (&enrolled, trial.enrolled.clone()),
        };
        let in_whole: Vec<usize> =
            gallery.labels().names().iter().filter_map(|name| labels.find(name)).collect();
        let classes: Vec<u32> =
            gallery.labels().codes().iter().map(|&class| in_whole[class as usize] as u32).collect();
        let truth: Vec<u32> = trial.test.iter().map(|&row| labels.codes()[row]).collect();

        let found: Vec<Match> =
            gallery.vote(&test, options.k, &|_, _| true, context)?.into_iter().flatten().collect();
        let right = |probe: usize| classes[found[probe].row] == truth[probe];
        let mistake = |probe: usize| Mistake {
            sample: trial.test[probe],
            nearest: rows[found[probe].row],
            predicted: in_whole[found[probe].class],
            distance: found[probe].distance,
        };
        let mistakes: Vec<Mistake> =
            (0..tested).filter(|&probe| !right(probe)).map(mistake).collect();
        let accuracy = (tested - mistakes.len()) as f64 / tested as f64;

        let mut curve = Vec::new();
        if leaf
            .fits()
            .flat_map(|fitted| &fitted.maps)
            .any(|map| matches!(map, Map::Linear(_) | Map::Placement(_)))
        {
            curve = votes_by_dimension(
                (gallery.samples(), &classes),
                (&test, &truth),
                None,
                options.k,
                context,
            )?;
            curve.iter_mut().for_each(|correct| *correct /= tested as f64);
            // The exact search has the last word on ties.
            curve[test.columns() - 1] = accuracy;
        }

        let measure_open_set = |rate| {
            Calibration::check(rate, self.training.labels()?)?;
            let calibration = Calibration::measure(
                rate,
                &leaf.chain().selected().parse()?,
                self.training,
                context,
            )?;
            let threshold = calibration.for_gallery(&trained).for_labels(gallery.labels());
            let intruders = gallery.vote(&strangers, options.k, &|_, _| true, context)?;
            let accepted =
                intruders.iter().flatten().filter(|found| found.distance <= threshold).count();
            let named = (0..tested)
                .filter(|&probe| right(probe) && found[probe].distance <= threshold)
                .count();
            Ok(OpenSet {
                false_accept: accepted as f64 / strangers.rows() as f64,
                named: named as f64 / tested as f64,
            })
        };
        let measure = || {
            Measured::new(
                (gallery.samples(), &classes),
                (&test, &truth),
                &strangers,
                labels.classes(),
                context,
            )
        };
        Ok(Score {
            accuracy,
            curve,
            dimension: test.columns(),
            training_error: self.training_error(&trained)?,
            seconds: leaf.seconds,
            recognition: options.recognition.then(measure).transpose()?,
            open_set: options.false_accept.map(measure_open_set).transpose()?,
            mistakes,
            notes: leaf.fits().flat_map(|fitted| fitted.notes.clone()).collect(),
            choice: leaf.fits().find_map(|fitted| Some(fitted.choice.clone()?.0)),
        })
    }

    /// The share of gallery rows that the others vote into a wrong class.
    fn training_error(&self, gallery: &Gallery) -> Result<f64> {
        let all = gallery.samples().rows();
        let rows: Vec<usize> = (0..all).step_by(all.div_ceil(MOST_TRAINING_PROBES)).collect();
        let probes = if rows.len() == all {
            gallery.samples().view()
        } else {
            gallery.samples().select(&rows)
        };
        let found = gallery.vote(
            &probes,
            self.options.k,
            &|probe, row| rows[probe] != row,
            self.context,
        )?;
        let wrong = rows
            .iter()
            .zip(found)
            .filter(|(row, found)| found.map(|found| found.class) != gallery.labels().class(**row));
        Ok(wrong.count() as f64 / rows.len() as f64)
    }
}
