//! A calling context, tied to the allocation call that it ends in.

use optsim_ir::{GlobalId, InstId, KnownAttachment, Module};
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
        let mut all = Vec::new();
        for (function, body) in module.definitions() {
            for call in body.all_insts() {
                let Some(memprof) = body.attachment(call, KnownAttachment::MemProf) else { continue };
                let own = body.attachment(call, KnownAttachment::Callsite).map(|node| stack_ids(module, node));
                let own_frames = own.map_or(1, |own| own.len());
                all.extend(contexts(module, memprof).into_iter().map(|it| Self::new(function, call, own_frames, it)));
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
