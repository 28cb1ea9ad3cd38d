use rand::seq::SliceRandom;

use super::EvaluateOptions;
use crate::error::{Result, ensure};
use crate::stages::stratified_folds;
use crate::{Context, Labels, Split};

const MOST_SPLITS: usize = 10_000;

/// How samples are divided into training and test rows. Rows without a label always train.
#[derive(Debug, Clone)]
pub enum Protocol {
    /// Each class trains on some samples drawn at random, and is tested on the rest.
    Random {
        /// Training samples of each class. A class with no more than that is not tested.
        train_per_class: usize,
        /// How many times they are drawn.
        splits: usize,
    },
    /// Each class trains on this many of its first samples.
    First(usize),
    /// Stratified cross-validation with this many folds.
    Folds(usize),
    /// These splits.
    Given(Vec<Split>),
    /// Some classes, drawn at random, stay out of the fit, and are then enrolled and tested.
    UnseenClasses {
        /// How many classes.
        classes: usize,
        /// The samples of each that are enrolled; half of them by default.
        enrolled_per_class: Option<usize>,
        /// How many times they are drawn.
        splits: usize,
    },
}

/// The part that each row plays in one split. Each list is ascending.
#[derive(Debug, Clone, Default)]
pub struct Trial {
    /// Rows that the recipes are fitted on.
    pub train: Vec<usize>,
    /// Rows that form the gallery in place of the training rows, if any.
    pub enrolled: Vec<usize>,
    /// Probes of classes in the gallery.
    pub test: Vec<usize>,
    /// Probes of classes outside it.
    pub strangers: Vec<usize>,
}

impl Protocol {
    /// The splits, which depend only on the protocol, the labels and the seed.
    pub fn trials(
        &self,
        labels: &Labels,
        options: &EvaluateOptions,
        context: &Context,
    ) -> Result<Vec<Trial>> {
        let strangers = options.stranger_classes(labels.classes());
        let (classes, rows) = (labels.classes(), labels.rows());
        let unseen = if let Self::UnseenClasses { classes, .. } = self { *classes } else { 0 };
        let held = strangers.saturating_add(unseen);
        ensure!(
            held.saturating_add(2) <= classes,
            Data,
            "holding out {held} of {classes} classes leaves fewer than two to learn from"
        );
        let count = match self {
            Self::Random { splits, .. }
            | Self::UnseenClasses { splits, .. }
            | Self::Folds(splits) => *splits,
            Self::First(_) => 1,
            Self::Given(splits) => splits.len(),
        };
        ensure!(
            (1..=MOST_SPLITS).contains(&count),
            Usage,
            "there must be from 1 to {MOST_SPLITS} splits, not {count}"
        );
        self.check(labels)?;
        let trial = |number: usize| {
            let mut random = context.random(1 + number as u64);
            let mut order: Vec<usize> = (0..classes).collect();
            order.shuffle(&mut random);
            let (stranger_classes, unseen_classes) = order[..held].split_at(strangers);

            let mut trial = Trial::default();
            match self {
                Self::Given(splits) => {
                    (trial.train, trial.test) =
                        (splits[number].train.clone(), splits[number].test.clone())
                }
                Self::Folds(folds) => {
                    let mut order: Vec<usize> = (0..rows).collect();
                    order.shuffle(&mut context.random(1));
                    let assigned = stratified_folds(labels, &order, *folds);
                    (trial.test, trial.train) =
                        (0..rows).partition(|&row| assigned[row] == Some(number));
                }
                _ => {
                    trial.train.extend((0..rows).filter(|&row| labels.class(row).is_none()));
                    for (class, members) in labels.members().iter().enumerate() {
                        let mut members = members.clone();
                        if !matches!(self, Self::First(_)) {
                            members.shuffle(&mut random);
                        }
                        let (known, side) = match unseen_classes.contains(&class) {
                            true => (
                                self.train_per_class(labels).unwrap_or(members.len().div_ceil(2)),
                                &mut trial.enrolled,
                            ),
                            false if unseen > 0 => (members.len(), &mut trial.train),
                            false => (self.train_per_class(labels).unwrap_or(0), &mut trial.train),
                        };
                        side.extend(members.drain(..known.min(members.len())));
                        trial.test.extend(members);
                    }
                }
            }
            let is_stranger = |row: &usize| {
                labels.class(*row).is_some_and(|class| stranger_classes.contains(&class))
            };
            trial.strangers = (0..rows).filter(is_stranger).collect();
            trial.train.retain(|row| !is_stranger(row));
            trial.test.retain(|row| !is_stranger(row) && labels.class(*row).is_some());
            for rows in [&mut trial.train, &mut trial.enrolled, &mut trial.test] {
                rows.sort_unstable();
            }
            ensure!(
                !trial.test.is_empty(),
                Data,
                "split {} has no labelled sample left to test on",
                number + 1
            );
            Ok(trial)
        };
        (0..count).map(trial).collect()
    }

    fn check(&self, labels: &Labels) -> Result<()> {
        let (rows, largest) = (labels.rows(), labels.largest_class());
        match self {
            Self::Folds(folds) => ensure!(
                (2..=rows).contains(folds),
                Usage,
                "there must be from 2 to {rows} folds, not {folds}"
            ),
            Self::UnseenClasses { classes, .. } => {
                ensure!(*classes > 1, Usage, "at least 2 classes must be unseen")
            }
            Self::Given(splits) => {
                for (number, split) in (1..).zip(splits) {
                    let mut all = [&split.train[..], &split.test].concat();
                    all.sort_unstable();
                    let (last, twice) = (
                        all.last().map_or(0, |row| row + 1),
                        all.windows(2).find(|pair| pair[0] == pair[1]),
                    );
                    ensure!(
                        last <= rows,
                        Data,
                        "split {number} names row {last}, but there are only {rows}"
                    );
                    ensure!(
                        twice.is_none(),
                        Data,
                        "split {number} names row {} twice",
                        twice.map_or(0, |pair| pair[0] + 1)
                    );
                    ensure!(!split.train.is_empty(), Data, "split {number} has no training rows");
                }
                return Ok(());
            }
            _ => {}
        }
        if let Some(count) = self.train_per_class(labels) {
            ensure!(count > 0, Usage, "each class needs at least 1 training sample");
            ensure!(
                count < largest,
                Data,
                "{count} training samples a class leave none to test: the largest class has {largest}"
            );
        }
        Ok(())
    }

    /// The training samples of each class, if that is one number.
    pub(super) fn train_per_class(&self, labels: &Labels) -> Option<usize> {
        match self {
            Self::Random { train_per_class: count, .. } | Self::First(count) => Some(*count),
            Self::UnseenClasses { enrolled_per_class, .. } => *enrolled_per_class,
            Self::Folds(_) => None,
            Self::Given(splits) => {
                let trained: Vec<Labels> =
                    splits.iter().map(|split| labels.select(&split.train)).collect();
                let mut sizes = trained.iter().flat_map(|labels| labels.members()).map(Vec::len);
                sizes.next().filter(|&first| sizes.all(|size| size == first))
            }
        }
    }

    /// The protocol in a few words.
    pub fn describe(&self) -> String {
        match self {
            Self::Random { train_per_class, splits } => {
                format!("{train_per_class} per class, {splits} random splits")
            }
            Self::First(count) => format!("the first {count} per class"),
            Self::Folds(folds) => format!("{folds} stratified folds"),
            Self::Given(splits) if splits.len() == 1 => "a given test set".into(),
            Self::Given(splits) => format!("{} stored splits", splits.len()),
            Self::UnseenClasses { classes, splits, .. } => {
                format!("{classes} unseen classes, {splits} random splits")
            }
        }
    }

    /// Says so if some classes cannot be both learned and tested.
    pub(super) fn caveat(&self, labels: &Labels) -> Option<String> {
        if let Self::Given(splits) = self {
            let untrained = |split: &Split| {
                let trained = labels.select(&split.train);
                split
                    .test
                    .iter()
                    .filter_map(|&row| labels.name(row))
                    .find(|name| trained.find(name).is_none())
            };
            let name = splits.iter().find_map(untrained)?;
            return Some(format!(
                "some test classes, such as {name:?}, are not among the training rows, so all of their samples count as errors"
            ));
        }
        let untested = self.train_per_class(labels).unwrap_or(1);
        let classes = labels.members().iter().filter(|members| members.len() <= untested).count();
        (classes > 0).then(|| {
            format!(
                "{classes} class(es) of {untested} or fewer samples are trained on but never tested"
            )
        })
    }
}
