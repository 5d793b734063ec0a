//! One function's record, arranged for looking up calls, and the rule by which a call matches it.

use indexmap::IndexMap;
use optsim_ir::{Context, MdId};
use optsim_profile::Guid;
use optsim_profile::heap::{Allocation, CallStack, Frame, Record, Usage};
use rustc_hash::{FxBuildHasher, FxHashMap};

/// The part of a profiled call site's stack from one of its frames outwards.
struct SiteSuffix<'a> {
    stack: CallStack<'a>,
    skipped: usize,
    /// The function of the last frame that was skipped, which is what a call at this frame called.
    callee: Option<Guid>,
    site: usize,
}

pub(super) struct RecordIndex<'a> {
    record: Record<CallStack<'a>>,
    /// Both are keyed by their innermost frame.
    allocations: FxHashMap<Frame, Vec<usize>>,
    call_sites: FxHashMap<Frame, Vec<SiteSuffix<'a>>>,
    /// Without columns in the profile, those in the IR are ignored.
    has_columns: bool,
}

/// A call matches a profiled stack if its own stack is a prefix of that one. The profiled binary may have inlined more
/// than the IR has, so its stack may be longer. A stack that is shorter says nothing of the call's outer frames.
fn is_prefix<'a>(call_stack: &[Frame], profiled: impl Iterator<Item = &'a Frame>) -> bool {
    profiled.take(call_stack.len()).eq(call_stack)
}

impl<'a> RecordIndex<'a> {
    pub(super) fn new(function: Guid, record: Record<CallStack<'a>>) -> Self {
        let mut allocations = FxHashMap::<_, Vec<_>>::default();
        for (index, allocation) in record.allocations.iter().enumerate() {
            if let Some(&innermost) = allocation.stack.frames().next() {
                allocations.entry(innermost).or_default().push(index);
            }
        }
        // The IR may have inlined less than the binary did, so a call can start at any frame up to the function's own.
        let mut call_sites = FxHashMap::<_, Vec<_>>::default();
        for (site, stack) in record.call_sites.iter().map(|site| site.stack).enumerate() {
            let mut callee = None;
            for (skipped, &frame) in stack.frames().enumerate() {
                call_sites.entry(frame).or_default().push(SiteSuffix { stack, skipped, callee, site });
                callee = Some(frame.function);
                if frame.function == function {
                    break;
                }
            }
        }
        let has_columns = allocations.keys().chain(call_sites.keys()).any(|frame| frame.column != 0);
        Self { record, allocations, call_sites, has_columns }
    }

    /// The stack of a call at `location`, from the first frame that the record knows: the profiled binary may have
    /// lost the innermost. It is empty if the record knows none.
    pub(super) fn stack_at(&self, context: &Context, location: MdId, guids: &mut FxHashMap<MdId, Guid>) -> Vec<Frame> {
        let frames = context.inline_stack(location).filter_map(|location| {
            let subprogram = context.subprogram(location.scope)?;
            Some(Frame {
                function: *guids.entry(subprogram.id).or_insert_with(|| Guid::of(subprogram.symbol_name())),
                line_offset: location.line.wrapping_sub(subprogram.line) & 0xFFFF,
                column: if self.has_columns { location.column.into() } else { 0 },
            })
        });
        frames.skip_while(|frame| !self.allocates_at(frame) && !self.call_sites.contains_key(frame)).collect()
    }

    pub(super) fn allocates_at(&self, frame: &Frame) -> bool {
        self.allocations.contains_key(frame)
    }

    /// The allocation contexts that a call with this stack matches, by their full ids. Where the profile has one stack
    /// twice, the entry with more bytes counts; between equals, a later one does if it `wins_ties`.
    pub(super) fn allocations_at(
        &self,
        stack: &[Frame],
        wins_ties: impl Fn(Usage) -> bool,
    ) -> IndexMap<u64, &Allocation<CallStack<'a>>, FxBuildHasher> {
        let candidates = self.allocations.get(&stack[0]).into_iter().flatten().map(|&at| &self.record.allocations[at]);
        let mut matched = IndexMap::default();
        for allocation in candidates.filter(|allocation| is_prefix(stack, allocation.stack.frames())) {
            let kept = matched.entry(allocation.stack.full_id()).or_insert(allocation);
            if (allocation.usage.bytes, wins_ties(allocation.usage)) > (kept.usage.bytes, false) {
                *kept = allocation;
            }
        }
        matched
    }

    /// For each call site that a call with this stack matches, the callees that were seen there.
    pub(super) fn call_sites_at(&self, stack: &[Frame]) -> impl Iterator<Item = &[Guid]> {
        let candidates = self.call_sites.get(&stack[0]).into_iter().flatten();
        candidates.filter(|suffix| is_prefix(stack, suffix.stack.frames().skip(suffix.skipped))).map(|suffix| {
            suffix.callee.as_ref().map_or(&self.record.call_sites[suffix.site].callees[..], std::slice::from_ref)
        })
    }
}
