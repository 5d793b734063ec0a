//! Metadata nodes and attachments.

use optsim_ir::{
    Attachment, AttachmentKind, Field, Key, KeySet, KnownAttachment, Location, MdId, MdValue, Node, NodeKind,
};

use super::{Builder, Built, fail, pop, push};
use crate::numbers::small_integer;
use crate::token::{Ident, Span};

/// What an [`MdId`] means until `link` has seen every chunk.
pub(crate) enum Provisional {
    /// `!7`.
    Numbered(u32),
    /// The node at this index of the same chunk.
    InChunk(usize),
}

impl Provisional {
    /// The lexer keeps numbers below this.
    const IN_CHUNK: usize = 1 << 31;

    #[inline]
    pub(crate) fn of(id: MdId) -> Self {
        id.index().checked_sub(Self::IN_CHUNK).map_or(Self::Numbered(id.index() as u32), Self::InChunk)
    }

    #[inline]
    fn in_chunk(index: usize) -> MdId {
        MdId::at(Self::IN_CHUNK + index)
    }
}

/// `!number = node`.
#[derive(Clone, Copy)]
pub(crate) struct NumberedNode {
    pub(crate) number: u32,
    pub(crate) index: u32,
    pub(crate) offset: u32,
}

impl Builder<'_> {
    #[inline]
    pub(crate) fn define_node(&mut self, offset: u32, number: u32, node: MdId) {
        let index = (node.index() - Provisional::IN_CHUNK) as u32;
        self.chunk.numbered_nodes.push(NumberedNode { number, index, offset });
    }

    pub(crate) fn named_metadata(&mut self, name: Ident, start: Option<u32>) {
        let nodes = pop(&mut self.fields, start).filter_map(|field| field.value.as_node()).collect();
        self.chunk.named_metadata.push((self.symbol(name), nodes));
    }

    #[inline]
    pub(crate) fn push_attachment(&mut self, name: Ident, node: MdId) {
        let kind = match KnownAttachment::from_keyword(name.span.of(self.source())) {
            Some(known) => known.into(),
            None => AttachmentKind::Custom(self.symbol(name)),
        };
        self.attachments.push(Attachment { kind, node });
    }

    #[inline]
    pub(crate) fn push_field(&mut self, key: Option<Key>, value: MdValue) -> u32 {
        push(&mut self.fields, Field { key, value })
    }

    #[inline]
    pub(crate) fn push_named_field(&mut self, key: Ident, value: MdValue) -> Built<u32> {
        let key = self.keyword(key.span, "a field of any metadata node", Key::from_keyword)?;
        Ok(self.push_field(Some(key), value))
    }

    #[inline]
    pub(crate) fn bare_number(&mut self, span: Span) -> MdValue {
        let number = small_integer(span.of(self.source())).and_then(|value| value.try_into().ok());
        number.map_or_else(|| self.bare_word(span), MdValue::Number)
    }

    #[inline]
    pub(crate) fn bare_word(&mut self, span: Span) -> MdValue {
        MdValue::Word(self.strings.pack(span.of(self.source)))
    }

    /// Takes a flag that has a `|` after it.
    pub(crate) fn push_flag(&mut self, flag: Span) {
        self.joined_flags.extend_from_slice(flag.of(self.source));
        self.joined_flags.extend_from_slice(b" | ");
    }

    pub(crate) fn finish_flags(&mut self, last: Span) -> MdValue {
        self.joined_flags.extend_from_slice(last.of(self.source));
        MdValue::Word(self.strings.pack(self.joined_flags.drain(..).as_slice()))
    }

    #[inline]
    fn pop_node(&mut self, kind: NodeKind, distinct: bool, start: Option<u32>) -> MdId {
        let fields = pop(&mut self.fields, start);
        Provisional::in_chunk(self.chunk.nodes.push_node(Node { kind, distinct, fields: fields.as_slice() }))
    }

    #[inline]
    pub(crate) fn tuple(&mut self, distinct: bool, start: Option<u32>) -> MdId {
        self.pop_node(NodeKind::Tuple, distinct, start)
    }

    #[inline]
    pub(crate) fn empty_expression(&mut self) -> MdId {
        let node = self.empty_expression.unwrap_or_else(|| self.pop_node(NodeKind::Expression, false, None));
        *self.empty_expression.insert(node)
    }

    pub(crate) fn specialized_node(
        &mut self,
        distinct: bool,
        at: u32,
        kind: NodeKind,
        start: Option<u32>,
    ) -> Built<MdId> {
        let fields = &self.fields[start.map_or(self.fields.len(), |start| start as usize)..];
        let name = kind.keyword();
        let mut seen = KeySet::default();
        for field in fields {
            match field.key {
                None if kind == NodeKind::Expression => {}
                None => return fail(at, format!("each field of a `{name}` has a name, as in `line: 7`")),
                Some(key) if !kind.allows(key) => {
                    return fail(at, format!("a `{name}` has no field `{}`", key.keyword()));
                }
                Some(key) if !seen.insert(key) => {
                    return fail(at, format!("this `{name}` has `{}` twice", key.keyword()));
                }
                Some(_) => {}
            }
        }
        if kind != NodeKind::Location {
            return Ok(self.pop_node(kind, distinct, start));
        }
        let location = self.location(distinct, fields).or_else(|message| fail(at, message))?;
        pop(&mut self.fields, start);
        Ok(Provisional::in_chunk(self.chunk.nodes.push_location(location)))
    }

    fn location(&self, distinct: bool, fields: &[Field]) -> Result<Location, String> {
        let mut location = Location { distinct, ..Location::new(0, 0, MdId::at(0), None) };
        let mut scope = None;
        for Field { key, value } in fields {
            match (key, *value) {
                (Some(Key::Line), MdValue::Number(line)) => location.line = line,
                (Some(Key::Column), MdValue::Number(column @ ..=0xffff)) => location.column = column as u16,
                (Some(Key::Scope), MdValue::Node(node)) => scope = Some(node),
                (Some(Key::InlinedAt), MdValue::Node(_) | MdValue::Null) => location.inlined_at = value.as_node(),
                (Some(Key::AtomGroup), MdValue::Number(group)) => location.atom_group = group,
                (Some(Key::AtomRank), MdValue::Number(rank @ ..=0xff)) => location.atom_rank = rank as u8,
                (Some(Key::IsImplicitCode), MdValue::Word(word)) => {
                    location.implicit_code = self.strings.get(word) == b"true"
                }
                _ => return Err(format!("this is not a valid `{}` for a `DILocation`", key.map_or("", Key::keyword))),
            }
        }
        Ok(Location { scope: scope.ok_or("a `DILocation` needs a `scope`")?, ..location })
    }
}
