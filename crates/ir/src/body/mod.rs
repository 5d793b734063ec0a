//! The body of a function: one table owns each entity, and everything else is an id.
//!
//! Order is kept as links between ids (`layout`), so that inserting and moving copy nothing. Operands lie in one pool,
//! and are chained into a use list for each value (`uses`). Debug records hang off the instruction that they precede
//! (`debug`), so no pass sees them unless it asks.

mod debug;
mod layout;
mod uses;

use std::ops::{Index, IndexMut};

use cranelift_entity::{PrimaryMap, SecondaryMap};

pub use debug::{Assignment, DebugKind, DebugRecord, DebugValue};
use debug::{RecordId, RecordNode};
pub use uses::Use;
use uses::{Slot, UseLink};

use crate::{Attachment, AttachmentKind, CallSite, ConstId, Context, Inst, MdId, Symbol, Text, TypeId};

id! {
    /// An instruction of one body.
    #[derive(PartialOrd, Ord)]
    pub struct InstId;
}

id! {
    /// A basic block of one body.
    #[derive(PartialOrd, Ord)]
    pub struct BlockId;
}

/// An operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Value {
    /// The result of an instruction.
    Inst(InstId),
    /// A parameter, counted from 0.
    Param(u32),
    /// A constant, which may be a global's address.
    Const(ConstId),
    /// A label.
    Block(BlockId),
    /// A node passed as `metadata`.
    Metadata(MdId),
    /// A string passed as `metadata`.
    MetadataString(Symbol),
}

impl Value {
    /// The instruction whose result it is.
    #[inline]
    pub fn as_inst(self) -> Option<InstId> {
        if let Self::Inst(inst) = self { Some(inst) } else { None }
    }

    /// The constant that it is.
    #[inline]
    pub fn as_const(self) -> Option<ConstId> {
        if let Self::Const(constant) = self { Some(constant) } else { None }
    }

    /// The block that it labels.
    #[inline]
    pub fn as_block(self) -> Option<BlockId> {
        if let Self::Block(block) = self { Some(block) } else { None }
    }
}

impl From<InstId> for Value {
    fn from(inst: InstId) -> Self {
        Self::Inst(inst)
    }
}

impl From<ConstId> for Value {
    fn from(constant: ConstId) -> Self {
        Self::Const(constant)
    }
}

impl From<BlockId> for Value {
    fn from(block: BlockId) -> Self {
        Self::Block(block)
    }
}

/// The name of a local value. Names may repeat in a body: the printer numbers the later ones apart.
#[derive(Clone, Copy, Debug, Default)]
pub struct Name {
    /// The name as it was written. It is empty for a numbered value.
    pub text: Text,
    /// How many times `.i` follows it. Counting them spares inlining a new string for every value.
    pub inlinings: u32,
}

impl Name {
    /// This name, as written.
    pub fn new(text: Text) -> Self {
        Self { text, inlinings: 0 }
    }

    /// The name of a copy made by inlining.
    #[must_use]
    pub fn inlined(self) -> Self {
        Self { inlinings: self.inlinings + 1, ..self }
    }
}

/// A run of one of the body's pools.
#[derive(Clone, Copy, Debug, Default)]
struct Span {
    start: u32,
    len: u32,
}

impl Span {
    #[inline]
    fn range(self) -> std::ops::Range<usize> {
        self.start as usize..(self.start + self.len) as usize
    }
}

#[derive(Clone, Copy, Debug)]
struct InstNode {
    inst: Inst,
    operands: Span,
    attachments: Span,
    first_use: Option<Slot>,
    /// The last of the debug records that stand before it.
    last_record: Option<RecordId>,
    block: Option<BlockId>,
    previous: Option<InstId>,
    next: Option<InstId>,
}

#[derive(Clone, Copy, Debug, Default)]
struct BlockNode {
    name: Name,
    first_use: Option<Slot>,
    /// The first of the phi operands that name it.
    first_mention: Option<Slot>,
    first: Option<InstId>,
    last: Option<InstId>,
    previous: Option<BlockId>,
    next: Option<BlockId>,
    placed: bool,
    address_taken: bool,
}

#[derive(Clone, Copy, Debug)]
struct ParamNode {
    ty: TypeId,
    name: Name,
    first_use: Option<Slot>,
}

/// The blocks and instructions of one function. Index it with an [`InstId`] to get the [`Inst`].
#[derive(Clone, Debug, Default)]
pub struct Body {
    params: Vec<ParamNode>,
    insts: PrimaryMap<InstId, InstNode>,
    blocks: PrimaryMap<BlockId, BlockNode>,
    first_block: Option<BlockId>,
    last_block: Option<BlockId>,
    placed_insts: usize,
    placed_blocks: usize,
    /// Whether any block, erased or not, has had its address taken.
    had_taken_address: bool,
    operands: Vec<Value>,
    /// One for each operand.
    links: Vec<UseLink>,
    attachments: Vec<Attachment>,
    records: PrimaryMap<RecordId, RecordNode>,
    /// What debug records are to read in the place of an instruction that was replaced.
    replacements: SecondaryMap<InstId, Option<Value>>,
    /// Apart from the instructions, because most compilers name none.
    inst_names: SecondaryMap<InstId, Name>,
    /// Where each parsed instruction starts in the source.
    offsets: Vec<u32>,
}

impl Index<InstId> for Body {
    type Output = Inst;

    #[inline]
    fn index(&self, inst: InstId) -> &Inst {
        &self.insts[inst].inst
    }
}

impl IndexMut<InstId> for Body {
    #[inline]
    fn index_mut(&mut self, inst: InstId) -> &mut Inst {
        &mut self.insts[inst].inst
    }
}

impl Body {
    /// Appends a parameter.
    pub fn add_param(&mut self, ty: TypeId, name: Name) -> Value {
        self.params.push(ParamNode { ty, name, first_use: None });
        Value::Param(self.params.len() as u32 - 1)
    }

    /// The parameters.
    pub fn params(&self) -> impl ExactSizeIterator<Item = Value> + use<> {
        (0..self.params.len() as u32).map(Value::Param)
    }

    /// Makes an instruction that stands in no block yet. Its operands count as used from now on.
    #[inline]
    pub fn create_inst(&mut self, inst: Inst, operands: &[Value]) -> InstId {
        let id = self.insts.push(InstNode {
            inst,
            operands: Span::default(),
            attachments: Span::default(),
            first_use: None,
            last_record: None,
            block: None,
            previous: None,
            next: None,
        });
        self.allocate_operands(id, operands, operands.len());
        id
    }

    /// Makes an empty block that stands nowhere yet.
    pub fn create_block(&mut self, name: Name) -> BlockId {
        self.blocks.push(BlockNode { name, ..BlockNode::default() })
    }

    /// One more than the highest index of an [`InstId`], for sizing tables.
    pub fn inst_bound(&self) -> usize {
        self.insts.len()
    }

    /// One more than the highest index of a [`BlockId`], for sizing tables.
    pub fn block_bound(&self) -> usize {
        self.blocks.len()
    }

    /// The type of an operand.
    #[inline]
    pub fn type_of(&self, context: &Context, value: Value) -> TypeId {
        match value {
            Value::Inst(inst) => self[inst].ty,
            Value::Param(index) => self.params[index as usize].ty,
            Value::Const(constant) => context.constant_type(constant),
            Value::Block(_) => TypeId::LABEL,
            Value::Metadata(_) | Value::MetadataString(_) => TypeId::METADATA,
        }
    }

    /// An instruction's operands, as [`Op`](crate::Op) lists them.
    #[inline]
    pub fn operands(&self, inst: InstId) -> &[Value] {
        &self.operands[self.insts[inst].operands.range()]
    }

    /// The operands of a `call`, `invoke` or `callbr`.
    #[inline]
    pub fn call_site(&self, inst: InstId) -> Option<CallSite<'_>> {
        let call = self[inst].op.call()?;
        let (callee, rest) = self.operands(inst).split_first()?;
        let (args, rest) = rest.split_at(call.arg_count as usize);
        Some(CallSite { call, callee: *callee, args, rest })
    }

    /// An instruction's metadata, less its location.
    #[inline]
    pub fn attachments(&self, inst: InstId) -> &[Attachment] {
        &self.attachments[self.insts[inst].attachments.range()]
    }

    /// An instruction's attachment of one kind.
    #[inline]
    pub fn attachment(&self, inst: InstId, kind: impl Into<AttachmentKind>) -> Option<MdId> {
        Attachment::find(self.attachments(inst), kind.into())
    }

    /// Replaces all of an instruction's attachments, which are of different kinds.
    pub fn set_attachments(&mut self, inst: InstId, attachments: &[Attachment]) {
        let span = &mut self.insts[inst].attachments;
        let fits = attachments.len() <= span.len as usize;
        span.len = attachments.len() as u32;
        if fits {
            self.attachments[span.range()].copy_from_slice(attachments);
        } else {
            span.start = self.attachments.len() as u32;
            self.attachments.extend_from_slice(attachments);
        }
        Attachment::sort(&mut self.attachments[span.range()]);
    }

    /// Sets or removes an instruction's attachment of one kind.
    pub fn set_attachment(&mut self, inst: InstId, kind: impl Into<AttachmentKind>, node: Option<MdId>) {
        let kind = kind.into();
        let others = self.attachments(inst).iter().copied().filter(|attachment| attachment.kind != kind);
        let all: smallvec::SmallVec<_, 8> = others.chain(node.map(|node| Attachment { kind, node })).collect();
        self.set_attachments(inst, &all);
    }

    /// Visits every reference to a metadata node, those of erased instructions included.
    pub fn for_each_metadata_mut(&mut self, mut visit: impl FnMut(&mut MdId)) {
        self.insts.values_mut().filter_map(|node| node.inst.location.as_mut()).for_each(&mut visit);
        self.attachments.iter_mut().for_each(|attachment| visit(&mut attachment.node));
        for operand in &mut self.operands {
            if let Value::Metadata(node) = operand {
                visit(node);
            }
        }
        self.records.values_mut().for_each(|node| node.record.for_each_metadata_mut(&mut visit));
    }

    /// The name of a parameter, instruction or block. Other values have the empty name.
    #[inline]
    pub fn name(&self, value: impl Into<Value>) -> Name {
        match value.into() {
            Value::Inst(inst) => self.inst_names[inst],
            Value::Param(index) => self.params[index as usize].name,
            Value::Block(block) => self.blocks[block].name,
            Value::Const(_) | Value::Metadata(_) | Value::MetadataString(_) => Name::default(),
        }
    }

    /// Names a parameter, instruction or block.
    #[inline]
    pub fn set_name(&mut self, value: impl Into<Value>, name: Name) {
        match value.into() {
            Value::Inst(inst) if name.text.is_empty() && self.inst_names[inst].text.is_empty() => {}
            Value::Inst(inst) => self.inst_names[inst] = name,
            Value::Param(index) => self.params[index as usize].name = name,
            Value::Block(block) => self.blocks[block].name = name,
            Value::Const(_) | Value::Metadata(_) | Value::MetadataString(_) => {}
        }
    }

    /// Whether a `blockaddress` names this block.
    pub fn is_address_taken(&self, block: BlockId) -> bool {
        self.blocks[block].address_taken
    }

    /// Notes that a `blockaddress` names this block.
    pub fn set_address_taken(&mut self, block: BlockId) {
        (self.blocks[block].address_taken, self.had_taken_address) = (true, true);
    }

    /// Whether a `blockaddress` names any of the blocks.
    pub fn has_taken_address(&self) -> bool {
        self.had_taken_address && self.blocks().any(|block| self.is_address_taken(block))
    }

    /// Where an instruction starts in the source, unless a pass made it.
    pub(crate) fn source_offset(&self, inst: InstId) -> Option<u32> {
        self.offsets.get(inst.index()).copied()
    }

    /// Notes where the next parsed instruction starts.
    pub fn push_source_offset(&mut self, offset: u32) {
        self.offsets.push(offset);
    }

    /// Gives back the room that a growing body keeps in hand.
    pub fn shrink_to_fit(&mut self) {
        self.insts.shrink_to_fit();
        self.blocks.shrink_to_fit();
        self.operands.shrink_to_fit();
        self.links.shrink_to_fit();
        self.attachments.shrink_to_fit();
        self.records.shrink_to_fit();
        (self.replacements, self.inst_names) = (self.replacements.clone(), self.inst_names.clone());
    }

    /// Drops all locations, debug records and places in the source.
    pub(crate) fn drop_debug_info(&mut self) {
        self.insts.values_mut().for_each(|node| (node.inst.location, node.last_record) = (None, None));
        (self.records, self.replacements, self.offsets) = Default::default();
    }

    /// Empties the body and keeps its memory. A clone of a body has no spare room, so the parser builds each function
    /// in one scratch body and clones that.
    pub fn clear(&mut self) {
        self.params.clear();
        self.insts.clear();
        self.blocks.clear();
        self.operands.clear();
        self.links.clear();
        self.attachments.clear();
        self.records.clear();
        self.replacements.clear();
        self.inst_names.clear();
        self.offsets.clear();
        self.had_taken_address = false;
        (self.first_block, self.last_block, self.placed_insts, self.placed_blocks) = (None, None, 0, 0);
    }
}
