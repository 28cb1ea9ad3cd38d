use super::{ImageShape, Labels, Layout, Samples};
use crate::error::{Result, ensure};

/// Samples with their labels, if any, and what their columns mean.
#[derive(Debug, Clone)]
pub struct Dataset<'a> {
    pub(crate) samples: Samples<'a>,
    pub(crate) labels: Option<Labels>,
    pub(crate) layout: Layout,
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
        Self { samples, labels: None, layout }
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
        }
    }

    /// These samples followed by `other`'s.
    pub fn stacked(&self, other: &Dataset) -> Result<Dataset<'static>> {
        let (ours, theirs) = (self.samples.columns(), other.samples.columns());
        ensure!(ours == theirs, Data, "one set has {ours} features and the other {theirs}");
        Ok(Dataset {
            samples: self.samples.stacked(&other.samples),
            labels: Some(self.labels_or_blanks().stacked(&other.labels_or_blanks())),
            layout: self.layout.clone(),
        })
    }

    fn labels_or_blanks(&self) -> Labels {
        let blanks = || Labels::from_codes(vec![None; self.samples.rows()], &[]);
        self.labels.clone().unwrap_or_else(blanks)
    }
}
