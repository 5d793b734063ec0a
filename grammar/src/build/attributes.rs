//! Attributes and attribute groups.

use bstr::ByteSlice;
use optsim_ir::{
    AllocKinds, Attr, AttrKind, AttrList, AttrSet, CaptureParts, Captures, Constant, FloatClasses, MemoryEffects,
    MemoryKind, ModRef, Type, TypeId,
};

use super::{Builder, Built, Literal, Untyped, fail, pop, push};
use crate::token::{Ident, Span};
use crate::upgrade;

fn spelled<T: Copy>(spellings: &[(T, &str)], word: &[u8]) -> Option<T> {
    spellings.iter().find(|(_, spelling)| spelling.as_bytes() == word).map(|(meaning, _)| *meaning)
}

impl Builder<'_> {
    #[inline]
    pub(crate) fn push_attribute(&mut self, attr: Attr) -> u32 {
        push(&mut self.attrs, attr)
    }

    #[inline]
    pub(crate) fn pop_attributes(&mut self, start: u32) -> AttrSet {
        AttrSet::new(self.context, pop(&mut self.attrs, Some(start)).as_slice())
    }

    pub(crate) fn push_group(&mut self, at: u32, number: u32) {
        self.groups.push((at, number));
    }

    pub(crate) fn define_group(&mut self, number: u32) {
        let attrs = self.take_function_attrs();
        self.chunk.groups.push((number, attrs));
        self.groups.clear();
    }

    pub(super) fn take_function_attrs(&mut self) -> AttrSet {
        upgrade::merge_memory_attributes(&mut self.function_attrs);
        AttrSet::new(self.context, self.function_attrs.drain(..).as_slice())
    }

    /// The attributes of the function or call just read, less its groups.
    pub(super) fn take_attr_list(&mut self, result: AttrSet) -> AttrList {
        let function = self.take_function_attrs();
        AttrList::new(self.context, function, result, self.param_attrs.drain(..).as_slice())
    }

    /// `byval` or the like without a type, as written before LLVM 12.
    pub(crate) fn pointee_attribute(&self, at: u32, kind: AttrKind) -> Built<Attr> {
        match self.last_pointee {
            Some(pointee) => Ok(Attr::Type(kind, pointee)),
            None => fail(at, format!("`{0}` needs a type, as in `{0}(i32)`", kind.keyword())),
        }
    }

    pub(crate) fn number_attribute(&self, at: u32, kind: AttrKind, first: u64, second: Option<u64>) -> Built<Attr> {
        let pair = |absent: u64| {
            let halves = u32::try_from(first).ok().zip(u32::try_from(second.unwrap_or(absent)).ok());
            halves.map(|(high, low)| u64::from(high) << 32 | u64::from(low))
        };
        let value = match kind {
            AttrKind::AllocSize => pair(Attr::NO_SECOND_ARGUMENT.into()),
            AttrKind::VScaleRange => pair(first),
            _ => Some(first).filter(|bytes| *bytes > 0 && second.is_none()),
        };
        match value {
            Some(value) => Ok(Attr::Int(kind, value)),
            None => fail(at, format!("these are not valid arguments for `{}`", kind.keyword())),
        }
    }

    pub(crate) fn unwind_table(&self, word: Option<Span>) -> Built<Attr> {
        let kind = |word| self.keyword(word, "`sync` or `async`", |word| spelled(&[(1, "sync"), (2, "async")], word));
        Ok(Attr::Int(AttrKind::UwTable, word.map_or(Ok(2), kind)?))
    }

    pub(crate) fn push_word(&mut self, label: Option<Ident>, word: Span) {
        self.words.push((label, word));
    }

    pub(crate) fn memory(&mut self) -> Built<Attr> {
        let mut effects = MemoryEffects::NONE;
        for (label, word) in &self.words {
            let access = self.keyword(*word, "`none`, `read`, `write` or `readwrite`", ModRef::from_keyword)?;
            effects = match label {
                Some(label) if label.span.of(self.source()) == b"target_mem" => {
                    effects.with(MemoryKind::Target0, access).with(MemoryKind::Target1, access)
                }
                Some(label) => {
                    effects.with(self.keyword(label.span, "a kind of memory", MemoryKind::from_keyword)?, access)
                }
                None => MemoryEffects::all(access),
            };
        }
        self.words.clear();
        Ok(Attr::Int(AttrKind::Memory, effects.0))
    }

    pub(crate) fn captures(&mut self) -> Built<Attr> {
        let (mut other, mut returned) = (CaptureParts::empty(), None);
        for (label, word) in &self.words {
            if let Some(label) = label {
                returned = Some(self.keyword(label.span, "`ret`", |word| (word == b"ret").then(CaptureParts::empty))?);
            }
            let part =
                |word: &[u8]| spelled(CaptureParts::SPELLINGS, word).or((word == b"none").then(CaptureParts::empty));
            *returned.as_mut().unwrap_or(&mut other) |=
                self.keyword(*word, "a part of a pointer that can be captured", part)?;
        }
        self.words.clear();
        Ok(Attr::Int(AttrKind::Captures, Captures { other, returned: returned.unwrap_or(other) }.pack()))
    }

    pub(crate) fn float_class(&self, word: Span) -> Built<u64> {
        Ok(self
            .keyword(word, "a class of floating-point values", |word| spelled(FloatClasses::SPELLINGS, word))?
            .bits())
    }

    pub(crate) fn alloc_kind(&self, words: Ident) -> Built<Attr> {
        let all = |words: &[u8]| {
            let kinds = words.split_str(",").map(|word| spelled(AllocKinds::SPELLINGS, word));
            kinds.reduce(|a, b| Some(a? | b?))?
        };
        Ok(Attr::Int(AttrKind::AllocKind, self.keyword(words.span, "a list of allocation kinds", all)?.bits()))
    }

    pub(crate) fn range(&mut self, at: u32, ty: TypeId, low: Span, high: Span) -> Built<Attr> {
        let mut bound = |span| self.constant(ty, Untyped { at, literal: Literal::Integer(span) });
        Ok(Attr::Range(bound(low)?, bound(high)?))
    }

    pub(crate) fn initializes(&mut self, start: u32) -> Attr {
        let bounds = pop(&mut self.constants, Some(start));
        let ty = self.context.intern_type(Type::Array { element: TypeId::I64, len: bounds.len() as u64 });
        Attr::Initializes(self.context.intern_constant(ty, Constant::Aggregate(bounds.collect())))
    }
}
