use std::fmt::Write as _;
use std::io::{self, Write};

use nearfar::Samples;

use super::atomic::Output;
use super::{Batches, LABEL_COLUMN, column_names, with_values};
use crate::label::spreadsheet_text;

pub fn write(out: &mut Output, batches: Batches) -> io::Result<()> {
    let mut writer = csv::Writer::from_writer(out);
    for (number, batch) in batches.enumerate() {
        let (samples, labels) = batch?;
        if number == 0 {
            writer.write_record(
                column_names(&samples).chain(labels.as_ref().map(|_| LABEL_COLUMN.into())),
            )?;
        }
        write_rows(&mut writer, &samples, labels.as_deref())?;
    }
    writer.flush()
}

fn write_rows(
    writer: &mut csv::Writer<impl Write>,
    samples: &Samples,
    labels: Option<&[Option<String>]>,
) -> io::Result<()> {
    let mut text = String::new();
    for row in 0..samples.rows() {
        with_values!(samples, |values| {
            for value in &values[row * samples.columns()..][..samples.columns()] {
                text.clear();
                // The debug form is exact, and unlike the display form uses exponents.
                write!(text, "{value:?}").map_err(io::Error::other)?;
                writer.write_field(&text)?;
            }
        });
        let label =
            labels.map(|labels| spreadsheet_text(labels[row].as_deref().unwrap_or_default()));
        writer.write_record(label.as_deref())?;
    }
    Ok(())
}
