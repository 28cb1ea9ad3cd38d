use std::fmt::{self, Display};
use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};

/// Why a file could not be read or written: the file, the place in it, the cause and the way out.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Error {
    path: Option<PathBuf>,
    place: Option<String>,
    message: String,
}

/// The result of reading or writing.
pub type Result<T> = std::result::Result<T, Error>;

impl Error {
    /// An error that reads `path: message`.
    pub fn new(path: &Path, message: impl Display) -> Self {
        Self::because(message).in_file(path)
    }

    /// An error from code that does not know which file it is reading.
    pub(crate) fn because(message: impl Display) -> Self {
        Self { path: None, place: None, message: message.to_string() }
    }

    /// An error for a file that breaks the rules of its format.
    pub(crate) fn damaged(cause: impl Display) -> Self {
        Self::because(format!("the file is damaged ({cause}). Save or download it again."))
    }

    /// Names the place, such as a row, unless a closer one is known.
    pub(crate) fn at(mut self, place: impl Display) -> Self {
        self.place.get_or_insert_with(|| place.to_string());
        self
    }

    /// Names the file, unless a closer one is known, such as one photo of a folder.
    pub(crate) fn in_file(mut self, path: &Path) -> Self {
        self.path.get_or_insert_with(|| path.to_owned());
        self
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(path) = &self.path {
            write!(f, "{}{}", path.display(), if self.place.is_some() { ", " } else { ": " })?;
        }
        if let Some(place) = &self.place {
            write!(f, "{place}: ")?;
        }
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::UnexpectedEof => Self::damaged("it ends too early"),
            io::ErrorKind::InvalidData | io::ErrorKind::InvalidInput => Self::damaged(error),
            _ => Self::because(error),
        }
    }
}

impl From<nearfar::Error> for Error {
    fn from(error: nearfar::Error) -> Self {
        Self::because(error)
    }
}

/// Runs a reader of `path` and names the file in its errors. Some libraries panic on a damaged
/// file, so a panic becomes an error too.
pub(crate) fn reading<T>(path: &Path, read: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(read))
        .unwrap_or_else(|_| Err(Error::damaged("its decoder gave up")))
        .map_err(|error| error.in_file(path))
}

/// Returns an error with a formatted message.
macro_rules! bail {
    ($($message:tt)+) => { return Err($crate::Error::because(format!($($message)+))) };
}

/// Returns an error with a formatted message unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $($message:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            $crate::error::bail!($($message)+);
        }
    };
}

/// Reports the file as damaged unless the condition holds.
macro_rules! intact {
    ($condition:expr, $($cause:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::Error::damaged(format!($($cause)+)));
        }
    };
}
pub(crate) use {bail, ensure, intact};
