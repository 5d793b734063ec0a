//! Which copied calls have their part of a heap profile's stacks brought up to date, and which lose it.

use optsim_ir::{Body, GlobalId, InstId, KnownAttachment, MdId, Module, Op};
use optsim_remarks::Remarks;

use crate::memprof::{HintOptions, update_inlined_calls};

/// Updates the `copied` calls of `source`, which stand in `caller` for a call whose `!callsite` was `inlined_site`.
pub(super) fn update(
    module: &mut Module,
    (caller, inlined_site): (GlobalId, Option<MdId>),
    source: &Body,
    copied: &[(InstId, InstId)],
    hints: &HintOptions,
    remarks: &mut Remarks,
) {
    let profiled =
        copied.iter().filter(|(original, _)| source.attachment(*original, KnownAttachment::Callsite).is_some());
    let of_calls = profiled.clone().filter(|(original, _)| matches!(source[*original].op, Op::Call(_)));
    // Without a stack to add, LLVM looks only if it has copied a profiled `call`, and so overlooks lone invokes.
    if inlined_site.is_none() && of_calls.clone().next().is_none() {
        return;
    }
    update_inlined_calls(
        module,
        caller,
        inlined_site,
        &profiled.map(|(_, copy)| *copy).collect::<Vec<_>>(),
        hints,
        remarks,
    );

    // A call that has become an invoke keeps the hint that it may just have got, and no metadata.
    let body = module.body_mut(caller);
    for &(_, copy) in of_calls {
        if body[copy].op.is_terminator() {
            body.set_attachment(copy, KnownAttachment::Callsite, None);
            body.set_attachment(copy, KnownAttachment::MemProf, None);
        }
    }
}
