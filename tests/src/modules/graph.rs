//! A random control-flow graph. Every block is reachable, and some cycles are irreducible.

use fastrand::Rng;

use super::{one_in, pick};

pub(super) struct Graph {
    /// For each block, with repeats.
    pub(super) successors: Vec<Vec<usize>>,
    /// For each block, a bit for each block that dominates it.
    dominators: Vec<u32>,
}

impl Graph {
    pub(super) fn new(rng: &mut Rng) -> Self {
        let size = pick(rng, &[1, 1, 1, 2, 3, 3, 4, 5, 6, 9]);
        let mut successors = vec![Vec::new(); size];
        (1..size).for_each(|block| successors[rng.usize(block.saturating_sub(2)..block)].push(block));
        for (block, targets) in successors.iter_mut().enumerate().take(size - 1) {
            for _ in 0..pick(rng, &[0, 0, 0, 0, 1, 1, 1, 1, 4, 11]) {
                let first = if one_in(rng, 5) { 1 } else { block + 1 };
                targets.push(rng.usize(first..size));
            }
            rng.shuffle(targets);
        }

        let mut graph = Self { successors, dominators: vec![u32::MAX; size] };
        graph.dominators[0] = 1;
        for block in (0..size).flat_map(|_| 1..size) {
            let common = graph.predecessors(block).fold(u32::MAX, |common, from| common & graph.dominators[from]);
            graph.dominators[block] = common | 1 << block;
        }
        graph
    }

    /// Once for each edge, in order.
    pub(super) fn predecessors(&self, block: usize) -> impl Iterator<Item = usize> {
        let edges = self.successors.iter().enumerate().flat_map(|(from, all)| all.iter().map(move |to| (from, *to)));
        edges.filter(move |(_, to)| *to == block).map(|(from, _)| from)
    }

    pub(super) fn dominates(&self, above: usize, below: usize) -> bool {
        self.dominators[below] >> above & 1 == 1
    }
}
