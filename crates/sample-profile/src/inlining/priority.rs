//! Prioritized inlining: the call with the most entries first, until the caller reaches its size limit.

use std::cmp::{Ordering, Reverse};
use std::collections::BinaryHeap;

use optsim_decisions::{Advice, Heat, HeatTest, Rule, SizeBound};
use optsim_ir::{GlobalId, InstId, Module};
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
        let (limit, bound) = self.size_limit(module);
        let mut queue = Queue::default();
        self.enqueue(module, &mut queue, self.visit.body(module).all_insts());

        while self.is_smaller_than(module, limit)
            && let Some(Queued { priority: Priority { entries, .. }, call, samples, factor }) = queue.pop()
        {
            match self.classify(module, call) {
                Callee::Indirect => self.promote_dominant_targets(module, &mut queue, call, factor)?,
                Callee::Inlinable(callee) => {
                    let candidate = Candidate { factor, ..self.by_entries(call, callee, samples, entries) };
                    match self.try_inline(module, candidate)? {
                        Some(exposed) => self.enqueue(module, &mut queue, exposed),
                        None => self.left_over.extend(samples.map(|samples| (call, samples))),
                    }
                }
                Callee::Barred(rule) => self.pass_over(module, call, rule, |_, _| None),
                Callee::Other => {}
            }
        }
        if self.visit.minutes.is_watched() {
            let rule = Rule::SizeLimit { size: self.size(module), limit, bound };
            std::iter::from_fn(|| queue.pop()).for_each(|left| self.pass_over(module, left.call, rule, |_, _| None));
        }
        Ok(())
    }

    /// A call under the rule that its entries earn it.
    fn by_entries(&self, call: InstId, callee: GlobalId, samples: Option<SamplesId>, entries: u64) -> Candidate {
        let bar = self.visit.hotness.hot_count();
        let heat = Heat { test: HeatTest::EntriesAboveHot, count: entries, bar, is_hot: entries > bar };
        let rule = match (heat.is_hot, self.visit.mode.inline_cheap) {
            (true, _) => Rule::Hot,
            (false, true) => Rule::Cold,
            (false, false) => Rule::NotHot,
        };
        Candidate::new(call, callee, samples, rule, Some(heat))
    }

    /// Each callee's cost is checked, but many small ones could still make the caller huge.
    fn size_limit(&self, module: &Module) -> (usize, SizeBound) {
        if self.is_replaying() {
            return (usize::MAX, SizeBound::Most);
        }
        let options = self.visit.settings.inlining;
        let grown = (self.size(module) as u32).wrapping_mul(options.growth_limit as u32);
        let (least, most) = (self.visit.mode.min_size_limit, self.visit.mode.max_size_limit);
        match grown.min(most).max(least) {
            limit if limit == grown => (limit as usize, SizeBound::Growth),
            limit if limit == least => (limit as usize, SizeBound::Least),
            limit => (limit as usize, SizeBound::Most),
        }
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
                None => {
                    self.pass_over(module, call, Rule::NotInProfile, |_, _| None);
                    continue;
                }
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
        let (all, least) = (u128::from(indirect.count), options.min_target_percentage);
        indirect.count = factor.of(indirect.count);
        let mut inlined = 0;
        for target in std::mem::take(&mut indirect.targets) {
            let Some(callee) = self.function_of(target) else { continue };
            let entries = factor.of(self.visit.profile.estimated_entries(target));
            let candidate = Candidate { factor, ..self.by_entries(call, callee, Some(target), entries) };
            let percentage = (u128::from(entries) * 100).checked_div(all).and_then(|it| it.try_into().ok());
            let percentage = percentage.unwrap_or(u32::MAX);
            if !self.visit.hotness.is_hot(entries) {
                let heat = candidate.heat.map(|heat| Heat { test: HeatTest::EntriesReachHot, ..heat });
                self.leave(module, Candidate { rule: Rule::NotHot, heat, ..candidate }, Advice::Ignore);
            } else if inlined >= options.targets_exempt_from_percentage && percentage < least {
                self.leave(
                    module,
                    Candidate { rule: Rule::MinorTarget { percentage, least }, ..candidate },
                    Advice::Ignore,
                );
            } else if let Some(exposed) = self.promote_and_inline(module, &mut indirect, candidate, entries)? {
                self.enqueue(module, queue, exposed);
                inlined += 1;
            }
        }
        Ok(())
    }
}
