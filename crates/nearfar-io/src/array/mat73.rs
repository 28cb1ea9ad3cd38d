//! MATLAB v7.3: HDF5, with each variable's axes in reverse order and its class in an attribute.

use std::collections::HashMap;

use hdf5_pure::{AttrValue, DType, Dataset, File, FormatError, Group, Object};
use nearfar::Values;

use super::numbers::{self, into_doubles};
use super::sparse::{self, GroupedBy};
use super::{Array, Content, cell_list, character_rows, in_variable, old_hdf5};
use crate::error::{Error, Result, intact};
use crate::limits;

pub fn read(bytes: Vec<u8>) -> Result<Vec<Array>> {
    let mut file = File::from_bytes(bytes).map_err(Error::damaged)?;
    if has_old_layouts(&file.root()) {
        let mut bytes = file.as_bytes().to_vec();
        old_hdf5::upgrade_layouts(&mut bytes);
        file = File::from_bytes(bytes).map_err(Error::damaged)?;
    }
    let root = file.root();
    let mut arrays = Vec::new();
    for name in root.datasets().map_err(Error::damaged)? {
        let dataset = root.dataset(&name).map_err(Error::damaged)?;
        arrays.push(read_dataset(&dataset, false).map_err(in_variable(&name))?.named(name));
    }
    // The groups #refs# and #subsystem# are MATLAB's own.
    for name in root.groups().map_err(Error::damaged)?.iter().filter(|n| !n.starts_with('#')) {
        let group = root.group(name).map_err(Error::damaged)?;
        arrays.push(read_group(&group).map_err(in_variable(name))?.named(name));
    }
    Ok(arrays)
}

fn has_old_layouts(root: &Group) -> bool {
    root.datasets().unwrap_or_default().iter().any(|name| {
        let layout = root.dataset(name).and_then(|dataset| dataset.layout());
        matches!(layout, Err(hdf5_pure::Error::Format(FormatError::InvalidLayoutVersion(2))))
    })
}

fn read_dataset(dataset: &Dataset, in_cell: bool) -> Result<Array> {
    let attributes = dataset.attrs().map_err(Error::damaged)?;
    if number(&attributes, "MATLAB_empty").is_some_and(|empty| empty != 0) {
        return Ok(Array::texts(Vec::new()));
    }
    let shape = shape(dataset)?;
    let class = attributes.get("MATLAB_class").and_then(AttrValue::as_str);
    Ok(match dataset.dtype().map_err(Error::damaged)? {
        _ if attributes.contains_key("MATLAB_object_decode") => {
            Array::other("an object, such as a table or string; convert it to an array")
        }
        DType::Compound(_) => Array::other("complex"),
        DType::ObjectReference if in_cell => Array::other("nested"),
        DType::ObjectReference => {
            limits::ROWS.check_shape(&shape)?;
            let texts = dataset.dereference().map_err(Error::damaged)?.into_iter().map(|cell| {
                let Object::Dataset(cell) = cell else { return Ok(None) };
                Ok(read_dataset(&cell, true)?.into_text())
            });
            cell_list(shape, texts.collect::<Result<_>>()?)
        }
        _ if class == Some("char") => {
            character_rows(&into_doubles(values(dataset)?), shape.first().copied().unwrap_or(1))
        }
        _ => Array::column_major(shape, Content::Numbers(values(dataset)?)),
    })
}

fn read_group(group: &Group) -> Result<Array> {
    let attributes = group.attrs().map_err(Error::damaged)?;
    let Some(rows) = number(&attributes, "MATLAB_sparse") else {
        return Ok(Array::other("a struct"));
    };
    if group.dataset("data").is_ok_and(|data| matches!(data.dtype(), Ok(DType::Compound(_)))) {
        return Ok(Array::other("complex"));
    }
    // A matrix of zeros has neither `ir` nor `data`.
    let part =
        |name| group.dataset(name).map_or(Ok(vec![]), |part| values(&part).map(into_doubles));
    let starts = part("jc")?;
    let shape = [rows as usize, starts.len().saturating_sub(1)];
    sparse::from_compressed(shape, GroupedBy::Column, &starts, &part("ir")?, &part("data")?)
}

fn number(attributes: &HashMap<String, AttrValue>, name: &str) -> Option<u64> {
    attributes.get(name)?.as_u64()
}

fn shape(dataset: &Dataset) -> Result<Vec<usize>> {
    let lengths = dataset.shape().map_err(Error::damaged)?;
    Ok(lengths.into_iter().rev().map(|length| length as usize).collect())
}

fn values(dataset: &Dataset) -> Result<Values<'static>> {
    let count = limits::VALUES.check_shape(&shape(dataset)?)?;
    // The library would end the process if its own allocation failed.
    limits::reserve(&mut Vec::<f64>::new(), count)?;
    let values = match dataset.dtype().map_err(Error::damaged)? {
        DType::U8 => dataset.read_u8().map(Values::from),
        DType::F32 => dataset.read_f32().map(Values::from),
        _ => dataset.read_f64().map(Values::from),
    };
    let values = values.map_err(Error::damaged)?;
    intact!(numbers::count(&values) == count, "its values do not fill its shape");
    Ok(values)
}
