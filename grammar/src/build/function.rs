//! The names, blocks and statements of a body.
//!
//! A value that is used before its definition gets a stand-in instruction, which the definition then replaces.

use std::collections::hash_map::Entry;

use indexmap::IndexMap;
use optsim_ir::{
    Attachment, AttrSet, BlockId, Body, DebugRecord, Inst, InstId, KnownAttachment, Name, Op, Text, TypeId, Value,
};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::{Builder, Built, GroupUse, fail};
use crate::token::{Form, Ident};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum LocalKey<'a> {
    Number(u32),
    Name(&'a [u8]),
}

impl std::fmt::Display for LocalKey<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Number(number) => write!(f, "`%{number}`"),
            Self::Name(name) => write!(f, "`%{}`", crate::expected::excerpt(name)),
        }
    }
}

#[derive(Clone, Copy)]
struct Local {
    value: Value,
    /// Where it was first used, for as long as it has no definition.
    awaited_at: Option<u32>,
}

#[derive(Default)]
pub(super) struct FunctionState<'a> {
    pub(super) body: Body,
    /// Where each parameter of the prototype stands, and its name.
    pub(super) params: Vec<(u32, Option<Ident>)>,
    locals: FxHashMap<LocalKey<'a>, Local>,
    awaited: usize,
    next_number: u32,
    /// The block that has no terminator yet.
    open_block: Option<BlockId>,
    /// The records that wait for the instruction after them.
    pub(super) records: Vec<DebugRecord>,
    pub(super) groups: Vec<GroupUse>,
    pub(super) numbered_blocks: Vec<(u32, BlockId)>,
}

impl<'a> Builder<'a> {
    pub(crate) fn push_parameter(&mut self, ty: TypeId, attrs: AttrSet, at: u32, name: Option<Ident>) -> u32 {
        self.param_attrs.push(attrs);
        self.function.params.push((at, name));
        self.push_type(ty)
    }

    pub(super) fn start_body(&mut self, signature: TypeId) -> Built {
        let state = &mut self.function;
        state.body.clear();
        state.locals.clear();
        // Clearing takes time in proportion to the room, so one huge function would slow all after it.
        state.locals.shrink_to(1 << 10);
        state.numbered_blocks.clear();
        state.next_number = 0;
        for (index, ty) in self.context.signature(signature).params.iter().enumerate() {
            let (at, name) = self.function.params[index];
            let (key, name) = self.new_key(at, name)?;
            let param = self.function.body.add_param(*ty, name);
            self.define_local(at, key, param)?;
        }
        self.function.params.clear();
        Ok(())
    }

    pub(super) fn check_body(&self, end: u32) -> Built {
        let state = &self.function;
        if state.open_block.is_some() || !state.records.is_empty() {
            return fail(end, "the last block needs a terminator, such as `ret` or `br`");
        }
        if state.body.block_count() == 0 {
            return fail(end, "a function's body needs at least one block");
        }
        if state.awaited == 0 {
            return Ok(());
        }
        let awaited = state.locals.iter().filter_map(|(key, local)| Some((local.awaited_at?, key, local.value)));
        awaited.min_by_key(|(at, ..)| *at).map_or(Ok(()), |(at, key, value)| {
            let what = if value.as_block().is_some() { "label" } else { "value" };
            fail(at, format!("the {what} {key} is not defined in this function"))
        })
    }

    #[inline]
    fn key(&self, name: Ident) -> Built<LocalKey<'a>> {
        let written = name.span.of(self.source());
        Ok(match name.form {
            Form::Number => LocalKey::Number(crate::lexer::number(written, name.span)?),
            Form::Plain => LocalKey::Name(written),
            Form::Escaped => LocalKey::Name(self.context.symbol_text(self.symbol(name))),
        })
    }

    /// The key of a definition. One without a name takes the next number.
    #[inline]
    fn new_key(&mut self, at: u32, name: Option<Ident>) -> Built<(LocalKey<'a>, Name)> {
        let next = self.function.next_number;
        let name = name.filter(|name| name.span.start < name.span.end);
        let key = name.map_or(Ok(LocalKey::Number(next)), |name| self.key(name))?;
        let mut text = Text::EMPTY;
        match key {
            LocalKey::Number(number) if number < next => {
                return fail(at, format!("numbered values count up, and the next free number here is `%{next}`"));
            }
            LocalKey::Number(number) => self.function.next_number = number + 1,
            LocalKey::Name(name) => text = self.strings.pack(name),
        }
        Ok((key, Name::new(text)))
    }

    /// The value that a use of `name` with the type `ty` refers to.
    #[inline]
    pub(super) fn local(&mut self, ty: TypeId, at: u32, name: Ident) -> Built<Value> {
        let key = self.key(name)?;
        let FunctionState { body, locals, awaited, .. } = &mut self.function;
        let local = locals.entry(key).or_insert_with(|| {
            *awaited += 1;
            let value = if ty == TypeId::LABEL {
                body.create_block(Name::default()).into()
            } else {
                body.push_source_offset(at);
                body.create_inst(Inst::new(Op::Unreachable, ty), &[]).into()
            };
            Local { value, awaited_at: Some(at) }
        });
        let (value, actual) = (local.value, body.type_of(self.context, local.value));
        if actual == ty { Ok(value) } else { self.wrong_type(at, key, actual, ty) }
    }

    #[cold]
    fn wrong_type<T>(&self, at: u32, key: LocalKey, actual: TypeId, used: TypeId) -> Built<T> {
        fail(at, format!("{key} has the type `{}`, but is used here as `{}`", self.spell(actual), self.spell(used)))
    }

    #[inline]
    fn define_local(&mut self, at: u32, key: LocalKey<'a>, value: Value) -> Built {
        let FunctionState { body, locals, awaited, .. } = &mut self.function;
        let defined = Local { value, awaited_at: None };
        let earlier = match locals.entry(key) {
            Entry::Occupied(mut entry) => entry.insert(defined),
            Entry::Vacant(entry) => {
                entry.insert(defined);
                return Ok(());
            }
        };
        let Some(used_at) = earlier.awaited_at else { return fail(at, format!("{key} is defined twice")) };
        let (actual, used) = (body.type_of(self.context, value), body.type_of(self.context, earlier.value));
        if actual != used {
            return self.wrong_type(used_at, key, actual, used);
        }
        *awaited -= 1;
        body.replace_all_uses(earlier.value, value);
        Ok(())
    }

    pub(crate) fn label(&mut self, at: u32, name: Ident) -> Built {
        if self.function.open_block.is_some() {
            return fail(at, "the block before this label needs a terminator, such as `ret` or `br`");
        }
        self.open_block(at, Some(name)).map(drop)
    }

    fn open_block(&mut self, at: u32, label: Option<Ident>) -> Built<BlockId> {
        let (key, name) = self.new_key(at, label)?;
        let state = &mut self.function;
        let awaited = state.locals.get(&key).and_then(|local| local.awaited_at.and(local.value.as_block()));
        let block = awaited.unwrap_or_else(|| state.body.create_block(name));
        self.define_local(at, key, block.into())?;
        let state = &mut self.function;
        state.body.set_name(block, name);
        state.body.place_block(block, None);
        if let LocalKey::Number(number) = key {
            state.numbered_blocks.push((number, block));
        }
        Ok(*state.open_block.insert(block))
    }

    /// Appends the instruction whose parts the builder has gathered.
    pub(crate) fn finish_instruction(&mut self, at: u32, name: Option<Ident>) -> Built {
        let block = match self.function.open_block {
            Some(block) => block,
            None => self.open_block(at, None)?,
        };
        let mut inst = self.inst.finished.take().expect("an instruction came first");
        let is_location = |attachment: &mut Attachment| attachment.kind == KnownAttachment::Dbg.into();
        inst.location = self.attachments.extract_if(.., is_location).last().map(|attachment| attachment.node);
        if self.inst.intrinsic.is_none() || self.finish_intrinsic_call(&mut inst) {
            let id = self.append(block, inst, at)?;
            match (inst.ty, name) {
                (TypeId::VOID, None) => {}
                (TypeId::VOID, Some(_)) => {
                    return fail(at, "this instruction gives no value, so it cannot have a name");
                }
                _ => {
                    let (key, name) = self.new_key(at, name)?;
                    self.function.body.set_name(id, name);
                    self.define_local(at, key, id.into())?;
                }
            }
        }
        self.inst.operands.clear();
        self.attachments.clear();
        self.groups.clear();
        Ok(())
    }

    #[inline]
    fn append(&mut self, block: BlockId, inst: Inst, at: u32) -> Built<InstId> {
        if self.inst.arg_list.is_some() {
            return fail(at, "a `DIArgList` may stand only in a debug record");
        }
        let state = &mut self.function;
        state.body.push_source_offset(at);
        let id = state.body.append_inst(block, inst, &self.inst.operands);
        if self.attachments.len() > 1 {
            // Of two attachments of one kind, the later stands.
            let by_kind: IndexMap<_, _, FxBuildHasher> =
                self.attachments.drain(..).map(|each| (each.kind, each)).collect();
            self.attachments.extend(by_kind.into_values());
        }
        state.body.set_attachments(id, &self.attachments);
        state.records.drain(..).for_each(|record| state.body.push_debug_record(id, record));
        state.groups.extend(self.groups.iter().map(|&(offset, number)| GroupUse { call: Some(id), number, offset }));
        if inst.op.is_terminator() {
            state.open_block = None;
        }
        Ok(id)
    }

    pub(crate) fn push_use_place(&mut self, place: u32) {
        self.use_places.push(place);
    }

    /// The order of a block's uses is the order of its predecessors. A directive that does not fit the uses that optsim
    /// tracks, as one for a constant does not, changes nothing.
    pub(crate) fn use_order(&mut self) {
        if let Some(value) = self.inst.operands.pop() {
            self.function.body.permute_uses(value, &self.use_places);
        }
        self.discard_use_order();
    }

    pub(crate) fn discard_use_order(&mut self) {
        self.use_places.clear();
    }
}
