//! What becomes of `!memprof` and `!callsite` on calls that inlining has copied.

use indexmap::IndexSet;
use optsim_ir::{GlobalId, InstId, KnownAttachment, MdId, Module};
use optsim_remarks::Remarks;
use rustc_hash::FxHashMap;

use super::{HeapContext, HintOptions, Hinter, Origin, contexts, stack_ids, stack_node};

/// Keeps one module's heap metadata true through a series of inlinings.
#[derive(Debug)]
pub struct HintKeeper<'a> {
    options: &'a HintOptions,
    /// The contexts of each `!memprof` that has been copied, sorted by stack. An allocation may be inlined into
    /// thousands of callers, and each copy should cost only the contexts that it keeps.
    sorted: FxHashMap<MdId, Vec<HeapContext>>,
}

impl<'a> HintKeeper<'a> {
    /// One that has seen no inlining yet.
    pub fn new(options: &'a HintOptions) -> Self {
        Self { options, sorted: FxHashMap::default() }
    }

    /// Updates `calls`, which were copied into `caller` in the place of a call whose `!callsite` was `inlined_site`.
    ///
    /// Each copy's stack grows by that of the inlined call. An allocation keeps the contexts that run through the
    /// longer stack, and if those agree it needs no cloning and gets its hint at once.
    pub(crate) fn update_inlined_calls(
        &mut self,
        module: &mut Module,
        caller: GlobalId,
        inlined_site: Option<MdId>,
        calls: &[InstId],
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
            let stack: IndexSet<u64> =
                [own_site, inlined_site].into_iter().flat_map(|it| stack_ids(module, it)).collect();
            let stack = Vec::from_iter(stack);
            let all = memprof.map_or(&[][..], |node| {
                self.sorted.entry(node).or_insert_with(|| {
                    let mut all = contexts(module, node);
                    all.sort_by(|a, b| a.stack.cmp(&b.stack));
                    all
                })
            });
            let kept = running_through(all, &stack);
            if kept.len() == all.len() {
                let callsite = stack_node(module, &stack);
                let body = module.body_mut(caller);
                body.set_attachment(call, KnownAttachment::MemProf, memprof);
                body.set_attachment(call, KnownAttachment::Callsite, Some(callsite));
            } else if !kept.is_empty() {
                let hinter = Hinter { module, function: caller, call, options: self.options, remarks };
                hinter.attach(kept.into_iter().cloned().collect(), &stack, Origin::Metadata);
            }
        }
    }
}

/// Those of the `sorted` contexts that agree with `stack` as far as both go.
fn running_through<'c>(sorted: &'c [HeapContext], stack: &[u64]) -> Vec<&'c HeapContext> {
    let from = |start: &[u64]| sorted[sorted.partition_point(|it| *it.stack < *start)..].iter();
    let shorter = (0..stack.len()).map(|length| &stack[..length]);
    let shorter = shorter.flat_map(|start| from(start).take_while(move |it| it.stack == start));
    shorter.chain(from(stack).take_while(|it| it.stack.starts_with(stack))).collect()
}
