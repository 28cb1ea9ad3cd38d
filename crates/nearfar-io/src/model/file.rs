//! The model file: safetensors, with one JSON document under the metadata key `nearfar`.

use std::collections::{BTreeMap, HashMap};
use std::fs::File;
use std::io::Read;
use std::path::Path;

use nearfar::{Model, Samples, Values};
use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::{Error, Result, write_atomically};

/// The newest model format, which this release writes.
pub const FORMAT_VERSION: u32 = 1;

const KEY: &str = "nearfar";

const _: () = assert!(cfg!(target_endian = "little"), "safetensors are little-endian");

#[derive(Serialize, Deserialize)]
struct Document<'a> {
    format_version: u32,
    /// CRC-32 of the text of `model`, then of each tensor's bytes in the order of their names.
    checksum: u32,
    #[serde(borrow)]
    model: &'a RawValue,
}

#[derive(Deserialize)]
struct Version {
    format_version: u32,
}

/// A model as the bytes of its file. The same model gives the same bytes.
pub fn model_to_bytes(model: &Model) -> Vec<u8> {
    let arrays = model.arrays();
    let tensors: BTreeMap<&str, TensorView> =
        arrays.iter().map(|(name, array)| (name.as_str(), tensor(array))).collect();
    let header = serde_json::value::to_raw_value(model.header()).expect("a header is plain data");
    let document = Document {
        format_version: FORMAT_VERSION,
        checksum: checksum(&header, &tensors),
        model: &header,
    };
    let metadata =
        HashMap::from([(KEY.to_owned(), serde_json::to_string(&document).expect("plain data"))]);
    safetensors::serialize(tensors, Some(metadata)).expect("tensors whose shapes fit their bytes")
}

/// The model in a file's bytes, or why they hold none.
pub fn model_from_bytes(bytes: &[u8]) -> std::result::Result<Model, String> {
    if !starts_as_model(bytes) {
        return Err("this is not a nearfar model. Make one with nearfar fit".into());
    }
    let damaged = |cause: &dyn std::fmt::Display| {
        format!("the model is damaged ({cause}). Copy or fit it again")
    };
    let (_, metadata) = SafeTensors::read_metadata(bytes).map_err(|cause| damaged(&cause))?;
    let text = metadata
        .metadata()
        .as_ref()
        .and_then(|entries| entries.get(KEY))
        .map_or("", String::as_str);

    let Version { format_version } = serde_json::from_str(text).map_err(|cause| damaged(&cause))?;
    if format_version != FORMAT_VERSION {
        return Err(format!(
            "the model has format version {format_version}, and this release reads up to {FORMAT_VERSION}. Upgrade nearfar"
        ));
    }
    let document: Document = serde_json::from_str(text).map_err(|cause| damaged(&cause))?;
    let tensors = SafeTensors::deserialize(bytes).map_err(|cause| damaged(&cause))?;
    let tensors: BTreeMap<&str, TensorView> = tensors.iter().collect();
    if checksum(document.model, &tensors) != document.checksum {
        return Err(damaged(&"its checksum does not match"));
    }
    let header = serde_json::from_str(document.model.get()).map_err(|cause| damaged(&cause))?;
    let arrays =
        tensors.iter().filter_map(|(name, tensor)| Some(((*name).to_owned(), array(tensor)?)));
    Model::assemble(header, arrays.collect()).map_err(|cause| damaged(&cause))
}

/// Writes a model. The file holds either all of it or what it held before.
pub fn save_model(model: &Model, path: &Path) -> Result<()> {
    write_atomically(path, |file| file.write_all(&model_to_bytes(model)))
}

/// Reads a model.
pub fn load_model(path: &Path) -> Result<Model> {
    read(&mut File::open(path).map_err(|cause| Error::new(path, cause))?, path)
}

/// Changes the model in a file. Changes that start at the same time take turns, so none is lost.
pub fn update_model<T, E: From<Error>>(
    path: &Path,
    change: impl FnOnce(&mut Model) -> std::result::Result<T, E>,
) -> std::result::Result<T, E> {
    let mut locked = lock(path).map_err(|cause| Error::new(path, cause))?;
    let mut model = read(locked.as_file_mut(), path)?;
    let result = change(&mut model)?;
    save_model(&model, path)?;
    Ok(result)
}

/// Whether a file begins as a model does.
pub fn is_model(path: &Path) -> bool {
    File::open(path)
        .and_then(|mut file| beginning(&mut file))
        .is_ok_and(|bytes| starts_as_model(&bytes))
}

fn beginning(file: &mut File) -> std::io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.take(64).read_to_end(&mut bytes).map(|_| bytes)
}

fn starts_as_model(bytes: &[u8]) -> bool {
    bytes.get(8..).is_some_and(|header| header.starts_with(br#"{"__metadata__":{"nearfar":"#))
}

fn read(file: &mut File, path: &Path) -> Result<Model> {
    let mut bytes = beginning(file).map_err(|cause| Error::new(path, cause))?;
    if starts_as_model(&bytes) {
        file.read_to_end(&mut bytes).map_err(|cause| Error::new(path, cause))?;
    }
    model_from_bytes(&bytes).map_err(|cause| Error::new(path, cause))
}

/// Saving replaces the file, so a lock that was waited for may be on one that is gone.
fn lock(path: &Path) -> std::io::Result<same_file::Handle> {
    loop {
        let handle = same_file::Handle::from_path(path)?;
        handle.as_file().lock()?;
        if handle == same_file::Handle::from_path(path)? {
            return Ok(handle);
        }
    }
}

fn checksum(header: &RawValue, tensors: &BTreeMap<&str, TensorView>) -> u32 {
    let mut hasher = crc32fast::Hasher::new();
    hasher.update(header.get().as_bytes());
    tensors.values().for_each(|tensor| hasher.update(tensor.data()));
    hasher.finalize()
}

fn tensor<'a>(array: &'a Samples) -> TensorView<'a> {
    let (kind, bytes) = match array.values() {
        Values::U8(values) => (Dtype::U8, &values[..]),
        Values::F32(values) => (Dtype::F32, bytemuck::cast_slice(values)),
        Values::F64(values) => (Dtype::F64, bytemuck::cast_slice(values)),
    };
    TensorView::new(kind, vec![array.rows(), array.columns()], bytes)
        .expect("a shape that fits its bytes")
}

fn array(tensor: &TensorView) -> Option<Samples<'static>> {
    let values: Values = match tensor.dtype() {
        Dtype::U8 => tensor.data().to_vec().into(),
        Dtype::F32 => bytemuck::pod_collect_to_vec::<u8, f32>(tensor.data()).into(),
        Dtype::F64 => bytemuck::pod_collect_to_vec::<u8, f64>(tensor.data()).into(),
        _ => return None,
    };
    Samples::new(values, *tensor.shape().get(1)?).ok()
}
