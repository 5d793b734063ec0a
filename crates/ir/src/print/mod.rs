//! Prints a module as `opt -S` does, down to its numbering, so that the two outputs can be compared as text.
//!
//! `numbering` walks the module once and numbers what the text refers to. After that each function and each run of
//! metadata is formatted on its own, in parallel.

mod attributes;
mod constants;
mod function;
mod globals;
mod instruction;
mod labels;
mod locals;
mod metadata;
mod numbering;
mod writer;

use std::io;
use std::ops::Range;

pub use function::FunctionPrinter;
pub use labels::Labels;
use numbering::Numbering;
use writer::Writer;
pub(crate) use writer::spellings;

use crate::{Context, GlobalId, Module, TypeId, parallel_map};

/// About how many instructions, or twice as many nodes, make one piece of work.
const PIECE_SIZE: usize = 2048;
/// How many pieces are formatted between writes. It bounds the text that is held in memory.
const PIECES_PER_WRITE: usize = 16;

enum Piece {
    Preamble,
    Functions(Vec<GlobalId>),
    AttributesAndNamedMetadata,
    Nodes(Range<usize>),
    Summary,
}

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

    fn pieces(&self) -> Vec<Piece> {
        let mut pieces = vec![Piece::Preamble];
        let (mut functions, mut size) = (Vec::new(), 0);
        for function in self.module.functions() {
            functions.push(function);
            size += 4 + self.module.body(function).map_or(0, |body| body.inst_count());
            if size >= PIECE_SIZE {
                pieces.push(Piece::Functions(std::mem::take(&mut functions)));
                size = 0;
            }
        }
        pieces.extend([Piece::Functions(functions), Piece::AttributesAndNamedMetadata]);
        let nodes = self.numbering.nodes.len();
        pieces.extend((0..nodes).step_by(PIECE_SIZE).map(|start| Piece::Nodes(start..nodes.min(start + PIECE_SIZE))));
        pieces.push(Piece::Summary);
        pieces
    }

    fn format(&self, piece: Piece) -> Vec<u8> {
        let mut writer = self.writer();
        match piece {
            Piece::Preamble => writer.preamble(),
            Piece::Functions(functions) => {
                for function in functions {
                    writer.put("\n");
                    self.function(function).write(&mut writer.out, |_, _| {});
                }
            }
            Piece::AttributesAndNamedMetadata => {
                writer.attribute_groups();
                writer.named_metadata();
            }
            Piece::Nodes(slots) => writer.numbered_nodes(slots),
            Piece::Summary => writer.summary(),
        }
        writer.out
    }

    /// Writes the whole module, in a few large writes.
    ///
    /// # Errors
    /// Those of `out`.
    pub fn write(&self, out: &mut dyn io::Write) -> io::Result<()> {
        let pieces = self.pieces();
        if pieces.len() <= 6 {
            return out.write_all(&parallel_map(false, pieces, |piece| self.format(piece)).concat());
        }
        let mut pieces = pieces.into_iter().peekable();
        let mut formatted: Vec<Vec<u8>> = Vec::new();
        while pieces.peek().is_some() || !formatted.is_empty() {
            let (ready, next) = (std::mem::take(&mut formatted), pieces.by_ref().take(PIECES_PER_WRITE).collect());
            rayon::in_place_scope(|scope| {
                scope.spawn(|_| formatted = parallel_map(true, next, |piece| self.format(piece)));
                ready.iter().try_for_each(|text| out.write_all(text))
            })?;
        }
        Ok(())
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
