use super::prelude::*;

parameters! {
    /// The maximum margin criterion (Li, Jiang and Zhang, 2006): the scatter between classes minus
    /// that within them.
    ///
    /// It is not metric-learn's `MMC`.
    pub struct Mmc {
        /// Weight of the scatter within classes.
        alpha: f64 = 1.0, in 0.0.., search [0.3, 1.0, 3.0, 10.0, 30.0];
    }
}

impl Spectral for Mmc {
    fn of_moments(&self, moments: &Moments) -> Option<Problem> {
        Some(Problem::Difference(moments.between() - self.alpha * &moments.within))
    }

    fn traits(&self) -> Traits {
        Traits { searches: false, ..Traits::DIFFERENCE }
    }
}
