//! The groups of functions that routes link, and how well a plan serves each.

use std::collections::BTreeMap;

use optsim_ir::{GlobalId, Module};
use petgraph::unionfind::UnionFind;

use crate::disambiguate::plan::Plan;
use crate::disambiguate::survey::{ContextId, Survey};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Group(usize);

#[derive(Clone, Copy, Default)]
pub(super) struct Score {
    pub(super) clones: u32,
    /// The routes without a gap that end at their own hint.
    pub(super) right: usize,
}

pub(super) struct Groups<'a> {
    pub(super) survey: &'a Survey,
    links: UnionFind<usize>,
}

impl<'a> Groups<'a> {
    pub(super) fn of(module: &Module, survey: &'a Survey) -> Self {
        let mut links = UnionFind::new(module.global_bound());
        for route in survey.routes.values() {
            for (callee, caller) in route.sites().zip(route.sites().skip(1)) {
                links.union(survey.sites[callee].function.index(), survey.sites[caller].function.index());
            }
        }
        Self { survey, links }
    }

    pub(super) fn of_function(&self, function: GlobalId) -> Group {
        Group(self.links.find(function.index()))
    }

    pub(super) fn of_route(&self, route: ContextId) -> Group {
        let allocation = self.survey.routes[route].sites().next().expect("a route starts at its allocation");
        self.of_function(self.survey.sites[allocation].function)
    }

    /// The score of every group that has a route.
    pub(super) fn scores(&self, plan: &Plan) -> BTreeMap<Group, Score> {
        let mut scores = BTreeMap::<Group, Score>::new();
        for (id, route) in &self.survey.routes {
            let is_right = route.gap().is_none() && plan.ends_cold(route, 0) == route.is_cold;
            scores.entry(self.of_route(id)).or_default().right += usize::from(is_right);
        }
        for function in plan.cloned_functions() {
            scores.entry(self.of_function(function)).or_default().clones += plan.versions(function) - 1;
        }
        scores
    }
}
