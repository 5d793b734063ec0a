//! Something wrong with a module, and where its text has it.

/// A message about the input, with the place that it is about.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Fault {
    /// What is wrong, in the user's terms.
    pub message: String,
    /// A byte offset into the source. What a pass made has none.
    pub offset: Option<u32>,
}

impl Fault {
    /// A fault at a byte offset.
    pub fn at(offset: impl Into<Option<u32>>, message: impl Into<String>) -> Self {
        Self { message: message.into(), offset: offset.into() }
    }
}
