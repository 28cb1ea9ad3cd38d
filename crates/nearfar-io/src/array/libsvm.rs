//! LIBSVM and SVMlight: a label, then `index:value` for each feature that is not zero.

use nearfar::{Samples, SparseSamples};

use super::sparse;
use crate::draft::{Draft, Found, Loaded, Request};
use crate::error::{Error, Result, bail, ensure};
use crate::label::{self, Labels};
use crate::text::{Block, Blocks};
use crate::wording::quoted;
use crate::{ReadOptions, limits};

pub const LABELS_FROM: &str = "the start of each line";

/// Whether most of the first lines that have more than a label go on with `index:value` alone.
pub fn is_libsvm(block: &Block) -> bool {
    let is_pair = |word: &str| word.starts_with("qid:") || pair(word).is_some();
    let lines: Vec<bool> = (block.lines(b'#').flatten().take(100))
        .filter(|(_, line)| words(line).nth(1).is_some() || words(line).any(is_pair))
        .map(|(_, line)| words(line).skip(1).all(is_pair))
        .collect();
    2 * lines.iter().filter(|&&fits| fits).count() > lines.len()
}

/// Whether few of the first lines' values are written.
pub fn is_sparse(block: &Block) -> bool {
    let lines = || block.lines(b'#').flatten().take(100);
    let indices =
        || lines().flat_map(|(_, line)| words(line).filter_map(pair)).map(|entry| entry.0);
    10 * indices().count() < lines().count().saturating_mul(indices().max().unwrap_or(0))
}

pub struct Lines {
    pub labels: Labels,
    /// Rows and columns from 0, rising, with their values.
    entries: Vec<(u32, u32, f64)>,
    pub width: usize,
    from_zero: bool,
}

impl Lines {
    pub fn read(blocks: Blocks, options: &ReadOptions) -> Result<Self> {
        options.refuse_columns("LIBSVM files")?;
        let (mut labels, mut entries) = (Labels::new(), Vec::new());
        for block in blocks {
            for line in block?.lines(b'#') {
                let (number, line) = line?;
                let row = limits::ROWS.check(labels.len())?;
                let label = read_line(line, row, &mut entries);
                labels.push(label.map_err(|error| error.at(format!("line {number}")))?);
            }
        }

        // Indices count from 1, unless there is a 0. A model remembers that in its column names,
        // because its probes may happen to have no index 0.
        let expected = options.expected.as_ref();
        let model_from_zero =
            expected.and_then(|layout| layout.columns.as_ref()?.first()?.parse().ok());
        let from_zero = model_from_zero == Some(0) || entries.iter().any(|entry| entry.1 == 0);
        entries.iter_mut().for_each(|entry| entry.1 -= u32::from(!from_zero));
        let used = entries.iter().map(|entry| entry.1 as usize + 1).max().unwrap_or(0);
        let width = limits::COLUMNS.check(used.max(options.expected_features().unwrap_or(0)))?;
        Ok(Self { labels, entries, width, from_zero })
    }

    fn column_names(&self) -> Option<Vec<String>> {
        self.from_zero.then(|| (0..self.width).map(|index| index.to_string()).collect())
    }

    pub fn load(self, request: Request) -> Result<Loaded> {
        let columns = self.column_names();
        let entries =
            self.entries.into_iter().map(|(row, at, value)| (row.into(), at.into(), value));
        let values =
            sparse::from_entries([self.labels.len(), self.width], entries)?.into_numbers()?;
        let draft = Draft {
            labels: Found::Labels(self.labels, LABELS_FROM.into()),
            notes: Vec::from_iter(self.from_zero.then(|| "indices count from 0".into())),
            columns,
            ..Draft::new("LIBSVM", Samples::new(values, self.width)?)
        };
        draft.finish(request)
    }

    pub fn sparse_samples(&self) -> Result<SparseSamples> {
        let start = |row| self.entries.partition_point(|entry| (entry.0 as usize) < row);
        let (places, values) = self.entries.iter().map(|&(_, at, value)| (at, value)).unzip();
        let samples = SparseSamples::new(
            (0..=self.labels.len()).map(start).collect(),
            places,
            values,
            self.width,
        )?;
        Ok(match self.column_names() {
            Some(names) => samples.with_names(names)?,
            None => samples,
        })
    }
}

/// Adds the line's entries as row, index and value, and returns its label.
fn read_line(line: &str, row: usize, entries: &mut Vec<(u32, u32, f64)>) -> Result<Option<String>> {
    let mut words = words(line).peekable();
    let label = words.next_if(|word| !word.contains(':')).unwrap_or_default();
    ensure!(
        !label.contains(','),
        "{} is several labels, and multi-label data is not supported. Keep one label a line.",
        quoted(label)
    );
    let start = entries.len();
    for word in words.filter(|word| !word.starts_with("qid:")) {
        let not_a_pair = || Error::because(format!("{} is not index:value.", quoted(word)));
        let (index, value) = pair(word).ok_or_else(not_a_pair)?;
        limits::reserve(entries, 1)?;
        entries.push((row as u32, limits::COLUMNS.check(index)? as u32, value));
    }
    let added = &mut entries[start..];
    added.sort_by_key(|entry| entry.1);
    if let Some(twice) = added.windows(2).find(|pair| pair[0].1 == pair[1].1) {
        bail!("index {} appears twice.", twice[0].1);
    }
    Ok(label.parse().map_or_else(|_| label::from_text(label), label::from_number))
}

fn words(line: &str) -> impl Iterator<Item = &str> {
    line.split('#').next().unwrap_or_default().split_whitespace()
}

fn pair(word: &str) -> Option<(usize, f64)> {
    let (index, value) = word.split_once(':')?;
    Some((index.parse().ok()?, fast_float2::parse(value).ok()?))
}
