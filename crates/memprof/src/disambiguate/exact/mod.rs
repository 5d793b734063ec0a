//! Stage 3: holding the proposal against every context, and planning afresh where it fails one.
//!
//! Functions that no context links have no bearing on each other. So each linked group either keeps the greedy
//! proposal whole, or is planned by [`fold`], which is always right but need not name its clones as LLVM does.

mod fold;
mod tails;

use optsim_ir::{GlobalId, Module};
use petgraph::unionfind::UnionFind;
use rustc_hash::FxHashSet;

use super::plan::Plan;
use super::survey::Survey;
use tails::{Demand, Tails};

/// The plan to carry out, and whether it differs from the proposal.
pub(super) struct Verdict {
    pub(super) plan: Plan,
    pub(super) is_replanned: bool,
}

/// Returns a plan under which no not-cold context ends cold, and every cold one does that can be told apart.
pub(super) fn correct(module: &Module, survey: &Survey, proposal: Option<Plan>) -> Verdict {
    let function_of = |site| survey.sites[site].function;
    let mut groups = UnionFind::new(module.global_bound());
    for route in survey.routes.values() {
        for (callee, caller) in route.sites().zip(route.sites().skip(1)) {
            groups.union(function_of(callee).index(), function_of(caller).index());
        }
    }
    let (tails, demands) = Tails::of(survey);
    let group_of = |function: GlobalId| groups.find(function.index());
    let function_at = |demand: &Demand| function_of(tails[demand.tail].site);
    // The greedy method can get recursion right by a clone for each depth, where folding needs only a few.
    let is_met = |demand: &Demand| {
        proposal
            .as_ref()
            .is_some_and(|plan| meets(survey, &tails, plan, demand) && !plan.unrolls(&survey.routes[demand.route]))
    };
    let failed: FxHashSet<_> =
        demands.iter().filter(|demand| !is_met(demand)).map(|demand| group_of(function_at(demand))).collect();

    let proposal = proposal.unwrap_or_default();
    if failed.is_empty() {
        return Verdict { plan: proposal, is_replanned: false };
    }
    let is_replanned = |function| failed.contains(&group_of(function));
    let replanned = fold::plan(survey, &tails, &demands, is_replanned);
    Verdict { plan: proposal.replace(survey, is_replanned, replanned), is_replanned: true }
}

/// Whether a plan does all that [`correct`] promises.
pub(super) fn holds(survey: &Survey, plan: &Plan) -> bool {
    let (tails, demands) = Tails::of(survey);
    demands.iter().all(|demand| meets(survey, &tails, plan, demand))
}

fn meets(survey: &Survey, tails: &Tails, plan: &Plan, demand: &Demand) -> bool {
    let (route, outermost) = (&survey.routes[demand.route], survey.sites[tails[demand.tail].site].function);
    if demand.is_cold {
        route.gap().is_some() || plan.ends_cold(route, 0)
    } else {
        let versions = if demand.binds_clones { plan.versions(outermost) } else { 1 };
        (0..versions).all(|version| !plan.ends_cold(route, version))
    }
}
