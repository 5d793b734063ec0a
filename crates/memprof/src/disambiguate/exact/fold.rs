//! Planning by folding: each call goes to the first version of its callee that can take on its contexts.
//!
//! Versions are the states of an automaton that reads a route from its outermost call, and must end at the route's
//! hint. Every version records the hint that it has promised for each tail. A call may go to a version if its own
//! promises contradict none there, nor any further down the calls that are already bound. If none will do, a new clone
//! always does. Recursion needs no special care: it is unrolled just as far as the promises differ.

use std::collections::BTreeMap;
use std::collections::hash_map::Entry;

use indexmap::IndexMap;
use optsim_ir::GlobalId;
use petgraph::graph::DiGraph;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::tails::{Demand, TailId, Tails};
use crate::disambiguate::plan::{Action, Plan};
use crate::disambiguate::survey::{SiteId, Survey};

#[derive(Clone, Copy)]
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
    promised: FxHashMap<(TailId, u32), bool>,
    /// The version that each site calls, from each version of its own function.
    bound: IndexMap<(SiteId, u32), u32, FxBuildHasher>,
    /// The calls that are not bound yet, with what each will ask of its callee.
    open: BTreeMap<OpenCall, Vec<Promise>>,
}

/// Plans the functions that are `wanted`, which no route links to any others.
pub(super) fn plan(survey: &Survey, tails: &Tails, demands: &[Demand], wanted: impl Fn(GlobalId) -> bool) -> Plan {
    let function_at = |tail: TailId| survey.sites[tails[tail].site].function;
    let (promised, bound, open) = Default::default();
    let mut folder = Folder { survey, tails, ranks: callers_first(survey), promised, bound, open };
    let mut inherited = FxHashMap::<GlobalId, Vec<Promise>>::default();
    for &Demand { tail, is_cold, binds_clones, .. } in demands.iter().filter(|it| wanted(function_at(it.tail))) {
        folder.promise(&[Promise { tail, is_cold }], 0);
        if binds_clones {
            inherited.entry(function_at(tail)).or_default().push(Promise { tail, is_cold });
        }
    }
    // Callers that the profile does not show run the originals. Where contexts disagree, they get the safe hint.
    for tail in tails.keys().filter(|&tail| tails[tail].is_contested() && wanted(function_at(tail))) {
        folder.promise(&[Promise { tail, is_cold: false }], 0);
    }

    let mut plan = Plan::default();
    // Inherited promises could feed a cycle with work for ever. Without them, each clone uses up a step of a route.
    let mut heirs_left: usize = survey.routes.values().map(|route| route.steps.len()).sum();
    while let Some((call, promises)) = folder.open.pop_first() {
        let callee = function_at(promises[0].tail);
        if !(0..plan.versions(callee)).any(|version| folder.bind(call, &promises, version)) {
            let clone = plan.add_version(callee);
            folder.bind(call, &promises, clone);
            heirs_left = heirs_left.saturating_sub(1);
            if let Some(promises) = inherited.get(&callee).filter(|_| heirs_left > 0) {
                folder.promise(promises, clone);
            }
        }
    }

    for (&(site, from), &version) in &folder.bound {
        if survey.sites[site].callee.is_some_and(|callee| plan.versions(callee) > 1) {
            plan.add_action(site, from, Action::Call { version });
        }
    }
    for allocation in tails.keys().filter(|&tail| tails[tail].rest.is_none() && wanted(function_at(tail))) {
        for version in 0..plan.versions(function_at(allocation)) {
            let is_cold = folder.promised.get(&(allocation, version)) == Some(&true);
            plan.add_action(tails[allocation].site, version, Action::Hint { is_cold });
        }
    }
    plan
}

impl Folder<'_> {
    /// Sends `call` to `version` of its callee, if that can keep the call's promises.
    fn bind(&mut self, call: OpenCall, promises: &[Promise], version: u32) -> bool {
        // It is bound first, since under recursion the promises may come round to this very call.
        self.bound.insert((call.site, call.version), version);
        let is_kept = self.promise(promises, version);
        if !is_kept {
            self.bound.pop();
        }
        is_kept
    }

    /// Enters all of `promises` in `version` and in the versions that it calls, or none if one is contradicted.
    fn promise(&mut self, promises: &[Promise], version: u32) -> bool {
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
                self.open.entry(call).or_default().push(Promise { tail: rest, is_cold });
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
