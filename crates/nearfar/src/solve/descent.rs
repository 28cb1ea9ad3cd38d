//! Minimises a metric learner's loss on a working set of pairs that is rescanned now and then.

use faer::{Mat, Scale};

use super::lbfgs::{Curvature, add_scaled, inner};
use super::objective::{Candidates, Loss, Objective};
use crate::data::ColumnStatistics;
use crate::error::Result;
use crate::{Context, Samples};

/// The descent ends when this many steps together gain less than `TOLERANCE` of the loss.
const PATIENCE: usize = 4;
const TOLERANCE: f64 = 2e-4;

/// Steps between two scans: at first, and at most.
const FIRST_RUN: usize = 3;
const LONGEST_RUN: usize = 12;

/// A map with the objective's value and gradient there.
#[derive(Clone)]
struct Position {
    map: Mat<f64>,
    value: f64,
    gradient: Mat<f64>,
}

/// A linear map on its way down a loss. It can go on under another regularisation.
pub(crate) struct Descent<'a> {
    objective: Objective<'a>,
    /// Of each coordinate, as a share of their mean.
    variances: Vec<f64>,
    map: Mat<f64>,
    candidates: Candidates,
    /// The objective, summed over its terms, after each scan.
    pub history: Vec<f64>,
    pub steps: usize,
}

impl<'a> Descent<'a> {
    /// Starts from the first `dimensions` coordinates. Uncorrelated coordinates converge fastest.
    pub fn new(
        points: &'a Samples<'a>,
        loss: &'a dyn Loss,
        dimensions: usize,
        context: &Context,
    ) -> Result<Self> {
        let statistics = ColumnStatistics::of(points);
        let mean = statistics.radius().powi(2) / points.columns() as f64;
        let variances = statistics.deviation.iter().map(|d| d * d / mean).collect();

        let (objective, context) =
            (Objective { points, loss, regularization: 0.0 }, context.quiet());
        let mut map = Mat::identity(points.columns(), dimensions);
        let unit = loss.unit(&objective.embed(&map), &context)?;
        map *= Scale(1.0 / if unit > 1e-20 * mean { unit } else { mean }.sqrt());
        let candidates = loss.candidates(&objective.embed(&map), &context)?;
        Ok(Self { objective, variances, map, candidates, history: Vec::new(), steps: 0 })
    }

    pub fn map(&self) -> &Mat<f64> {
        &self.map
    }

    /// Whether the last scan had to leave out pairs that bear on the loss.
    pub fn truncated(&self) -> bool {
        self.candidates.truncated
    }

    /// Takes up to `steps` steps. It ends only on a map whose loss a full scan has confirmed.
    pub fn run(&mut self, regularization: f64, steps: usize, context: &Context) -> Result<()> {
        self.objective.regularization = regularization;
        let (task, quiet) = (context.task("learning the metric", steps), context.quiet());
        // Whitening suits the loss and the identity suits the penalty.
        let floor = 0.01 + regularization;
        let mut curvature =
            Curvature::new(self.variances.iter().map(|v| 1.0 / (v + floor)).collect());
        let mut confirmed = self.at(self.map.clone());
        self.record(&confirmed);

        let (mut taken, mut run, mut values) = (0, FIRST_RUN, vec![confirmed.value]);
        while taken < steps {
            let (mut position, mut settled) = (confirmed.clone(), false);
            for _ in 0..run.min(steps - taken) {
                taken += 1;
                task.advance(1)?;
                let Some(next) = self.step(&position, &mut curvature) else {
                    settled = true;
                    break;
                };
                position = next;
                values.push(position.value);
                settled = values
                    .iter()
                    .rev()
                    .nth(PATIENCE)
                    .is_some_and(|earlier| earlier - position.value <= TOLERANCE * earlier);
                if settled {
                    break;
                }
            }

            let fresh =
                self.objective.loss.candidates(&self.objective.embed(&position.map), &quiet)?;
            let stale = std::mem::replace(&mut self.candidates, fresh);
            let checked = self.at(position.map);
            let surprise = checked.value - position.value;
            if checked.value > confirmed.value {
                // The steps exploited missing pairs: go back, and keep those pairs in sight.
                self.candidates.include(&stale);
                confirmed = self.at(confirmed.map);
                (run, values) = (run.div_ceil(2), vec![confirmed.value]);
            } else {
                let trusted = surprise <= 0.25 * (confirmed.value - position.value);
                run = if trusted { LONGEST_RUN.min(run * 2) } else { run };
                values.iter_mut().for_each(|value| *value += surprise);
                confirmed = checked;
                self.record(&confirmed);
            }
            if settled && surprise <= TOLERANCE * confirmed.value {
                break;
            }
        }
        self.steps += taken;
        self.map = confirmed.map;
        Ok(())
    }

    fn at(&self, map: Mat<f64>) -> Position {
        let (value, gradient) = self.objective.evaluate(&map, &self.candidates);
        Position { map, value, gradient }
    }

    fn record(&mut self, position: &Position) {
        self.history.push(position.value * self.objective.loss.terms() as f64);
    }

    /// One quasi-Newton step with a backtracking line search; nothing if none lowers the loss.
    fn step(&self, from: &Position, curvature: &mut Curvature) -> Option<Position> {
        let direction = curvature.step(&from.gradient);
        let slope = inner(&direction, &from.gradient);
        let reach = self.spread(&from.map) / self.spread(&direction);
        if !(slope < 0.0 && reach.is_finite() && from.value > 1e-9) {
            return None;
        }
        // No step may move the points by more than half of their spread.
        let mut length = if curvature.is_empty() { 0.2 * reach } else { (0.5 * reach).min(1.0) };
        for _ in 0..10 {
            let mut map = from.map.clone();
            add_scaled(&mut map, length, &direction);
            let next = self.at(map);
            if next.value <= from.value + 1e-4 * length * slope {
                curvature.record(&next.map - &from.map, &next.gradient - &from.gradient);
                return Some(next);
            }
            let parabola = -slope * length / (2.0 * (next.value - from.value - slope * length));
            length *= parabola.max(0.1).min(0.5);
        }
        if curvature.is_empty() {
            return None;
        }
        curvature.forget();
        self.step(from, curvature)
    }

    /// How far a map moves the points, up to a common factor.
    fn spread(&self, map: &Mat<f64>) -> f64 {
        let rows = map.row_iter().zip(&self.variances);
        rows.map(|(row, variance)| variance * row.squared_norm_l2()).sum::<f64>().sqrt()
    }
}
