//! The functions of the standard libraries, which LLVM knows by name and type.

use std::sync::LazyLock;

use optsim_ir::{Attr, AttrSet, ByteSlice, FloatKind, GlobalId, Module, Signature, Type, TypeId};
use rustc_hash::FxHashMap;

/// For each name, its types as `functions.txt` spells them.
static PROTOTYPES: LazyLock<FxHashMap<&str, &str>> = LazyLock::new(|| {
    let lines = include_str!("functions.txt").lines().filter(|line| !line.starts_with('#'));
    let groups = lines.filter_map(|line| line.split_once(": "));
    groups.flat_map(|(types, names)| names.split(' ').map(move |name| (name, types))).collect()
});

/// The name of the library function that a function is, if it has the name and the type of one.
pub fn library_function(module: &Module, function: GlobalId) -> Option<&'static str> {
    let name = module.name(function);
    let (name, types) = PROTOTYPES.get_key_value(name.strip_prefix(b"\x01").unwrap_or(name).to_str().ok()?)?;
    has_types(module, module.signature(module.global(function).value_type), types).then_some(name)
}

fn has_types(module: &Module, signature: &Signature, types: &str) -> bool {
    let mut wanted = types.split(' ');
    let mut actual = std::iter::once(&signature.result).chain(&signature.params);
    types == "*"
        || actual.all(|ty| wanted.next().is_some_and(|wanted| is_type(module, *ty, wanted)))
            && wanted.next() == signature.variadic.then_some("...")
}

fn is_type(module: &Module, ty: TypeId, wanted: &str) -> bool {
    match (wanted, module.ty(ty)) {
        ("size", Type::Int(bits)) => *bits == module.data_layout().index_bits(0),
        ("i8", Type::Int(8)) | ("i16", Type::Int(16)) | ("i32", Type::Int(32)) | ("i64", Type::Int(64)) => true,
        ("float", Type::Float(FloatKind::Float)) | ("double", Type::Float(FloatKind::Double)) => true,
        ("int", Type::Int(_)) | ("real", Type::Float(_)) | ("void", Type::Void) | ("ptr", Type::Ptr(_)) => true,
        ("struct", Type::Struct(_) | Type::Named(_)) => true,
        _ => false,
    }
}

/// The library functions that the code of one function may not take for granted, by `-fno-builtin`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum NoBuiltins {
    /// All of them.
    All,
    /// These, in the order of their names.
    Only(Vec<&'static str>),
}

impl NoBuiltins {
    /// What a function's own attributes rule out.
    pub fn of(module: &Module, attrs: AttrSet) -> Self {
        if attrs.string(module, "no-builtins").is_some() {
            return Self::All;
        }
        let named = attrs.attrs(module).iter().filter_map(|attr| {
            let Attr::String(key, _) = attr else { return None };
            let name = module.symbol_text(*key).strip_prefix(b"no-builtin-")?.to_str().ok()?;
            Some(*PROTOTYPES.get_key_value(name)?.0)
        });
        Self::Only(named.collect())
    }

    /// Whether one function is ruled out.
    pub fn contains(&self, name: &str) -> bool {
        match self {
            Self::All => true,
            Self::Only(names) => names.contains(&name),
        }
    }

    /// Whether all that `other` rules out is ruled out here.
    pub fn includes(&self, other: &Self) -> bool {
        match other {
            Self::All => *self == Self::All,
            Self::Only(names) => names.iter().all(|name| self.contains(name)),
        }
    }
}
