//! From a stated loss to a fitted metric: the part that all metric learners share.

use faer::Mat;

use crate::error::{Result, ensure};
use crate::linalg::{self, Eigen};
use crate::maps::{self, Linear};
use crate::solve::{Descent, Loss, Objective, Surface};
use crate::stages::exactness::SAMPLE_ROWS;
use crate::stages::spectral::{Pca, check_components, note_shortfall};
use crate::stages::{Exactness, Fitted, Method, Training, clearly_better, parameters};
use crate::{Context, Samples, Value};

/// Unless more dimensions are asked for, the metric is learned on at most this many principal axes.
pub(super) const MOST_AXES: usize = 200;

/// The steps that validation gives each regularisation, and those that reach a loss's minimum.
const STEPS_ON_TRIAL: usize = 10;
const STEPS_TO_CONVERGE: usize = 100;

/// A few hundred held-out rows seldom tell good settings apart, so leaving the usual one takes a
/// lead of this many standard deviations.
pub(super) const DOUBT: f64 = 1.5;

/// A method that learns a linear map by minimising a loss on the distances after it.
pub(crate) trait Metric: Send + Sync {
    fn loss<'a>(&self, data: &'a Training, context: &Context) -> Result<Box<dyn Loss + 'a>>;

    /// The neighbours that vote when a regularisation is validated.
    fn voters(&self) -> usize {
        1
    }

    fn regularizations(&self, _: &Training) -> Regularizations {
        Regularizations { stronger: &[10.0, 1.0], usual: 0.01, weaker: &[0.0] }
    }

    /// The steps that suit it on most data.
    fn usual_steps(&self) -> usize {
        STEPS_TO_CONVERGE
    }

    /// The rows that it learns from when there are too many.
    fn sample_rows(&self) -> usize {
        SAMPLE_ROWS
    }

    fn needs_labels(&self) -> bool {
        true
    }

    /// Holds part of the supervision out, and runs `search` on that, unless nothing can be held out.
    fn holdout(
        &self,
        data: &Training,
        context: &Context,
        search: &mut dyn FnMut(Holdout) -> Result<()>,
    ) -> Result<()> {
        let Some(split) = data.folds(4, context)?.into_iter().next() else { return Ok(()) };
        let part = data.select(&split.train);
        let hits = |embedded: &Samples| data.hits(&split, embedded, self.voters(), context);
        search(Holdout { kept: &part, loss: &*self.loss(&part, context)?, hits: &hits })
    }
}

/// The regularisations that validation tries, strongest first.
pub(crate) struct Regularizations {
    pub stronger: &'static [f64],
    /// The one that suits the size of the loss on most such data.
    pub usual: f64,
    pub weaker: &'static [f64],
}

/// A loss that some of the supervision was kept from.
pub(crate) struct Holdout<'a> {
    /// The rows that the loss is on.
    pub kept: &'a Training<'a>,
    pub loss: &'a dyn Loss,
    /// Which of the held-out cases an embedding of all rows gets right.
    pub hits: &'a dyn Fn(&Samples) -> Result<Vec<bool>>,
}

parameters! {
    pub struct Optimiser {
        /// Dimensions to keep. auto keeps all in which the data varies, up to 200 principal axes.
        n_components: Option<usize> = None, in 1..;
        /// Weight of the penalty on the metric's distance from a sphere. auto picks among a few on
        /// held-out training rows.
        regularization: Option<f64> = None, in 0.0..;
        /// The most steps that the optimiser takes. auto is 100, but nca stops after 6 unless
        /// regularization=0, since it overfits from there.
        max_iter: Option<usize> = None, in 0..;
    }
}

/// A metric learner with the parameters that all of them take.
pub(crate) struct MetricStage {
    pub method: Box<dyn Metric>,
    pub optimiser: Optimiser,
    pub exactness: Exactness,
}

impl MetricStage {
    /// Fits with a regularisation other than the stage's own.
    pub fn fit_with(
        &self,
        regularization: Option<f64>,
        data: &Training,
        context: &Context,
    ) -> Result<Fitted> {
        let context = &context.with_exactness(self.exactness.exact);
        let sample = self
            .method
            .needs_labels()
            .then(|| data.sample_at_scale(data.rows(), self.method.sample_rows(), context))
            .flatten();
        let data = sample.as_ref().unwrap_or(data);
        let (axes, principal) = self.principal_axes().linear(data, context)?;
        let regularization = regularization.map_or_else(|| self.validate(data, context), Ok)?;
        let objective = Objective {
            points: &points(&axes, data, context)?,
            loss: &*self.method.loss(data, context)?,
        };
        self.descend(&objective, &axes, &principal.eigenvalues, regularization, context)
    }

    /// The axes that the metric is learned on.
    pub fn principal_axes(&self) -> Pca {
        Pca::leading_or_all(self.optimiser.n_components.max(Some(MOST_AXES)))
    }

    fn dimensions(&self, axes: usize) -> usize {
        axes.min(self.optimiser.n_components.unwrap_or(axes))
    }

    fn steps(&self) -> usize {
        let is_published = self.optimiser.regularization == Some(0.0);
        let usual = if is_published { STEPS_TO_CONVERGE } else { self.method.usual_steps() };
        self.optimiser.max_iter.unwrap_or(usual)
    }

    /// Minimises a loss on the coordinates along `axes`, which have these variances.
    pub fn descend(
        &self,
        surface: &dyn Surface,
        axes: &Linear,
        variances: &[f64],
        regularization: f64,
        context: &Context,
    ) -> Result<Fitted> {
        let (n_components, dimensions) =
            (self.optimiser.n_components, self.dimensions(variances.len()));
        let mut descent = Descent::new(surface, variances, dimensions, context)?;
        descent.run(regularization, self.steps(), context)?;
        let directions = linalg::multiply(
            axes.directions(),
            widest_first(descent.map(), variances, context)?.as_ref(),
        );

        let mut fitted = Fitted::of(Linear::oriented(axes.mean(), directions.as_ref()));
        note_shortfall(n_components, dimensions, &mut fitted);
        fitted.chosen.push(("regularization", Value::Number(regularization)));
        if self.steps() != STEPS_TO_CONVERGE {
            fitted.chosen.push(("max_iter", self.steps().into()));
        }
        if descent.truncated() {
            ensure!(
                self.exactness.exact != Some(true),
                Data,
                "the exact loss has too many pairs to hold. Leave out exact=true"
            );
            fitted.notes.push("approximated the loss from each sample's nearest candidates".into());
        }
        Ok(Fitted { losses: descent.history, iterations: descent.steps, ..fitted })
    }

    /// The method's usual regularisation, unless another is clearly better on held-out cases.
    pub fn validate(&self, data: &Training, context: &Context) -> Result<f64> {
        let Regularizations { stronger, usual, weaker } = self.method.regularizations(data);
        // A short fit is tried just as it would run. For a long one, trials build on each other.
        let (steps, are_apart) = (self.steps().min(STEPS_ON_TRIAL), self.steps() <= STEPS_ON_TRIAL);
        let path =
            if are_apart { [&[usual], stronger, weaker] } else { [stronger, &[usual], weaker] };
        let mut tried = Vec::<(f64, Vec<bool>)>::new();
        self.method.holdout(data, context, &mut |Holdout { kept, loss, hits }| {
            if kept.statistics().variance() == 0.0 {
                return Ok(());
            }
            // Axes that had seen the held-out rows would favour strong regularisations.
            let (axes, principal) = self.principal_axes().linear(kept, context)?;
            let (variances, all) = (&principal.eigenvalues, &points(&axes, data, context)?);
            let objective = Objective { points: &points(&axes, kept, context)?, loss };
            let mut descent =
                Descent::new(&objective, variances, self.dimensions(variances.len()), context)?;
            let start = are_apart.then(|| descent.clone());
            for regularization in path.concat() {
                descent.run(regularization, steps, context)?;
                let hits = hits(&Objective { points: all, loss }.embed(descent.map()))?;
                let is_unbeatable = !clearly_better(&vec![true; hits.len()], &hits, DOUBT);
                tried.push((regularization, hits));
                if regularization == usual && is_unbeatable {
                    break;
                }
                descent = start.clone().unwrap_or(descent);
            }
            Ok(())
        })?;
        let usual = tried.iter().find(|(regularization, _)| *regularization == usual);
        let best =
            tried.iter().rev().max_by_key(|(_, hits)| hits.iter().filter(|hit| **hit).count());
        Ok(match usual.zip(best).filter(|(usual, _)| !usual.1.is_empty()) {
            Some((usual, best)) if clearly_better(&best.1, &usual.1, DOUBT) => best.0,
            Some((usual, _)) => usual.0,
            None => stronger[0],
        })
    }
}

/// The rows' coordinates along the axes, in double precision.
fn points(axes: &Linear, data: &Training, context: &Context) -> Result<Samples<'static>> {
    Ok(maps::apply(&[axes.clone().into()], &data.samples, context)?.into_f64())
}

/// The same metric, rotated so that its leading dimensions hold the most variance.
fn widest_first(map: &Mat<f64>, variances: &[f64], context: &Context) -> Result<Mat<f64>> {
    let spread = Mat::from_fn(map.nrows(), map.ncols(), |i, j| variances[i].sqrt() * map[(i, j)]);
    let (_, rotation) = Eigen::top(linalg::gram(spread.as_ref()), map.ncols(), context)?;
    Ok(linalg::multiply(map.as_ref(), rotation.as_ref()))
}

impl Method for MetricStage {
    fn fit(&self, data: &Training, context: &Context) -> Result<Fitted> {
        check_components(self.optimiser.n_components, data)?;
        let data = if self.method.needs_labels() { data.labelled()? } else { data };
        self.fit_with(self.optimiser.regularization, data, context)
    }

    fn n_components(&self) -> Option<usize> {
        self.optimiser.n_components
    }
}
