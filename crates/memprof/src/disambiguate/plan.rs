//! A plan: which clones to make, and what each call does in each of them.

use indexmap::IndexMap;
use optsim_ir::{GlobalId, SecondaryMap};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::graph::Graph;
use super::survey::{Route, SiteId, Step, Survey};

/// What a site does in one version of its function. Version 0 is the original, and version N is `.memprof.N`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Action {
    Call { version: u32 },
    Hint { is_cold: bool },
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Decision {
    pub(super) site: SiteId,
    pub(super) version: u32,
    pub(super) action: Action,
}

/// A site with no action stays as it is: a call goes to the original function, and an allocation is not cold.
#[derive(Default)]
pub(super) struct Plan {
    clone_counts: IndexMap<GlobalId, u32, FxBuildHasher>,
    decisions: Vec<Decision>,
    actions: StopMap<Action>,
}

/// One site of a route, and the version of its function in which the route runs it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Stop {
    pub(super) site: SiteId,
    pub(super) version: u32,
}

/// A value for some stops. Following a route looks one up at each step, so it is a table and not hashed.
pub(super) struct StopMap<T: Clone>(SecondaryMap<SiteId, Vec<Option<T>>>);

impl<T: Clone> Default for StopMap<T> {
    fn default() -> Self {
        Self(SecondaryMap::new())
    }
}

impl<T: Copy> StopMap<T> {
    pub(super) fn get(&self, site: SiteId, version: u32) -> Option<T> {
        *self.0[site].get(version as usize)?
    }

    pub(super) fn set(&mut self, site: SiteId, version: u32, value: Option<T>) {
        let (values, version) = (&mut self.0[site], version as usize);
        values.resize(values.len().max(version + 1), None);
        values[version] = value;
    }
}

impl Plan {
    /// How many versions a function has, counting the original.
    pub(super) fn versions(&self, function: GlobalId) -> u32 {
        self.clone_counts.get(&function).map_or(1, |clones| clones + 1)
    }

    /// Adds a clone, and returns its version.
    pub(super) fn add_version(&mut self, function: GlobalId) -> u32 {
        let clones = self.clone_counts.entry(function).or_default();
        *clones += 1;
        *clones
    }

    /// How many clones all functions have.
    pub(super) fn clones(&self) -> u32 {
        self.clone_counts.values().sum()
    }

    /// The functions that have clones.
    pub(super) fn cloned_functions(&self) -> impl Iterator<Item = GlobalId> {
        self.clone_counts.keys().copied()
    }

    pub(super) fn add_action(&mut self, site: SiteId, version: u32, action: Action) {
        self.decisions.push(Decision { site, version, action });
        if action != (Action::Call { version: 0 }) {
            self.actions.set(site, version, Some(action));
        }
    }

    /// Changes what was decided at `stops`.
    pub(super) fn override_actions(&mut self, stops: &FxHashSet<Stop>, new: Action) {
        for Decision { site, version, action } in &mut self.decisions {
            if stops.contains(&Stop { site: *site, version: *version }) {
                *action = new;
                self.actions.set(*site, *version, Some(new));
            }
        }
    }

    /// The decisions in order. Of two about one call, the later holds, unless it names the original callee.
    pub(super) fn decisions(&self) -> &[Decision] {
        &self.decisions
    }

    /// Runs a route from its outermost call, made in `version`, down to its allocation.
    pub(super) fn follow(&self, route: &Route, mut version: u32) -> Vec<Stop> {
        let mut stops = Vec::with_capacity(route.steps.len());
        stops.extend(route.sites().map(|site| Stop { site, version: 0 }));
        for stop in stops.iter_mut().rev() {
            stop.version = version;
            version = match self.actions.get(stop.site, version) {
                Some(Action::Call { version }) => version,
                _ => 0,
            };
        }
        stops
    }

    /// Whether a route that starts in `version` ends at a cold hint.
    pub(super) fn ends_cold(&self, route: &Route, version: u32) -> bool {
        self.is_cold(self.follow(route, version)[0])
    }

    pub(super) fn is_cold(&self, Stop { site, version }: Stop) -> bool {
        self.actions.get(site, version) == Some(Action::Hint { is_cold: true })
    }

    /// The context graph that this plan amounts to.
    pub(super) fn graph(&self, survey: &Survey) -> Graph {
        let mut graph = Graph::new(survey, survey.routes.as_values_slice());
        let mut copies = FxHashMap::default();
        let mut visits = graph.visits().keys();
        for route in survey.routes.values() {
            let stops = self.follow(route, 0);
            for (visit, stop) in Vec::from_iter(visits.by_ref().take(route.steps.len())).into_iter().zip(stops) {
                if let Some(original) = graph.original_of(Step::Call(stop.site)).filter(|_| stop.version > 0) {
                    let copy = *copies.entry(stop).or_insert_with(|| graph.copy(original));
                    graph.set_version(copy, stop.version);
                    graph.move_visit(visit, copy);
                }
            }
        }
        graph
    }

    /// Takes each function's part from the one of `plans` that `source` names for it.
    pub(super) fn gather(survey: &Survey, plans: &[Self], source: impl Fn(GlobalId) -> usize) -> Self {
        let mut whole = Self::default();
        for (index, plan) in plans.iter().enumerate().rev() {
            whole.clone_counts.extend(plan.clone_counts.iter().filter(|&(&function, _)| source(function) == index));
            for &Decision { site, version, action } in &plan.decisions {
                if source(survey.sites[site].function) == index {
                    whole.add_action(site, version, action);
                }
            }
        }
        whole
    }
}
