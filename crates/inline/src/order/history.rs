//! Which callees were inlined to expose a call. Inlining one of them again could go on for ever.

use std::iter::successors;

use optsim_ir::{GlobalId, PrimaryMap, id};
use rustc_hash::FxHashSet;

id! {
    /// One inlining in a [`History`].
    pub(crate) struct StepId;
}

struct Step {
    callee: GlobalId,
    /// The inlining that had exposed the call of `callee`.
    earlier: Option<StepId>,
}

#[derive(Default)]
pub(crate) struct History {
    steps: PrimaryMap<StepId, Step>,
    /// Spares the walk back for a callee that is in no step, as each is on the way down a chain of calls.
    callees: FxHashSet<GlobalId>,
}

impl History {
    pub(crate) fn add(&mut self, callee: GlobalId, earlier: Option<StepId>) -> StepId {
        self.callees.insert(callee);
        self.steps.push(Step { callee, earlier })
    }

    /// Whether `callee` was inlined in `step`, or in one that led to it.
    pub(crate) fn includes(&self, step: Option<StepId>, callee: GlobalId) -> bool {
        let mut steps = successors(step, |step| self.steps[*step].earlier);
        self.callees.contains(&callee) && steps.any(|step| self.steps[step].callee == callee)
    }
}
