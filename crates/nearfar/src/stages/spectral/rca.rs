use super::prelude::*;

parameters! {
    /// Relevant component analysis (Bar-Hillel et al., 2005): whitens the scatter within classes.
    ///
    /// It keeps every dimension. To use chunklets, label each one and leave other rows unlabelled.
    pub struct Rca {}
}

impl Spectral for Rca {
    fn of_moments(&self, moments: &Moments) -> Option<Problem> {
        Some(Problem::ratio(moments.total.clone(), moments.within.clone(), Scaling::Cost))
    }

    fn traits(&self) -> Traits {
        Traits { searches: false, keep: Keep::All, ..Traits::RATIO }
    }
}
