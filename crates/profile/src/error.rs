//! Why a profile could not be read, and where.

use std::fmt;

/// A fault in a profile. It displays as the message after its position; the caller knows the file's name.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{position}{message}")]
pub struct ProfileError {
    /// Where the fault is.
    pub position: Position,
    /// What is wrong, and what to do about it when that is known.
    pub message: String,
}

/// A place in a profile.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Position {
    /// The file as a whole.
    File,
    /// A place in a text file.
    Text {
        /// Counted from 1.
        line: usize,
        /// In bytes, counted from 1.
        column: usize,
    },
    /// A byte offset in a binary file.
    Offset(usize),
}

impl ProfileError {
    /// A fault of the file as a whole.
    pub fn of_file(message: impl Into<String>) -> Self {
        Self { position: Position::File, message: message.into() }
    }

    /// A fault at a line and column of a text file.
    pub fn at_text(line: usize, column: usize, message: impl Into<String>) -> Self {
        Self { position: Position::Text { line, column }, message: message.into() }
    }

    /// A fault at a byte offset of a binary file.
    pub(crate) fn at_offset(offset: usize, message: impl Into<String>) -> Self {
        Self { position: Position::Offset(offset), message: message.into() }
    }
}

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::File => Ok(()),
            Self::Text { line, column } => write!(f, "line {line}, column {column}: "),
            Self::Offset(offset) => write!(f, "offset {offset}: "),
        }
    }
}
