//! Copying the callee, as far as the arguments let it be reached.
//!
//! An instruction whose operands are all constants is folded and not copied, and a branch on a constant is followed
//! one way only. Phis and terminators get their operands last, when it is known which blocks are there.

use std::collections::BTreeSet;

use optsim_analysis::fold;
use optsim_ir::{BlockId, Body, InstId, Intrinsic, Op, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Inlining;

/// What has become of the callee's instructions and blocks.
pub(super) struct Copies {
    /// For each of the callee's instructions, its copy or the constant that it folded to.
    values: Vec<Option<Value>>,
    /// For each of the callee's blocks, its copy.
    blocks: Vec<Option<BlockId>>,
    /// The block that a copy was appended to.
    pub(super) merged: FxHashMap<BlockId, BlockId>,
    /// The copy of the callee's entry block.
    pub(super) entry: BlockId,
    /// The index from which the caller's instructions are new.
    pub(super) first_inst: usize,
    /// Each call or invoke that was copied, with its copy.
    pub(super) calls: Vec<(InstId, InstId)>,
    /// See [`Inlined::size`](super::Inlined::size).
    pub(super) size: usize,
    /// Whether a `call` was copied.
    pub(super) has_calls: bool,
    /// Whether an `alloca` was copied that may run more than once, or whose size is computed.
    pub(super) has_dynamic_allocas: bool,
}

impl Copies {
    pub(super) fn new(source: &Body, body: &Body) -> Self {
        Self {
            values: vec![None; source.inst_bound()],
            blocks: vec![None; source.block_bound()],
            merged: FxHashMap::default(),
            entry: BlockId::at(body.block_bound()),
            first_inst: body.inst_bound(),
            calls: Vec::new(),
            size: 0,
            has_calls: false,
            has_dynamic_allocas: false,
        }
    }

    /// The copy of an instruction, unless it was folded, simplified away or never reached.
    pub(super) fn of(&self, body: &Body, original: InstId) -> Option<InstId> {
        self.values[original.index()]?.as_inst().filter(|copy| body.block_of(*copy).is_some())
    }

    /// Each block that was kept, with the block that its copy is now part of.
    pub(super) fn blocks(&self, source: &Body, body: &Body) -> Vec<(BlockId, BlockId)> {
        let home = |copy| Some(self.merged.get(&copy).copied().unwrap_or(copy)).filter(|home| body.is_placed(*home));
        source.blocks().filter_map(|block| Some((block, home(self.blocks[block.index()]?)?))).collect()
    }
}

impl Inlining<'_> {
    pub(super) fn copy_reachable_blocks(&mut self) {
        let source = self.source;
        // A block is only reached after its dominators, so every operand but a phi's is copied before its user.
        let mut pending: SmallVec<BlockId, 16> = SmallVec::from([source.entry()]);
        while let Some(block) = pending.pop() {
            if self.copies.blocks[block.index()].is_none() {
                self.copy_block(block);
                match self.known_successor(block) {
                    Some(only) => pending.push(only),
                    None => pending.extend(source.successors(block)),
                }
            }
        }
        let copied = |this: &Self, block: BlockId| Some((block, this.copies.blocks[block.index()]?));
        let pairs: SmallVec<_, 16> = source.blocks().filter_map(|block| copied(self, block)).collect();
        for &(block, copy) in &pairs {
            self.body.place_block(copy, None);
            self.connect(block, copy);
            self.copy_debug_records(block, copy);
        }
        pairs.into_iter().for_each(|(block, copy)| self.fill_phis(block, copy));
    }

    /// What stands in the copy for one of the callee's operands.
    #[inline]
    pub(super) fn translate(&self, value: Value) -> Value {
        let unreached = || self.module.poison(self.source.type_of(self.module, value)).into();
        match value {
            Value::Inst(inst) => self.copies.values[inst.index()].unwrap_or_else(unreached),
            Value::Param(index) => self.args[index as usize],
            Value::Block(block) => self.copies.blocks[block.index()].map_or(value, Value::Block),
            Value::Const(_) | Value::Metadata(_) | Value::MetadataString(_) => value,
        }
    }

    fn copy_block(&mut self, block: BlockId) {
        let source = self.source;
        let copy = self.body.create_block(source.name(block).inlined());
        self.copies.blocks[block.index()] = Some(copy);
        let mut operands = SmallVec::<Value, 8>::new();
        for original in source.insts(block) {
            let inst = &source[original];
            operands.clear();
            if !matches!(inst.op, Op::Phi) && !inst.op.is_terminator() {
                operands.extend(source.operands(original).iter().map(|operand| self.translate(*operand)));
            }
            let value = match inst.op {
                Op::Call(_) if self.module.called_intrinsic(source, original) == Some(Intrinsic::FakeUse) => continue,
                _ if let Some(folded) = fold::inst_of_values(self.module, inst, &operands) => folded.into(),
                _ => self.copy_inst(original, copy, &operands).into(),
            };
            self.copies.values[original.index()] = Some(value);
        }
    }

    #[inline]
    fn copy_inst(&mut self, original: InstId, block: BlockId, operands: &[Value]) -> InstId {
        let source = self.source;
        let inst = source[original];
        match inst.op {
            Op::Call(_) if !self.copies.has_calls => {
                self.copies.has_calls = self.module.called_intrinsic(source, original) != Some(Intrinsic::Pseudoprobe);
            }
            Op::Alloca { .. } => {
                let is_fixed = self.source_facts().int(source.operands(original)[0]).is_some();
                self.copies.has_dynamic_allocas |= !is_fixed || source.block_of(original) != Some(source.entry());
            }
            _ => {}
        }
        let copy = self.body.append_inst(block, inst, operands);
        self.body.set_name(copy, source.name(original).inlined());
        self.relocate(original, copy);
        self.copies.calls.extend(inst.op.call().map(|_| (original, copy)));
        self.copies.size += 1 + source.operands(original).len() / 4;
        copy
    }

    /// The one successor that a block's terminator can go to, if its condition is known.
    fn known_successor(&self, block: BlockId) -> Option<BlockId> {
        let terminator = self.source.terminator(block)?;
        let operands = self.source.operands(terminator);
        if !matches!(self.source[terminator].op, Op::Br | Op::Switch) || operands.len() < 2 {
            return None;
        }
        self.successor_for(self.source, terminator, self.translate(operands[0]))
    }

    /// Where a conditional branch or a switch goes if `condition` is a number.
    pub(super) fn successor_for(&self, body: &Body, terminator: InstId, condition: Value) -> Option<BlockId> {
        let known = condition.as_const()?;
        let (number, operands) = (self.module.as_int(known)?, body.operands(terminator));
        match body[terminator].op {
            Op::Br => operands[if number.unsigned() == 1 { 1 } else { 2 }].as_block(),
            _ => body.cases(terminator).find(|(case, _)| *case == known).map(|(_, to)| to).or(operands[1].as_block()),
        }
    }

    /// Gives the copy of a block's terminator its operands.
    fn connect(&mut self, block: BlockId, copy: BlockId) {
        let (source, terminator) = (self.source, self.terminator(copy));
        if let Some(only) = self.known_successor(block) {
            return self.make_branch(terminator, &[self.translate(only.into())]);
        }
        let operands = source.terminator(block).map_or(&[][..], |original| source.operands(original));
        let operands: SmallVec<_, 8> = operands.iter().map(|operand| self.translate(*operand)).collect();
        self.body.set_operands(terminator, &operands);
    }

    /// Gives the copies of a block's phis the entries of those edges that are left.
    fn fill_phis(&mut self, block: BlockId, copy: BlockId) {
        let source = self.source;
        let Some(first) = source.phis(block).next() else { return };
        // Copied predecessors whose branch was settled have fewer edges here than the phis have entries for them.
        let mut surplus = FxHashMap::<BlockId, isize>::default();
        let copied = source.incoming(first).filter_map(|(_, from)| self.copies.blocks[from.index()]);
        if copied.clone().count() != self.body.predecessors(copy).count() {
            copied.for_each(|from| *surplus.entry(from).or_default() += 1);
            self.body.predecessors(copy).for_each(|from| *surplus.entry(from).or_default() -= 1);
        }
        let mut lost: Vec<_> = surplus.into_iter().flat_map(|(from, count)| (0..count).map(move |_| from)).collect();
        lost.sort_unstable();

        for original in source.phis(block) {
            let mut entries: SmallVec<_, 8> = source.incoming(original).collect();
            for index in (0..entries.len()).rev() {
                let (value, from) = entries[index];
                match self.copies.blocks[from.index()] {
                    Some(from) => entries[index] = (self.translate(value), from),
                    None => _ = entries.swap_remove(index),
                }
            }
            remove_entries(&mut entries, &lost);
            let operands: SmallVec<_, 16> =
                entries.into_iter().flat_map(|(value, from)| [value, from.into()]).collect();
            if let Some(phi) = self.copies.of(self.body, original) {
                self.body.set_operands(phi, &operands);
            }
        }
    }
}

/// Removes a phi's first entry from each of `lost` in turn. As in LLVM, the last entry takes its place.
fn remove_entries(entries: &mut SmallVec<(Value, BlockId), 8>, lost: &[BlockId]) {
    if lost.is_empty() {
        return;
    }
    let mut places: BTreeSet<_> = entries.iter().enumerate().map(|(place, &(_, from))| (from, place)).collect();
    for &from in lost {
        let Some(&(_, place)) = places.range((from, 0)..(from, usize::MAX)).next() else { continue };
        places.remove(&(from, place));
        entries.swap_remove(place);
        if let Some(&(_, moved)) = entries.get(place) {
            places.remove(&(moved, entries.len()));
            places.insert((moved, place));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_entry_takes_the_place_of_the_first_from_a_lost_block() {
        let entry = |value, from| (Value::Param(value), BlockId::at(from));
        let mut entries = SmallVec::from_iter([entry(0, 0), entry(1, 1), entry(2, 2), entry(3, 3), entry(4, 1)]);
        // Entry 4 moves to the front, and so is the first from block 1.
        remove_entries(&mut entries, &[0, 1, 7].map(BlockId::at));
        assert_eq!(entries[..], [entry(3, 3), entry(1, 1), entry(2, 2)]);
    }
}
