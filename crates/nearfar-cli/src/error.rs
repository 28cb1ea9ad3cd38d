use std::fmt::{self, Display};

/// Why a command failed.
#[derive(Debug)]
pub enum Error {
    /// The call was wrong, whatever the data.
    Usage(String),
    /// Anything else.
    Failed(String),
}

/// The result of a command.
pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    pub(crate) fn failed(cause: impl Display) -> Self {
        Self::Failed(cause.to_string())
    }

    pub(crate) fn exit_status(&self) -> u8 {
        if matches!(self, Self::Usage(_)) { 2 } else { 1 }
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Self::Usage(message) | Self::Failed(message)) = self;
        f.write_str(message)
    }
}

impl std::error::Error for Error {}

impl From<nearfar::Error> for Error {
    fn from(error: nearfar::Error) -> Self {
        match error {
            nearfar::Error::Usage(message) => Self::Usage(message),
            other => Self::failed(other),
        }
    }
}

impl From<nearfar_io::Error> for Error {
    fn from(error: nearfar_io::Error) -> Self {
        Self::failed(error)
    }
}

/// Names the file that a fault in the data lies in.
pub(crate) trait InFile<T> {
    fn in_file(self, path: &std::path::Path) -> Result<T>;
}

impl<T> InFile<T> for nearfar::Result<T> {
    fn in_file(self, path: &std::path::Path) -> Result<T> {
        self.map_err(|error| match error {
            nearfar::Error::Data(message) => nearfar_io::Error::new(path, message).into(),
            other => other.into(),
        })
    }
}
