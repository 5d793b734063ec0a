//! The blocks of a function, and its parts on their own for the passes that print them.

use std::iter::successors;

use super::Printer;
use super::instruction::BodyWriter;
use super::locals::Locals;
use super::writer::into_string;
use crate::{BlockId, GlobalId, InstId, Value};

/// The column of the comment that lists a block's predecessors.
const PREDECESSORS_COLUMN: usize = 50;

/// Part of a function's text: from a block, or else from the header, up to a block, or else to the end.
#[derive(Clone, Copy, Default)]
pub(super) struct Stretch {
    pub(super) first: Option<BlockId>,
    pub(super) end: Option<BlockId>,
}

/// Prints one function, with the names and numbers that it has in the whole module's text.
pub struct FunctionPrinter<'a> {
    printer: &'a Printer<'a>,
    function: GlobalId,
    locals: Locals,
}

impl<'a> FunctionPrinter<'a> {
    pub(super) fn new(printer: &'a Printer<'a>, function: GlobalId) -> Self {
        let locals = printer.module.body(function).map(|body| Locals::of(printer.module, body)).unwrap_or_default();
        Self { printer, function, locals }
    }

    fn body_writer(&self) -> Option<BodyWriter<'_>> {
        let body = self.printer.module.body(self.function)?;
        let is_variadic = self.printer.module.signature(self.printer.module.global(self.function).value_type).variadic;
        Some(BodyWriter { out: self.printer.writer(), body, locals: &self.locals, is_variadic })
    }

    fn part(&self, write: impl FnOnce(&mut BodyWriter)) -> String {
        self.body_writer().map_or_else(String::new, |mut writer| {
            write(&mut writer);
            into_string(writer.out.out)
        })
    }

    /// An instruction, with its indent and without a line end.
    pub fn inst(&self, inst: InstId) -> String {
        self.part(|writer| writer.inst(inst))
    }

    /// An operand without its type, such as `%entry` or `7`.
    pub fn value(&self, value: impl Into<Value>) -> String {
        self.part(|writer| _ = writer.value(value.into()))
    }

    /// Appends the whole function. `annotate` may add lines before each instruction.
    pub fn write(&self, out: &mut Vec<u8>, annotate: impl FnMut(InstId, &mut Vec<u8>)) {
        self.write_stretch(out, Stretch::default(), annotate);
    }

    pub(super) fn write_stretch(
        &self,
        out: &mut Vec<u8>,
        Stretch { first, end }: Stretch,
        mut annotate: impl FnMut(InstId, &mut Vec<u8>),
    ) {
        if first.is_none() {
            let mut header = self.printer.writer();
            header.out = std::mem::take(out);
            header.function_header(self.function, &self.locals);
            *out = header.out;
        }
        let Some(mut writer) = self.body_writer() else { return out.push(b'\n') };
        let body = writer.body;
        writer.out.out = std::mem::take(out);
        writer.out.put_if(first.is_none(), " {");
        let blocks = successors(first.or(Some(body.entry())), |block| body.next_block(*block));
        for block in blocks.take_while(|block| Some(*block) != end) {
            writer.label(block);
            for inst in body.insts(block) {
                body.debug_records(inst).for_each(|record| writer.debug_record(record));
                annotate(inst, &mut writer.out.out);
                writer.inst(inst);
                writer.out.put("\n");
            }
        }
        writer.out.put_if(end.is_none(), "}\n");
        *out = writer.out.out;
    }
}

impl BodyWriter<'_> {
    fn label(&mut self, block: BlockId) {
        let (body, locals) = (self.body, self.locals);
        let (name, is_entry) = (locals.name(block.into()), block == body.entry());
        if !is_entry || !body.name(block).text.is_empty() {
            self.out.put("\n").put(name).put(":");
        }
        if !is_entry {
            let padding = PREDECESSORS_COLUMN.saturating_sub(name.len() + 1).max(1);
            self.out.put(&[b' '; PREDECESSORS_COLUMN][..padding]);
            self.out.put(if body.is_used(block) { "; preds = " } else { "; No predecessors!" });
            self.out.list(", ", body.predecessors(block), |out, from| out.put("%").put(locals.name(from.into())));
        }
        self.out.put("\n");
    }
}
