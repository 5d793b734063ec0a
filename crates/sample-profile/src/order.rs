//! The order in which functions are annotated: callers first.
//!
//! A caller that does not repeat an inlining hands the samples of that copy to the callee, which must not have been
//! annotated yet. The calls are taken from the profile, which unlike the module knows where indirect calls go.

use std::cmp::Reverse;

use optsim_analysis::{BottomUp, strongly_connected_components};
use optsim_ir::{EntityRef, GlobalId, Module, SecondaryMap};
use optsim_profile::sample::{CallTarget, Inlinee, Name, SampleProfile, SamplesId};
use petgraph::unionfind::UnionFind;
use rustc_hash::FxHashMap;

use crate::SampleOptions;
use crate::matching::identities::Identities;

/// The functions to annotate, in order.
pub(crate) fn of_functions(
    module: &Module,
    profile: &SampleProfile,
    identities: &Identities,
    options: &SampleOptions,
) -> Vec<GlobalId> {
    match (options.top_down, options.use_profiled_call_graph) {
        (true, true) => by_profiled_calls(profile, identities, options.sort_cycles),
        (true, false) => by_calls_in_module(module),
        (false, _) => module.functions().collect(),
    }
}

/// Every definition, callers first.
pub(crate) fn by_calls_in_module(module: &Module) -> Vec<GlobalId> {
    let mut walk = BottomUp::new(module);
    let mut order = Vec::new();
    while let Some(component) = walk.advance() {
        order.extend_from_slice(walk.graph().members(component));
    }
    order.reverse();
    order
}

/// A function that the profile has under both its whole and its shortened symbol comes twice.
fn by_profiled_calls(profile: &SampleProfile, identities: &Identities, sort_cycles: bool) -> Vec<GlobalId> {
    let graph = ProfiledCalls::new(profile, identities);
    let callees = |caller| graph.calls_from(caller).iter().map(|call| call.callee);
    let mut order = Vec::new();
    for mut component in
        strongly_connected_components(graph.names.len(), 0..graph.names.len(), callees).into_iter().rev()
    {
        if sort_cycles && component.len() > 1 {
            component = hottest_calls_downwards(&graph, &component);
        } else {
            component.reverse();
        }
        order.extend(component.into_iter().filter_map(|node| identities.function_named(graph.names[node])));
    }
    order
}

/// All the calls from one function to another, inlined or not, wherever the profile has them.
#[derive(Clone, Copy)]
struct Call {
    caller: usize,
    callee: usize,
    count: u64,
}

/// The profile's call graph. A node is an index into `names`.
struct ProfiledCalls {
    /// Sorted, since the order of names is what settles the order of unrelated functions.
    names: Vec<Name>,
    /// Sorted by caller, then by callee.
    calls: Vec<Call>,
}

impl ProfiledCalls {
    fn new(profile: &SampleProfile, identities: &Identities) -> Self {
        let mut counts = FxHashMap::<(Name, Name), u64>::default();
        let mut names: Vec<Name> = identities.all().map(|(_, identity)| identity.name).collect();
        for (id, samples) in profile.all_samples() {
            for (callee, count) in calls_of(profile, id) {
                let sum = counts.entry((samples.function, callee)).or_default();
                *sum = sum.saturating_add(count);
            }
        }
        names.extend(profile.roots().map(|root| profile[root].function));
        names.extend(counts.keys().map(|&(_, callee)| callee));
        names.sort_unstable_by_key(|name| name.index());
        names.dedup();
        names.sort_unstable_by(|&a, &b| profile.names().compare(a, b));

        let mut nodes = SecondaryMap::new();
        names.iter().enumerate().for_each(|(node, &name)| nodes[name] = node);
        let call = |((caller, callee), count)| Call { caller: nodes[caller], callee: nodes[callee], count };
        let mut calls: Vec<Call> = counts.into_iter().map(call).collect();
        calls.sort_unstable_by_key(|call| (call.caller, call.callee));
        Self { names, calls }
    }

    fn calls_from(&self, caller: usize) -> &[Call] {
        let start = |caller| self.calls.partition_point(|call| call.caller < caller);
        &self.calls[start(caller)..start(caller + 1)]
    }
}

/// The callees of one node, each with how often it was called.
///
/// Only the edges of a context tree count: its call targets could close cycles that no context has.
fn calls_of(profile: &SampleProfile, id: SamplesId) -> impl Iterator<Item = (Name, u64)> {
    let (samples, has_contexts) = (&profile[id], profile.is_context_sensitive());
    let count = move |&Inlinee { place, callee, samples: inlinee }: &Inlinee| {
        let entries = profile.estimated_entries(inlinee);
        let is_this = |target: &&CallTarget| target.callee == callee;
        let made =
            || samples.targets_at(profile.recorded_place(id, place)).iter().find(is_this).map_or(0, |it| it.count);
        match has_contexts {
            false => entries,
            true if profile.is_recorded(id) && profile.is_recorded(inlinee) => entries.max(made()),
            true => 0,
        }
    };
    let called = samples.targets().iter().filter(move |_| !has_contexts).map(|target| (target.callee, target.count));
    called.chain(samples.inlinees().iter().map(move |inlinee| (inlinee.callee, count(inlinee))))
}

/// Orders the members of a recursive cycle. Not every call can point downwards, so the hottest ones that form a
/// spanning tree are chosen, and the members are listed breadth first along those.
fn hottest_calls_downwards(graph: &ProfiledCalls, members: &[usize]) -> Vec<usize> {
    let index_of: FxHashMap<usize, usize> = members.iter().copied().zip(0..).collect();
    let inside =
        |call: &Call| Some(Call { caller: index_of[&call.caller], callee: *index_of.get(&call.callee)?, ..*call });
    let mut calls: Vec<Call> = members.iter().flat_map(|&member| graph.calls_from(member)).filter_map(inside).collect();
    calls.sort_by_key(|call| Reverse(call.count));

    let mut connected = UnionFind::new(members.len());
    let mut tree_callees = vec![Vec::new(); members.len()];
    let mut unlisted_callers = vec![0; members.len()];
    for call in calls.iter().filter(|call| connected.union(call.caller, call.callee)) {
        tree_callees[call.caller].push(call.callee);
        unlisted_callers[call.callee] += 1;
    }

    let mut is_listed = vec![false; members.len()];
    let is_new_root =
        |&member: &usize| unlisted_callers[member] == 0 && !std::mem::replace(&mut is_listed[member], true);
    let mut order: Vec<usize> = calls.iter().map(|call| call.caller).filter(is_new_root).collect();
    for next in 0..members.len() {
        let callees = &mut tree_callees[order[next]];
        callees.sort_unstable_by_key(|&callee| members[callee]);
        for &callee in &*callees {
            unlisted_callers[callee] -= 1;
            if unlisted_callers[callee] == 0 {
                order.push(callee);
            }
        }
    }
    order.into_iter().map(|member| members[member]).collect()
}
