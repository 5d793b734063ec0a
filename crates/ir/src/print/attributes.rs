//! Attributes and attribute groups.

use super::writer::{Writer, spellings};
use crate::{
    AllocKinds, Attr, AttrKind, AttrSet, CaptureParts, Captures, FloatClasses, MemoryEffects, MemoryKind, ModRef,
};

impl Writer<'_> {
    /// Each attribute of a set, with a space before it.
    #[inline]
    pub(super) fn attrs(&mut self, attrs: AttrSet) -> &mut Self {
        if attrs == AttrSet::EMPTY {
            return self;
        }
        self.list("", attrs.attrs(self.context), |out, attr| out.put(" ").attr(*attr, false))
    }

    /// ` #7`, unless the set is empty.
    pub(super) fn group(&mut self, attrs: AttrSet) -> &mut Self {
        match self.numbering().groups.get_index_of(&attrs) {
            Some(number) => self.put(" #").number(number),
            None => self,
        }
    }

    pub(super) fn attribute_groups(&mut self) {
        let groups = &self.numbering().groups;
        self.put_if(!groups.is_empty(), "\n");
        for (number, group) in groups.iter().enumerate() {
            let attrs = group.attrs(self.context);
            self.put("attributes #")
                .number(number)
                .put(" = { ")
                .list(" ", attrs, |out, attr| out.attr(*attr, true))
                .put(" }\n");
        }
    }

    pub(super) fn attr(&mut self, attr: Attr, in_group: bool) -> &mut Self {
        let context = self.context;
        self.put(attr.kind().map_or("", AttrKind::keyword));
        match attr {
            Attr::Flag(_) | Attr::Int(AttrKind::UwTable, 2) => self,
            Attr::Int(AttrKind::Align | AttrKind::AlignStack, bytes) if in_group => self.put("=").number(bytes),
            Attr::Int(AttrKind::Align, bytes) => self.put(" ").number(bytes),
            Attr::Int(kind, value) => self.put("(").attr_argument(kind, value).put(")"),
            Attr::Type(_, ty) => self.put("(").ty(ty).put(")"),
            Attr::Range(low, high) => {
                self.put("(").ty(context.constant_type(low)).put(" ").integer(low).put(", ").integer(high).put(")")
            }
            Attr::Initializes(bounds) => {
                let ranges = context.constant(bounds).operands().as_chunks::<2>().0;
                self.put("(").list(", ", ranges, |out, range| {
                    out.put("(").integer(range[0]).put(", ").integer(range[1]).put(")")
                });
                self.put(")")
            }
            Attr::String(key, value) if context.symbol_text(value).is_empty() => self.symbol(key),
            Attr::String(key, value) => self.symbol(key).put("=").symbol(value),
        }
    }

    fn attr_argument(&mut self, kind: AttrKind, value: u64) -> &mut Self {
        let (high, low) = ((value >> 32) as u32, value as u32);
        match kind {
            AttrKind::UwTable => self.put("sync"),
            AttrKind::AllocSize if low == Attr::NO_SECOND_ARGUMENT => self.number(high),
            AttrKind::AllocSize | AttrKind::VScaleRange => self.number(high).put(",").number(low),
            AttrKind::Memory => self.memory(MemoryEffects(value)),
            AttrKind::Captures => self.captures(Captures::unpack(value)),
            AttrKind::NoFpClass => {
                self.list(" ", spellings(FloatClasses::SPELLINGS, FloatClasses::from_bits_retain(value)), Self::put)
            }
            AttrKind::AllocKind => self
                .put("\"")
                .list(",", spellings(AllocKinds::SPELLINGS, AllocKinds::from_bits_retain(value)), Self::put)
                .put("\""),
            _ => self.number(value),
        }
    }

    /// The access to other memory stands without a label, and the parts that differ from it follow.
    fn memory(&mut self, effects: MemoryEffects) -> &mut Self {
        let other = effects.get(MemoryKind::Other);
        let unlabelled = (other != ModRef::None || effects == MemoryEffects::NONE).then_some(None);
        let labelled = MemoryKind::ALL.iter().filter(|kind| effects.get(**kind) != other).map(Some);
        self.list(", ", unlabelled.into_iter().chain(labelled), |out, kind| match kind {
            Some(kind) => out.put(kind.keyword()).put(": ").put(effects.get(*kind).keyword()),
            None => out.put(other.keyword()),
        })
    }

    fn captures(&mut self, Captures { other, returned }: Captures) -> &mut Self {
        if other == returned || !other.is_empty() {
            self.capture_parts(other).put_if(other != returned, ", ");
        }
        if other == returned { self } else { self.put("ret: ").capture_parts(returned) }
    }

    fn capture_parts(&mut self, parts: CaptureParts) -> &mut Self {
        self.put_if(parts.is_empty(), "none").list(", ", spellings(CaptureParts::SPELLINGS, parts), Self::put)
    }
}
