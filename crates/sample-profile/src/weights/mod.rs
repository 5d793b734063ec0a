//! From samples to a weight for every block and every edge.
//!
//! [`sampling`] gives counts to the blocks that have a sampled instruction. The rest are worked out from the shape of
//! the function, by [`propagation`] or else by [`inference`].

mod graph;
mod inference;
mod propagation;
mod sampling;

use optsim_analysis::{Loops, PostDominators};
use optsim_ir::{BlockId, Body, Dominators, EntityRef, EntitySet, Module, Op, SecondaryMap};

use crate::loader::Visit;
use graph::{Edge, FlowGraph, Node, Sampled, Weights};
use inference::Evidence;
use propagation::Structure;
pub(crate) use sampling::{BlockSamples, sample_blocks};

/// How often each part of one function runs.
pub(crate) struct FunctionWeights {
    nodes: SecondaryMap<BlockId, Node>,
    graph: FlowGraph,
    weights: Weights,
}

impl FunctionWeights {
    /// All weights 0.
    pub(crate) fn new(body: &Body) -> Self {
        let mut nodes = SecondaryMap::with_default(Node::ENTRY);
        body.blocks().enumerate().for_each(|(index, block)| nodes[block] = Node::new(index));
        let graph = FlowGraph::new(body.blocks().map(|block| body.successors(block).map(|next| nodes[next])));
        Self { nodes, graph, weights: Weights::default() }
    }

    /// Weighs everything from the sampled blocks, and returns the function's entry count.
    pub(crate) fn complete(&mut self, module: &Module, visit: &Visit<'_>, samples: &BlockSamples) -> u64 {
        let body = visit.body(module);
        let mut sampled = Sampled::new();
        body.blocks().for_each(|block| sampled[self.nodes[block]] = samples.counts[block]);
        // The 1 keeps a function that has samples, though none on entry, from looking as if it never ran.
        let entry_count = visit.profile[visit.samples].head.wrapping_add(1);

        if visit.mode.infers_flow {
            let evidence = Evidence { graph: &self.graph, sampled: &sampled, unlikely: &self.unlikely_edges(body) };
            self.weights = inference::infer(&evidence, visit.settings.inference);
            Some(self.weights.blocks[Node::ENTRY]).filter(|&inferred| inferred > 0).unwrap_or(entry_count)
        } else {
            let max_sweeps = visit.settings.sample.max_propagation_sweeps;
            self.weights =
                propagation::propagate(&self.graph, &self.structure(body), &sampled, entry_count, max_sweeps);
            entry_count
        }
    }

    pub(crate) fn of_block(&self, block: BlockId) -> u64 {
        self.weights.blocks[self.nodes[block]]
    }

    /// The weight of all the ways from `source` straight to `target`, together.
    pub(crate) fn of_edge(&self, source: BlockId, target: BlockId) -> u64 {
        self.edge(source, target).map_or(0, |edge| self.weights.edges[edge])
    }

    fn edge(&self, source: BlockId, target: BlockId) -> Option<Edge> {
        self.graph.edge(self.nodes[source], self.nodes[target])
    }

    /// Two blocks run equally often if each implies the other and no loop separates them: the first dominates the
    /// second, the second post-dominates the first, and their innermost loop is the same.
    fn structure(&self, body: &Body) -> Structure {
        let (dominators, post_dominators) = (Dominators::of(body), PostDominators::of(body));
        let loops = Loops::of(body, &dominators);
        let mut structure =
            Structure { leaders: SecondaryMap::with_default(Node::ENTRY), headers: SecondaryMap::new() };
        self.graph.nodes().for_each(|node| structure.leaders[node] = node);

        // Each block hands its leader on to the next of its class, which is visited later since it is dominated.
        for &block in dominators.nodes() {
            let own_loop = loops.innermost(block);
            let next = std::iter::successors(post_dominators.parent(block), |&later| post_dominators.parent(later))
                .take_while(|&later| dominators.dominates(block, later))
                .take_while(|&later| own_loop.is_none_or(|own_loop| loops.contains(own_loop, later)))
                .find(|&later| loops.innermost(later) == own_loop);
            if let Some(next) = next {
                structure.leaders[self.nodes[next]] = structure.leaders[self.nodes[block]];
            }
            structure.headers[self.nodes[block]] = own_loop.map(|own_loop| self.nodes[loops.header(own_loop)]);
        }
        structure
    }

    fn unlikely_edges(&self, body: &Body) -> EntitySet<Edge> {
        let mut unlikely = EntitySet::new();
        for block in body.blocks() {
            match body.terminator(block).map(|terminator| body[terminator].op) {
                Some(Op::Invoke(_)) => unlikely.extend(self.graph.outgoing(self.nodes[block]).skip(1)),
                Some(Op::Unreachable) => unlikely.extend(self.graph.incoming(self.nodes[block])),
                _ => {}
            }
        }
        unlikely
    }
}
