//! The token for each word. One hash lookup serves in the place of several hundred lexer rules, and takes the
//! spellings from the IR's own enums.

use std::sync::LazyLock;

use optsim_ir::{
    AtomicOrdering, AttrKind, BinaryOp, CallingConv, CastOp, ComdatKind, DllStorage, Flags, FloatKind, Linkage,
    MemoryEffects, MemoryKind, ModRef, Sanitizer, TailKind, UnnamedAddr, Visibility,
};
use rustc_hash::FxHashMap;

use crate::token::Token;

macro_rules! grammar_keywords {
    ($($variant:ident = $text:literal,)*) => {
        /// A word that the grammar names by itself.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum Keyword { $($variant,)* }

        const GRAMMAR_KEYWORDS: &[(&str, Keyword)] = &[$(($text, Keyword::$variant),)*];
    };
}

grammar_keywords! {
    Define = "define", Declare = "declare", Global = "global", Constant = "constant", Alias = "alias", Ifunc = "ifunc",
    Type = "type", Opaque = "opaque", Comdat = "comdat", Attributes = "attributes", Module = "module", Asm = "asm",
    Target = "target", Triple = "triple", Datalayout = "datalayout", SourceFilename = "source_filename",
    Distinct = "distinct", Uselistorder = "uselistorder", UselistorderBb = "uselistorder_bb",

    DsoLocal = "dso_local", DsoPreemptable = "dso_preemptable", ThreadLocal = "thread_local",
    ExternallyInitialized = "externally_initialized", Addrspace = "addrspace", Section = "section",
    Partition = "partition", CodeModel = "code_model", Gc = "gc", Prefix = "prefix", Prologue = "prologue",
    Personality = "personality", Cc = "cc", RiscvVlsCc = "riscv_vls_cc",

    Void = "void", Label = "label", Metadata = "metadata", Token = "token", Ptr = "ptr", X86Mmx = "x86_mmx",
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

pub(crate) type Keywords = FxHashMap<&'static [u8], Token>;

pub(crate) static KEYWORDS: LazyLock<Keywords> = LazyLock::new(|| {
    let mut table = Keywords::with_capacity_and_hasher(512, rustc_hash::FxBuildHasher);
    let mut add = |word: &'static str, token| {
        table.insert(word.as_bytes(), token);
    };
    macro_rules! add_all {
        ($($kind:ty => $token:expr,)*) => { $(<$kind>::ALL.iter().for_each(|each| add(each.keyword(), $token(*each)));)* };
    }
    // Where a word stands twice, the later entry wins.
    add_all! {
        FloatKind => Token::FloatType,
        BinaryOp => Token::Binary,
        CastOp => Token::Cast,
        AtomicOrdering => Token::Ordering,
        TailKind => Token::Tail,
        Linkage => linkage,
        Visibility => Token::Visibility,
        DllStorage => Token::DllStorage,
        UnnamedAddr => Token::UnnamedAddr,
        ComdatKind => Token::ComdatKind,
        Sanitizer => Token::Sanitizer,
        AttrKind => attribute,
    }
    Flags::SPELLINGS.iter().for_each(|(flag, word)| add(word, Token::Flag(*flag)));
    CallingConv::SPELLINGS.iter().for_each(|(number, word)| add(word, Token::Convention(CallingConv(*number))));
    GRAMMAR_KEYWORDS.iter().for_each(|(word, keyword)| add(word, Token::Keyword(*keyword)));

    let only = |kinds: &[MemoryKind]| {
        Token::old_memory_attr(kinds.iter().fold(MemoryEffects::NONE, |sum, kind| sum.with(*kind, ModRef::ReadWrite)))
    };
    add("argmemonly", only(&[MemoryKind::Arg]));
    add("inaccessiblememonly", only(&[MemoryKind::Inaccessible]));
    add("inaccessiblemem_or_argmemonly", only(&[MemoryKind::Arg, MemoryKind::Inaccessible]));
    add("noduplicates", Token::ComdatKind(ComdatKind::NoDeduplicate));
    table
});

fn linkage(linkage: Linkage) -> Token {
    match linkage {
        Linkage::External | Linkage::ExternWeak => Token::ExternalLinkage(linkage),
        _ => Token::Linkage(linkage),
    }
}

fn attribute(kind: AttrKind) -> Token {
    if kind.is_flag() {
        Token::FlagAttr(kind)
    } else if kind.takes_type() {
        Token::TypeAttr(kind)
    } else {
        Token::NumberAttr(kind)
    }
}
