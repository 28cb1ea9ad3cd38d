//! Metric learners for those who have only "same or different", or "closer than".

use rand::RngExt;
use rand::seq::{IndexedRandom, SliceRandom};

use super::{Holdout, Metric};
use crate::error::{Error, Result, ensure};
use crate::solve::{Candidates, Loss};
use crate::stages::{Training, parameters};
use crate::{Context, Pair, Samples, Triplet};

/// Triplets drawn for each sample when only labels are given.
const DRAWS: usize = 8;

parameters! {
    /// Learns a metric from pairs that are marked as the same or different.
    ///
    /// Given labels and no pairs, it draws pairs from them at random.
    pub struct Pairs {}
}

parameters! {
    /// Learns a metric from triplets in which the first sample is closer to the second than to the third.
    ///
    /// Given labels and no triplets, it draws triplets from them at random.
    pub struct Triplets {}
}

/// `anchor` should be nearer to `near` than to `far`. Where one is absent, a fixed distance stands in.
#[derive(Clone, Copy)]
struct Constraint {
    anchor: usize,
    near: Option<usize>,
    far: Option<usize>,
}

/// The squared distance that divides the same from the different.
const BOUNDARY: f64 = 2.0;

/// The weight of pulling near samples in, which keeps the scale from growing without end.
const PULL: f64 = 0.05;

impl Constraint {
    fn of_pair(&Pair { rows: [anchor, other], same }: &Pair) -> Self {
        Self { anchor, near: same.then_some(other), far: (!same).then_some(other) }
    }

    fn of_triplet(&[anchor, near, far]: &Triplet) -> Self {
        Self { anchor, near: Some(near), far: Some(far) }
    }

    fn others(&self) -> impl Iterator<Item = usize> + use<> {
        self.near.into_iter().chain(self.far)
    }

    fn holds(&self, embedded: &Samples) -> bool {
        let distance = |row: Option<usize>| {
            row.map_or(BOUNDARY, |row| embedded.squared_distance(row, &embedded.row(self.anchor)))
        };
        distance(self.near) < distance(self.far)
    }
}

/// A source of constraints. Each is a metric learner.
pub(crate) trait Constrained: Send + Sync {
    fn constraints(&self, data: &Training, context: &Context) -> Result<Constraints>;
}

pub(crate) struct Constraints(Vec<Constraint>);

impl Constrained for Pairs {
    fn constraints(&self, data: &Training, context: &Context) -> Result<Constraints> {
        let halves = |[anchor, near, far]: Triplet| {
            [Pair { rows: [anchor, near], same: true }, Pair { rows: [anchor, far], same: false }]
        };
        let pairs = match &data.hints.pairs {
            Some(pairs) => pairs.clone(),
            None => drawn(data, "pairs", context)?.into_iter().flat_map(halves).collect(),
        };
        let same = pairs.iter().filter(|pair| pair.same).count();
        ensure!(
            same > 0 && same < pairs.len(),
            Data,
            "it needs pairs of both kinds, and {same} of {} are the same",
            pairs.len()
        );
        Ok(Constraints(pairs.iter().map(Constraint::of_pair).collect()))
    }
}

impl Constrained for Triplets {
    fn constraints(&self, data: &Training, context: &Context) -> Result<Constraints> {
        let triplets =
            data.hints.triplets.clone().map_or_else(|| drawn(data, "triplets", context), Ok)?;
        ensure!(!triplets.is_empty(), Data, "there is no triplet among the training rows");
        Ok(Constraints(triplets.iter().map(Constraint::of_triplet).collect()))
    }
}

/// Random triplets of a sample, one of its kin and one of its rivals.
fn drawn(data: &Training, kind: &str, context: &Context) -> Result<Vec<Triplet>> {
    let labels = data.labels().map_err(|_| {
        Error::Data(format!("it needs {kind} or labels, and the samples have neither"))
    })?;
    let (mut order, mut random) = (data.shuffled(context), context.random(u64::MAX));
    order.retain(|&row| labels.class(row).is_some());
    let mut classes = vec![Vec::new(); labels.classes()];
    order.iter().for_each(|&row| classes[labels.codes()[row] as usize].push(row));
    let mut triplets = Vec::new();
    for &anchor in order.iter().cycle().take(DRAWS * order.len()) {
        let near = classes[labels.codes()[anchor] as usize]
            .choose(&mut random)
            .filter(|&&near| near != anchor);
        let far = (0..32)
            .map(|_| order[random.random_range(0..order.len())])
            .find(|&far| labels.class(far) != labels.class(anchor));
        triplets.extend(near.zip(far).map(|(&near, far)| [anchor, near, far]));
    }
    Ok(triplets)
}

impl<C: Constrained> Metric for C {
    fn loss<'a>(&self, data: &'a Training, context: &Context) -> Result<Box<dyn Loss + 'a>> {
        Ok(Box::new(Logistic::new(data.rows(), &self.constraints(data, context)?.0)))
    }

    fn needs_labels(&self) -> bool {
        false
    }

    /// A quarter of the constraints are held out, in place of rows.
    fn holdout(
        &self,
        data: &Training,
        context: &Context,
        search: &mut dyn FnMut(Holdout) -> Result<()>,
    ) -> Result<()> {
        let Constraints(mut constraints) = self.constraints(data, context)?;
        constraints.shuffle(&mut context.random(0));
        let (held, kept) = constraints.split_at(constraints.len() / 4);
        search(Holdout {
            kept: data,
            loss: &Logistic::new(data.rows(), kept),
            hits: &|embedded| Ok(held.iter().map(|c| c.holds(embedded)).collect()),
        })
    }
}

/// Σ ln(1 + exp(D(near) - D(far))), plus a slight pull on each near pair.
struct Logistic {
    by_anchor: Vec<Vec<Constraint>>,
}

impl Logistic {
    fn new(rows: usize, constraints: &[Constraint]) -> Self {
        let mut by_anchor = vec![Vec::new(); rows];
        constraints.iter().for_each(|constraint| by_anchor[constraint.anchor].push(*constraint));
        Self { by_anchor }
    }
}

impl Loss for Logistic {
    fn unit(&self, embedded: &Samples, _: &Context) -> Result<f64> {
        let lengths = |c: &Constraint| {
            c.others()
                .map(|row| embedded.squared_distance(row, &embedded.row(c.anchor)))
                .collect::<Vec<_>>()
        };
        let lengths: Vec<f64> = self.by_anchor.iter().flatten().flat_map(lengths).collect();
        Ok(lengths.iter().sum::<f64>() / lengths.len() as f64 / BOUNDARY)
    }

    fn candidates(&self, _: &Samples, _: &Context) -> Result<Candidates> {
        let list = |own: &Vec<Constraint>| {
            own.iter().flat_map(Constraint::others).map(|row| row as u32).collect()
        };
        Ok(Candidates { lists: self.by_anchor.iter().map(list).collect(), truncated: false })
    }

    fn sample(&self, row: usize, _: &[u32], distances: &mut [f64]) -> f64 {
        let (mut entries, mut loss) = (distances.iter_mut(), 0.0);
        for constraint in &self.by_anchor[row] {
            let [near, far] =
                [constraint.near, constraint.far].map(|other| other.and_then(|_| entries.next()));
            let excess = near.as_deref().unwrap_or(&BOUNDARY) - far.as_deref().unwrap_or(&BOUNDARY);
            let slope = 1.0 / (1.0 + (-excess).exp());
            loss += excess.max(0.0)
                + (-excess.abs()).exp().ln_1p()
                + PULL * near.as_deref().unwrap_or(&0.0);
            near.into_iter().for_each(|entry| *entry = slope + PULL);
            far.into_iter().for_each(|entry| *entry = -slope);
        }
        loss
    }

    fn terms(&self) -> usize {
        self.by_anchor.iter().map(Vec::len).sum()
    }
}
