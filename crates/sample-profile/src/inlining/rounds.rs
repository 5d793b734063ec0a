//! The default order of inlining: every hot call, in rounds, until a round inlines nothing.

use optsim_ir::{InstId, Module};
use optsim_transform::Overgrown;

use super::{Callee, Candidate, Inliner};
use crate::calls::may_be_inlined;
use crate::probes::Factor;

impl Inliner<'_, '_> {
    /// Each round exposes the calls of the next level of the profile's tree.
    pub(super) fn inline_in_rounds(&mut self, module: &mut Module) -> Result<(), Overgrown> {
        loop {
            let inlined_before = self.inlined;
            for call in self.pick_calls(module) {
                match self.classify(module, call) {
                    Callee::Indirect => self.promote_hot_targets(module, call)?,
                    Callee::Inlinable(callee) => {
                        let samples = self.left_over.get(&call).copied();
                        self.try_inline(module, Candidate { call, callee, samples, count: 0, factor: Factor::WHOLE })?;
                    }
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
    fn pick_calls(&mut self, module: &Module) -> Vec<InstId> {
        let body = self.visit.body(module);
        let mut picked = Vec::new();
        let (mut profiled, mut cheap) = (Vec::new(), Vec::new());
        for block in body.blocks() {
            let mut is_hot = self.is_replaying();
            for call in body.insts(block).filter(|&inst| may_be_inlined(module, body, inst)) {
                let Some(samples) = self.visit.callee_samples(module, call) else {
                    profiled.extend(self.is_replayed(module, call).then_some(call));
                    continue;
                };
                profiled.push(call);
                if self.visit.profile.estimated_entries(samples) > 0 || self.visit.profile.is_context_sensitive() {
                    self.left_over.entry(call).or_insert(samples);
                }
                if self.visit.is_hot(samples) {
                    is_hot = true;
                } else if self.is_cheap(module, call) {
                    cheap.push(call);
                }
            }
            let (calls, reason) = if is_hot { (&profiled, "hotness: '") } else { (&cheap, "size: '") };
            calls.iter().for_each(|&call| self.report_attempt(module, call, reason));
            picked.extend(calls.iter().rev());
            profiled.clear();
            cheap.clear();
        }
        picked.reverse();
        picked
    }

    fn promote_hot_targets(&mut self, module: &mut Module, call: InstId) -> Result<(), Overgrown> {
        let Some(mut indirect) = self.indirect_call(module, call) else { return Ok(()) };
        for target in std::mem::take(&mut indirect.targets) {
            let entries = self.visit.profile.estimated_entries(target);
            indirect.all_copies = indirect.count;
            if self.visit.is_hot(target) && self.promote_and_inline(module, &mut indirect, target, entries)?.is_some() {
                self.left_over.shift_remove(&call);
            }
        }
        Ok(())
    }
}
