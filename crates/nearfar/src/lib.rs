//! Learns a small space in which the same class lies near and other classes far.

mod data;
mod error;

pub use data::{ImageShape, Layout, Resampler, Samples, Values};
pub use error::{Error, Result};
