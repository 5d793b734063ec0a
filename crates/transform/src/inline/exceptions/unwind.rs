//! Inlining through an `invoke`: whatever would unwind out of the callee goes to the invoke's handler.

use optsim_ir::{AttrKind, BlockId, Call, Flags, Inst, InstId, Intrinsic, KnownAttachment, Name, Op, Value};
use smallvec::SmallVec;

use crate::inline::Inlining;

/// The intrinsics that an exception can come out of, by the start of their names.
const INVOKABLE: [&str; 8] = [
    "llvm.coro.await.suspend",
    "llvm.coro.destroy",
    "llvm.coro.resume",
    "llvm.experimental.gc.statepoint",
    "llvm.experimental.patchpoint",
    "llvm.seh.",
    "llvm.wasm.rethrow",
    "llvm.wasm.throw",
];

/// A block that takes exceptions, and what each of its phis gets from the inlined invoke.
#[derive(Clone)]
pub(super) struct Handler {
    pub(super) block: BlockId,
    phis: SmallVec<(InstId, Value), 4>,
}

impl Inlining<'_> {
    pub(crate) fn route_exceptions(&mut self) {
        let call = self.request.call;
        let (Op::Invoke(_), &[.., Value::Block(block)]) = (self.body[call].op, self.body.operands(call)) else {
            return;
        };
        let from = self.block_of(call);
        let given = |phi| Some((phi, self.body.operands(phi)[2 * self.body.entries_from(phi, from).first()?]));
        let handler = Handler { block, phis: self.body.phis(block).filter_map(given).collect() };
        match self.body.first_non_phi(block).filter(|pad| self.body[*pad].op == Op::LandingPad) {
            Some(pad) => self.route_to_landing_pad(&handler, pad),
            None => self.route_to_funclet(&handler),
        }
        self.remove_edge(self.block_of(call), block);
    }

    fn route_to_landing_pad(&mut self, handler: &Handler, outer: InstId) {
        let mut resumed: Option<(Handler, InstId)> = None;
        for block in self.new_blocks() {
            // A pad in the copy must stop every exception that the outer one is waiting for.
            if let Some(inner) = self.body.first_non_phi(block).filter(|pad| self.body[*pad].op == Op::LandingPad) {
                let (clauses, flags) = (self.body.operands(outer).to_vec(), self.body[outer].flags);
                self.body.push_operands(inner, &clauses);
                self.body[inner].flags |= flags & Flags::CLEANUP;
            }
            let terminator = self.terminator(block);
            self.invoke_calls(block, handler, |_, _| true);
            if self.body[terminator].op == Op::Resume {
                let (inside, exception) = resumed.get_or_insert_with(|| self.open_landing_pad(handler, outer));
                let (from, thrown) = (self.block_of(terminator), self.body.operands(terminator)[0]);
                self.make_branch(terminator, &[inside.block.into()]);
                self.add_edge(from, inside);
                self.add_incoming(*exception, thrown, from);
            }
        }
    }

    pub(super) fn add_edge(&mut self, from: BlockId, handler: &Handler) {
        handler.phis.iter().for_each(|&(phi, value)| self.add_incoming(phi, value, from));
    }

    /// Only unwinding may reach a landing pad, so a `resume` branches to just after it. Returns that place, and the phi
    /// there that merges the exceptions.
    fn open_landing_pad(&mut self, handler: &Handler, pad: InstId) -> (Handler, InstId) {
        let start = self.body.next_inst(pad).expect("the block has a terminator");
        let block = self.body.split_block(start, self.suffixed(handler.block, ".body"));
        let branch = self.append_branch(handler.block, block, self.body[start].location);
        self.body.move_debug_records(start, branch);
        let continue_in_phi = |this: &mut Self, outer: InstId, name| {
            let phi = this.body.insert_inst(start, Inst::new(Op::Phi, this.body[outer].ty), &[]);
            this.body.set_name(phi, name);
            let uses: SmallVec<_, 8> = this.body.uses(outer).collect();
            uses.into_iter().for_each(|found| this.body.set_operand(found.user, found.operand, phi));
            this.add_incoming(phi, outer.into(), handler.block);
            phi
        };
        let mut phis = handler.phis.clone();
        for (phi, _) in &mut phis {
            *phi = continue_in_phi(self, *phi, self.suffixed(*phi, ".lpad-body"));
        }
        let exception = continue_in_phi(self, pad, Name::new(self.module.add_text("eh.lpad-body")));
        (Handler { block, phis }, exception)
    }

    /// Turns the calls of a block that may throw, and that `allowed` accepts, into invokes.
    pub(super) fn invoke_calls(&mut self, block: BlockId, handler: &Handler, allowed: impl Fn(&Self, InstId) -> bool) {
        let calls: SmallVec<_, 8> =
            self.body.insts(block).filter(|inst| self.may_throw(*inst) && allowed(self, *inst)).collect();
        // Splitting from the end moves each instruction once.
        let mut continuations = SmallVec::<BlockId, 8>::new();
        for &call in calls.iter().rev() {
            let next = self.body.next_inst(call).expect("a terminator or the next call follows");
            continuations.push(self.body.split_block(next, self.suffixed(call, ".noexc")));
        }
        for (call, next) in calls.into_iter().zip(continuations.into_iter().rev()) {
            let Op::Call(details) = self.body[call].op else { continue };
            let counts = self.body.attachment(call, KnownAttachment::Prof);
            self.body[call] =
                Inst::new(Op::Invoke(Call { tail: None, ..details }), self.body[call].ty).at(self.body[call].location);
            self.body.push_operands(call, &[next.into(), handler.block.into()]);
            self.body.set_attachments(call, &[]);
            self.body.set_attachment(call, KnownAttachment::Prof, counts);
            self.add_edge(self.block_of(call), handler);
        }
    }

    fn may_throw(&self, inst: InstId) -> bool {
        let module = &*self.module;
        let Some(site) = self.body.call_site(inst).filter(|_| matches!(self.body[inst].op, Op::Call(_))) else {
            return false;
        };
        let can_be_invoked = |callee| match module.function(callee).intrinsic {
            Some(Intrinsic::Other) => INVOKABLE.iter().any(|start| module.name(callee).starts_with(start.as_bytes())),
            intrinsic => intrinsic.is_none(),
        };
        !module.call_has(&site, AttrKind::NoUnwind) && module.direct_callee(&site).is_none_or(can_be_invoked)
    }
}
