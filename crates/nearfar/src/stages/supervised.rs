//! What every stage that learns from labels does before its own work.

use super::spectral::Pca;
use super::{Fitted, Method, Training, parameters};
use crate::data::ColumnStatistics;
use crate::error::{Result, ensure};
use crate::maps::{self, Map, Scaling};
use crate::{Context, parallel};

/// A column's spread is capped at this many times the median column's.
const WIDEST: f64 = 3.0;

parameters! {
    pub struct Balance {
        /// When the stage comes first, scale down any column whose spread is over three times the
        /// median column's.
        balance: bool = true;
    }
}

impl Balance {
    /// The scaling that caps each column's spread, if any column needs it.
    pub fn scaling(statistics: &ColumnStatistics) -> Option<Scaling> {
        let mut spreads: Vec<f64> =
            statistics.varying().iter().map(|&j| statistics.deviation[j]).collect();
        spreads.sort_by(f64::total_cmp);
        let cap =
            WIDEST * (spreads.get(spreads.len() / 2)? + spreads[(spreads.len() - 1) / 2]) / 2.0;
        let factors = statistics.deviation.iter().map(|&spread| (cap / spread).min(1.0)).collect();
        (spreads[spreads.len() - 1] > cap).then(|| Scaling::new(statistics.mean.clone(), factors))
    }

    pub fn note(scaling: &Scaling) -> String {
        let (scaled, all) = (
            scaling.factors().iter().filter(|&&factor| factor < 1.0).count(),
            scaling.factors().len(),
        );
        format!(
            "scaled down {scaled} of {all} columns that spread over three times as far as the median one (balance=false keeps them)"
        )
    }

    /// Puts the scaling in front of what was fitted on scaled columns.
    pub fn prepend(scaling: &Scaling, mut fitted: Fitted) -> Fitted {
        fitted.notes.push(Self::note(scaling));
        fitted.maps = maps::folded([scaling.clone().into()].into_iter().chain(fitted.maps));
        if let [Map::Linear(linear)] = &mut fitted.maps[..] {
            linear.orient();
        }
        fitted
    }

    /// Fits on balanced columns where that is due.
    pub fn fit(
        &self,
        data: &Training,
        context: &Context,
        fit: impl FnOnce(&Training) -> Result<Fitted>,
    ) -> Result<Fitted> {
        let balance = || {
            let Some(scaling) = Self::scaling(data.statistics()) else { return Ok(None) };
            let balanced = maps::apply(&[scaling.clone().into()], &data.samples, context)?;
            Ok(Some(Box::new((scaling, data.with_samples(balanced)))))
        };
        if self.balance
            && data.untouched
            && let Some((scaling, balanced)) = parallel::cached(&data.balanced, balance)?.as_deref()
        {
            return Ok(Self::prepend(scaling, fit(balanced)?));
        }
        fit(data)
    }
}

/// Checks the labels and balances the columns for a method.
pub(crate) struct Supervised {
    pub method: Box<dyn Method>,
    pub balance: Balance,
    /// False for a method that can learn from pairs or triplets instead.
    pub needs_labels: bool,
}

impl Supervised {
    /// Principal axes, standing in for a stage that has nothing to learn from.
    pub fn without_kin(mut axes: Fitted) -> Fitted {
        axes.notes.push("no class has two samples, so these are the principal axes".into());
        Fitted { chosen: Vec::new(), ..axes }
    }

    pub fn check_classes(names: &[String]) -> Result<()> {
        let name = names.first().map_or("", String::as_str);
        ensure!(
            names.len() > 1,
            Data,
            "all samples are of one class, {name:?}, and it needs at least two"
        );
        Ok(())
    }
}

impl Method for Supervised {
    fn fit(&self, data: &Training, context: &Context) -> Result<Fitted> {
        let hinted = !self.needs_labels
            && (data.hints.pairs.is_some()
                || data.hints.triplets.is_some()
                || data.labels().is_err());
        if !hinted {
            Self::check_classes(data.labels()?.names())?;
        }
        self.balance.fit(data, context, |data| {
            if hinted || data.labels()?.largest_class() > 1 {
                return self.method.fit(data, context);
            }
            Pca::leading_or_all(self.method.n_components())
                .fit(data, context)
                .map(Self::without_kin)
        })
    }
}
