use std::sync::Arc;

use super::{GraphMaker, Hints, ImageShape, Labels, Layout, Pair, Samples, Triplet};
use crate::error::{Result, ensure};

/// Samples with their labels, if any, and what their columns mean.
#[derive(Debug, Clone)]
pub struct Dataset<'a> {
    pub(crate) samples: Samples<'a>,
    pub(crate) labels: Option<Labels>,
    pub(crate) layout: Layout,
    pub(crate) hints: Hints,
}

impl<'a> Dataset<'a> {
    /// Samples with a label each.
    pub fn new(samples: Samples<'a>, labels: Labels) -> Result<Self> {
        let (rows, count) = (samples.rows(), labels.rows());
        ensure!(rows == count, Data, "there are {rows} samples but {count} labels");
        Ok(Self { labels: Some(labels), ..Self::unlabelled(samples) })
    }

    /// Samples without labels, for the stages that need none.
    pub fn unlabelled(samples: Samples<'a>) -> Self {
        let layout = Layout { features: samples.columns(), ..Layout::default() };
        Self { samples, labels: None, layout, hints: Hints::default() }
    }

    /// Says what the columns are.
    pub fn with_layout(self, layout: Layout) -> Result<Self> {
        let (columns, described) = (self.samples.columns(), layout.features);
        ensure!(columns == described, Data, "samples have {columns} values, not {described}");
        layout.check()?;
        Ok(Self { layout, ..self })
    }

    /// Says that each sample is a picture.
    pub fn with_image(self, image: ImageShape) -> Result<Self> {
        let layout = Layout { image: Some(image), ..self.layout.clone() };
        self.with_layout(layout)
    }

    /// Adds pairs for the stage `pairs` to learn from.
    pub fn with_pairs(mut self, pairs: Vec<Pair>) -> Result<Self> {
        self.hints.pairs = Some(pairs);
        self.hints.check(self.samples.rows()).map(|()| self)
    }

    /// Adds triplets for the stage `triplets` to learn from.
    pub fn with_triplets(mut self, triplets: Vec<Triplet>) -> Result<Self> {
        self.hints.triplets = Some(triplets);
        self.hints.check(self.samples.rows()).map(|()| self)
    }

    /// Adds the function that makes the graphs of the stage `graphs`. It is called for every fit,
    /// with that fit's training rows alone.
    pub fn with_graphs(mut self, maker: Arc<GraphMaker>) -> Self {
        self.hints.graphs = Some(maker);
        self
    }

    /// The samples.
    pub fn samples(&self) -> &Samples<'a> {
        &self.samples
    }

    /// The labels, if there are any.
    pub fn labels(&self) -> Option<&Labels> {
        self.labels.as_ref()
    }

    /// What the columns mean.
    pub fn layout(&self) -> &Layout {
        &self.layout
    }

    /// A copy of the given rows, in the given order.
    pub fn select(&self, rows: &[usize]) -> Dataset<'static> {
        Dataset {
            samples: self.samples.select(rows),
            labels: self.labels.as_ref().map(|labels| labels.select(rows)),
            layout: self.layout.clone(),
            hints: self.hints.select(rows.iter().copied()),
        }
    }

    /// These samples followed by `other`'s.
    pub fn stacked(&self, other: &Dataset) -> Result<Dataset<'static>> {
        Ok(Dataset {
            samples: self.samples.stacked(&other.samples)?,
            labels: Some(self.labels_or_blanks().stacked(&other.labels_or_blanks())),
            layout: self.layout.clone(),
            hints: self.hints.clone(),
        })
    }

    fn labels_or_blanks(&self) -> Labels {
        let blanks = || Labels::from_codes(vec![None; self.samples.rows()], &[]);
        self.labels.clone().unwrap_or_else(blanks)
    }
}
