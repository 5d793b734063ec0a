//! Telling the log and its observer what was decided, and by which rule.

use optsim_decisions::{Advice, Decision, DecisionLog, Grounds, Heat, HeatTest, Moment, Observer, Outcome, Pass, Rule};
use optsim_inline_cost::Site;
use optsim_ir::{GlobalId, InstId, Module};
use optsim_profile::sample::SamplesId;
use rustc_hash::FxHashMap;

use super::{Candidate, Inliner, Ledger};
use crate::calls::is_indirect_call;

/// Where the loader's decisions go. With no observer, it only counts the calls that are inlined.
#[derive(Debug)]
pub struct Minutes<'a> {
    log: &'a mut DecisionLog,
    observer: Option<&'a mut dyn Observer>,
    /// Why each call and callee of the present function was last left. Every round comes to them again.
    left: FxHashMap<(InstId, GlobalId), (Advice, Rule)>,
}

impl<'a> Minutes<'a> {
    /// Adds to `log`, and shows each decision to `observer`.
    pub fn new(log: &'a mut DecisionLog, observer: Option<&'a mut dyn Observer>) -> Self {
        Self { log, observer, left: FxHashMap::default() }
    }

    /// Lends the log and the observer, for the turn of one function or of all.
    pub(crate) fn lend(&mut self) -> Minutes<'_> {
        Minutes::new(self.log, self.observer.as_deref_mut().map(|observer| observer as _))
    }

    pub(super) fn is_watched(&self) -> bool {
        self.observer.is_some()
    }

    /// Notes that a rule keeps the loader from a whole function.
    pub(crate) fn skip_function(&mut self, module: &Module, ledger: &mut Ledger, caller: GlobalId, rule: Rule) {
        let Some(body) = module.body(caller).filter(|_| self.is_watched()) else { return };
        for (call, callee) in body.all_insts().filter_map(|call| Some((call, module.called_function(body, call)?))) {
            let grounds = Grounds { rule, heat: None, count: None, caller_count: 0 };
            let decision = self.open(module, ledger, Site { caller, call, callee }, Advice::Ignore, grounds);
            self.close(decision, Outcome::Left, &[]);
        }
    }

    /// Shows a decision that has yet to be acted on. A callee without a body leaves nothing to decide.
    fn open(
        &mut self,
        module: &Module,
        ledger: &mut Ledger,
        site: Site,
        advice: Advice,
        grounds: Grounds,
    ) -> Option<Decision> {
        let Site { caller, call, callee } = site;
        let (observer, location) =
            (self.observer.as_mut()?, module.body(callee).and(module.body(caller))?[call].location);
        let id = self.log.site(caller, call);
        let decision =
            Decision { pass: Pass::Loader, site: id, caller, callee, location, advice, outcome: Outcome::Left };
        let (scene, costs) = ledger.pricing(module, grounds.rule);
        let index = self.log.decisions().len();
        observer.observe(Moment { index, decision: &decision, grounds: Some(grounds), site, scene: &scene, costs });
        Some(decision)
    }

    /// Logs what became of a decision, with the calls that inlining has copied.
    pub(super) fn close(&mut self, decision: Option<Decision>, outcome: Outcome, copied: &[(InstId, InstId)]) {
        match decision {
            Some(decision) => {
                copied.iter().for_each(|&(original, copy)| self.log.note_copy(&decision, original, copy));
                self.log.push(Decision { outcome, ..decision });
            }
            None if outcome == Outcome::Inlined => self.log.count_inlined(),
            None => {}
        }
    }

    pub(super) fn note_promotion(&mut self, caller: GlobalId, indirect: InstId, direct: InstId) {
        if self.is_watched() {
            self.log.note_promotion(caller, indirect, direct);
        }
    }
}

impl Inliner<'_, '_> {
    /// Shows the advice on a candidate, if anybody watches. The decision is to be closed once it is acted on.
    pub(super) fn announce(&mut self, module: &Module, candidate: Candidate, advice: Advice) -> Option<Decision> {
        let Candidate { call, callee, samples, rule, heat, .. } = candidate;
        let visit = &mut *self.visit;
        if !visit.minutes.is_watched() {
            return None;
        }
        let profile = &*visit.profile;
        let count = match (heat, samples) {
            (Some(Heat { test: HeatTest::EntriesAboveHot | HeatTest::EntriesReachHot, count, .. }), _) => Some(count),
            (_, Some(samples)) => Some(profile.estimated_entries(samples)),
            _ => visit.peek(module, call).and_then(|site| visit.profile[site.samples].count_at(site.place)),
        };
        let grounds = Grounds { rule, heat, count, caller_count: visit.profile.estimated_entries(visit.samples) };
        visit.minutes.open(module, self.ledger, Site { caller: visit.function, call, callee }, advice, grounds)
    }

    /// Notes that a candidate stays, unless that was said before for the same reason.
    pub(super) fn leave(&mut self, module: &Module, candidate: Candidate, advice: Advice) {
        let (minutes, reason) = (&mut self.visit.minutes, (advice, candidate.rule));
        if minutes.is_watched() && minutes.left.insert((candidate.call, candidate.callee), reason) != Some(reason) {
            let decision = self.announce(module, candidate, advice);
            self.visit.minutes.close(decision, Outcome::Left, &[]);
        }
    }

    /// Notes that a call is left without being priced: a direct one, or each target that the profile has inlined.
    pub(super) fn pass_over(
        &mut self,
        module: &Module,
        call: InstId,
        rule: Rule,
        heat_of: impl Fn(&Self, SamplesId) -> Option<Heat>,
    ) {
        if !self.visit.minutes.is_watched() {
            return;
        }
        let body = self.visit.body(module);
        let callees = if let Some(callee) = module.called_function(body, call) {
            vec![(callee, self.visit.callee_samples(module, call))]
        } else {
            let site = self.visit.peek(module, call).filter(|_| is_indirect_call(body, call));
            let targets = site.map_or(Vec::new(), |site| self.targets_at(site));
            targets.into_iter().filter_map(|target| Some((self.function_of(target)?, Some(target)))).collect()
        };
        for (callee, samples) in callees {
            let heat = samples.and_then(|samples| heat_of(self, samples));
            self.leave(module, Candidate::new(call, callee, samples, rule, heat), Advice::Ignore);
        }
    }
}
