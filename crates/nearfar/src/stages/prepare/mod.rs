//! Stages that prepare samples for a method, or finish after one.

mod columns;
mod pictures;

pub(crate) use columns::{Normalize, Raw, Standardize};
pub(crate) use pictures::Resize;
