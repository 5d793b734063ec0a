//! Dominator trees, by the semi-NCA algorithm. The verifier needs them, so they live here and not with the analyses.
//!
//! petgraph's algorithm is quadratic on long chains of blocks and keeps its result in a hash map.

use crate::{BlockId, Body};

const NONE: u32 = u32::MAX;

/// The dominator tree of a graph whose nodes are blocks. A node that the root does not reach is outside the tree.
#[derive(Clone, Debug)]
pub struct Dominators {
    /// For each node, its place in the depth-first order of the graph. The other tables go by that place.
    places: Vec<u32>,
    nodes: Vec<BlockId>,
    parents: Vec<u32>,
    /// A subtree's nodes have consecutive ranks, starting with its root's.
    ranks: Vec<u32>,
    sizes: Vec<u32>,
}

impl Dominators {
    /// The dominators of a body's blocks.
    pub fn of(body: &Body) -> Self {
        Self::new(body.block_bound(), body.entry(), |block| body.successors(block), |block| body.predecessors(block))
    }

    /// The dominators of any graph over ids below `bound`. Swapping the two closures gives post-dominators.
    pub fn new<S, P>(
        bound: usize,
        root: BlockId,
        successors: impl Fn(BlockId) -> S,
        predecessors: impl Fn(BlockId) -> P,
    ) -> Self
    where
        S: Iterator<Item = BlockId>,
        P: Iterator<Item = BlockId>,
    {
        let mut places = vec![NONE; bound];
        let (mut nodes, mut parents) = (Vec::with_capacity(bound), Vec::with_capacity(bound));
        let mut stack = vec![(root, 0)];
        while let Some((node, parent)) = stack.pop() {
            if places[node.index()] == NONE {
                let place = nodes.len() as u32;
                places[node.index()] = place;
                nodes.push(node);
                parents.push(parent);
                stack.extend(successors(node).map(|successor| (successor, place)));
            }
        }

        let mut forest = Forest::new(&parents);
        for place in (1..nodes.len()).rev() {
            let reached = predecessors(nodes[place]).map(|node| places[node.index()]).filter(|from| *from != NONE);
            let semi = reached.fold(parents[place], |semi, from| semi.min(forest.least_semi_above(from, place as u32)));
            (forest.semis[place], forest.least[place]) = (semi, semi);
        }
        // The immediate dominator is the nearest ancestor, in the tree so far, that is not below the semidominator.
        for place in 1..nodes.len() {
            while parents[place] > forest.semis[place] {
                parents[place] = parents[parents[place] as usize];
            }
        }

        let (ranks, sizes) = rank_subtrees(&parents);
        Self { places, nodes, parents, ranks, sizes }
    }

    #[inline]
    fn place(&self, node: BlockId) -> Option<usize> {
        self.places.get(node.index()).filter(|place| **place != NONE).map(|place| *place as usize)
    }

    /// Whether the root reaches a node.
    #[inline]
    pub fn is_reachable(&self, node: BlockId) -> bool {
        self.place(node).is_some()
    }

    /// The nodes of the tree, each after its dominators.
    pub fn nodes(&self) -> &[BlockId] {
        &self.nodes
    }

    /// A node's immediate dominator.
    pub fn parent(&self, node: BlockId) -> Option<BlockId> {
        self.place(node).filter(|place| *place > 0).map(|place| self.nodes[self.parents[place] as usize])
    }

    /// Whether every path from the root to `below` passes `above`. That holds for any unreachable `below`.
    #[inline]
    pub fn dominates(&self, above: BlockId, below: BlockId) -> bool {
        match (self.place(above), self.place(below)) {
            (_, None) => true,
            (None, _) => false,
            (Some(above), Some(below)) => self.ranks[below].wrapping_sub(self.ranks[above]) < self.sizes[above],
        }
    }
}

/// The depth-first tree, with paths compressed as its nodes are finished from the last to the first.
struct Forest {
    ancestors: Vec<u32>,
    semis: Vec<u32>,
    /// The least semidominator from a node up to its ancestor, which is left out.
    least: Vec<u32>,
    path: Vec<usize>,
}

impl Forest {
    fn new(parents: &[u32]) -> Self {
        let unset = vec![0; parents.len()];
        Self { ancestors: parents.to_vec(), semis: unset.clone(), least: unset, path: Vec::new() }
    }

    /// The semidominator that the predecessor `from` offers to the node at `current`.
    fn least_semi_above(&mut self, from: u32, current: u32) -> u32 {
        if from <= current {
            return from;
        }
        let mut top = from as usize;
        while self.ancestors[top] > current {
            self.path.push(top);
            top = self.ancestors[top] as usize;
        }
        while let Some(below) = self.path.pop() {
            self.least[below] = self.least[below].min(self.least[top]);
            self.ancestors[below] = self.ancestors[top];
            top = below;
        }
        self.least[top]
    }
}

/// The preorder rank and subtree size of each node of a tree in which parents come before their children.
fn rank_subtrees(parents: &[u32]) -> (Vec<u32>, Vec<u32>) {
    let mut sizes = vec![1; parents.len()];
    for place in (1..parents.len()).rev() {
        sizes[parents[place] as usize] += sizes[place];
    }
    let (mut ranks, mut next_child) = (vec![0; parents.len()], vec![1; parents.len()]);
    for place in 1..parents.len() {
        let parent = parents[place] as usize;
        ranks[place] = next_child[parent];
        next_child[parent] += sizes[place];
        next_child[place] = ranks[place] + 1;
    }
    (ranks, sizes)
}
