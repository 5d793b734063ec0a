//! The token for each word. One hash lookup serves in the place of several hundred lexer rules, and takes the
//! spellings from the IR's own enums.

use std::sync::LazyLock;

use optsim_ir::{
    AtomicOrdering, AttrKind, BinaryOp, CallingConv, CastOp, ComdatKind, DllStorage, Flags, FloatKind, Linkage,
    MemoryEffects, MemoryKind, ModRef, Sanitizer, TailKind, UnnamedAddr, Visibility,
};
use rustc_hash::FxHashMap;

use crate::token::{GRAMMAR_KEYWORDS, Kind, Token};

pub(crate) type Keywords = FxHashMap<&'static [u8], Token>;

pub(crate) static KEYWORDS: LazyLock<Keywords> = LazyLock::new(|| {
    let mut table = Keywords::with_capacity_and_hasher(512, rustc_hash::FxBuildHasher);
    let mut add = |word: &'static str, token| {
        table.insert(word.as_bytes(), token);
    };
    macro_rules! add_all {
        ($($meaning:ty => $kind:expr,)*) => {
            $(<$meaning>::ALL.iter().for_each(|each| add(each.keyword(), Token($kind(*each), *each as u32)));)*
        };
    }
    // Where a word stands twice, the later entry wins.
    add_all! {
        FloatKind => |_| Kind::FloatType,
        BinaryOp => |_| Kind::Binary,
        CastOp => |_| Kind::Cast,
        AtomicOrdering => |_| Kind::Ordering,
        TailKind => |_| Kind::Tail,
        Linkage => linkage,
        Visibility => |_| Kind::Visibility,
        DllStorage => |_| Kind::DllStorage,
        UnnamedAddr => |_| Kind::UnnamedAddr,
        ComdatKind => |_| Kind::ComdatKind,
        Sanitizer => |_| Kind::Sanitizer,
        AttrKind => attribute,
    }
    Flags::SPELLINGS.iter().for_each(|(flag, word)| add(word, Token(Kind::Flag, flag.bits())));
    CallingConv::SPELLINGS.iter().for_each(|(number, word)| add(word, Token(Kind::Convention, (*number).into())));
    GRAMMAR_KEYWORDS.iter().for_each(|(word, kind)| add(word, (*kind).into()));

    let only = |kinds: &[MemoryKind]| {
        let effects = kinds.iter().fold(MemoryEffects::NONE, |sum, kind| sum.with(*kind, ModRef::ReadWrite));
        Token(Kind::OldMemoryAttr, effects.0 as u32)
    };
    add("argmemonly", only(&[MemoryKind::Arg]));
    add("inaccessiblememonly", only(&[MemoryKind::Inaccessible]));
    add("inaccessiblemem_or_argmemonly", only(&[MemoryKind::Arg, MemoryKind::Inaccessible]));
    add("noduplicates", Token(Kind::ComdatKind, ComdatKind::NoDeduplicate as u32));
    table
});

fn linkage(linkage: Linkage) -> Kind {
    match linkage {
        Linkage::External | Linkage::ExternWeak => Kind::ExternalLinkage,
        _ => Kind::Linkage,
    }
}

fn attribute(kind: AttrKind) -> Kind {
    if kind.is_flag() {
        Kind::FlagAttr
    } else if kind.takes_type() {
        Kind::TypeAttr
    } else {
        Kind::NumberAttr
    }
}
