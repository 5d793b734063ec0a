//! What is left of a route once it has entered a function, and what routes demand of a plan.

use optsim_ir::{PrimaryMap, id};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::disambiguate::plan::{Plan, Stop};
use crate::disambiguate::survey::{ContextId, SiteId, Survey};
use crate::disambiguate::tally::{Mix, Tally};

id! {
    #[derive(PartialOrd, Ord)]
    pub(super) struct TailId;
}

/// A path from one site down to an allocation. From one version of the site's function it leads to one hint, so
/// routes that share a tail and differ in kind need different versions. Nothing else ever forces a clone.
pub(super) struct Tail {
    pub(super) site: SiteId,
    /// The path on from the callee, unless the site is the allocation.
    pub(super) rest: Option<TailId>,
    /// The routes that end in this tail.
    tally: Tally,
}

impl Tail {
    pub(super) fn is_contested(&self) -> bool {
        self.tally.mix() == Mix::Mixed
    }
}

/// That a whole route, started in the original function, end at its own hint.
#[derive(Clone, Copy)]
pub(super) struct Demand {
    pub(super) route: ContextId,
    pub(super) tail: TailId,
    pub(super) is_cold: bool,
    /// Whether the same is asked of the function's clones. A context says nothing about the callers of its outermost
    /// function, so it holds for all of them, unless a longer context says otherwise.
    pub(super) binds_clones: bool,
}

impl Demand {
    /// A cold route with a gap asks nothing of a plan that is already made.
    pub(super) fn is_met(&self, survey: &Survey, plan: &Plan) -> bool {
        let route = &survey.routes[self.route];
        if self.is_cold {
            route.gap().is_some() || plan.ends_cold(route, 0)
        } else {
            self.cold_ends(survey, plan).next().is_none()
        }
    }

    /// The cold allocations that the route reaches, from the versions that the demand binds.
    pub(super) fn cold_ends(&self, survey: &Survey, plan: &Plan) -> impl Iterator<Item = Stop> {
        let route = &survey.routes[self.route];
        let outermost = route.sites().last().filter(|_| self.binds_clones);
        let versions = outermost.map_or(1, |site| plan.versions(survey.sites[site].function));
        (0..versions).map(|version| plan.follow(route, version)[0]).filter(|&end| plan.is_cold(end))
    }
}

pub(super) struct Tails(PrimaryMap<TailId, Tail>);

impl std::ops::Deref for Tails {
    type Target = PrimaryMap<TailId, Tail>;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl Tails {
    /// The tails of all routes, and those of the routes' demands that can be met together.
    pub(super) fn of(survey: &Survey) -> (Self, Vec<Demand>) {
        let mut tails = PrimaryMap::<TailId, Tail>::new();
        let mut known = FxHashMap::default();
        let mut demands = Vec::new();
        for (id, route) in &survey.routes {
            let whole = route.sites().fold(None, |rest, site| {
                let new = || tails.push(Tail { site, rest, tally: Tally::default() });
                let tail = *known.entry((site, rest)).or_insert_with(new);
                tails[tail].tally.add(route.is_cold, 1);
                Some(tail)
            });
            demands.extend(whole.map(|tail| Demand { route: id, tail, is_cold: route.is_cold, binds_clones: false }));
        }
        let not_cold: FxHashSet<_> = demands.iter().filter(|it| !it.is_cold).map(|it| it.tail).collect();
        demands.retain_mut(|demand| {
            let (is_contested, has_gap) =
                (tails[demand.tail].is_contested(), survey.routes[demand.route].gap().is_some());
            demand.binds_clones = !is_contested && !has_gap;
            // A cold context yields to a not-cold one on the same path. Nor may it claim an original function from
            // beyond a gap: callers that the profile never saw arrive the same way.
            !(demand.is_cold && (not_cold.contains(&demand.tail) || (has_gap && is_contested)))
        });
        (Self(tails), demands)
    }
}
