use super::{Metric, Regularizations};
use crate::error::Result;
use crate::kernels::{self, vectorized};
use crate::neighbors::{self, Among, Want};
use crate::solve::{Candidates, Loss};
use crate::stages::exactness::QUADRATIC_ROWS;
use crate::stages::{Training, parameters};
use crate::{Context, Labels, Samples};

/// A set of up to this many samples weighs all of its pairs.
const SMALL_SET: usize = 400;
const CANDIDATES: usize = 64;

/// A pair that is less likely than this adds nothing to the gradient.
const NEGLIGIBLE: f64 = 1e-9;

parameters! {
    /// Neighbourhood components analysis (Goldberger et al., 2004): the best expected leave-one-out
    /// accuracy of a neighbour drawn at random, nearer ones more often.
    ///
    /// Beyond 400 samples, each draws among its nearest 64.
    pub struct Nca {}
}

impl Metric for Nca {
    fn loss<'a>(&self, data: &'a Training, _: &Context) -> Result<Box<dyn Loss + 'a>> {
        Ok(Box::new(ExpectedError { labels: data.labels()? }))
    }

    /// Stopping early does most of the regularising, so finer choices make no difference.
    fn regularizations(&self, _: &Training) -> Regularizations {
        Regularizations { stronger: &[1.0], usual: 0.01, weaker: &[] }
    }

    /// Later steps mostly sharpen the draws, until the loss sees only the training rows' accidents.
    fn usual_steps(&self) -> usize {
        6
    }

    /// Its metric varies more from sample to sample than the others', and its few steps cost little.
    fn sample_rows(&self) -> usize {
        QUADRATIC_ROWS
    }
}

/// The chance that a sample draws a rival, when each other sample's odds are exp(-D).
struct ExpectedError<'a> {
    labels: &'a Labels,
}

impl Loss for ExpectedError<'_> {
    /// Starts where a few dozen neighbours share a sample's draws, whatever the data's units.
    fn unit(&self, embedded: &Samples, context: &Context) -> Result<f64> {
        let found = neighbors::among(embedded, None, Among::All, &|_| Want::nearest(10), context)?;
        let gap =
            |row: usize| found.reach(row) - found.squared_distances(row).first().unwrap_or(&0.0);
        Ok((0..embedded.rows()).map(gap).sum::<f64>() / embedded.rows() as f64)
    }

    fn candidates(&self, embedded: &Samples, context: &Context) -> Result<Candidates> {
        let rows = embedded.rows();
        if rows <= SMALL_SET || context.exactness() == Some(true) {
            context.check_memory(24 * rows * rows, &format!("all pairs of {rows} samples"))?;
            let others = |row| (0..rows as u32).filter(|&other| other != row).collect();
            return Ok(Candidates {
                lists: (0..rows as u32).map(others).collect(),
                truncated: false,
            });
        }
        let found =
            neighbors::among(embedded, None, Among::All, &|_| Want::nearest(CANDIDATES), context)?;
        let left_out = |row: usize| (found.squared_distances(row)[0] - found.reach(row)).exp();
        let truncated = (0..rows).map(left_out).sum::<f64>() > 1e-3 * rows as f64;
        Ok(Candidates { lists: (0..rows).map(|row| found.rows(row).to_vec()).collect(), truncated })
    }

    fn sample(&self, row: usize, others: &[u32], distances: &mut [f64]) -> f64 {
        let classes = self.labels.codes();
        let is_kin = |&other: &u32| f64::from(classes[other as usize] == classes[row]);
        let kin = Vec::from_iter(others.iter().map(is_kin));
        vectorized!({
            let nearest = kernels::least(distances);
            distances.iter_mut().for_each(|entry| *entry = kernels::exp_negative(*entry - nearest));
            let share = 1.0 / kernels::sum(distances).max(1.0);
            let right = share * kernels::dot(distances, &kin);
            for (entry, is_kin) in distances.iter_mut().zip(&kin) {
                let slope = share * *entry * (is_kin - right);
                *entry = if slope.abs() > NEGLIGIBLE { slope } else { 0.0 };
            }
            1.0 - right
        })
    }

    fn terms(&self) -> usize {
        self.labels.rows()
    }
}
