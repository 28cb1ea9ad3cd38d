//! Parquet. A column of lists, such as embeddings, becomes a column for each element.

use std::fs::File;
use std::io::BufReader;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use parquet::errors::ParquetError;
use parquet::file::reader::{ChunkReader, FileReader, Length, SerializedFileReader};
use positioned_io::{Cursor, RandomAccessFile, ReadAt};
use rayon::prelude::*;

use super::cells::Cells;
use super::leaf::{Leaf, Stretch};
use super::{Column, Table};
use crate::error::{Error, Result, ensure, intact};
use crate::limits;

/// The lists in this many of the first rows set a column's width.
const TOP_ROWS: usize = 1024;

/// Enough for the header of most pages.
const HEADER_BYTES: usize = 512;

/// A file that is read at given offsets. Clones of an open file share their position, which columns
/// that are decoded side by side would move under each other.
pub struct OnDisk {
    file: Arc<RandomAccessFile>,
    length: u64,
}

impl OnDisk {
    pub fn open(path: &Path) -> std::io::Result<Self> {
        Ok(Self {
            file: Arc::new(RandomAccessFile::try_new(File::open(path)?)?),
            length: path.metadata()?.len(),
        })
    }
}

impl Length for OnDisk {
    fn len(&self) -> u64 {
        self.length
    }
}

impl ChunkReader for OnDisk {
    type T = BufReader<Cursor<Arc<RandomAccessFile>>>;

    fn get_read(&self, start: u64) -> parquet::errors::Result<Self::T> {
        Ok(BufReader::with_capacity(HEADER_BYTES, Cursor::new_pos(self.file.clone(), start)))
    }

    fn get_bytes(&self, start: u64, length: usize) -> parquet::errors::Result<bytes::Bytes> {
        // A damaged file may declare any length.
        if length as u64 > self.length.saturating_sub(start) {
            return Err(ParquetError::EOF("a page runs past the end of the file".into()));
        }
        let mut bytes = vec![0; length];
        self.file.read_exact_at(start, &mut bytes)?;
        Ok(bytes.into())
    }
}

/// A table's rows, some at a time.
pub struct Parts {
    file: Box<dyn FileReader>,
    /// The columns that each leaf gives.
    parts: Vec<Vec<Column>>,
    /// The rows of each group.
    groups: Vec<Range<usize>>,
    unread: Range<usize>,
}

impl Parts {
    pub fn new(source: impl ChunkReader + 'static) -> Result<Self> {
        let file = Box::new(SerializedFileReader::new(source).map_err(Error::damaged)?);
        let (mut groups, mut rows) = (Vec::new(), 0_usize);
        for group in file.metadata().row_groups() {
            let count: usize = group.num_rows().try_into().map_err(Error::damaged)?;
            groups.push(rows..rows.saturating_add(count));
            rows = rows.saturating_add(count);
        }
        let declared = file.metadata().file_metadata();
        intact!(
            declared.num_rows().try_into() == Ok(rows),
            "it does not have the rows that it declares"
        );
        let leaves = declared.schema_descr().num_columns();
        ensure!(rows > 0 && leaves > 0, "the table has no rows of data.");

        let mut table = Self { file, parts: Vec::new(), groups, unread: 0..rows };
        let top = table.stretches(0..TOP_ROWS);
        let columns = |index| Leaf::new(&*table.file, index).columns(&top);
        table.parts = (0..leaves).map(columns).collect::<Result<_>>()?;
        limits::COLUMNS.check(table.width())?;
        Ok(table)
    }

    /// Some rows of the file, cut at the ends of its groups.
    fn stretches(&self, rows: Range<usize>) -> Vec<Stretch> {
        let within = |(group, all): (usize, &Range<usize>)| {
            let [first, end] = [rows.start, rows.end].map(|row| row.clamp(all.start, all.end));
            Stretch { group, rows: first - all.start..end - all.start, before: first }
        };
        self.groups.iter().enumerate().map(within).filter(|part| !part.rows.is_empty()).collect()
    }

    pub fn values(&self) -> usize {
        self.unread.len().saturating_mul(self.width())
    }

    pub fn is_done(&self) -> bool {
        self.unread.is_empty()
    }

    /// The next rows: all that are left, or about `values` cells.
    pub fn take(&mut self, values: usize) -> Result<Table> {
        let (first, rows) =
            (self.unread.start, values.div_ceil(self.width()).min(self.unread.len()));
        limits::check_table(rows, self.width())?;
        self.unread.start += rows;

        let widths: Vec<usize> = self.parts.iter().map(Vec::len).collect();
        let band = |stretch: Stretch| {
            let tile = |(index, &width)| Leaf::new(&*self.file, index).tile(&stretch, width);
            let tiles: Vec<_> = widths.par_iter().with_max_len(1).enumerate().map(tile).collect();
            (tiles, stretch.before + 1..=stretch.before + stretch.rows.len())
        };
        let mut cells = Cells::new(&widths);
        for (tiles, numbers) in
            self.stretches(first..first + rows).into_par_iter().map(band).collect::<Vec<_>>()
        {
            cells.append(tiles.into_iter().collect::<Result<_>>()?, numbers);
        }
        Ok(Table::new("Parquet", self.parts.concat(), cells))
    }

    fn width(&self) -> usize {
        self.parts.iter().map(Vec::len).sum()
    }
}
