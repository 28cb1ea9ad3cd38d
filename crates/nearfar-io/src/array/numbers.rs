//! Reads runs of binary numbers.

use std::io::Read;

use nearfar::Values;

use crate::error::Result;
use crate::limits;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Kind {
    U8,
    I8,
    U16,
    I16,
    U32,
    I32,
    U64,
    I64,
    F16,
    F32,
    F64,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Endian {
    Little,
    Big,
}

impl Kind {
    pub fn bytes(self) -> usize {
        match self {
            Self::U8 | Self::I8 => 1,
            Self::U16 | Self::I16 | Self::F16 => 2,
            Self::U32 | Self::I32 | Self::F32 => 4,
            Self::U64 | Self::I64 | Self::F64 => 8,
        }
    }
}

impl Endian {
    pub fn u32(self, bytes: [u8; 4]) -> u32 {
        match self {
            Self::Little => u32::from_le_bytes(bytes),
            Self::Big => u32::from_be_bytes(bytes),
        }
    }

    pub fn read_u32(self, reader: &mut dyn Read) -> Result<u32> {
        let mut bytes = [0; 4];
        reader.read_exact(&mut bytes)?;
        Ok(self.u32(bytes))
    }

    /// Reads `count` numbers. Bytes and single precision keep their type; the rest become doubles.
    pub fn read(self, reader: &mut dyn Read, kind: Kind, count: usize) -> Result<Values<'static>> {
        macro_rules! decode {
            ($stored:ty => $kept:ty) => {
                match self {
                    Self::Little => decode(reader, count, |b| <$stored>::from_le_bytes(b) as $kept),
                    Self::Big => decode(reader, count, |b| <$stored>::from_be_bytes(b) as $kept),
                }?
            };
        }
        Ok(match kind {
            Kind::U8 => decode(reader, count, u8::from_le_bytes)?.into(),
            Kind::I8 => decode!(i8 => f64).into(),
            Kind::U16 => decode!(u16 => f64).into(),
            Kind::I16 => decode!(i16 => f64).into(),
            Kind::U32 => decode!(u32 => f64).into(),
            Kind::I32 => decode!(i32 => f64).into(),
            Kind::U64 => decode!(u64 => f64).into(),
            Kind::I64 => decode!(i64 => f64).into(),
            Kind::F16 => {
                let single = |bits| half::f16::from_bits(bits).to_f32();
                decode!(u16 => u16).into_iter().map(single).collect::<Vec<_>>().into()
            }
            Kind::F32 => decode!(f32 => f32).into(),
            Kind::F64 => decode!(f64 => f64).into(),
        })
    }
}

/// Memory is used only as data arrives, so a count that the file cannot back costs nothing.
fn decode<T, const BYTES: usize>(
    reader: &mut dyn Read,
    count: usize,
    convert: impl Fn([u8; BYTES]) -> T,
) -> Result<Vec<T>> {
    const BATCH: usize = 1 << 14;
    const TRUSTED: usize = 1 << 23;
    limits::VALUES.check(count)?;
    let mut buffer = vec![[0; BYTES]; count.min(BATCH)];
    let mut numbers = Vec::new();
    limits::reserve(&mut numbers, count.min(TRUSTED))?;
    while numbers.len() < count {
        let batch = &mut buffer[..BATCH.min(count - numbers.len())];
        reader.read_exact(batch.as_flattened_mut())?;
        limits::reserve(&mut numbers, batch.len())?;
        numbers.extend(batch.iter().map(|&bytes| convert(bytes)));
    }
    numbers.shrink_to_fit();
    Ok(numbers)
}

pub fn into_doubles(values: Values) -> Vec<f64> {
    match values {
        Values::U8(values) => values.iter().map(|&value| value.into()).collect(),
        Values::F32(values) => values.iter().map(|&value| value.into()).collect(),
        Values::F64(values) => values.into_owned(),
    }
}

pub fn count(values: &Values) -> usize {
    match values {
        Values::U8(values) => values.len(),
        Values::F32(values) => values.len(),
        Values::F64(values) => values.len(),
    }
}
