//! Post-dominators: the dominators of the reversed graph, rooted at one imagined exit.

use optsim_ir::{BlockId, Body, Dominators, EntitySet};
use smallvec::SmallVec;

/// The post-dominator forest of a body. Every block is in it, those of endless loops too.
#[derive(Clone, Debug)]
pub struct PostDominators {
    tree: Dominators,
    /// The imagined block that every way out of the function leads to.
    exit: BlockId,
}

impl PostDominators {
    /// The post-dominators of a body's blocks.
    pub fn of(body: &Body) -> Self {
        let exit = BlockId::at(body.block_bound());
        let ends = ends(body);
        let mut is_end = EntitySet::new();
        is_end.extend(ends.iter().copied());
        let backward = |block: BlockId| {
            let (ends, real) = if block == exit { (&ends[..], None) } else { (&[][..], Some(block)) };
            ends.iter().copied().chain(real.into_iter().flat_map(|block| body.predecessors(block)))
        };
        let forward = |block: BlockId| body.successors(block).chain(is_end.contains(block).then_some(exit));
        Self { tree: Dominators::new(exit.index() + 1, exit, backward, forward), exit }
    }

    /// Whether every path from `earlier` out of the function passes `later`.
    pub fn post_dominates(&self, later: BlockId, earlier: BlockId) -> bool {
        self.tree.dominates(later, earlier)
    }

    /// A block's immediate post-dominator.
    pub fn parent(&self, block: BlockId) -> Option<BlockId> {
        self.tree.parent(block).filter(|parent| *parent != self.exit)
    }
}

/// The blocks that lead to the imagined exit: those without successors, and one in each endless loop.
fn ends(body: &Body) -> Vec<BlockId> {
    let mut ends: Vec<_> = body.blocks().filter(|block| body.successors(*block).next().is_none()).collect();
    let mut ending = EntitySet::with_capacity(body.block_bound());
    if mark_ancestors(body, ends.clone(), &mut ending) == body.block_count() {
        return ends;
    }

    let mut places = vec![0; body.block_bound()];
    body.blocks().enumerate().for_each(|(place, block)| places[block.index()] = place);
    let mut candidates = Vec::new();
    for block in body.blocks() {
        if !ending.contains(block) {
            let furthest = furthest_from(body, block, &places);
            mark_ancestors(body, vec![furthest], &mut ending);
            candidates.push(furthest);
        }
    }
    // A candidate that leads on to another, which is then a later one, is not where its path ends.
    ending.clear();
    ends.extend(candidates.into_iter().rev().filter(|end| mark_ancestors(body, vec![*end], &mut ending) > 0));
    ends
}

/// Marks the blocks that lead to any of `pending`, and counts those that were not marked before.
fn mark_ancestors(body: &Body, mut pending: Vec<BlockId>, marked: &mut EntitySet<BlockId>) -> usize {
    let mut count = 0;
    while let Some(block) = pending.pop() {
        if marked.insert(block) {
            count += 1;
            pending.extend(body.predecessors(block));
        }
    }
    count
}

/// The last block found by a depth-first search that prefers the successor standing latest in the function.
fn furthest_from(body: &Body, start: BlockId, places: &[usize]) -> BlockId {
    let mut seen = rustc_hash::FxHashSet::default();
    let (mut pending, mut last) = (vec![start], start);
    while let Some(block) = pending.pop() {
        if seen.insert(block) {
            last = block;
            let mut successors: SmallVec<_, 4> = body.successors(block).collect();
            successors.sort_unstable_by_key(|successor| places[successor.index()]);
            pending.extend(successors);
        }
    }
    last
}
