//! From a stated problem to a fitted projection: the part that all spectral stages share.

use faer::Mat;

use super::dimension::{self, Keep};
use super::{Dimension, Unlabelled, check_components, note_shortfall};
use crate::data::Centred;
use crate::error::{Error, Result};
use crate::maps::Linear;
use crate::scatter::{Frame, Moments};
use crate::solve::{Problem, Solver, Space};
use crate::stages::exactness::SAMPLE_ROWS;
use crate::stages::{Exactness, Fitted, Method, Training, parameters};
use crate::{Context, Dataset, Labels, Value};

/// A method that builds graphs, forms scatters and asks for their best directions.
pub(crate) trait Spectral: Send + Sync {
    /// A method states either this or [`of_moments`](Self::of_moments).
    fn problem(&self, data: &Frame) -> Result<Problem> {
        self.of_moments(data.moments).ok_or_else(|| Error::Usage("it states no problem".into()))
    }

    fn traits(&self) -> Traits;

    /// The problem, if the class scatters alone state it.
    fn of_moments(&self, _moments: &Moments) -> Option<Problem> {
        None
    }

    /// If it weighs all pairs within sets of rows, the size of one set with as many pairs.
    fn clique(&self, _labels: &Labels) -> usize {
        0
    }
}

/// What the shared machinery needs to know about a method.
#[derive(Clone, Copy)]
pub(crate) struct Traits {
    pub supervised: bool,
    /// Whether it takes `shrinkage`.
    pub shrinks: bool,
    pub keep: Keep,
    /// Whether it searches among the rows, and so takes `exact`.
    pub searches: bool,
    /// Whether its scatters are sums over samples of what their neighbours and kin alone decide, so
    /// that a cluster can form them in pieces.
    pub in_pieces: bool,
    /// Whether such pieces must hold whole classes.
    pub by_class: bool,
}

impl Traits {
    pub const RATIO: Self = Self {
        supervised: true,
        shrinks: true,
        keep: Keep::Validated,
        searches: true,
        in_pieces: true,
        by_class: false,
    };
    pub const DIFFERENCE: Self = Self { shrinks: false, ..Self::RATIO };
    pub const UNSUPERVISED_RATIO: Self = Self { supervised: false, ..Self::RATIO };

    /// A stage that keeps every dimension takes unlabelled rows as belonging to no chunklet.
    pub fn uses_unlabelled(self) -> bool {
        self.supervised && self.keep != Keep::All
    }
}

parameters! {
    pub struct Shrinkage {
        /// How far the scatter to be minimised is moved toward a sphere. auto takes the share with
        /// the best leave-one-out likelihood, at most 0.25.
        shrinkage: Option<f64> = None, in 0.0..=1.0, search [None, Some(0.02), Some(0.1), Some(0.5)];
    }
}

/// A spectral method with the parameters that all of them take.
pub(crate) struct SpectralStage {
    pub method: Box<dyn Spectral>,
    pub dimension: Dimension,
    pub shrinkage: Shrinkage,
    pub unlabelled: Unlabelled,
    pub exactness: Exactness,
}

impl SpectralStage {
    /// The shrinkage that was given, or else the one that suits the rows of `space`.
    pub fn shrinkage(&self, space: &Space, context: &Context) -> Result<f64> {
        let traits = self.method.traits();
        match self.shrinkage.shrinkage {
            _ if !traits.shrinks => Ok(0.0),
            Some(given) => Ok(given),
            None => space.automatic_shrinkage(traits.supervised, context),
        }
    }

    /// The directions to keep, in the coordinates of `space`. Their number is validated on `rows`,
    /// whose coordinates are `centred`.
    fn directions(
        &self,
        problem: Problem,
        (space, shrinkage, classes): (&Space, f64, Option<usize>),
        (rows, centred): (&Training, Centred),
        context: &Context,
    ) -> Result<(Mat<f64>, Fitted)> {
        let (traits, mut fitted) = (self.method.traits(), Fitted::default());
        fitted.chosen.extend(traits.shrinks.then_some(("shrinkage", Value::Number(shrinkage))));
        let solver = Solver::new(problem, space.basis()?, shrinkage, context)?;
        let (least, most) =
            traits.keep.bounds(self.dimension.n_components, classes, space.basis()?.rank());
        fitted.eigenvalues = solver.values(most);
        let mut directions = solver.directions(&fitted.eigenvalues)?;
        if least < most {
            let count = dimension::validated(rows, centred, &directions, least, context)?;
            directions.truncate(directions.nrows(), count);
            fitted.eigenvalues.truncate(count);
        }
        note_shortfall(self.dimension.n_components, directions.ncols(), &mut fitted);
        Ok((directions, fitted))
    }

    /// Solves a problem on rows that are known only by their moments, their mean and a sample.
    pub fn fit_moments(
        &self,
        problem: Problem,
        space: &Space,
        mean: &[f64],
        sample: &Dataset,
        context: &Context,
    ) -> Result<Fitted> {
        let (setting, sample) = (
            (space, self.shrinkage(space, context)?, Some(space.moments.classes)),
            Training::of_sample(sample)?,
        );
        let (directions, fitted) =
            self.directions(problem, setting, (&sample, sample.centred()), context)?;
        Ok(Fitted { maps: vec![Linear::oriented(mean, directions.as_ref()).into()], ..fitted })
    }

    /// Fits with the graphs of `graphs`, which holds the same rows as `data` in other columns.
    pub fn fit_with_graphs(
        &self,
        data: &Training,
        graphs: &Training,
        context: &Context,
    ) -> Result<Fitted> {
        let (space, context) =
            (data.space(context)?, &context.with_exactness(self.exactness.exact));
        let frame = graphs.frame_in(space.coordinates(data.centred()), &space.moments, context);
        self.fit_problem(
            self.method.problem(&frame)?,
            self.shrinkage(space, context)?,
            data,
            context,
        )
    }

    fn fit_problem(
        &self,
        problem: Problem,
        shrinkage: f64,
        data: &Training,
        context: &Context,
    ) -> Result<Fitted> {
        let (space, classes) = (data.space(context)?, data.labels().ok().map(Labels::classes));
        let rows = (data, space.coordinates(data.centred()));
        let (directions, fitted) =
            self.directions(problem, (space, shrinkage, classes), rows, context)?;
        let linear = Linear::oriented(
            &data.statistics().mean,
            space.lift(directions, data.centred()).as_ref(),
        );
        Ok(Fitted { maps: vec![linear.into()], ..fitted })
    }
}

impl Method for SpectralStage {
    fn fit(&self, data: &Training, context: &Context) -> Result<Fitted> {
        check_components(self.dimension.n_components, data)?;
        let (traits, context) =
            (self.method.traits(), &context.with_exactness(self.exactness.exact));
        let clique = data.labels().map_or(0, |labels| self.method.clique(labels));
        let sample =
            (clique > 0).then(|| data.sample_at_scale(clique, SAMPLE_ROWS, context)).flatten();
        let data = sample.as_ref().unwrap_or(data);
        if traits.uses_unlabelled()
            && self.unlabelled.unlabelled_weight > 0.0
            && data.complete_labels().is_none()
        {
            let shrinkage = self.shrinkage(data.labelled()?.space(context)?, context)?;
            return self.fit_problem(
                self.unlabelled.problem(&*self.method, data, context)?,
                shrinkage,
                data,
                context,
            );
        }
        let data = if traits.supervised { data.labelled()? } else { data };
        let shrinkage = self.shrinkage(data.space(context)?, context)?;
        self.fit_problem(self.method.problem(&data.frame(context)?)?, shrinkage, data, context)
    }

    fn n_components(&self) -> Option<usize> {
        self.dimension.n_components
    }
}
