//! Pairs and triplets, in place of labels.

use std::path::{Path, PathBuf};

use clap::Args;
use nearfar::{Dataset, Layout, Pair};

use crate::Result;
use crate::error::InFile;
use crate::input::Reading;

#[derive(Args)]
pub(crate) struct Supervision {
    /// For the stage pairs: a table of two row numbers from 1, then 1 for same or 0 for different
    #[arg(long, value_name = "FILE")]
    pairs: Option<PathBuf>,

    /// For the stage triplets: a table of three row numbers from 1, the first closer to the second
    #[arg(long, value_name = "FILE")]
    triplets: Option<PathBuf>,
}

impl Supervision {
    pub fn is_empty(&self) -> bool {
        self.pairs.is_none() && self.triplets.is_none()
    }

    pub fn add_to(&self, mut data: Dataset<'static>) -> Result<Dataset<'static>> {
        let row =
            |number: f64| (number >= 1.0 && number.fract() == 0.0).then(|| number as usize - 1);
        if let Some(path) = &self.pairs {
            let same = |mark: f64| [1.0, 0.0, -1.0].contains(&mark).then_some(mark > 0.0);
            let pair =
                |[a, b, mark]: [f64; 3]| Some(Pair { rows: [row(a)?, row(b)?], same: same(mark)? });
            data = data
                .with_pairs(triples(path, "two row numbers from 1, then 1 or 0", pair)?)
                .in_file(path)?;
        }
        if let Some(path) = &self.triplets {
            let triplet = |[a, b, c]: [f64; 3]| Some([row(a)?, row(b)?, row(c)?]);
            data = data
                .with_triplets(triples(path, "three row numbers from 1", triplet)?)
                .in_file(path)?;
        }
        Ok(data)
    }
}

fn triples<T>(path: &Path, form: &str, parse: impl Fn([f64; 3]) -> Option<T>) -> Result<Vec<T>> {
    let expected = Layout { features: 3, ..Layout::default() };
    let table = Reading { label_column: Some("none".into()), ..Reading::default() }
        .load(path, Some(&expected))?
        .samples;
    let wrong =
        |row: usize| nearfar_io::Error::new(path, format!("row {} is not {form}", row + 1)).into();
    (0..table.rows())
        .map(|row| table.row(row).try_into().ok().and_then(&parse).ok_or_else(|| wrong(row)))
        .collect()
}
