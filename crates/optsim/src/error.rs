//! Why a run failed.

use std::io;
use std::path::{Path, PathBuf};

use optsim_lab::{Answer, harmless};

use crate::Diagnostic;

/// Why a run failed. It displays as the command line prints it.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The flags or the pipeline are wrong.
    #[error("optsim: error: {}", harmless(.0))]
    Usage(String),
    /// The IR or a profile is wrong.
    #[error(transparent)]
    Input(#[from] Diagnostic),
    /// A pass refused the module.
    #[error("optsim: error: {}", harmless(.0))]
    Pass(String),
    /// `optsim doctor --strict` found that the profile does not fit. This is its answer.
    #[error("optsim: error: the profile does not fit")]
    Misfit(Answer<String>),
    /// A file could not be read.
    #[error("optsim: error: cannot read '{}': {cause}", harmless(path.to_string_lossy()))]
    Read {
        /// The file.
        path: PathBuf,
        /// The reason.
        cause: io::Error,
    },
    /// A file could not be written.
    #[error("optsim: error: cannot write '{}': {cause}", harmless(path.to_string_lossy()))]
    Write {
        /// The file.
        path: PathBuf,
        /// The reason.
        cause: io::Error,
    },
}

impl Error {
    /// The command line's exit code: 2 for bad usage, and otherwise 1.
    pub fn exit_code(&self) -> u8 {
        if matches!(self, Self::Usage(_)) { 2 } else { 1 }
    }

    pub(crate) fn writing(path: &Path) -> impl FnOnce(io::Error) -> Self {
        |cause| Self::Write { path: path.to_owned(), cause }
    }
}

impl From<optsim_pipeline::Error> for Error {
    fn from(error: optsim_pipeline::Error) -> Self {
        use optsim_pipeline::Error as Pipeline;
        match error {
            Pipeline::Usage(message) => Self::Usage(message),
            Pipeline::Pass(message) => Self::Pass(message),
            Pipeline::Unreadable { path, source } => Self::Read { path, cause: source },
            Pipeline::Profile { path, bytes, source } => {
                Diagnostic::of_profile(&path.to_string_lossy(), &bytes, source).into()
            }
        }
    }
}
