//! Connecting loops that have flow but are never entered.
//!
//! Flow that goes round a hot loop balances by itself, so the cheapest solution may send nothing into the loop. Each
//! such island gets one execution that runs from the entry, through it, to an exit.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use cranelift_entity::{EntityRef, SecondaryMap};

use super::network::UNBOUNDED;
use super::{Evidence, UNLIKELY_COST};
use crate::weights::graph::{Edge, Node, Weights, mark_reachable};

/// The least length of one edge: lengths are whole numbers, and must still tell apart fractions of it.
const MIN_UNIT_LENGTH: u64 = 10_000;

pub(super) fn join(evidence: &Evidence<'_>, weights: &mut Weights) {
    let graph = evidence.graph;
    let spread = |entered: &mut [bool], weights: &Weights, start| {
        let taken = |node| graph.outgoing(node).filter(|&edge| weights.edges[edge] > 0).map(|edge| graph.target(edge));
        mark_reachable(entered, [start], taken);
    };
    let mut entered = vec![false; graph.nodes().len()];
    spread(&mut entered, weights, Node::ENTRY);

    for island in graph.nodes() {
        if weights.blocks[island] == 0 || entered[island.index()] {
            continue;
        }
        let way_in = shortest_path(evidence, weights, Node::ENTRY, |node| node == island);
        let way_out = shortest_path(evidence, weights, island, |node| graph.is_exit(node));
        weights.blocks[Node::ENTRY] += 1;
        for edge in way_in.into_iter().chain(way_out) {
            weights.edges[edge] += 1;
            weights.blocks[graph.target(edge)] += 1;
            spread(&mut entered, weights, graph.target(edge));
        }
    }
}

/// The path to the nearest goal, by Dijkstra's algorithm. Ties go to the earlier block.
fn shortest_path(evidence: &Evidence<'_>, weights: &Weights, start: Node, is_goal: impl Fn(Node) -> bool) -> Vec<Edge> {
    let graph = evidence.graph;
    let mut distances = SecondaryMap::with_default(UNBOUNDED as u64);
    let mut arrivals = SecondaryMap::<Node, Option<Edge>>::new();
    let mut frontier = BinaryHeap::from([Reverse((0, start))]);
    distances[start] = 0;
    while let Some(Reverse((distance, node))) = frontier.pop() {
        if is_goal(node) {
            let backwards = std::iter::successors(arrivals[node], |&edge| arrivals[graph.source(edge)]);
            let mut path: Vec<Edge> = backwards.collect();
            path.reverse();
            return path;
        }
        for edge in graph.outgoing(node) {
            let (target, distance) = (graph.target(edge), distance + length(evidence, weights, edge));
            if distance < distances[target] {
                distances[target] = distance;
                arrivals[target] = Some(edge);
                frontier.push(Reverse((distance, target)));
            }
        }
    }
    Vec::new()
}

/// How much one more execution of an edge would distort the profile. An unlikely edge is worst, an edge that has no
/// flow outweighs any number that have some, and among those the busiest is changed the least.
fn length(evidence: &Evidence<'_>, weights: &Weights, edge: Edge) -> u64 {
    let longest_path = 2 * (evidence.graph.nodes().len() as u64 + 1);
    let unit = weights.blocks[Node::ENTRY].min(UNLIKELY_COST as u64 / longest_path).max(MIN_UNIT_LENGTH);
    match weights.edges[edge] {
        _ if evidence.unlikely.contains(edge) => UNLIKELY_COST as u64,
        0 => unit * longest_path,
        flow => unit + unit / flow,
    }
}
