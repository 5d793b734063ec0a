//! The decisions of a run, each about a site that has the same name in every run on one module.
//!
//! A source location is no such name: macros and templates put many calls at one, and some calls have none. So a
//! site is named by the call that was written in the input, and the calls through which it was inlined.

use optsim_ir::{GlobalId, InstId, PrimaryMap, id};
use rustc_hash::FxHashMap;

use crate::{Decision, Outcome};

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
    is_counting: bool,
    /// How many calls were inlined with no decision logged.
    unlisted: usize,
}

impl DecisionLog {
    /// A log that keeps no decision, and only counts the calls that are inlined.
    pub fn counting() -> Self {
        Self { is_counting: true, ..Self::default() }
    }

    /// The decisions, in the order of their making.
    pub fn decisions(&self) -> &[Decision] {
        &self.decisions
    }

    /// How many calls all passes together have inlined.
    pub fn inlined(&self) -> usize {
        self.unlisted + self.decisions.iter().filter(|decision| decision.outcome == Outcome::Inlined).count()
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

    /// The site that a call is.
    pub fn site(&mut self, function: GlobalId, call: InstId) -> SiteId {
        if self.is_counting {
            return SiteId::at(0);
        }
        let written = Origin::Written(WrittenCall { function, call });
        *self.sites.entry((function, call)).or_insert_with(|| self.origins.push(written))
    }

    /// Notes that acting on `decision` has copied the callee's call `original` into the caller.
    pub fn note_copy(&mut self, decision: &Decision, original: InstId, copy: InstId) {
        if self.is_counting {
            return;
        }
        let origin = Origin::Copied { original: self.site(decision.callee, original), inlined: decision.site };
        self.sites.insert((decision.caller, copy), self.origins.push(origin));
    }

    /// Notes that `direct` was made for one target of the call `indirect`, whose name it takes.
    pub fn note_promotion(&mut self, function: GlobalId, indirect: InstId, direct: InstId) {
        let site = self.site(function, indirect);
        self.sites.insert((function, direct), site);
    }

    /// Adds a decision that has been acted on.
    pub fn push(&mut self, decision: Decision) {
        if self.is_counting {
            self.unlisted += usize::from(decision.outcome == Outcome::Inlined);
        } else {
            self.decisions.push(decision);
        }
    }

    /// Counts a call that was inlined, in the place of logging the decision.
    pub fn count_inlined(&mut self) {
        self.unlisted += 1;
    }
}
