use std::ops::Bound;

use faer::Mat;

use super::{check_components, note_shortfall};
use crate::error::Result;
use crate::maps::Linear;
use crate::solve::{Basis, Problem, Solver, Space, leading_axes};
use crate::stages::{Fitted, Method, Training, parameters};
use crate::{Context, linalg};

parameters! {
    /// Principal component analysis: the directions of largest variance.
    pub struct Pca {
        /// Dimensions to keep. auto keeps all that energy allows.
        n_components: Option<usize> = None, in 1..;
        /// Keep the fewest dimensions that hold this share of the variance.
        energy: f64 = 1.0, in (Bound::Excluded(0.0), Bound::Included(1.0));
        /// Give every dimension a variance of 1.
        whiten: bool = false;
    }
}

impl Pca {
    /// The axes in the coordinates of `space`. The eigenvalues are the variances along them.
    pub fn solve(&self, space: &Space, context: &Context) -> Result<(Mat<f64>, Fitted)> {
        let total = &space.moments.total;
        // In double precision, the eigenvalues themselves show the rank.
        let varying = Basis::varying(&space.moments);
        let basis = if space.moments.noise > 0.0 { space.basis()? } else { &varying };
        let solver = Solver::new(Problem::Difference(total.clone()), basis, 0.0, context)?;
        let (mut fitted, asked) = (Fitted::default(), self.n_components.unwrap_or(usize::MAX));

        let wanted =
            if self.energy < 1.0 { self.energy * linalg::trace(total) } else { f64::INFINITY };
        let values = solver.variances(asked, wanted);
        let enough = values.iter().sum::<f64>() >= wanted;
        note_shortfall(self.n_components.filter(|_| !enough), values.len(), &mut fitted);

        let mut axes = solver.directions(&values)?;
        fitted.eigenvalues =
            values.iter().map(|value| value / (space.moments.rows - 1) as f64).collect();
        if self.whiten {
            linalg::scale_columns(&mut axes, |axis, _| 1.0 / fitted.eigenvalues[axis].sqrt());
        }
        Ok((axes, fitted))
    }

    /// The projection onto the axes.
    pub fn linear(&self, data: &Training, context: &Context) -> Result<(Linear, Fitted)> {
        let few = self.n_components.filter(|_| self.energy == 1.0);
        let leading = few.map(|count| leading_axes(data.centred(), count, context)).transpose()?;
        let (axes, fitted) = if let Some((basis, space)) = leading.flatten() {
            let (axes, fitted) = self.solve(&space, context)?;
            (linalg::multiply(basis.as_ref(), axes.as_ref()), fitted)
        } else if (data.samples.columns() * 7 / 8..=data.samples.columns()).contains(&data.rows()) {
            // So nearly square, working among the samples would cost more than it saves.
            self.solve(&Space::among_columns(data.centred(), None, context)?, context)?
        } else {
            let space = data.space(context)?;
            let (axes, fitted) = self.solve(space, context)?;
            (space.lift(axes, data.centred()), fitted)
        };
        Ok((Linear::oriented(&data.statistics().mean, axes.as_ref()), fitted))
    }

    /// At most that many plain principal axes.
    pub fn leading_or_all(n_components: Option<usize>) -> Self {
        Self { n_components, energy: 1.0, whiten: false }
    }
}

impl Method for Pca {
    fn fit(&self, data: &Training, context: &Context) -> Result<Fitted> {
        check_components(self.n_components, data)?;
        let (linear, fitted) = self.linear(data, context)?;
        Ok(Fitted { maps: vec![linear.into()], ..fitted })
    }
}
