//! Photos, alone or in folders, as rows of grey pixels.

mod decode;
mod folder;
mod shape;

use std::cmp::Reverse;
use std::collections::HashMap;
use std::path::{Path, PathBuf};

use nearfar::{ImageShape, Samples};
use rayon::prelude::*;

pub use self::decode::is_photo;
use self::decode::{Grey, Photo};
pub use self::folder::visible_entries;
use self::shape::{Pixel, reshape};
pub use self::shape::{check_proportions, reshape_all, wanted_shape};
use crate::draft::{Draft, Loaded, Request};
use crate::error::{Result, ensure, reading};
use crate::wording::{counted, listed};
use crate::{ReadOptions, limits};

pub fn load_one(path: &Path, bytes: Vec<u8>, request: Request) -> Result<Loaded> {
    draft("photo", &[Photo::in_memory(path, bytes)?], request.options)?.finish(request)
}

pub fn load_folder(root: &Path, request: Request) -> Result<Loaded> {
    let files = folder::files_below(root)?;
    let opened: Vec<_> = files.par_iter().map(|file| reading(file, || Photo::open(file))).collect();
    let (mut photos, mut strays) = (Vec::new(), Vec::new());
    for (file, photo) in files.iter().zip(opened) {
        match photo? {
            Some(photo) => photos.push(photo),
            None => strays.push(file.strip_prefix(root).unwrap_or(file).display()),
        }
    }
    ensure!(
        !photos.is_empty(),
        "the folder has no photos (PGM, PNG, JPEG, GIF, BMP, TIFF or WebP). To read a table or an \
         array, give its file."
    );
    let mut draft = draft("folder of photos", &photos, request.options)?;
    let paths: Vec<PathBuf> = photos.into_iter().map(|photo| photo.path).collect();
    draft.labels = folder::labels(root, &paths);
    if !strays.is_empty() {
        let count = counted(strays.len(), "other file");
        draft.notes.push(format!("skipped {count} ({})", listed(strays)));
    }
    draft.finish(request)
}

fn draft(format: &str, photos: &[Photo], options: &ReadOptions) -> Result<Draft> {
    options.refuse_columns("photos")?;
    ensure!(
        options.expected.as_ref().is_none_or(|layout| layout.image.is_some()),
        "the model was not fitted on pictures, so it cannot take photos. If its samples were \
         pictures, fit it again with --image-shape."
    );
    for photo in photos {
        check_proportions(photo.shape, options).map_err(|error| error.in_file(&photo.path))?;
    }
    let shape = wanted_shape(options, false).unwrap_or_else(|| commonest_shape(photos));
    let samples = match photos.iter().any(|photo| photo.deep) {
        true => Samples::new(decode_all::<f32>(photos, shape)?, shape.pixels())?,
        false => Samples::new(decode_all::<u8>(photos, shape)?, shape.pixels())?,
    };
    let mut draft = Draft::new(format, samples);
    draft.image = Some(shape);
    draft.names = Some(photos.iter().map(|photo| photo.path.display().to_string()).collect());
    let size = |shape: ImageShape| (shape.width, shape.height);
    let resized: Vec<_> = photos.iter().filter(|photo| size(photo.shape) != size(shape)).collect();
    if let Some(first) = resized.first() {
        let count = counted(resized.len(), "photo");
        draft.notes.push(format!("resized {count} to {shape} (the first was {})", first.shape));
    }
    Ok(draft)
}

/// The size that most photos have, and among equals the smallest.
fn commonest_shape(photos: &[Photo]) -> ImageShape {
    let mut counts = HashMap::new();
    for photo in photos {
        *counts.entry((photo.shape.width, photo.shape.height)).or_insert(0) += 1;
    }
    let rank = |shape: &ImageShape| {
        (Reverse(counts[&(shape.width, shape.height)]), shape.pixels(), shape.width)
    };
    photos.iter().map(|photo| photo.shape).min_by_key(rank).expect("there is a photo")
}

/// Decodes each photo straight into its row.
fn decode_all<T: Pixel>(photos: &[Photo], shape: ImageShape) -> Result<Vec<T>> {
    let count = limits::VALUES.check_shape(&[photos.len(), shape.pixels()]);
    let mut pixels = limits::filled(T::default(), count?)?;
    let decode = |(row, photo): (&mut [T], &Photo)| {
        reading(&photo.path, || {
            match photo.decode()? {
                // Most photos need no arithmetic.
                Grey::Bytes(grey) if photo.shape == shape => {
                    row.iter_mut().zip(grey).for_each(|(pixel, level)| *pixel = level.into());
                }
                Grey::Bytes(grey) => reshape(&grey, photo.shape, row, shape),
                Grey::Fine(grey) => reshape(&grey, photo.shape, row, shape),
            }
            Ok(())
        })
        .err()
    };
    let failure = pixels.par_chunks_mut(shape.pixels()).zip(photos).find_map_first(decode);
    failure.map_or(Ok(pixels), Err)
}
