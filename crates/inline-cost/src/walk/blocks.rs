//! Which blocks are walked: those that can be reached once the branches on known values are folded.

use optsim_ir::{BlockId, Body, InstId, Op, Value};
use smallvec::SmallVec;

use super::table::Table;
use super::{Stop, Walk};
use crate::{Reason, Sink, ThresholdCause};

#[derive(Clone, Copy, Debug, Default)]
struct BlockState {
    is_queued: bool,
    /// How many edges into it may still be taken, once one is known not to be. With none left, it is dead.
    live_edges: Option<u32>,
    /// Where its terminator is known to go.
    only_successor: Option<BlockId>,
}

#[derive(Debug, Default)]
pub(super) struct Blocks {
    states: Table<BlockState>,
    queue: Vec<BlockId>,
}

impl Blocks {
    pub(super) fn reset(&mut self, body: &Body) {
        self.states.reset(body.block_bound());
        self.queue.clear();
        self.enqueue(body.entry());
    }

    fn enqueue(&mut self, block: BlockId) {
        if !std::mem::replace(&mut self.states.get_mut(block.index()).is_queued, true) {
            self.queue.push(block);
        }
    }

    pub(super) fn is_dead(&self, block: BlockId) -> bool {
        self.states.get(block.index()).live_edges == Some(0)
    }

    pub(super) fn is_edge_dead(&self, from: BlockId, to: BlockId) -> bool {
        self.is_dead(from) || self.states.get(from.index()).only_successor.is_some_and(|only| only != to)
    }

    /// Notes that `block` goes only to `taken`, and finds the blocks that this cuts off. A loop keeps itself alive.
    fn fold_branch(&mut self, body: &Body, block: BlockId, taken: BlockId) {
        self.enqueue(taken);
        self.states.get_mut(block.index()).only_successor = Some(taken);
        let mut cut: SmallVec<_, 16> = body.successors(block).filter(|to| *to != taken).collect();
        while let Some(to) = cut.pop() {
            let live =
                self.states.get_mut(to.index()).live_edges.get_or_insert_with(|| body.predecessors(to).count() as u32);
            *live -= 1;
            if *live == 0 {
                cut.extend(body.successors(to));
            }
        }
    }
}

impl<S: Sink> Walk<'_, S> {
    /// Walks the live blocks. Passing the threshold between two blocks is no [`Stop`]: the walk is then concluded as if
    /// the rest were not there. Says whether it got to the end.
    pub(super) fn walk_blocks(&mut self) -> Result<bool, Stop> {
        let mut done = 0;
        while let Some(&block) = self.blocks.queue.get(done).filter(|_| !self.is_over_threshold()) {
            done += 1;
            if self.body.is_address_taken(block) {
                return Err(Stop::Obstacle(Reason::BlockAddress));
            }
            let (body, cost_before) = (self.body, self.ledger.cost());
            body.insts(block).try_for_each(|inst| self.step(inst))?;
            match body.terminator(block).and_then(|last| self.known_successor(last)) {
                Some(taken) => self.blocks.fold_branch(body, block, taken),
                None => self.keep_branch(block, self.ledger.cost().wrapping_sub(cost_before)),
            }
        }
        Ok(done == self.blocks.queue.len())
    }

    /// Where a terminator goes for this call. A condition that is written as a constant does not count.
    pub(super) fn known_successor(&self, terminator: InstId) -> Option<BlockId> {
        let operands = self.body.operands(terminator);
        let condition = self.values.discovered(*operands.first()?)?;
        let number = self.module.as_int(condition)?.unsigned();
        match (self.body[terminator].op, operands) {
            (Op::Br, &[_, if_true, if_false]) => if number == 0 { if_false } else { if_true }.as_block(),
            (Op::Switch, &[_, Value::Block(default), ..]) => {
                Some(self.body.cases(terminator).find(|(case, _)| *case == condition).map_or(default, |(_, to)| to))
            }
            _ => None,
        }
    }

    /// Goes on to all successors of a block that cost `cost`.
    fn keep_branch(&mut self, block: BlockId, cost: i32) {
        let mut successors = 0;
        for successor in self.body.successors(block) {
            self.blocks.enqueue(successor);
            successors += 1;
        }
        if successors > 1 && !std::mem::replace(&mut self.tally.has_branched, true) {
            self.ledger.allow(ThresholdCause::SingleBlock, -self.bonuses.single_block);
        }
        if self.benefit.is_ok_and(|counts| counts.of_block(block) == 0) {
            self.tally.cold_cost = self.tally.cold_cost.wrapping_add(cost);
        }
    }
}
