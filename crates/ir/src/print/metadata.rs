//! Metadata nodes, attachments and named metadata.

use std::ops::Range;

use super::numbering::NO_SLOT;
use super::writer::{Writer, is_name_byte, push_escaped};
use crate::{Attachment, AttachmentKind, Field, Key, Location, MdId, MdValue, NodeKind, Symbol};

impl Writer<'_> {
    /// `!7`, or an expression in place.
    #[inline]
    pub(super) fn node_reference(&mut self, id: MdId) -> &mut Self {
        match self.numbering().slots[id.index()] {
            NO_SLOT => self.node(id),
            slot => self.put("!").number(slot),
        }
    }

    /// Each attachment, after `separator`.
    #[inline]
    pub(super) fn attachments(&mut self, separator: &str, attachments: &[Attachment]) -> &mut Self {
        self.list("", attachments, |out, attachment| {
            out.put(separator).put("!");
            match attachment.kind {
                AttachmentKind::Known(known) => out.put(known.keyword()),
                AttachmentKind::Custom(name) => out.metadata_name(name),
            };
            out.put(" ").node_reference(attachment.node)
        })
    }

    fn metadata_name(&mut self, name: Symbol) -> &mut Self {
        let name = self.context.symbol_text(name);
        let (first, rest) = name.split_at(name.len().min(1));
        let is_plain = |byte| is_name_byte(byte) || byte == b'$';
        push_escaped(&mut self.out, first, |byte| is_plain(byte) && !byte.is_ascii_digit());
        push_escaped(&mut self.out, rest, is_plain);
        self
    }

    pub(super) fn named_metadata(&mut self) {
        let named = &self.module().named_metadata;
        self.put_if(!named.is_empty(), "\n");
        for (name, nodes) in named {
            self.put("!")
                .metadata_name(*name)
                .put(" = !{")
                .list(", ", nodes, |out, node| out.node_reference(*node))
                .put("}\n");
        }
    }

    pub(super) fn numbered_nodes(&mut self, slots: Range<usize>) {
        self.put_if(slots.start == 0, "\n");
        for slot in slots {
            let node = self.numbering().nodes[slot];
            self.put("!").number(slot).put(" = ").node(node).put("\n");
        }
    }

    fn node(&mut self, id: MdId) -> &mut Self {
        let Some(node) = self.context.node(id) else { return self.location(self.context.location(id)) };
        self.put_if(node.distinct, "distinct ");
        match node.kind {
            NodeKind::Tuple => self.put("!").operands(id),
            kind => self
                .put("!")
                .put(kind.keyword())
                .put("(")
                .list(", ", node.fields, |out, field| out.field(kind, field))
                .put(")"),
        }
    }

    fn operands(&mut self, id: MdId) -> &mut Self {
        let operands = self.context.md_operands(id);
        self.put("{").list(", ", operands, |out, operand| out.metadata_value(operand, "!")).put("}")
    }

    #[inline]
    fn field(&mut self, kind: NodeKind, field: &Field) -> &mut Self {
        if let Some(key) = field.key {
            self.put(key.keyword()).put(": ");
        }
        match (field.key, field.value) {
            (Some(Key::Operands), MdValue::Node(list)) => self.operands(list),
            // Where a field takes any metadata, a string is spelled as in a tuple.
            (Some(key), value @ MdValue::String(_)) if kind.reference_keys().contains(&key) => {
                self.metadata_value(value, "!")
            }
            (_, value) => self.metadata_value(value, ""),
        }
    }

    #[inline]
    fn metadata_value(&mut self, value: MdValue, string_prefix: &str) -> &mut Self {
        let context = self.context;
        match value {
            MdValue::Node(node) => self.node_reference(node),
            MdValue::Number(number) => self.number(number),
            MdValue::Word(word) => self.put(context.text(word)),
            MdValue::String(text) => self.put(string_prefix).string(context.text(text)),
            MdValue::Const(constant) if self.module().is_intact(constant) => self.typed_constant(constant),
            MdValue::Const(_) | MdValue::Null => self.put("null"),
        }
    }

    fn location(&mut self, location: Location) -> &mut Self {
        self.put_if(location.distinct, "distinct ").put("!DILocation(line: ").number(location.line);
        if location.column != 0 {
            self.put(", column: ").number(location.column);
        }
        self.put(", scope: ").node_reference(location.scope);
        if let Some(call) = location.inlined_at {
            self.put(", inlinedAt: ").node_reference(call);
        }
        self.put_if(location.implicit_code, ", isImplicitCode: true");
        if location.atom_group != 0 {
            self.put(", atomGroup: ").number(location.atom_group);
        }
        if location.atom_rank != 0 {
            self.put(", atomRank: ").number(location.atom_rank);
        }
        self.put(")")
    }
}
