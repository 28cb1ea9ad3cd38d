//! MATLAB v5, little-endian and not compressed.

use std::io::{self, Write};

use nearfar::{Samples, Values};

use super::Batches;
use super::atomic::Output;
use super::with_values;
use crate::array::mat5::{HEADER_BYTES, class, element};
use crate::label;

/// MATLAB stores columns whole, so all rows are gathered first.
pub fn write_batches(out: &mut Output, batches: Batches) -> io::Result<()> {
    let (samples, labels): (Vec<Samples>, Vec<_>) = batches.collect::<io::Result<_>>()?;
    let labels = labels.into_iter().collect::<Option<Vec<_>>>().map(|labels| labels.concat());
    write(
        out,
        &[("fea", &Samples::concatenate(&samples).map_err(io::Error::other)?)],
        labels.as_deref(),
    )
}

/// Writes the matrices, and the labels as `gnd`.
pub fn write(
    out: &mut dyn Write,
    arrays: &[(&str, &Samples)],
    labels: Option<&[Option<String>]>,
) -> io::Result<()> {
    // Text, then no offset of object data, the version and the byte order.
    write!(out, "{:1$}", "MATLAB 5.0 MAT-file, written by nearfar", HEADER_BYTES - 12)?;
    out.write_all(b"\0\0\0\0\0\0\0\0\0\x01IM")?;
    for (name, samples) in arrays {
        write_numbers(out, name, samples)?;
    }
    labels.map_or(Ok(()), |labels| write_labels(out, "gnd", labels))
}

fn write_numbers(out: &mut dyn Write, name: &str, samples: &Samples) -> io::Result<()> {
    let (class, element) = match samples.values() {
        Values::U8(_) => (class::UINT8, element::UINT8),
        Values::F32(_) => (class::SINGLE, element::SINGLE),
        Values::F64(_) => (class::DOUBLE, element::DOUBLE),
    };
    let shape = [samples.rows(), samples.columns()];
    with_values!(samples, |values| {
        let bytes = size_of_val(&values[..]);
        start_matrix(out, class, shape, name, element_bytes(bytes))?;
        write_tag(out, element, bytes)?;
        for column in 0..samples.columns() {
            let down = values.iter().skip(column).step_by(samples.columns());
            out.write_all(&down.flat_map(|value| value.to_le_bytes()).collect::<Vec<_>>())?;
        }
        write_padding(out, bytes)
    })
}

/// A column of numbers, as MATLAB code expects, if that loses nothing; otherwise cells of text.
fn write_labels(out: &mut dyn Write, name: &str, labels: &[Option<String>]) -> io::Result<()> {
    let as_number = |text: &Option<String>| {
        let number: f64 = text.as_ref().map_or(Some(f64::NAN), |text| text.parse().ok())?;
        let is_exact = number.is_nan() || number.abs() < label::LARGEST_EXACT;
        (is_exact && label::from_number(number) == *text).then_some(number)
    };
    if let Some(numbers) = labels.iter().map(as_number).collect::<Option<Vec<_>>>() {
        return write_numbers(out, name, &Samples::new(numbers, 1).map_err(io::Error::other)?);
    }
    let mut cells = Vec::new();
    for text in labels.iter().map(|label| label.as_deref().unwrap_or_default()) {
        let shape = [usize::from(!text.is_empty()), text.chars().count()];
        start_matrix(&mut cells, class::CHAR, shape, "", element_bytes(text.len()))?;
        write_element(&mut cells, element::UTF8, text.as_bytes())?;
    }
    start_matrix(out, class::CELL, [labels.len(), 1], name, cells.len())?;
    out.write_all(&cells)
}

/// Writes all of a matrix up to its content, which takes `content_bytes`.
fn start_matrix(
    out: &mut dyn Write,
    class: u32,
    [rows, columns]: [usize; 2],
    name: &str,
    content_bytes: usize,
) -> io::Result<()> {
    let bytes = 2 * element_bytes(8) + element_bytes(name.len()) + content_bytes;
    write_tag(out, element::MATRIX, bytes)?;
    write_element(out, element::UINT32, [class, 0].map(u32::to_le_bytes).as_flattened())?;
    write_element(
        out,
        element::INT32,
        [rows as u32, columns as u32].map(u32::to_le_bytes).as_flattened(),
    )?;
    write_element(out, element::INT8, name.as_bytes())
}

fn write_element(out: &mut dyn Write, element: u32, bytes: &[u8]) -> io::Result<()> {
    write_tag(out, element, bytes.len())?;
    out.write_all(bytes)?;
    write_padding(out, bytes.len())
}

fn write_tag(out: &mut dyn Write, element: u32, bytes: usize) -> io::Result<()> {
    let too_large =
        |_| io::Error::other("a .mat variable holds at most 2 GiB. Write .npy instead.");
    let bytes = i32::try_from(bytes).map_err(too_large)?;
    out.write_all([element.to_le_bytes(), bytes.to_le_bytes()].as_flattened())
}

fn write_padding(out: &mut dyn Write, bytes: usize) -> io::Result<()> {
    out.write_all(&[0; 8][..bytes.next_multiple_of(8) - bytes])
}

/// The size of an element with its tag and padding.
fn element_bytes(bytes: usize) -> usize {
    8 + bytes.next_multiple_of(8)
}
