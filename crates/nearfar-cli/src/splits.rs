//! Splits that are stored in files.

use std::path::{Path, PathBuf};

use nearfar::{Protocol, Split};

use crate::Result;

/// The first `count` splits in a folder, or in each of its subfolders `2Train`, `3Train`, ...
pub(crate) fn stored_splits(
    folder: &Path,
    train_per_class: &[usize],
    count: Option<usize>,
) -> Result<Vec<Protocol>> {
    let subfolder = |size: usize| folder.join(format!("{size}Train"));
    let entries =
        std::fs::read_dir(folder).map_err(|cause| nearfar_io::Error::new(folder, cause))?;
    let mut found: Vec<usize> = entries
        .flatten()
        .filter_map(|entry| entry.file_name().to_str()?.strip_suffix("Train")?.parse().ok())
        .collect();
    found.sort_unstable();
    let folders: Vec<PathBuf> = match (&found[..], train_per_class) {
        ([], _) => vec![folder.to_owned()],
        (sizes, []) | (_, sizes) => sizes.iter().copied().map(subfolder).collect(),
    };
    let protocol = |folder: &PathBuf| {
        let splits = nearfar_io::read_splits(folder)?;
        let count = count.unwrap_or(splits.len());
        if count > splits.len() {
            return Err(nearfar_io::Error::new(
                folder,
                format!("it holds {} splits, not {count}", splits.len()),
            )
            .into());
        }
        Ok(Protocol::Given(
            splits.into_iter().take(count).map(|(train, test)| Split { train, test }).collect(),
        ))
    };
    folders.iter().map(protocol).collect()
}
