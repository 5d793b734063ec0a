//! Decisions as data, each about a site that has the same name in every run on one module.
//!
//! A source location is no such name: macros and templates put many calls at one, and some calls have none. So a
//! site is named by the call that was written in the input, and the calls through which it was inlined.

use optsim_ir::{GlobalId, InstId, MdId, PrimaryMap, id};
use optsim_transform::Obstacle;
use rustc_hash::FxHashMap;

use crate::Advice;

id! {
    /// A call site of one [`DecisionLog`]. [`DecisionLog::path`] gives the name that holds across runs.
    pub struct SiteId;
}

/// A call as it stood before any inlining.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct WrittenCall {
    /// The function that it stood in.
    pub function: GlobalId,
    /// The instruction, whose number tells it from other calls at the same place.
    pub call: InstId,
}

/// What became of a site.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// It was inlined.
    Inlined,
    /// The advice was to leave it.
    Left,
    /// The advice was to inline it, and something was in the way.
    Blocked(Obstacle),
    /// It came from inlining its own callee.
    Recursive,
    /// It stays within a cycle that inlining into its caller has split before.
    SplitsCycleAgain,
}

/// What was done about one site, at one time. A site that is left may be taken up again.
#[derive(Clone, Debug)]
pub struct Decision {
    /// The site.
    pub site: SiteId,
    /// The function that it stood in.
    pub caller: GlobalId,
    /// The function that it called.
    pub callee: GlobalId,
    /// Its `DILocation`.
    pub location: Option<MdId>,
    /// What the policy said. It is not asked about a site that the order of the pass rules out.
    pub advice: Advice,
    /// What became of it.
    pub outcome: Outcome,
}

#[derive(Clone, Copy, Debug)]
enum Origin {
    Written(WrittenCall),
    /// It is the copy of a call in the callee of an inlined site.
    Copied {
        original: SiteId,
        inlined: SiteId,
    },
}

/// The decisions of a run, in order.
#[derive(Clone, Debug, Default)]
pub struct DecisionLog {
    decisions: Vec<Decision>,
    origins: PrimaryMap<SiteId, Origin>,
    sites: FxHashMap<(GlobalId, InstId), SiteId>,
}

impl DecisionLog {
    /// The decisions, in the order of their making.
    pub fn decisions(&self) -> &[Decision] {
        &self.decisions
    }

    /// The index of the last decision about each site, in order. That is the one that stands.
    pub fn last_decisions(&self) -> impl Iterator<Item = usize> {
        let last: FxHashMap<_, _> =
            self.decisions.iter().enumerate().map(|(index, decision)| (decision.site, index)).collect();
        (0..self.decisions.len()).filter(move |index| last[&self.decisions[*index].site] == *index)
    }

    /// The calls that lead to a site: first one that was written in its caller, last the site's own original.
    pub fn path(&self, site: SiteId) -> Vec<WrittenCall> {
        let (mut path, mut pending) = (Vec::new(), vec![site]);
        while let Some(site) = pending.pop() {
            match self.origins[site] {
                Origin::Written(call) => path.push(call),
                Origin::Copied { original, inlined } => pending.extend([original, inlined]),
            }
        }
        path
    }

    pub(crate) fn site(&mut self, function: GlobalId, call: InstId) -> SiteId {
        let written = Origin::Written(WrittenCall { function, call });
        *self.sites.entry((function, call)).or_insert_with(|| self.origins.push(written))
    }

    /// Notes that acting on `decision` has copied the callee's call `original` into the caller.
    pub(crate) fn note_copy(&mut self, decision: &Decision, original: InstId, copy: InstId) {
        let origin = Origin::Copied { original: self.site(decision.callee, original), inlined: decision.site };
        self.sites.insert((decision.caller, copy), self.origins.push(origin));
    }

    pub(crate) fn push(&mut self, decision: Decision) {
        self.decisions.push(decision);
    }
}
