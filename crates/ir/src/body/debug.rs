//! Debug records: `#dbg_value` and its kin.
//!
//! They are on no use list. A replaced instruction leaves a forwarding address, which records follow when read.

use std::iter::successors;

use super::{Body, InstId, Value};
use crate::{Context, MdId};

keywords! {
    /// What follows `#dbg_`.
    DebugKind {
        Value = "value", Declare = "declare", DeclareValue = "declare_value", Assign = "assign", Label = "label",
    }
}

/// Where a variable's value is.
#[derive(Clone, Debug)]
pub enum DebugValue {
    /// In one value, or nowhere if that is an empty node.
    One(Value),
    /// Computed from a `!DIArgList`.
    List(Box<[Value]>),
}

impl DebugValue {
    /// The values in it.
    pub(crate) fn values(&self) -> &[Value] {
        match self {
            Self::One(value) => std::slice::from_ref(value),
            Self::List(values) => values,
        }
    }

    fn values_mut(&mut self) -> &mut [Value] {
        match self {
            Self::One(value) => std::slice::from_mut(value),
            Self::List(values) => values,
        }
    }
}

/// What a `#dbg_assign` has beyond a `#dbg_value`.
#[derive(Clone, Copy, Debug)]
pub struct Assignment {
    /// The `DIAssignID` that ties it to a store.
    pub id: MdId,
    /// Where the store goes.
    pub address: Value,
    /// The expression on that address.
    pub address_expression: MdId,
}

/// One debug record.
#[derive(Clone, Debug)]
pub struct DebugRecord {
    /// Its kind.
    pub kind: DebugKind,
    /// Where the variable is. For a label, an empty list.
    pub value: DebugValue,
    /// The variable or label.
    pub variable: MdId,
    /// The expression on the value. A label has none.
    pub expression: Option<MdId>,
    /// The rest of a `#dbg_assign`.
    pub assignment: Option<Box<Assignment>>,
    /// Its location.
    pub location: MdId,
}

impl DebugRecord {
    /// The values that it reads, to change.
    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut Value> {
        self.value.values_mut().iter_mut().chain(self.assignment.as_mut().map(|assignment| &mut assignment.address))
    }

    pub(super) fn for_each_metadata_mut(&mut self, visit: &mut impl FnMut(&mut MdId)) {
        visit(&mut self.variable);
        visit(&mut self.location);
        self.expression.iter_mut().for_each(&mut *visit);
        if let Some(assignment) = &mut self.assignment {
            visit(&mut assignment.id);
            visit(&mut assignment.address_expression);
        }
        for value in self.values_mut() {
            if let Value::Metadata(node) = value {
                visit(node);
            }
        }
    }
}

id! {
    pub(super) struct RecordId;
}

/// An instruction's records form a ring, so that its last one also finds the first, and joining two is one swap.
#[derive(Clone, Debug)]
pub(super) struct RecordNode {
    pub(super) record: DebugRecord,
    next: RecordId,
}

impl Body {
    fn record_ids(&self, inst: InstId) -> impl Iterator<Item = RecordId> {
        let last = self.insts[inst].last_record;
        let first = last.map(|last| self.records[last].next);
        successors(first, move |id| (Some(*id) != last).then(|| self.records[*id].next))
    }

    /// The records that stand before an instruction, in order. Read their values through [`Self::debug_value`].
    #[inline]
    pub fn debug_records(&self, inst: InstId) -> impl Iterator<Item = &DebugRecord> {
        self.record_ids(inst).map(|id| &self.records[id].record)
    }

    /// Adds a record just before an instruction, after those that it has.
    #[inline]
    pub fn push_debug_record(&mut self, inst: InstId, record: DebugRecord) {
        let id = self.records.next_key();
        self.records.push(RecordNode { record, next: id });
        if let Some(last) = self.insts[inst].last_record.replace(id) {
            self.join_rings(last, id);
        }
    }

    /// Moves the records before `from` to stand ahead of those before `to`.
    pub fn move_debug_records(&mut self, from: InstId, to: InstId) {
        let Some(moved) = self.insts[from].last_record.take() else { return };
        match self.insts[to].last_record {
            Some(last) => self.join_rings(moved, last),
            None => self.insts[to].last_record = Some(moved),
        }
    }

    /// Drops the records before an instruction.
    pub(crate) fn clear_debug_records(&mut self, inst: InstId) {
        self.insts[inst].last_record = None;
    }

    fn join_rings(&mut self, a: RecordId, b: RecordId) {
        (self.records[a].next, self.records[b].next) = (self.records[b].next, self.records[a].next);
    }

    pub(super) fn redirect_debug_uses(&mut self, old: InstId, new: Value) {
        if self.records.is_empty() {
            return;
        }
        // A value that is put to use again stands for itself, which also keeps forwarding free of cycles.
        if let Value::Inst(new) = new
            && self.replacements[new].is_some()
        {
            self.replacements[new] = None;
        }
        self.replacements[old] = Some(new);
    }

    /// What a record's value has become: its replacement, or `poison` if it was erased with none.
    #[inline]
    pub fn debug_value(&self, context: &Context, mut value: Value) -> Value {
        while let Value::Inst(inst) = value {
            match self.replacements[inst] {
                Some(replacement) => value = replacement,
                None if self.block_of(inst).is_none() => return context.poison(self[inst].ty).into(),
                None => break,
            }
        }
        value
    }
}
