use super::{Training, Value};
use crate::Context;
use crate::error::Result;
use crate::maps::Map;

/// Something that can be fitted: a stage with its parameters set.
pub(crate) trait Method: Send + Sync {
    fn fit(&self, data: &Training, context: &Context) -> Result<Fitted>;

    /// The number of dimensions that it was asked for.
    fn n_components(&self) -> Option<usize> {
        None
    }
}

/// What a stage learned.
#[derive(Default, Clone)]
pub(crate) struct Fitted {
    pub maps: Vec<Map>,
    /// Values for the parameters that were left to the stage.
    pub chosen: Vec<(&'static str, Value)>,
    /// The recipe that a search settled on: as it was tried, and with the values that its fit chose.
    pub choice: Option<(String, String)>,
    /// What the user should be told.
    pub notes: Vec<String>,
    pub eigenvalues: Vec<f64>,
    pub losses: Vec<f64>,
    pub iterations: usize,
    /// The rows of the data set that later stages and the gallery leave out, ascending.
    pub left_out: Vec<u32>,
    /// Whether later stages also train on mirrored copies.
    pub mirror: bool,
}

impl Fitted {
    pub fn of(map: impl Into<Map>) -> Self {
        Self { maps: vec![map.into()], ..Self::default() }
    }
}
