//! Sends a path to the reader of its format.

use std::path::Path;

use crate::array::{self, ArrayFile};
use crate::draft::{Loaded, Request};
use crate::error::{Result, bail, ensure, reading};
use crate::input::{self, Input};
use crate::label::Labels;
use crate::table::{self, arff, delimited, xlsx};
use crate::text::Blocks;
use crate::{ReadOptions, limits, photos};

/// Reads a folder of photos, or any single file, as samples. Work is shared over the current
/// rayon pool.
pub fn read(path: &Path, options: &ReadOptions) -> Result<Loaded> {
    let labels = options.labels.as_deref().map(|file| reading(file, || read_labels(file, options)));
    let request = Request { options, labels: labels.transpose()?, first_row: 0, is_last: true };
    reading(path, || read_samples(path, request))
}

pub(crate) fn read_samples(path: &Path, request: Request) -> Result<Loaded> {
    if let Some((width, height)) = request.options.image_shape {
        ensure!(width > 0 && height > 0, "--image-shape {width}x{height} has no pixels.");
        limits::PIXELS.check_shape(&[width, height])?;
    }
    if path.is_dir() {
        return photos::load_folder(path, request);
    }
    let table = match input::open(path)? {
        Input::Photo(bytes) => return photos::load_one(path, bytes, request),
        Input::Arrays(input) => return array::load(ArrayFile::read(input)?, request),
        Input::Workbook(archive) => xlsx::read(archive, request.options.variable.as_deref())?,
        Input::Parquet(mut parts) => parts.take(usize::MAX)?,
        Input::Text(stream) => {
            let blocks = Blocks::new(stream)?;
            if array::libsvm::is_libsvm(blocks.first()) {
                return array::libsvm::Lines::read(blocks, request.options)?.load(request);
            } else if arff::is_arff(blocks.first()) {
                arff::read(blocks)?
            } else {
                delimited::read(blocks, delimited::SEPARATORS)?
            }
        }
    };
    table::load(table, request)
}

pub(crate) fn read_labels(path: &Path, options: &ReadOptions) -> Result<Labels> {
    let chosen = options.chosen_label();
    let table = match input::open(path)? {
        Input::Photo(_) => bail!("--labels takes a list of labels, and this is a photo."),
        Input::Arrays(input) => return ArrayFile::read(input)?.into_labels(chosen),
        Input::Workbook(archive) => xlsx::read(archive, None)?,
        Input::Parquet(mut parts) => parts.take(usize::MAX)?,
        // Spaces do not separate here: they are part of labels such as "Ada Lovelace".
        Input::Text(stream) => delimited::read(Blocks::new(stream)?, delimited::PUNCTUATION)?,
    };
    table::labels_only(&table, chosen)
}
