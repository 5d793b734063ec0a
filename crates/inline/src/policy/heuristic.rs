//! A user's own rule in the place of LLVM's comparison of cost and threshold.

use std::sync::Arc;

use optsim_decisions::Advice;
use optsim_inline_cost::{CostModel, Reason, Scene, Site, Verdict};

use crate::{ByCost, Candidate, Policy};

/// Why a [`Heuristic`] could not decide. It stops the run.
pub type HeuristicError = Box<dyn std::error::Error + Send + Sync>;

/// Decides each site that is legal to inline and not mandatory.
pub trait Heuristic: Send + Sync {
    /// Whether to inline the site.
    ///
    /// # Errors
    /// To stop the run.
    fn inlines(&self, site: &Candidate) -> Result<bool, HeuristicError>;
}

impl<F: Fn(&Candidate) -> bool + Send + Sync> Heuristic for F {
    fn inlines(&self, site: &Candidate) -> Result<bool, HeuristicError> {
        Ok(self(site))
    }
}

/// The policy that asks a heuristic. Where that agrees with LLVM, so does the remark.
#[derive(Clone)]
pub struct ByHeuristic(pub Arc<dyn Heuristic>);

impl Policy for ByHeuristic {
    fn advise(&self, costs: &mut CostModel, scene: &Scene, site: Site) -> Result<Advice, HeuristicError> {
        let llvm = ByCost::advice(costs, scene, site);
        let (breakdown, llvm_inlines) = (costs.break_down(scene, site), matches!(llvm, Advice::Inline(_)));
        if !breakdown.is_weighed() {
            return Ok(llvm);
        }
        Ok(match self.0.inlines(&Candidate::new(scene, site, &breakdown, llvm_inlines))? {
            inlines if inlines == llvm_inlines => llvm,
            true => Advice::Inline(Verdict::Always(Reason::Other("inlined by policy"))),
            false => Advice::Refuse(Verdict::Never(Reason::Other("refused by policy"))),
        })
    }
}
