//! Lists the files of a folder, and finds labels in their paths.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::decode::has_photo_extension;
use crate::draft::Found;
use crate::error::{Result, ensure, reading};
use crate::label::{self, Labels};
use crate::limits;
use crate::wording::quoted;

const NAME_SEPARATORS: [char; 4] = ['_', '-', ' ', '('];

/// Ways to cut a label from a file's name, the surest first.
const NAME_RULES: [fn(&str) -> Option<&str>; 4] = [
    // subject01.happy, cat.12
    |name| Some(name.split_once('.')?.0),
    // Ada_Lovelace_0001, m-001-01, ada (2)
    |name| without_number(name)?.strip_suffix(NAME_SEPARATORS),
    // yaleB01_P00A+000E+00
    |name| Some(name.split_once(NAME_SEPARATORS)?.0),
    // cat12
    without_number,
];

/// The entries of a folder, `2` before `10`, without the hidden ones that systems leave behind.
pub fn visible_entries(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut entries = Vec::new();
    for entry in folder.read_dir()? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().into_owned();
        if !name.starts_with('.') && name != "__MACOSX" {
            entries.push((name, entry.path()));
        }
    }
    entries.sort_by(|a, b| natord::compare(&a.0, &b.0).then_with(|| a.cmp(b)));
    Ok(entries.into_iter().map(|(_, path)| path).collect())
}

/// All ordinary files in a folder and its subfolders.
pub fn files_below(root: &Path) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    collect_files(root, &[], &mut files)?;
    Ok(files)
}

fn collect_files(folder: &Path, above: &[PathBuf], files: &mut Vec<PathBuf>) -> Result<()> {
    reading(folder, || {
        limits::FOLDER_DEPTH.check(above.len())?;
        let real = folder.canonicalize()?;
        ensure!(!above.contains(&real), "this link leads back to a folder above it. Remove it.");
        let above = [above, &[real]].concat();
        for entry in visible_entries(folder)? {
            let kind = reading(&entry, || Ok(entry.metadata()?))?;
            if kind.is_dir() {
                collect_files(&entry, &above, files)?;
            } else if kind.is_file() {
                files.push(entry);
            }
        }
        Ok(())
    })
}

/// Labels from the subfolders if there are any, and otherwise from the names of the photos.
pub fn labels(root: &Path, photos: &[PathBuf]) -> Found {
    let subfolder = |photo: &PathBuf| {
        let folders = photo.strip_prefix(root).ok()?.parent()?.iter();
        label::from_text(&folders.map(|name| name.to_string_lossy()).collect::<Vec<_>>().join("/"))
    };
    let labels: Labels = photos.iter().map(subfolder).collect();
    match labels.iter().flatten().next().map(|first| quoted(first)) {
        Some(first) => Found::Labels(labels, format!("subfolders, such as {first}")),
        None => labels_in_names(photos),
    }
}

fn labels_in_names(photos: &[PathBuf]) -> Found {
    let names: Vec<_> = photos
        .iter()
        .map(|photo| if has_photo_extension(photo) { photo.file_stem() } else { photo.file_name() })
        .map(|name| name.unwrap_or_default().to_string_lossy())
        .collect();
    for rule in NAME_RULES {
        let cut = |name| label::from_text(rule(name)?.trim_end_matches(NAME_SEPARATORS));
        let labels: Labels = names.iter().map(|name| cut(name)).collect();
        let classes: HashSet<_> = labels.iter().collect();
        if let Some(first) = &labels[0]
            && !classes.contains(&None)
            && (2..photos.len()).contains(&classes.len())
        {
            let source = format!("file names, such as {} in {}", quoted(first), quoted(&names[0]));
            return Found::Labels(labels, source);
        }
    }
    Found::Nothing("the file names show no classes; put each class in a subfolder".into())
}

fn without_number(name: &str) -> Option<&str> {
    let name = name.trim_end_matches(')');
    Some(name.trim_end_matches(|c: char| c.is_ascii_digit())).filter(|rest| *rest != name)
}
