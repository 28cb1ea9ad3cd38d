use super::prelude::*;
use crate::solve::Gain;

parameters! {
    /// Linear discriminant analysis: class means far apart, against the spread within classes.
    ///
    /// It keeps at most one dimension less than there are classes. Any shrinkage above 0 makes it
    /// regularised LDA, and `pca+lda(shrinkage=0)` is Fisherfaces.
    pub struct Lda {}
}

impl Spectral for Lda {
    fn of_moments(&self, moments: &Moments) -> Option<Problem> {
        let gain = Gain::Factor(moments.between_factor.clone());
        Some(Problem::Ratio { gain, cost: moments.within.clone(), scaling: Scaling::Cost })
    }

    fn traits(&self) -> Traits {
        Traits { searches: false, keep: Keep::Classes, ..Traits::RATIO }
    }
}
