//! Putting the copy in the call's place.
//!
//! ```text
//! head:  before            head:  before, the copy's entry block
//!        call         =>          the copy's other blocks
//!        after             rest:  the block that returns or a phi of several, after
//! ```

use std::iter::successors;

use optsim_analysis::Simplifier;
use optsim_ir::{BlockId, Inst, InstId, Name, Op, TailKind, Value};
use smallvec::SmallVec;

use super::Inlining;

impl Inlining<'_> {
    /// Returns the two halves of the call's block, if it had to be split.
    pub(super) fn splice(&mut self) -> Option<[BlockId; 2]> {
        let (call, entry) = (self.request.call, self.copies.entry);
        let (blocks, returns) = (self.new_blocks(), self.returns());
        if let (Op::Invoke(_), &[.., Value::Block(normal), _]) = (self.body[call].op, self.body.operands(call)) {
            self.append_branch(self.block_of(call), normal, returns.last().and_then(|ret| self.body[*ret].location));
        }
        self.truncate(call, 0);
        self.body.move_debug_records(call, self.first_inst(entry));

        if let (&[ret], [_]) = (&*returns, &*blocks) {
            self.body.move_tail(self.first_inst(entry), self.block_of(call), Some(call));
            self.body.erase_block(entry);
            self.return_from(ret);
            return None;
        }
        let has_other_exits =
            blocks.iter().filter(|block| self.body[self.terminator(**block)].op == Op::Ret).count() > returns.len();
        let [head, rest] = self.split_at_call();
        blocks.iter().for_each(|block| self.body.place_block(*block, Some(rest)));
        let merged = match *returns {
            [ret] => {
                let last = self.block_of(ret);
                self.body.replace_all_uses(last, rest);
                self.body.move_tail(self.first_inst(last), rest, Some(call));
                self.body.erase_block(last);
                self.return_from(ret);
                None
            }
            _ => self.merge_returns(&returns, rest),
        };
        self.append_block(entry, head);
        if let Some((phi, only)) = merged.and_then(|phi| Some((phi, Simplifier::new(self.facts()).inst(phi)?))) {
            self.replace(phi, only);
            self.erase(phi);
        }
        // After a `musttail` call there was only a return, which nothing reaches if the callee too left by such calls.
        if has_other_exits && returns.is_empty() && self.details.tail == Some(TailKind::MustTail) {
            self.body.erase_block(rest);
        }
        Some([head, rest])
    }

    /// Replaces the call with the result of the only `ret`, which stands just before it.
    fn return_from(&mut self, ret: InstId) {
        let call = self.request.call;
        if let Some(&result) = self.body.operands(ret).first().filter(|result| **result != call.into()) {
            self.replace(call, result);
        }
        self.erase(ret);
        self.erase(call);
    }

    /// Leads each `ret` to `rest`. Returns the phi that takes the call's place, if its result is used.
    fn merge_returns(&mut self, returns: &[InstId], rest: BlockId) -> Option<InstId> {
        let call = self.request.call;
        let phi = (!returns.is_empty() && self.body.is_used(call)).then(|| {
            let phi = self.body.insert_inst(call, Inst::new(Op::Phi, self.body[call].ty), &[]);
            self.body.set_name(phi, self.body.name(call));
            self.replace(call, phi.into());
            phi
        });
        for &ret in returns {
            phi.into_iter().for_each(|phi| self.add_incoming(phi, self.body.operands(ret)[0], self.block_of(ret)));
            self.make_branch(ret, &[rest.into()]);
        }
        self.erase(call);
        phi
    }

    /// Splits the call's block just before the call, and leaves the first half without a terminator.
    fn split_at_call(&mut self) -> [BlockId; 2] {
        let call = self.request.call;
        let block = self.block_of(call);
        let name = Name::new(self.module.add_text([self.module.name(self.callee), ".exit".as_bytes()].concat()));
        if !self.is_near_start(call) || self.body.is_address_taken(block) {
            return [block, self.body.split_block(call, name)];
        }
        // Calls are inlined from first to last, so moving the second half each time would be quadratic in a long block.
        let head = self.body.create_block(self.body.name(block));
        self.body.place_block(head, Some(block));
        self.body.set_name(block, name);
        let before: Vec<_> = self.body.insts(block).take_while(|inst| *inst != call).collect();
        before.into_iter().for_each(|inst| self.body.place_inst(inst, head, None));
        let edges: SmallVec<_, 4> = self.body.uses(block).collect();
        edges.into_iter().rev().for_each(|edge| self.body.set_operand(edge.user, edge.operand, head));
        [head, block]
    }

    /// Whether far fewer instructions stand before `inst` in its block than after it.
    fn is_near_start(&self, inst: InstId) -> bool {
        const MARGIN: usize = 64;
        let mut before = successors(Some(inst), |inst| self.body.previous_inst(*inst));
        let mut after = successors(Some(inst), |inst| self.body.next_inst(*inst)).skip(MARGIN);
        after.any(|_| before.next().is_none())
    }
}
