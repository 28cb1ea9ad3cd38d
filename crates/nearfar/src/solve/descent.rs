//! Minimises a metric learner's loss on a working set of pairs that is rescanned now and then.

use faer::{Mat, Scale};

use super::lbfgs::{Curvature, add_scaled, inner};
use super::objective::Candidates;
use crate::error::Result;
use crate::{Context, linalg};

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

/// A loss as a function of the map L, wherever its samples are.
pub(crate) trait Surface {
    /// The squared distance after the map that the first step should see as 1.
    fn unit(&self, map: &Mat<f64>, context: &Context) -> Result<f64>;

    /// The pairs that bear on the loss at this map, and those that soon may.
    fn candidates(&self, map: &Mat<f64>, context: &Context) -> Result<Candidates>;

    /// The loss on those pairs, summed, and its gradient.
    fn loss(&self, map: &Mat<f64>, candidates: &Candidates) -> Result<(f64, Mat<f64>)>;

    /// The number of terms that the loss is averaged over before it is regularised.
    fn terms(&self) -> usize;
}

/// The mean loss plus λ‖M/m - I‖²/q, where M = L'L has q rows and m = tr(M)/q; and its gradient.
pub(super) fn regularized(
    surface: &dyn Surface,
    map: &Mat<f64>,
    candidates: &Candidates,
    regularization: f64,
) -> Result<(f64, Mat<f64>)> {
    let ((loss, gradient), share) =
        (surface.loss(map, candidates)?, 1.0 / surface.terms().max(1) as f64);
    let mut gradient = gradient * Scale(share);
    if regularization == 0.0 {
        return Ok((share * loss, gradient));
    }
    // The penalty is λ(q‖M‖²/tr(M)² - 1).
    let metric = linalg::gram(map.as_ref());
    let (trace, size) = (linalg::trace(&metric), metric.squared_norm_l2());
    let weight = regularization * map.ncols() as f64 / (trace * trace);
    add_scaled(&mut gradient, 4.0 * weight, &linalg::multiply(map.as_ref(), metric.as_ref()));
    add_scaled(&mut gradient, -4.0 * weight * size / trace, map);
    Ok((share * loss + weight * size - regularization, gradient))
}

/// A linear map on its way down a loss. It can go on under another regularisation.
#[derive(Clone)]
pub(crate) struct Descent<'a> {
    surface: &'a dyn Surface,
    regularization: f64,
    /// Of each coordinate, as a share of their mean.
    variances: Vec<f64>,
    map: Mat<f64>,
    candidates: Candidates,
    /// The objective, summed over its terms, after each scan.
    pub history: Vec<f64>,
    pub steps: usize,
}

impl<'a> Descent<'a> {
    /// Starts from the first `dimensions` of some uncorrelated coordinates with these variances.
    pub fn new(
        surface: &'a dyn Surface,
        variances: &[f64],
        dimensions: usize,
        context: &Context,
    ) -> Result<Self> {
        let (mean, context) =
            (variances.iter().sum::<f64>() / variances.len() as f64, context.quiet());
        let mut map = Mat::identity(variances.len(), dimensions);
        let unit = surface.unit(&map, &context)?;
        map *= Scale(1.0 / if unit > 1e-20 * mean { unit } else { mean }.sqrt());
        let (candidates, variances) =
            (surface.candidates(&map, &context)?, variances.iter().map(|v| v / mean).collect());
        Ok(Self {
            surface,
            regularization: 0.0,
            variances,
            map,
            candidates,
            history: Vec::new(),
            steps: 0,
        })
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
        self.regularization = regularization;
        let (task, quiet) = (context.task("learning the metric", steps), context.quiet());
        // Whitening suits the loss and the identity suits the penalty.
        let floor = 0.01 + regularization;
        let mut curvature =
            Curvature::new(self.variances.iter().map(|v| 1.0 / (v + floor)).collect());
        let mut confirmed = self.at(self.map.clone())?;
        self.record(&confirmed);

        let (mut taken, mut run, mut values) = (0, FIRST_RUN, vec![confirmed.value]);
        while taken < steps {
            let (mut position, mut settled) = (confirmed.clone(), false);
            for _ in 0..run.min(steps - taken) {
                taken += 1;
                task.advance(1)?;
                let Some(next) = self.step(&position, &mut curvature)? else {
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

            let fresh = self.surface.candidates(&position.map, &quiet)?;
            let stale = std::mem::replace(&mut self.candidates, fresh);
            let checked = self.at(position.map)?;
            let surprise = checked.value - position.value;
            if checked.value > confirmed.value {
                // The steps exploited missing pairs: go back, and keep those pairs in sight.
                self.candidates.include(&stale);
                confirmed = self.at(confirmed.map)?;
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

    fn at(&self, map: Mat<f64>) -> Result<Position> {
        let (value, gradient) =
            regularized(self.surface, &map, &self.candidates, self.regularization)?;
        Ok(Position { map, value, gradient })
    }

    fn record(&mut self, position: &Position) {
        self.history.push(position.value * self.surface.terms() as f64);
    }

    /// One quasi-Newton step with a backtracking line search; nothing if none lowers the loss.
    fn step(&self, from: &Position, curvature: &mut Curvature) -> Result<Option<Position>> {
        let direction = curvature.step(&from.gradient);
        let slope = inner(&direction, &from.gradient);
        let reach = self.spread(&from.map) / self.spread(&direction);
        if !(slope < 0.0 && reach.is_finite() && from.value > 1e-9) {
            return Ok(None);
        }
        // No step may move the points by more than half of their spread.
        let mut length = if curvature.is_empty() { 0.2 * reach } else { (0.5 * reach).min(1.0) };
        for _ in 0..10 {
            let mut map = from.map.clone();
            add_scaled(&mut map, length, &direction);
            let next = self.at(map)?;
            if next.value <= from.value + 1e-4 * length * slope {
                curvature.record(&next.map - &from.map, &next.gradient - &from.gradient);
                return Ok(Some(next));
            }
            let parabola = -slope * length / (2.0 * (next.value - from.value - slope * length));
            length *= if parabola > 0.1 { parabola.min(0.5) } else { 0.1 };
        }
        if curvature.is_empty() {
            return Ok(None);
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
