//! Stages that prepare samples for a method, or finish after one.

mod clean;
mod columns;
mod pictures;
mod rbf;

pub(crate) use clean::Clean;
pub(crate) use columns::{Normalize, Raw, Standardize};
pub(crate) use pictures::{Flip, Hog, Illumination, Lbp, Resize};
pub(crate) use rbf::Rbf;
