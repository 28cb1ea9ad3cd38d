//! Lets rows without labels shape a supervised stage, as semi-supervised discriminant analysis does
//! (Cai, He and Han, 2007): neighbours, labelled or not, should stay together.

use super::Spectral;
use crate::data::{Centred, ColumnStatistics};
use crate::error::Result;
use crate::neighbors::Among;
use crate::scatter::{self, Moments};
use crate::solve::{Gain, Problem};
use crate::stages::{Training, parameters};
use crate::{Context, linalg};

const NEIGHBORS: usize = 3;

/// The weight of the spread of all rows in a graph method's gain, against that of its own.
const SPREAD: f64 = 3.0;

parameters! {
    pub struct Unlabelled {
        /// If some rows have no label, the weight of keeping all neighbours together, against that
        /// of the stage's own scatter. 0 ignores those rows.
        unlabelled_weight: f64 = 10.0, in 0.0..;
    }
}

impl Unlabelled {
    /// The method's problem on the labelled rows, in the space of all rows, with the added term.
    pub(super) fn problem(
        &self,
        method: &dyn Spectral,
        data: &Training,
        context: &Context,
    ) -> Result<Problem> {
        let all = data.frame(context)?;
        let coordinates = all.centred.samples.select(&data.labels()?.labelled_rows());
        let (labelled, statistics) = (data.labelled()?, ColumnStatistics::of(&coordinates));
        let centred = Centred::new(&coordinates, &statistics);
        let moments = Moments::of(centred, labelled.complete_labels(), context)?;
        let mut problem = method.problem(&labelled.frame_in(centred, &moments, context))?;

        let locality = scatter::edges(&all, &all.neighbors(NEIGHBORS, Among::All)?.symmetrized())?;
        let weight =
            |own: f64, size: f64| self.unlabelled_weight * own / size.max(f64::MIN_POSITIVE);
        // Spread is rewarded too, or directions in which hardly any row varies would pass as smooth.
        let total = &all.moments.total;
        match &mut problem {
            Problem::Ratio { cost, gain, .. } => {
                *cost += weight(linalg::trace(cost), linalg::trace(&locality)) * &locality;
                if let Gain::Full(gain) = gain {
                    *gain += SPREAD * gain.norm_l2() / total.norm_l2() * total;
                }
            }
            Problem::Difference(matrix) => {
                let smoothness =
                    linalg::trace(&locality) / linalg::trace(total) * total - &locality;
                *matrix += weight(matrix.norm_l2(), smoothness.norm_l2()) * smoothness;
            }
        }
        Ok(problem)
    }
}
