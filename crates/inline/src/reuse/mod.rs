//! Sharing work between runs of the bottom-up inliner that differ only in their thresholds.
//!
//! The pass runs as ever: it takes up the same sites in the same order, and keeps its use counts true. But where the
//! `memory` knows what comes of a site, the IR is not touched, and the edit is only noted as owed. When the batch ends
//! as one of an earlier run did, its functions are taken from that run. As soon as it takes a new turn, the owed edits
//! are made, and the pass goes on for real.

mod memory;

use optsim_analysis::{BlockFrequencies, EntryCount, FunctionUses};
use optsim_inline_cost::Site;
use optsim_ir::{Attr, GlobalId, Module, SecondaryMap};
use optsim_remarks::Remarks;
use optsim_transform::Inlined;

pub use self::memory::Memory;
use self::memory::{Answer, Change, Facts, Inlining, Question, Snapshot, Version};
use crate::act::{Patching, mark_call};
use crate::order::{Exposed, expose};
use crate::policy::Builtin;
use crate::{Halt, Inliner};

/// An edit that the IR does not show yet.
#[derive(Debug)]
enum Owed {
    Inline(Site, Question),
    Mark(Site, Attr),
    Discard(GlobalId),
}

/// One run's use of a [`Memory`].
#[derive(Debug)]
pub(crate) struct Reuse<'a> {
    memory: &'a mut Memory,
    /// The version of each function that has changed, once all that is owed is done.
    versions: SecondaryMap<GlobalId, Option<Version>>,
    owed: Vec<Owed>,
    /// The functions that this batch has changed.
    changed: Vec<GlobalId>,
    /// The place of the last answer that was used.
    last_answer: usize,
}

impl<'a> Reuse<'a> {
    pub(crate) fn new(module: &Module, memory: &'a mut Memory) -> Self {
        memory.begin_run(module.global_bound());
        Self { memory, versions: SecondaryMap::new(), owed: Vec::new(), changed: Vec::new(), last_answer: 0 }
    }

    fn version(&self, function: GlobalId) -> Version {
        self.versions[function].unwrap_or(Version::of_input(function))
    }

    fn advance(&mut self, function: GlobalId, version: Version) {
        if version != self.version(function) {
            self.versions[function] = Some(version);
            self.changed.extend((self.changed.last() != Some(&function)).then_some(function));
        }
    }

    fn change(&mut self, function: GlobalId, change: Change) -> Version {
        let version = self.memory.after(self.version(function), change);
        self.advance(function, version);
        version
    }

    pub(crate) fn facts(&mut self, function: GlobalId) -> &mut Facts {
        self.memory.facts(self.version(function))
    }

    pub(crate) fn mark(&mut self, site: Site, attribute: Attr) {
        self.change(site.caller, Change::Marked(site.call, attribute));
        self.owed.push(Owed::Mark(site, attribute));
    }

    /// Follows the advice of `policy` on a site. If the call is inlined, says what that exposes.
    pub(crate) fn take_up(
        &mut self,
        inliner: &mut Inliner,
        module: &mut Module,
        policy: Builtin,
        site: Site,
        remarks: &mut Remarks,
    ) -> Result<Option<Exposed>, Halt> {
        let is_last_call = module.global(site.callee).linkage.is_local() && inliner.known.uses.count(site.callee) == 1;
        let (caller, callee) = (self.version(site.caller), self.version(site.callee));
        let question = Question { caller, call: site.call, callee, is_last_call, policy };
        // What is left of a function that inlines itself decides which uses go if it dies, so that has to be real.
        let known = self.memory.find(&question, self.last_answer + 1).filter(|place| {
            let answer = &self.memory.answers[*place];
            answer.precedent.holds_under(inliner.settings.costs)
                && answer.precedent.other_functions().map(|other| self.version(other)).eq(answer.others.iter().copied())
                && !(site.caller == site.callee && answer.inlining.is_some())
        });
        self.last_answer = known.unwrap_or_else(|| {
            self.catch_up(inliner, module, remarks);
            let answer = self.find_out(inliner, module, question, site, remarks);
            self.memory.answers.insert_full(question, answer).0
        });
        let answer = &self.memory.answers[self.last_answer];
        let Some(Inlining { caller, callee, exposed, uses }) = &answer.inlining else { return Ok(None) };
        if known.is_some() {
            inliner.known.uses.repeat(uses);
            self.owed.push(Owed::Inline(site, question));
        }
        inliner.log.count_inlined();
        inliner.growth.add(module, site.caller, site.callee, exposed.size)?;
        let (caller, callee, exposed) = (*caller, *callee, exposed.clone());
        self.advance(site.callee, callee);
        self.advance(site.caller, caller);
        Ok(Some(exposed))
    }

    /// Really costs a site, and really inlines it.
    fn find_out(
        &mut self,
        inliner: &mut Inliner,
        module: &mut Module,
        question: Question,
        site: Site,
        remarks: &mut Remarks,
    ) -> Answer {
        self.recall_frequencies(inliner, module, site.caller, question.caller);
        let precedent = question.policy.precedent(&mut inliner.costs, &inliner.known.scene(module), site);
        inliner.costs.report_interruptions(&inliner.known.scene(module), site.caller, remarks);
        let others = precedent.other_functions().map(|other| self.version(other)).collect();
        let entries_before = EntryCount::of(module, site.callee);
        inliner.known.uses.start_recording();
        let inlined = precedent.inlines.then(|| self.rewrite(inliner, module, site, question, remarks));
        let done = inlined.flatten().map(|inlined| (expose(module, site, &inlined, &mut inliner.known.uses), inlined));
        let uses = inliner.known.uses.stop_recording();

        let inlining = done.map(|(exposed, inlined)| {
            let mut callee = question.callee;
            if let entries = EntryCount::of(module, site.callee)
                && entries != entries_before
            {
                let blocks = inlined.blocks.iter().map(|(original, _)| *original).collect();
                callee = self.memory.after(callee, Change::Deducted(entries, blocks));
            }
            let caller = self.memory.after(question.caller, Change::Inlined(site.call, question.callee));
            Inlining { caller, callee, exposed, uses }
        });
        Answer { precedent, others, inlining }
    }

    fn rewrite(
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
    fn recall_frequencies(&mut self, inliner: &Inliner, module: &Module, function: GlobalId, version: Version) {
        let compute = || BlockFrequencies::of(module, module.body(function).expect("the function is defined"));
        let recall = || self.memory.facts(version).frequencies.get_or_insert_with(compute).clone();
        inliner.known.frequencies.offer(function, recall);
    }

    /// Deletes a dead function, as [`Inliner::delete`] does.
    pub(crate) fn delete(&mut self, inliner: &mut Inliner, module: &Module, function: GlobalId) {
        inliner.write_off(module, function);
        match &mut self.facts(function).release {
            Some(uses) => inliner.known.uses.repeat(uses),
            unknown => {
                inliner.known.uses.start_recording();
                inliner.known.uses.remove_function(module, function);
                *unknown = Some(inliner.known.uses.stop_recording());
            }
        }
        self.owed.push(Owed::Discard(function));
    }

    /// Makes the owed edits. Their uses have been counted.
    fn catch_up(&mut self, inliner: &mut Inliner, module: &mut Module, remarks: &mut Remarks) {
        let counted = std::mem::take(&mut inliner.known.uses);
        let mut owed = std::mem::take(&mut self.owed);
        for edit in owed.drain(..) {
            match edit {
                Owed::Inline(site, question) => {
                    let inlined = self.rewrite(inliner, module, site, question, remarks);
                    expose(module, site, &inlined.expect("it was inlined before"), &mut FunctionUses::default());
                }
                Owed::Mark(site, attribute) => mark_call(module, site, attribute),
                Owed::Discard(function) => inliner.discard(module, function),
            }
        }
        (inliner.known.uses, self.owed) = (counted, owed);
    }

    /// Brings the IR up to date. `grown` is the caller of a batch that has inlined something.
    pub(crate) fn settle(
        &mut self,
        inliner: &mut Inliner,
        module: &mut Module,
        grown: Option<GlobalId>,
        remarks: &mut Remarks,
    ) {
        grown.into_iter().for_each(|caller| _ = self.change(caller, Change::Settled));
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

        for function in changed.drain(..) {
            let (run, version, cache) = (self.memory.run, self.version(function), &mut inliner.known.frequencies);
            let frequencies = cache.take(function);
            let fresh = || Snapshot { global: module.global(function).clone(), frequencies, run };
            let snapshot = self.memory.snapshots.entry(version).or_insert_with(fresh);
            snapshot.run = run;
            module.global_mut(function).clone_from(&snapshot.global);
            snapshot.frequencies.clone().into_iter().for_each(|frequencies| cache.put(function, frequencies));
        }
        self.changed = changed;
    }
}
