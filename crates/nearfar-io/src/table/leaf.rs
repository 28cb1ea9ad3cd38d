//! One column as Parquet stores it.

use std::ops::Range;

use parquet::basic::{Compression, ConvertedType, LogicalType, Type};
use parquet::column::reader::{ColumnReader, ColumnReaderImpl};
use parquet::data_type::DataType;
use parquet::file::reader::FileReader;
use parquet::schema::types::{ColumnDescPtr, ColumnDescriptor};

use super::Column;
use super::cell::Cell;
use super::tile::{Numbers, Tile};
use crate::error::{Error, Result, ensure, intact};
use crate::wording::quoted;
use crate::{label, limits};

const BATCH_ROWS: usize = 4096;

/// Takes a cell with its row and its position in that row's list.
trait Visit: FnMut(usize, usize, Cell) -> Result<()> {}

impl<F: FnMut(usize, usize, Cell) -> Result<()>> Visit for F {}

/// Consecutive rows of one row group.
pub struct Stretch {
    pub group: usize,
    /// Their places in the group.
    pub rows: Range<usize>,
    /// The rows of the file above the first.
    pub before: usize,
}

pub struct Leaf<'a> {
    file: &'a dyn FileReader,
    index: usize,
    schema: ColumnDescPtr,
}

impl<'a> Leaf<'a> {
    pub fn new(file: &'a dyn FileReader, index: usize) -> Self {
        Self { file, index, schema: file.metadata().file_metadata().schema_descr().column(index) }
    }

    fn named(&self, error: Error) -> Error {
        error.at(format!("column {}", quoted(&self.name())))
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

    /// The columns that it gives, judged by the top of the file.
    pub fn columns(&self, top: &[Stretch]) -> Result<Vec<Column>> {
        let (name, single) =
            (self.name(), self.schema.physical_type() == Type::FLOAT || self.is_half());
        if !self.is_list() {
            return Ok(vec![Column { single, ..Column::named(name) }]);
        }
        let mut length = 1;
        for stretch in top {
            self.scan(stretch, &mut |_, position: usize, _: Cell| {
                length = limits::COLUMNS.check(length.max(position + 1))?;
                Ok(())
            })
            .map_err(|error| self.named(error))?;
        }
        let element =
            |at| Column { name: Some(format!("{name}[{at}]")), single, list: Some(name.clone()) };
        Ok((0..length).map(element).collect())
    }

    pub fn tile(&self, stretch: &Stretch, width: usize) -> Result<Tile> {
        let tile = || {
            let numbers = match self.reader(stretch.group)? {
                ColumnReader::FloatColumnReader(reader) => {
                    complete(reader, &stretch.rows, width)?.map(Numbers::Single)
                }
                ColumnReader::DoubleColumnReader(reader) => {
                    complete(reader, &stretch.rows, width)?.map(Numbers::Double)
                }
                _ => None,
            };
            match numbers {
                Some(numbers) => Ok(Tile::new(width, numbers, Vec::new())),
                None => self.cell_by_cell(stretch, width),
            }
        };
        tile().map_err(|error| self.named(error))
    }

    fn cell_by_cell(&self, stretch: &Stretch, width: usize) -> Result<Tile> {
        let (mut numbers, mut texts) =
            (limits::filled(f64::NAN, stretch.rows.len() * width)?, Vec::new());
        self.scan(stretch, &mut |row, position, cell: Cell| {
            ensure!(
                position < width,
                "the list in row {} is longer than the first.",
                stretch.before + row + 1
            );
            let at = row * width + position;
            intact!(at < numbers.len(), "it has more rows than it declares");
            numbers[at] = cell.number().unwrap_or(f64::NAN);
            if let Cell::Spelled(_, text) | Cell::Text(text) = cell {
                texts.push((at, text.into()));
            }
            Ok(())
        })?;
        Ok(Tile::new(width, Numbers::Double(numbers), texts))
    }

    fn reader(&self, group: usize) -> Result<ColumnReader> {
        let group = self.file.get_row_group(group).map_err(Error::damaged)?;
        let compression = group.metadata().column(self.index).compression();
        ensure!(
            !matches!(compression, Compression::BROTLI(_) | Compression::LZO),
            "Brotli and LZO are not read. Save the file with Snappy, Zstandard, LZ4 or gzip."
        );
        group.get_column_reader(self.index).map_err(Error::damaged)
    }

    /// Visits the cells, counting rows from the first that is read.
    fn scan(&self, stretch: &Stretch, visit: &mut impl Visit) -> Result<()> {
        use ConvertedType::{DECIMAL, UINT_32, UINT_64};

        let scan = Scan { schema: &self.schema, rows: stretch.rows.clone(), visit };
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
            let number = i64::try_from(integer).map_or(integer as u64 as f64, |fits| fits as f64);
            if stored != DECIMAL && number.abs() >= label::LARGEST_EXACT {
                *spelling = integer.to_string();
            }
            Some(number / scale)
        };
        match self.reader(stretch.group)? {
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

/// The values as they are stored, if every row has all `width` of them.
fn complete<T: DataType>(
    mut reader: ColumnReaderImpl<T>,
    rows: &Range<usize>,
    width: usize,
) -> Result<Option<Vec<T::T>>> {
    let (mut defined, mut repeated, mut values) = (Vec::new(), Vec::new(), Vec::new());
    limits::reserve(&mut values, rows.len() * width)?;
    reader.skip_records(rows.start).map_err(Error::damaged)?;
    for first in rows.clone().step_by(BATCH_ROWS) {
        let wanted = BATCH_ROWS.min(rows.end - first);
        let counts = reader
            .read_records(wanted, Some(&mut defined), Some(&mut repeated), &mut values)
            .map_err(Error::damaged)?;
        // Repetition level 0 begins a row.
        if counts != (wanted, wanted * width, wanted * width)
            || repeated.iter().step_by(width).any(|&level| level != 0)
        {
            return Ok(None);
        }
        defined.clear();
        repeated.clear();
    }
    Ok(Some(values))
}

/// A pass down some rows of one column.
struct Scan<'a, V> {
    schema: &'a ColumnDescriptor,
    rows: Range<usize>,
    visit: &'a mut V,
}

impl<V: Visit> Scan<'_, V> {
    /// `convert` returns a value's number, writes its spelling, or does both.
    fn run<T: DataType>(
        self,
        mut reader: ColumnReaderImpl<T>,
        convert: impl Fn(&T::T, &mut String) -> Option<f64>,
    ) -> Result<()> {
        let (mut rows, mut position, mut spelling) = (0, 0, String::new());
        reader.skip_records(self.rows.start).map_err(Error::damaged)?;
        while rows < self.rows.len() {
            let (mut defined, mut repeated, mut values) = (Vec::new(), Vec::new(), Vec::new());
            let (_, _, levels) = reader
                .read_records(
                    BATCH_ROWS.min(self.rows.len() - rows),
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
                let begins_row = rows == 0 || repeated.get(level).is_none_or(|&r| r == 0);
                (rows, position) = if begins_row { (rows + 1, 0) } else { (rows, position + 1) };
                let is_null = defined.get(level).is_some_and(|&d| d < self.schema.max_def_level());
                spelling.clear();
                let value = if is_null { None } else { values.next() };
                let cell = match value.and_then(|value| convert(value, &mut spelling)) {
                    Some(number) if number.is_nan() => Cell::Empty,
                    Some(number) if spelling.is_empty() => Cell::Number(number),
                    Some(number) => Cell::Spelled(number, &spelling),
                    None => Cell::from_string(&spelling),
                };
                (self.visit)(rows - 1, position, cell)?;
            }
        }
        Ok(())
    }
}
