//! Fits a chain of stages that need only moments.

use faer::Mat;

use super::Tally;
use crate::data::ColumnStatistics;
use crate::error::{Error, Result, ensure};
use crate::linalg;
use crate::maps::{self, Linear, Map};
use crate::recipe::{Chain, Stage};
use crate::scatter::Moments;
use crate::solve::Space;
use crate::stages::prepare::Standardize;
use crate::stages::spectral::{Pca, SpectralStage, check_count};
use crate::stages::{Balance, Declared, Fitted, Supervised};
use crate::{Context, Dataset, Model, Recipe};

const FROM_MOMENTS: [&str; 6] = ["raw", "standardize", "pca", "lda", "mmc", "rca"];

impl Recipe {
    /// Whether [`fit_tally`](Self::fit_tally) can fit it.
    pub fn streams(&self) -> bool {
        !self.is_sweep() && self.stages().iter().all(View::fits)
    }

    /// Learns, from a tally alone, the model that a fit on its rows would give, without a gallery.
    pub fn fit_tally(&self, tally: &Tally, context: &Context) -> Result<Model> {
        let refusal = || {
            Error::Usage(format!(
                "{self} cannot be fitted in one pass. Only {} can, without ranges",
                FROM_MOMENTS.join(", ")
            ))
        };
        if self.streams() {
            self.fit_views(tally, context, &|_, _| Err(refusal()))
        } else {
            Err(refusal())
        }
    }

    /// Fits what it can from the tally, and leaves each other stage to `other`.
    pub(crate) fn fit_views(
        &self,
        tally: &Tally,
        context: &Context,
        other: Other,
    ) -> Result<Model> {
        ensure!(tally.rows() > 0, Data, "there are no rows to learn from");
        let (mut chain, mut flattered) = (Chain::default(), false);
        for stage in self.stages() {
            let view = View { tally, maps: chain.fitted.maps.clone(), flattered, context };
            chain.push(stage, stage.named(view.fit(stage, other))?);
            flattered |= stage.declaration.supervised;
        }
        Ok(Model::new(
            self.text(),
            chain.resolved(),
            chain.fitted,
            tally.layout.clone(),
            tally.rows(),
            context,
        ))
    }
}

type Other<'a> = &'a dyn Fn(&Stage, &View) -> Result<Fitted>;

/// A tally as it is after some linear maps.
pub(crate) struct View<'a> {
    tally: &'a Tally,
    /// Folded, so at most one.
    maps: Vec<Map>,
    /// Whether one of them was learned from the labels.
    pub flattered: bool,
    context: &'a Context,
}

impl View<'_> {
    pub fn fits(stage: &Stage) -> bool {
        FROM_MOMENTS.contains(&stage.declaration.name)
    }

    pub fn features(&self) -> usize {
        self.tally.layout.features
    }

    pub fn sample(&self) -> Result<Dataset<'static>> {
        let sample = self.tally.sample()?;
        Ok(Dataset { samples: maps::apply(&self.maps, &sample.samples, self.context)?, ..sample })
    }

    pub fn linear(&self) -> Option<Linear> {
        match self.maps.first()? {
            Map::Scale(scaling) => Some(scaling.as_linear()),
            map => map.as_linear().cloned(),
        }
    }

    fn fit(&self, stage: &Stage, other: Other) -> Result<Fitted> {
        let settings = stage.settings();
        let learn = |view: &View| match (
            stage.declaration.name,
            stage.spectral().filter(|_| Self::fits(stage)),
        ) {
            (_, Some(spectral)) => view.spectral(&spectral),
            ("pca", _) => view.pca(&Pca::from_settings(&settings)),
            ("standardize", _) => Ok(Fitted::of(Standardize::scaling(&view.statistics()))),
            ("raw", _) => Ok(Fitted::default()),
            _ => other(stage, view),
        };
        if !stage.declaration.supervised {
            return learn(self);
        }
        let classes = self.tally.class_names();
        ensure!(!classes.is_empty(), Data, "it learns from labels, and the samples have none");
        Supervised::check_classes(&classes)?;
        let due = Balance::from_settings(&settings).balance && self.maps.is_empty();
        let Some(scaling) = due.then(|| Balance::scaling(&self.statistics())).flatten() else {
            return learn(self);
        };
        Ok(Balance::prepend(
            &scaling,
            learn(&View { maps: vec![scaling.clone().into()], ..*self })?,
        ))
    }

    fn pca(&self, pca: &Pca) -> Result<Fitted> {
        check_count(pca.n_components, self.features())?;
        ensure!(self.tally.rows() > 1, Data, "there is only 1 sample, and at least 2 are needed");
        let (mean, moments) = self.moments(false);
        let (axes, fitted) = pca.solve(&Space::from_moments(moments)?, self.context)?;
        Ok(Fitted { maps: vec![Linear::oriented(&mean, axes.as_ref()).into()], ..fitted })
    }

    fn spectral(&self, stage: &SpectralStage) -> Result<Fitted> {
        check_count(stage.dimension.n_components, self.features())?;
        let smoothing =
            stage.method.traits().uses_unlabelled() && stage.unlabelled.unlabelled_weight > 0.0;
        ensure!(
            !(smoothing && self.tally.has_unlabelled_rows()),
            Data,
            "rows without labels cannot be used in one pass. Set unlabelled_weight=0"
        );
        let (mean, moments) = self.moments(true);
        if moments.rows == moments.classes {
            return Ok(Supervised::without_kin(
                self.pca(&Pca::leading_or_all(stage.dimension.n_components))?,
            ));
        }
        let problem = stage
            .method
            .of_moments(&moments)
            .ok_or_else(|| Error::Usage("it needs more than moments".into()))?;
        stage.fit_moments(
            problem,
            &Space::from_moments(moments)?,
            &mean,
            &self.sample()?,
            self.context,
        )
    }

    fn statistics(&self) -> ColumnStatistics {
        let (mean, Moments { total, rows, .. }) = self.moments(false);
        ColumnStatistics {
            deviation: (0..mean.len()).map(|j| (total[(j, j)] / rows as f64).sqrt()).collect(),
            mean,
        }
    }

    /// The mean and the moments of the labelled rows, or of all.
    pub fn moments(&self, labelled_only: bool) -> (Vec<f64>, Moments) {
        let (mean, moments) = self.tally.moments(labelled_only);
        let Some(linear) = self.linear() else { return (mean, moments) };
        let restricted =
            |scatter: &Mat<f64>| linalg::restricted(scatter.as_ref(), linear.directions());
        let between_factor =
            linalg::multiply(linear.directions().transpose(), moments.between_factor.as_ref());
        (
            linear.map_one(&mean),
            Moments {
                within: restricted(&moments.within),
                total: restricted(&moments.total),
                between_factor,
                ..moments
            },
        )
    }
}
