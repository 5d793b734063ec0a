//! What becomes of `!memprof` and `!callsite` on calls that inlining has copied.

use indexmap::IndexSet;
use optsim_ir::{GlobalId, InstId, KnownAttachment, MdId, Module};
use optsim_remarks::Remarks;

use super::{HintOptions, Hinter, Origin, contexts, stack_ids, stack_node};

/// Updates `calls`, which were copied into `caller` in the place of a call whose `!callsite` was `inlined_site`.
///
/// Each copy's stack grows by that of the inlined call. An allocation keeps the contexts that run through the longer
/// stack, and if those agree it needs no cloning and gets its hint at once.
pub(crate) fn update_inlined_calls(
    module: &mut Module,
    caller: GlobalId,
    inlined_site: Option<MdId>,
    calls: &[InstId],
    options: &HintOptions,
    remarks: &mut Remarks,
) {
    for &call in calls {
        let body = module.body_mut(caller);
        let Some(own_site) = body.attachment(call, KnownAttachment::Callsite) else { continue };
        let memprof = body.attachment(call, KnownAttachment::MemProf);
        body.set_attachment(call, KnownAttachment::Callsite, None);
        body.set_attachment(call, KnownAttachment::MemProf, None);
        // No context runs through a call that has no `!callsite`.
        let Some(inlined_site) = inlined_site else { continue };

        // LLVM joins the stacks as sets, so a frame that recursion repeats is listed once.
        let stack: IndexSet<u64> = [own_site, inlined_site].into_iter().flat_map(|it| stack_ids(module, it)).collect();
        let stack = Vec::from_iter(stack);
        let mut kept = memprof.map_or_else(Vec::new, |node| contexts(module, node));
        let count_before = kept.len();
        kept.retain(|context| context.stack.iter().zip(&stack).all(|(a, b)| a == b));
        if kept.len() == count_before {
            let callsite = stack_node(module, &stack);
            let body = module.body_mut(caller);
            body.set_attachment(call, KnownAttachment::MemProf, memprof);
            body.set_attachment(call, KnownAttachment::Callsite, Some(callsite));
        } else if !kept.is_empty() {
            Hinter { module, function: caller, call, options, remarks }.attach(kept, &stack, Origin::Metadata);
        }
    }
}
