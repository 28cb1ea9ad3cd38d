//! Models on disk.

mod export;
mod file;
mod onnx;

pub use export::export;
pub use file::{
    FORMAT_VERSION, is_model, load_model, model_from_bytes, model_to_bytes, save_model,
    update_model,
};
