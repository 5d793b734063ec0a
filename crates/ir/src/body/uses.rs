//! Operands and use lists. As in LLVM, the newest use comes first, and some results depend on that order.
//!
//! Constants have no use lists, and a phi does not use the blocks that it names: those mentions have a list of their own.

use std::iter::successors;

use smallvec::SmallVec;

use super::{BlockId, Body, InstId, Span, Value};
use crate::{ConstId, Op};

id! {
    /// A place in the operand pool.
    pub(super) struct Slot;
}

#[derive(Clone, Copy, Debug)]
pub(super) struct UseLink {
    /// A slot beyond an instruction's operands that still names it as its user is room for it to grow into.
    user: InstId,
    previous: Option<Slot>,
    next: Option<Slot>,
}

/// One operand of one instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Use {
    /// The instruction.
    pub user: InstId,
    /// The operand's index.
    pub operand: usize,
}

impl Body {
    #[inline]
    fn first_use(&self, value: Value) -> Option<Slot> {
        match value {
            Value::Inst(inst) => self.insts[inst].first_use,
            Value::Param(index) => self.params[index as usize].first_use,
            Value::Block(block) => self.blocks[block].first_use,
            _ => None,
        }
    }

    /// The head of the use list that a slot belongs on.
    #[inline]
    fn list_of(&mut self, slot: usize) -> Option<&mut Option<Slot>> {
        match self.operands[slot] {
            Value::Inst(inst) => Some(&mut self.insts[inst].first_use),
            Value::Param(index) => Some(&mut self.params[index as usize].first_use),
            Value::Block(block) if matches!(self[self.links[slot].user].op, Op::Phi) => {
                Some(&mut self.blocks[block].first_mention)
            }
            Value::Block(block) => Some(&mut self.blocks[block].first_use),
            _ => None,
        }
    }

    #[inline]
    fn link(&mut self, slot: usize) {
        let Some(head) = self.list_of(slot) else { return };
        let next = head.replace(Slot::at(slot));
        (self.links[slot].previous, self.links[slot].next) = (None, next);
        if let Some(next) = next {
            self.links[next.index()].previous = Some(Slot::at(slot));
        }
    }

    fn unlink(&mut self, slot: usize) {
        let UseLink { previous, next, .. } = self.links[slot];
        let Some(head) = self.list_of(slot) else { return };
        match previous {
            Some(previous) => self.links[previous.index()].next = next,
            None => *head = next,
        }
        if let Some(next) = next {
            self.links[next.index()].previous = previous;
        }
    }

    /// Gives an instruction that has no operands a new run of `room` slots, starting with `operands`.
    #[inline]
    pub(super) fn allocate_operands(&mut self, user: InstId, operands: &[Value], room: usize) {
        let span = Span { start: self.operands.len() as u32, len: operands.len() as u32 };
        let end = self.operands.len() + room;
        self.operands.extend_from_slice(operands);
        self.operands.resize(end, Value::Param(0));
        self.links.resize(end, UseLink { user, previous: None, next: None });
        self.insts[user].operands = span;
        span.range().for_each(|slot| self.link(slot));
    }

    /// The uses of a parameter, instruction or block. Debug records are not among them.
    #[inline]
    pub fn uses(&self, value: impl Into<Value>) -> impl Iterator<Item = Use> {
        self.uses_from(self.first_use(value.into()))
    }

    #[inline]
    fn uses_from(&self, first: Option<Slot>) -> impl Iterator<Item = Use> {
        successors(first, |slot| self.links[slot.index()].next).map(|slot| {
            let user = self.links[slot.index()].user;
            Use { user, operand: slot.index() - self.insts[user].operands.start as usize }
        })
    }

    /// The user of each use.
    #[inline]
    pub fn users(&self, value: impl Into<Value>) -> impl Iterator<Item = InstId> {
        self.uses(value).map(|found| found.user)
    }

    /// Whether a parameter, instruction or block has any use.
    #[inline]
    pub fn is_used(&self, value: impl Into<Value>) -> bool {
        self.first_use(value.into()).is_some()
    }

    /// Whether it has exactly one.
    #[inline]
    pub fn has_one_use(&self, value: impl Into<Value>) -> bool {
        self.first_use(value.into()).is_some_and(|slot| self.links[slot.index()].next.is_none())
    }

    /// Changes one operand.
    pub fn set_operand(&mut self, inst: InstId, operand: usize, value: impl Into<Value>) {
        let span = self.insts[inst].operands;
        assert!(operand < span.len as usize, "the instruction has that operand");
        self.set_slot(span.start as usize + operand, value.into());
    }

    fn set_slot(&mut self, slot: usize, value: Value) {
        self.unlink(slot);
        self.operands[slot] = value;
        self.link(slot);
    }

    /// Replaces all of an instruction's operands.
    pub fn set_operands(&mut self, inst: InstId, operands: &[Value]) {
        self.truncate_operands(inst, 0);
        self.push_operands(inst, operands);
    }

    /// Drops the operands after the first `len`.
    pub fn truncate_operands(&mut self, inst: InstId, len: usize) {
        let span = self.insts[inst].operands;
        span.range().skip(len).for_each(|slot| self.unlink(slot));
        self.insts[inst].operands.len = span.len.min(len as u32);
    }

    /// Appends operands, in amortised constant time each.
    pub fn push_operands(&mut self, inst: InstId, more: &[Value]) {
        let used = self.insts[inst].operands.range();
        let wanted = used.end..used.end + more.len();
        if self.links.get(wanted.clone()).is_some_and(|links| links.iter().all(|link| link.user == inst)) {
            self.operands[wanted.clone()].copy_from_slice(more);
            self.insts[inst].operands.len += more.len() as u32;
            wanted.for_each(|slot| self.link(slot));
        } else {
            let all: SmallVec<Value, 8> = self.operands(inst).iter().chain(more).copied().collect();
            self.truncate_operands(inst, 0);
            self.allocate_operands(inst, &all, all.len() + used.len());
        }
    }

    /// Makes every use of `old` a use of `new`. For an instruction, debug records follow. For a block, phis do not:
    /// see [`Self::retarget_phis`].
    pub fn replace_all_uses(&mut self, old: impl Into<Value>, new: impl Into<Value>) {
        let (old, new) = (old.into(), new.into());
        if old == new {
            return;
        }
        while let Some(slot) = self.first_use(old) {
            self.set_slot(slot.index(), new);
        }
        if let Value::Inst(old) = old {
            self.redirect_debug_uses(old, new);
        }
    }

    /// Reorders a use list: the use that is `i`th now goes to place `places[i]`. It does nothing, and says so, unless
    /// `places` is a permutation of the list's length.
    pub fn permute_uses(&mut self, value: Value, places: &[u32]) -> bool {
        let slots = successors(self.first_use(value), |slot| self.links[slot.index()].next);
        let slots: Vec<_> = slots.take(places.len() + 1).collect();
        let mut order: Vec<_> = places.iter().copied().zip(slots.iter().map(|slot| slot.index())).collect();
        order.sort_unstable();
        let valid = slots.len() == places.len() && order.iter().zip(0..).all(|((place, _), index)| *place == index);
        if valid {
            order.into_iter().rev().for_each(|(_, slot)| self.set_slot(slot, value));
        }
        valid
    }

    /// The blocks that a block's terminator names, in order and with repeats.
    #[inline]
    pub fn successors(&self, block: BlockId) -> impl DoubleEndedIterator<Item = BlockId> + Clone {
        let operands = self.terminator(block).map_or(&[][..], |terminator| self.operands(terminator));
        operands.iter().filter_map(|operand| operand.as_block())
    }

    /// The blocks that branch here, once for each edge, in use-list order.
    #[inline]
    pub fn predecessors(&self, block: BlockId) -> impl Iterator<Item = BlockId> {
        self.users(block).filter(|user| self[*user].op.is_terminator()).filter_map(|user| self.insts[user].block)
    }

    /// A block's phis.
    pub fn phis(&self, block: BlockId) -> impl Iterator<Item = InstId> {
        self.insts(block).take_while(|inst| matches!(self[*inst].op, Op::Phi))
    }

    /// A phi's value for each incoming edge.
    pub fn incoming(&self, phi: InstId) -> impl DoubleEndedIterator<Item = (Value, BlockId)> + Clone {
        self.operands(phi).as_chunks().0.iter().filter_map(|&[value, block]| Some((value, block.as_block()?)))
    }

    /// Which of a phi's entries are for edges from one block, in order.
    pub fn entries_from(&self, phi: InstId, from: BlockId) -> SmallVec<usize, 2> {
        // One of the two lists may be very long: the phi's entries, or the block's mentions. So both are searched in
        // step, until either ends.
        let mut mentions = self.uses_from(self.blocks[from].first_mention);
        let (mut by_entry, mut by_mention) = (SmallVec::new(), SmallVec::<_, 2>::new());
        for (entry, pair) in self.operands(phi).as_chunks::<2>().0.iter().enumerate() {
            let Some(mention) = mentions.next() else {
                by_mention.sort_unstable();
                return by_mention;
            };
            by_mention.extend((mention.user == phi).then_some(mention.operand / 2));
            by_entry.extend((pair[1] == from.into()).then_some(entry));
        }
        by_entry
    }

    /// A switch's cases, without the default.
    pub fn cases(&self, switch: InstId) -> impl DoubleEndedIterator<Item = (ConstId, BlockId)> + Clone {
        let (cases, _) = self.operands(switch)[2..].as_chunks();
        cases.iter().filter_map(|&[value, block]| value.as_const().zip(block.as_block()))
    }

    /// Makes the phis of `block` name `new` wherever they name the predecessor `old`.
    pub fn retarget_phis(&mut self, block: BlockId, old: BlockId, new: BlockId) {
        let mut next = self.first_inst(block);
        while let Some(phi) = next.filter(|inst| matches!(self[*inst].op, Op::Phi)) {
            self.entries_from(phi, old).into_iter().for_each(|entry| self.set_operand(phi, 2 * entry + 1, new));
            next = self.next_inst(phi);
        }
    }
}
