use std::ops::Range;

use super::{ColumnStatistics, Samples, with_values};
use crate::kernels::vectorized;

/// Samples minus their mean, computed on the fly so that the input is never copied.
#[derive(Clone, Copy)]
pub(crate) struct Centred<'a> {
    pub samples: &'a Samples<'a>,
    pub statistics: &'a ColumnStatistics,
    /// The side of a scatter matrix. A longer row holds several vectors, whose scatters add up.
    pub width: usize,
    /// The leading rows that scatters sum over. The rest are there to be linked to.
    pub summed: usize,
}

impl<'a> Centred<'a> {
    pub fn new(samples: &'a Samples<'a>, statistics: &'a ColumnStatistics) -> Self {
        Self { samples, statistics, width: samples.columns(), summed: samples.rows() }
    }

    pub fn rows(&self) -> usize {
        self.samples.rows()
    }

    pub fn columns(&self) -> usize {
        self.samples.columns()
    }

    pub fn read(&self, row: usize, into: &mut [f64]) {
        self.read_about(row, &self.statistics.mean, into);
    }

    /// Writes a sample's offset from `centre`.
    pub fn read_about(&self, row: usize, centre: &[f64], into: &mut [f64]) {
        self.combine(row, centre, 1.0, into, |_, offset| offset);
    }

    /// Adds `weight` times a sample's offset from `centre`.
    pub fn add_about(&self, row: usize, centre: &[f64], weight: f64, into: &mut [f64]) {
        self.combine(row, centre, weight, into, |sum, term| sum + term);
    }

    /// The offsets of the given rows from `centre`, row after row.
    pub fn gather(&self, rows: impl ExactSizeIterator<Item = usize>, centre: &[f64]) -> Vec<f64> {
        let mut block = vec![0.0; rows.len() * self.columns()];
        for (row, into) in rows.zip(block.chunks_exact_mut(self.columns())) {
            self.read_about(row, centre, into);
        }
        block
    }

    /// Some columns of the given rows, centred, row after row.
    pub fn gather_columns(&self, rows: &[usize], columns: Range<usize>) -> Vec<f64> {
        let mut block = Vec::with_capacity(rows.len() * columns.len());
        let mean = &self.statistics.mean[columns.clone()];
        with_values!(self.samples.values(), |values| vectorized!(for &row in rows {
            let values = &self.samples.row_of(values, row)[columns.clone()];
            block.extend(values.iter().zip(mean).map(|(value, mean)| f64::from(*value) - mean));
        }));
        block
    }

    /// The mean of the given rows, of which there is at least one. Exact if they are equal.
    pub fn mean_of(&self, rows: &[usize]) -> Vec<f64> {
        let first = self.samples.row(rows[0]);
        let mut sum = vec![0.0; first.len()];
        rows.iter().for_each(|&row| self.add_about(row, &first, 1.0, &mut sum));
        first.iter().zip(sum).map(|(first, sum)| first + sum / rows.len() as f64).collect()
    }

    /// Updates each entry of `into` from `weight` times the sample's offset from `centre` there.
    pub fn combine(
        &self,
        row: usize,
        centre: &[f64],
        weight: f64,
        into: &mut [f64],
        update: impl Fn(f64, f64) -> f64,
    ) {
        with_values!(self.samples.values(), |values| {
            let columns = self.samples.row_of(values, row).iter().zip(centre);
            vectorized!({
                #[expect(clippy::redundant_locals, reason = "a borrowed one keeps the loop scalar")]
                let weight = weight;
                for (entry, (value, centre)) in into.iter_mut().zip(columns) {
                    *entry = update(*entry, weight * (f64::from(*value) - centre));
                }
            });
        });
    }
}
