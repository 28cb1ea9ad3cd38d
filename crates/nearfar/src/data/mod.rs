//! Samples, their labels, and what their columns mean.

mod layout;
mod resample;
mod samples;

pub use layout::{ImageShape, Layout};
pub use resample::Resampler;
pub use samples::{Samples, Values};
