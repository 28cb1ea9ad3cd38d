//! Stages that keep each feature in its place.

use crate::Context;
use crate::data::ColumnStatistics;
use crate::error::Result;
use crate::maps::{Normalization, Scaling};
use crate::stages::{Fitted, Method, Training, parameters};

parameters! {
    /// The samples as they are: the baseline.
    pub struct Raw {}
}

impl Method for Raw {
    fn fit(&self, _: &Training, _: &Context) -> Result<Fitted> {
        Ok(Fitted::default())
    }
}

parameters! {
    /// Gives each column a mean of 0 and a standard deviation of 1. A constant column becomes 0.
    pub struct Standardize {}
}

impl Standardize {
    pub fn scaling(statistics: &ColumnStatistics) -> Scaling {
        let factors = statistics
            .deviation
            .iter()
            .map(|&spread| if spread > 0.0 { 1.0 / spread } else { 0.0 });
        Scaling::new(statistics.mean.clone(), factors.collect())
    }
}

impl Method for Standardize {
    fn fit(&self, data: &Training, _: &Context) -> Result<Fitted> {
        Ok(Fitted::of(Self::scaling(data.statistics())))
    }
}

parameters! {
    /// Gives each sample a length of 1, so that distances compare angles.
    pub struct Normalize {}
}

impl Method for Normalize {
    fn fit(&self, data: &Training, _: &Context) -> Result<Fitted> {
        Ok(Fitted::of(Normalization { features: data.samples.columns() }))
    }
}
