use faer::{Mat, MatRef};
use serde::{Deserialize, Serialize};

use super::{Scaling, Transform, arrays, floats, vector};
use crate::Samples;
use crate::error::{Result, ensure};
use crate::kernels;
use crate::linalg::{self, as_rows, as_rows_mut};

/// The map `(x - mean) · components' + offset`.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Linear {
    #[serde(skip)]
    mean: Samples<'static>,
    #[serde(skip)]
    components: Samples<'static>,
    #[serde(skip)]
    offset: Samples<'static>,
}

impl Linear {
    /// `directions` has a row for each feature and a column for each component.
    pub(crate) fn new(mean: Vec<f64>, directions: MatRef<f64>) -> Self {
        let offset = vector(vec![0.0; directions.ncols()]);
        Self {
            mean: vector(mean),
            components: Samples::from_matrix(directions.transpose()),
            offset,
        }
    }

    /// As [`new`](Self::new), with signs that every fit agrees on.
    pub(crate) fn oriented(mean: &[f64], directions: MatRef<f64>) -> Self {
        let mut linear = Self::new(mean.to_vec(), directions);
        linear.orient();
        linear
    }

    /// What is subtracted first, so that a large offset costs no precision.
    pub fn mean(&self) -> &[f64] {
        floats(&self.mean)
    }

    /// A row for each output, best first, and a column for each feature.
    pub fn components(&self) -> &Samples<'static> {
        &self.components
    }

    /// What is added last. It is zero, but for rounding, unless stages saw different rows.
    pub fn offset(&self) -> &[f64] {
        floats(&self.offset)
    }

    /// The point nearest the mean that maps to zero: the mean itself, unless there is an offset.
    pub fn origin(&self) -> Result<Vec<f64>> {
        if self.offset().iter().all(|&offset| offset == 0.0) {
            return Ok(self.mean().to_vec());
        }
        Ok(self.invert(&vector(vec![0.0; self.offset().len()]))?.row(0))
    }

    /// M, with (a - b)'M(a - b) the squared distance between a and b after the map.
    pub fn mahalanobis(&self) -> Samples<'static> {
        Samples::from_matrix(linalg::gram(self.directions().transpose()).as_ref())
    }

    /// For each embedded row, the sample nearest the mean among those that map closest to it.
    pub fn invert(&self, embedded: &Samples) -> Result<Samples<'static>> {
        let (ours, theirs) = (self.offset().len(), embedded.columns());
        ensure!(
            ours == theirs,
            Data,
            "the model has {ours} dimensions, but the rows have {theirs}"
        );
        embedded.check_values()?;
        let factors = self.directions().thin_svd();
        let factors =
            factors.map_err(|_| crate::Error::Data("the map cannot be inverted".into()))?;
        let (singular, mut inverse) = (factors.S(), factors.V().to_owned());
        linalg::scale_columns(&mut inverse, |j, _| {
            if singular[j] > 1e-14 * singular[0] { 1.0 / singular[j] } else { 0.0 }
        });
        let backward = Self {
            mean: self.offset.clone(),
            components: Samples::from_matrix(
                linalg::multiply(factors.U(), inverse.transpose()).as_ref(),
            ),
            offset: self.mean.clone(),
        };
        super::apply(&[backward.into()], embedded, &crate::Context::default())
    }

    pub(crate) fn directions(&self) -> MatRef<'_, f64> {
        as_rows(floats(&self.components), self.components.columns()).transpose()
    }

    /// Makes each component's largest entry positive, so that two fits agree.
    pub(crate) fn orient(&mut self) {
        // Entries that are equal but for rounding go to the first.
        let larger = |best: f64, &entry: &f64| {
            if entry.abs() > best.abs() * (1.0 + 1e-9) { entry } else { best }
        };
        let (mut components, mut offset) =
            (floats(&self.components).to_vec(), self.offset().to_vec());
        for (component, offset) in components.chunks_exact_mut(self.mean().len()).zip(&mut offset) {
            if component.iter().fold(0.0, larger) < 0.0 {
                component.iter_mut().chain([offset]).for_each(|entry| *entry = -*entry);
            }
        }
        (self.components, self.offset) =
            (Samples::computed(components, self.mean().len()), vector(offset));
    }

    /// This map followed by `next`.
    pub(crate) fn then(&self, next: &Self) -> Self {
        let directions = linalg::multiply(self.directions(), next.directions());
        Self {
            offset: vector(next.map_one(self.offset())),
            ..Self::new(self.mean().to_vec(), directions.as_ref())
        }
    }

    /// `first` followed by this map.
    pub(crate) fn after_scaling(&self, first: &Scaling) -> Self {
        let (ours, factors) = (self.directions(), first.factors());
        let directions = Mat::from_fn(ours.nrows(), ours.ncols(), |i, j| factors[i] * ours[(i, j)]);
        let offset = vector(self.map_one(&vec![0.0; factors.len()]));
        Self { offset, ..Self::new(first.mean().to_vec(), directions.as_ref()) }
    }

    pub(crate) fn map_one(&self, point: &[f64]) -> Vec<f64> {
        let centred: Vec<f64> =
            point.iter().zip(self.mean()).map(|(value, mean)| value - mean).collect();
        let components = floats(&self.components).chunks_exact(centred.len()).zip(self.offset());
        components.map(|(component, offset)| kernels::dot(component, &centred) + offset).collect()
    }
}

impl Transform for Linear {
    fn widths(&self) -> Option<(usize, usize)> {
        let (inputs, outputs) = (self.mean().len(), self.offset().len());
        let fits = self.components.columns() == inputs
            && floats(&self.components).len() == inputs * outputs;
        fits.then_some((inputs, outputs))
    }

    fn apply(&self, block: &Samples, into: &mut [f64]) -> Result<()> {
        let (mean, offset) = (self.mean(), self.offset());
        let centred = super::centred(block, mean);
        linalg::multiply_into(
            as_rows_mut(into, offset.len()),
            as_rows(&centred, mean.len()),
            self.directions(),
        );
        into.chunks_exact_mut(offset.len()).for_each(|row| kernels::add_scaled(row, 1.0, offset));
        Ok(())
    }

    arrays!(mean, components, offset);
}
