//! Metadata. A node is a kind and its fields; only `DILocation`, which is half of all nodes, has a form of its own.

mod attachment;
mod call_probe;
mod debug_info;
mod discriminator;
mod schema;
mod table;

use bstr::BStr;

pub use attachment::{Attachment, AttachmentKind, KnownAttachment};
pub use call_probe::CallProbe;
pub use debug_info::{Location, Subprogram};
pub use discriminator::Discriminator;
pub use schema::{Key, KeySet, NodeKind};
pub(crate) use table::Metadata;
pub use table::MetadataSegment;

use crate::{ConstId, Context, Text};

id! {
    /// A metadata node: a [`Location`] or a [`Node`].
    ///
    /// Unlike LLVM's, nodes with equal contents may have different ids. Compare contents where that matters.
    pub struct MdId;
}

/// What a field holds.
#[derive(Clone, Copy, Debug)]
pub enum MdValue {
    /// `null`.
    Null,
    /// Another node.
    Node(MdId),
    /// `!"text"` in a tuple, or `"text"` after a key.
    String(Text),
    /// A constant with its type, such as `i64 7`.
    Const(ConstId),
    /// A bare number.
    Number(u32),
    /// Any other bare value as it is written: a name such as `DW_TAG_member`, flags, or a negative or large number.
    Word(Text),
}

impl MdValue {
    /// The node that it refers to.
    #[inline]
    pub fn as_node(self) -> Option<MdId> {
        if let Self::Node(id) = self { Some(id) } else { None }
    }

    /// The constant that it holds.
    #[inline]
    pub fn as_const(self) -> Option<ConstId> {
        if let Self::Const(id) = self { Some(id) } else { None }
    }
}

/// One field of a node.
#[derive(Clone, Copy, Debug)]
pub struct Field {
    /// Its name. The operands of a tuple and of a `DIExpression` have none.
    pub key: Option<Key>,
    /// What it holds.
    pub value: MdValue,
}

/// A view of any node but a location.
#[derive(Clone, Copy, Debug)]
pub struct Node<'a> {
    /// Its kind.
    pub kind: NodeKind,
    /// Whether LLVM keeps it apart from nodes with the same fields.
    pub distinct: bool,
    /// Its fields as they were written.
    pub fields: &'a [Field],
}

impl<'a> Node<'a> {
    /// The field with this name.
    #[inline]
    pub fn get(&self, key: Key) -> Option<MdValue> {
        self.fields.iter().find(|field| field.key == Some(key)).map(|field| field.value)
    }

    /// The node that a field refers to.
    #[inline]
    pub fn reference(&self, key: Key) -> Option<MdId> {
        self.get(key)?.as_node()
    }

    /// A numeric field. An absent one is 0.
    pub fn number(&self, key: Key) -> u32 {
        if let Some(MdValue::Number(number)) = self.get(key) { number } else { 0 }
    }

    /// One operand of a tuple.
    pub fn operand(&self, index: usize) -> Option<MdValue> {
        self.fields.get(index).map(|field| field.value)
    }

    /// The values of all fields.
    pub fn operands(&self) -> impl DoubleEndedIterator<Item = MdValue> + ExactSizeIterator + Clone + use<'a> {
        self.fields.iter().map(|field| field.value)
    }
}

impl Context {
    /// Makes `!{operands}`.
    pub fn tuple(&self, operands: impl IntoIterator<Item = MdValue>) -> MdId {
        let fields: Vec<_> = operands.into_iter().map(|value| Field { key: None, value }).collect();
        self.add_node(NodeKind::Tuple, false, |_| fields)
    }

    /// The operands of a node; none for a location.
    pub fn md_operands(&self, id: MdId) -> impl DoubleEndedIterator<Item = MdValue> + ExactSizeIterator + Clone {
        self.node(id).map_or(&[][..], |node| node.fields).iter().map(|field| field.value)
    }

    /// Makes a string value.
    pub fn new_md_string(&self, bytes: impl AsRef<[u8]>) -> MdValue {
        MdValue::String(self.add_text(bytes))
    }

    /// The string that a value holds.
    pub fn md_string(&self, value: MdValue) -> Option<&BStr> {
        if let MdValue::String(text) = value { Some(self.text(text)) } else { None }
    }

    /// The integer constant that a value holds, zero-extended.
    pub fn md_u64(&self, value: MdValue) -> Option<u64> {
        self.as_u64(value.as_const()?)
    }

    /// A string field of a node. An absent one is empty.
    pub fn md_field_string(&self, node: Node, key: Key) -> &BStr {
        node.get(key).and_then(|value| self.md_string(value)).unwrap_or_default()
    }
}
