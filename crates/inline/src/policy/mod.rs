//! Policies: what to do about a site, apart from when it is taken up and how it is inlined.
//!
//! LLVM's own stand here. A user's [`heuristic`] sees a site as a [`candidate`], whose facts [`features`] names.

mod candidate;
mod features;
mod heuristic;

use std::ops::Deref;

use optsim_decisions::{Advice, Moment, Replay, ReplayAdvice, ReplaySettings};
use optsim_inline_cost::{CostModel, Precedent, Precedents, Reason, Scene, Site, Verdict, check_viable};

use crate::ReplayOptions;
pub use candidate::{Candidate, Party};
pub use features::{Feature, FeatureValue};
pub use heuristic::{ByHeuristic, Heuristic, HeuristicError};

/// Advises on call sites.
pub trait Policy {
    /// What to do about a direct call of a defined function. A callee that the model finds not viable must be left.
    ///
    /// # Errors
    /// Only a user's heuristic can fail.
    fn advise(&self, costs: &mut CostModel, scene: &Scene, site: Site) -> Result<Advice, HeuristicError>;

    /// Which of LLVM's policies it is, if any. Only their advice can be reused by another run.
    fn builtin(&self) -> Option<Builtin> {
        None
    }
}

/// Names one of LLVM's policies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Builtin {
    /// [`ByCost`].
    ByCost,
    /// [`MandatoryOnly`].
    MandatoryOnly,
}

impl Builtin {
    /// Whether the policy would inline a call, were there no deferral.
    pub(crate) fn precedent(
        self,
        costs: &mut CostModel,
        scene: &Scene,
        site: Site,
        known: &mut Precedents,
    ) -> Precedent {
        match self {
            Self::ByCost => costs.precedent(scene, site, known),
            Self::MandatoryOnly => Precedent::by_attributes(scene, site, is_demanded(costs, scene, site)),
        }
    }
}

/// LLVM's own policy: the verdict of the cost model.
#[derive(Clone, Copy, Debug)]
pub struct ByCost;

impl ByCost {
    /// Whether LLVM would inline the site of a moment, whatever the pass's policy says.
    pub fn would_inline(moment: &mut Moment) -> bool {
        matches!(moment.costs.unreported(|costs| Self::advice(costs, moment.scene, moment.site)), Advice::Inline(_))
    }

    pub(crate) fn advice(costs: &mut CostModel, scene: &Scene, site: Site) -> Advice {
        match costs.assess(scene, site, &mut ()).verdict {
            verdict if !verdict.inlines() => Advice::Refuse(verdict),
            verdict if costs.is_deferred(scene, site, verdict) => Advice::Defer(verdict),
            verdict => Advice::Inline(verdict),
        }
    }
}

impl Policy for ByCost {
    fn advise(&self, costs: &mut CostModel, scene: &Scene, site: Site) -> Result<Advice, HeuristicError> {
        Ok(Self::advice(costs, scene, site))
    }

    fn builtin(&self) -> Option<Builtin> {
        Some(Builtin::ByCost)
    }
}

/// Inlines only what `alwaysinline` demands.
#[derive(Clone, Copy, Debug)]
pub struct MandatoryOnly;

impl Policy for MandatoryOnly {
    fn advise(&self, costs: &mut CostModel, scene: &Scene, site: Site) -> Result<Advice, HeuristicError> {
        Ok(if is_demanded(costs, scene, site) { Advice::Mandatory } else { Advice::Ignore })
    }

    fn builtin(&self) -> Option<Builtin> {
        Some(Builtin::MandatoryOnly)
    }
}

fn is_demanded(costs: &mut CostModel, scene: &Scene, site: Site) -> bool {
    site.caller != site.callee && costs.by_attributes(scene, site).is_some_and(Verdict::inlines)
}

/// Follows a replay file, and another policy where that has nothing to say.
#[derive(Clone, Debug)]
pub struct Replaying<R, P> {
    replay: R,
    settings: ReplaySettings,
    otherwise: P,
}

impl<R, P> Replaying<R, P> {
    /// Applies `replay` as `options` say.
    pub fn new(replay: R, options: &ReplayOptions, otherwise: P) -> Self {
        let &ReplayOptions { scope, fallback, format, .. } = options;
        Self { replay, settings: ReplaySettings { scope, fallback, format }, otherwise }
    }
}

impl<R: AsRef<Replay>, P: Deref<Target: Policy>> Policy for Replaying<R, P> {
    fn advise(&self, costs: &mut CostModel, scene: &Scene, site: Site) -> Result<Advice, HeuristicError> {
        let location = scene.module.body(site.caller).and_then(|body| body[site.call].location);
        match self.replay.as_ref().advise(scene.module, site.caller, site.callee, location, self.settings) {
            Some(ReplayAdvice::Inline(reason)) => Ok(match frame_bound(costs, scene, site) {
                Some(never) => Advice::Refuse(never),
                None => Advice::Inline(Verdict::Always(Reason::Other(reason))),
            }),
            Some(ReplayAdvice::Leave) => Ok(Advice::Ignore),
            None => self.otherwise.advise(costs, scene, site),
        }
    }
}

/// The model's "never" for a callee that only works in a frame of its own, such as one with `va_start` or a computed
/// goto. opt would replay it all the same, and break the program.
fn frame_bound(costs: &mut CostModel, scene: &Scene, site: Site) -> Option<Verdict> {
    check_viable(scene.module, site.callee).err().filter(|reason| *reason != Reason::ContainsRecursion)?;
    Some(costs.assess(scene, site, &mut ()).verdict).filter(|verdict| matches!(verdict, Verdict::Never(_)))
}
