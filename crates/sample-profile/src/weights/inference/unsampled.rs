//! Sharing flow evenly where nothing was sampled.
//!
//! All routes through unsampled blocks cost the same, so the route that the flow took there means nothing. Where such
//! a region has one way in, one way out and no loop, each of its branches is made an even one.

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::Evidence;
use crate::weights::graph::{Edge, Node, Weights};

pub(super) fn rebalance(evidence: &Evidence<'_>, weights: &mut Weights) {
    for start in evidence.graph.nodes() {
        if evidence.sampled[start].is_none() || weights.blocks[start] == 0 {
            continue;
        }
        let mut region = Region { evidence, start, end: None };
        if let Some(inside) = region.explore(weights)
            && let Some(order) = region.in_flow_order(weights, &inside)
        {
            region.share_out(weights, start, weights.sum(region.edges_from(weights, start)));
            for node in order {
                weights.blocks[node] = weights.sum(evidence.graph.incoming(node));
                region.share_out(weights, node, weights.blocks[node]);
            }
        }
    }
}

/// The unsampled blocks that follow one sampled block.
struct Region<'a> {
    evidence: &'a Evidence<'a>,
    start: Node,
    /// The sampled block where the region ends, unless it ends by leaving the function.
    end: Option<Node>,
}

impl Region<'_> {
    /// The edges out of `node` that belong to the region.
    fn edges_from(&self, weights: &Weights, node: Node) -> impl Iterator<Item = Edge> {
        let Evidence { graph, sampled, unlikely } = *self.evidence;
        graph.outgoing(node).filter(move |&edge| {
            let target = graph.target(edge);
            let is_unused = unlikely.contains(edge) && weights.edges[edge] == 0;
            let is_way_out = node != self.start && weights.blocks[target] > 0;
            !is_unused && (sampled[target].is_none() || Some(target) == self.end || is_way_out)
        })
    }

    fn successors(&self, weights: &Weights, node: Node) -> impl Iterator<Item = Node> {
        self.edges_from(weights, node).map(|edge| self.evidence.graph.target(edge))
    }

    /// Finds the region's end, and returns its blocks if there are some and they all lead to that end.
    fn explore(&mut self, weights: &Weights) -> Option<Vec<Node>> {
        let Evidence { graph, sampled, .. } = *self.evidence;
        let mut inside = IndexSet::<Node, FxBuildHasher>::default();
        let mut end = None;
        let (mut node, mut explored) = (self.start, 0);
        loop {
            for next in self.successors(weights, node).filter(|&next| next != self.start) {
                if sampled[next].is_none() {
                    inside.insert(next);
                } else if *end.get_or_insert(next) != next {
                    return None;
                }
            }
            let Some(&next) = inside.get_index(explored) else { break };
            (node, explored) = (next, explored + 1);
        }
        self.end = end;
        let leads_on = |&node: &Node| match graph.is_exit(node) {
            true => end.is_none(),
            false => self.edges_from(weights, node).next().is_some(),
        };
        (!inside.is_empty() && inside.iter().all(leads_on)).then(|| inside.into_iter().collect())
    }

    /// The blocks, each after all that lead to it, unless the region has a loop.
    fn in_flow_order(&self, weights: &Weights, inside: &[Node]) -> Option<Vec<Node>> {
        let mut unordered_predecessors = FxHashMap::<Node, usize>::default();
        for next in inside.iter().chain([&self.start]).flat_map(|&node| self.successors(weights, node)) {
            if next == self.start {
                return None;
            }
            *unordered_predecessors.entry(next).or_default() += 1;
        }
        let mut order = vec![self.start];
        let mut done = 0;
        while let Some(&node) = order.get(done).filter(|&&node| Some(node) != self.end) {
            done += 1;
            for next in self.successors(weights, node) {
                let waiting = unordered_predecessors.entry(next).or_default();
                *waiting -= 1;
                if *waiting == 0 {
                    order.push(next);
                }
            }
        }
        (done == 1 + inside.len()).then(|| order[1..done].to_vec())
    }

    /// Divides `flow` among the edges out of `node`. The first ones take what does not divide.
    fn share_out(&self, weights: &mut Weights, node: Node, mut flow: u64) {
        let edges: Vec<Edge> = self.edges_from(weights, node).collect();
        let share = flow.div_ceil(edges.len().max(1) as u64);
        for edge in edges {
            weights.edges[edge] = share.min(flow);
            flow -= weights.edges[edge];
        }
    }
}
