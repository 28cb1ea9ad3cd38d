//! Files of arrays. Each format's reader lists its arrays; which of them are the samples and the
//! labels, and along which axis, is decided once for all.

mod arrange;
mod choose;
pub mod idx;
pub mod libsvm;
pub mod mat4;
pub mod mat5;
mod mat73;
mod numbers;
mod numpy;
mod old_hdf5;
mod sparse;

use nearfar::Values;

pub use self::choose::load;
pub use self::numpy::NpyParts;
use crate::error::{Error, Result, bail, ensure};
use crate::input::ArrayInput;
use crate::label::{self, Labels};
use crate::wording::{listed, quoted};

/// The arrays of a file.
pub struct ArrayFile {
    format: &'static str,
    /// Whether MATLAB's habits apply: pictures run down columns, and stack along the last axis.
    matlab: bool,
    arrays: Vec<Array>,
}

pub struct Array {
    /// Empty in a format that holds a single array.
    name: String,
    shape: Vec<usize>,
    /// Whether the first axis runs fastest in memory.
    column_major: bool,
    content: Content,
}

enum Content {
    Numbers(Values<'static>),
    Texts(Vec<String>),
    /// Something that is neither samples nor labels, such as "a struct".
    Other(&'static str),
}

impl ArrayFile {
    pub fn read(input: ArrayInput) -> Result<Self> {
        let (format, matlab, arrays) = match input {
            ArrayInput::Mat4(stream) => ("MATLAB v4", true, mat4::read(stream)?),
            ArrayInput::Mat5(stream) => ("MATLAB v5", true, mat5::read(stream)?),
            ArrayInput::Mat73(bytes) => ("MATLAB v7.3", true, mat73::read(bytes)?),
            ArrayInput::Npy(mut stream) => ("NumPy", false, vec![numpy::read_npy(&mut stream)?]),
            ArrayInput::Npz(archive) => ("NumPy archive", false, numpy::read_npz(archive)?),
            ArrayInput::Idx(stream) => ("IDX", false, vec![idx::read(stream)?]),
        };
        Ok(Self { format, matlab, arrays })
    }

    /// Takes out the array of this name, in this letter case if there is one, or else in any.
    pub fn take(&mut self, name: &str) -> Result<Array> {
        let names = || self.arrays.iter().map(|array| &array.name);
        let exact = names().position(|own| own == name);
        match exact.or_else(|| names().position(|own| own.eq_ignore_ascii_case(name))) {
            Some(index) => Ok(self.arrays.remove(index)),
            None => bail!("there is no variable {}. It holds {}.", quoted(name), self.contents()),
        }
    }

    fn contents(&self) -> String {
        if self.arrays.is_empty() { "nothing else".into() } else { listed(&self.arrays) }
    }
}

impl Array {
    /// A nameless list of texts.
    fn texts(texts: Vec<String>) -> Self {
        Self::column_major(vec![texts.len()], Content::Texts(texts))
    }

    /// A nameless array of a kind that is not read.
    fn other(kind: &'static str) -> Self {
        Self::column_major(Vec::new(), Content::Other(kind))
    }

    fn column_major(shape: Vec<usize>, content: Content) -> Self {
        Self { name: String::new(), shape, column_major: true, content }
    }

    fn named(self, name: impl Into<String>) -> Self {
        Self { name: name.into(), ..self }
    }

    fn len(&self) -> usize {
        self.shape.iter().fold(1, |count, &length| count.saturating_mul(length))
    }

    /// Whether at most one axis is longer than 1.
    fn is_list(&self) -> bool {
        self.shape.iter().filter(|&&length| length > 1).count() <= 1
    }

    fn into_numbers(self) -> Result<Values<'static>> {
        match self.content {
            Content::Numbers(values) => Ok(values),
            _ => bail!("{self} is not an array of real numbers."),
        }
    }

    pub fn into_doubles(self) -> Result<Vec<f64>> {
        self.into_numbers().map(numbers::into_doubles)
    }

    fn into_labels(self) -> Result<Labels> {
        ensure!(
            self.is_list() && !matches!(self.content, Content::Other(_)),
            "{self} is not a list of labels. Save one number or text for each sample, or pass \
             --label-column none."
        );
        let labels = match self.content {
            Content::Texts(texts) => texts.iter().map(|text| label::from_text(text)).collect(),
            // By way of text, since 0.1 in single precision is not 0.1 in double.
            Content::Numbers(Values::F32(numbers)) => (numbers.iter())
                .map(|number| label::from_number(number.to_string().parse().ok()?))
                .collect(),
            _ => {
                let numbers = self.into_doubles()?;
                ensure!(
                    !numbers.iter().any(|n| n.is_finite() && n.abs() >= label::LARGEST_EXACT),
                    "some labels are numbers too large to tell apart. Save them as text."
                );
                numbers.into_iter().map(label::from_number).collect()
            }
        };
        Ok(labels)
    }

    /// The text of one cell of a MATLAB cell array.
    fn into_text(self) -> Option<String> {
        let single = self.len() <= 1;
        let label = single.then(|| self.into_labels().ok())??.pop();
        Some(label.flatten().unwrap_or_default())
    }
}

impl std::fmt::Display for Array {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let name = if self.name.is_empty() { "the array".into() } else { quoted(&self.name) };
        let shape: Vec<String> = self.shape.iter().map(usize::to_string).collect();
        match self.content {
            Content::Numbers(_) => write!(f, "{name} ({})", shape.join("x")),
            Content::Texts(_) => write!(f, "{name} (text)"),
            Content::Other(kind) => write!(f, "{name} ({kind})"),
        }
    }
}

/// Names a variable as the place of an error.
fn in_variable(name: &str) -> impl Fn(Error) -> Error {
    move |error| error.at(format!("variable {}", quoted(name)))
}

/// The rows of a MATLAB matrix of characters, which is stored column after column. MATLAB counts
/// UTF-16 units as characters, and SciPy counts code points.
fn character_rows(units: &[f64], rows: usize) -> Array {
    let row = |row: usize| {
        let mut text = Vec::new();
        for &unit in units[row..].iter().step_by(rows) {
            match char::from_u32(unit as u32) {
                Some(character) => text.extend_from_slice(character.encode_utf16(&mut [0; 2])),
                None => text.push(unit as u16),
            }
        }
        String::from_utf16_lossy(&text)
    };
    Array::texts((0..rows.min(units.len())).map(row).collect())
}

/// A MATLAB cell array, which is of use if it is a list with one text or number in each cell.
fn cell_list(shape: Vec<usize>, cells: Option<Vec<String>>) -> Array {
    match cells {
        Some(texts) => Array::column_major(shape, Content::Texts(texts)),
        None => Array::other("a cell array of more than texts"),
    }
}
