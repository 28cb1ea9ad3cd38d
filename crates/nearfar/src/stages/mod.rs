//! The stages. Each is one file, and one line in the catalogue.

mod exactness;
mod fitted;
pub(crate) mod metric;
mod parameters;
pub(crate) mod prepare;
pub(crate) mod spectral;
mod supervised;
mod training;
mod validation;

pub(crate) use exactness::Exactness;
pub(crate) use fitted::{Fitted, Method};
pub(crate) use parameters::{Declared, POSITIVE, Setting, Settings, bounds, choice, parameters};
pub use parameters::{Kind, Parameter, Value};
pub(crate) use supervised::{Balance, Supervised};
pub(crate) use training::{Training, VALIDATION_PROBES, VALIDATION_ROWS};
pub use validation::Split;
pub(crate) use validation::{clearly_better, stratified_folds};
