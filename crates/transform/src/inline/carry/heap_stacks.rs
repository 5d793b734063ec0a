//! The stacks that a heap profile has given the copied calls now go on through the inlined call.

use optsim_ir::{InstId, KnownAttachment, Op};
use optsim_remarks::Remarks;

use crate::inline::Inlining;
use crate::memprof::HintKeeper;

impl Inlining<'_> {
    pub(crate) fn extend_heap_stacks(&mut self, hints: &mut HintKeeper, remarks: &mut Remarks) {
        let (caller, body) = (self.request.caller, &*self.body);
        let stack_of = |call: InstId| body.block_of(call).and(body.attachment(call, KnownAttachment::Callsite));
        let profiled: Vec<_> =
            self.copies.calls.iter().map(|(_, copy)| *copy).filter(|copy| stack_of(*copy).is_some()).collect();
        let outer = stack_of(self.request.call);
        // With no stack to add, LLVM looks only if it has copied a profiled `call`, and so overlooks lone invokes.
        if profiled.iter().any(|copy| outer.is_some() || matches!(body[*copy].op, Op::Call(_))) {
            // Hints are given to calls in the module, so the body goes back there for a moment.
            std::mem::swap(self.module.body_mut(caller), self.body);
            hints.update_inlined_calls(self.module, caller, outer, &profiled, remarks);
            std::mem::swap(self.module.body_mut(caller), self.body);
        }
    }
}
