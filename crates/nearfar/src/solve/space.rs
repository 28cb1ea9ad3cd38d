//! The directions in which the data varies, found from whichever side is smaller.

use std::sync::OnceLock;

use faer::{Mat, MatRef};
use rayon::prelude::*;

use super::shrinkage;
use crate::data::{Centred, ColumnStatistics};
use crate::error::{Result, ensure};
use crate::linalg::{self, Pivoted, Subspace};
use crate::scatter::{Moments, Scatter};
use crate::{Context, Labels, Samples, parallel};

/// A variance below this share of the largest is null: a singular value below 1e-6 of the largest.
pub(super) const NULL_VARIANCE: f64 = 1e-12;

/// Columns of wide data that are widened to f64 at once.
const BLOCK_COLUMNS: usize = 256;

/// Orthonormal directions among the coordinates in which scatters are formed.
pub(crate) enum Basis {
    /// These coordinates.
    Columns(Vec<usize>),
    /// Combinations of them.
    Mixed(Subspace),
}

impl Basis {
    /// The directions in which the total scatter is not null.
    fn spanning(moments: &Moments) -> Result<Self> {
        let total = &moments.total;
        let pivoted = factor(total, moments.noise)?;
        let varying = Self::varying(moments);
        Ok(if pivoted.pivots.len() == varying.rank() {
            varying
        } else {
            Self::Mixed(Subspace::of(&pivoted))
        })
    }

    /// The coordinates that are not constant.
    pub fn varying(Moments { total, .. }: &Moments) -> Self {
        Self::Columns((0..total.nrows()).filter(|&j| total[(j, j)] > 0.0).collect())
    }

    pub fn rank(&self) -> usize {
        match self {
            Self::Columns(columns) => columns.len(),
            Self::Mixed(subspace) => subspace.rank(),
        }
    }

    pub(super) fn restrict(&self, scatter: Scatter) -> Scatter {
        match self {
            Self::Columns(kept) if kept.len() == scatter.nrows() => scatter,
            Self::Columns(kept) => {
                Mat::from_fn(kept.len(), kept.len(), |i, j| scatter[(kept[i], kept[j])])
            }
            Self::Mixed(subspace) => {
                subspace.coordinates(subspace.coordinates(scatter.as_ref()).transpose())
            }
        }
    }

    pub(super) fn restrict_vectors(&self, vectors: MatRef<f64>) -> Mat<f64> {
        match self {
            Self::Columns(kept) => {
                Mat::from_fn(kept.len(), vectors.ncols(), |i, j| vectors[(kept[i], j)])
            }
            Self::Mixed(subspace) => subspace.coordinates(vectors),
        }
    }

    /// Writes vectors of this basis in the `width` coordinates of the scatters.
    pub(super) fn expand(&self, vectors: Mat<f64>, width: usize) -> Mat<f64> {
        match self {
            Self::Columns(kept) if kept.len() == width => vectors,
            Self::Columns(kept) => {
                let mut expanded = Mat::zeros(width, vectors.ncols());
                kept.iter()
                    .enumerate()
                    .for_each(|(i, &row)| expanded.row_mut(row).copy_from(vectors.row(i)));
                expanded
            }
            Self::Mixed(subspace) => subspace.vectors(vectors.as_ref()),
        }
    }
}

fn check_memory(side: usize, context: &Context) -> Result<()> {
    context.check_memory(Moments::bytes(side), &format!("matrices of {side} x {side}"))
}

fn null_variance(matrix: &Mat<f64>) -> Result<f64> {
    // The Frobenius norm stands in for the largest eigenvalue, which it bounds closely.
    let null = NULL_VARIANCE * matrix.norm_l2();
    ensure!(null > 1e-280, Data, "all samples are the same, so there is nothing to learn from");
    Ok(null)
}

fn factor(matrix: &Mat<f64>, noise: f64) -> Result<Pivoted> {
    let null = null_variance(matrix)?;
    let tolerances: Vec<f64> =
        (0..matrix.nrows()).map(|j| null.max(noise * matrix[(j, j)])).collect();
    Ok(Pivoted::new(matrix, &tolerances))
}

/// Where the eigenproblems of one training set are solved.
pub(crate) struct Space {
    /// With more features than samples, the samples' coordinates in their own span.
    span: Option<Span>,
    basis: OnceLock<Basis>,
    pub moments: Moments,
    /// Automatic shrinkage without and with labels.
    shrinkages: [OnceLock<f64>; 2],
}

struct Span {
    coordinates: Samples<'static>,
    statistics: ColumnStatistics,
    /// The samples that span the rest, and their coordinates: a lower triangle.
    pivots: Vec<usize>,
    triangle: Mat<f64>,
}

impl Space {
    /// Labels must be complete.
    pub fn new(input: Centred, labels: Option<&Labels>, context: &Context) -> Result<Self> {
        if input.rows() > input.columns() || input.width < input.columns() {
            return Self::among_columns(input, labels, context);
        }
        check_memory(input.rows(), context)?;
        let span = Span::of(input, context)?;
        let moments =
            Moments::of(Centred::new(&span.coordinates, &span.statistics), labels, context)?;
        let basis = Basis::Columns((0..span.pivots.len()).collect()).into();
        Ok(Self { span: Some(span), basis, moments, shrinkages: Default::default() })
    }

    /// In the input's own coordinates, however few the rows are.
    pub fn among_columns(
        input: Centred,
        labels: Option<&Labels>,
        context: &Context,
    ) -> Result<Self> {
        check_memory(input.width, context)?;
        Self::from_moments(Moments::of(input, labels, context)?)
    }

    pub fn from_moments(moments: Moments) -> Result<Self> {
        null_variance(&moments.total)?;
        Ok(Self { span: None, basis: OnceLock::new(), moments, shrinkages: Default::default() })
    }

    /// The samples' own coordinates, if they were wide and none lies in the span of the others.
    pub fn independent_coordinates(&self) -> Option<&Samples<'static>> {
        let span = self.span.as_ref()?;
        let (rank, triangle) = (span.pivots.len(), &span.triangle);
        let sound = rank + 1 == span.coordinates.rows()
            && triangle[(rank - 1, rank - 1)] > 1e-3 * triangle[(0, 0)];
        sound.then_some(&span.coordinates)
    }

    /// The directions in which the data varies.
    pub fn basis(&self) -> Result<&Basis> {
        parallel::cached(&self.basis, || Basis::spanning(&self.moments))
    }

    /// The coordinates in which scatters are formed.
    pub fn coordinates<'a>(&'a self, input: Centred<'a>) -> Centred<'a> {
        self.span.as_ref().map_or(input, |span| Centred::new(&span.coordinates, &span.statistics))
    }

    /// Writes directions among those coordinates as directions among the input's columns.
    pub fn lift(&self, mut directions: Mat<f64>, input: Centred) -> Mat<f64> {
        let Some(span) = &self.span else { return directions };
        linalg::solve_lower_transposed(span.triangle.as_ref(), directions.as_mut());
        let blocks: Vec<_> = parallel::blocks(0..input.columns(), BLOCK_COLUMNS).collect();
        let lift_block = |columns: std::ops::Range<usize>| {
            let block = input.gather_columns(&span.pivots, columns.clone());
            linalg::multiply(
                linalg::as_rows(&block, columns.len()).transpose(),
                directions.as_ref(),
            )
        };
        let parts: Vec<Mat<f64>> = blocks.into_par_iter().map(lift_block).collect();
        let mut lifted = Mat::zeros(input.columns(), directions.ncols());
        for (number, part) in parts.iter().enumerate() {
            lifted.as_mut().subrows_mut(number * BLOCK_COLUMNS, part.nrows()).copy_from(part);
        }
        lifted
    }

    /// The shrinkage that suits the within-class scatter, or the total one if labels are not used.
    pub fn automatic_shrinkage(&self, supervised: bool, context: &Context) -> Result<f64> {
        let Moments { rows, classes, within, total, .. } = &self.moments;
        let (scatter, classes) = if supervised { (within, *classes) } else { (total, 1) };
        let choose = || {
            shrinkage::automatic(self.basis()?.restrict(scatter.clone()), rows - classes, context)
        };
        parallel::cached(&self.shrinkages[usize::from(supervised)], choose).copied()
    }
}

impl Span {
    /// Any factor F of the samples' Gram matrix F·F' holds their coordinates in an orthonormal basis.
    fn of(input: Centred, context: &Context) -> Result<Self> {
        let rows: Vec<usize> = (0..input.rows()).collect();
        let task = context.task("comparing samples", input.columns());
        let grain = input.columns().div_ceil(4).max(2 * BLOCK_COLUMNS);
        let gram: Result<_> = parallel::sum(input.columns(), grain, |part| {
            let mut sum = Mat::zeros(rows.len(), rows.len());
            for columns in parallel::blocks(part, BLOCK_COLUMNS) {
                let block = input.gather_columns(&rows, columns.clone());
                let block = linalg::as_rows(&block, columns.len()).transpose();
                linalg::add_lower(sum.as_mut(), block, block);
                task.advance(columns.len())?;
            }
            Ok(sum)
        });
        let pivoted = factor(&linalg::mirrored(gram?), 0.0)?;
        let (triangle, Pivoted { pivots, factor }) = (pivoted.triangle(), pivoted);
        let coordinates = Samples::from_matrix(factor.as_ref());
        Ok(Self { statistics: ColumnStatistics::of(&coordinates), coordinates, pivots, triangle })
    }
}
