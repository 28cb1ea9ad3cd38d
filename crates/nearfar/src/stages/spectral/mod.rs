//! Stages that state an eigenproblem.

mod cmvm;
mod dimension;
mod graphs;
mod ladp;
mod lda;
mod lde;
mod lfda;
mod lge_mmc;
mod lle;
mod lmmde;
mod lpp;
mod lsda;
mod mfa;
mod mmc;
mod npe;
mod pca;
mod rca;
mod slpp;
mod stage;
mod two_sided;
mod udp;
mod unlabelled;

pub(crate) use cmvm::Cmvm;
pub(crate) use dimension::{
    Dimension, Keep, UNLABELLED_DIMENSION, check_components, check_count, note_shortfall,
};
pub(crate) use graphs::Graphs;
pub(crate) use ladp::Ladp;
pub(crate) use lda::Lda;
pub(crate) use lde::Lde;
pub(crate) use lfda::Lfda;
pub(crate) use lge_mmc::LgeMmc;
pub(crate) use lle::Lle;
pub(crate) use lmmde::Lmmde;
pub(crate) use lpp::Lpp;
pub(crate) use lsda::Lsda;
pub(crate) use mfa::Mfa;
pub(crate) use mmc::Mmc;
pub(crate) use npe::Npe;
pub(crate) use pca::Pca;
pub(crate) use rca::Rca;
pub(crate) use slpp::Slpp;
pub(crate) use stage::{Shrinkage, Spectral, SpectralStage, Traits};
pub(crate) use two_sided::{Sides, TwoSided};
pub(crate) use udp::Udp;
pub(crate) use unlabelled::Unlabelled;

/// What a file that states a problem uses.
mod prelude {
    pub(super) use super::{Keep, Spectral, Traits};
    pub(super) use crate::Labels;
    pub(super) use crate::error::Result;
    pub(super) use crate::neighbors::Among;
    pub(super) use crate::scatter::{self, Frame, Moments};
    pub(super) use crate::solve::{Problem, Scaling};
    pub(super) use crate::stages::parameters;
}
