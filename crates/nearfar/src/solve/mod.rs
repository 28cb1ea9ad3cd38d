//! The solvers. Centring, rank, shrinkage and scaling live here and nowhere else.

mod descent;
mod lbfgs;
mod leading;
mod objective;
mod shrinkage;
mod space;
mod spectral;

pub(crate) use descent::{Descent, Surface};
pub(crate) use leading::leading_axes;
pub(crate) use objective::{Candidates, Loss, Objective};
pub(crate) use shrinkage::MOST as MOST_SHRINKAGE;
pub(crate) use space::{Basis, Space};
pub(crate) use spectral::{Gain, Problem, Scaling, Solver};
