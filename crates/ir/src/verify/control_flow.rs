//! The rules for blocks, edges and SSA form.

use smallvec::SmallVec;

use super::Verifier;
use crate::{BlockId, Dominators, Fault, InstId, Op, Printer, TypeId, Value};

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
        let mut predecessors: SmallVec<[BlockId; 8]> = body.predecessors(block).collect();
        predecessors.sort_unstable();
        for phi in body.phis(block) {
            let mut incoming: SmallVec<[(Value, BlockId); 8]> = body.incoming(phi).collect();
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

    pub(super) fn check_dominance(&self) -> Result<(), Fault> {
        let body = self.body;
        let dominators = (body.block_count() > 1).then(|| Dominators::of(body));
        let mut is_defined = vec![false; body.inst_bound()];
        for block in body.blocks().filter(|block| dominators.as_ref().is_none_or(|tree| tree.is_reachable(*block))) {
            for inst in body.insts(block) {
                let operands = body.operands(inst);
                for (index, used) in
                    operands.iter().enumerate().filter_map(|(index, operand)| Some((index, operand.as_inst()?)))
                {
                    let is_available = match (&dominators, body[inst].op) {
                        (Some(tree), Op::Phi) => operands[index + 1]
                            .as_block()
                            .is_some_and(|from| self.reaches_edge(tree, used, from, block)),
                        (Some(tree), _) if body.block_of(used) != Some(block) => self.reaches_block(tree, used, block),
                        _ => is_defined[used.index()],
                    };
                    if !is_available && !self.is_passed_as_metadata(inst, index) {
                        let name = Printer::new(self.module).function(self.function).value(used);
                        return Err(self.fault(inst, format!("`{name}` is not defined on every path to this use")));
                    }
                }
                is_defined[inst.index()] = true;
            }
        }
        Ok(())
    }

    /// Such an operand only names a value, and may stand anywhere.
    fn is_passed_as_metadata(&self, inst: InstId, operand: usize) -> bool {
        let params = self.body[inst].op.call().map(|call| &self.module.signature(call.signature).params);
        params.and_then(|params| params.get(operand.checked_sub(1)?)) == Some(&TypeId::METADATA)
    }

    /// The block in which the result of an `invoke` starts to exist.
    fn normal_target(&self, inst: InstId) -> Option<BlockId> {
        let block = self.body.block_of(inst).filter(|_| matches!(self.body[inst].op, Op::Invoke(_)))?;
        self.body.successors(block).next()
    }

    /// Whether every path to the end of `block` has defined `used`.
    fn reaches_block(&self, tree: &Dominators, used: InstId, block: BlockId) -> bool {
        let Some(home) = self.body.block_of(used) else { return false };
        let Some(normal) = self.normal_target(used) else { return tree.dominates(home, block) };
        let only_entered_from_home =
            || self.body.predecessors(normal).all(|from| from == home || tree.dominates(normal, from));
        !tree.is_reachable(block) || (tree.dominates(normal, block) && only_entered_from_home())
    }

    fn reaches_edge(&self, tree: &Dominators, used: InstId, from: BlockId, to: BlockId) -> bool {
        (self.body.block_of(used) == Some(from) && self.normal_target(used) == Some(to))
            || self.reaches_block(tree, used, from)
    }
}
