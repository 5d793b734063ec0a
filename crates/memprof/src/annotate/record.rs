//! One function's record, arranged for looking up calls, and the rule by which a call matches it.

use indexmap::IndexMap;
use optsim_profile::Guid;
use optsim_profile::heap::{Allocation, CallStack, Frame, Record, Usage};
use rustc_hash::FxBuildHasher;

/// A profiled stack, from one of its frames outwards.
#[derive(Clone, Copy)]
struct Suffix<'a> {
    stack: CallStack<'a>,
    skipped: usize,
    /// Its allocation or call site, in the record.
    owner: usize,
}

impl<'a> Suffix<'a> {
    fn frames(&self) -> impl Iterator<Item = &'a Frame> {
        self.stack.frames().skip(self.skipped)
    }
}

/// Profiled stacks in sorted order, so that those with one prefix are adjacent.
struct SortedStacks<'a>(Vec<Suffix<'a>>);

impl<'a> SortedStacks<'a> {
    /// Only the first `depth` frames are sorted by. Profiled stacks are long, and many differ only far out.
    fn new(mut suffixes: Vec<Suffix<'a>>, depth: usize) -> Self {
        suffixes.sort_by(|a, b| a.frames().take(depth).cmp(b.frames().take(depth)));
        Self(suffixes)
    }

    /// A call matches a profiled stack if its own stack is a prefix of that one. The profiled binary may have inlined
    /// more than the IR has, so its stack may be longer. A shorter one says nothing of the call's outer frames.
    fn matching(&self, call_stack: &[Frame]) -> &[Suffix<'a>] {
        let compare = |suffix: &Suffix<'a>| suffix.frames().take(call_stack.len()).cmp(call_stack);
        let from_first = &self.0[self.0.partition_point(|suffix| compare(suffix).is_lt())..];
        &from_first[..from_first.partition_point(|suffix| compare(suffix).is_eq())]
    }

    fn matching_in_profile_order(&self, call_stack: &[Frame]) -> Vec<Suffix<'a>> {
        let mut matches = self.matching(call_stack).to_vec();
        matches.sort_by_key(|suffix| suffix.owner);
        matches
    }
}

pub(super) struct RecordIndex<'a> {
    record: Record<CallStack<'a>>,
    allocations: SortedStacks<'a>,
    call_sites: SortedStacks<'a>,
    /// Without columns in the profile, those in the IR are ignored.
    has_columns: bool,
}

impl<'a> RecordIndex<'a> {
    /// No stack that is looked up may have more than `depth` frames.
    pub(super) fn new(function: Guid, record: Record<CallStack<'a>>, depth: usize) -> Self {
        let allocations = record.allocations.iter().enumerate();
        let allocations = Vec::from_iter(allocations.map(|(owner, it)| Suffix { stack: it.stack, skipped: 0, owner }));
        // The IR may have inlined less than the binary did, so a call can start at any frame up to the function's own.
        let mut call_sites = Vec::new();
        for (owner, stack) in record.call_sites.iter().map(|site| site.stack).enumerate() {
            let own = stack.frames().position(|frame| frame.function == function);
            let starts = own.map_or_else(|| stack.frames().count(), |own| own + 1);
            call_sites.extend((0..starts).map(|skipped| Suffix { stack, skipped, owner }));
        }
        let has_columns =
            allocations.iter().chain(&call_sites).flat_map(|it| it.frames().take(1)).any(|it| it.column != 0);
        Self {
            record,
            allocations: SortedStacks::new(allocations, depth),
            call_sites: SortedStacks::new(call_sites, depth),
            has_columns,
        }
    }

    /// A call's `frames`, from the first that the record knows: the profiled binary may have lost the innermost.
    pub(super) fn known_stack(&self, mut frames: Vec<Frame>) -> Option<Vec<Frame>> {
        if !self.has_columns {
            frames.iter_mut().for_each(|frame| frame.column = 0);
        }
        let first = frames.iter().position(|&frame| self.allocates_at(frame) || self.has_call_site(&[frame]))?;
        frames.drain(..first);
        Some(frames)
    }

    pub(super) fn allocates_at(&self, frame: Frame) -> bool {
        !self.allocations.matching(&[frame]).is_empty()
    }

    pub(super) fn has_call_site(&self, stack: &[Frame]) -> bool {
        !self.call_sites.matching(stack).is_empty()
    }

    /// The allocation contexts that a call with this stack matches, by their full ids. Where the profile has one stack
    /// twice, the entry with more bytes counts; between equals, a later one does if it `wins_ties`.
    pub(super) fn allocations_at(
        &self,
        stack: &[Frame],
        wins_ties: impl Fn(Usage) -> bool,
    ) -> IndexMap<u64, &Allocation<CallStack<'a>>, FxBuildHasher> {
        let mut matched = IndexMap::default();
        for suffix in self.allocations.matching_in_profile_order(stack) {
            let allocation = &self.record.allocations[suffix.owner];
            let kept = matched.entry(allocation.stack.full_id()).or_insert(allocation);
            if (allocation.usage.bytes, wins_ties(allocation.usage)) > (kept.usage.bytes, false) {
                *kept = allocation;
            }
        }
        matched
    }

    /// The functions that a call with this stack was seen to call. One that the binary had inlined is the frame before.
    pub(super) fn callees_at(&self, stack: &[Frame]) -> impl Iterator<Item = Guid> {
        self.call_sites.matching_in_profile_order(stack).into_iter().flat_map(|Suffix { stack, skipped, owner }| {
            match stack.frames().take(skipped).last() {
                Some(inlined) => vec![inlined.function],
                None => self.record.call_sites[owner].callees.clone(),
            }
        })
    }
}
