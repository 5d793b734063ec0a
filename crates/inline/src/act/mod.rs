//! What all the passes share: the state of a run, and taking up one site.

mod dead;
mod report;

use optsim_analysis::{BlockFrequencies, FrequencyCache, FunctionUses, Hotness};
use optsim_decisions::{Advice, Decision, DecisionLog, Moment, Observer, Outcome, Pass};
use optsim_inline_cost::{CostModel, CostOptions, Scene, Site};
use optsim_ir::{Attr, BlockId, Body, EntitySet, GlobalId, InstId, Module, Symbol};
use optsim_remarks::{Kind, Remarks};
use optsim_transform::memprof::{HintKeeper, HintOptions};
use optsim_transform::{Growth, InlineRequest, Inlined, InliningOptions, Obstacle, Overgrown, inline_call_reporting};
use rustc_hash::FxHashMap;

use crate::{HeuristicError, InlinerOptions, Policy};
use dead::comdat_sizes;
pub(crate) use report::PASS;

/// All that bears on a pass's result, beside the module and the policy.
#[derive(Clone, Copy, Debug)]
pub struct Settings<'a> {
    /// The flags of the passes.
    pub options: &'a InlinerOptions,
    /// The flags of the cost model.
    pub costs: &'a CostOptions,
    /// The flags of the rewriting.
    pub mechanics: &'a InliningOptions,
    /// The flags for the heap profiles of copied allocations.
    pub hints: &'a HintOptions,
    /// The profile summary, if it has been loaded.
    pub hotness: Option<&'a Hotness>,
}

/// Why a pass stopped before its end.
#[derive(Debug, thiserror::Error)]
pub enum Halt {
    /// The module grew past the limit.
    #[error(transparent)]
    Overgrown(#[from] Overgrown),
    /// A user's heuristic failed.
    #[error(transparent)]
    Heuristic(#[from] HeuristicError),
}

/// The state of one pass over one module.
#[derive(Debug)]
pub struct Inliner<'a> {
    pub(crate) settings: Settings<'a>,
    pub(crate) log: &'a mut DecisionLog,
    pub(crate) costs: CostModel,
    pub(crate) known: Known<'a>,
    pub(crate) comdat_sizes: FxHashMap<Symbol, usize>,
    pub(crate) growth: Growth,
    pub(crate) deleted: EntitySet<GlobalId>,
    hints: HintKeeper<'a>,
    observer: Option<&'a mut dyn Observer>,
}

/// The analyses that are kept up as the module changes.
#[derive(Debug)]
pub(crate) struct Known<'a> {
    pub(crate) uses: FunctionUses,
    pub(crate) frequencies: FrequencyCache,
    hotness: Option<&'a Hotness>,
}

impl Known<'_> {
    pub(crate) fn scene<'a>(&'a self, module: &'a Module) -> Scene<'a> {
        Scene { module, uses: &self.uses, hotness: self.hotness, frequencies: Some(&self.frequencies) }
    }
}

/// How long a pass goes on patching a caller's block frequencies, before it has them computed anew.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Patching {
    /// It does not use them, except for the hotness of a remark.
    Never,
    /// Until it turns to another caller. Only the frequencies of calls are read meanwhile.
    WithinBatch,
    /// To its end.
    Throughout,
}

/// The site that an instruction is, if it is a direct call.
pub(crate) fn site_at(module: &Module, caller: GlobalId, call: InstId) -> Option<Site> {
    Some(Site { caller, call, callee: module.called_function(module.body(caller)?, call)? })
}

pub(crate) fn caller_body(module: &Module, site: Site) -> &Body {
    module.body(site.caller).expect("a caller is defined")
}

/// Gives a call a function attribute.
pub(crate) fn mark_call(module: &mut Module, site: Site, attribute: Attr) {
    let mut op = caller_body(module, site)[site.call].op;
    if let Some(call) = op.call_mut() {
        call.attrs = call.attrs.map_function(module, |set| set.with(module, attribute));
    }
    module.body_mut(site.caller)[site.call].op = op;
}

impl<'a> Inliner<'a> {
    /// Prepares a pass, which adds its decisions to `log`. Whether `remarks` prints missed ones bears on costs.
    pub fn new(
        module: &Module,
        uses: FunctionUses,
        settings: Settings<'a>,
        log: &'a mut DecisionLog,
        remarks: &Remarks,
    ) -> Self {
        Self {
            hints: HintKeeper::new(settings.hints),
            settings,
            log,
            costs: CostModel::new(module, settings.costs.clone())
                .with_missed_remarks(remarks.printed(Kind::Missed, PASS)),
            known: Known { uses, frequencies: FrequencyCache::new(module), hotness: settings.hotness },
            comdat_sizes: comdat_sizes(module),
            growth: Growth::new(module, settings.mechanics.growth_limit),
            deleted: EntitySet::new(),
            observer: None,
        }
    }

    /// Shows each site to `observer`, if there is one.
    #[must_use]
    pub fn observed_by(self, observer: Option<&'a mut dyn Observer>) -> Self {
        Self { observer, ..self }
    }

    /// A function's calls of defined functions, in order. Its calls of others are reported in the name of `pass`.
    pub(crate) fn sites_in(
        &self,
        module: &mut Module,
        caller: GlobalId,
        pass: &'static str,
        remarks: &mut Remarks,
    ) -> Vec<Site> {
        let Some(body) = module.body(caller) else { return Vec::new() };
        let direct = |call| Some(Site { caller, call, callee: module.called_function(body, call)? });
        let mut sites: Vec<_> =
            body.all_insts().filter_map(direct).filter(|it| module.function(it.callee).intrinsic.is_none()).collect();
        sites.retain(|&site| {
            let is_defined = module.body(site.callee).is_some();
            if !is_defined {
                self.report_undefined(module, site, pass, remarks);
            }
            is_defined
        });
        sites
    }

    pub(crate) fn ask(
        &mut self,
        policy: &dyn Policy,
        module: &Module,
        site: Site,
        remarks: &mut Remarks,
    ) -> Result<Advice, Halt> {
        let scene = self.known.scene(module);
        let advice = policy.advise(&mut self.costs, &scene, site);
        self.costs.report_interruptions(&scene, site.caller, remarks);
        Ok(advice?)
    }

    fn decision(&mut self, module: &Module, site: Site, advice: Advice, outcome: Outcome) -> Decision {
        let Site { caller, call, callee } = site;
        let location = caller_body(module, site)[call].location;
        let decision = Decision {
            pass: Pass::Inliner,
            site: self.log.site(caller, call),
            caller,
            callee,
            location,
            advice,
            outcome,
        };
        if let Some(observer) = &mut self.observer {
            let (index, scene) = (self.log.decisions().len(), &self.known.scene(module));
            observer.observe(Moment { index, decision: &decision, grounds: None, site, scene, costs: &mut self.costs });
        }
        decision
    }

    /// Leaves a site without asking, since the order of the pass does not allow inlining it.
    pub(crate) fn rule_out(&mut self, module: &mut Module, site: Site, outcome: Outcome) {
        let decision = self.decision(module, site, Advice::Ignore, outcome);
        self.annotate(module, site, &decision);
        self.log.push(decision);
    }

    /// Follows advice, reports that and logs it. If the call is inlined, says what that has added.
    pub(crate) fn act(
        &mut self,
        module: &mut Module,
        site: Site,
        advice: Advice,
        patching: Patching,
        remarks: &mut Remarks,
    ) -> Result<Option<Inlined>, Halt> {
        let block = caller_body(module, site).block_of(site.call).expect("the call stands");
        let mut decision = self.decision(module, site, advice, Outcome::Left);
        let mut done = None;
        if matches!(advice, Advice::Inline(_) | Advice::Mandatory) {
            match self.rewrite(module, site, patching, remarks) {
                Ok(inlined) => {
                    decision.outcome = Outcome::Inlined;
                    inlined
                        .copied_calls
                        .iter()
                        .for_each(|&(original, copy)| self.log.note_copy(&decision, original, copy));
                    self.growth.add(module, site.caller, site.callee, inlined.size)?;
                    done = Some(inlined);
                }
                Err(obstacle) => decision.outcome = Outcome::Blocked(obstacle),
            }
        }
        self.report(module, &decision, block, remarks);
        self.annotate(module, site, &decision);
        self.log.push(decision);
        Ok(done)
    }

    /// Inlines a call, and keeps the use counts and the frequencies up.
    pub(crate) fn rewrite(
        &mut self,
        module: &mut Module,
        site: Site,
        patching: Patching,
        remarks: &mut Remarks,
    ) -> Result<Inlined, Obstacle> {
        let block = caller_body(module, site).block_of(site.call).expect("the call stands");
        let request = self.request(module, site, patching, remarks);
        let inlined = inline_call_reporting(module, request, &mut self.known.uses, &mut self.hints, remarks)?;
        self.patch_frequencies(module, site, block, &inlined, patching);
        Ok(inlined)
    }

    /// Ends a run of inlinings into one caller.
    pub(crate) fn end_batch(&mut self, module: &mut Module, caller: GlobalId) {
        self.known.frequencies.take(caller);
        if module.contains(caller) {
            module.body_mut(caller).shrink_to_fit();
        }
    }

    fn request(&self, module: &Module, site: Site, patching: Patching, remarks: &Remarks) -> InlineRequest<'a> {
        // The frequencies to patch are those from before the first inlining, so they can't be left for later.
        if patching != Patching::Never || remarks.wants_hotness() {
            self.known.frequencies.get(module, site.caller);
        }
        let mut scene = self.known.scene(module);
        scene.frequencies.take_if(|_| patching == Patching::Never);
        let count = scene.hotness.and_then(|_| scene.call_count(site)).unwrap_or(0);
        // So it is with the callee's, if the call's count is about to be taken off its weights.
        if count > 0 && patching != Patching::Never {
            self.known.frequencies.get(module, site.callee);
        }
        InlineRequest { count: Some(count), ..InlineRequest::new(site.caller, site.call, self.settings.mechanics) }
    }

    fn patch_frequencies(
        &mut self,
        module: &Module,
        site: Site,
        block: BlockId,
        inlined: &Inlined,
        patching: Patching,
    ) {
        let cache = &mut self.known.frequencies;
        let Some((halves, mut frequencies)) = inlined.halves.and_then(|it| Some((it, cache.take(site.caller)?))) else {
            return;
        };
        if patching == Patching::Throughout || (patching == Patching::WithinBatch && !inlined.calls.is_empty()) {
            let own: Option<BlockFrequencies> = (site.callee == site.caller).then(|| frequencies.clone());
            let callee = own.as_ref().unwrap_or_else(|| cache.get(module, site.callee));
            frequencies.inherit(callee, block, inlined.blocks.iter().copied());
        }
        halves.into_iter().for_each(|half| frequencies.set(half, frequencies.get(block)));
        cache.put(site.caller, frequencies);
    }
}
