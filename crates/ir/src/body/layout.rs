//! The order of blocks and of the instructions in them.

use std::iter::successors;

use super::{BlockId, Body, InstId, Name, Value};
use crate::{Inst, Op};

impl Body {
    /// The first block.
    ///
    /// # Panics
    /// If there is none. A verified body has one.
    #[inline]
    pub fn entry(&self) -> BlockId {
        self.first_block.expect("the body has a block")
    }

    /// The last block.
    pub fn last_block(&self) -> Option<BlockId> {
        self.last_block
    }

    /// The blocks in order.
    #[inline]
    pub fn blocks(&self) -> impl Iterator<Item = BlockId> + Clone {
        successors(self.first_block, |block| self.blocks[*block].next)
    }

    /// A block's instructions in order.
    #[inline]
    pub fn insts(&self, block: BlockId) -> impl Iterator<Item = InstId> + Clone {
        successors(self.blocks[block].first, |inst| self.insts[*inst].next)
    }

    /// Every instruction in order.
    #[inline]
    pub fn all_insts(&self) -> impl Iterator<Item = InstId> {
        self.blocks().flat_map(|block| self.insts(block))
    }

    /// How many instructions stand in blocks.
    pub fn inst_count(&self) -> usize {
        self.placed_insts
    }

    /// How many blocks stand in the body.
    pub fn block_count(&self) -> usize {
        self.placed_blocks
    }

    /// The block that an instruction stands in; none once it is erased.
    #[inline]
    pub fn block_of(&self, inst: InstId) -> Option<BlockId> {
        self.insts[inst].block
    }

    /// Whether a block stands in the body.
    #[inline]
    pub fn is_placed(&self, block: BlockId) -> bool {
        self.blocks[block].placed
    }

    /// The block after this one.
    #[inline]
    pub fn next_block(&self, block: BlockId) -> Option<BlockId> {
        self.blocks[block].next
    }

    /// A block's first instruction.
    #[inline]
    pub fn first_inst(&self, block: BlockId) -> Option<InstId> {
        self.blocks[block].first
    }

    /// A block's first instruction after its phis.
    pub fn first_non_phi(&self, block: BlockId) -> Option<InstId> {
        self.insts(block).find(|inst| !matches!(self[*inst].op, Op::Phi))
    }

    /// A block's last instruction.
    #[inline]
    pub fn last_inst(&self, block: BlockId) -> Option<InstId> {
        self.blocks[block].last
    }

    /// A block's terminator, unless it is still being built.
    #[inline]
    pub fn terminator(&self, block: BlockId) -> Option<InstId> {
        self.last_inst(block).filter(|last| self[*last].op.is_terminator())
    }

    /// The instruction after this one in its block.
    #[inline]
    pub fn next_inst(&self, inst: InstId) -> Option<InstId> {
        self.insts[inst].next
    }

    /// The instruction before this one in its block.
    #[inline]
    pub fn previous_inst(&self, inst: InstId) -> Option<InstId> {
        self.insts[inst].previous
    }

    /// Puts a block before another, or last. A block that stands elsewhere moves.
    pub fn place_block(&mut self, block: BlockId, before: Option<BlockId>) {
        self.detach_block(block);
        let previous = before.map_or(self.last_block, |before| self.blocks[before].previous);
        self.join_blocks(previous, Some(block));
        self.join_blocks(Some(block), before);
        self.blocks[block].placed = true;
        self.placed_blocks += 1;
    }

    fn join_blocks(&mut self, previous: Option<BlockId>, next: Option<BlockId>) {
        *previous.map_or(&mut self.first_block, |previous| &mut self.blocks[previous].next) = next;
        *next.map_or(&mut self.last_block, |next| &mut self.blocks[next].previous) = previous;
    }

    fn detach_block(&mut self, block: BlockId) {
        let node = &mut self.blocks[block];
        if std::mem::take(&mut node.placed) {
            let (previous, next) = (node.previous.take(), node.next.take());
            self.join_blocks(previous, next);
            self.placed_blocks -= 1;
        }
    }

    /// Erases a block with its instructions and their debug records. The caller mends what used them.
    pub fn erase_block(&mut self, block: BlockId) {
        while let Some(last) = self.last_inst(block) {
            self.erase_inst(last);
        }
        self.detach_block(block);
    }

    /// Puts an instruction into `block` before another, or last. One that stands elsewhere moves, and takes its debug
    /// records along.
    #[inline]
    pub fn place_inst(&mut self, inst: InstId, block: BlockId, before: Option<InstId>) {
        self.detach_inst(inst);
        let previous = before.map_or(self.blocks[block].last, |before| self.insts[before].previous);
        self.join_insts(block, previous, Some(inst));
        self.join_insts(block, Some(inst), before);
        self.insts[inst].block = Some(block);
        self.placed_insts += 1;
    }

    #[inline]
    fn join_insts(&mut self, block: BlockId, previous: Option<InstId>, next: Option<InstId>) {
        let block = &mut self.blocks[block];
        *previous.map_or(&mut block.first, |previous| &mut self.insts[previous].next) = next;
        *next.map_or(&mut block.last, |next| &mut self.insts[next].previous) = previous;
    }

    #[inline]
    fn detach_inst(&mut self, inst: InstId) {
        let node = &mut self.insts[inst];
        if let Some(block) = node.block.take() {
            let (previous, next) = (node.previous.take(), node.next.take());
            self.join_insts(block, previous, next);
            self.placed_insts -= 1;
        }
    }

    /// Makes an instruction at the end of a block.
    #[inline]
    pub fn append_inst(&mut self, block: BlockId, inst: Inst, operands: &[Value]) -> InstId {
        let id = self.create_inst(inst, operands);
        self.place_inst(id, block, None);
        id
    }

    /// Makes an instruction before another, and before that one's debug records.
    ///
    /// # Panics
    /// If `before` stands in no block.
    pub fn insert_inst(&mut self, before: InstId, inst: Inst, operands: &[Value]) -> InstId {
        let id = self.create_inst(inst, operands);
        self.place_inst(id, self.block_of(before).expect("the instruction is placed"), Some(before));
        id
    }

    /// Erases an instruction, and drops its operands. The caller mends what used it. Its debug records pass to the
    /// next instruction, so put a terminator's replacement after it before erasing it.
    pub fn erase_inst(&mut self, inst: InstId) {
        if let Some(next) = self.next_inst(inst) {
            self.move_debug_records(inst, next);
        }
        self.truncate_operands(inst, 0);
        self.detach_inst(inst);
    }

    /// Moves `first` and all after it in its block into `block`, before an instruction or last.
    pub fn move_tail(&mut self, first: InstId, block: BlockId, before: Option<InstId>) {
        let mut next = Some(first);
        while let Some(inst) = next {
            next = self.next_inst(inst);
            self.place_inst(inst, block, before);
        }
    }

    /// Moves `first` and all after it into a new block that follows its own, and mends the successors' phis. The old
    /// block is left without a terminator.
    ///
    /// # Panics
    /// If `first` stands in no block.
    pub fn split_block(&mut self, first: InstId, name: Name) -> BlockId {
        let old = self.block_of(first).expect("the instruction is placed");
        let new = self.create_block(name);
        self.place_block(new, self.next_block(old));
        self.move_tail(first, new, None);
        for successor in self.successors(new).collect::<smallvec::SmallVec<_, 4>>() {
            self.retarget_phis(successor, old, new);
        }
        new
    }
}
