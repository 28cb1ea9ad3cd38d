//! From a stated problem to a fitted projection: the part that all spectral stages share.

use faer::Mat;

use super::dimension::{self, Keep};
use super::{Dimension, Unlabelled, check_components, note_shortfall};
use crate::error::Result;
use crate::maps::Linear;
use crate::scatter::Frame;
use crate::solve::{Problem, Solver, Space};
use crate::stages::{Fitted, Method, Training, parameters};
use crate::{Context, Value};

/// A method that builds graphs, forms scatters and asks for their best directions.
pub(crate) trait Spectral: Send + Sync {
    fn problem(&self, data: &Frame) -> Result<Problem>;

    fn traits(&self) -> Traits;
}

/// What the shared machinery needs to know about a method.
#[derive(Clone, Copy)]
pub(crate) struct Traits {
    pub supervised: bool,
    /// Whether it takes `shrinkage`.
    pub shrinks: bool,
    pub keep: Keep,
}

impl Traits {
    pub const RATIO: Self = Self { supervised: true, shrinks: true, keep: Keep::Validated };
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

    /// The directions to keep, in the coordinates of `data`'s space.
    fn directions(
        &self,
        solver: &Solver,
        data: &Training,
        fitted: &mut Fitted,
        context: &Context,
    ) -> Result<Mat<f64>> {
        let (space, keep) = (data.space(context)?, self.method.traits().keep);
        let classes = data.labels().ok().map(|labels| labels.classes());
        let (least, most) =
            keep.bounds(self.dimension.n_components, classes, space.basis()?.rank());
        fitted.eigenvalues = solver.values(most);
        let mut directions = solver.directions(&fitted.eigenvalues)?;
        if least < most {
            let count = dimension::validated(
                data,
                space.coordinates(data.centred()),
                &directions,
                least,
                context,
            )?;
            directions.truncate(directions.nrows(), count);
            fitted.eigenvalues.truncate(count);
        }
        note_shortfall(self.dimension.n_components, directions.ncols(), fitted);
        Ok(directions)
    }

    /// Fits with the graphs of `graphs`, which holds the same rows as `data` in other columns.
    pub fn fit_with_graphs(
        &self,
        data: &Training,
        graphs: &Training,
        context: &Context,
    ) -> Result<Fitted> {
        let space = data.space(context)?;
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
        let (space, mut fitted) = (data.space(context)?, Fitted::default());
        let solver = Solver::new(problem, space.basis()?, shrinkage, context)?;
        fitted.chosen.extend(
            self.method.traits().shrinks.then_some(("shrinkage", Value::Number(shrinkage))),
        );
        let directions =
            space.lift(self.directions(&solver, data, &mut fitted, context)?, data.centred());
        fitted.maps.push(Linear::oriented(&data.statistics().mean, directions.as_ref()).into());
        Ok(fitted)
    }
}

impl Method for SpectralStage {
    fn fit(&self, data: &Training, context: &Context) -> Result<Fitted> {
        check_components(self.dimension.n_components, data)?;
        let traits = self.method.traits();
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
