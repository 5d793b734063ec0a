//! The default order of inlining: every hot call, in rounds, until a round inlines nothing.

use optsim_decisions::{Advice, Heat, Rule};
use optsim_ir::{BlockId, InstId, Module};
use optsim_profile::sample::SamplesId;
use optsim_transform::Overgrown;

use super::{Callee, Candidate, Inliner};
use crate::calls::may_be_inlined;

/// A call to attempt.
#[derive(Clone, Copy)]
struct Pick {
    call: InstId,
    /// A call that is inlined because a replay says so need not have any.
    samples: Option<SamplesId>,
    rule: Rule,
}

impl Inliner<'_, '_> {
    /// Each round exposes the calls of the next level of the profile's tree.
    pub(super) fn inline_in_rounds(&mut self, module: &mut Module) -> Result<(), Overgrown> {
        loop {
            let inlined_before = self.inlined;
            for Pick { call, samples, rule } in self.pick_calls(module) {
                match self.classify(module, call) {
                    Callee::Indirect => self.promote_hot_targets(module, call)?,
                    Callee::Inlinable(callee) => {
                        let heat = samples.map(|samples| self.visit.heat(samples));
                        let samples = self.left_over.get(&call).copied();
                        self.try_inline(module, Candidate::new(call, callee, samples, rule, heat))?;
                    }
                    Callee::Barred(rule) => self.pass_over(module, call, rule, Self::heat_of),
                    Callee::Other => {}
                }
            }
            if self.inlined == inlined_before {
                return Ok(());
            }
        }
    }

    /// The calls to attempt, with the last block's first.
    ///
    /// The calls of a block all run equally often. So one hot callee shows that the block is hot, and then every call
    /// in it that the profile has inlined is attempted, however few samples that callee has.
    fn pick_calls(&mut self, module: &Module) -> Vec<Pick> {
        let (mut picked, mut in_block) = (Vec::new(), Vec::new());
        for block in self.visit.body(module).blocks() {
            self.find_profiled_calls(module, block, &mut in_block);
            let is_hot = self.is_replaying() || in_block.iter().any(|pick| pick.rule == Rule::Hot);
            if !is_hot {
                in_block.retain_mut(|pick| {
                    pick.rule = Rule::Cheap;
                    self.is_wanted_as_cheap(module, *pick)
                });
            }
            let reason = if is_hot { "hotness: '" } else { "size: '" };
            in_block.iter().for_each(|pick| self.report_attempt(module, pick.call, reason));
            picked.extend(in_block.drain(..).rev());
        }
        picked.reverse();
        picked
    }

    /// Adds a block's calls that the profile or a replay has inlined, each with the rule that it has if the block is hot.
    fn find_profiled_calls(&mut self, module: &Module, block: BlockId, found: &mut Vec<Pick>) {
        let body = self.visit.body(module);
        for call in body.insts(block).filter(|&inst| may_be_inlined(module, body, inst)) {
            let samples = self.visit.callee_samples(module, call);
            if let Some(samples) = samples
                && (self.visit.profile.estimated_entries(samples) > 0 || self.visit.profile.is_context_sensitive())
            {
                self.left_over.entry(call).or_insert(samples);
            }
            let rule = match samples {
                None if !self.is_replayed(module, call) => {
                    self.pass_over(module, call, Rule::NotInProfile, |_, _| None);
                    continue;
                }
                Some(samples) if self.visit.heat(samples).is_hot => Rule::Hot,
                _ if self.is_replaying() => Rule::BesideReplay,
                _ => Rule::BesideHot,
            };
            found.push(Pick { call, samples, rule });
        }
    }

    /// Whether a call in a block that is not hot is to be attempted all the same.
    fn is_wanted_as_cheap(&mut self, module: &Module, Pick { call, samples, .. }: Pick) -> bool {
        let callee = module.called_function(self.visit.body(module), call).filter(|_| self.visit.mode.inline_cheap);
        let Some(callee) = callee else {
            self.pass_over(module, call, Rule::NotHot, Self::heat_of);
            return false;
        };
        let verdict = self.cheapness(module, call, callee);
        if !verdict.inlines() {
            let heat = samples.map(|samples| self.visit.heat(samples));
            self.leave(module, Candidate::new(call, callee, samples, Rule::NotCheap, heat), Advice::Refuse(verdict));
        }
        verdict.inlines()
    }

    fn heat_of(&self, samples: SamplesId) -> Option<Heat> {
        Some(self.visit.heat(samples))
    }

    fn promote_hot_targets(&mut self, module: &mut Module, call: InstId) -> Result<(), Overgrown> {
        let Some(mut indirect) = self.indirect_call(module, call) else { return Ok(()) };
        for target in std::mem::take(&mut indirect.targets) {
            let Some(callee) = self.function_of(target) else { continue };
            let (entries, heat) = (self.visit.profile.estimated_entries(target), self.visit.heat(target));
            let candidate = Candidate::new(call, callee, Some(target), Rule::Hot, Some(heat));
            indirect.all_copies = indirect.count;
            if !heat.is_hot {
                self.leave(module, Candidate { rule: Rule::NotHot, ..candidate }, Advice::Ignore);
            } else if self.promote_and_inline(module, &mut indirect, candidate, entries)?.is_some() {
                self.left_over.shift_remove(&call);
            }
        }
        Ok(())
    }
}
