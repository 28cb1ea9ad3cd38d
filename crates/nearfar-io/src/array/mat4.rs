//! MATLAB v4: a run of matrices, each with five integers and a name in front.

use std::io::{BufRead, Read};

use super::numbers::{Endian, Kind, into_doubles};
use super::{Array, Content, character_rows, in_variable, sparse};
use crate::error::{Error, Result, intact};
use crate::input::Stream;
use crate::limits;

const HEADER_BYTES: usize = 20;

struct Header {
    endian: Endian,
    kind: Kind,
    form: Form,
    rows: usize,
    columns: usize,
    complex: bool,
    name_bytes: usize,
}

#[derive(Clone, Copy)]
enum Form {
    Full,
    Text,
    Sparse,
}

pub fn is_mat4(head: &[u8]) -> bool {
    head.first_chunk().and_then(Header::parse).is_some()
}

pub fn read(mut stream: Stream) -> Result<Vec<Array>> {
    let mut arrays = Vec::new();
    while !stream.fill_buf()?.is_empty() {
        let mut header = [0; HEADER_BYTES];
        stream.read_exact(&mut header)?;
        let header = Header::parse(&header).ok_or_else(|| Error::damaged("a bad matrix header"))?;
        let mut name = vec![0; header.name_bytes];
        stream.read_exact(&mut name)?;
        let name = String::from_utf8_lossy(&name).trim_end_matches('\0').to_owned();
        let array = read_matrix(&header, &mut stream).map_err(in_variable(&name))?;
        arrays.push(array.named(name));
    }
    Ok(arrays)
}

impl Header {
    fn parse(bytes: &[u8; HEADER_BYTES]) -> Option<Self> {
        // The decimal digits of the first integer are the byte order, 0, the type and the form.
        [(Endian::Little, 0), (Endian::Big, 10)].into_iter().find_map(|(endian, leading)| {
            let field = |index: usize| endian.u32(bytes.as_chunks().0[index]) as usize;
            let kinds = [Kind::F64, Kind::F32, Kind::I32, Kind::I16, Kind::U16, Kind::U8];
            let plausible = field(0) / 100 == leading && field(3) <= 1;
            (plausible && (1..=limits::TEXT_BYTES.most).contains(&field(4))).then_some(Self {
                endian,
                kind: *kinds.get(field(0) / 10 % 10)?,
                form: *[Form::Full, Form::Text, Form::Sparse].get(field(0) % 10)?,
                rows: field(1),
                columns: field(2),
                complex: field(3) == 1,
                name_bytes: field(4),
            })
        })
    }
}

fn read_matrix(header: &Header, stream: &mut Stream) -> Result<Array> {
    let &Header { rows, columns, .. } = header;
    let count = limits::VALUES.check_shape(&[rows, columns, 1 + usize::from(header.complex)])?;
    let values = header.endian.read(stream, header.kind, count)?;
    Ok(match header.form {
        _ if header.complex => Array::other("complex"),
        Form::Full => Array::column_major(vec![rows, columns], Content::Numbers(values)),
        Form::Text => character_rows(&into_doubles(values), rows),
        Form::Sparse if columns == 4 => Array::other("complex"),
        Form::Sparse => {
            intact!(columns == 3 && rows > 0, "a sparse matrix is not a list of entries");
            // Each row is an entry, counted from 1. The last row gives the size of the matrix.
            let list = into_doubles(values);
            let entry = |at: usize| (list[at] - 1.0, list[rows + at] - 1.0, list[2 * rows + at]);
            let shape = [list[rows - 1] as usize, list[2 * rows - 1] as usize];
            sparse::from_entries(shape, (0..rows - 1).map(entry))?
        }
    })
}
