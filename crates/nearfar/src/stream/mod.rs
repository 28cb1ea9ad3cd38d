//! Fits for data that is too large to hold as dense rows.

mod fit;
mod sparse;
mod subspace;
mod tally;

pub(crate) use fit::View;
pub use sparse::SparseSamples;
pub use tally::Tally;
