//! Prioritized inlining: the call with the most entries first, until the caller reaches its size limit.

use std::cmp::{Ordering, Reverse};
use std::collections::BinaryHeap;

use optsim_ir::{InstId, Module};
use optsim_profile::Guid;
use optsim_profile::sample::SamplesId;
use optsim_transform::Overgrown;

use super::{Callee, Candidate, Inliner};
use crate::calls::may_be_inlined;
use crate::probes::{self, Factor};

/// What makes one call go before another. The fields are compared in order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Priority {
    entries: u64,
    /// A callee with fewer sampled lines is likely to be smaller.
    lines: Reverse<usize>,
    callee: Guid,
}

#[derive(Clone, Copy)]
struct Queued {
    priority: Priority,
    call: InstId,
    /// A call that is inlined because a replay says so need not have any.
    samples: Option<SamplesId>,
    factor: Factor,
}

/// Calls of equal priority leave in the order that the heap's moves give them, and this heap moves as LLVM's does.
type Queue = BinaryHeap<Queued>;

impl Ord for Queued {
    fn cmp(&self, other: &Self) -> Ordering {
        self.priority.cmp(&other.priority)
    }
}

impl PartialOrd for Queued {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Queued {
    fn eq(&self, other: &Self) -> bool {
        self.priority == other.priority
    }
}

impl Eq for Queued {}

impl Inliner<'_, '_> {
    pub(super) fn inline_by_priority(&mut self, module: &mut Module) -> Result<(), Overgrown> {
        let size_limit = self.size_limit(module);
        let mut queue = Queue::default();
        self.enqueue(module, &mut queue, self.visit.body(module).all_insts());

        while self.is_smaller_than(module, size_limit)
            && let Some(Queued { priority: Priority { entries, .. }, call, samples, factor }) = queue.pop()
        {
            match self.classify(module, call) {
                Callee::Indirect => self.promote_dominant_targets(module, &mut queue, call, factor)?,
                Callee::Inlinable(callee) => {
                    match self.try_inline(module, Candidate { call, callee, samples, count: entries, factor })? {
                        Some(exposed) => self.enqueue(module, &mut queue, exposed),
                        None => self.left_over.extend(samples.map(|samples| (call, samples))),
                    }
                }
                Callee::Other => {}
            }
        }
        Ok(())
    }

    /// Each callee's cost is checked, but many small ones could still make the caller huge.
    fn size_limit(&self, module: &Module) -> usize {
        if self.is_replaying() {
            return usize::MAX;
        }
        let options = self.visit.settings.inlining;
        let grown = (self.size(module) as u32).wrapping_mul(options.growth_limit as u32);
        grown.min(self.visit.mode.max_size_limit).max(self.visit.mode.min_size_limit) as usize
    }

    /// Probes are not code, and do not count.
    fn size(&self, module: &Module) -> usize {
        let body = self.visit.body(module);
        body.all_insts().filter(|&inst| !probes::is_block_probe(module, body, inst)).count()
    }

    /// Only a caller that is near its limit needs to be measured.
    fn is_smaller_than(&self, module: &Module, limit: usize) -> bool {
        self.visit.body(module).inst_count() < limit || self.size(module) < limit
    }

    fn enqueue(&mut self, module: &Module, queue: &mut Queue, insts: impl IntoIterator<Item = InstId>) {
        let body = self.visit.body(module);
        for call in insts.into_iter().filter(|&inst| may_be_inlined(module, body, inst)) {
            let samples = self.visit.callee_samples(module, call);
            let (profile, factor) = (&*self.visit.profile, probes::factor(module, body, call));
            let priority = match samples {
                Some(samples) => Priority {
                    entries: factor.of(profile.estimated_entries(samples)),
                    lines: Reverse(profile[samples].lines().len()),
                    callee: profile.names().guid(profile[samples].function),
                },
                None if self.is_replayed(module, call) => {
                    Priority { entries: 0, lines: Reverse(0), callee: Guid(u64::MAX) }
                }
                None => continue,
            };
            queue.push(Queued { priority, call, samples, factor });
        }
    }

    /// Every promotion adds a test to each call of the others, so a target needs a fair share of the calls.
    fn promote_dominant_targets(
        &mut self,
        module: &mut Module,
        queue: &mut Queue,
        call: InstId,
        factor: Factor,
    ) -> Result<(), Overgrown> {
        let Some(mut indirect) = self.indirect_call(module, call) else { return Ok(()) };
        let options = self.visit.settings.inlining;
        let fair_share = u128::from(indirect.count) * u128::from(options.min_target_percentage);
        (indirect.count, indirect.factor) = (factor.of(indirect.count), factor);
        let mut inlined = 0;
        for target in std::mem::take(&mut indirect.targets) {
            let entries = factor.of(self.visit.profile.estimated_entries(target));
            let is_minor = inlined >= options.targets_exempt_from_percentage && u128::from(entries) * 100 < fair_share;
            if is_minor || !self.visit.hotness.is_hot(entries) {
                break;
            }
            if let Some(exposed) = self.promote_and_inline(module, &mut indirect, target, entries)? {
                self.enqueue(module, queue, exposed);
                inlined += 1;
            }
        }
        Ok(())
    }
}
