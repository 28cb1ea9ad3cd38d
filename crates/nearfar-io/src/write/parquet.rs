use std::io;
use std::ops::Range;
use std::sync::Arc;

use nearfar::{Samples, Values};
use parquet::basic::{Compression, LogicalType, Repetition, Type as Physical};
use parquet::data_type::{ByteArray, ByteArrayType, DataType, DoubleType, FloatType, Int32Type};
use parquet::errors::{ParquetError, Result};
use parquet::file::properties::WriterProperties;
use parquet::file::writer::{SerializedFileWriter, SerializedRowGroupWriter};
use parquet::schema::types::Type;

use super::atomic::Output;
use super::{Batches, LABEL_COLUMN, column_names};

/// The number of values in a row group, which is held in memory until it is written.
const GROUP_VALUES: usize = 1 << 23;

type Group<'a, 'b, 'c> = SerializedRowGroupWriter<'a, &'b mut Output<'c>>;

pub fn write(out: &mut Output, batches: Batches) -> io::Result<()> {
    let properties = WriterProperties::builder()
        .set_compression(Compression::SNAPPY)
        .set_dictionary_enabled(false);
    let Some(first) = batches.next().transpose()? else { return Ok(()) };
    let mut file = SerializedFileWriter::new(
        out,
        schema(&first.0, first.1.is_some())?.into(),
        properties.build().into(),
    )?;
    for batch in [Ok(first)].into_iter().chain(batches) {
        let (samples, labels) = batch?;
        let group_rows = GROUP_VALUES.div_ceil(samples.columns());
        for start in (0..samples.rows()).step_by(group_rows) {
            let rows = start..samples.rows().min(start + group_rows);
            let mut group = file.next_row_group()?;
            write_features(&mut group, &samples, rows.clone())?;
            if let Some(labels) = labels.as_ref().map(|labels| &labels[rows]) {
                let texts: Vec<ByteArray> =
                    labels.iter().flatten().map(|l| l.as_str().into()).collect();
                let defined: Vec<i16> = labels.iter().map(|label| label.is_some().into()).collect();
                write_column::<ByteArrayType>(&mut group, &texts, Some(&defined))?;
            }
            group.close()?;
        }
    }
    Ok(file.close().map(drop)?)
}

fn schema(samples: &Samples, has_labels: bool) -> Result<Type> {
    let physical = match samples.values() {
        Values::U8(_) => Physical::INT32,
        Values::F32(_) => Physical::FLOAT,
        Values::F64(_) => Physical::DOUBLE,
    };
    let feature = |name: String| {
        Type::primitive_type_builder(&name, physical).with_repetition(Repetition::REQUIRED).build()
    };
    let label = Type::primitive_type_builder(LABEL_COLUMN, Physical::BYTE_ARRAY)
        .with_logical_type(Some(LogicalType::String));
    let fields = column_names(samples).map(feature).chain(has_labels.then(|| label.build()));
    let fields = fields.map(|field| field.map(Arc::new)).collect::<Result<_>>()?;
    Type::group_type_builder("samples").with_fields(fields).build()
}

fn write_features(group: &mut Group, samples: &Samples, rows: Range<usize>) -> Result<()> {
    fn pick<A: Copy + Into<B>, B>(values: &[A], cells: impl Iterator<Item = usize>) -> Vec<B> {
        cells.map(|at| values[at].into()).collect()
    }
    (0..samples.columns()).try_for_each(|column| {
        let cells = rows.clone().map(|row| row * samples.columns() + column);
        match samples.values() {
            Values::U8(values) => write_column::<Int32Type>(group, &pick(values, cells), None),
            Values::F32(values) => write_column::<FloatType>(group, &pick(values, cells), None),
            Values::F64(values) => write_column::<DoubleType>(group, &pick(values, cells), None),
        }
    })
}

fn write_column<T: DataType>(
    group: &mut Group,
    values: &[T::T],
    defined: Option<&[i16]>,
) -> Result<()> {
    let missing = || ParquetError::General("the schema has too few columns".into());
    let mut column = group.next_column()?.ok_or_else(missing)?;
    column.typed::<T>().write_batch(values, defined, None)?;
    column.close()
}
