use std::path::PathBuf;

use nearfar::Layout;

use crate::error::{Result, ensure};

/// How to read a file. The defaults suit any file that is unambiguous.
#[derive(Debug, Default, Clone)]
pub struct ReadOptions {
    /// `--label-column`: a name, a number from 1, or `none`. For .mat and .npz, the variable.
    pub label_column: Option<String>,
    /// `--labels`: a file with a label for each sample.
    pub labels: Option<PathBuf>,
    /// `--variable`: the array of a .mat or .npz file, or the sheet of a workbook, to read.
    pub variable: Option<String>,
    /// `--ignore-columns`: names, or numbers from 1.
    pub ignore_columns: Vec<String>,
    /// `--missing drop`: leave out the rows that have a missing value, and do not refuse them.
    pub drop_missing: bool,
    /// `--image-shape`, as width and height: rows are pictures of this size, and photos are
    /// brought to it.
    pub image_shape: Option<(usize, usize)>,
    /// The layout of a model's samples, when reading probes for it.
    pub expected: Option<Layout>,
}

impl ReadOptions {
    /// Whether `--label-column none` was given.
    pub(crate) fn wants_no_labels(&self) -> bool {
        self.label_column.as_ref().is_some_and(|column| column.eq_ignore_ascii_case("none"))
    }

    /// The column or variable that `--label-column` asks for.
    pub(crate) fn chosen_label(&self) -> Option<&str> {
        self.label_column.as_deref().filter(|_| !self.wants_no_labels())
    }

    /// Refuses the options for columns, which `format` does not have.
    pub(crate) fn refuse_columns(&self, format: &str) -> Result<()> {
        ensure!(self.ignore_columns.is_empty(), "--ignore-columns does not apply to {format}.");
        ensure!(
            self.chosen_label().is_none() || self.labels.is_some(),
            "--label-column does not apply to {format}, except as --label-column none."
        );
        Ok(())
    }

    /// The number of values that a probe must have.
    pub(crate) fn expected_features(&self) -> Option<usize> {
        self.expected.as_ref().map(|layout| layout.features)
    }
}
