//! Reads a wide LIBSVM file without filling in its zeros.

use std::path::Path;

use nearfar::SparseSamples;

use crate::ReadOptions;
use crate::array::libsvm::{self, LABELS_FROM, Lines};
use crate::draft::account_of_labels;
use crate::error::{Result, reading};
use crate::input;
use crate::text::Blocks;
use crate::wording::counted;

/// Up to this many values, zeros included, are better made dense.
const SMALL_WHEN_DENSE: usize = 1 << 24;

/// Sparse samples as read from a file.
#[derive(Debug, Clone)]
pub struct LoadedSparse {
    /// The values that are not zero.
    pub samples: SparseSamples,
    /// A label for each sample that has one.
    pub labels: Vec<Option<String>>,
    /// One line on how the file was understood.
    pub description: String,
}

/// Reads a large LIBSVM file that is mostly zeros. Nothing for any other file, or with options that
/// need dense rows: [`read`](crate::read()) takes those.
pub fn read_sparse(path: &Path, options: &ReadOptions) -> Result<Option<LoadedSparse>> {
    if !path.is_file()
        || options.labels.is_some()
        || options.image_shape.is_some()
        || options.drop_missing
    {
        return Ok(None);
    }
    reading(path, || {
        let Some(stream) = input::open_text(path)? else { return Ok(None) };
        let blocks = Blocks::new(stream)?;
        if !(libsvm::is_libsvm(blocks.first()) && libsvm::is_sparse(blocks.first())) {
            return Ok(None);
        }
        let mut lines = Lines::read(blocks, options)?;
        if lines.labels.len() * lines.width <= SMALL_WHEN_DENSE {
            return Ok(None);
        }
        let (rows, width) =
            (counted(lines.labels.len(), "sample"), counted(lines.width, "feature"));
        let mut parts = vec![format!("LIBSVM: {rows} x {width}, kept sparse")];
        if options.wants_no_labels() {
            lines.labels.fill(None);
        } else {
            parts.extend(account_of_labels(&lines.labels, LABELS_FROM));
        }
        let description = parts.join("; ").replace(char::is_control, " ");
        Ok(Some(LoadedSparse {
            samples: lines.sparse_samples()?,
            labels: lines.labels,
            description,
        }))
    })
}
