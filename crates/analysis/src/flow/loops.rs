//! Natural loops: each has one header, which dominates all of its blocks.

use std::iter::successors;
use std::ops::Range;

use optsim_ir::{BlockId, Body, Dominators, PrimaryMap, SecondaryMap, id};

id! {
    /// A loop of one function. An inner loop has a lower id than the loops around it.
    pub struct LoopId;
}

#[derive(Clone, Debug)]
struct Loop {
    header: BlockId,
    parent: Option<LoopId>,
    depth: u32,
    /// Its part of [`Loops::blocks`], which includes the parts of the loops inside it.
    blocks: Range<usize>,
}

/// The nest of a function's loops. Blocks that the entry does not reach are in none.
#[derive(Clone, Debug, Default)]
pub struct Loops {
    loops: PrimaryMap<LoopId, Loop>,
    innermost: SecondaryMap<BlockId, Option<LoopId>>,
    blocks: Vec<BlockId>,
}

impl Loops {
    /// Finds the loops of a body.
    pub fn of(body: &Body, dominators: &Dominators) -> Self {
        let mut nest = Self::default();
        // For each loop, one that encloses it or itself. Shortened on use, this keeps deep nests linear.
        let mut enclosing = Vec::new();
        let mut pending = Vec::new();
        for &header in dominators.nodes().iter().rev() {
            let is_latch = |from: &BlockId| dominators.is_reachable(*from) && dominators.dominates(header, *from);
            pending.extend(body.predecessors(header).filter(is_latch));
            if pending.is_empty() {
                continue;
            }
            let id = nest.loops.push(Loop { header, parent: None, depth: 1, blocks: 0..0 });
            enclosing.push(id);
            nest.innermost[header] = Some(id);
            while let Some(block) = pending.pop() {
                let entrance = match nest.innermost[block].map(|inner| outermost(&mut enclosing, inner)) {
                    Some(inner) if inner == id => continue,
                    Some(inner) => {
                        (nest.loops[inner].parent, enclosing[inner.index()]) = (Some(id), id);
                        nest.loops[inner].header
                    }
                    None => {
                        nest.innermost[block] = Some(id);
                        block
                    }
                };
                pending.extend(body.predecessors(entrance).filter(|from| dominators.is_reachable(*from)));
            }
        }
        if !nest.is_empty() {
            nest.group_blocks(dominators.nodes());
        }
        nest
    }

    /// Lays the blocks out so that each loop's are together, and sets the depths.
    fn group_blocks(&mut self, reachable: &[BlockId]) {
        let mut sizes = vec![0; self.loops.len()];
        reachable.iter().filter_map(|block| self.innermost[*block]).for_each(|id| sizes[id.index()] += 1);
        // Each loop's range starts with its own blocks. This is the room that is taken so far.
        let mut taken = sizes.clone();
        for (id, nested) in &self.loops {
            if let Some(parent) = nested.parent {
                sizes[parent.index()] += sizes[id.index()];
            }
        }
        let mut total = 0;
        for id in self.loops.keys().rev() {
            let parent = self.loops[id].parent;
            let (base, depth) = parent.map_or((0, 0), |parent| (self.loops[parent].blocks.start, self.depth(parent)));
            let used = parent.map_or(&mut total, |parent| &mut taken[parent.index()]);
            let start = base + *used;
            *used += sizes[id.index()];
            (self.loops[id].blocks, self.loops[id].depth) = (start..start + sizes[id.index()], depth + 1);
        }
        self.blocks = vec![reachable[0]; total];
        let mut next: Vec<_> = self.loops.values().map(|nested| nested.blocks.start).collect();
        for &block in reachable {
            if let Some(id) = self.innermost[block] {
                self.blocks[next[id.index()]] = block;
                next[id.index()] += 1;
            }
        }
    }

    /// Whether the function has no loop.
    pub(crate) fn is_empty(&self) -> bool {
        self.loops.is_empty()
    }

    /// Every loop, each before the loops around it.
    pub fn ids(&self) -> impl DoubleEndedIterator<Item = LoopId> + ExactSizeIterator + use<> {
        self.loops.keys()
    }

    /// The innermost loop that a block is in.
    #[inline]
    pub fn innermost(&self, block: BlockId) -> Option<LoopId> {
        self.innermost[block]
    }

    /// The loops that a block is in, from the innermost out.
    pub(crate) fn around(&self, block: BlockId) -> impl Iterator<Item = LoopId> {
        successors(self.innermost(block), |id| self.parent(*id))
    }

    /// The block through which a loop is entered.
    pub fn header(&self, id: LoopId) -> BlockId {
        self.loops[id].header
    }

    /// The loop directly around a loop.
    pub fn parent(&self, id: LoopId) -> Option<LoopId> {
        self.loops[id].parent
    }

    /// How deep a loop lies: 1 for an outermost one.
    pub fn depth(&self, id: LoopId) -> u32 {
        self.loops[id].depth
    }

    /// A loop's blocks, with those of the loops inside it. The header comes first.
    pub fn blocks(&self, id: LoopId) -> &[BlockId] {
        &self.blocks[self.loops[id].blocks.clone()]
    }

    /// Whether a block is in a loop, at any depth.
    #[inline]
    pub fn contains(&self, id: LoopId, block: BlockId) -> bool {
        self.innermost(block).is_some_and(|inner| self.loops[id].blocks.contains(&self.loops[inner].blocks.start))
    }
}

/// The outermost loop found so far around `id`.
fn outermost(enclosing: &mut [LoopId], mut id: LoopId) -> LoopId {
    while enclosing[id.index()] != id {
        enclosing[id.index()] = enclosing[enclosing[id.index()].index()];
        id = enclosing[id.index()];
    }
    id
}
