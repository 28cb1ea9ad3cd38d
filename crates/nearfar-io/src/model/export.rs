use std::path::Path;

use nearfar::{Model, Samples};

use super::onnx;
use crate::{Error, Result, write_arrays, write_atomically};

/// Writes a model's projection as ONNX, .npz or .mat, by the path's extension.
///
/// The arrays are `mean`, `components`, `offset` and `normalize`: a sample x maps to
/// `(x - mean) · components' + offset`, which is then brought to length 1 if `normalize` is 1.
pub fn export(model: &Model, path: &Path) -> Result<()> {
    let refuse = |cause| Error::new(path, format!("cannot export: {cause}"));
    let (linear, normalize) = model.projection().map_err(refuse)?;
    match path.extension().map(|extension| extension.to_string_lossy().to_lowercase()).as_deref() {
        Some("onnx") => {
            let bytes = onnx::encode(&linear, normalize, &model.summary().resolved)
                .map_err(|cause| Error::new(path, cause))?;
            write_atomically(path, |file| file.write_all(&bytes))
        }
        Some("npz" | "mat") => {
            let row = |values: &[f64]| Samples::new(values.to_vec(), values.len()).map_err(refuse);
            let (mean, offset, normalize) =
                (row(linear.mean())?, row(linear.offset())?, row(&[normalize.into()])?);
            let arrays = [
                ("mean", &mean),
                ("components", linear.components()),
                ("offset", &offset),
                ("normalize", &normalize),
            ];
            write_arrays(path, &arrays)
        }
        _ => Err(Error::new(path, "the name must end in .onnx, .npz or .mat")),
    }
}
