//! Prints a module as `opt -S` does, down to its numbering, so that the two outputs can be compared as text.
//!
//! `numbering` walks the module once and numbers what the text refers to. After that `pieces` has each run of
//! blocks and of metadata formatted on its own, in parallel.

mod attributes;
mod constants;
mod function;
mod globals;
mod instruction;
mod labels;
mod locals;
mod metadata;
mod numbering;
mod pieces;
mod writer;

use std::io;

pub use function::FunctionPrinter;
pub use labels::Labels;
use numbering::Numbering;
use writer::Writer;
pub(crate) use writer::spellings;

use crate::{Context, GlobalId, Module, TypeId};

/// A module, numbered for printing. Making one walks the whole module, so keep it to print several parts.
pub struct Printer<'a> {
    module: &'a Module,
    numbering: Numbering,
}

impl<'a> Printer<'a> {
    /// Numbers a module.
    pub fn new(module: &'a Module) -> Self {
        Self { module, numbering: Numbering::of(module) }
    }

    fn writer(&self) -> Writer<'_> {
        Writer::new(self.module, Some(self))
    }

    /// A printer for one function and its parts.
    pub fn function(&self, function: GlobalId) -> FunctionPrinter<'_> {
        FunctionPrinter::new(self, function)
    }

    /// Writes the whole module, in large writes.
    ///
    /// # Errors
    /// Those of `out`.
    pub fn write(&self, out: &mut dyn io::Write) -> io::Result<()> {
        pieces::write(self, out)
    }
}

impl Module {
    /// The module as text. It is all ASCII, since other bytes are escaped.
    pub fn to_text(&self) -> String {
        let mut text = Vec::new();
        Printer::new(self).write(&mut text).expect("a vector takes any bytes");
        writer::into_string(text)
    }
}

impl Context {
    /// A type as IR text spells it, cut short if it is too long for a message.
    pub fn spell_type(&self, ty: TypeId) -> String {
        const MAX_BYTES: usize = 200;
        let mut writer = Writer::new(self, None);
        writer.ty(ty);
        if writer.out.len() > MAX_BYTES {
            writer.out.splice(MAX_BYTES.., *b"...");
        }
        writer::into_string(writer.out)
    }
}
