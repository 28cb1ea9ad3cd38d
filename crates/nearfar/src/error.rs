/// Why a call failed. Each message names the place, the cause and, where there is one, the way out.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum Error {
    /// A recipe or an option is wrong, whatever the data.
    #[error("{0}")]
    Usage(String),
    /// The data cannot support what was asked.
    #[error("{0}")]
    Data(String),
    /// A [`Monitor`](crate::Monitor) asked the work to stop.
    #[error("interrupted")]
    Cancelled,
}

/// The result of any call that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    /// Puts the place, such as a stage's name, in front of the message.
    pub(crate) fn within(self, place: &str) -> Self {
        match self {
            Self::Usage(message) => Self::Usage(format!("{place}: {message}")),
            Self::Data(message) => Self::Data(format!("{place}: {message}")),
            Self::Cancelled => Self::Cancelled,
        }
    }
}

/// Returns an error of the given kind unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $kind:ident, $($message:tt)+) => {{
        let holds: bool = $condition;
        if !holds {
            return Err($crate::Error::$kind(format!($($message)+)));
        }
    }};
}
pub(crate) use ensure;
