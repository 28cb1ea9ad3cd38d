//! MATLAB v5 to v7: tagged elements, each a matrix or a compressed matrix, whose parts are tagged
//! elements again.

use std::io::{self, BufRead, Read};

use flate2::bufread::ZlibDecoder;
use nearfar::Values;

use super::numbers::{self, Endian, Kind, into_doubles};
use super::sparse::{self, GroupedBy};
use super::{Array, Content, cell_list, character_rows, in_variable};
use crate::error::{Error, Result, intact};
use crate::input::Stream;
use crate::limits::{self, Limit};

pub const HEADER_BYTES: usize = 128;

/// The types of elements.
pub mod element {
    pub const INT8: u32 = 1;
    pub const UINT8: u32 = 2;
    pub const INT16: u32 = 3;
    pub const UINT16: u32 = 4;
    pub const INT32: u32 = 5;
    pub const UINT32: u32 = 6;
    pub const SINGLE: u32 = 7;
    pub const DOUBLE: u32 = 9;
    pub const INT64: u32 = 12;
    pub const UINT64: u32 = 13;
    pub const MATRIX: u32 = 14;
    pub const COMPRESSED: u32 = 15;
    pub const UTF8: u32 = 16;
    pub const UTF16: u32 = 17;
    pub const UTF32: u32 = 18;
}

/// The classes of matrices. Those from `DOUBLE` to `UINT64` are numeric.
pub mod class {
    pub const CELL: u32 = 1;
    pub const STRUCT: u32 = 2;
    pub const CHAR: u32 = 4;
    pub const SPARSE: u32 = 5;
    pub const DOUBLE: u32 = 6;
    pub const SINGLE: u32 = 7;
    pub const UINT8: u32 = 9;
    pub const UINT64: u32 = 15;
    pub const OPAQUE: u32 = 17;
}

const COMPLEX_FLAG: u32 = 0x800;
const LOGICAL_FLAG: u32 = 0x200;

pub fn read(mut stream: Stream) -> Result<Vec<Array>> {
    let mut header = [0; HEADER_BYTES];
    stream.read_exact(&mut header)?;
    let endian = if header.ends_with(b"IM") { Endian::Little } else { Endian::Big };
    let mut arrays = Vec::new();
    while !stream.fill_buf()?.is_empty() {
        let tag = Elements { reader: &mut stream, endian }.tag()?;
        let mut body = stream.by_ref().take(tag.bytes as u64);
        let array = if tag.element == element::COMPRESSED {
            let mut unpacked = ZlibDecoder::new(&mut body);
            let mut elements = Elements { reader: &mut unpacked, endian };
            let tag = elements.tag()?;
            let array = elements.matrix(&tag, false)?;
            // The checksum is only verified at the end of the stream.
            intact!(unpacked.read(&mut [0])? == 0, "a variable is longer than it declares");
            array
        } else {
            Elements { reader: &mut body, endian }.matrix(&tag, false)?
        };
        io::copy(&mut body, &mut io::sink())?;
        // Some writers leave out the padding of the last variable.
        intact!(body.limit() < 8, "it ends too early");
        // The variable without a name is MATLAB's own store for objects.
        arrays.extend(Some(array).filter(|array| !array.name.is_empty()));
    }
    Ok(arrays)
}

struct Tag {
    element: u32,
    bytes: usize,
    /// Elements are aligned to 8 bytes.
    padding: usize,
}

struct Elements<'a> {
    reader: &'a mut dyn Read,
    endian: Endian,
}

impl Elements<'_> {
    fn tag(&mut self) -> Result<Tag> {
        let word = self.endian.read_u32(self.reader)?;
        // An element of up to 4 bytes packs its length into the upper half of its type.
        let (element, bytes, tag_bytes) = match word >> 16 {
            0 => (word, self.endian.read_u32(self.reader)? as usize, 8),
            bytes => (word & 0xffff, bytes as usize, 4),
        };
        Ok(Tag { element, bytes, padding: (8 - (tag_bytes + bytes % 8) % 8) % 8 })
    }

    /// Reads the numbers that follow a tag.
    fn body(&mut self, tag: &Tag, kind: Kind, limit: &Limit) -> Result<Values<'static>> {
        intact!(tag.bytes.is_multiple_of(kind.bytes()), "an element ends within a number");
        let values = self.endian.read(self.reader, kind, limit.check(tag.bytes / kind.bytes())?)?;
        io::copy(&mut self.reader.take(tag.padding as u64), &mut io::sink())?;
        Ok(values)
    }

    fn numbers(&mut self, limit: &Limit) -> Result<Values<'static>> {
        let tag = self.tag()?;
        self.body(&tag, tag.kind()?, limit)
    }

    fn doubles(&mut self, limit: &Limit) -> Result<Vec<f64>> {
        self.numbers(limit).map(into_doubles)
    }

    fn utf8(&mut self, tag: &Tag, limit: &Limit) -> Result<String> {
        match self.body(tag, Kind::U8, limit)? {
            Values::U8(bytes) => Ok(String::from_utf8_lossy(&bytes).into_owned()),
            _ => unreachable!("bytes keep their type"),
        }
    }

    /// Reads the matrix that follows a tag, and skips whatever of it is of no use.
    fn matrix(&mut self, tag: &Tag, in_cell: bool) -> Result<Array> {
        intact!(tag.element == element::MATRIX, "element type {} is not a matrix", tag.element);
        if tag.bytes == 0 {
            return Ok(Array::texts(Vec::new()));
        }
        let mut body = self.reader.take(tag.bytes as u64);
        let array = Elements { reader: &mut body, endian: self.endian }.matrix_parts(in_cell)?;
        io::copy(&mut body, &mut io::sink())?;
        Ok(array)
    }

    fn matrix_parts(&mut self, in_cell: bool) -> Result<Array> {
        let flags = self.doubles(&limits::AXES)?.first().map_or(0, |&flags| flags as u32);
        let shape =
            if flags & 0xff == class::OPAQUE { vec![] } else { self.doubles(&limits::AXES)? };
        intact!(shape.iter().all(|&length| length >= 0.0), "an axis has a negative length");
        let shape = shape.into_iter().map(|length| length as usize).collect();
        let tag = self.tag()?;
        let name = self.utf8(&tag, &limits::TEXT_BYTES)?;
        let array = match flags & 0xff {
            _ if flags & COMPLEX_FLAG != 0 => Ok(Array::other("complex")),
            // Cells within cells are skipped, so nesting never goes deeper than this.
            class::CELL | class::SPARSE if in_cell => Ok(Array::other("nested")),
            class::CELL => self.cells(shape),
            class::SPARSE => self.sparse(&shape, flags & LOGICAL_FLAG != 0),
            class::CHAR => self.characters(&shape),
            class::DOUBLE..=class::UINT64 => self.dense(shape),
            class::STRUCT => Ok(Array::other("a struct")),
            _ => Ok(Array::other("an object, such as a table or string; convert it to an array")),
        };
        Ok(array.map_err(in_variable(&name))?.named(name))
    }

    fn dense(&mut self, shape: Vec<usize>) -> Result<Array> {
        let count = limits::VALUES.check_shape(&shape)?;
        let values = self.numbers(&limits::VALUES)?;
        intact!(numbers::count(&values) == count, "its values do not fill its shape");
        Ok(Array::column_major(shape, Content::Numbers(values)))
    }

    fn sparse(&mut self, shape: &[usize], logical: bool) -> Result<Array> {
        let shape = shape.try_into().map_err(|_| Error::damaged("a sparse array is no matrix"))?;
        let (rows, starts) = (self.doubles(&limits::VALUES)?, self.doubles(&limits::VALUES)?);
        let tag = self.tag()?;
        // MATLAB tags logical entries as doubles, yet stores them as bytes.
        let are_bytes = logical && starts.last() == Some(&(tag.bytes as f64));
        let kind = if are_bytes { Kind::U8 } else { tag.kind()? };
        let values = into_doubles(self.body(&tag, kind, &limits::VALUES)?);
        sparse::from_compressed(shape, GroupedBy::Column, &starts, &rows, &values)
    }

    fn characters(&mut self, shape: &[usize]) -> Result<Array> {
        let rows = limits::ROWS.check(shape.first().copied().unwrap_or(0))?;
        let tag = self.tag()?;
        let units = match tag.element {
            element::UTF8 => {
                let text = self.utf8(&tag, &limits::VALUES)?;
                match text.chars().count() == limits::VALUES.check_shape(shape)? {
                    true => text.chars().map(|c| u32::from(c).into()).collect(),
                    false => text.encode_utf16().map(f64::from).collect(),
                }
            }
            _ => into_doubles(self.body(&tag, tag.kind()?, &limits::VALUES)?),
        };
        Ok(character_rows(&units, rows))
    }

    fn cells(&mut self, shape: Vec<usize>) -> Result<Array> {
        let texts = (0..limits::ROWS.check_shape(&shape)?).map(|_| {
            let tag = self.tag()?;
            Ok(self.matrix(&tag, true)?.into_text())
        });
        Ok(cell_list(shape, texts.collect::<Result<_>>()?))
    }
}

impl Tag {
    fn kind(&self) -> Result<Kind> {
        Ok(match self.element {
            element::INT8 => Kind::I8,
            element::UINT8 => Kind::U8,
            element::INT16 => Kind::I16,
            element::UINT16 | element::UTF16 => Kind::U16,
            element::INT32 => Kind::I32,
            element::UINT32 | element::UTF32 => Kind::U32,
            element::SINGLE => Kind::F32,
            element::DOUBLE => Kind::F64,
            element::INT64 => Kind::I64,
            element::UINT64 => Kind::U64,
            other => return Err(Error::damaged(format!("element type {other} holds no numbers"))),
        })
    }
}
