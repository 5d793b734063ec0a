//! How many calls a module executes.
//!
//! Adding up the counts of the sites that were inlined would mislead: a call that is inlined into a function, which is
//! then inlined too, would count twice, and a call that folds away not at all. So this counts what is left.

use optsim_analysis::{BlockFrequencies, is_real_call, read_summary, total_weight};
use optsim_ir::{BlockId, Body, GlobalId, InstId, Module};
use optsim_profile::SummaryKind;
use petgraph::graphmap::DiGraphMap;
use petgraph::visit::DfsPostOrder;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::{Counts, Live};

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

pub(super) fn executed(module: &Module, live: &[Live]) -> (f64, Counts) {
    let Some(summary) = read_summary(module) else { return (estimated(module, live), Counts::Estimate) };
    let in_function = |&Live { function, body, .. }: &Live| -> f64 {
        if summary.kind == SummaryKind::Sample {
            return calls(module, body)
                .filter_map(|call| total_weight(module, body, call.inst))
                .map(|count| count as f64)
                .sum();
        }
        let frequencies = BlockFrequencies::of(module, body);
        calls(module, body)
            .filter_map(|call| frequencies.count(module, function, call.block))
            .map(|count| count as f64)
            .sum()
    };
    // An empty sum of floats is -0.
    (live.iter().map(in_function).sum::<f64>() + 0.0, Counts::Profile)
}

/// Each entry runs once, and hands its runs down its direct calls. A call that closes a cycle counts, and hands none.
fn estimated(module: &Module, live: &[Live]) -> f64 {
    let mut graph = DiGraphMap::<GlobalId, f64, FxBuildHasher>::default();
    let mut calls_per_run = FxHashMap::<GlobalId, f64>::default();
    for &Live { function, body, .. } in live {
        graph.add_node(function);
        let frequencies = BlockFrequencies::of(module, body);
        for call in calls(module, body) {
            let runs = frequencies.per_entry(call.block);
            *calls_per_run.entry(function).or_default() += runs;
            if let Some(callee) = call.callee.filter(|callee| module.body(*callee).is_some()) {
                graph.add_edge(function, callee, runs + graph.edge_weight(function, callee).unwrap_or(&0.0));
            }
        }
    }

    // Callees first, so that a function's total includes all that its calls lead to.
    let (mut search, mut totals, mut sum) = (DfsPostOrder::empty(&graph), FxHashMap::<GlobalId, f64>::default(), 0.0);
    for entry in live.iter().filter(|live| live.is_entry) {
        search.move_to(entry.function);
        while let Some(function) = search.next(&graph) {
            let below: f64 =
                graph.edges(function).filter_map(|(_, callee, runs)| Some(runs * totals.get(&callee)?)).sum();
            totals.insert(function, (calls_per_run.get(&function).unwrap_or(&0.0) + below).min(u64::MAX as f64));
        }
        sum += totals[&entry.function];
    }
    (sum * 100.0).round() / 100.0
}
