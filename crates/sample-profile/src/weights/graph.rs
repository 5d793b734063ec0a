//! The control-flow graph as the weight algorithms see it.

use std::ops::Range;

use cranelift_entity::{EntityRef, PrimaryMap, SecondaryMap, entity_impl};
use smallvec::SmallVec;

/// A block, numbered in layout order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Node(u32);
entity_impl!(Node, "node");

impl Node {
    pub(crate) const ENTRY: Self = Self(0);
}

/// An edge, numbered by its source and then in the order of that block's successors.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Edge(u32);
entity_impl!(Edge, "edge");

#[derive(Clone, Copy)]
struct Ends {
    source: Node,
    target: Node,
}

/// Blocks and the distinct edges between them: samples cannot tell apart two cases that go to one block.
pub(crate) struct FlowGraph {
    ends: PrimaryMap<Edge, Ends>,
    outgoing: PrimaryMap<Node, Range<u32>>,
    incoming: SecondaryMap<Node, SmallVec<Edge, 4>>,
}

impl FlowGraph {
    /// Takes the successors of each block in turn.
    pub(crate) fn new(successors: impl Iterator<Item = impl Iterator<Item = Node>>) -> Self {
        let mut graph = Self { ends: PrimaryMap::new(), outgoing: PrimaryMap::new(), incoming: SecondaryMap::new() };
        for targets in successors {
            let (source, first) = (graph.outgoing.next_key(), graph.ends.next_key());
            for target in targets {
                if graph.incoming[target].last().is_none_or(|&edge| graph.source(edge) != source) {
                    graph.incoming[target].push(graph.ends.push(Ends { source, target }));
                }
            }
            graph.outgoing.push(first.0..graph.ends.next_key().0);
        }
        graph
    }

    pub(crate) fn nodes(&self) -> impl ExactSizeIterator<Item = Node> + use<> {
        self.outgoing.keys()
    }

    pub(crate) fn edges(&self) -> impl Iterator<Item = Edge> + use<> {
        self.ends.keys()
    }

    pub(crate) fn source(&self, edge: Edge) -> Node {
        self.ends[edge].source
    }

    pub(crate) fn target(&self, edge: Edge) -> Node {
        self.ends[edge].target
    }

    pub(crate) fn outgoing(&self, node: Node) -> impl ExactSizeIterator<Item = Edge> + Clone + use<> {
        self.outgoing[node].clone().map(Edge)
    }

    pub(crate) fn incoming(&self, node: Node) -> impl ExactSizeIterator<Item = Edge> + Clone {
        self.incoming[node].iter().copied()
    }

    /// Whether no edge leaves the block.
    pub(crate) fn is_exit(&self, node: Node) -> bool {
        self.outgoing[node].is_empty()
    }

    /// The edge from `source` to `target`.
    pub(crate) fn edge(&self, source: Node, target: Node) -> Option<Edge> {
        let incoming = &self.incoming[target];
        incoming.binary_search_by_key(&source, |&edge| self.source(edge)).ok().map(|index| incoming[index])
    }
}

/// Marks every node that `starts` lead to by way of `next`, and does not search on from one that is already marked.
pub(crate) fn mark_reachable<Next: Iterator<Item = Node>>(
    marked: &mut [bool],
    starts: impl IntoIterator<Item = Node>,
    next: impl Fn(Node) -> Next,
) {
    let mut pending = Vec::from_iter(starts);
    while let Some(node) = pending.pop() {
        if !std::mem::replace(&mut marked[node.index()], true) {
            pending.extend(next(node));
        }
    }
}

/// How often each block and each edge runs.
#[derive(Default)]
pub(crate) struct Weights {
    pub(crate) blocks: SecondaryMap<Node, u64>,
    pub(crate) edges: SecondaryMap<Edge, u64>,
}

impl Weights {
    /// The weight of `edges` together.
    pub(crate) fn sum(&self, edges: impl Iterator<Item = Edge>) -> u64 {
        edges.fold(0, |sum, edge| sum.saturating_add(self.edges[edge]))
    }
}

/// The count of each block that has a sampled instruction.
pub(crate) type Sampled = SecondaryMap<Node, Option<u64>>;
