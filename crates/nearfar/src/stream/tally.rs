use std::collections::BTreeMap;

use faer::Mat;
use serde::{Deserialize, Serialize};

use crate::data::{Centred, ColumnStatistics};
use crate::error::{Result, ensure};
use crate::linalg::{self, as_rows};
use crate::scatter::Moments;
use crate::stages::VALIDATION_ROWS;
use crate::{Context, Dataset, Labels, Layout, Samples};

/// The class counts, class means and within-class scatter of samples that arrive in batches.
///
/// Tallies of separate batches [`merge`](Self::merge) into that of all their rows, and
/// [`Recipe::fit_tally`](crate::Recipe::fit_tally) fits `pca`, `lda`, `mmc` and `rca` from one.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Tally {
    pub(super) layout: Layout,
    /// Means are kept as offsets from this point, so that merging them loses no digits.
    origin: Vec<f64>,
    classes: BTreeMap<String, Class>,
    /// Of the labelled rows, about their classes' means.
    within: Vec<f64>,
    /// The rows without a label, and their scatter.
    unlabelled: Option<(Class, Vec<f64>)>,
    /// A few rows, for what needs validation: labelled ones with the lowest hashes, whatever the batches.
    kept: Vec<(u64, Option<String>, Vec<f64>)>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
struct Class {
    rows: usize,
    mean: Vec<f64>,
}

impl Class {
    /// Takes in another part of the class, whose origin lies `shift` away. Returns the vector whose
    /// square the gap between the two means adds to the scatter (Chan, Golub and LeVeque).
    fn absorb(&mut self, other: &Self, shift: &[f64]) -> Vec<f64> {
        let share = other.rows as f64 / (self.rows + other.rows) as f64;
        let weight = (share * self.rows as f64).sqrt();
        self.rows += other.rows;
        let gap = |((own, other), shift): ((&mut f64, &f64), &f64)| {
            let gap = other + shift - *own;
            *own += share * gap;
            weight * gap
        };
        self.mean.iter_mut().zip(&other.mean).zip(shift).map(gap).collect()
    }
}

impl Tally {
    /// Takes in a batch of rows.
    pub fn add(&mut self, batch: &Dataset, context: &Context) -> Result<()> {
        self.merge(Self::of(batch, context)?)
    }

    pub(crate) fn of(batch: &Dataset, context: &Context) -> Result<Self> {
        let (samples, width) = (&batch.samples, batch.samples.columns());
        ensure!(samples.rows() > 0, Data, "there are no rows to learn from");
        samples.check_values()?;
        context
            .check_memory(Moments::bytes(width), &format!("the scatters of {width} features"))?;
        let (origin, statistics) = (samples.row(0), ColumnStatistics::of(samples));
        let classes_and_scatter = |rows: &[usize], labels: Option<&Labels>| {
            let shifted = Samples::computed(
                Centred::new(samples, &statistics).gather(rows.iter().copied(), &origin),
                width,
            );
            let statistics = ColumnStatistics::of(&shifted);
            let centred = Centred::new(&shifted, &statistics);
            let class = |rows: &Vec<usize>| Class { rows: rows.len(), mean: centred.mean_of(rows) };
            let classes = labels.map_or_else(
                || vec![class(&(0..rows.len()).collect())],
                |l| l.members().iter().map(class).collect(),
            );
            Ok((
                classes,
                Samples::from_matrix(Moments::of(centred, labels, context)?.within.as_ref())
                    .to_f64()
                    .into_owned(),
            ))
        };

        let name = |row: usize| batch.labels.as_ref().and_then(|labels| labels.name(row));
        let (named, unnamed): (Vec<usize>, Vec<usize>) =
            (0..samples.rows()).partition(|&row| name(row).is_some());
        let mut tally = Self {
            layout: batch.layout.clone(),
            origin: origin.clone(),
            classes: BTreeMap::new(),
            within: Vec::new(),
            unlabelled: None,
            kept: Vec::new(),
        };
        if let Some(labels) =
            batch.labels.as_ref().filter(|_| !named.is_empty()).map(|labels| labels.select(&named))
        {
            let (classes, within) = classes_and_scatter(&named, Some(&labels))?;
            (tally.classes, tally.within) =
                (labels.names().iter().cloned().zip(classes).collect(), within);
        }
        if !unnamed.is_empty() {
            let (mut classes, scatter) = classes_and_scatter(&unnamed, None)?;
            tally.unlabelled = classes.pop().map(|class| (class, scatter));
        }
        let hash = |row| (name(row).is_none(), samples.fingerprint(row), row);
        let mut hashed: Vec<_> = (0..samples.rows()).map(hash).collect();
        hashed.sort_unstable();
        let keep = |(_, hash, row)| (hash, name(row).map(String::from), samples.row(row));
        tally.kept = hashed.into_iter().take(VALIDATION_ROWS).map(keep).collect();
        Ok(tally)
    }

    /// Takes in the tally of other rows.
    pub fn merge(&mut self, other: Self) -> Result<()> {
        if self.rows() == 0 || other.rows() == 0 {
            *self = if other.rows() == 0 { std::mem::take(self) } else { other };
            return Ok(());
        }
        let (width, theirs) = (self.origin.len(), other.origin.len());
        ensure!(
            width == theirs,
            Data,
            "earlier rows have {width} features, but these have {theirs}"
        );
        let shift: Vec<f64> =
            other.origin.iter().zip(&self.origin).map(|(theirs, ours)| theirs - ours).collect();
        let empty = || Class { rows: 0, mean: vec![0.0; width] };
        let add = |sum: &mut Vec<f64>, scatter: &[f64], gaps: &[f64]| {
            sum.resize(width * width, 0.0);
            crate::kernels::add_scaled(sum, 1.0, scatter);
            let mut sum = linalg::as_rows_mut(sum, width);
            sum += linalg::gram(as_rows(gaps, width));
        };
        let gaps: Vec<f64> = other
            .classes
            .into_iter()
            .flat_map(|(name, class)| {
                self.classes.entry(name).or_insert_with(empty).absorb(&class, &shift)
            })
            .collect();
        if !gaps.is_empty() {
            add(&mut self.within, &other.within, &gaps);
        }
        if let Some((class, scatter)) = other.unlabelled {
            let (own, sum) = self.unlabelled.get_or_insert_with(|| (empty(), Vec::new()));
            add(sum, &scatter, &own.absorb(&class, &shift));
        }
        self.kept.extend(other.kept);
        self.kept.sort_by_key(|(hash, name, _)| (name.is_none(), *hash));
        self.kept.truncate(VALIDATION_ROWS);
        Ok(())
    }

    /// The number of rows so far.
    pub fn rows(&self) -> usize {
        self.groups(false).map(|class| class.rows).sum()
    }

    pub(super) fn class_names(&self) -> Vec<String> {
        self.classes.keys().cloned().collect()
    }

    pub(super) fn has_unlabelled_rows(&self) -> bool {
        self.unlabelled.is_some()
    }

    /// The mean and the moments of the labelled rows, or of all with the rest as one more class.
    pub(super) fn moments(&self, labelled_only: bool) -> (Vec<f64>, Moments) {
        let width = self.origin.len();
        let (sizes, means): (Vec<usize>, Vec<Vec<f64>>) =
            self.groups(labelled_only).map(|c| (c.rows, c.mean.clone())).unzip();
        let mut whole = Class { rows: 0, mean: vec![0.0; width] };
        self.groups(labelled_only).for_each(|class| drop(whole.absorb(class, &vec![0.0; width])));
        let mut within = Mat::zeros(width, width);
        let rest = self.unlabelled.iter().filter(|_| !labelled_only).map(|(_, scatter)| scatter);
        rest.chain([&self.within])
            .filter(|scatter| !scatter.is_empty())
            .for_each(|scatter| within += as_rows(scatter, width));
        let moments = Moments::from_parts(&sizes, &means, &whole.mean, within);
        (
            whole.mean.iter().zip(&self.origin).map(|(offset, origin)| origin + offset).collect(),
            moments,
        )
    }

    /// The rows that were kept.
    pub(super) fn sample(&self) -> Result<Dataset<'static>> {
        let values: Vec<f64> = self.kept.iter().flat_map(|(.., row)| row).copied().collect();
        Dataset::new(
            Samples::new(values, self.origin.len())?,
            Labels::partial(self.kept.iter().map(|(_, name, _)| name.as_ref())),
        )
    }

    fn groups(&self, labelled_only: bool) -> impl Iterator<Item = &Class> {
        self.classes
            .values()
            .chain(self.unlabelled.iter().filter(move |_| !labelled_only).map(|(class, _)| class))
    }
}
