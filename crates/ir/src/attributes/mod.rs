//! Attributes, in interned sets, and the list of sets that a function or a call has.

mod kinds;
mod packed;

use std::borrow::Borrow;

use bstr::BStr;
use smallvec::SmallVec;

pub use kinds::AttrKind;
pub use packed::{AllocKinds, CaptureParts, Captures, FloatClasses, MemoryEffects, MemoryKind, ModRef};

use crate::{ConstId, Context, Symbol, TypeId};

/// One attribute.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Attr {
    /// A keyword alone, such as `nounwind`.
    Flag(AttrKind),
    /// A keyword with a type, such as `byval(i32)`.
    Type(AttrKind, TypeId),
    /// A keyword with a number.
    ///
    /// Alignments are in bytes. `uwtable` is 1 for `sync` and 2 otherwise. `allocsize` and `vscale_range` have their
    /// first argument in the high half, and [`Attr::NO_SECOND_ARGUMENT`] or the second in the low half. `memory`,
    /// `captures`, `nofpclass` and `allockind` have types of their own: see [`MemoryEffects`].
    Int(AttrKind, u64),
    /// `range(type low, high)`.
    Range(ConstId, ConstId),
    /// `initializes(...)`, with the bounds of its ranges as an array of `i64`.
    Initializes(ConstId),
    /// `"key"="value"`. The value may be empty.
    String(Symbol, Symbol),
}

impl Attr {
    /// The low half of an `allocsize` with one argument.
    pub const NO_SECOND_ARGUMENT: u32 = u32::MAX;

    /// Its keyword, unless it is a string attribute.
    #[inline]
    pub fn kind(self) -> Option<AttrKind> {
        match self {
            Self::Flag(kind) | Self::Type(kind, _) | Self::Int(kind, _) => Some(kind),
            Self::Range(..) => Some(AttrKind::Range),
            Self::Initializes(_) => Some(AttrKind::Initializes),
            Self::String(..) => None,
        }
    }
}

id! {
    /// An interned set of attributes, with at most one of each name.
    pub struct AttrSet;
}

id! {
    /// The interned attribute sets of a function or a call: its own, its result's and each parameter's.
    pub struct AttrList;
}

/// What sets are sorted by: keywords in their order, then strings by key.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum AttrName<'a> {
    Keyword(Option<AttrKind>),
    String(&'a BStr),
}

/// A sorted set, with a bit for each keyword in it. Passes ask for keywords far more often than they find them.
pub(crate) struct SetEntry {
    keywords: u128,
    attrs: Box<[Attr]>,
}

const _: () = assert!(AttrKind::ALL.len() <= u128::BITS as usize);

impl SetEntry {
    fn new(attrs: &[Attr]) -> Self {
        let keywords = attrs.iter().filter_map(|attr| attr.kind()).fold(0, |bits, kind| bits | 1 << kind as u32);
        Self { keywords, attrs: attrs.into() }
    }
}

impl Borrow<[Attr]> for SetEntry {
    fn borrow(&self) -> &[Attr] {
        &self.attrs
    }
}

impl AttrSet {
    /// The set with nothing in it.
    pub const EMPTY: Self = Self::at(0);

    /// The set of these attributes. Of two with one name, the later stays.
    pub fn new(context: &Context, attrs: &[Attr]) -> Self {
        if attrs.is_empty() {
            return Self::EMPTY;
        }
        let name = |attr: &Attr| match attr {
            Attr::String(key, _) => AttrName::String(context.symbol_text(*key)),
            other => AttrName::Keyword(other.kind()),
        };
        let intern = |attrs: &[Attr]| Self::at(context.shared.attr_sets.intern(attrs, || SetEntry::new(attrs)));
        if attrs.is_sorted_by(|a, b| name(a) < name(b)) {
            return intern(attrs);
        }
        let mut sorted: Vec<Attr> = attrs.iter().rev().copied().collect();
        sorted.sort_by_key(name);
        sorted.dedup_by(|a, b| name(a) == name(b));
        intern(&sorted)
    }

    /// Its attributes, in the order that they print in.
    #[inline]
    pub fn attrs(self, context: &Context) -> &[Attr] {
        &context.shared.attr_sets.get(self.index()).attrs
    }

    /// The attribute with this keyword.
    #[inline]
    pub fn get(self, context: &Context, kind: AttrKind) -> Option<Attr> {
        let SetEntry { keywords, attrs } = context.shared.attr_sets.get(self.index());
        let bit = 1 << kind as u32;
        (keywords & bit != 0).then(|| attrs[(keywords & (bit - 1)).count_ones() as usize])
    }

    /// Whether it has this keyword.
    #[inline]
    pub fn has(self, context: &Context, kind: AttrKind) -> bool {
        context.shared.attr_sets.get(self.index()).keywords & 1 << kind as u32 != 0
    }

    /// The number that goes with this keyword.
    pub fn int(self, context: &Context, kind: AttrKind) -> Option<u64> {
        if let Attr::Int(_, value) = self.get(context, kind)? { Some(value) } else { None }
    }

    /// The type that goes with this keyword.
    pub fn ty(self, context: &Context, kind: AttrKind) -> Option<TypeId> {
        if let Attr::Type(_, ty) = self.get(context, kind)? { Some(ty) } else { None }
    }

    /// The value of the string attribute `key`.
    pub fn string<'a>(self, context: &'a Context, key: &str) -> Option<&'a BStr> {
        self.attrs(context).iter().find_map(|attr| match attr {
            Attr::String(found, value) if context.symbol_text(*found) == key => Some(context.symbol_text(*value)),
            _ => None,
        })
    }

    /// What `memory(...)` allows; anything, where it is absent.
    pub fn memory(self, context: &Context) -> MemoryEffects {
        self.int(context, AttrKind::Memory).map_or(MemoryEffects::UNKNOWN, MemoryEffects)
    }

    /// This set with `attr`, in the place of any of the same name.
    #[must_use]
    pub fn with(self, context: &Context, attr: Attr) -> Self {
        Self::new(context, &[self.attrs(context), &[attr]].concat())
    }

    /// This set with `"key"="value"`.
    #[must_use]
    pub fn with_string(self, context: &Context, key: &str, value: impl AsRef<[u8]>) -> Self {
        self.with(context, Attr::String(context.symbol(key), context.symbol(value)))
    }

    /// Both sets together. `other` wins where they share a name.
    #[must_use]
    pub fn union(self, context: &Context, other: Self) -> Self {
        match self {
            Self::EMPTY => other,
            _ => Self::new(context, &[self.attrs(context), other.attrs(context)].concat()),
        }
    }

    /// The attributes that `keep` accepts.
    #[must_use]
    pub fn filtered(self, context: &Context, keep: impl FnMut(&Attr) -> bool) -> Self {
        Self::new(context, &self.attrs(context).iter().copied().filter(keep).collect::<Vec<_>>())
    }

    /// This set without a keyword.
    #[must_use]
    pub fn without(self, context: &Context, kind: AttrKind) -> Self {
        self.filtered(context, |attr| attr.kind() != Some(kind))
    }

    /// This set without the string attribute `key`.
    #[must_use]
    pub fn without_string(self, context: &Context, key: &str) -> Self {
        self.filtered(context, |attr| !matches!(attr, Attr::String(found, _) if context.symbol_text(*found) == key))
    }
}

impl AttrList {
    /// The list with no attributes anywhere.
    pub const EMPTY: Self = Self::at(0);

    const FUNCTION: usize = 0;
    const RESULT: usize = 1;
    const FIRST_PARAM: usize = 2;

    /// The list of these sets.
    pub fn new(context: &Context, function: AttrSet, result: AttrSet, params: &[AttrSet]) -> Self {
        let mut sets = SmallVec::<AttrSet, 12>::from([function, result]);
        sets.extend_from_slice_copy(params);
        Self::intern(context, &sets)
    }

    fn intern(context: &Context, sets: &[AttrSet]) -> Self {
        let sets = &sets[..sets.iter().rposition(|set| *set != AttrSet::EMPTY).map_or(0, |last| last + 1)];
        Self::at(context.shared.attr_lists.intern(sets, || sets.into()))
    }

    /// Every set in it: the function's, the result's, then the parameters' up to the last that has any.
    #[inline]
    pub(crate) fn sets(self, context: &Context) -> &[AttrSet] {
        context.shared.attr_lists.get(self.index())
    }

    #[inline]
    fn slot(self, context: &Context, slot: usize) -> AttrSet {
        self.sets(context).get(slot).copied().unwrap_or(AttrSet::EMPTY)
    }

    fn map_slot(self, context: &Context, slot: usize, change: impl FnOnce(AttrSet) -> AttrSet) -> Self {
        let mut sets = SmallVec::<AttrSet, 12>::from(self.sets(context));
        sets.resize(sets.len().max(slot + 1), AttrSet::EMPTY);
        sets[slot] = change(sets[slot]);
        Self::intern(context, &sets)
    }

    /// The attributes of the function or call itself.
    #[inline]
    pub fn function(self, context: &Context) -> AttrSet {
        self.slot(context, Self::FUNCTION)
    }

    /// The attributes of the result.
    #[inline]
    pub fn result(self, context: &Context) -> AttrSet {
        self.slot(context, Self::RESULT)
    }

    /// The attributes of a parameter, counted from 0.
    #[inline]
    pub fn param(self, context: &Context, index: usize) -> AttrSet {
        self.slot(context, Self::FIRST_PARAM + index)
    }

    /// Whether the function or call itself has this keyword.
    #[inline]
    pub fn has(self, context: &Context, kind: AttrKind) -> bool {
        self.function(context).has(context, kind)
    }

    /// This list with the function's own set changed.
    #[must_use]
    pub fn map_function(self, context: &Context, change: impl FnOnce(AttrSet) -> AttrSet) -> Self {
        self.map_slot(context, Self::FUNCTION, change)
    }

    /// This list with the result's set changed.
    #[must_use]
    pub fn map_result(self, context: &Context, change: impl FnOnce(AttrSet) -> AttrSet) -> Self {
        self.map_slot(context, Self::RESULT, change)
    }

    /// This list with one parameter's set changed.
    #[must_use]
    pub fn map_param(self, context: &Context, index: usize, change: impl FnOnce(AttrSet) -> AttrSet) -> Self {
        self.map_slot(context, Self::FIRST_PARAM + index, change)
    }
}

impl Context {
    pub(crate) fn intern_empty_attributes(&self) {
        self.shared.attr_sets.intern::<[Attr]>(&[], || SetEntry::new(&[]));
        self.shared.attr_lists.intern::<[AttrSet]>(&[], Box::default);
    }
}
