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
    fn problem(&self, data: &Frame) -> Result<Problem> {
        let gain = Gain::Factor(data.moments.between_factor.clone());
        Ok(Problem::Ratio { gain, cost: data.moments.within.clone(), scaling: Scaling::Cost })
    }

    fn traits(&self) -> Traits {
        Traits { keep: Keep::Classes, ..Traits::RATIO }
    }
}
