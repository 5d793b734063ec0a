//! Stage 3: holding the proposal against every context, and planning afresh where it fails one.
//!
//! Functions that no context links have no bearing on each other. So each linked group either keeps the greedy
//! proposal whole, or takes the best of several [`offers`] that the module's [`budget`] allows. Most offers come from
//! [`fold`], which is always right but need not name its clones as LLVM does.

mod budget;
mod fold;
mod groups;
mod ledger;
mod offers;
mod tails;

use optsim_ir::Module;
use rustc_hash::FxHashSet;

use super::plan::Plan;
use super::survey::{ContextId, Survey};
use groups::Groups;
use tails::{Demand, Tails};

/// The plan to carry out.
pub(super) struct Verdict {
    pub(super) plan: Plan,
    /// Whether it differs from the proposal.
    pub(super) is_replanned: bool,
    /// The cold routes that more clones would have told apart.
    pub(super) over_budget: FxHashSet<ContextId>,
}

/// Returns a plan under which no not-cold context ends cold, and at least as many end right as under the proposal.
pub(super) fn correct(module: &Module, survey: &Survey, proposal: Option<Plan>, clone_budget: Option<u32>) -> Verdict {
    let (tails, demands) = Tails::of(survey);
    let Some(proposal) = proposal else {
        let plan = fold::plan(survey, &tails, &demands, |_| true);
        return Verdict { plan, is_replanned: true, over_budget: FxHashSet::default() };
    };
    let groups = Groups::of(module, survey);
    let fails = |it: &&Demand| !it.is_met(survey, &proposal);
    let failed: FxHashSet<_> = demands.iter().filter(fails).map(|demand| groups.of_route(demand.route)).collect();
    if failed.is_empty() {
        return Verdict { plan: proposal, is_replanned: false, over_budget: FxHashSet::default() };
    }

    let proposed = groups.scores(&proposal);
    let settled = proposed.iter().filter(|(group, _)| !failed.contains(group)).map(|(_, score)| score.clones).sum();
    let affordable = clone_budget.unwrap_or_else(|| budget::usual(&proposed)).saturating_sub(settled);
    let plans = offers::make(&groups, &failed, &tails, &demands, proposal, affordable);
    let chosen = budget::choose(&proposed, &offers::by_group(&groups, &failed, &plans), clone_budget);
    let plan = Plan::gather(survey, &plans, |function| {
        chosen.get(&groups.of_function(function)).map_or(offers::MENDED_PROPOSAL, |offer| offer.plan)
    });
    let over_budget = demands.iter().filter(|it| !it.is_met(survey, &plan)).map(|demand| demand.route).collect();
    Verdict { plan, is_replanned: true, over_budget }
}

/// Whether no not-cold context ends cold under a plan.
pub(super) fn is_safe(survey: &Survey, plan: &Plan) -> bool {
    Tails::of(survey).1.iter().all(|demand| demand.is_cold || demand.is_met(survey, plan))
}
