//! The names and numbers of one function's values.

use std::hash::BuildHasher;
use std::ops::Range;

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

use super::writer::{push_name, push_number};
use crate::{BlockId, Body, Context, InstId, TypeId, Value};

/// Each value as it is printed, less the `%`.
#[derive(Default)]
pub(super) struct Locals {
    text: Vec<u8>,
    /// For parameters, then blocks, then instructions.
    spans: Vec<Range<u32>>,
    first_block: usize,
    first_inst: usize,
}

impl Locals {
    pub(super) fn of(context: &Context, body: &Body) -> Self {
        let first_block = body.params().len();
        let first_inst = first_block + body.block_bound();
        let spans = vec![0..0; first_inst + body.inst_bound()];
        let mut locals = Self { text: Vec::with_capacity(spans.len() * 4), spans, first_block, first_inst };
        let mut namer = Namer { context, body, taken: HashTable::new(), name: Vec::new() };

        // Of the values that share a name, the oldest keeps it.
        let blocks = (0..body.block_bound()).map(BlockId::at).filter(|block| body.is_placed(*block));
        let insts = (0..body.inst_bound()).map(InstId::at).filter(|inst| body.block_of(*inst).is_some());
        for value in body.params().chain(blocks.map(Value::from)).chain(insts.map(Value::from)) {
            if !body.name(value).text.is_empty() {
                namer.try_claim(&mut locals, value, None);
            }
        }

        let (mut next_number, mut last_suffix) = (0u32, 0);
        let mut finish = |value: Value| {
            let (index, start) = (locals.index(value), locals.text.len() as u32);
            if body.name(value).text.is_empty() {
                push_number(&mut locals.text, next_number);
                locals.spans[index] = start..locals.text.len() as u32;
                next_number += 1;
            }
            while locals.spans[index].is_empty() {
                last_suffix += 1;
                namer.try_claim(&mut locals, value, Some(last_suffix));
            }
        };
        body.params().for_each(&mut finish);
        for block in body.blocks() {
            finish(block.into());
            body.insts(block).filter(|inst| body[*inst].ty != TypeId::VOID).for_each(|inst| finish(inst.into()));
        }
        locals
    }

    #[inline]
    fn index(&self, value: Value) -> usize {
        match value {
            Value::Param(index) => index as usize,
            Value::Block(block) => self.first_block + block.index(),
            Value::Inst(inst) => self.first_inst + inst.index(),
            _ => usize::MAX,
        }
    }

    #[inline]
    fn slice(&self, span: &Range<u32>) -> &[u8] {
        &self.text[span.start as usize..span.end as usize]
    }

    /// A value that is not in the function has none, and gets one that cannot be read back.
    #[inline]
    pub(super) fn name(&self, value: Value) -> &[u8] {
        self.spans.get(self.index(value)).filter(|span| !span.is_empty()).map_or(b"<erased>", |span| self.slice(span))
    }
}

struct Namer<'a> {
    context: &'a Context,
    body: &'a Body,
    taken: HashTable<Range<u32>>,
    name: Vec<u8>,
}

impl Namer<'_> {
    /// Gives a value its name with `suffix` appended, unless another has that.
    fn try_claim(&mut self, locals: &mut Locals, value: Value, suffix: Option<u32>) {
        /// LLVM cuts longer names as it reads them, and then finds them equal.
        const MAX_BYTES: usize = 1000;
        let name = self.body.name(value);
        self.name.clear();
        self.name.extend_from_slice(self.context.text(name.text));
        if name.inlinings > 0 {
            (0..name.inlinings.min(MAX_BYTES as u32)).for_each(|_| self.name.extend_from_slice(b".i"));
            self.name.truncate(MAX_BYTES);
        }
        suffix.into_iter().for_each(|suffix| push_number(&mut self.name, suffix));

        let start = locals.text.len();
        push_name(&mut locals.text, &self.name);
        let span = start as u32..locals.text.len() as u32;
        let hash = |span: &Range<u32>| FxBuildHasher.hash_one(locals.slice(span));
        if self.taken.find(hash(&span), |other| locals.slice(other) == locals.slice(&span)).is_some() {
            locals.text.truncate(start);
        } else {
            self.taken.insert_unique(hash(&span), span.clone(), hash);
            let index = locals.index(value);
            locals.spans[index] = span;
        }
    }
}
