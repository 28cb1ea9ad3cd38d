//! Reads the files that people have (photos, tables and arrays) as labelled samples, and writes
//! samples, models and exports. `docs/formats.md` gives the formats, the label rules and the limits.
//!
//! ```
//! # fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let folder = tempfile::tempdir()?;
//! let path = folder.path().join("fruit.csv");
//! std::fs::write(&path, "width;height;class\n7,5;7;apple\n3;18,5;banana\n")?;
//!
//! let fruit = nearfar_io::read(&path, &Default::default())?;
//! assert_eq!(fruit.samples.row(1), [3.0, 18.5]);
//! assert_eq!(fruit.labels.unwrap()[1].as_deref(), Some("banana"));
//! # Ok(()) }
//! ```

mod array;
mod batches;
mod draft;
mod error;
mod input;
mod label;
mod limits;
mod memory;
mod model;
mod options;
mod photos;
mod read;
mod sparse;
mod splits;
mod table;
mod text;
mod wording;
mod write;

pub use batches::Batches;
pub use draft::Loaded;
pub use error::{Error, Result};
pub use label::spreadsheet_text;
pub use memory::available_memory;
pub use model::{
    FORMAT_VERSION, export, is_model, load_model, model_from_bytes, model_to_bytes, save_model,
    update_model,
};
pub use options::ReadOptions;
pub use read::read;
pub use sparse::{LoadedSparse, read_sparse};
pub use splits::read_splits;
pub use write::{write_arrays, write_atomically, write_batches, write_samples};
