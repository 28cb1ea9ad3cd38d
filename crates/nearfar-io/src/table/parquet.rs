//! Parquet. A column of lists, such as embeddings, becomes a column for each element.

use std::fs::File;
use std::ops::Range;
use std::path::PathBuf;

use parquet::basic::{Compression, ConvertedType, LogicalType, Type};
use parquet::column::reader::{ColumnReader, ColumnReaderImpl};
use parquet::data_type::DataType;
use parquet::file::reader::{ChunkReader, FileReader, Length, SerializedFileReader};
use parquet::schema::types::{ColumnDescPtr, ColumnDescriptor};

use rayon::prelude::*;

use super::cell::Cell;
use super::cells::{Cells, PlacedText};
use super::{Column, Table};
use crate::error::{Error, Result, ensure, intact};
use crate::wording::quoted;
use crate::{label, limits};

const BATCH_ROWS: usize = 1024;
const BATCH_COLUMNS: usize = 16;

/// Takes a cell with its row and its position in that row's list.
trait Visit: FnMut(usize, usize, Cell) -> Result<()> {}

impl<F: FnMut(usize, usize, Cell) -> Result<()>> Visit for F {}

pub fn read(bytes: Vec<u8>) -> Result<Table> {
    Parts::new(bytes::Bytes::from(bytes))?.take(usize::MAX)
}

/// A file that is opened anew for each read. Clones of one open file share their position, which
/// columns that are decoded side by side would move under each other.
pub struct OnDisk(pub PathBuf);

impl Length for OnDisk {
    fn len(&self) -> u64 {
        self.0.metadata().map_or(0, |file| file.len())
    }
}

impl ChunkReader for OnDisk {
    type T = <File as ChunkReader>::T;

    fn get_read(&self, start: u64) -> parquet::errors::Result<Self::T> {
        File::open(&self.0)?.get_read(start)
    }

    fn get_bytes(&self, start: u64, length: usize) -> parquet::errors::Result<bytes::Bytes> {
        // A damaged file must not decide how much is allocated.
        File::open(&self.0)?.get_bytes(start, length.min(self.len() as usize))
    }
}

/// A table's rows, some at a time.
pub struct Parts {
    file: Box<dyn FileReader>,
    /// The columns that each leaf gives.
    parts: Vec<Vec<Column>>,
    unread: Range<usize>,
}

impl Parts {
    pub fn new(source: impl ChunkReader + 'static) -> Result<Self> {
        let file: Box<dyn FileReader> =
            Box::new(SerializedFileReader::new(source).map_err(Error::damaged)?);
        let rows: usize =
            file.metadata().file_metadata().num_rows().try_into().map_err(Error::damaged)?;
        let leaves = Leaf::all(&*file, 0..rows.min(BATCH_ROWS));
        ensure!(rows > 0 && !leaves.is_empty(), "the table has no rows of data.");
        let parts: Vec<Vec<Column>> = leaves.iter().map(Leaf::columns).collect::<Result<_>>()?;
        limits::COLUMNS.check(parts.iter().map(Vec::len).sum())?;
        Ok(Self { file, parts, unread: 0..rows })
    }

    pub fn values(&self) -> usize {
        self.unread.len().saturating_mul(self.width())
    }

    pub fn is_done(&self) -> bool {
        self.unread.is_empty()
    }

    /// The next rows: all that are left, or about `values` cells.
    pub fn take(&mut self, values: usize) -> Result<Table> {
        let (first, rows) = (
            self.unread.start,
            limits::ROWS.check(values.div_ceil(self.width()).min(self.unread.len()))?,
        );
        self.unread.start += rows;
        let cells =
            decode(&Leaf::all(&*self.file, first..first + rows), &self.parts, rows, self.width())?;
        Ok(Table::new("Parquet", self.parts.concat(), cells.after_rows(first)))
    }

    fn width(&self) -> usize {
        self.parts.iter().map(Vec::len).sum()
    }
}

fn decode(leaves: &[Leaf], parts: &[Vec<Column>], rows: usize, width: usize) -> Result<Cells> {
    let mut numbers = limits::filled(f64::NAN, limits::VALUES.check_shape(&[rows, width])?)?;
    let (mut texts, mut start) = (Vec::new(), 0);
    // Columns are decoded side by side, each into memory of its own, and then dealt out to the rows.
    let described: Vec<(&Leaf, usize)> = leaves.iter().zip(parts.iter().map(Vec::len)).collect();
    for batch in
        described.chunk_by(|a, b| a.1 == 1 && b.1 == 1).flat_map(|run| run.chunks(BATCH_COLUMNS))
    {
        if let [(leaf, length)] = *batch {
            let found = leaf.fill(&mut numbers[start..], width, length)?;
            texts.extend(found.into_iter().map(|(at, text)| (start + at, text)));
            start += length;
            continue;
        }
        let decode = |(leaf, _): &(&Leaf, usize)| {
            let mut column = limits::filled(f64::NAN, rows)?;
            leaf.fill(&mut column, 1, 1).map(|texts| (column, texts))
        };
        let columns: Vec<_> =
            batch.par_iter().map(decode).collect::<Vec<_>>().into_iter().collect::<Result<_>>()?;
        numbers.par_chunks_mut(width).enumerate().with_min_len(BATCH_ROWS).for_each(
            |(row, cells)| {
                cells[start..]
                    .iter_mut()
                    .zip(&columns)
                    .for_each(|(cell, (column, _))| *cell = column[row]);
            },
        );
        for (_, found) in columns {
            texts.extend(found.into_iter().map(|(row, text)| (row * width + start, text)));
            start += 1;
        }
    }
    Ok(Cells::from_parts(width, numbers, texts))
}

/// A column as Parquet stores it.
struct Leaf<'a> {
    file: &'a dyn FileReader,
    /// The rows to read.
    rows: Range<usize>,
    index: usize,
    schema: ColumnDescPtr,
}

impl<'a> Leaf<'a> {
    fn all(file: &'a dyn FileReader, rows: Range<usize>) -> Vec<Self> {
        let schemas = file.metadata().file_metadata().schema_descr().columns().iter().cloned();
        schemas
            .enumerate()
            .map(|(index, schema)| Self { file, rows: rows.clone(), index, schema })
            .collect()
    }

    fn is_list(&self) -> bool {
        self.schema.max_rep_level() > 0
    }

    fn name(&self) -> String {
        let path = self.schema.path().parts();
        // A list's path ends in two parts of Parquet's own, such as `list.element`.
        let own = if self.is_list() { path.len().saturating_sub(2).max(1) } else { path.len() };
        label::from_text(&path[..own].join(".")).unwrap_or_default()
    }

    fn is_half(&self) -> bool {
        self.schema.logical_type_ref() == Some(&LogicalType::Float16)
    }

    fn columns(&self) -> Result<Vec<Column>> {
        let (name, single) =
            (self.name(), self.schema.physical_type() == Type::FLOAT || self.is_half());
        if !self.is_list() {
            return Ok(vec![Column { single, ..Column::named(name) }]);
        }
        let mut length = 1;
        self.scan(&mut |_, position: usize, _: Cell| {
            length = limits::COLUMNS.check(length.max(position + 1))?;
            Ok(())
        })?;
        let element =
            |at| Column { name: Some(format!("{name}[{at}]")), single, list: Some(name.clone()) };
        Ok((0..length).map(element).collect())
    }

    /// Writes each row's `length` numbers, `stride` apart. Returns the texts with their places.
    fn fill(&self, numbers: &mut [f64], stride: usize, length: usize) -> Result<Vec<PlacedText>> {
        let mut texts = Vec::new();
        self.scan(&mut |row, position, cell: Cell| {
            ensure!(
                position < length,
                "the list in row {} is longer than the first.",
                self.rows.start + row + 1
            );
            let at = row * stride + position;
            intact!(at < numbers.len(), "it has more rows than it declares");
            numbers[at] = cell.number().unwrap_or(f64::NAN);
            if let Cell::Spelled(_, text) | Cell::Text(text) = cell {
                texts.push((at, text.into()));
            }
            Ok(())
        })?;
        Ok(texts)
    }

    /// Visits the cells, counting rows from the first that is read.
    fn scan(&self, visit: &mut impl Visit) -> Result<()> {
        let mut scan = Scan {
            schema: &self.schema,
            skip: self.rows.start,
            wanted: self.rows.len(),
            rows: 0,
            visit,
        };
        (0..self.file.num_row_groups())
            .try_for_each(|group| self.scan_group(group, &mut scan))
            .map_err(|error| error.at(format!("column {}", quoted(&self.name()))))
    }

    fn scan_group(&self, group: usize, scan: &mut Scan<impl Visit>) -> Result<()> {
        use ConvertedType::{DECIMAL, UINT_32, UINT_64};

        let rows = usize::try_from(self.file.metadata().row_group(group).num_rows())
            .map_err(Error::damaged)?;
        if scan.skip >= rows || scan.rows >= scan.wanted {
            scan.skip = scan.skip.saturating_sub(rows);
            return Ok(());
        }
        let group = self.file.get_row_group(group).map_err(Error::damaged)?;
        let compression = group.metadata().column(self.index).compression();
        ensure!(
            !matches!(compression, Compression::BROTLI(_) | Compression::LZO),
            "Brotli and LZO are not read. Save the file with Snappy, Zstandard, LZ4 or gzip."
        );
        let stored = self.schema.converted_type();
        let scale = 10_f64.powi(if stored == DECIMAL { self.schema.type_scale() } else { 0 });
        let from_bytes = |bytes: &[u8], spelling: &mut String| match bytes {
            &[low, high] if self.is_half() => Some(half::f16::from_le_bytes([low, high]).to_f64()),
            [first, rest @ ..] if stored == DECIMAL => {
                let whole =
                    rest.iter().fold(*first as i8 as f64, |sum, &b| sum * 256.0 + f64::from(b));
                Some(whole / scale)
            }
            _ => {
                spelling.push_str(&String::from_utf8_lossy(
                    &bytes[..bytes.len().min(limits::TEXT_BYTES.most)],
                ));
                None
            }
        };
        let from_integer = |integer: i128, spelling: &mut String| {
            if stored != DECIMAL && integer.abs() as f64 >= label::LARGEST_EXACT {
                *spelling = integer.to_string();
            }
            Some(integer as f64 / scale)
        };
        match group.get_column_reader(self.index).map_err(Error::damaged)? {
            ColumnReader::FloatColumnReader(reader) => scan.run(reader, |&v, _| Some(v.into())),
            ColumnReader::DoubleColumnReader(reader) => scan.run(reader, |&v, _| Some(v)),
            ColumnReader::Int32ColumnReader(reader) => scan.run(reader, |&v, spelling| {
                from_integer(if stored == UINT_32 { (v as u32).into() } else { v.into() }, spelling)
            }),
            ColumnReader::Int64ColumnReader(reader) => scan.run(reader, |&v, spelling| {
                from_integer(if stored == UINT_64 { (v as u64).into() } else { v.into() }, spelling)
            }),
            ColumnReader::Int96ColumnReader(reader) => {
                scan.run(reader, |v, spelling| from_integer(v.to_nanos().into(), spelling))
            }
            ColumnReader::BoolColumnReader(reader) => scan.run(reader, |&v, spelling| {
                spelling.push_str(if v { "True" } else { "False" });
                Some(v.into())
            }),
            ColumnReader::ByteArrayColumnReader(reader) => {
                scan.run(reader, |v, spelling| from_bytes(v.data(), spelling))
            }
            ColumnReader::FixedLenByteArrayColumnReader(reader) => {
                scan.run(reader, |v, spelling| from_bytes(v.data(), spelling))
            }
        }
    }
}

/// A pass down one column, over all row groups.
struct Scan<'a, V> {
    schema: &'a ColumnDescriptor,
    /// Rows still to pass over.
    skip: usize,
    wanted: usize,
    rows: usize,
    visit: &'a mut V,
}

impl<V: Visit> Scan<'_, V> {
    /// `convert` returns a value's number, writes its spelling, or does both.
    fn run<T: DataType>(
        &mut self,
        mut reader: ColumnReaderImpl<T>,
        convert: impl Fn(&T::T, &mut String) -> Option<f64>,
    ) -> Result<()> {
        let (mut position, mut spelling) = (0, String::new());
        reader.skip_records(std::mem::take(&mut self.skip)).map_err(Error::damaged)?;
        while self.rows < self.wanted {
            let (mut defined, mut repeated, mut values) = (Vec::new(), Vec::new(), Vec::new());
            let (_, _, levels) = reader
                .read_records(
                    BATCH_ROWS.min(self.wanted - self.rows),
                    Some(&mut defined),
                    Some(&mut repeated),
                    &mut values,
                )
                .map_err(Error::damaged)?;
            if levels == 0 {
                break;
            }
            let mut values = values.iter();
            for level in 0..levels {
                // Repetition level 0 begins a row, and only the full definition level has a value.
                let begins_row = self.rows == 0 || repeated.get(level).is_none_or(|&r| r == 0);
                (self.rows, position) =
                    if begins_row { (self.rows + 1, 0) } else { (self.rows, position + 1) };
                let is_null = defined.get(level).is_some_and(|&d| d < self.schema.max_def_level());
                spelling.clear();
                let value = if is_null { None } else { values.next() };
                let cell = match value.and_then(|value| convert(value, &mut spelling)) {
                    Some(number) if number.is_nan() => Cell::Empty,
                    Some(number) if spelling.is_empty() => Cell::Number(number),
                    Some(number) => Cell::Spelled(number, &spelling),
                    None => Cell::from_string(&spelling),
                };
                (self.visit)(self.rows - 1, position, cell)?;
            }
        }
        Ok(())
    }
}
