//! Tokens, and the stretches of text that they stand for.

use std::borrow::Cow;

/// A kind, and a number whose meaning depends on it.
///
/// An enum with a payload for each kind would be written in parts and then copied whole, which stalls the processor at
/// each of the parser's steps.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Token(pub(crate) Kind, pub(crate) u32);

impl From<Kind> for Token {
    #[inline]
    fn from(kind: Kind) -> Self {
        Self(kind, 0)
    }
}

macro_rules! kinds {
    ($($(#[$doc:meta])* $kind:ident,)* ; $($keyword:ident = $text:literal,)*) => {
        /// What the grammar tells tokens apart by.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[repr(u32)]
        #[allow(clippy::enum_variant_names, reason = "`MdKind` and `ComdatKind` are the kinds of something else")]
        pub(crate) enum Kind { $($(#[$doc])* $kind,)* $($keyword,)* }

        /// The words that the grammar names one by one.
        pub(crate) const GRAMMAR_KEYWORDS: &[(&str, Kind)] = &[$(($text, Kind::$keyword),)*];
    };
}

kinds! {
    Equals, Comma, Star, OpenBracket, CloseBracket, OpenBrace, CloseBrace, Less, Greater, OpenParen, CloseParen, Bang,
    Bar, Ellipsis,
    /// `<{`.
    PackedOpen,
    Integer, Float,
    /// A whole `^7 = ...` entry.
    Summary,
    /// `!DIExpression()`, which is in most debug records.
    EmptyExpression,
    ArgList,
    /// A word that means something only where it stands, such as `ult` or `DW_TAG_member`.
    Word,
    /// Text that is no token. The lexer keeps what is wrong with it.
    Invalid,

    // These carry what `Ident::pack` makes.
    Local, Global, Comdat, String,
    /// `name:`, which also labels the fields of a node.
    Label,
    /// `, name:`. These commas are a fifth of all tokens, and joining spares the parser a step for each.
    NextLabel,
    /// `!name`.
    MdName,
    /// `, !name`. Joining the two spares the grammar a second token of lookahead after every comma.
    NextAttachment,

    // These carry a number, or the bits of their meaning.
    /// `#7`.
    Group,
    /// `!7`.
    MdNumber,
    IntType, Flag, Convention,
    /// `argmemonly` and its kin, from before `memory(...)`.
    OldMemoryAttr,

    // These carry their place among `ALL` the variants of one of the IR's enums.
    /// `!DIFile` and the like, before a bracket.
    MdKind,
    DebugRecord, FloatType, Binary, Cast, Ordering, Tail,
    /// A linkage under which a variable has no initializer.
    ExternalLinkage,
    Linkage, Visibility, DllStorage, UnnamedAddr, ComdatKind, Sanitizer, FlagAttr, TypeAttr,
    /// An attribute with one or two numbers in brackets.
    NumberAttr,
    ;
    Define = "define", Declare = "declare", GlobalKeyword = "global", Constant = "constant", Alias = "alias", Ifunc = "ifunc",
    Type = "type", Opaque = "opaque", ComdatKeyword = "comdat", Attributes = "attributes", Module = "module", Asm = "asm",
    Target = "target", Triple = "triple", Datalayout = "datalayout", SourceFilename = "source_filename",
    Distinct = "distinct", Uselistorder = "uselistorder", UselistorderBb = "uselistorder_bb",

    DsoLocal = "dso_local", DsoPreemptable = "dso_preemptable", ThreadLocal = "thread_local",
    ExternallyInitialized = "externally_initialized", Addrspace = "addrspace", Section = "section",
    Partition = "partition", CodeModel = "code_model", Gc = "gc", Prefix = "prefix", Prologue = "prologue",
    Personality = "personality", Cc = "cc", RiscvVlsCc = "riscv_vls_cc",

    Void = "void", LabelKeyword = "label", Metadata = "metadata", Token = "token", Ptr = "ptr", X86Mmx = "x86_mmx",
    X86Amx = "x86_amx", Vscale = "vscale", X = "x",

    True = "true", False = "false", Null = "null", None = "none", Undef = "undef", Poison = "poison",
    Zeroinitializer = "zeroinitializer", C = "c", Splat = "splat", Blockaddress = "blockaddress",
    DsoLocalEquivalent = "dso_local_equivalent", NoCfi = "no_cfi", Ptrauth = "ptrauth", Inrange = "inrange",
    Sideeffect = "sideeffect", Inteldialect = "inteldialect",

    Ret = "ret", Br = "br", Switch = "switch", Indirectbr = "indirectbr", Invoke = "invoke", Callbr = "callbr",
    Resume = "resume", Unreachable = "unreachable", Cleanupret = "cleanupret", Catchret = "catchret",
    Catchswitch = "catchswitch", Catchpad = "catchpad", Cleanuppad = "cleanuppad", Landingpad = "landingpad",
    Call = "call", Fneg = "fneg", Icmp = "icmp", Fcmp = "fcmp", Alloca = "alloca", Load = "load", Store = "store",
    Fence = "fence", Cmpxchg = "cmpxchg", Atomicrmw = "atomicrmw", Getelementptr = "getelementptr", Phi = "phi",
    Select = "select", Freeze = "freeze", VaArg = "va_arg", Extractelement = "extractelement",
    Insertelement = "insertelement", Shufflevector = "shufflevector", Extractvalue = "extractvalue",
    Insertvalue = "insertvalue",

    To = "to", From = "from", Within = "within", Unwind = "unwind", Caller = "caller", Cleanup = "cleanup",
    Catch = "catch", Filter = "filter", Volatile = "volatile", Atomic = "atomic", Syncscope = "syncscope",

    Align = "align", Alignstack = "alignstack", Uwtable = "uwtable", Range = "range", Initializes = "initializes",
    Memory = "memory", Captures = "captures", Nocapture = "nocapture", Nofpclass = "nofpclass", Allockind = "allockind",
}

/// A stretch of the text.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Span {
    pub(crate) start: u32,
    pub(crate) end: u32,
}

impl Span {
    #[inline]
    pub(crate) fn of(self, source: Passage<'_>) -> &[u8] {
        &source.bytes[(self.start - source.start) as usize..(self.end - source.start) as usize]
    }
}

/// The part of the text that is at hand.
#[derive(Clone, Copy)]
pub(crate) struct Passage<'a> {
    pub(crate) bytes: &'a [u8],
    /// Its offset in the whole text.
    pub(crate) start: u32,
}

impl<'a> Passage<'a> {
    pub(crate) fn whole(bytes: &'a [u8]) -> Self {
        Self { bytes, start: 0 }
    }
}

/// A name or string, without its sigil and quotes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Ident {
    pub(crate) span: Span,
    pub(crate) form: Form,
}

impl Ident {
    /// What a token carries of a name: its form, and how many bytes stand before and after it in the token.
    #[inline]
    pub(crate) const fn pack(before: u8, form: Form, after: u8) -> u32 {
        u32::from_le_bytes([before, after, form as u8, 0])
    }

    /// The name in the token that runs from `start` to `end`.
    #[inline]
    pub(crate) fn unpack(start: u32, packed: u32, end: u32) -> Self {
        let [before, after, form, _] = packed.to_le_bytes();
        let span = Span { start: start + u32::from(before), end: end - u32::from(after) };
        let form = match form {
            0 => Form::Plain,
            1 => Form::Escaped,
            _ => Form::Number,
        };
        Self { span, form }
    }

    /// The bytes that it stands for. A backslash that starts no escape stands for itself.
    #[inline]
    pub(crate) fn bytes(self, source: Passage<'_>) -> Cow<'_, [u8]> {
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
    Plain = 0,
    /// The bytes hold `\` escapes.
    Escaped = 1,
    /// Unquoted digits, as in `%7`.
    Number = 2,
}
