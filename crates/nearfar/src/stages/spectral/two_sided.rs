use faer::Mat;

use super::SpectralStage;
use crate::data::{Centred, ColumnStatistics};
use crate::error::Result;
use crate::maps::{self, Bilinear, Linear};
use crate::solve::{Gain, MOST_SHRINKAGE, Problem, Solver, Space};
use crate::stages::{Fitted, Method, Supervised, Training, parameters};
use crate::{Context, linalg};

parameters! {
    /// Learns a row and a column projection of pictures in turn, from a graph embedding's own
    /// graphs, as in `two_sided(ladp)`.
    ///
    /// The picture X becomes U'XV, with U and V orthonormal. No matrix is larger than a picture's side squared, and the
    /// embedding's own n_components is not used. Its automatic shrinkage is 0.25.
    pub struct Sides {
        /// Columns to keep.
        width: usize = 16, in 1.., search [8, 16];
        /// Rows to keep.
        height: usize = 16, in 1.., search [8, 16];
        /// Times that each side is solved.
        rounds: usize = 2, in 1..=100;
    }
}

pub(crate) struct TwoSided {
    pub embedding: SpectralStage,
    pub sides: Sides,
}

impl TwoSided {
    /// The best `count` directions for the vectors of length `width` that each row of `lines` holds.
    fn solve(
        &self,
        lines: &crate::Samples,
        width: usize,
        count: usize,
        data: &Training,
        context: &Context,
    ) -> Result<Mat<f64>> {
        let statistics = ColumnStatistics::of(lines);
        let input = Centred { width, ..Centred::new(lines, &statistics) };
        let space = Space::new(input, data.complete_labels(), context)?;
        let mut problem = self.embedding.method.problem(&data.frame_in(
            space.coordinates(input),
            &space.moments,
            context,
        ))?;
        // The side takes as many directions as it is asked for, whatever the gain's rank.
        if let Problem::Ratio { gain, .. } = &mut problem
            && let Gain::Factor(factor) = gain
        {
            *gain = Gain::Full(linalg::gram(factor.transpose()));
        }
        // A picture's lines are far from independent, so their number says nothing about shrinkage.
        let shrinks = self.embedding.method.traits().shrinks;
        let shrinkage = if shrinks {
            self.embedding.shrinkage.shrinkage.unwrap_or(MOST_SHRINKAGE)
        } else {
            0.0
        };
        let solver = Solver::new(problem, space.basis()?, shrinkage, context)?;
        let directions = space.lift(solver.directions(&solver.values(count))?, input);
        // Whitening or skewing both sides would compound, and blow up the finest detail.
        Ok(Linear::oriented(&vec![0.0; width], linalg::orthonormal(directions.as_ref()).as_ref())
            .directions()
            .to_owned())
    }
}

impl Method for TwoSided {
    fn fit(&self, data: &Training, context: &Context) -> Result<Fitted> {
        let supervised = self.embedding.method.traits().supervised;
        if supervised {
            Supervised::check_classes(data.labels()?.names())?;
        }
        let data = if supervised { data.labelled()? } else { data };
        let context = &context.with_exactness(self.embedding.exactness.exact);
        let (shape, mean) = (data.image()?, &data.statistics().mean);
        let (all_rows, all_columns) =
            (Mat::identity(shape.height, shape.height), Mat::identity(shape.width, shape.width));
        let (mut left, mut right) = (all_rows.clone(), all_columns.clone());
        for _ in 0..self.sides.rounds {
            let rows = maps::apply(
                &[Bilinear::new(shape, mean, [&left, &all_columns], false).into()],
                &data.samples,
                context,
            )?;
            right = self.solve(&rows, shape.width, self.sides.width, data, context)?;
            let columns = maps::apply(
                &[Bilinear::new(shape, mean, [&all_rows, &right], true).into()],
                &data.samples,
                context,
            )?;
            left = self.solve(&columns, shape.height, self.sides.height, data, context)?;
        }
        let chosen = vec![("width", right.ncols().into()), ("height", left.ncols().into())];
        Ok(Fitted { chosen, ..Fitted::of(Bilinear::new(shape, mean, [&left, &right], false)) })
    }
}
