//! Cleaning up the copy, in one sweep of each kind: simplify, settle branches, drop dead blocks, join straight lines.
//!
//! It does not repeat until nothing changes. What one sweep leaves behind is part of the next callee's cost.

use optsim_analysis::{BranchWeights, Simplifier, effects, fold};
use optsim_ir::{BlockId, Inst, InstId, IntPredicate, KnownAttachment, Name, Op, TypeId, Value};
use smallvec::SmallVec;

use super::Inlining;

impl Inlining<'_> {
    pub(super) fn tidy(&mut self) {
        self.simplify();
        let blocks = self.new_blocks();
        if blocks.len() > 1 {
            blocks.iter().for_each(|block| self.settle_terminator(*block));
            self.drop_unreachable(&blocks);
            blocks.iter().for_each(|block| self.absorb_successors(*block));
        }
    }

    fn simplify(&mut self) {
        for original in self.source.all_insts() {
            let Some(inst) = self.copies.of(self.body, original) else { continue };
            let Some(simpler) = Simplifier::new(self.facts()).inst(inst) else { continue };
            self.replace(inst, simpler);
            // A load that could be simplified reads a constant, so even an atomic one may go.
            if matches!(self.body[inst].op, Op::Load(_)) || effects::is_removable(self.module, self.body, inst) {
                self.erase(inst);
            }
        }
    }

    /// Makes a terminator plainer where its condition or its targets allow.
    fn settle_terminator(&mut self, block: BlockId) {
        let terminator = self.terminator(block);
        match (self.body[terminator].op, self.body.operands(terminator)) {
            (Op::Br, &[condition, if_true, if_false]) => {
                let only = if_true.as_block().filter(|_| if_true == if_false);
                if let Some(only) = only.or_else(|| self.successor_for(self.body, terminator, condition)) {
                    let kept = [KnownAttachment::Loop, KnownAttachment::Annotation]
                        .map(|kind| (kind, self.body.attachment(terminator, kind)));
                    self.go_only_to(block, only);
                    kept.into_iter().for_each(|(kind, node)| self.body.set_attachment(terminator, kind, node));
                }
            }
            (Op::Switch, _) => self.settle_switch(block, terminator),
            _ => {}
        }
    }

    /// Keeps one edge to `only`, and removes all others out of `block`.
    fn go_only_to(&mut self, block: BlockId, only: BlockId) {
        let mut dropped: SmallVec<_, 4> = self.body.successors(block).collect();
        dropped.iter().position(|to| *to == only).map(|kept| dropped.remove(kept));
        dropped.into_iter().for_each(|to| self.remove_edge(block, to));
        self.make_branch(self.terminator(block), &[only.into()]);
    }

    fn settle_switch(&mut self, block: BlockId, switch: InstId) {
        let Some(default) = self.body.successors(block).next() else { return };
        let is_impossible =
            self.body.first_non_phi(default).is_some_and(|first| self.body[first].op == Op::Unreachable);
        let expected = self.body.cases(switch).next().filter(|_| is_impossible).map_or(default, |(_, to)| to);
        let known = |this: &Self| this.successor_for(this.body, switch, this.body.operands(switch)[0]);
        let mut weights = BranchWeights::of(self.module, self.body, switch)
            .filter(|weights| weights.weights.len() == self.body.successors(block).count());

        // A case that goes where the default does is needless.
        let (cases_before, mut case) = (self.body.cases(switch).count(), 1);
        while let Some(&[value, to]) = self.body.operands(switch).get(2 * case..2 * case + 2) {
            if value == self.body.operands(switch)[0] {
                break;
            } else if to != default.into() {
                case += 1;
                continue;
            }
            if let Some(BranchWeights { weights, .. }) = &mut weights {
                weights[0] = weights[0].wrapping_add(weights.swap_remove(case));
            }
            self.remove_edge(block, default);
            self.remove_pair(switch, 2 * case);
        }

        let has_one_target = self.body.cases(switch).all(|(_, to)| to == expected);
        let matched = self.body.cases(switch).any(|(value, _)| self.body.operands(switch)[0] == value.into());
        if let Some(only) = known(self).filter(|_| matched).or(has_one_target.then_some(expected)).or(known(self)) {
            self.go_only_to(block, only);
        } else if let &[tested, _, value, to] = self.body.operands(switch) {
            self.branch_on_equality(switch, [tested, value], [to, default.into()]);
            weights
                .iter_mut()
                .for_each(|weights| *weights = BranchWeights::measured(weights.weights.iter().rev().copied()));
            self.body.set_attachment(switch, KnownAttachment::Prof, weights.map(|weights| weights.node(self.module)));
        } else if let Some(weights) = weights.filter(|_| self.body.cases(switch).count() < cases_before) {
            self.body.set_attachment(switch, KnownAttachment::Prof, Some(weights.node(self.module)));
        }
    }

    /// Turns a switch with one case into a comparison and a branch.
    fn branch_on_equality(&mut self, switch: InstId, compared: [Value; 2], [if_equal, otherwise]: [Value; 2]) {
        let compare = Inst::new(Op::ICmp(IntPredicate::Eq), TypeId::I1).at(self.body[switch].location);
        let condition = match fold::inst_of_values(self.module, &compare, &compared) {
            Some(folded) => folded.into(),
            None => {
                let condition = self.body.insert_inst(switch, compare, &compared);
                self.body.set_name(condition, Name::new(self.module.add_text("cond")));
                self.body.move_debug_records(switch, condition);
                Value::Inst(condition)
            }
        };
        self.make_branch(switch, &[condition, if_equal, otherwise]);
    }

    fn drop_unreachable(&mut self, blocks: &[BlockId]) {
        let first = self.copies.entry.index();
        let mut reached = vec![false; self.body.block_bound() - first];
        let mut pending: SmallVec<BlockId, 16> = SmallVec::from([self.copies.entry]);
        while let Some(block) = pending.pop() {
            if !std::mem::replace(&mut reached[block.index() - first], true) {
                pending.extend(self.body.successors(block));
            }
        }
        for &block in blocks.iter().filter(|block| !reached[block.index() - first]) {
            let successors: SmallVec<_, 4> = self.body.successors(block).collect();
            successors.into_iter().for_each(|to| self.remove_edge(block, to));
            while let Some(last) = self.body.last_inst(block) {
                self.erase(last);
            }
            self.body.erase_block(block);
        }
    }

    /// The block that `block` always goes on to, if no other leads there.
    fn sole_continuation(&self, block: BlockId) -> Option<BlockId> {
        let terminator = self.body.terminator(block).filter(|terminator| self.body[*terminator].op == Op::Br)?;
        let &[Value::Block(next)] = self.body.operands(terminator) else { return None };
        self.body.has_one_use(next).then_some(next)
    }

    /// Appends to a block the straight line of blocks that it starts. A block inside such a line waits for its start.
    fn absorb_successors(&mut self, block: BlockId) {
        let predecessor = self.body.predecessors(block).next();
        if !self.body.is_placed(block) || predecessor.is_some_and(|from| self.sole_continuation(from).is_some()) {
            return;
        }
        while let Some(next) = self.sole_continuation(block) {
            for phi in self.body.phis(next).collect::<Vec<_>>() {
                self.replace(phi, self.body.operands(phi)[0]);
                self.erase(phi);
            }
            let branch = self.terminator(block);
            self.append_block(next, block);
            self.erase(branch);
            self.copies.merged.insert(next, block);
        }
    }

    /// Moves all of `block` to the end of `onto`, and erases it.
    pub(super) fn append_block(&mut self, block: BlockId, onto: BlockId) {
        let mut successors: SmallVec<_, 4> = self.body.successors(block).collect();
        successors.sort_unstable();
        successors.dedup();
        successors.into_iter().for_each(|successor| self.body.retarget_phis(successor, block, onto));
        self.body.move_tail(self.first_inst(block), onto, None);
        self.body.erase_block(block);
    }
}
