//! IDX, the format of MNIST: two zero bytes, a type, a number of axes, their lengths, the values.

use std::io::{BufRead, Read};

use super::numbers::{Endian, Kind};
use super::{Array, Content};
use crate::error::{Error, Result, intact};
use crate::input::Stream;
use crate::limits;

pub fn is_idx(head: &[u8]) -> bool {
    kind_and_axes(head).is_some()
}

fn kind_and_axes(head: &[u8]) -> Option<(Kind, usize)> {
    let &[0, 0, code, axes @ 1..=u8::MAX, ..] = head else { return None };
    let kind = match code {
        0x08 => Kind::U8,
        0x09 => Kind::I8,
        0x0b => Kind::I16,
        0x0c => Kind::I32,
        0x0d => Kind::F32,
        0x0e => Kind::F64,
        _ => return None,
    };
    Some((kind, axes.into()))
}

pub fn read(mut stream: Stream) -> Result<Array> {
    let mut head = [0; 4];
    stream.read_exact(&mut head)?;
    let (kind, axes) = kind_and_axes(&head).ok_or_else(|| Error::damaged("no IDX header"))?;
    let shape = (0..limits::AXES.check(axes)?)
        .map(|_| Ok(Endian::Big.read_u32(&mut stream)? as usize))
        .collect::<Result<Vec<_>>>()?;
    let values = Endian::Big.read(&mut stream, kind, limits::VALUES.check_shape(&shape)?)?;
    intact!(stream.fill_buf()?.is_empty(), "it holds more than its header declares");
    Ok(Array { name: String::new(), shape, column_major: false, content: Content::Numbers(values) })
}
