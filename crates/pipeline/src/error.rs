//! Why a pipeline could not be made or run.

use std::io;
use std::path::PathBuf;

use optsim_inline::Halt;
use optsim_profile::ProfileError;
use optsim_transform::Overgrown;

/// Why a pipeline could not be made or run.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The flags or the pipeline's text are wrong.
    #[error("{0}")]
    Usage(String),
    /// A profile's file could not be read.
    #[error("cannot read '{}': {source}", path.display())]
    Unreadable {
        /// The file.
        path: PathBuf,
        /// The reason.
        source: io::Error,
    },
    /// A profile's content is wrong.
    #[error("{}: {source}", path.display())]
    Profile {
        /// The file.
        path: PathBuf,
        /// Its content, from which the faulty line can be shown.
        bytes: Vec<u8>,
        /// The fault.
        source: ProfileError,
    },
    /// A pass refused the module.
    #[error("{0}")]
    Pass(String),
}

impl Error {
    pub(crate) fn usage(message: impl Into<String>) -> Self {
        Self::Usage(message.into())
    }
}

impl From<Overgrown> for Error {
    fn from(overgrown: Overgrown) -> Self {
        Self::Pass(overgrown.to_string())
    }
}

impl From<Halt> for Error {
    fn from(halt: Halt) -> Self {
        match halt {
            Halt::Overgrown(overgrown) => overgrown.into(),
            Halt::Heuristic(error) => error.downcast().map_or_else(|other| Self::Pass(other.to_string()), |own| *own),
        }
    }
}
