//! Bringing the IR up to date: by taking functions from earlier runs where that is possible, and else by making the edits.

use optsim_analysis::{BlockFrequencies, FunctionUses};
use optsim_inline_cost::Site;
use optsim_ir::{Attr, GlobalId, Module};
use optsim_remarks::Remarks;
use optsim_transform::Inlined;

use super::Reuse;
use super::memory::{Change, Question, Snapshot, Version};
use crate::Inliner;
use crate::act::{Patching, mark_call};
use crate::order::expose;

/// An edit that the IR does not show yet.
#[derive(Debug)]
pub(super) enum Owed {
    Inline(Site, Question),
    Mark(Site, Attr),
    Discard(GlobalId),
}

impl Reuse<'_> {
    /// Makes the owed edits. Their uses have been counted.
    pub(super) fn catch_up(&mut self, inliner: &mut Inliner, module: &mut Module, remarks: &mut Remarks) {
        let (counted, mut owed) = (std::mem::take(&mut inliner.known.uses), std::mem::take(&mut self.owed));
        for edit in owed.drain(..) {
            match edit {
                Owed::Discard(function) => inliner.discard(module, function),
                Owed::Mark(site, attribute) => mark_call(module, site, attribute),
                Owed::Inline(site, question) => {
                    let inlined =
                        self.rewrite(inliner, module, site, question, remarks).expect("it was inlined before");
                    expose(module, site, &inlined, &mut FunctionUses::default());
                }
            }
        }
        (inliner.known.uses, self.owed) = (counted, owed);
    }

    pub(super) fn rewrite(
        &mut self,
        inliner: &mut Inliner,
        module: &mut Module,
        site: Site,
        question: Question,
        remarks: &mut Remarks,
    ) -> Option<Inlined> {
        self.recall_frequencies(inliner, module, site.caller, question.caller);
        self.recall_frequencies(inliner, module, site.callee, question.callee);
        inliner.rewrite(module, site, Patching::WithinBatch, remarks).ok()
    }

    /// Spares the pass computing the frequencies of a function, which the IR shows in this version.
    pub(super) fn recall_frequencies(
        &mut self,
        inliner: &Inliner,
        module: &Module,
        function: GlobalId,
        version: Version,
    ) {
        let compute = || BlockFrequencies::of(module, module.body(function).expect("the function is defined"));
        let recall = || self.memory.facts(version).frequencies.get_or_insert_with(compute).clone();
        inliner.known.frequencies.offer(function, recall);
    }

    /// Ends a batch. `grown` is its caller, if it has inlined something.
    pub(crate) fn settle(
        &mut self,
        inliner: &mut Inliner,
        module: &mut Module,
        grown: Option<GlobalId>,
        remarks: &mut Remarks,
    ) {
        grown.into_iter().for_each(|caller| self.change(caller, Change::Settled));
        let mut changed = std::mem::take(&mut self.changed);
        changed.retain(|function| !inliner.is_deleted(*function));
        changed.sort_unstable();
        changed.dedup();
        let is_known = changed.iter().all(|function| self.memory.snapshots.contains_key(&self.version(*function)));
        if is_known {
            self.owed.retain(|edit| matches!(edit, Owed::Discard(_)));
        }
        self.catch_up(inliner, module, remarks);
        grown.into_iter().filter(|_| !is_known).for_each(|caller| inliner.end_batch(module, caller));
        changed.drain(..).for_each(|function| self.exchange(inliner, module, function));
        self.changed = changed;
    }

    /// Takes a function from the memory. If that lacks its version, the IR must show it, and it is put there.
    fn exchange(&mut self, inliner: &mut Inliner, module: &mut Module, function: GlobalId) {
        let (version, cache) = (self.version(function), &mut inliner.known.frequencies);
        let frequencies = cache.take(function);
        let shown = || Snapshot { global: module.global(function).clone(), frequencies, last_run: 0 };
        let snapshot = self.memory.snapshots.entry(version).or_insert_with(shown);
        snapshot.last_run = self.memory.run;
        module.global_mut(function).clone_from(&snapshot.global);
        snapshot.frequencies.clone().into_iter().for_each(|frequencies| cache.put(function, frequencies));
    }
}
