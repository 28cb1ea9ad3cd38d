use std::io::{self, Seek, Write};

use nearfar::{Samples, Values};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use super::atomic::Output;
use super::{Batches, with_values};

/// The header is always this long, so that it can be written again once the rows are counted.
const HEADER_BYTES: usize = 128;

fn write_header(out: &mut dyn Write, like: &Samples, rows: usize) -> io::Result<()> {
    let kind = match like.values() {
        Values::U8(_) => "|u1",
        Values::F32(_) => "<f4",
        Values::F64(_) => "<f8",
    };
    let text = format!(
        "{{'descr': '{kind}', 'fortran_order': False, 'shape': ({rows}, {}), }}",
        like.columns()
    );
    let length = HEADER_BYTES - 10;
    out.write_all(&[b"\x93NUMPY\x01\x00", &(length as u16).to_le_bytes()[..]].concat())?;
    writeln!(out, "{text:0$}", length - 1)
}

fn write_values(out: &mut dyn Write, samples: &Samples) -> io::Result<()> {
    with_values!(samples, |values| out.write_all(bytemuck::cast_slice(values)))
}

pub fn write_batches(out: &mut Output, batches: Batches) -> io::Result<()> {
    let (mut rows, mut like) = (0, Samples::default());
    write_header(out, &like, rows)?;
    for batch in batches {
        let (samples, _) = batch?;
        write_values(out, &samples)?;
        (rows, like) = (rows + samples.rows(), samples.select(&[]));
    }
    out.rewind()?;
    write_header(out, &like, rows)
}

pub fn write_npz(out: &mut dyn Write, arrays: &[(&str, &Samples)]) -> io::Result<()> {
    // As numpy.savez does: not compressed, and ready for more than 4 GiB.
    let options =
        SimpleFileOptions::default().compression_method(CompressionMethod::Stored).large_file(true);
    let mut archive = ZipWriter::new_stream(out);
    for (name, samples) in arrays {
        archive.start_file(format!("{name}.npy"), options)?;
        write_header(&mut archive, samples, samples.rows())?;
        write_values(&mut archive, samples)?;
    }
    archive.finish()?;
    Ok(())
}
