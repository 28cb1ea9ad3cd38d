//! The distance beyond which a probe is refused.
//!
//! Whole classes are held out of the fit in turn and play strangers. That shows how near a stranger
//! comes to classes that the fit saw, and to classes that it did not, which is how those enrolled
//! later behave. A gallery n times as large can accept at most n times as many strangers, so the
//! threshold for any gallery follows from those two distributions.

use serde::{Deserialize, Serialize};

use super::Gallery;
use crate::data::ColumnStatistics;
use crate::error::{Error, Result, ensure};
use crate::recipe::fit_each;
use crate::stages::Training;
use crate::{Context, Labels, Recipe, parallel};

const FOLDS: usize = 5;

/// Few classes make few pairs, so a small set is dealt into folds several times.
const DEALS: usize = 3;
const SMALL_SET: usize = 5000;

const FEWEST_CLASSES: usize = 6;

/// The strangers that the rate must let through, among those there are, for it to be measurable.
const FEWEST_ACCEPTED: f64 = 2.0;

/// Strangers measured in one fold, at most.
const MOST_STRANGERS: usize = 5000;

/// Points of a distribution that a model keeps.
const MOST_POINTS: usize = 200;

/// The distribution of a stranger's distance to the nearest of some classes.
#[derive(Debug, Clone, Serialize, Deserialize)]
struct Approach {
    /// How many classes that was.
    classes: f64,
    /// Ascending distances, each with the share of strangers that came at least as near.
    points: Vec<(f64, f64)>,
    /// Below the first point, that share falls as this power of the distance.
    power: f64,
}

impl Approach {
    /// Strangers come in classes of `class_size`.
    fn new(mut distances: Vec<f64>, classes: f64, class_size: f64) -> Self {
        distances.iter_mut().for_each(|distance| *distance = distance.max(1e-12));
        distances.sort_by(f64::total_cmp);
        let count = distances.len();
        // Nearer than any stranger came, a power law takes over. Its slope (Hill's estimator) is that
        // of the nearest fifth: one close pair of classes cannot sway it, and it errs toward too many
        // strangers, since the slope steepens further in.
        let fitted = (count / 5).max(5).min(count - 1);
        let spread: f64 =
            distances[..fitted].iter().map(|distance| (distances[fitted] / distance).ln()).sum();
        let rank = |step: usize| {
            ((count as f64).powf(step as f64 / MOST_POINTS as f64) as usize).clamp(1, count)
        };
        let mut ranks: Vec<usize> = (0..=MOST_POINTS).map(rank).collect();
        ranks.dedup();
        // Strangers of one class come near together, so the few nearest stand for more.
        let share = |rank: usize| ((rank as f64 + class_size / 4.0) / count as f64).min(1.0);
        let points = ranks.into_iter().map(|rank| (distances[rank - 1], share(rank))).collect();
        Self { classes, points, power: ((fitted - 1).max(1) as f64 / spread).min(1e3) }
    }

    /// A bound on the share of strangers within `distance` of any of that many classes.
    fn accepted(&self, distance: f64, classes: f64) -> f64 {
        let share = match self.points.partition_point(|point| point.0 < distance) {
            0 => self.points[0].1 * (distance / self.points[0].0).powf(self.power),
            next => self.points.get(next).map_or(1.0, |&(far, more)| {
                let (near, fewer) = self.points[next - 1];
                fewer + (more - fewer) * (distance - near) / (far - near)
            }),
        };
        share * classes / self.classes
    }
}

/// How near strangers come, in units of the training rows' radius.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Calibration {
    rate: f64,
    to_trained: Approach,
    to_enrolled: Approach,
}

impl Calibration {
    pub fn check(rate: f64, labels: &Labels) -> Result<()> {
        ensure!(
            rate > 0.0 && rate < 1.0,
            Usage,
            "the false-accept rate is {rate}, but must lie between 0 and 1"
        );
        let (classes, rows) =
            (labels.classes(), labels.labelled_rows().len().min(FOLDS * MOST_STRANGERS));
        ensure!(
            classes >= FEWEST_CLASSES,
            Data,
            "a false-accept rate needs at least {FEWEST_CLASSES} classes, so that some can play strangers, and there are {classes}"
        );
        ensure!(
            rate * rows as f64 >= FEWEST_ACCEPTED,
            Data,
            "{rows} training samples cannot support a false-accept rate of {rate}. Add samples or classes, or ask for {:.2e} or more",
            FEWEST_ACCEPTED * 1.005 / rows as f64
        );
        Ok(())
    }

    pub fn measure(rate: f64, recipe: &Recipe, data: &Training, context: &Context) -> Result<Self> {
        let labels = data.labels()?;
        let folds = FOLDS.min(labels.classes() / 2);
        let rounds = folds * if data.rows() <= SMALL_SET { DEALS } else { 1 };
        let task = context.task("measuring strangers", rounds);
        let measured = parallel::jobs(rounds, |round| {
            let order = data.shuffled(&context.reseeded((round / folds) as u64));
            let (mut fold_of, mut dealt) = (vec![None; labels.classes()], 0..);
            for class in order.iter().filter_map(|&row| labels.class(row)) {
                fold_of[class].get_or_insert_with(|| dealt.next().unwrap_or(0) % folds);
            }
            let held = |row: &usize| {
                labels.class(*row).is_some_and(|class| fold_of[class] == Some(round % folds))
            };
            let kept: Vec<usize> = (0..data.rows()).filter(|row| !held(row)).collect();
            let strangers: Vec<usize> = order.iter().copied().filter(held).collect();
            let distances = approaches(
                recipe,
                &data.select(&kept),
                &data.select(&strangers),
                &context.quiet(),
            )?;
            task.advance(1).map(|()| distances)
        })?;
        let (to_trained, to_enrolled): (Vec<_>, Vec<_>) = measured.into_iter().unzip();
        let (classes, rows) =
            (labels.classes() as f64, labels.labelled_rows().len().min(folds * MOST_STRANGERS));
        let approach = |distances: Vec<Vec<f64>>, others: f64| {
            Approach::new(distances.concat(), others, rows as f64 / classes)
        };
        let held = classes / folds as f64;
        Ok(Self {
            rate,
            to_trained: approach(to_trained, classes - held),
            to_enrolled: approach(to_enrolled, held - 1.0),
        })
    }

    /// Ties the calibration to the gallery of the final fit.
    pub fn for_gallery(self, gallery: &Gallery) -> Threshold {
        let labels = gallery.labels();
        let trained =
            labels.names().iter().cloned().zip(labels.members().iter().map(Vec::len)).collect();
        let class_size = labels.rows() as f64 / labels.classes() as f64;
        Threshold {
            calibration: self,
            radius: ColumnStatistics::of(gallery.samples()).radius(),
            trained,
            class_size,
        }
    }
}

/// Each stranger's distance to the nearest training row, and to the nearest other stranger class.
fn approaches(
    recipe: &Recipe,
    training: &Training,
    strangers: &Training,
    context: &Context,
) -> Result<(Vec<f64>, Vec<f64>)> {
    let mut result = Err(Error::Cancelled);
    fit_each(&[recipe], training, &strangers.samples, context, &mut |_, leaf| {
        let (leaf, labels) = (leaf?, strangers.labels()?);
        let (samples, trained) = leaf.training.gallery()?;
        let radius = ColumnStatistics::of(&samples).radius();
        let probes = leaf.probes.slice(0..strangers.rows().min(MOST_STRANGERS));
        let distances = |gallery: Gallery, allowed: &(dyn Fn(usize, usize) -> bool + Sync)| {
            Ok(gallery
                .vote(&probes, 1, allowed, context)?
                .iter()
                .flatten()
                .map(|found| found.distance / radius)
                .collect())
        };
        let to_trained = distances(Gallery::new(samples, trained.into_owned()), &|_, _| true)?;
        let other_class = |probe, row| labels.class(probe) != labels.class(row);
        result = Ok((
            to_trained,
            distances(Gallery::new(leaf.probes.view(), labels.clone()), &other_class)?,
        ));
        Ok(())
    })?;
    result
}

/// A calibration with what it needs to know of the model that it belongs to.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Threshold {
    #[serde(flatten)]
    calibration: Calibration,
    radius: f64,
    /// The classes that the fit saw, with their sizes then, and the mean of those sizes.
    trained: std::collections::BTreeMap<String, usize>,
    class_size: f64,
}

impl Threshold {
    pub fn rate(&self) -> f64 {
        self.calibration.rate
    }

    /// The threshold for a gallery with these labels. A class that has grown counts for more.
    pub fn for_labels(&self, labels: &Labels) -> f64 {
        let (mut trained, mut enrolled) = (0.0, 0.0);
        for (name, members) in labels.names().iter().zip(labels.members()) {
            let seen = self.trained.get(name).copied().unwrap_or(0);
            let added = members.len().saturating_sub(seen) as f64 / self.class_size;
            trained += f64::from(seen > 0);
            enrolled += if seen > 0 { added } else { added.max(1.0) };
        }
        // Fewer classes than were measured accept no more strangers, but not provably fewer.
        let at_least = |classes: f64, measured: &Approach| {
            if classes > 0.0 { classes.max(measured.classes) } else { 0.0 }
        };
        self.solve(at_least(trained, &self.calibration.to_trained), enrolled)
    }

    /// The threshold for one sample against one class that the fit did not see.
    pub fn for_pair(&self) -> f64 {
        self.solve(0.0, 1.0)
    }

    /// A removed class leaves no name behind.
    pub fn forget_all_but(&mut self, names: &[String]) {
        let names: std::collections::HashSet<&String> = names.iter().collect();
        self.trained.retain(|name, _| names.contains(name));
    }

    pub fn is_sound(&self) -> bool {
        let sound = |approach: &Approach| {
            approach.classes > 0.0 && approach.points.first().is_some_and(|point| point.0 > 0.0)
        };
        self.class_size > 0.0
            && sound(&self.calibration.to_trained)
            && sound(&self.calibration.to_enrolled)
    }

    /// The largest distance at which the bound on accepted strangers is within the rate.
    fn solve(&self, trained: f64, enrolled: f64) -> f64 {
        let Calibration { rate, to_trained, to_enrolled } = &self.calibration;
        let farthest = |approach: &Approach| approach.points.last().map_or(0.0, |point| point.0);
        let (mut low, mut high) = (0.0, farthest(to_trained).max(farthest(to_enrolled)));
        for _ in 0..40 {
            let middle = (low + high) / 2.0;
            let accepted =
                to_trained.accepted(middle, trained) + to_enrolled.accepted(middle, enrolled);
            if accepted <= *rate { low = middle } else { high = middle }
        }
        low * self.radius
    }
}
