//! Samples, their labels, and what their columns mean.

mod centred;
mod columns;
mod dataset;
mod hints;
mod labels;
mod layout;
mod resample;
mod samples;

pub(crate) use centred::Centred;
pub(crate) use columns::ColumnStatistics;
pub use dataset::Dataset;
pub(crate) use hints::Hints;
pub use hints::{GraphMaker, OwnGraphs, Pair, Triplet};
pub use labels::Labels;
pub use layout::{ImageShape, Layout};
pub use resample::Resampler;
pub(crate) use samples::with_values;
pub use samples::{Samples, Values};
