//! Deciding on one direct call, and inlining it.

use optsim_analysis::RemarkExt;
use optsim_decisions::{Advice, Outcome, ReplayAdvice, ReplaySettings, Rule, inlined_remark};
use optsim_inline_cost::{CostModel, CostOptions, InlineRemarkExt, Reason, Scene, Site, Verdict};
use optsim_ir::{GlobalId, InstId, Module};
use optsim_remarks::{Kind, Remark};
use optsim_transform::{InlineRequest, Overgrown, inline_call};

use super::{Candidate, Inliner, Ledger};
use crate::Settings;
use crate::loader::Mode;
use crate::probes::{self, Factor};

/// The inliner's cost model, in the two ways that the loader uses it. Neither is told what is hot.
pub(super) struct Prices {
    /// Walks the whole callee, since the loader has thresholds of its own.
    full: CostModel,
    /// Gives up at the inliner's threshold, which is enough to tell whether a call is cheap.
    quick: CostModel,
}

impl Prices {
    pub(super) fn new(module: &Module, settings: &Settings<'_>, mode: Mode) -> Self {
        let full = CostModel::new(module, CostOptions { full_cost: true, ..settings.cost.clone() });
        let quick = CostModel::new(module, settings.cost.clone());
        Self { full: full.allowing_recursion(mode.allow_recursive), quick }
    }
}

impl Ledger {
    /// What the cost model sees, and the model that prices a call under `rule`.
    pub(super) fn pricing<'a>(&'a mut self, module: &'a Module, rule: Rule) -> (Scene<'a>, &'a mut CostModel) {
        let model = if rule == Rule::NotCheap { &mut self.prices.quick } else { &mut self.prices.full };
        (Scene { module, uses: &self.uses, hotness: None, frequencies: None }, model)
    }

    fn assess(&mut self, module: &Module, site: Site, rule: Rule) -> Verdict {
        let (scene, model) = self.pricing(module, rule);
        model.assess(&scene, site, &mut ()).verdict
    }
}

impl Inliner<'_, '_> {
    /// Inlines a call unless it is too costly, and returns the calls that this brings into the caller.
    pub(super) fn try_inline(
        &mut self,
        module: &mut Module,
        candidate: Candidate,
    ) -> Result<Option<Vec<InstId>>, Overgrown> {
        let Candidate { call, callee, .. } = candidate;
        let (settings, caller, pass) = (self.visit.settings, self.visit.function, self.pass());
        if settings.inlining.disabled {
            self.leave(module, Candidate { rule: Rule::Disabled, ..candidate }, Advice::Ignore);
            return Ok(None);
        }
        let (rule, verdict) = self.decide(module, candidate);
        let candidate = Candidate { rule, ..candidate };
        if let Verdict::Never(_) = verdict {
            self.visit.report(module, Kind::Analysis, pass, "InlineFail", call, |remark| {
                remark.text("incompatible inlining")
            });
        }
        if !verdict.inlines() {
            self.leave(module, candidate, Advice::Refuse(verdict));
            return Ok(None);
        }

        let body = self.visit.body(module);
        let (location, block) = (body[call].location, body.block_of(call));
        let request = InlineRequest::new(caller, call, settings.cloning);
        let decision = self.announce(module, candidate, Advice::Inline(verdict));
        let inlined = match inline_call(module, request, &mut self.ledger.uses) {
            Ok(inlined) => inlined,
            Err(obstacle) => {
                self.visit.minutes.close(decision, Outcome::Blocked(obstacle), &[]);
                return Ok(None);
            }
        };
        self.visit.minutes.close(decision, Outcome::Inlined, &inlined.copied_calls);
        self.ledger.growth.add(module, caller, callee, inlined.size)?;
        self.inlined += 1;
        if let Some(samples) = candidate.samples {
            self.visit.profile.mark_inlined(samples);
        }

        if self.visit.remarks.enabled(Kind::Passed, pass) {
            let name = if let Verdict::Always(_) = verdict { "AlwaysInline" } else { "Inlined" };
            let remark = self.visit.reporter(module, pass).at(Kind::Passed, name, location, block);
            let why = |remark: Remark| remark.text(" to match profiling context").text(" with ").verdict(verdict);
            self.visit.remarks.emit(inlined_remark(remark, module, caller, callee, location, why));
        }
        if candidate.factor < Factor::WHOLE {
            // The copies of a call share its samples, and so do those of each call within it.
            for &call in &inlined.calls {
                let own = probes::factor(module, self.visit.body(module), call);
                probes::set_factor(module, caller, call, Factor(own.0 * candidate.factor.0));
            }
        }
        Ok(Some(inlined.calls))
    }

    /// The verdict, and the rule that it comes from.
    fn decide(&mut self, module: &Module, Candidate { call, callee, samples, rule, .. }: Candidate) -> (Rule, Verdict) {
        let options = self.visit.settings.inlining;
        let threshold = match (self.replay_advice(module, call), rule) {
            (Some(ReplayAdvice::Inline(_)), _) => {
                return (Rule::Replayed, Verdict::Always(Reason::Other("previously inlined")));
            }
            (Some(ReplayAdvice::Leave), _) => {
                return (Rule::Replayed, Verdict::Never(Reason::Other("not previously inlined")));
            }
            (None, Rule::NotHot) => return (rule, Verdict::Never(Reason::Other("cold callsite"))),
            (None, Rule::Cold) => options.cold_threshold,
            (None, _) => options.hot_threshold,
        };
        let advice =
            samples.filter(|_| self.visit.mode.follow_advice).map(|samples| self.visit.profile[samples].advice);
        let is_advised = advice.is_some_and(|advice| advice.should_inline && !advice.is_outdated);
        match self.ledger.assess(module, Site { caller: self.visit.function, call, callee }, rule) {
            Verdict::Weighed { .. } if is_advised => (Rule::Advised, Verdict::Always(Reason::Other("preinliner"))),
            Verdict::Weighed { cost, .. } => (rule, Verdict::Weighed { cost, threshold }),
            settled => (rule, settled),
        }
    }

    /// Whether a call that is not hot is cheap: a cost that equals the cold threshold still is.
    pub(super) fn cheapness(&mut self, module: &Module, call: InstId, callee: GlobalId) -> Verdict {
        let threshold = self.visit.settings.inlining.cold_threshold.saturating_add(1);
        match self.ledger.assess(module, Site { caller: self.visit.function, call, callee }, Rule::NotCheap) {
            Verdict::Weighed { cost, .. } => Verdict::Weighed { cost, threshold },
            settled => settled,
        }
    }

    pub(super) fn is_replaying(&self) -> bool {
        self.visit.settings.replay.is_some()
    }

    /// Whether a replay file has this call inlined, whatever the profile says.
    pub(super) fn is_replayed(&self, module: &Module, call: InstId) -> bool {
        matches!(self.replay_advice(module, call), Some(ReplayAdvice::Inline(_)))
    }

    fn replay_advice(&self, module: &Module, call: InstId) -> Option<ReplayAdvice> {
        let (replay, options) = (self.visit.settings.replay?, self.visit.settings.inlining);
        let settings = ReplaySettings {
            scope: options.replay_scope,
            fallback: options.replay_fallback,
            format: options.replay_format,
        };
        let body = self.visit.body(module);
        replay.advise(module, self.visit.function, module.called_function(body, call)?, body[call].location, settings)
    }

    pub(super) fn report_attempt(&mut self, module: &Module, call: InstId, reason: &str) {
        let Some(callee) = module.called_function(self.visit.body(module), call) else { return };
        let (caller, pass) = (self.visit.function, self.pass());
        self.visit.report(module, Kind::Analysis, pass, "InlineAttempt", call, |remark| {
            let remark =
                remark.text("previous inlining reattempted for ").text(reason).function_arg("Callee", module, callee);
            remark.text("' into '").function_arg("Caller", module, caller).text("'")
        });
    }
}
