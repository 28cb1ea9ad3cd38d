//! Seeded, stratified splits inside the training rows.

use rand::seq::SliceRandom;

use super::Training;
use crate::error::Result;
use crate::neighbors::{Search, Vote, Want};
use crate::{Context, Labels, Samples};

/// The samples that a class keeps in a sample of the rows, if it has that many.
const USEFUL_CLASS: usize = 20;

/// Rows to learn from and rows to judge by, counted from 0.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Split {
    /// The rows to learn from.
    pub train: Vec<usize>,
    /// The rows to judge by.
    pub test: Vec<usize>,
}

/// The fold of each row. Rows are dealt out class by class, in the order given, so that even
/// classes of two lose a sample in only some folds. A class of one is in no fold.
pub(crate) fn stratified_folds(
    labels: &Labels,
    order: &[usize],
    folds: usize,
) -> Vec<Option<usize>> {
    let mut places = vec![usize::MAX; labels.classes()];
    let mut classes: Vec<Vec<usize>> = Vec::new();
    for (&row, class) in order.iter().filter_map(|row| Some((row, labels.class(*row)?))) {
        if places[class] == usize::MAX {
            places[class] = classes.len();
            classes.push(Vec::new());
        }
        classes[places[class]].push(row);
    }
    let mut assigned = vec![None; labels.rows()];
    for (turn, row) in classes.into_iter().filter(|rows| rows.len() > 1).flatten().enumerate() {
        assigned[row] = Some(turn % folds);
    }
    assigned
}

impl Training<'_> {
    /// The original rows in a seeded order that follows from their values, not from their positions.
    pub fn shuffled(&self, context: &Context) -> Vec<usize> {
        let mean = &self.statistics().mean;
        let mut rows: Vec<(u64, usize)> = (0..self.originals)
            .map(|row| (self.samples.squared_distance(row, mean).to_bits(), row))
            .collect();
        rows.sort_unstable();
        rows.shuffle(&mut context.random(0));
        rows.into_iter().map(|(_, row)| row).collect()
    }

    /// Up to `count` original rows, ascending. Whole classes are passed over before any class is
    /// thinned below a useful size, and rows without kin come last.
    pub fn sample(&self, count: usize, context: &Context) -> Vec<usize> {
        let mut rows = self.shuffled(context);
        if let Some(labels) = &self.labels {
            let (mut shares, mut room) = (vec![None; labels.classes()], count);
            let mut turn = |row: usize| {
                let Some(class) = labels.class(row).filter(|_| labels.kin(row).len() > 1) else {
                    return 2;
                };
                let left = shares[class].get_or_insert_with(|| {
                    let share = room.min(USEFUL_CLASS).min(labels.kin(row).len());
                    room -= share;
                    share
                });
                left.checked_sub(1).map(|fewer| *left = fewer).map_or(1, |()| 0)
            };
            let mut turns: Vec<(u8, usize)> =
                rows.into_iter().map(|row| (turn(row), row)).collect();
            turns.sort_by_key(|(turn, _)| *turn);
            rows = turns.into_iter().map(|(_, row)| row).collect();
        }
        rows.truncate(count);
        rows.sort_unstable();
        rows
    }

    /// Up to `count` folds, each of which leaves two classes to train on; none if no class has two
    /// samples. Identical rows stay together. A mirrored copy trains wherever its original does, and
    /// is never tested.
    pub fn folds(&self, count: usize, context: &Context) -> Result<Vec<Split>> {
        let (labels, order) = (self.labels()?, self.shuffled(context));
        let mut assigned = stratified_folds(labels, &order, count);
        for (&row, first) in order.iter().zip(self.samples.first_twins(&order)) {
            assigned[row] = assigned[order[first]].filter(|_| labels.class(row).is_some());
        }
        let split = |fold| {
            let test: Vec<usize> =
                (0..self.originals).filter(|&row| assigned[row] == Some(fold)).collect();
            let mut held: Vec<u32> = test.iter().map(|&row| self.origins[row]).collect();
            held.sort_unstable();
            let train =
                (0..self.rows()).filter(|&row| held.binary_search(&self.origins[row]).is_err());
            Split { train: train.collect(), test }
        };
        let is_usable = |split: &Split| {
            let mut classes = split.train.iter().filter_map(|&row| labels.class(row));
            let first = classes.next();
            !split.test.is_empty() && classes.any(|class| Some(class) != first)
        };
        Ok((0..count).map(split).filter(is_usable).collect())
    }

    /// For each test row of a split, whether `k` neighbours among its training rows name its class,
    /// judged in `embedded`, which holds all rows.
    pub fn hits(
        &self,
        split: &Split,
        embedded: &Samples,
        k: usize,
        context: &Context,
    ) -> Result<Vec<bool>> {
        // More voters than a probe has kin would reward scattering the rival classes.
        let k = k.min(self.labels()?.largest_class() - 1).max(1);
        let (gallery, probes) = (embedded.select(&split.train), embedded.select(&split.test));
        let found = Search::new(&gallery, &probes, &|_| Want::nearest(k)).run(&context.quiet())?;
        let (classes, mut vote) = (self.labels()?.codes(), Vote::default());
        let hit = |(probe, &row): (usize, &usize)| {
            vote.winner(found.list(probe).map(|(other, _)| classes[split.train[other]]))
                == Some(classes[row])
        };
        Ok(split.test.iter().enumerate().map(hit).collect())
    }
}

/// Whether `challenger` is right on more of the same probes than `holder` by over `deviations`
/// standard deviations of the difference, were the two equally good (McNemar).
pub(crate) fn clearly_better(challenger: &[bool], holder: &[bool], deviations: f64) -> bool {
    let only = |a: &[bool], b: &[bool]| a.iter().zip(b).filter(|(a, b)| **a && !**b).count() as f64;
    let (wins, losses) = (only(challenger, holder), only(holder, challenger));
    wins - losses > deviations * (wins + losses).sqrt()
}
