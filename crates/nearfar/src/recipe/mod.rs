//! Recipes: chains of stages, written the same way everywhere.

mod auto;
mod catalogue;
mod chain;
mod folds;
mod parse;
mod stage;
mod sweep;
mod tune;

use std::fmt;
use std::str::FromStr;

pub use catalogue::{Declaration, stage, stages};
pub(crate) use chain::{Chain, Leaf, fit_each};
pub(crate) use stage::Stage;
pub use sweep::{Variant, Varied};

use crate::error::{Error, Result};

/// A chain of stages, such as `pca(energy=0.98)+lsda+lmnn(k=3)`.
///
/// A parameter may be given a range (`k=1..10`) or a list (`mu=[0.1,1]`). Evaluation then tries
/// every value, and a fit picks one by validation.
#[derive(Clone)]
pub struct Recipe {
    stages: Vec<Stage>,
    text: String,
}

impl Recipe {
    fn of(stages: Vec<Stage>) -> Self {
        let text = stages.iter().map(Stage::to_string).collect::<Vec<_>>().join("+");
        Self { stages, text }
    }

    /// The recipe as it was typed.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Whether it cannot be fitted without labels.
    pub fn needs_labels(&self) -> bool {
        self.is_sweep() || self.stages.iter().any(|stage| stage.declaration.supervised)
    }

    pub(crate) fn stages(&self) -> &[Stage] {
        &self.stages
    }

    /// Whether its distances are the same for any rotation of the data.
    pub(crate) fn starts_with_pca(&self) -> bool {
        self.stages[0].declaration.name == "pca"
    }

    pub(crate) fn is_raw(&self) -> bool {
        self.stages.iter().all(|stage| stage.declaration.name == "raw")
    }
}

impl FromStr for Recipe {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Ok(Self { text: text.into(), ..parse::recipe(text)? })
    }
}

impl fmt::Display for Recipe {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl fmt::Debug for Recipe {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Recipe").field(&self.text).finish()
    }
}
