//! Stages that state a loss on distances.

mod alternate;
mod constraints;
mod lmnn;
mod nca;
mod stage;

pub(crate) use alternate::{Alternate, Rounds};
pub(crate) use constraints::{Pairs, Triplets};
pub(crate) use lmnn::{Hinge, Lmnn};
pub(crate) use nca::Nca;
pub(crate) use stage::{Holdout, Metric, MetricStage, Optimiser, Regularizations};
