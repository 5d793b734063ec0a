//! A calling context, tied to the allocation call that it ends in.

use std::collections::BTreeMap;

use optsim_ir::{GlobalId, InstId, KnownAttachment, MdId, Module};
use optsim_transform::memprof::{ContextSize, HeapContext, Hint, contexts, stack_ids};

/// One way in which the profiled program came to an allocation call.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct AllocationContext {
    /// The function that the allocation stands in.
    pub function: GlobalId,
    /// The call of the allocator.
    pub call: InstId,
    /// The stack ids of the calls that led to `function`, innermost first.
    pub callers: Vec<u64>,
    /// How the memory was used.
    pub hint: Hint,
    /// How much was allocated, if that is known.
    pub sizes: Vec<ContextSize>,
}

impl AllocationContext {
    /// The contexts in a module's `!memprof` metadata, in order.
    pub fn all_in(module: &Module) -> Vec<Self> {
        Self::of_each_allocation(module, |memprof, _| contexts(module, memprof))
    }

    /// For each call with `!memprof`, the contexts that `list` gives for that node and the call's own stack.
    fn of_each_allocation(module: &Module, list: impl Fn(MdId, &[u64]) -> Vec<HeapContext>) -> Vec<Self> {
        let mut all = Vec::new();
        for (function, body) in module.definitions() {
            for call in body.all_insts() {
                let Some(memprof) = body.attachment(call, KnownAttachment::MemProf) else { continue };
                let own =
                    body.attachment(call, KnownAttachment::Callsite).map_or_else(Vec::new, |it| stack_ids(module, it));
                all.extend(list(memprof, &own).into_iter().map(|it| Self::new(function, call, own.len().max(1), it)));
            }
        }
        all
    }

    /// The first `own_frames` of the context's stack are the call's own, and those that it was inlined through.
    pub(crate) fn new(function: GlobalId, call: InstId, own_frames: usize, context: HeapContext) -> Self {
        let HeapContext { stack: mut callers, hint, sizes } = context;
        callers.drain(..own_frames.min(callers.len()));
        Self { function, call, callers, hint, sizes }
    }

    /// The bytes allocated in this context, if they are known.
    pub fn bytes(&self) -> Option<u64> {
        self.sizes.iter().map(|size| size.bytes).reduce(u64::saturating_add)
    }
}

/// The whole stacks that `memprof-use` matched.
///
/// Metadata keeps few of the not-cold contexts, and clones that suit those can still send the others to a cold hint.
/// A run that has both passes hands these from one to the other, so that the plan is held against them all.
#[derive(Clone, Debug, Default)]
pub struct ProfiledStacks(BTreeMap<Vec<u64>, Hint>);

impl ProfiledStacks {
    pub(crate) fn add(&mut self, context: &HeapContext) {
        self.0.insert(context.stack.clone(), context.hint);
    }

    /// Each stack, as a context of every allocation with `!memprof` that it runs through now.
    pub(crate) fn contexts_in(&self, module: &Module) -> Vec<AllocationContext> {
        if self.0.is_empty() {
            return Vec::new();
        }
        AllocationContext::of_each_allocation(module, |_, own| {
            let through =
                self.0.range(own.to_vec()..).take_while(|(stack, _)| !own.is_empty() && stack.starts_with(own));
            through.map(|(stack, &hint)| HeapContext { stack: stack.clone(), hint, sizes: Vec::new() }).collect()
        })
    }
}
