//! Profile counts: the call's share of the callee's counts goes to the copy, and the callee keeps the rest.

use optsim_analysis::{EntryCount, Facts, scale_counts};
use optsim_ir::{BlockId, Body, GlobalId, InstId, KnownAttachment, MdId, Module, Op};

use crate::inline::Inlining;

/// A part of a function's entry count.
#[derive(Clone, Copy)]
struct Share {
    part: u64,
    whole: u64,
}

impl Share {
    /// The share of a call that ran `count` times. That may be an estimate, and more than the callee has.
    fn of_call(module: &Module, callee: GlobalId, count: u64) -> Option<Self> {
        let whole = EntryCount::of(module, callee).filter(|whole| *whole > 0)?;
        Some(Self { part: count.min(whole), whole })
    }

    /// The new `!prof` of each of these calls, and of the loads of the virtual tables that they call through.
    fn of_calls(
        self,
        module: &Module,
        function: GlobalId,
        body: &Body,
        calls: impl Iterator<Item = InstId>,
    ) -> Vec<(InstId, MdId)> {
        let table = |call: InstId| {
            let slot = body.operands(call)[0].as_inst().filter(|slot| matches!(body[*slot].op, Op::Load(_)))?;
            let (table, _) = Facts::new(module, function, body).base_and_offset(body.operands(slot)[0], true);
            table.as_inst().filter(|table| matches!(body[*table].op, Op::Load(_)))
        };
        let scaled = |inst| {
            Some((inst, scale_counts(module, body.attachment(inst, KnownAttachment::Prof)?, self.part, self.whole)?))
        };
        let calls = calls.filter(|inst| matches!(body[*inst].op, Op::Call(_) | Op::Invoke(_)));
        calls.flat_map(|call| [Some(call), table(call)]).flatten().filter_map(scaled).collect()
    }
}

impl Inlining<'_> {
    pub(crate) fn scale_copied_counts(&mut self) {
        let Some(share) = self.request.count.and_then(|count| Share::of_call(self.module, self.callee, count)) else {
            return;
        };
        let copies = self.copies.calls.iter().filter_map(|(original, _)| self.copies.of(self.body, *original));
        for (inst, node) in share.of_calls(self.module, self.request.caller, self.body, copies) {
            self.body.set_attachment(inst, KnownAttachment::Prof, Some(node));
        }
    }
}

/// Takes an inlined call's `count` from the callee, and from its calls in the `blocks` that were copied.
pub(crate) fn deduct(module: &mut Module, callee: GlobalId, count: u64, blocks: impl Iterator<Item = BlockId>) {
    let Some(moved) = Share::of_call(module, callee, count).filter(|moved| moved.part > 0) else { return };
    rescale(module, callee, Share { part: moved.whole - moved.part, ..moved }, blocks);
}

/// Raises a function's entry count, if it has one, and the counts of its calls in proportion.
pub fn add_entries(module: &mut Module, function: GlobalId, entries: u64) {
    let Some(whole) = EntryCount::of(module, function) else { return };
    let blocks: Vec<_> = module.body(function).into_iter().flat_map(Body::blocks).collect();
    rescale(module, function, Share { part: whole.wrapping_add(entries), whole }, blocks.into_iter());
}

fn rescale(module: &mut Module, function: GlobalId, share: Share, blocks: impl Iterator<Item = BlockId>) {
    EntryCount::set(module, function, share.part);
    let Some(body) = module.body(function) else { return };
    for (inst, node) in share.of_calls(module, function, body, blocks.flat_map(|block| body.insts(block))) {
        module.body_mut(function).set_attachment(inst, KnownAttachment::Prof, Some(node));
    }
}
