//! NumPy's .npy and .npz, and SciPy's sparse matrices within .npz.

use std::io::{self, Read};

use npyz::{DType, Endianness, NpyFile, NpyHeader, Order, TypeChar};

use super::numbers::{Endian, Kind};
use super::sparse::{self, GroupedBy};
use super::{Array, ArrayFile, Content, in_variable};
use crate::error::{Error, Result, bail, intact};
use crate::input::{Archive, Stream};
use crate::limits;
use crate::wording::quoted;

/// NumPy's own default limit.
const MOST_HEADER_BYTES: usize = 10_000;

const RECORDS: &str = "records; save a plain array, or a CSV file";

pub fn read_npy(reader: &mut dyn Read) -> Result<Array> {
    let Some(header) = read_header(reader)? else { return Ok(Array::other(RECORDS)) };
    let shape = header.shape().iter().map(|&length| length as usize).collect();
    read_values(reader, header, shape)
}

/// A row-major array's rows, some at a time.
pub struct NpyParts {
    stream: Stream,
    header: NpyHeader,
    /// Of what is left to read.
    shape: Vec<usize>,
    value_bytes: usize,
}

impl NpyParts {
    /// Nothing unless the array's rows are samples, by the number of labels or features if known.
    pub fn new(
        mut stream: Stream,
        labels: Option<usize>,
        features: Option<usize>,
    ) -> Result<Option<Self>> {
        let Some(header) = read_header(&mut stream)? else { return Ok(None) };
        let DType::Plain(stored) = header.dtype() else { return Ok(None) };
        let shape: Vec<usize> = header.shape().iter().map(|&length| length as usize).collect();
        let value_bytes =
            if matches!(stored.size_field(), 1 | 4) { stored.size_field() as usize } else { 8 };
        let parts = Self { stream, header, shape, value_bytes };
        let in_rows =
            parts.header.order() == Order::C && parts.shape.len() > 1 && !parts.shape.contains(&0);
        let fits = in_rows
            && labels.map_or(features.is_none_or(|features| features == parts.width()), |labels| {
                labels == parts.shape[0]
            });
        Ok(fits.then_some(parts))
    }

    pub fn bytes(&self) -> usize {
        self.shape[0].saturating_mul(self.width()).saturating_mul(self.value_bytes)
    }

    pub fn is_done(&self) -> bool {
        self.shape[0] == 0
    }

    /// The next rows, about `values` numbers, and how many they are.
    pub fn take(&mut self, values: usize) -> Result<(ArrayFile, usize)> {
        let rows = values.div_ceil(self.width()).min(self.shape[0]);
        self.shape[0] -= rows;
        let array = read_values(
            &mut self.stream,
            self.header.clone(),
            [&[rows], &self.shape[1..]].concat(),
        )?;
        Ok((ArrayFile { format: "NumPy", matlab: false, arrays: vec![array] }, rows))
    }

    fn width(&self) -> usize {
        self.shape[1..].iter().fold(1, |count, &length| count.saturating_mul(length))
    }
}

fn read_values(reader: &mut dyn Read, header: NpyHeader, shape: Vec<usize>) -> Result<Array> {
    let DType::Plain(stored) = header.dtype() else { return Ok(Array::other(RECORDS)) };
    limits::AXES.check(shape.len())?;
    let count = limits::VALUES.check_shape(&shape)?;
    let column_major = header.order() == Order::Fortran;
    let endian = if stored.endianness() == Endianness::Big { Endian::Big } else { Endian::Little };
    let mut numbers = |kind| endian.read(reader, kind, count).map(Content::Numbers);

    let content = match (stored.type_char(), stored.size_field()) {
        (TypeChar::Bool | TypeChar::Uint, 1) => numbers(Kind::U8)?,
        (TypeChar::Uint, 2) => numbers(Kind::U16)?,
        (TypeChar::Uint, 4) => numbers(Kind::U32)?,
        (TypeChar::Uint, 8) => numbers(Kind::U64)?,
        (TypeChar::Int, 1) => numbers(Kind::I8)?,
        (TypeChar::Int, 2) => numbers(Kind::I16)?,
        (TypeChar::Int, 4) => numbers(Kind::I32)?,
        (TypeChar::Int, 8) => numbers(Kind::I64)?,
        (TypeChar::Float, 2) => numbers(Kind::F16)?,
        (TypeChar::Float, 4) => numbers(Kind::F32)?,
        (TypeChar::Float, 8) => numbers(Kind::F64)?,
        (TypeChar::UnicodeStr | TypeChar::ByteStr, length @ 1..) => {
            limits::ROWS.check(count)?;
            limits::TEXT_BYTES.check(length as usize)?;
            let texts = NpyFile::with_header(header, reader).data().map_err(Error::damaged)?;
            Content::Texts(texts.collect::<io::Result<_>>()?)
        }
        (TypeChar::Object, _) => {
            Content::Other("pickled; save it with astype(str) or astype(float)")
        }
        (TypeChar::Complex, _) => Content::Other("complex"),
        _ => Content::Other("of an unusual type; save it with astype(float)"),
    };
    Ok(Array { name: String::new(), shape, column_major, content })
}

/// Returns `None` for the header of an array of records.
fn read_header(reader: &mut dyn Read) -> Result<Option<NpyHeader>> {
    // npyz trusts the header's length and nesting, so both are checked first.
    let (mut start, mut length) = ([0; 8], [0; 4]);
    reader.read_exact(&mut start)?;
    let length_bytes = if start[6] == 1 { 2 } else { 4 };
    reader.read_exact(&mut length[..length_bytes])?;
    let text_bytes = u32::from_le_bytes(length) as usize;
    intact!(text_bytes <= MOST_HEADER_BYTES, "its header declares {text_bytes} bytes");
    let mut text = vec![0; text_bytes];
    reader.read_exact(&mut text)?;
    if text.iter().filter(|byte| b"([{".contains(byte)).count() > 2 {
        return Ok(None);
    }
    // Python 2 wrote lengths as 2L.
    for at in 1..text.len() {
        if text[at] == b'L' && text[at - 1].is_ascii_digit() {
            text[at] = b' ';
        }
    }
    let header = [&start, &length[..length_bytes], &text].concat();
    let header = NpyHeader::from_reader(&header[..]);
    header.map(Some).map_err(|_| Error::damaged("its header is not valid"))
}

pub fn read_npz(mut archive: Archive) -> Result<Vec<Array>> {
    let mut arrays = Vec::new();
    for index in 0..archive.len() {
        let mut member = archive.by_index(index).map_err(Error::damaged)?;
        let name = member.name().map_err(Error::damaged)?.trim_end_matches(".npy").to_owned();
        let array = read_npy(&mut member).map_err(in_variable(&name))?;
        // The checksum is only verified at the end of a member.
        let at_end = matches!(array.content, Content::Other(_)) || member.read(&mut [0])? == 0;
        intact!(at_end, "{} is longer than it declares", quoted(&name));
        arrays.push(array.named(name));
    }
    let has = |name| arrays.iter().any(|array| array.name == name);
    if has("format") && has("shape") && has("data") {
        return Ok(vec![read_sparse(ArrayFile { format: "", matlab: false, arrays })?]);
    }
    Ok(arrays)
}

/// Puts together the parts that `scipy.sparse.save_npz` writes.
fn read_sparse(mut parts: ArrayFile) -> Result<Array> {
    let format = parts.take("format")?.into_text().unwrap_or_default();
    let mut part = |name| parts.take(name)?.into_doubles();
    let [rows, columns] = part("shape")?[..] else { bail!("the sparse array is not a matrix.") };
    let (shape, values) = ([rows as usize, columns as usize], part("data")?);
    let grouped_by = match format.as_str() {
        "csr" => GroupedBy::Row,
        "csc" => GroupedBy::Column,
        "coo" => {
            let (rows, columns) = (part("row")?, part("col")?);
            intact!([rows.len(), columns.len()] == [values.len(); 2], "entries are missing");
            let entries = (0..values.len()).map(|at| (rows[at], columns[at], values[at]));
            return sparse::from_entries(shape, entries);
        }
        _ => bail!("the sparse format {} is not read. Save it with tocsr().", quoted(&format)),
    };
    sparse::from_compressed(shape, grouped_by, &part("indptr")?, &part("indices")?, &values)
}
