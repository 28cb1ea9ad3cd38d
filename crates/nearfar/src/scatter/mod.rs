//! Scatter matrices of classes and graphs. Z is the centred data, a sample in each row.

mod accumulate;
mod dense;
mod frame;
mod moments;
mod sparse;

pub(crate) use dense::{all_pairs, kin_pairs};
pub(crate) use frame::Frame;
pub(crate) use moments::Moments;
pub(crate) use sparse::{about_means, adjacency, degrees, edges, residuals, within_classes};

/// A symmetric matrix with a row and a column for each dimension.
pub(crate) type Scatter = faer::Mat<f64>;
