//! Sparse weighted graphs over the training rows.

mod cache;
mod reconstruction;
mod sparse;

pub(crate) use cache::NeighborCache;
pub(crate) use reconstruction::reconstruction_weights;
pub(crate) use sparse::Graph;
