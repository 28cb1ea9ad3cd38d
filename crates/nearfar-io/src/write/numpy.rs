use std::io::{self, Write};

use nearfar::Samples;
use npyz::WriterBuilder;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use super::with_values;

pub fn write_npy(out: &mut dyn Write, samples: &Samples) -> io::Result<()> {
    let shape = [samples.rows() as u64, samples.columns() as u64];
    with_values!(samples, |values| {
        let out = io::BufWriter::new(out);
        let mut writer =
            npyz::WriteOptions::new().default_dtype().shape(&shape).writer(out).begin_nd()?;
        writer.extend(values.iter().copied())?;
        writer.finish()
    })
}

pub fn write_npz(out: &mut dyn Write, arrays: &[(&str, &Samples)]) -> io::Result<()> {
    // As numpy.savez does: not compressed, and ready for more than 4 GiB.
    let options =
        SimpleFileOptions::default().compression_method(CompressionMethod::Stored).large_file(true);
    let mut archive = ZipWriter::new_stream(out);
    for (name, samples) in arrays {
        archive.start_file(format!("{name}.npy"), options)?;
        write_npy(&mut archive, samples)?;
    }
    archive.finish()?;
    Ok(())
}
