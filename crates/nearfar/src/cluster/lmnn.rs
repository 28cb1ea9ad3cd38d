//! LMNN's loss as a sum over pieces, for the same descent that one machine runs.

use faer::Mat;

use super::driver::Driver;
use super::pieces::Members;
use super::task::{Matrix, Projection, Work, unexpected};
use super::{Job, Task};
use crate::error::Result;
use crate::maps::Linear;
use crate::neighbors::{Among, Want};
use crate::recipe::Stage;
use crate::solve::{Candidates, Space, Surface};
use crate::stages::metric::{Hinge, Lmnn, MetricStage};
use crate::stages::spectral::check_count;
use crate::stages::{Declared, Fitted, Training};
use crate::stream::View;
use crate::{Context, Neighbors, linalg};

struct Spread<'a> {
    driver: &'a Driver<'a>,
    /// From the rows to the principal axes that the metric is learned on.
    to_points: Linear,
    targets: [(Among, Neighbors); 1],
    push: f64,
}

impl Driver<'_> {
    pub(super) fn lmnn(&self, stage: &Stage, metric: &MetricStage, view: &View) -> Result<Fitted> {
        check_count(metric.optimiser.n_components, view.features())?;
        let (Lmnn { k, push }, earlier, (mean, moments)) =
            (Lmnn::from_settings(&stage.settings()), view.linear(), view.moments(false));
        let (axes, principal) =
            metric.principal_axes().solve(&Space::from_moments(moments)?, self.context)?;
        let axes = Linear::oriented(&mean, axes.as_ref());

        let sample = view.sample()?;
        let validate = || {
            let mut training = Training::new(&sample)?;
            training.flattered = view.flattered;
            metric.validate(&training, self.context)
        };
        let regularization = metric.optimiser.regularization.map_or_else(validate, Ok)?;
        let targets =
            [(Among::Kin, self.search(earlier.as_ref(), Among::Kin, &|_| Want::nearest(k))?)];
        let to_points = earlier.map_or_else(|| axes.clone(), |earlier| earlier.then(&axes));
        metric.descend(
            &Spread { driver: self, to_points, targets, push },
            &axes,
            &principal.eigenvalues,
            regularization,
            self.context,
        )
    }
}

impl Spread<'_> {
    fn embedding(&self, map: &Mat<f64>) -> Linear {
        Linear::new(
            self.to_points.mean().to_vec(),
            linalg::multiply(self.to_points.directions(), map.as_ref()).as_ref(),
        )
    }

    fn reaches(&self, map: &Mat<f64>) -> Result<Vec<f64>> {
        let (targets, projection) =
            (&self.targets[0].1, Some(Projection::of(&self.embedding(map))));
        let job = |own: Vec<usize>| {
            let members = Members::new(
                &own,
                own.iter().flat_map(|&row| targets.list(row)).map(|link| link.0),
            );
            let work = Work::Reaches(members.piece(own.len(), None, &self.targets));
            vec![Job { rows: members.rows, task: Task { projection: projection.clone(), work } }]
        };
        let mut reaches = Vec::new();
        for partial in self.driver.run(self.driver.pieces(false).into_iter().map(job).collect())? {
            partial.sums()?.iter().for_each(|column| reaches.extend(column.col_as_slice(0)));
        }
        Ok(reaches)
    }
}

impl Surface for Spread<'_> {
    fn unit(&self, map: &Mat<f64>, _: &Context) -> Result<f64> {
        Ok(Hinge::unit_of(&self.reaches(map)?))
    }

    fn candidates(&self, map: &Mat<f64>, _: &Context) -> Result<Candidates> {
        let embedding = self.embedding(map);
        Hinge::working_set(&self.targets[0].1, &self.reaches(map)?, &|want| {
            self.driver.search(Some(&embedding), Among::Rivals, want)
        })
    }

    fn loss(&self, map: &Mat<f64>, candidates: &Candidates) -> Result<(f64, Mat<f64>)> {
        let job = |own: Vec<usize>| {
            let list = |&row: &usize| candidates.lists[row].iter().map(|&other| other as usize);
            let members = Members::new(&own, own.iter().flat_map(list));
            let local = own.iter().map(|row| {
                list(row)
                    .filter_map(|other| members.place(other))
                    .map(|place| place as u32)
                    .collect()
            });
            let piece = members.piece(own.len(), None, &self.targets);
            let work = Work::Hinge {
                piece,
                candidates: local.collect(),
                push: self.push,
                map: Matrix::of(map.as_ref()),
            };
            Job {
                rows: members.rows,
                task: Task { projection: Some(Projection::of(&self.to_points)), work },
            }
        };
        let mut sums =
            self.driver.run_one(self.driver.pieces(false).into_iter().map(job))?.sums()?;
        sums.pop()
            .zip(sums.pop())
            .map(|(gradient, loss)| (loss[(0, 0)], gradient))
            .ok_or_else(unexpected)
    }

    fn terms(&self) -> usize {
        self.targets[0].1.links()
    }
}
