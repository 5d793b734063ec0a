//! Tokens. They are small and `Copy`, and point into the text for anything longer than a number.

use std::borrow::Cow;

use optsim_ir::{
    AtomicOrdering, AttrKind, BinaryOp, CallingConv, CastOp, ComdatKind, DebugKind, DllStorage, Flags, FloatKind,
    Linkage, MemoryEffects, NodeKind, Sanitizer, TailKind, UnnamedAddr, Visibility,
};

use crate::keywords::Keyword;

/// A stretch of the text.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Span {
    pub(crate) start: u32,
    pub(crate) end: u32,
}

impl Span {
    #[inline]
    pub(crate) fn of(self, source: &[u8]) -> &[u8] {
        &source[self.start as usize..self.end as usize]
    }
}

/// A name or string, without its sigil and quotes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Ident {
    pub(crate) span: Span,
    pub(crate) form: Form,
}

impl Ident {
    /// The bytes that it stands for. A backslash that starts no escape stands for itself.
    #[inline]
    pub(crate) fn bytes(self, source: &[u8]) -> Cow<'_, [u8]> {
        let mut rest = self.span.of(source);
        if self.form != Form::Escaped {
            return rest.into();
        }
        let digit = |byte: &u8| (*byte as char).to_digit(16);
        let mut bytes = Vec::with_capacity(rest.len());
        loop {
            let (byte, width) = match rest {
                [] => return bytes.into(),
                [b'\\', b'\\', ..] => (b'\\', 2),
                [b'\\', high, low, ..] if let Some((high, low)) = digit(high).zip(digit(low)) => {
                    ((high << 4 | low) as u8, 3)
                }
                [byte, ..] => (*byte, 1),
            };
            bytes.push(byte);
            rest = &rest[width..];
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Form {
    /// The bytes are the name.
    Plain,
    /// The bytes hold `\` escapes.
    Escaped,
    /// Unquoted digits, as in `%7`.
    Number,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Token {
    Equals,
    Comma,
    Star,
    OpenBracket,
    CloseBracket,
    OpenBrace,
    CloseBrace,
    Less,
    Greater,
    OpenParen,
    CloseParen,
    Bang,
    Bar,
    Ellipsis,
    /// `<{`.
    PackedOpen,

    Local(Ident),
    Global(Ident),
    Comdat(Ident),
    /// `name:`, which also labels the fields of a node.
    Label(Ident),
    String(Ident),
    Integer(Span),
    Float(Span),
    /// `#7`.
    Group(u32),
    /// A whole `^7 = ...` entry.
    Summary(Span),

    /// `!7`.
    MdNumber(u32),
    /// `!name`.
    MdName(Ident),
    /// `, !name`. Joining the two spares the grammar a second token of lookahead after every comma.
    NextAttachment(Ident),
    /// `!DIFile` and the like, before a bracket.
    MdKind(NodeKind),
    /// `!DIExpression()`, which is in most debug records.
    EmptyExpression,
    ArgList,
    DebugRecord(DebugKind),

    Keyword(Keyword),
    IntType(u32),
    FloatType(FloatKind),
    Binary(BinaryOp),
    Cast(CastOp),
    Flag(Flags),
    Ordering(AtomicOrdering),
    Tail(TailKind),
    /// A linkage under which a variable has no initializer.
    ExternalLinkage(Linkage),
    Linkage(Linkage),
    Visibility(Visibility),
    DllStorage(DllStorage),
    UnnamedAddr(UnnamedAddr),
    ComdatKind(ComdatKind),
    Sanitizer(Sanitizer),
    Convention(CallingConv),
    FlagAttr(AttrKind),
    TypeAttr(AttrKind),
    /// An attribute with one or two numbers in brackets.
    NumberAttr(AttrKind),
    /// `argmemonly` and its kin, from before `memory(...)`, as the bits of their [`MemoryEffects`].
    OldMemoryAttr(u16),
    /// A word that means something only where it stands, such as `ult` or `DW_TAG_member`.
    Word,
}

impl Token {
    pub(crate) fn old_memory_attr(effects: MemoryEffects) -> Self {
        Self::OldMemoryAttr(effects.0 as u16)
    }
}
