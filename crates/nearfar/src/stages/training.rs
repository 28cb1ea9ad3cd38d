use std::borrow::Cow;
use std::sync::{Arc, OnceLock};

use rayon::prelude::*;

use super::Fitted;
use crate::data::{Centred, ColumnStatistics, Hints};
use crate::error::{Error, Result, ensure};
use crate::graph::NeighborCache;
use crate::maps::{self, Scaling};
use crate::scatter::Frame;
use crate::solve::Space;
use crate::{Context, Dataset, ImageShape, Labels, Samples, parallel};

/// Leave-one-out accuracy is judged on at most this many probes, against at most this many rows.
pub(crate) const VALIDATION_PROBES: usize = 1500;
pub(crate) const VALIDATION_ROWS: usize = 6000;

/// The rows that a stage learns from, with whatever has been worked out about them so far.
/// Stages that are fitted on the same `Training` share that work.
pub(crate) struct Training<'a> {
    pub samples: Samples<'a>,
    pub labels: Option<Labels>,
    pub hints: Arc<Hints>,
    pub image: Option<ImageShape>,
    /// The row of the data set that each sample comes from.
    pub origins: Vec<u32>,
    /// Samples from this row on are mirrored copies.
    pub originals: usize,
    /// Whether no stage has changed the columns yet.
    pub untouched: bool,
    /// Whether an earlier stage has learned from the labels, so that its classes look better
    /// separated here than they will in new samples.
    pub flattered: bool,
    /// The width of the data set.
    pub features: usize,
    pub neighbors: NeighborCache,
    /// Each row's hash as it came in, by its origin.
    prints: OnceLock<Arc<[u64]>>,
    statistics: OnceLock<ColumnStatistics>,
    space: OnceLock<Space>,
    pub(super) balanced: OnceLock<Option<Box<(Scaling, Training<'static>)>>>,
    labelled: OnceLock<Box<Training<'static>>>,
}

impl<'a> Training<'a> {
    pub fn new(data: &'a Dataset) -> Result<Self> {
        let rows = data.samples.rows();
        ensure!(rows > 0, Data, "there are no rows to learn from");
        ensure!(
            rows < u32::MAX as usize,
            Data,
            "there are {rows} rows, and the limit is {}",
            u32::MAX - 1
        );
        Ok(Self {
            hints: Arc::new(data.hints.clone()),
            image: data.layout.image,
            statistics: ColumnStatistics::checked(&data.samples)?.into(),
            ..Self::of(data.samples.view(), data.labels.clone())
        })
    }

    /// The rows that a tally kept, which are in the order of their hashes.
    pub fn of_sample(sample: &'a Dataset) -> Result<Self> {
        let prints: Arc<[u64]> = (0..sample.samples.rows() as u64).collect();
        Ok(Self { prints: prints.into(), ..Self::new(sample)? })
    }

    fn of(samples: Samples<'a>, labels: Option<Labels>) -> Self {
        Self {
            labels,
            hints: Arc::default(),
            image: None,
            origins: (0..samples.rows() as u32).collect(),
            originals: samples.rows(),
            untouched: true,
            flattered: false,
            features: samples.columns(),
            samples,
            neighbors: NeighborCache::default(),
            prints: OnceLock::new(),
            statistics: OnceLock::new(),
            space: OnceLock::new(),
            balanced: OnceLock::new(),
            labelled: OnceLock::new(),
        }
    }

    /// The same rows with other columns.
    pub fn with_samples<'b>(&self, samples: Samples<'b>) -> Training<'b> {
        Training {
            hints: self.hints.clone(),
            origins: self.origins.clone(),
            originals: self.originals,
            untouched: false,
            flattered: self.flattered,
            prints: self.inherited_prints(),
            features: self.features,
            ..Training::of(samples, self.labels.clone())
        }
    }

    /// A copy of the given rows. Mirrored copies must come after originals.
    pub fn select(&self, rows: &[usize]) -> Training<'static> {
        Training {
            hints: Arc::new(self.hints.select(rows.iter().copied())),
            image: self.image,
            origins: rows.iter().map(|&row| self.origins[row]).collect(),
            originals: rows.partition_point(|&row| row < self.originals),
            untouched: self.untouched,
            flattered: self.flattered,
            prints: self.inherited_prints(),
            features: self.features,
            ..Training::of(
                self.samples.select(rows),
                self.labels.as_ref().map(|labels| labels.select(rows)),
            )
        }
    }

    /// The labelled originals that a dimension is validated on. In a large set they are those with
    /// the lowest hashes, which a tally can keep as well.
    pub fn validation_rows(&self) -> Result<Vec<usize>> {
        let mut rows = self.labels()?.labelled_rows();
        rows.retain(|&row| row < self.originals);
        if let Some(prints) = self.prints() {
            rows.sort_by_key(|&row| prints[self.origins[row] as usize]);
        }
        rows.truncate(VALIDATION_ROWS);
        Ok(rows)
    }

    fn prints(&self) -> Option<&Arc<[u64]>> {
        let hash = |row| self.samples.fingerprint(row);
        let all = || Ok((0..self.rows()).into_par_iter().map(hash).collect::<Vec<_>>().into());
        let needed = self.originals > VALIDATION_PROBES;
        needed.then(|| parallel::cached(&self.prints, all).ok()).flatten()
    }

    fn inherited_prints(&self) -> OnceLock<Arc<[u64]>> {
        self.prints().cloned().map_or_else(OnceLock::new, OnceLock::from)
    }

    /// What the next stage learns from; nothing if that is this very set.
    pub fn after(
        &self,
        fitted: &Fitted,
        supervised: bool,
        context: &Context,
    ) -> Result<Option<Training<'static>>> {
        let mut next = None;
        if !fitted.maps.is_empty() {
            let image = fitted.maps.iter().fold(self.image, |image, map| map.get().image(image));
            next = Some(Training {
                image,
                flattered: self.flattered || supervised,
                ..self.with_samples(maps::apply(&fitted.maps, &self.samples, context)?)
            });
        }
        if !fitted.left_out.is_empty() {
            let kept = |&row: &usize| fitted.left_out.binary_search(&self.origins[row]).is_err();
            let rows: Vec<usize> = (0..self.rows()).filter(kept).collect();
            next = Some(next.as_ref().unwrap_or(self).select(&rows));
        }
        if fitted.mirror {
            next = Some(next.as_ref().unwrap_or(self).with_mirrored_copies()?);
        }
        Ok(next)
    }

    fn with_mirrored_copies(&self) -> Result<Training<'static>> {
        let originals = self.samples.slice(0..self.originals);
        let twice: Vec<usize> = (0..self.originals).chain(0..self.originals).collect();
        Ok(Training {
            samples: originals.stacked(&originals.mirrored(self.image()?))?,
            originals: self.originals,
            ..self.select(&twice)
        })
    }

    /// The rows that have a label.
    pub fn labelled(&self) -> Result<&Training<'_>> {
        let labels = self.labels()?;
        if labels.is_complete() {
            return Ok(self);
        }
        Ok(parallel::cached(&self.labelled, || Ok(Box::new(self.select(&labels.labelled_rows()))))?)
    }

    /// The labelled originals: what a model's gallery holds.
    pub fn gallery(&self) -> Result<(Samples<'_>, Cow<'_, Labels>)> {
        let labelled = self.labelled()?;
        let (labels, originals) = (labelled.labels()?, labelled.originals);
        let labels = match originals == labelled.rows() {
            true => Cow::Borrowed(labels),
            false => Cow::Owned(labels.select(&(0..originals).collect::<Vec<_>>())),
        };
        Ok((labelled.samples.slice(0..originals), labels))
    }

    pub fn rows(&self) -> usize {
        self.samples.rows()
    }

    pub fn labels(&self) -> Result<&Labels> {
        let labels = self.labels.as_ref().filter(|labels| labels.classes() > 0);
        labels.ok_or_else(|| Error::Data("it learns from labels, and the samples have none".into()))
    }

    /// The labels, if every row has one.
    pub fn complete_labels(&self) -> Option<&Labels> {
        self.labels.as_ref().filter(|labels| labels.is_complete())
    }

    pub fn image(&self) -> Result<ImageShape> {
        let advice = if self.untouched {
            "Pass --image-shape, or in Python a stack of pictures"
        } else {
            "Put it earlier in the recipe"
        };
        self.image.ok_or_else(|| {
            Error::Data(format!("it works on pictures, and its input is not. {advice}"))
        })
    }

    pub fn statistics(&self) -> &ColumnStatistics {
        if self.statistics.get().is_none() {
            self.statistics.set(ColumnStatistics::of(&self.samples)).ok();
        }
        self.statistics.wait()
    }

    pub fn centred(&self) -> Centred<'_> {
        Centred::new(&self.samples, self.statistics())
    }

    pub fn space(&self, context: &Context) -> Result<&Space> {
        ensure!(self.rows() > 1, Data, "there is only 1 sample, and at least 2 are needed");
        parallel::cached(&self.space, || {
            Space::new(self.centred(), self.complete_labels(), context)
        })
    }

    /// The rows in the coordinates of their own space.
    pub fn frame<'b>(&'b self, context: &'b Context) -> Result<Frame<'b>> {
        let space = self.space(context)?;
        let centred = space.coordinates(self.centred());
        Ok(Frame { compact: centred, ..self.frame_in(centred, &space.moments, context) })
    }

    /// This set's graphs, with scatters in other coordinates of the same rows.
    pub fn frame_in<'b>(
        &'b self,
        centred: Centred<'b>,
        moments: &'b crate::scatter::Moments,
        context: &'b Context,
    ) -> Frame<'b> {
        let (samples, labels) = (&self.samples, self.complete_labels());
        Frame {
            samples,
            compact: self.centred(),
            labels,
            hints: &self.hints,
            cache: &self.neighbors,
            centred,
            moments,
            context,
        }
    }
}
