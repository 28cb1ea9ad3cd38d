//! PCA and LDA by products with a sparse matrix alone.
//!
//! Iteration finds a small subspace that holds the answer, and the dense solver finishes inside it.

use faer::{Mat, MatRef, Scale};
use rand::RngExt;

use super::SparseSamples;
use crate::data::ColumnStatistics;
use crate::error::{Error, Result, ensure};
use crate::linalg::{self, Iteration, Leading, multiply};
use crate::maps::Linear;
use crate::recipe::Stage;
use crate::solve::MOST_SHRINKAGE;
use crate::stages::spectral::{Pca, SpectralStage, check_count};
use crate::stages::{Balance, Declared, Fitted, Method, Supervised, Training};
use crate::{Context, Dataset, Labels, Samples, Value};

/// Iteration ends when its residuals are this small against their vectors.
const TOLERANCE: f64 = 1e-7;
const MOST_STEPS: usize = 2000;

/// The centred samples Z, with each column scaled by a factor, as products Z·V and Z'·U.
pub(super) struct Operator<'a> {
    samples: &'a SparseSamples,
    transposed: SparseSamples,
    statistics: ColumnStatistics,
    factors: Vec<f64>,
}

impl<'a> Operator<'a> {
    pub fn new(samples: &'a SparseSamples) -> Self {
        let (transposed, rows) = (samples.transposed(), samples.rows() as f64);
        let column = |column| {
            let values = || transposed.row(column).map(|(_, value)| value);
            let (mean, zeros) = (values().sum::<f64>() / rows, rows - values().count() as f64);
            let constant = zeros == 0.0 && values().all(|value| Some(value) == values().next());
            let squares =
                values().map(|value| (value - mean).powi(2)).sum::<f64>() + zeros * mean * mean;
            (mean, if constant { 0.0 } else { (squares / rows).sqrt() })
        };
        let (mean, deviation): (_, Vec<f64>) = (0..samples.columns()).map(column).unzip();
        let factors = deviation.iter().map(|&spread| f64::from(spread > 0.0)).collect();
        Self { samples, transposed, statistics: ColumnStatistics { mean, deviation }, factors }
    }

    pub fn fit(
        mut self,
        stage: &Stage,
        labels: Option<&Labels>,
        context: &Context,
    ) -> Result<Fitted> {
        ensure!(
            self.statistics.variance() > 0.0,
            Data,
            "all samples are the same, so there is nothing to learn from"
        );
        let Some(lda) = stage.spectral() else {
            return self.pca(&Pca::from_settings(&stage.settings()), context);
        };
        let labels = labels.filter(|labels| labels.is_complete() && labels.largest_class() > 1);
        let labels = labels.ok_or_else(|| {
            Error::Data("sparse samples each need a label, and some class two samples".into())
        })?;
        Supervised::check_classes(labels.names())?;
        let scaling = Balance::scaling(&self.statistics)
            .filter(|_| Balance::from_settings(&stage.settings()).balance);
        if let Some(scaling) = &scaling {
            self.factors
                .iter_mut()
                .zip(scaling.factors())
                .for_each(|(factor, more)| *factor *= more);
        }
        let mut fitted = self.lda(lda, labels, context)?;
        fitted.notes.extend(scaling.as_ref().map(Balance::note));
        Ok(fitted)
    }

    fn forward(&self, directions: MatRef<f64>) -> Mat<f64> {
        let mut product = self.samples.times(self.scaled(directions).as_ref());
        subtract_means(&mut product, &[(0..self.samples.rows()).collect()]);
        product
    }

    /// The weights of each column must sum to zero.
    fn backward(&self, weights: MatRef<f64>) -> Mat<f64> {
        self.scaled(self.transposed.times(weights).as_ref())
    }

    fn scaled(&self, matrix: MatRef<f64>) -> Mat<f64> {
        Mat::from_fn(matrix.nrows(), matrix.ncols(), |i, j| self.factors[i] * matrix[(i, j)])
    }

    fn total_scatter(&self) -> f64 {
        let variances = self
            .statistics
            .deviation
            .iter()
            .zip(&self.factors)
            .map(|(spread, factor)| (spread * factor).powi(2));
        variances.sum::<f64>() * self.samples.rows() as f64
    }

    /// The rank, but for collinear columns.
    fn rank(&self) -> usize {
        self.statistics.varying().len().min(self.samples.rows() - 1)
    }

    /// Fits a dense method to the samples' coordinates on orthonormal columns, and maps it back.
    fn inside(
        &self,
        basis: &Mat<f64>,
        labels: Option<&Labels>,
        scale: f64,
        method: &dyn Method,
        context: &Context,
    ) -> Result<Fitted> {
        let points = Samples::from_matrix(self.forward(basis.as_ref()).as_ref());
        let data = Dataset { labels: labels.cloned(), ..Dataset::unlabelled(points) };
        let mut training = Training::new(&data)?;
        training.features = self.samples.columns();
        let mut fitted = method.fit(&training, context)?;
        for map in &mut fitted.maps {
            let directions = map.as_linear().map(|inner| {
                self.scaled(multiply(basis.as_ref(), inner.directions()).as_ref()) * Scale(scale)
            });
            directions.into_iter().for_each(|directions| {
                *map = Linear::oriented(&self.statistics.mean, directions.as_ref()).into()
            });
        }
        Ok(fitted)
    }

    /// Iterates on Z·Z'.
    fn pca(&self, pca: &Pca, context: &Context) -> Result<Fitted> {
        check_count(pca.n_components, self.samples.columns())?;
        let wanted = pca.n_components.unwrap_or(1).min(self.rank());
        let (width, mut random) = (Iteration::width(wanted).min(self.rank()), context.random(0));
        context.check_memory(
            64 * width * (self.samples.rows() + self.samples.columns()),
            &format!("{wanted} components"),
        )?;
        let everyone = [Vec::from_iter(0..self.samples.rows())];
        let backward = |weights: &Mat<f64>| {
            let mut weights = weights.clone();
            subtract_means(&mut weights, &everyone);
            self.backward(weights.as_ref())
        };
        let start =
            Mat::from_fn(self.samples.columns(), width, |_, _| random.random::<f64>() - 0.5);
        let iteration =
            Iteration { wanted, tolerance: TOLERANCE, most_products: MOST_STEPS, impatient: false };
        let Leading { values, vectors, settled } = iteration.run(
            |weights| self.forward(backward(weights).as_ref()),
            self.forward(start.as_ref()),
            context,
        )?;

        let axes = linalg::orthonormal(backward(&vectors).as_ref());
        // The share of the variance is a share of all of it, not of these axes'.
        let energy = (pca.energy * self.total_scatter() / values.iter().sum::<f64>()).min(1.0);
        let mut fitted = self.inside(&axes, None, 1.0, &Pca { energy, ..*pca }, context)?;
        fitted.notes.extend((!settled).then(|| {
            "the last components did not settle, since their variances are nearly equal".into()
        }));
        Ok(fitted)
    }

    /// The directions lie in the span of (S_w + ridge·I)⁻¹ times the class means.
    fn lda(&self, mut stage: SpectralStage, labels: &Labels, context: &Context) -> Result<Fitted> {
        let (rows, classes) = (self.samples.rows(), labels.classes());
        check_count(stage.dimension.n_components, self.samples.columns())?;
        context.check_memory(
            64 * classes * (rows + self.samples.columns()),
            &format!("{classes} classes"),
        )?;
        let member = |row: usize, class: usize| f64::from(labels.class(row) == Some(class));
        let size = |class: usize| labels.members()[class].len() as f64;
        let means = self.backward(
            Mat::from_fn(rows, classes, |row, class| {
                (member(row, class) - size(class) / rows as f64) / size(class).sqrt()
            })
            .as_ref(),
        );

        let shrinkage =
            stage.shrinkage.shrinkage.unwrap_or(MOST_SHRINKAGE).clamp(1e-10, 1.0 - 1e-10);
        let automatic = stage.shrinkage.shrinkage.is_none();
        let within =
            (self.total_scatter() - means.squared_norm_l2()).max(1e-12 * self.total_scatter());
        let ridge = shrinkage / (1.0 - shrinkage) * within / self.rank() as f64;
        let residuals = |directions: &Mat<f64>| {
            let mut projected = self.forward(directions.as_ref());
            subtract_means(&mut projected, labels.members());
            projected
        };
        let cost = |directions: &Mat<f64>| {
            self.backward(residuals(directions).as_ref()) + directions * Scale(ridge)
        };
        let diagonal = self
            .statistics
            .deviation
            .iter()
            .zip(&self.factors)
            .map(|(spread, factor)| rows as f64 * (spread * factor).powi(2) + ridge);
        let solved = conjugate_gradients(
            cost,
            &diagonal.collect::<Vec<_>>(),
            means.subcols(0, (classes - 1).min(self.rank())).to_owned(),
            context,
        )?;

        // Inside that span, this shrinkage amounts to the same ridge, up to a scale.
        let basis = linalg::orthonormal(solved.as_ref());
        let inner = ridge / (ridge + residuals(&basis).squared_norm_l2() / basis.ncols() as f64);
        stage.shrinkage.shrinkage = Some(inner);
        let mut fitted = self.inside(
            &basis,
            Some(labels),
            ((1.0 - inner).max(1e-30) / (1.0 - shrinkage)).sqrt(),
            &stage,
            context,
        )?;
        fitted.eigenvalues.iter_mut().for_each(|value| *value *= (1.0 - inner) / (1.0 - shrinkage));
        fitted.notes.extend(
            automatic.then(|| {
                format!("sparse samples take the shrinkage {shrinkage} unless it is given")
            }),
        );
        fitted.chosen.push(("shrinkage", Value::Number(shrinkage)));
        Ok(fitted)
    }
}

/// Subtracts from each column its mean within each group of rows.
fn subtract_means(matrix: &mut Mat<f64>, groups: &[Vec<usize>]) {
    for column in 0..matrix.ncols() {
        let column = matrix.col_as_slice_mut(column);
        for rows in groups {
            let mean = rows.iter().map(|&row| column[row]).sum::<f64>() / rows.len() as f64;
            rows.iter().for_each(|&row| column[row] -= mean);
        }
    }
}

/// Solves A·X = B, a column at a time but in step, given products with A and about its diagonal.
fn conjugate_gradients(
    times: impl Fn(&Mat<f64>) -> Mat<f64>,
    diagonal: &[f64],
    mut residual: Mat<f64>,
    context: &Context,
) -> Result<Mat<f64>> {
    let (rows, columns) = residual.shape();
    let precondition =
        |matrix: &Mat<f64>| Mat::from_fn(rows, columns, |i, j| matrix[(i, j)] / diagonal[i]);
    let products = |a: &Mat<f64>, b: &Mat<f64>| {
        (0..columns).map(|j| a.col(j).transpose() * b.col(j)).collect::<Vec<f64>>()
    };
    let (mut solution, mut direction) = (Mat::zeros(rows, columns), precondition(&residual));
    let first = products(&residual, &direction);
    let mut sizes = first.clone();
    for _ in 0..MOST_STEPS {
        context.check()?;
        let open = |j: usize| sizes[j] > 1e-4 * TOLERANCE * TOLERANCE * first[j];
        if !(0..columns).any(open) {
            return Ok(solution);
        }
        let image = times(&direction);
        for (j, curvature) in
            products(&direction, &image).into_iter().enumerate().filter(|(j, _)| open(*j))
        {
            crate::kernels::add_scaled(
                solution.col_as_slice_mut(j),
                sizes[j] / curvature,
                direction.col_as_slice(j),
            );
            crate::kernels::add_scaled(
                residual.col_as_slice_mut(j),
                -sizes[j] / curvature,
                image.col_as_slice(j),
            );
        }
        let preconditioned = precondition(&residual);
        let next = products(&residual, &preconditioned);
        linalg::scale_columns(
            &mut direction,
            |j, _| if open(j) { next[j] / sizes[j] } else { 0.0 },
        );
        direction += preconditioned;
        sizes = next;
    }
    Err(Error::Data("the solver did not converge. Raise shrinkage".into()))
}
