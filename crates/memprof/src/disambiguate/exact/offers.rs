//! Plans for the groups that the proposal fails. All are safe, and they differ in which cold contexts they give up.
//!
//! One is the proposal, less each cold hint that a not-cold context reaches. Another is folded for every context. The
//! rest are *ladders* down from that: each rung gives up the cold contexts that cost the most on the rung above, until
//! one fits the budget.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use optsim_ir::GlobalId;
use rustc_hash::{FxHashMap, FxHashSet};

use super::fold;
use super::groups::{Group, Groups, Score};
use super::tails::{Demand, Tails};
use crate::disambiguate::plan::{Action, Plan};
use crate::disambiguate::survey::Survey;

/// Where two of the plans stand among those that [`make`] returns.
pub(super) const MENDED_PROPOSAL: usize = 0;
pub(super) const COMPLETE: usize = 1;

/// A ladder has at most this many rungs, however many contexts there are, which keeps the time linear.
const RUNGS: usize = 24;

/// What one clone costs, in units small enough to be shared among the routes that run through it.
const CLONE_PRICE: u64 = 1 << 32;

/// What one of the plans would do for one group.
#[derive(Clone, Copy)]
pub(super) struct Offer {
    pub(super) plan: usize,
    pub(super) score: Score,
}

/// `affordable` is how many clones the budget leaves for the `failed` groups.
pub(super) fn make(
    groups: &Groups,
    failed: &FxHashSet<Group>,
    tails: &Tails,
    demands: &[Demand],
    mut proposal: Plan,
    affordable: u32,
) -> Vec<Plan> {
    let survey = groups.survey;
    let demands: Vec<_> = demands.iter().copied().filter(|it| failed.contains(&groups.of_route(it.route))).collect();
    let fold = |kept: &[Demand]| fold::plan(survey, tails, kept, |it| failed.contains(&groups.of_function(it)));
    let ends_right = |plan: &Plan, it: &Demand| plan.ends_cold(&survey.routes[it.route], 0) == it.is_cold;
    let is_whole = |it: &Demand| survey.routes[it.route].gap().is_none();
    let missed_by = |plan: &Plan| demands.iter().filter(|it| is_whole(it) && !ends_right(plan, it)).count();
    let may_miss = missed_by(&proposal);

    let complete = fold(&demands);
    let ladder = |is_spared: &dyn Fn(&Demand) -> bool| {
        let mut kept: Vec<_> = demands.iter().copied().filter(|it| !it.is_cold || is_whole(it)).collect();
        let (mut rungs, mut missed) = (Vec::new(), missed_by(&complete));
        while rungs.len() < RUNGS {
            // If some cold routes have a gap, the first rung gives up just those.
            if !rungs.is_empty() || kept.len() == demands.len() {
                let above = rungs.last().unwrap_or(&complete);
                let cold = kept.iter().filter(|it| it.is_cold).count();
                let count =
                    stride(cold, above.clones(), affordable, may_miss.saturating_sub(missed), RUNGS - rungs.len());
                give_up_dearest(survey, above, &mut kept, count, is_spared);
            }
            let rung = rungs.push_mut(fold(&kept));
            missed = missed_by(rung);
            if rung.clones() <= affordable || missed > may_miss || !kept.iter().any(|it| it.is_cold) {
                break;
            }
        }
        rungs
    };
    // Prices are only estimates, so a second ladder holds on to the contexts that the proposal found a way to serve.
    let (first, second) = rayon::join(|| ladder(&|_| false), || ladder(&|it| ends_right(&proposal, it)));

    let wrongly_cold = demands.iter().filter(|it| !it.is_cold).flat_map(|it| it.cold_ends(survey, &proposal)).collect();
    proposal.override_actions(&wrongly_cold, Action::Hint { is_cold: false });
    [proposal, complete].into_iter().chain(first).chain(second).collect()
}

/// How many of the `cold` contexts that a plan serves the next rung gives up, of the `slack` that may still go.
///
/// Prices hold only near the plan that they come from. So a rung aims half way from `clones` to what is `affordable`, as
/// if all contexts cost the same, and steps shrink where the choice matters most. The least step still uses up the slack
/// within the `rungs_left`.
fn stride(cold: usize, clones: u32, affordable: u32, slack: usize, rungs_left: usize) -> usize {
    let too_many = cold * clones.saturating_sub(affordable) as usize / clones.max(1) as usize;
    (too_many.min(slack) / 2).max(slack.div_ceil(rungs_left)).max(1)
}

/// Takes `count` cold demands out of `kept`: those that pay the most for clones under `plan`, the spared ones last.
fn give_up_dearest(
    survey: &Survey,
    plan: &Plan,
    kept: &mut Vec<Demand>,
    count: usize,
    is_spared: impl Fn(&Demand) -> bool,
) {
    let clones_of = |demand: &Demand| -> FxHashSet<(GlobalId, u32)> {
        let stops = plan.follow(&survey.routes[demand.route], 0).into_iter().filter(|stop| stop.version > 0);
        stops.map(|stop| (survey.sites[stop.site].function, stop.version)).collect()
    };
    let mut cold: Vec<_> = kept.iter().filter(|it| it.is_cold).map(|&it| (it, clones_of(&it))).collect();
    let mut payers = FxHashMap::<_, u64>::default();
    for &clone in cold.iter().flat_map(|(_, clones)| clones) {
        *payers.entry(clone).or_default() += 1;
    }
    cold.sort_by_cached_key(|(demand, clones)| {
        let price: u64 = clones.iter().map(|clone| CLONE_PRICE / payers[clone]).sum();
        (is_spared(demand), Reverse(price), Reverse(demand.route))
    });
    let given_up: FxHashSet<_> = cold.iter().take(count).map(|(demand, _)| demand.route).collect();
    kept.retain(|demand| !given_up.contains(&demand.route));
}

/// What each plan offers each failed group, in the order of the plans.
pub(super) fn by_group(groups: &Groups, failed: &FxHashSet<Group>, plans: &[Plan]) -> BTreeMap<Group, Vec<Offer>> {
    let mut offers = BTreeMap::<Group, Vec<Offer>>::new();
    for (plan, scores) in plans.iter().map(|plan| groups.scores(plan)).enumerate() {
        for (group, score) in scores.into_iter().filter(|(group, _)| failed.contains(group)) {
            offers.entry(group).or_default().push(Offer { plan, score });
        }
    }
    offers
}
