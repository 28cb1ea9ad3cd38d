//! Learns, from labelled samples, a small space in which the same class lies near and other
//! classes far, and recognises new samples in it.
//!
//! A [`Recipe`] is a chain of [`stages()`]. Fitting it to a [`Dataset`] gives a [`Model`].
//!
//! ```
//! use nearfar::{Context, Dataset, Labels, Recipe, Samples};
//!
//! // The second column is noise; only the first tells the classes apart.
//! let values = vec![0.0, 9.0, 0.2, -7.0, 0.1, 2.0, 1.0, -8.0, 1.2, 6.0, 1.1, -1.0];
//! let data = Dataset::new(Samples::new(values, 2)?, Labels::new(["a", "a", "a", "b", "b", "b"]))?;
//!
//! let context = Context::default();
//! let model = "lda".parse::<Recipe>()?.fit(&data, &context)?;
//!
//! let probe = Samples::new(vec![0.1, -8.0], 2)?;
//! assert_eq!(model.predict(&probe, 1, &context)?[0].label, Some("a"));
//! assert_eq!(model.transform(&probe, &context)?.columns(), 1);
//! # Ok::<(), nearfar::Error>(())
//! ```
//!
//! [`evaluate()`] compares recipes, and [`neighbors()`] is the exact search beneath it all. Files
//! are the business of the `nearfar-io` crate.

#![warn(missing_docs)]

// Each module imports only from those above it.
mod error;

mod context;
mod kernels;
mod parallel;

mod data;
mod linalg;

mod neighbors;

mod graph;

mod scatter;

mod solve;

mod maps;

mod stages;

mod recipe;

mod model;

mod evaluate;
mod stream;

pub mod cluster;

pub use context::{Context, Monitor};
pub use data::{
    Dataset, GraphMaker, ImageShape, Labels, Layout, OwnGraphs, Pair, Resampler, Samples, Triplet,
    Values,
};
pub use error::{Error, Result};
pub use evaluate::{
    BestOnTest, Comparison, Confusion, DEFAULT_RECIPES, EvaluateOptions, Evaluation, Failure,
    Mistake, OpenSet, Outcome, Plan, Protocol, Recognition, Trial, evaluate,
};
pub use kernels::instruction_set;
// For the readers of formats that store columns.
#[doc(hidden)]
pub use kernels::{TURNED_RUNS, transpose};
pub use maps::Linear;
pub use model::{FitOptions, Gallery, Header, Match, Model, Prediction, Summary, Verification};
pub use neighbors::{NeighborIndex, Neighbors, neighbors};
pub use recipe::{Declaration, Recipe, Variant, Varied, stage, stages};
pub use stages::{Kind, Parameter, Split, Value};
pub use stream::{SparseSamples, Tally};
