//! Planning by folding: each call goes to the first version of its callee that can take on its contexts.
//!
//! Versions are the states of an automaton that reads a route from its outermost call, and must end at the route's
//! hint. Every version records the hint that it has promised for each tail. A call may go to a version if its own
//! promises contradict none there, nor any further down the calls that are already bound. If none will do, a new clone
//! always does. Recursion needs no special care: it is unrolled just as far as the promises differ.

use std::collections::BTreeMap;

use optsim_ir::{GlobalId, SecondaryMap};
use petgraph::graph::DiGraph;
use rustc_hash::FxHashMap;

use super::ledger::{Ledger, Promise, VERSIONS_PER_WORD};
use super::tails::{Demand, TailId, Tails};
use crate::disambiguate::plan::{Action, Plan, StopMap};
use crate::disambiguate::survey::{SiteId, Survey};

/// How many of a function's versions a call is tried on. Trying all would be quadratic where there are thousands.
const VERSIONS_TRIED: u32 = VERSIONS_PER_WORD;

/// How many promises may be weighed for each step of a route, beyond those that any module may weigh.
const EFFORT_PER_STEP: usize = 128;
const FREE_EFFORT: usize = 500_000;

/// The same for a first attempt, whose work is thrown away if it runs out.
const FIRST_EFFORT_PER_STEP: usize = 16;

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
    ranks: SecondaryMap<GlobalId, usize>,
    /// The clones made so far. Its actions are written last.
    plan: Plan,
    promised: Ledger,
    /// What the latest attempt added to that, to be taken back if it fails.
    entered: Vec<(Promise, u32)>,
    /// The version that each site calls, from each version of its own function.
    bound: StopMap<u32>,
    /// The same, in the order of binding.
    bindings: Vec<(OpenCall, u32)>,
    /// The calls that are not bound yet, with what each will ask of its callee.
    open: BTreeMap<OpenCall, Vec<Promise>>,
    /// The clone that was made for each set of promises, which a call that asks the same can always share.
    made_for: FxHashMap<Vec<Promise>, u32>,
    /// The promises of the contexts that start in each function, cold and not cold apart. Its clones inherit them.
    legacies: FxHashMap<(GlobalId, bool), Vec<Promise>>,
    /// Legacies could feed a cycle with work for ever. Without them, each clone uses up a step of some route.
    heirs_left: usize,
    /// How many more promises may be weighed. After that, calls share a clone only if they ask exactly the same.
    effort_left: usize,
}

/// Plans the functions that are `wanted`, which no route links to any others.
pub(super) fn plan(survey: &Survey, tails: &Tails, demands: &[Demand], wanted: impl Fn(GlobalId) -> bool) -> Plan {
    let is_wanted = |tail: TailId| wanted(survey.sites[tails[tail].site].function);
    let wanted_tails = tails.keys().filter(|&tail| is_wanted(tail)).collect::<Vec<_>>();
    let start = |effort| Folder::new(survey, tails, effort, demands.iter().filter(|demand| is_wanted(demand.tail)));

    // Callers that the metadata does not show run the originals. Where contexts disagree, they get the safe hint.
    let mut folder = start(FIRST_EFFORT_PER_STEP);
    for &tail in wanted_tails.iter().filter(|&&tail| tails[tail].is_contested()) {
        folder.promise(&[Promise { tail, is_cold: false }], 0);
    }
    while folder.effort_left > 0 && folder.bind_next() {}
    // That is a precaution and no context's demand, so it goes if it proves costly, as it does in deep recursion.
    if folder.effort_left == 0 {
        folder = start(EFFORT_PER_STEP);
        while folder.bind_next() {}
    }
    folder.pass_on_cold_legacies();
    folder.finish(wanted_tails.into_iter().filter(|&tail| tails[tail].rest.is_none()))
}

impl<'a> Folder<'a> {
    /// Starts with every demand promised by the original function that its route starts in.
    fn new<'d>(
        survey: &'a Survey,
        tails: &'a Tails,
        effort_per_step: usize,
        demands: impl Iterator<Item = &'d Demand>,
    ) -> Self {
        let steps = survey.routes.values().map(|route| route.steps.len()).sum();
        let mut folder = Self {
            survey,
            tails,
            ranks: callers_first(survey),
            plan: Plan::default(),
            promised: Ledger::default(),
            entered: Vec::new(),
            bound: StopMap::default(),
            bindings: Vec::new(),
            open: BTreeMap::new(),
            made_for: FxHashMap::default(),
            legacies: FxHashMap::default(),
            heirs_left: steps,
            effort_left: FREE_EFFORT + effort_per_step * steps,
        };
        for &Demand { tail, is_cold, binds_clones, .. } in demands {
            folder.promise(&[Promise { tail, is_cold }], 0);
            if binds_clones {
                folder.legacies.entry((folder.function_at(tail), is_cold)).or_default().push(Promise { tail, is_cold });
            }
        }
        folder
    }

    fn function_at(&self, tail: TailId) -> GlobalId {
        self.survey.sites[self.tails[tail].site].function
    }

    fn callee(&self, call: OpenCall) -> GlobalId {
        self.survey.sites[call.site].callee.expect("only direct calls are on a route")
    }

    /// Takes the first open call. Its promises are sorted, so that calls that ask the same can be recognised.
    fn next_open(&mut self) -> Option<(OpenCall, Vec<Promise>)> {
        let (call, mut promises) = self.open.pop_first()?;
        promises.sort_unstable();
        Some((call, promises))
    }

    /// Binds the first open call, to a new clone if no version will do. Returns whether there was such a call.
    fn bind_next(&mut self) -> bool {
        let Some((call, promises)) = self.next_open() else { return false };
        if !self.bind_to_any(call, &promises) {
            let clone = self.plan.add_version(self.callee(call));
            self.bind(call, &promises, clone);
            self.made_for.insert(promises, clone);
            if let Some(heirs_left) = self.heirs_left.checked_sub(1) {
                self.heirs_left = heirs_left;
                self.inherit(self.callee(call), clone, false);
            }
        }
        true
    }

    fn inherit(&mut self, function: GlobalId, clone: u32, is_cold: bool) {
        for promise in self.legacies.get(&(function, is_cold)).cloned().unwrap_or_default() {
            self.promise(&[promise], clone);
        }
    }

    /// A cold promise is safe to break, so clones keep those that they inherit only where that takes no more clones.
    fn pass_on_cold_legacies(&mut self) {
        for function in Vec::from_iter(self.plan.cloned_functions()) {
            (1..self.plan.versions(function)).for_each(|clone| self.inherit(function, clone, true));
        }
        while let Some((call, promises)) = self.next_open() {
            self.bind_to_any(call, &promises);
        }
    }

    fn finish(mut self, allocations: impl Iterator<Item = TailId>) -> Plan {
        for &(OpenCall { site, version: from, .. }, version) in &self.bindings {
            if self.survey.sites[site].callee.is_some_and(|callee| self.plan.versions(callee) > 1) {
                self.plan.add_action(site, from, Action::Call { version });
            }
        }
        for allocation in allocations {
            for version in 0..self.plan.versions(self.function_at(allocation)) {
                let is_cold = self.promised.get(allocation, version) == Some(true);
                self.plan.add_action(self.tails[allocation].site, version, Action::Hint { is_cold });
            }
        }
        self.plan
    }

    fn bind_to_any(&mut self, call: OpenCall, promises: &[Promise]) -> bool {
        let tried = if self.effort_left > 0 { VERSIONS_TRIED } else { 0 };
        let opposing = self.promised.opposing(promises);
        let mut oldest = (0..self.plan.versions(self.callee(call)).min(tried)).filter(|it| opposing >> it & 1 == 0);
        oldest.any(|version| self.bind(call, promises, version))
            || self.made_for.get(promises).copied().is_some_and(|version| self.bind(call, promises, version))
    }

    /// Sends `call` to `version` of its callee, if that can keep the call's promises.
    fn bind(&mut self, call: OpenCall, promises: &[Promise], version: u32) -> bool {
        // It is bound first, since under recursion the promises may come round to this very call.
        self.bound.set(call.site, call.version, Some(version));
        let is_kept = self.promise(promises, version);
        if is_kept {
            self.bindings.push((call, version));
        } else {
            self.bound.set(call.site, call.version, None);
        }
        is_kept
    }

    /// Enters all of `promises` in `version` and in the versions that it calls, or none if one is contradicted.
    fn promise(&mut self, promises: &[Promise], version: u32) -> bool {
        self.entered.clear();
        for &Promise { tail, is_cold } in promises {
            let mut next = Some((tail, version));
            while let Some((tail, version)) = next {
                self.effort_left = self.effort_left.saturating_sub(1);
                match self.promised.get(tail, version) {
                    None => {
                        self.promised.toggle(Promise { tail, is_cold }, version);
                        self.entered.push((Promise { tail, is_cold }, version));
                    }
                    Some(known) if known == is_cold => break,
                    Some(_) => {
                        self.entered.iter().for_each(|&(promise, version)| self.promised.toggle(promise, version));
                        return false;
                    }
                }
                next = self.tails[tail].rest.zip(self.bound.get(self.tails[tail].site, version));
            }
        }
        for &(Promise { tail, is_cold }, version) in &self.entered {
            let site = self.tails[tail].site;
            if let Some(rest) = self.tails[tail].rest.filter(|_| self.bound.get(site, version).is_none()) {
                let call = OpenCall { rank: self.ranks[self.survey.sites[site].function], version, site };
                self.open.entry(call).or_default().push(Promise { tail: rest, is_cold });
            }
        }
        true
    }
}

/// Ranks functions so that each comes before its callees, unless they are on a cycle together.
fn callers_first(survey: &Survey) -> SecondaryMap<GlobalId, usize> {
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
