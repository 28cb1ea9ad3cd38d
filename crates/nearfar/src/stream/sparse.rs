//! Wide sparse samples, such as word counts, that are never made dense.

use faer::{Mat, MatRef};
use rayon::prelude::*;

use super::subspace::Operator;
use crate::error::{Error, Result, ensure};
use crate::kernels::{self, vectorized};
use crate::maps::Linear;
use crate::recipe::Chain;
use crate::stages::{Fitted, Training};
use crate::{Context, Dataset, Labels, Layout, Model, Recipe, Samples, linalg};

/// A sparse matrix with one sample in each row.
#[derive(Debug, Clone)]
pub struct SparseSamples {
    starts: Vec<usize>,
    places: Vec<u32>,
    values: Vec<f64>,
    columns: usize,
    names: Option<Vec<String>>,
}

impl SparseSamples {
    /// From compressed rows: row `i` has `values` at the columns `places`, both in
    /// `starts[i]..starts[i + 1]`. Within a row, the places must rise.
    pub fn new(
        starts: Vec<usize>,
        places: Vec<u32>,
        values: Vec<f64>,
        columns: usize,
    ) -> Result<Self> {
        let whole = starts.first() == Some(&0)
            && starts.is_sorted()
            && starts.last() == Some(&values.len());
        ensure!(
            whole && places.len() == values.len() && columns > 0,
            Data,
            "the parts of the sparse matrix do not fit together"
        );
        let samples = Self { starts, places, values, columns, names: None };
        for row in 0..samples.rows() {
            let mut least = 0;
            for (column, value) in samples.row(row) {
                ensure!(
                    (least..columns).contains(&column),
                    Data,
                    "row {}: its columns must rise, up to {columns}",
                    row + 1
                );
                ensure!(
                    value.abs() <= 1e60,
                    Data,
                    "row {}, column {}: the value is {value:e}",
                    row + 1,
                    column + 1
                );
                least = column + 1;
            }
        }
        Ok(samples)
    }

    /// Names the columns, for the layout of a model that is fitted on them.
    pub fn with_names(self, names: Vec<String>) -> Result<Self> {
        ensure!(
            names.len() == self.columns,
            Data,
            "{} names do not fit {} columns",
            names.len(),
            self.columns
        );
        Ok(Self { names: Some(names), ..self })
    }

    /// The number of samples.
    pub fn rows(&self) -> usize {
        self.starts.len() - 1
    }

    /// The number of values in a sample, zeros included.
    pub fn columns(&self) -> usize {
        self.columns
    }

    pub(super) fn row(&self, row: usize) -> impl Iterator<Item = (usize, f64)> + '_ {
        let range = self.starts[row]..self.starts[row + 1];
        self.places[range.clone()]
            .iter()
            .map(|&column| column as usize)
            .zip(self.values[range].iter().copied())
    }

    pub(super) fn transposed(&self) -> Self {
        let mut entries: Vec<(u32, u32, f64)> = (0..self.rows())
            .flat_map(|row| {
                self.row(row).map(move |(column, value)| (column as u32, row as u32, value))
            })
            .collect();
        entries.par_sort_unstable_by_key(|&(column, row, _)| (column, row));
        let starts = (0..=self.columns)
            .map(|column| entries.partition_point(|entry| (entry.0 as usize) < column))
            .collect();
        let (places, values) = entries.into_iter().map(|(_, row, value)| (row, value)).unzip();
        Self { starts, places, values, columns: self.rows(), names: None }
    }

    /// This matrix times a dense one.
    pub(super) fn times(&self, dense: MatRef<f64>) -> Mat<f64> {
        let (width, dense) = (dense.ncols(), Samples::from_matrix(dense));
        let (dense, mut product) = (dense.to_f64(), vec![0.0; self.rows() * width]);
        product.par_chunks_mut(width).enumerate().for_each(|(row, sum)| {
            vectorized!(for (column, value) in self.row(row) {
                kernels::add_scaled(sum, value, &dense[column * width..][..width]);
            });
        });
        linalg::as_rows(&product, width).to_owned()
    }

    fn mapped(&self, linear: &Linear) -> Samples<'static> {
        let (product, origin) =
            (self.times(linear.directions()), linear.map_one(&vec![0.0; self.columns]));
        Samples::from_matrix(
            Mat::from_fn(self.rows(), origin.len(), |i, j| product[(i, j)] + origin[j]).as_ref(),
        )
    }
}

impl Recipe {
    /// Whether [`fit_sparse`](Self::fit_sparse) can fit it: it starts with `lda`, or with `pca` and
    /// its `n_components`.
    pub fn takes_sparse(&self) -> bool {
        let first = &self.stages()[0];
        let counted =
            first.argument("n_components").is_some_and(|values| values[0] != crate::Value::Auto);
        !self.is_sweep()
            && (first.declaration.name == "lda" || (first.declaration.name == "pca" && counted))
    }

    /// Learns a model from sparse samples, with a gallery if asked. Only the first stage sees them.
    pub fn fit_sparse(
        &self,
        samples: &SparseSamples,
        labels: Option<&Labels>,
        gallery: bool,
        context: &Context,
    ) -> Result<Model> {
        ensure!(
            self.takes_sparse(),
            Usage,
            "a recipe for sparse samples starts with lda or with pca(n_components=...)"
        );
        let rows = samples.rows();
        ensure!(rows > 1, Data, "there are {rows} sample(s), and at least 2 are needed");
        ensure!(
            labels.is_none_or(|labels| labels.rows() == rows),
            Data,
            "there are {rows} samples but another number of labels"
        );
        let (first, rest) = self.stages().split_at(1);
        let mut chain = Chain::default();
        chain.push(
            &first[0],
            first[0].named(Operator::new(samples).fit(&first[0], labels, context))?,
        );

        let embedded = samples.mapped(leading_linear(&chain.fitted)?);
        let mut data = labels.map_or(Ok(Dataset::unlabelled(embedded.view())), |labels| {
            Dataset::new(embedded.view(), labels.clone())
        })?;
        data.layout.features = samples.columns();
        let mut training = Training::new(&data)?;
        (training.untouched, training.features) = (false, samples.columns());
        chain.extend(rest, &training, context)?;

        let layout =
            Layout { features: samples.columns(), columns: samples.names.clone(), image: None };
        let mut model =
            Model::new(self.text(), chain.resolved(), chain.fitted, layout, rows, context);
        if let Some(labels) = labels.filter(|_| gallery) {
            let embedded = model.transform_sparse(samples, context)?;
            model.keep_gallery(embedded, labels);
        }
        Ok(model)
    }
}

fn leading_linear(fitted: &Fitted) -> Result<&Linear> {
    fitted
        .maps
        .first()
        .and_then(crate::maps::Map::as_linear)
        .ok_or_else(|| Error::Data("the first stage is not linear".into()))
}

impl Model {
    /// Whether it starts with a projection, as [`transform_sparse`](Self::transform_sparse) needs.
    pub fn takes_sparse(&self) -> bool {
        self.maps().first().is_some_and(|map| map.as_linear().is_some())
    }

    /// As [`transform`](Self::transform), for sparse samples.
    pub fn transform_sparse(
        &self,
        samples: &SparseSamples,
        context: &Context,
    ) -> Result<Samples<'static>> {
        let (ours, theirs) = (self.layout().features, samples.columns());
        ensure!(
            ours == theirs,
            Data,
            "the model takes {ours} features, but the samples have {theirs}"
        );
        let Some((linear, rest)) =
            self.maps().split_first().and_then(|(first, rest)| Some((first.as_linear()?, rest)))
        else {
            return Err(Error::Data(
                "only a model that starts with a projection takes sparse samples".into(),
            ));
        };
        crate::maps::apply(rest, &samples.mapped(linear), context)
    }
}
