//! How contexts, stacks and hints are spelled in the IR. Readers take a verified module's shapes for granted.

use std::fmt;

use optsim_ir::{Body, Context, GlobalId, InstId, MdId, MdValue, Module};
use optsim_remarks::Remark;

const ATTRIBUTE: &str = "memprof";

/// How memory is used, and so where the allocator should put it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hint {
    /// Neither of the others. An allocation with no hint is treated so too.
    NotCold,
    /// It lives long and is seldom touched.
    Cold,
    /// It is touched very often.
    Hot,
}

impl Hint {
    /// Its spelling in attributes and metadata.
    pub fn name(self) -> &'static str {
        match self {
            Self::NotCold => "notcold",
            Self::Cold => "cold",
            Self::Hot => "hot",
        }
    }

    /// Ends a remark about a call that was given this hint.
    pub fn complete(self, remark: Remark) -> Remark {
        remark.text(" marked with memprof allocation attribute ").arg("Attribute", self.name())
    }

    fn named(name: &[u8]) -> Option<Self> {
        [Self::NotCold, Self::Cold, Self::Hot].into_iter().find(|hint| hint.name().as_bytes() == name)
    }
}

impl fmt::Display for Hint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// One entry of `!memprof`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct HeapContext {
    /// Stack ids, from the allocation outwards.
    pub stack: Vec<u64>,
    /// How memory allocated on such a stack is used.
    pub hint: Hint,
    /// The profile's contexts that it stands for, where a flag asked to keep them.
    pub sizes: Vec<ContextSize>,
}

/// The bytes that one of a profile's contexts allocated.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ContextSize {
    /// The hash of its whole stack.
    pub full_id: u64,
    /// Its bytes.
    pub bytes: u64,
}

/// The ids in a `!callsite` node.
pub fn stack_ids(context: &Context, node: MdId) -> Vec<u64> {
    context.md_operands(node).filter_map(|id| context.md_u64(id)).collect()
}

/// A node for `!callsite`.
pub fn stack_node(context: &Context, ids: &[u64]) -> MdId {
    context.tuple(ids.iter().map(|&id| MdValue::Const(context.i64(id))))
}

/// The entries of a `!memprof` node.
pub fn contexts(context: &Context, node: MdId) -> Vec<HeapContext> {
    let size = |pair: MdValue| {
        let [full_id, bytes] = stack_ids(context, pair.as_node()?).try_into().ok()?;
        Some(ContextSize { full_id, bytes })
    };
    let entry = |entry: MdValue| {
        let mut fields = context.md_operands(entry.as_node()?);
        let stack = stack_ids(context, fields.next()?.as_node()?);
        let hint = Hint::named(context.md_string(fields.next()?)?)?;
        Some(HeapContext { stack, hint, sizes: fields.filter_map(size).collect() })
    };
    context.md_operands(node).filter_map(entry).collect()
}

pub(super) fn contexts_node(context: &Context, entries: &[HeapContext]) -> MdId {
    context.tuple(entries.iter().map(|HeapContext { stack, hint, sizes }| {
        let fields = [MdValue::Node(stack_node(context, stack)), context.new_md_string(hint.name())];
        let sizes = sizes.iter().map(|size| MdValue::Node(stack_node(context, &[size.full_id, size.bytes])));
        MdValue::Node(context.tuple(fields.into_iter().chain(sizes)))
    }))
}

/// The hint on an allocation call. An ambiguous call has none.
pub fn hint_of(context: &Context, body: &Body, call: InstId) -> Option<Hint> {
    Hint::named(body[call].op.call()?.attrs.function(context).string(context, ATTRIBUTE)?)
}

/// Gives an allocation call a hint, in the place of any that it has.
pub fn set_hint(module: &mut Module, function: GlobalId, call: InstId, hint: Hint) {
    set_attribute(module, function, call, hint.name());
}

pub(super) fn set_attribute(module: &mut Module, function: GlobalId, call: InstId, value: &str) {
    module.edit_body(function, |module, body| {
        if let Some(call) = body[call].op.call_mut() {
            call.attrs = call.attrs.map_function(module, |attrs| attrs.with_string(module, ATTRIBUTE, value));
        }
    });
}
