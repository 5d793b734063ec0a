//! Repeating the inlining that the profiled binary had.
//!
//! The samples of an inlined callee describe that one copy of it, and can only be applied to a copy at the same call.
//! [`rounds`] or [`priority`] picks the calls, [`promotion`] makes indirect ones direct, [`attempt`] inlines each that
//! is not too costly, and [`left_over`] hands the samples of the rest to their callees.

mod attempt;
mod ledger;
mod left_over;
mod priority;
mod promotion;
mod rounds;

use indexmap::IndexMap;
use optsim_ir::{GlobalId, InstId, Module};
use optsim_profile::sample::SamplesId;
use optsim_transform::Overgrown;
use rustc_hash::FxBuildHasher;

use crate::calls::{is_indirect_call, named_callee};
use crate::identities::Identities;
use crate::probes::Factor;
use crate::visit::Visit;
pub(crate) use ledger::Ledger;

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

/// A direct call that is to be attempted.
#[derive(Clone, Copy)]
struct Candidate {
    call: InstId,
    callee: GlobalId,
    /// The callee's samples there.
    samples: Option<SamplesId>,
    /// How often it runs. Only prioritized inlining looks at this.
    count: u64,
    /// The share of its probe that it has. This too is only for prioritized inlining.
    factor: Factor,
}

enum Callee {
    Indirect,
    /// Another function, with a body and the debug information that its samples need.
    Inlinable(GlobalId),
    Other,
}

impl Inliner<'_, '_> {
    /// What a call calls now: inlining an earlier call can make an indirect one direct.
    fn classify(&self, module: &Module, call: InstId) -> Callee {
        let body = self.visit.body(module);
        match named_callee(module, body, call) {
            Some(callee) if callee == self.visit.function => Callee::Other,
            Some(callee) if module.body(callee).is_some() && module.global(callee).subprogram().is_some() => {
                Callee::Inlinable(callee)
            }
            None if is_indirect_call(body, call) => Callee::Indirect,
            _ => Callee::Other,
        }
    }

    /// The pass that remarks about inlining come from.
    fn pass(&self) -> &'static str {
        if self.visit.settings.inlining.annotate_phase { "main-sample-profile-inline" } else { "sample-profile-inline" }
    }
}
