//! Planning by folding: each call goes to the first version of its callee that can take on its contexts.
//!
//! Versions are the states of an automaton that reads a route from its outermost call, and must end at the route's
//! hint. Every version records the hint that it has promised for each tail. A call may go to a version if its own
//! promises contradict none there, nor any further down the calls that are already bound. If none will do, a new clone
//! always does. Recursion needs no special care: it is unrolled just as far as the promises differ.

use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, BTreeSet};

use indexmap::IndexMap;
use optsim_ir::GlobalId;
use petgraph::graph::DiGraph;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::tails::{Demand, TailId, Tails};
use crate::disambiguate::plan::{Action, Plan};
use crate::disambiguate::survey::{SiteId, Survey};

/// How many of a function's versions a call is tried on. Trying all would be quadratic where there are thousands.
const VERSIONS_TRIED: u32 = 64;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Promise {
    tail: TailId,
    is_cold: bool,
}

/// A call in one version of its function. Callers sort first, so that few promises arrive after a call is bound.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct OpenCall {
    rank: usize,
    version: u32,
    site: SiteId,
}

struct Folder<'a> {
    survey: &'a Survey,
    tails: &'a Tails,
    ranks: FxHashMap<GlobalId, usize>,
    /// The clones made so far. Its actions are written last.
    plan: Plan,
    /// Whether each tail must end cold, from each version of its function.
    promised: FxHashMap<(TailId, u32), bool>,
    /// The version that each site calls, from each version of its own function.
    bound: IndexMap<(SiteId, u32), u32, FxBuildHasher>,
    /// The calls that are not bound yet, with what each will ask of its callee.
    open: BTreeMap<OpenCall, BTreeSet<Promise>>,
    /// The clone that was made for each set of promises, which a call that asks the same can always share.
    made_for: FxHashMap<BTreeSet<Promise>, u32>,
}

/// The promises of contexts that start in each function, which its clones inherit.
type Legacies = FxHashMap<GlobalId, Vec<Promise>>;

/// Plans the functions that are `wanted`, which no route links to any others.
pub(super) fn plan(survey: &Survey, tails: &Tails, demands: &[Demand], wanted: impl Fn(GlobalId) -> bool) -> Plan {
    let (plan, promised, bound, open, made_for) = Default::default();
    let mut folder = Folder { survey, tails, ranks: callers_first(survey), plan, promised, bound, open, made_for };
    let wanted_tails: Vec<_> = tails.keys().filter(|&tail| wanted(folder.function_at(tail))).collect();

    let (mut cold, mut not_cold) = (Legacies::default(), Legacies::default());
    for &Demand { tail, is_cold, binds_clones, .. } in demands {
        let (function, promise) = (folder.function_at(tail), Promise { tail, is_cold });
        if wanted(function) && folder.promise(&[promise], 0) && binds_clones {
            (if is_cold { &mut cold } else { &mut not_cold }).entry(function).or_default().push(promise);
        }
    }
    // Callers that the metadata does not show run the originals. Where contexts disagree, they get the safe hint.
    for &tail in wanted_tails.iter().filter(|&&tail| tails[tail].is_contested()) {
        folder.promise(&[Promise { tail, is_cold: false }], 0);
    }
    folder.bind_or_clone(&not_cold);
    folder.bind_where_free(&cold);
    folder.finish(wanted_tails.into_iter().filter(|&tail| tails[tail].rest.is_none()))
}

impl Folder<'_> {
    fn function_at(&self, tail: TailId) -> GlobalId {
        self.survey.sites[self.tails[tail].site].function
    }

    fn callee(&self, call: OpenCall) -> GlobalId {
        self.survey.sites[call.site].callee.expect("only direct calls are on a route")
    }

    /// Binds every open call, and those that this opens, making clones as needed.
    fn bind_or_clone(&mut self, legacies: &Legacies) {
        // Legacies could feed a cycle with work for ever. Without them, each clone uses up a step of some route.
        let mut heirs_left: usize = self.survey.routes.values().map(|route| route.steps.len()).sum();
        while let Some((call, promises)) = self.open.pop_first() {
            if !self.bind_to_any(call, &promises) {
                let callee = self.callee(call);
                let clone = self.plan.add_version(callee);
                self.bind(call, &promises, clone);
                self.made_for.insert(promises, clone);
                heirs_left = heirs_left.saturating_sub(1);
                if let Some(legacy) = legacies.get(&callee).filter(|_| heirs_left > 0) {
                    self.promise(legacy, clone);
                }
            }
        }
    }

    /// Passes `legacies` on as far as that takes no more clones. It is for cold ones, which it is safe to break.
    fn bind_where_free(&mut self, legacies: &Legacies) {
        for function in Vec::from_iter(self.plan.cloned_functions()) {
            for clone in 1..self.plan.versions(function) {
                legacies.get(&function).into_iter().flatten().for_each(|&promise| _ = self.promise(&[promise], clone));
            }
        }
        while let Some((call, promises)) = self.open.pop_first() {
            self.bind_to_any(call, &promises);
        }
    }

    fn finish(mut self, allocations: impl Iterator<Item = TailId>) -> Plan {
        for (&(site, from), &version) in &self.bound {
            if self.survey.sites[site].callee.is_some_and(|callee| self.plan.versions(callee) > 1) {
                self.plan.add_action(site, from, Action::Call { version });
            }
        }
        for allocation in allocations {
            for version in 0..self.plan.versions(self.function_at(allocation)) {
                let is_cold = self.promised.get(&(allocation, version)) == Some(&true);
                self.plan.add_action(self.tails[allocation].site, version, Action::Hint { is_cold });
            }
        }
        self.plan
    }

    fn bind_to_any(&mut self, call: OpenCall, promises: &BTreeSet<Promise>) -> bool {
        let oldest = 0..self.plan.versions(self.callee(call)).min(VERSIONS_TRIED);
        oldest.chain(self.made_for.get(promises).copied()).any(|version| self.bind(call, promises, version))
    }

    /// Sends `call` to `version` of its callee, if that can keep the call's promises.
    fn bind(&mut self, call: OpenCall, promises: &BTreeSet<Promise>, version: u32) -> bool {
        // It is bound first, since under recursion the promises may come round to this very call.
        self.bound.insert((call.site, call.version), version);
        let is_kept = self.promise(promises, version);
        if !is_kept {
            self.bound.pop();
        }
        is_kept
    }

    /// Enters all of `promises` in `version` and in the versions that it calls, or none if one is contradicted.
    fn promise<'p>(&mut self, promises: impl IntoIterator<Item = &'p Promise>, version: u32) -> bool {
        let mut entered = Vec::new();
        for &Promise { tail, is_cold } in promises {
            let mut next = Some((tail, version));
            while let Some(place @ (tail, version)) = next {
                match self.promised.entry(place) {
                    Entry::Vacant(new) => entered.push((place, *new.insert(is_cold))),
                    Entry::Occupied(known) if *known.get() == is_cold => break,
                    Entry::Occupied(_) => {
                        entered.iter().for_each(|(place, _)| _ = self.promised.remove(place));
                        return false;
                    }
                }
                next = self.tails[tail].rest.zip(self.bound.get(&(self.tails[tail].site, version)).copied());
            }
        }
        for ((tail, version), is_cold) in entered {
            let site = self.tails[tail].site;
            if let Some(rest) = self.tails[tail].rest.filter(|_| !self.bound.contains_key(&(site, version))) {
                let call = OpenCall { rank: self.ranks[&self.survey.sites[site].function], version, site };
                self.open.entry(call).or_default().insert(Promise { tail: rest, is_cold });
            }
        }
        true
    }
}

/// Ranks functions so that each comes before its callees, unless they are on a cycle together.
fn callers_first(survey: &Survey) -> FxHashMap<GlobalId, usize> {
    let mut calls = DiGraph::<GlobalId, ()>::new();
    let mut nodes = FxHashMap::default();
    for site in survey.sites.values().filter(|site| !site.context_ids.is_empty()) {
        let [caller, callee] = [site.function, site.callee.unwrap_or(site.function)]
            .map(|function| *nodes.entry(function).or_insert_with(|| calls.add_node(function)));
        calls.add_edge(caller, callee, ());
    }
    let cycles = petgraph::algo::kosaraju_scc(&calls);
    let calls = &calls;
    (0..)
        .zip(cycles.iter().rev())
        .flat_map(|(rank, cycle)| cycle.iter().map(move |&node| (calls[node], rank)))
        .collect()
}
