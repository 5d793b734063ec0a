//! Sharing work between runs of the bottom-up inliner that differ only in their thresholds.
//!
//! The pass runs as ever: it takes up the same sites in the same order, and keeps its use counts true. But where the
//! `memory` knows what comes of a site, the IR is not touched, and the edit is only noted as `owed`. When the batch ends
//! as one of an earlier run did, its functions are taken from that run. As soon as it takes a new turn, the owed edits
//! are made, and the pass goes on for real.

mod memory;
mod owed;

use optsim_analysis::EntryCount;
use optsim_inline_cost::Site;
use optsim_ir::{Attr, GlobalId, Module, SecondaryMap};
use optsim_remarks::Remarks;

pub use self::memory::Memory;
use self::memory::{Answer, Ban, Change, Facts, Inlining, Question, Version};
use self::owed::Owed;
use crate::order::{Exposed, expose};
use crate::policy::Builtin;
use crate::{Halt, Inliner};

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

    fn change(&mut self, function: GlobalId, change: Change) {
        let version = self.memory.after(self.version(function), change);
        self.advance(function, version);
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
        let ban = Ban { caller, call: site.call, callee: module.function(site.callee).attrs, policy };
        if known.is_none() && site.caller != site.callee && self.memory.bans.contains(&ban) {
            return Ok(None);
        }
        self.last_answer = known.unwrap_or_else(|| {
            self.catch_up(inliner, module, remarks);
            let answer = self.find_out(inliner, module, question, site, remarks);
            self.memory.bans.extend(answer.precedent.is_ban.then_some(ban));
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
        let walks = &mut self.memory.facts(question.callee).walks;
        let precedent = question.policy.precedent(&mut inliner.costs, &inliner.known.scene(module), site, walks);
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
}
