//! Deciding on one direct call, and inlining it.

use optsim_analysis::{FunctionUses, RemarkExt};
use optsim_inline_cost::{CostModel, CostOptions, InlineRemarkExt, Reason, Scene, Site, Verdict};
use optsim_ir::{InstId, Module};
use optsim_remarks::{Kind, Remark};
use optsim_transform::{InlineRequest, Overgrown, ReplayAdvice, ReplaySettings, inline_call, inlined_remark};

use super::{Candidate, Inliner};
use crate::Settings;
use crate::calls::named_callee;
use crate::mode::Mode;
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

fn assess(model: &mut CostModel, module: &Module, uses: &FunctionUses, site: Site) -> Verdict {
    model.assess(&Scene { module, uses, hotness: None, frequencies: None }, site, &mut ()).verdict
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
            return Ok(None);
        }
        let verdict = self.decide(module, candidate);
        if let Verdict::Never(_) = verdict {
            self.visit.report(module, Kind::Analysis, pass, "InlineFail", call, |remark| {
                remark.text("incompatible inlining")
            });
        }
        if !verdict.inlines() {
            return Ok(None);
        }

        let body = self.visit.body(module);
        let (location, block) = (body[call].location, body.block_of(call));
        let request = InlineRequest::new(caller, call, settings.cloning);
        let Ok(inlined) = inline_call(module, request, Some(&mut self.ledger.uses)) else { return Ok(None) };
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

    fn decide(&mut self, module: &Module, Candidate { call, callee, samples, count, .. }: Candidate) -> Verdict {
        match self.replay_advice(module, call) {
            Some(ReplayAdvice::Inline(_)) => return Verdict::Always(Reason::Other("previously inlined")),
            Some(ReplayAdvice::Leave) => return Verdict::Never(Reason::Other("not previously inlined")),
            None => {}
        }
        let options = self.visit.settings.inlining;
        // Inlining in rounds attempts only the calls that it has already found worth it.
        let threshold = if !self.visit.mode.prioritized || count > self.visit.hotness.hot_count() {
            options.hot_threshold
        } else if self.visit.mode.inline_cheap {
            options.cold_threshold
        } else {
            return Verdict::Never(Reason::Other("cold callsite"));
        };
        let site = Site { caller: self.visit.function, call, callee };
        let advice =
            samples.filter(|_| self.visit.mode.follow_advice).map(|samples| self.visit.profile[samples].advice);
        let is_advised = advice.is_some_and(|advice| advice.should_inline && !advice.is_outdated);
        match assess(&mut self.ledger.prices.full, module, &self.ledger.uses, site) {
            Verdict::Weighed { .. } if is_advised => Verdict::Always(Reason::Other("preinliner")),
            Verdict::Weighed { cost, .. } => Verdict::Weighed { cost, threshold },
            settled => settled,
        }
    }

    /// Whether a call that is not hot is to be inlined for being cheap.
    pub(super) fn is_cheap(&mut self, module: &Module, call: InstId) -> bool {
        let options = self.visit.settings.inlining;
        let callee = named_callee(module, self.visit.body(module), call).filter(|_| self.visit.mode.inline_cheap);
        callee.is_some_and(|callee| {
            let site = Site { caller: self.visit.function, call, callee };
            assess(&mut self.ledger.prices.quick, module, &self.ledger.uses, site).cost() <= options.cold_threshold
        })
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
        replay.advise(module, self.visit.function, named_callee(module, body, call)?, body[call].location, settings)
    }

    pub(super) fn report_attempt(&mut self, module: &Module, call: InstId, reason: &str) {
        let Some(callee) = named_callee(module, self.visit.body(module), call) else { return };
        let (caller, pass) = (self.visit.function, self.pass());
        self.visit.report(module, Kind::Analysis, pass, "InlineAttempt", call, |remark| {
            let remark =
                remark.text("previous inlining reattempted for ").text(reason).function_arg("Callee", module, callee);
            remark.text("' into '").function_arg("Caller", module, caller).text("'")
        });
    }
}
