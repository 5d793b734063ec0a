//! How many calls a module executes.
//!
//! Adding up the counts of the sites that were inlined would mislead: a call that is inlined into a function, which is
//! then inlined too, would count twice, and a call that folds away not at all. So this counts what is left.

use std::cell::LazyCell;

use indexmap::IndexMap;
use optsim_analysis::{BlockFrequencies, is_real_call, total_weight};
use optsim_ir::{BlockId, Body, EntitySet, GlobalId, InstId, Module, SecondaryMap};
use optsim_profile::SummaryKind;
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::DfsPostOrder;
use rustc_hash::FxBuildHasher;

struct Call {
    inst: InstId,
    block: BlockId,
    /// The function that it names, if it is direct.
    callee: Option<GlobalId>,
}

/// The calls that are still calls in machine code.
fn calls(module: &Module, body: &Body) -> impl Iterator<Item = Call> {
    body.all_insts().filter_map(|inst| {
        let call = body.call_site(inst)?;
        let callee = module.as_function(call.callee);
        let is_real = callee.map_or(call.callee.as_const().is_none(), |callee| is_real_call(module, callee));
        is_real.then_some(Call { inst, block: body.block_of(inst)?, callee })
    })
}

/// The calls that one function executes: in all if there is a profile, and otherwise for each of its own runs.
#[derive(Clone, Default)]
pub(super) struct Calls {
    all: f64,
    /// Without a profile, those among them of each defined function.
    by_callee: IndexMap<GlobalId, f64, FxBuildHasher>,
}

impl Calls {
    pub(super) fn of(module: &Module, function: GlobalId, body: &Body, profile: Option<SummaryKind>) -> Self {
        let (mut found, frequencies) = (Self::default(), LazyCell::new(|| BlockFrequencies::of(module, body)));
        for call in calls(module, body) {
            let runs = match profile {
                Some(SummaryKind::Sample) => total_weight(module, body, call.inst).unwrap_or(0) as f64,
                Some(_) => frequencies.count(module, function, call.block).unwrap_or(0) as f64,
                None => frequencies.per_entry(call.block),
            };
            found.all += runs;
            if let Some(callee) = call.callee.filter(|callee| profile.is_none() && module.body(*callee).is_some()) {
                *found.by_callee.entry(callee).or_default() += runs;
            }
        }
        found
    }
}

pub(super) fn counted<'a>(live: impl Iterator<Item = (GlobalId, &'a Calls)>) -> f64 {
    live.fold(0.0, |sum, (_, calls)| sum + calls.all)
}

/// Each entry runs once, and hands its runs down its direct calls. A call that closes a cycle counts, and hands none.
pub(super) fn estimated<'a>(live: impl Iterator<Item = (GlobalId, &'a Calls)>, entries: &EntitySet<GlobalId>) -> f64 {
    let (mut graph, mut nodes) = (DiGraph::<(GlobalId, &Calls), ()>::new(), SecondaryMap::<GlobalId, NodeIndex>::new());
    live.for_each(|node| nodes[node.0] = graph.add_node(node));
    for caller in graph.node_indices() {
        // petgraph lists a node's edges from the newest.
        graph[caller].1.by_callee.keys().rev().for_each(|callee| _ = graph.add_edge(caller, nodes[*callee], ()));
    }

    // Callees first, so that a function's total includes all that its calls lead to.
    let (mut search, mut totals, mut sum) = (DfsPostOrder::empty(&graph), SecondaryMap::<GlobalId, f64>::new(), 0.0);
    for entry in graph.node_indices().filter(|node| entries.contains(graph[*node].0)) {
        search.move_to(entry);
        while let Some((function, calls)) = search.next(&graph).map(|node| graph[node]) {
            let below: f64 = calls.by_callee.iter().map(|(callee, runs)| runs * totals[*callee]).sum();
            totals[function] = (calls.all + below).min(u64::MAX as f64);
        }
        sum += totals[graph[entry].0];
    }
    (sum * 100.0).round() / 100.0
}
