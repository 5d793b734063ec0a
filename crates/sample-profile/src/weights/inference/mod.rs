//! Flow inference ("profi"): the weights nearest to the samples that could have come from real executions.
//!
//! Changing a block's count by one has a price, and the cheapest set of changes that makes every block's inflow equal
//! its outflow is a minimum-cost flow. That flow can still be implausible in two ways, which [`islands`] and
//! [`unsampled`] then repair.

mod even_split;
mod islands;
mod network;
mod unsampled;

use cranelift_entity::{EntityRef, EntitySet};

use super::graph::{Edge, FlowGraph, Node, Sampled, Weights, mark_reachable};
use crate::InferenceOptions;
use network::{Link, Network, UNBOUNDED};

/// The price of sending one execution along an edge that is hardly ever taken.
const UNLIKELY_COST: i64 = 1 << 30;

/// What is known of a function before inference.
pub(crate) struct Evidence<'a> {
    pub(crate) graph: &'a FlowGraph,
    pub(crate) sampled: &'a Sampled,
    /// The edges that unwind, or that lead to `unreachable`.
    pub(crate) unlikely: &'a EntitySet<Edge>,
}

/// Weighs the blocks that lie on a path from the entry to an exit. No flow can pass through the others, which get 0.
pub(crate) fn infer(evidence: &Evidence<'_>, options: &InferenceOptions) -> Weights {
    let whole = evidence.graph;
    let live = live_nodes(whole);
    let renumber = |node| live.binary_search(&node).ok().map(Node::new);
    let successors = |&node| whole.outgoing(node).filter_map(|edge| renumber(whole.target(edge)));
    let graph = &FlowGraph::new(live.iter().map(successors));
    let original = |edge| whole.edge(live[graph.source(edge).index()], live[graph.target(edge).index()]);

    let mut sampled = Sampled::new();
    graph.nodes().for_each(|node| sampled[node] = evidence.sampled[live[node.index()]]);
    let mut unlikely = EntitySet::new();
    unlikely.extend(graph.edges().filter(|&edge| original(edge).is_some_and(|edge| evidence.unlikely.contains(edge))));

    let inferred = infer_live(&Evidence { graph, sampled: &sampled, unlikely: &unlikely }, options);
    let mut weights = Weights::default();
    graph.nodes().for_each(|node| weights.blocks[live[node.index()]] = inferred.blocks[node]);
    for (edge, original) in graph.edges().filter_map(|edge| Some((edge, original(edge)?))) {
        weights.edges[original] = inferred.edges[edge];
    }
    weights
}

fn live_nodes(graph: &FlowGraph) -> Vec<Node> {
    let mut entered = vec![false; graph.nodes().len()];
    let mut left = entered.clone();
    mark_reachable(&mut entered, [Node::ENTRY], |node| graph.outgoing(node).map(|edge| graph.target(edge)));
    let exits = graph.nodes().filter(|&node| graph.is_exit(node));
    mark_reachable(&mut left, exits, |node| graph.incoming(node).map(|edge| graph.source(edge)));
    graph.nodes().filter(|node| entered[node.index()] && left[node.index()]).collect()
}

fn infer_live(evidence: &Evidence<'_>, options: &InferenceOptions) -> Weights {
    let Evidence { graph, sampled, .. } = *evidence;
    let mut weights = Weights::default();
    if graph.nodes().len() == 1 || graph.nodes().all(|node| sampled[node].unwrap_or(0) == 0) {
        weights.blocks[Node::ENTRY] = sampled[Node::ENTRY].unwrap_or(0);
        return weights;
    }

    let mut network = build_network(evidence, options);
    network.maximise_flow(options.even_flow_distribution);
    for edge in graph.edges() {
        weights.edges[edge] = network.net_flow(bottom(graph.source(edge)), top(graph.target(edge))).max(0) as u64;
    }
    for node in graph.nodes() {
        weights.blocks[node] = weights.sum(graph.incoming(node)).max(weights.sum(graph.outgoing(node)));
    }

    if options.join_islands {
        islands::join(evidence, &mut weights);
    }
    if options.rebalance_unknown {
        unsampled::rebalance(evidence, &mut weights);
    }
    weights
}

/// A block is two vertices of the network: control enters at its top and leaves from its bottom.
fn top(node: Node) -> usize {
    2 * node.index()
}

fn bottom(node: Node) -> usize {
    2 * node.index() + 1
}

/// A block sampled `n` times supplies `n` units at its bottom and demands `n` at its top. Units that travel along
/// edges to meet a demand are executions. A unit that crosses a block downwards raises its count, one that crosses it
/// upwards lowers it, and only these crossings and unlikely edges cost anything.
///
/// The order of the links decides between flows of equal cost.
fn build_network(evidence: &Evidence<'_>, options: &InferenceOptions) -> Network {
    let graph = evidence.graph;
    let [called, returned, supply, demand] = std::array::from_fn(|index| 2 * graph.nodes().len() + index);
    let mut links = Vec::new();
    let mut link = |from, to, capacity, cost| links.push(Link { from, to, capacity, cost });

    for node in graph.nodes() {
        let is_entry = node == Node::ENTRY;
        if is_entry {
            link(called, top(node), UNBOUNDED, 0);
        } else if graph.is_exit(node) {
            link(bottom(node), returned, UNBOUNDED, 0);
        }
        // A function with samples was entered at least once.
        let count = evidence.sampled[node].map(|count| count.clamp(is_entry.into(), UNBOUNDED as u64 - 1) as i64);
        let (raising, lowering) = match count {
            None => (options.cost_unknown_increase, 0),
            Some(_) if is_entry => (options.cost_entry_increase, options.cost_entry_decrease),
            Some(0) => (options.cost_zero_increase, 0),
            Some(_) => (options.cost_increase, options.cost_decrease),
        };
        link(top(node), bottom(node), UNBOUNDED, raising.into());
        if let Some(count @ 1..) = count {
            link(bottom(node), top(node), count, lowering.into());
            link(supply, bottom(node), count, 0);
            link(top(node), demand, count, 0);
        }
    }
    for edge in graph.edges() {
        let cost = if evidence.unlikely.contains(edge) { UNLIKELY_COST } else { 0 };
        link(bottom(graph.source(edge)), top(graph.target(edge)), UNBOUNDED, cost);
    }
    link(returned, called, UNBOUNDED, 0);
    Network::new(&links, supply, demand)
}
