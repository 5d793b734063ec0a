//! The labels of one function's blocks, for analyses that print. They need no numbering of the whole module.

use bstr::BStr;

use super::locals::Locals;
use crate::{BlockId, Body, Context};

/// Each block's name or number, as the function's text has it.
pub struct Labels(Locals);

impl Labels {
    /// The labels of a body.
    pub fn of(context: &Context, body: &Body) -> Self {
        Self(Locals::of(context, body))
    }

    /// A block's label, without the `%`.
    pub fn get(&self, block: BlockId) -> &BStr {
        BStr::new(self.0.name(block.into()))
    }
}
