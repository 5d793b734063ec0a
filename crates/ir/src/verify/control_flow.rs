//! The rules for blocks, their edges and their phis.

use smallvec::SmallVec;

use super::Verifier;
use crate::{BlockId, Fault, InstId, Op, Value};

impl Verifier<'_> {
    fn require(&self, holds: bool, inst: impl Into<Option<InstId>>, broken: &str) -> Result<(), Fault> {
        if holds { Ok(()) } else { Err(self.fault(inst, broken)) }
    }

    pub(super) fn check_blocks(&self) -> Result<(), Fault> {
        let body = self.body;
        self.require(body.block_count() > 0, None, "a body has no blocks")?;
        let entry = body.entry();
        self.require(
            !body.is_used(entry),
            body.users(entry).next(),
            "the entry block cannot be the target of a branch",
        )?;
        for block in body.blocks() {
            self.require(body.terminator(block).is_some(), body.last_inst(block), "this block has no terminator")?;
            let first = body.first_non_phi(block);
            for inst in body.insts(block).skip_while(|inst| Some(*inst) != first) {
                let op = &body[inst].op;
                self.require(
                    !matches!(op, Op::Phi),
                    inst,
                    "a `phi` must come before the other instructions of its block",
                )?;
                self.require(
                    !op.is_exception_pad() || Some(inst) == first,
                    inst,
                    "only phis may come before an exception pad",
                )?;
                self.require(
                    !op.is_terminator() || body.next_inst(inst).is_none(),
                    inst,
                    "a terminator must end its block",
                )?;
            }
            self.check_phis(block)?;
        }
        body.blocks().filter_map(|block| body.terminator(block)).try_for_each(|terminator| self.check_edges(terminator))
    }

    fn check_phis(&self, block: BlockId) -> Result<(), Fault> {
        let body = self.body;
        if body.phis(block).next().is_none() {
            return Ok(());
        }
        let mut predecessors: SmallVec<BlockId, 8> = body.predecessors(block).collect();
        predecessors.sort_unstable();
        for phi in body.phis(block) {
            let mut incoming: SmallVec<(Value, BlockId), 8> = body.incoming(phi).collect();
            incoming.sort_unstable_by_key(|(_, from)| *from);
            let matches_edges = incoming.iter().map(|(_, from)| from).eq(&predecessors);
            self.require(matches_edges, phi, "a `phi` needs one entry for each edge into its block, and no others")?;
            let agrees = incoming.windows(2).all(|pair| pair[0].1 != pair[1].1 || pair[0].0 == pair[1].0);
            self.require(agrees, phi, "this `phi` has two values for one predecessor")?;
        }
        Ok(())
    }

    /// Unwinding edges, and only those, lead to exception pads.
    fn check_edges(&self, terminator: InstId) -> Result<(), Fault> {
        let body = self.body;
        let operands = body.operands(terminator);
        for (index, target) in
            operands.iter().enumerate().filter_map(|(index, operand)| Some((index, operand.as_block()?)))
        {
            let unwinds = match body[terminator].op {
                Op::Invoke(_) => index == operands.len() - 1,
                op => matches!(op, Op::CleanupRet | Op::CatchSwitch { .. }),
            };
            let is_pad = body.first_non_phi(target).is_some_and(|first| body[first].op.is_exception_pad());
            self.require(
                is_pad || !unwinds,
                terminator,
                "this unwinds to a block that does not start with an exception pad",
            )?;
            self.require(
                unwinds || !is_pad,
                terminator,
                "only unwinding may lead to a block that starts with an exception pad",
            )?;
        }
        Ok(())
    }
}
