use std::path::{Path, PathBuf};

use nearfar_io::{Loaded, ReadOptions, Result, read};
use tempfile::TempDir;

/// A temporary folder to make files in.
pub struct Scratch(TempDir);

impl Scratch {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn root(&self) -> &Path {
        self.0.path()
    }

    pub fn file(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.root().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, content).unwrap();
        path
    }
}

/// Reads a file whose name gives no hint of its format.
pub fn read_with(content: impl AsRef<[u8]>, options: &ReadOptions) -> Result<Loaded> {
    read(&Scratch::new().file("input", content), options)
}

#[track_caller]
pub fn load(content: impl AsRef<[u8]>) -> Loaded {
    read_with(content, &ReadOptions::default()).unwrap()
}

#[track_caller]
pub fn assert_refused<T: std::fmt::Debug>(result: Result<T>, words: &str) {
    let message = result.unwrap_err().to_string();
    assert!(message.contains(words), "{message:?} does not say {words:?}");
}

#[track_caller]
pub fn assert_file_refused(content: impl AsRef<[u8]>, words: &str) {
    assert_refused(read_with(content, &ReadOptions::default()), words);
}

#[track_caller]
pub fn assert_says(loaded: &Loaded, words: &str) {
    assert!(loaded.description.contains(words), "{:?} does not say {words:?}", loaded.description);
}

pub fn rows(loaded: &Loaded) -> Vec<Vec<f64>> {
    (0..loaded.samples.rows()).map(|row| loaded.samples.row(row)).collect()
}

/// The labels, with `-` for a sample that has none.
#[track_caller]
pub fn labels(loaded: &Loaded) -> Vec<&str> {
    let labels = loaded.labels.as_ref().unwrap_or_else(|| panic!("{}", loaded.description));
    labels.iter().map(|label| label.as_deref().unwrap_or("-")).collect()
}

pub fn label_column(name: &str) -> ReadOptions {
    ReadOptions { label_column: Some(name.into()), ..ReadOptions::default() }
}

pub fn variable(name: &str) -> ReadOptions {
    ReadOptions { variable: Some(name.into()), ..ReadOptions::default() }
}

pub fn probes_for(training: &Loaded) -> ReadOptions {
    ReadOptions { expected: Some(training.layout.clone()), ..ReadOptions::default() }
}
