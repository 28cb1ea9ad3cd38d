use super::prelude::*;

parameters! {
    /// Relevant component analysis (Bar-Hillel et al., 2005): whitens the scatter within classes.
    ///
    /// It keeps every dimension. To use chunklets, label each one and leave other rows unlabelled.
    pub struct Rca {}
}

impl Spectral for Rca {
    fn problem(&self, data: &Frame) -> Result<Problem> {
        Ok(Problem::ratio(data.moments.total.clone(), data.moments.within.clone(), Scaling::Cost))
    }

    fn traits(&self) -> Traits {
        Traits { keep: Keep::All, ..Traits::RATIO }
    }
}
