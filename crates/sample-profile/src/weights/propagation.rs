//! The default way to complete the weights: local rules, repeated until nothing changes.
//!
//! A block runs as often as the edges into it, and as often as the edges out of it. So where a block and all but one
//! edge on one of its sides are known, the last edge follows; and where all the edges are known, the block follows.
//! Samples are noisy, and the rules do not reconcile counts that disagree: the first answer mostly stands.

use cranelift_entity::{EntitySet, SecondaryMap};

use super::graph::{Edge, FlowGraph, Node, Sampled, Weights};

/// What the shape of the graph says about counts, before any are looked at.
pub(crate) struct Structure {
    /// The first block of each block's class. The blocks of a class always run equally often.
    pub(crate) leaders: SecondaryMap<Node, Node>,
    /// The header of the innermost loop around each block.
    pub(crate) headers: SecondaryMap<Node, Option<Node>>,
}

/// Completes the weights in at most `max_sweeps` passes over the blocks. The entry block runs `entry_count` times.
pub(crate) fn propagate(
    graph: &FlowGraph,
    structure: &Structure,
    sampled: &Sampled,
    entry_count: u64,
    max_sweeps: u32,
) -> Weights {
    let mut state = Propagation {
        graph,
        leaders: &structure.leaders,
        weights: Weights::default(),
        known_blocks: EntitySet::new(),
        known_edges: EntitySet::new(),
        guess_blocks: false,
        sweeps_left: max_sweeps,
    };
    state.weigh_classes(sampled, entry_count);
    state.raise_loop_headers(&structure.headers);
    state.settle();
    // Unsampled blocks now have weights too, so the edges are derived afresh from all of them.
    state.known_edges.clear();
    state.settle();
    state.guess_blocks = true;
    state.settle();
    state.weights
}

struct Propagation<'a> {
    graph: &'a FlowGraph,
    leaders: &'a SecondaryMap<Node, Node>,
    /// The rules read and write the weight of a block's leader. Its own stays as it was before they started.
    weights: Weights,
    known_blocks: EntitySet<Node>,
    known_edges: EntitySet<Edge>,
    /// Whether an unknown block takes the weight of its known edges, though more may come.
    guess_blocks: bool,
    /// One budget serves all three rounds.
    sweeps_left: u32,
}

#[derive(Clone, Copy, PartialEq)]
enum Side {
    Incoming,
    Outgoing,
}

impl Propagation<'_> {
    /// Sampling misses executions and never invents them, so a class takes the largest count of its blocks.
    fn weigh_classes(&mut self, sampled: &Sampled, entry_count: u64) {
        let blocks = &mut self.weights.blocks;
        for node in self.graph.nodes() {
            if let Some(count) = sampled[node] {
                let leader = self.leaders[node];
                blocks[leader] = blocks[leader].max(count);
                self.known_blocks.insert(leader);
            }
        }
        blocks[Node::ENTRY] = entry_count;
        for node in self.graph.nodes() {
            blocks[node] = blocks[self.leaders[node]];
        }
    }

    /// No block runs more often than the header of its loop.
    fn raise_loop_headers(&mut self, headers: &SecondaryMap<Node, Option<Node>>) {
        let blocks = &mut self.weights.blocks;
        for node in self.graph.nodes() {
            if let Some(header) = headers[node] {
                blocks[header] = blocks[header].max(blocks[node]);
            }
        }
    }

    fn settle(&mut self) {
        let graph = self.graph;
        let mut changed = true;
        while changed && self.sweeps_left > 0 {
            self.sweeps_left -= 1;
            changed = false;
            for node in graph.nodes() {
                changed |= self.balance(node, Side::Incoming, graph.incoming(node));
                changed |= self.balance(node, Side::Outgoing, graph.outgoing(node));
            }
        }
    }

    /// Applies the rules to one side of a block, and says whether another sweep is called for.
    fn balance(&mut self, node: Node, side: Side, edges: impl ExactSizeIterator<Item = Edge> + Clone) -> bool {
        let leader = self.leaders[node];
        let known_sum = self.weights.sum(edges.clone().filter(|&edge| self.known_edges.contains(edge)));
        if self.known_blocks.contains(leader) {
            return self.derive_edges(node, side, edges, known_sum);
        }
        let weight = &mut self.weights.blocks[leader];
        if self.guess_blocks && known_sum > 0 {
            *weight = known_sum;
            self.known_blocks.insert(leader);
            return true;
        }
        edges.into_iter().all(|edge| self.known_edges.contains(edge)) && raise(weight, known_sum)
    }

    /// Derives what it can of the edges on one side of a known block.
    fn derive_edges(
        &mut self,
        node: Node,
        side: Side,
        mut edges: impl ExactSizeIterator<Item = Edge> + Clone,
        known_sum: u64,
    ) -> bool {
        let weight = self.weights.blocks[self.leaders[node]];
        let mut unknown = edges.clone().filter(|&edge| !self.known_edges.contains(edge));
        match (unknown.next(), unknown.next()) {
            // An only edge carries at least its block's weight.
            (None, _) => edges.len() == 1 && edges.any(|only| raise(&mut self.weights.edges[only], weight)),
            // The last unknown edge carries the rest, but no more than the block at its other end.
            (Some(last), None) => {
                let other = if side == Side::Incoming { self.graph.source(last) } else { self.graph.target(last) };
                let other = self.leaders[other];
                let ceiling = if self.known_blocks.contains(other) { self.weights.blocks[other] } else { u64::MAX };
                self.set_edge(last, weight.saturating_sub(known_sum).min(ceiling));
                true
            }
            _ if weight == 0 => {
                edges.for_each(|edge| self.set_edge(edge, 0));
                false
            }
            // A block that loops to itself is taken to owe the rest to that loop.
            _ if side == Side::Incoming
                && let Some(self_loop) = self.graph.edge(node, node) =>
            {
                self.set_edge(self_loop, self.weights.blocks[node].saturating_sub(known_sum));
                true
            }
            _ => false,
        }
    }

    fn set_edge(&mut self, edge: Edge, weight: u64) {
        self.weights.edges[edge] = weight;
        self.known_edges.insert(edge);
    }
}

/// Makes `weight` at least `floor`, and says whether that changed it.
fn raise(weight: &mut u64, floor: u64) -> bool {
    std::mem::replace(weight, floor.max(*weight)) < floor
}
