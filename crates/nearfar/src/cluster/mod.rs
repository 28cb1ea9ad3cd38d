//! Fits on rows that are spread over machines.
//!
//! The caller's [`Cluster`] moves rows and runs tasks, with its own scheduling and recovery. The
//! tasks are of three kinds: tally a block, search one block in another, and sum a piece's share of
//! a scatter or of a loss and its gradient. Results of one kind merge.

mod driver;
mod lmnn;
mod pieces;
mod task;

pub use driver::{Cluster, Job, neighbors};
pub use task::{Partial, Task};
