//! Stored train and test splits, as Deng Cai publishes them.

use std::collections::HashSet;
use std::path::Path;

use crate::array::ArrayFile;
use crate::error::{Result, bail, ensure, reading};
use crate::input::{self, Input};
use crate::{limits, photos};

/// The training rows and the test rows, counted from 0.
type Split = (Vec<usize>, Vec<usize>);

/// Reads `trainIdx` and `testIdx` from each .mat file of a folder, `2.mat` before `10.mat`.
/// The files count rows from 1, and the result counts them from 0.
pub fn read_splits(folder: &Path) -> Result<Vec<Split>> {
    reading(folder, || {
        let mut files = photos::visible_entries(folder)?;
        files.retain(|file| input::extension(file) == "mat");
        ensure!(
            !files.is_empty(),
            "the folder has no .mat files. Give the folder that holds 1.mat, 2.mat and so on."
        );
        files.iter().map(|file| reading(file, || read_split(file))).collect()
    })
}

fn read_split(path: &Path) -> Result<Split> {
    let Input::Arrays(input) = input::open(path)? else { bail!("this is not a MATLAB file.") };
    let mut file = ArrayFile::read(input)?;
    let (train, test) = (rows(&mut file, "trainIdx")?, rows(&mut file, "testIdx")?);
    let trained: HashSet<_> = train.iter().collect();
    if let Some(row) = test.iter().find(|row| trained.contains(row)) {
        bail!("row {} is in both trainIdx and testIdx.", row + 1);
    }
    Ok((train, test))
}

fn rows(file: &mut ArrayFile, name: &str) -> Result<Vec<usize>> {
    let numbers = file.take(name)?.into_doubles()?;
    ensure!(!numbers.is_empty(), "{name} is empty.");
    let row = |number: f64| {
        ensure!(
            number.fract() == 0.0 && (1.0..=limits::ROWS.most as f64).contains(&number),
            "{name} holds {number}, which is not a row number. Rows count from 1."
        );
        Ok(number as usize - 1)
    };
    numbers.into_iter().map(row).collect()
}
