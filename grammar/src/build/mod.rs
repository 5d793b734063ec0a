//! The grammar's actions. Each module here builds one part of the IR, and all share one [`Builder`] for each chunk.

mod attributes;
mod calls;
mod constants;
mod function;
mod globals;
mod instructions;
mod metadata;
mod types;

use std::borrow::Cow;

use bstr::ByteSlice;
use indexmap::IndexMap;
use optsim_ir::{
    Align, Attachment, Attr, AttrSet, ComdatKind, ConstId, Context, Fault, Field, MdId, MetadataSegment, Symbol, Text,
    TextPacker, TypeId,
};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

pub(crate) use constants::{Literal, Untyped};
pub(crate) use globals::{Definition, GroupUse, Place, global_key, number_key, spell_global};
pub(crate) use metadata::{NumberedNode, Provisional};

use crate::expected::excerpt;
use crate::numbers::small_integer;
use crate::token::{Ident, Passage, Span, Token};
use crate::upgrade::Upgrade;

/// What stops the parser.
pub(crate) type Failure = lalrpop_util::ParseError<u32, Token, Box<Fault>>;
type Built<T = ()> = Result<T, Failure>;

#[cold]
fn fail<T>(offset: u32, message: impl Into<String>) -> Built<T> {
    Err(Failure::User { error: Box::new(Fault::at(offset, message)) })
}

/// What one chunk of text holds. Its references to globals, nodes, blocks and attribute groups are still provisional.
#[derive(Default)]
pub(crate) struct Chunk {
    pub(crate) source_filename: Option<Text>,
    pub(crate) data_layout: Text,
    pub(crate) triple: Text,
    pub(crate) assembly: Vec<Text>,
    pub(crate) summary_entries: Vec<Text>,
    pub(crate) comdats: Vec<(u32, Symbol, ComdatKind)>,
    pub(crate) groups: Vec<(u32, AttrSet)>,
    pub(crate) definitions: Vec<Definition>,
    /// The signature with which each intrinsic is called. LLVM declares those that the text does not.
    pub(crate) called_intrinsics: IndexMap<Symbol, TypeId, FxBuildHasher>,
    /// Where each label is named by a `blockaddress`, whose provisional block is the label's symbol.
    pub(crate) block_addresses: Vec<(u32, ConstId)>,

    pub(crate) nodes: MetadataSegment,
    pub(crate) numbered_nodes: Vec<NumberedNode>,
    pub(crate) named_metadata: Vec<(Symbol, Vec<MdId>)>,

    pub(crate) defined_types: FxHashSet<TypeId>,
    /// What `%name = type i32` and the like stand for.
    type_aliases: FxHashMap<TypeId, TypeId>,
    /// Where each named type is first used.
    pub(crate) used_types: IndexMap<TypeId, u32, FxBuildHasher>,
}

/// The state of the parser between actions.
pub(crate) struct Builder<'a> {
    pub(crate) context: &'a Context,
    source: Passage<'a>,
    strings: TextPacker<'a>,
    chunk: Chunk,
    /// Only the first chunk may define types or the target, since the others run at the same time.
    is_first: bool,
    forced_triple: Option<&'a str>,
    target_is_fixed: bool,

    /// The global being read.
    pub(crate) header: globals::Header,
    /// The body being read.
    function: function::FunctionState<'a>,
    /// The instruction being read.
    pub(crate) inst: instructions::InstState,

    // Lists in progress. Those that can nest are stacks.
    types: Vec<TypeId>,
    constants: Vec<ConstId>,
    fields: Vec<Field>,
    attrs: Vec<Attr>,
    pub(crate) function_attrs: Vec<Attr>,
    param_attrs: Vec<AttrSet>,
    /// The `#7`s of the current function or call, with their offsets.
    groups: Vec<(u32, u32)>,
    attachments: Vec<Attachment>,
    words: Vec<(Option<Ident>, Span)>,
    use_places: Vec<u32>,
    /// The words of a metadata field that joins several with `|`.
    joined_flags: Vec<u8>,

    /// What the last typed pointer pointed to, which an old `byval` leaves unsaid.
    last_pointee: Option<TypeId>,
    empty_expression: Option<MdId>,
    upgrades: FxHashMap<(Symbol, TypeId), Upgrade>,
}

impl<'a> Builder<'a> {
    /// A builder for the start of the text, which may be all of it.
    pub(crate) fn first(context: &'a Context, source: Passage<'a>, forced_triple: Option<&'a str>) -> Self {
        Self {
            context,
            source,
            strings: TextPacker::new(context),
            chunk: Chunk::default(),
            is_first: true,
            forced_triple,
            target_is_fixed: false,
            header: globals::Header::default(),
            function: function::FunctionState::default(),
            inst: instructions::InstState::default(),
            types: Vec::new(),
            constants: Vec::new(),
            fields: Vec::new(),
            attrs: Vec::new(),
            function_attrs: Vec::new(),
            param_attrs: Vec::new(),
            groups: Vec::new(),
            attachments: Vec::new(),
            words: Vec::new(),
            use_places: Vec::new(),
            joined_flags: Vec::new(),
            last_pointee: None,
            empty_expression: None,
            upgrades: FxHashMap::default(),
        }
    }

    /// A builder for any other chunk.
    pub(crate) fn later(context: &'a Context, source: Passage<'a>, first: &Chunk) -> Self {
        let chunk = Chunk { type_aliases: first.type_aliases.clone(), ..Chunk::default() };
        Self { chunk, is_first: false, target_is_fixed: true, ..Self::first(context, source, None) }
    }

    pub(crate) fn finish(mut self) -> Chunk {
        self.fix_target();
        self.chunk.nodes.shrink_to_fit();
        self.chunk.numbered_nodes.shrink_to_fit();
        self.chunk
    }

    #[inline]
    pub(crate) fn source(&self) -> Passage<'a> {
        self.source
    }

    /// The bytes that a name or string stands for.
    #[inline]
    fn bytes(&self, ident: Ident) -> Cow<'a, [u8]> {
        ident.bytes(self.source())
    }

    #[inline]
    pub(crate) fn text(&mut self, ident: Ident) -> Text {
        self.strings.pack(&ident.bytes(self.source))
    }

    pub(crate) fn symbol(&self, ident: Ident) -> Symbol {
        self.context.symbol(self.bytes(ident))
    }

    /// A stretch of the text, for a message.
    fn quote(&self, span: Span) -> String {
        excerpt(span.of(self.source()))
    }

    #[inline]
    pub(crate) fn number<T: TryFrom<i128>>(&self, span: Span) -> Built<T> {
        let text = span.of(self.source());
        let hexadecimal = || i128::from_str_radix(text.strip_prefix(b"u0x")?.to_str().ok()?, 16).ok();
        match small_integer(text).or_else(hexadecimal).and_then(|value| value.try_into().ok()) {
            Some(value) => Ok(value),
            None => fail(span.start, format!("`{}` is out of range here", self.quote(span))),
        }
    }

    pub(crate) fn alignment(&self, at: u32, bytes: u64) -> Built<Align> {
        Align::new(bytes).map_or_else(|| fail(at, "an alignment is a power of two, from 1 to 4294967296"), Ok)
    }

    /// The meaning of a word, by `from_keyword`. `what` says what it should have been.
    fn keyword<T>(&self, word: Span, what: &str, from_keyword: impl FnOnce(&[u8]) -> Option<T>) -> Built<T> {
        match from_keyword(word.of(self.source())) {
            Some(meaning) => Ok(meaning),
            None => fail(word.start, format!("`{}` is not {what}", self.quote(word))),
        }
    }
}

/// Pushes an item, and gives its place.
#[inline]
fn push<T>(stack: &mut Vec<T>, item: T) -> u32 {
    stack.push(item);
    stack.len() as u32 - 1
}

/// Takes the list that starts at `start` off a stack. An empty list has no start.
#[inline]
fn pop<T>(stack: &mut Vec<T>, start: Option<u32>) -> std::vec::Drain<'_, T> {
    stack.drain(start.map_or(stack.len(), |start| start as usize)..)
}
