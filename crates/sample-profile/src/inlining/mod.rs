//! Repeating the inlining that the profiled binary had.
//!
//! The samples of an inlined callee describe that one copy of it, and can only be applied to a copy at the same call.
//! [`rounds`] or [`priority`] picks the calls, [`promotion`] makes indirect ones direct, [`attempt`] inlines each that
//! is not too costly, and [`left_over`] hands the samples of the rest to their callees. [`minutes`] tells an observer.

mod attempt;
mod ledger;
mod left_over;
mod minutes;
mod priority;
mod promotion;
mod rounds;

use indexmap::IndexMap;
use optsim_decisions::{Heat, Rule};
use optsim_ir::{GlobalId, InstId, Module};
use optsim_profile::sample::SamplesId;
use optsim_transform::Overgrown;
use rustc_hash::FxBuildHasher;

use crate::calls::is_indirect_call;
use crate::loader::Visit;
use crate::matching::identities::Identities;
use crate::probes::Factor;
pub(crate) use ledger::Ledger;
pub use minutes::Minutes;

/// Inlines into the visited function, and says whether anything was.
pub(crate) fn repeat(
    module: &mut Module,
    visit: &mut Visit<'_>,
    identities: &Identities,
    ledger: &mut Ledger,
) -> Result<bool, Overgrown> {
    let prioritized = visit.mode.prioritized;
    let mut inliner = Inliner { visit, identities, ledger, left_over: IndexMap::default(), inlined: 0 };
    if prioritized {
        inliner.inline_by_priority(module)?;
    } else {
        inliner.inline_in_rounds(module)?;
    }
    // Contexts that were not inlined stay in the tree, for their functions to gather.
    if !inliner.visit.profile.is_context_sensitive() {
        inliner.hand_over_samples(module);
    }
    if inliner.inlined > 0 {
        module.body_mut(inliner.visit.function).shrink_to_fit();
    }
    Ok(inliner.inlined > 0)
}

struct Inliner<'a, 'visit> {
    visit: &'a mut Visit<'visit>,
    identities: &'a Identities,
    ledger: &'a mut Ledger,
    /// The calls that the profile has inlined, with their samples. Those still in the body at the end were not repeated.
    left_over: IndexMap<InstId, SamplesId, FxBuildHasher>,
    /// How many calls have been inlined.
    inlined: usize,
}

/// A call and the callee that might be inlined there.
#[derive(Clone, Copy)]
struct Candidate {
    call: InstId,
    callee: GlobalId,
    /// The callee's samples there.
    samples: Option<SamplesId>,
    /// The rule that has picked it, or that leaves it.
    rule: Rule,
    heat: Option<Heat>,
    /// The share of its probe that it has. Only prioritized inlining looks at this.
    factor: Factor,
}

impl Candidate {
    fn new(call: InstId, callee: GlobalId, samples: Option<SamplesId>, rule: Rule, heat: Option<Heat>) -> Self {
        Self { call, callee, samples, rule, heat, factor: Factor::WHOLE }
    }
}

enum Callee {
    Indirect,
    /// Another function, with a body and the debug information that its samples need.
    Inlinable(GlobalId),
    /// A function with a body, which this rule keeps out.
    Barred(Rule),
    Other,
}

impl Inliner<'_, '_> {
    /// What a call calls now: inlining an earlier call can make an indirect one direct.
    fn classify(&self, module: &Module, call: InstId) -> Callee {
        let body = self.visit.body(module);
        match module.called_function(body, call) {
            Some(callee) if module.body(callee).is_some() => {
                self.rule_against(module, callee).map_or(Callee::Inlinable(callee), Callee::Barred)
            }
            None if is_indirect_call(body, call) => Callee::Indirect,
            _ => Callee::Other,
        }
    }

    /// The rule by which a defined function is not inlined at any call, if there is one.
    fn rule_against(&self, module: &Module, callee: GlobalId) -> Option<Rule> {
        if callee == self.visit.function {
            Some(Rule::SelfCall)
        } else {
            module.global(callee).subprogram().is_none().then_some(Rule::CalleeWithoutDebugInfo)
        }
    }

    /// The pass that remarks about inlining come from.
    fn pass(&self) -> &'static str {
        if self.visit.settings.inlining.annotate_phase { "main-sample-profile-inline" } else { "sample-profile-inline" }
    }
}
