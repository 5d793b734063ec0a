//! The facts about control flow that probabilities and frequencies both start from.

use optsim_ir::{BlockId, Body, Dominators};

use super::Loops;
use super::order::post_order;

/// A body's reachable blocks in order, with their dominators and loops.
#[derive(Clone, Debug)]
pub struct ControlFlow {
    /// In reverse post-order: a block comes before its successors, except along back edges.
    pub(crate) order: Vec<BlockId>,
    places: Vec<u32>,
    pub(crate) dominators: Dominators,
    pub(crate) loops: Loops,
    /// Whether some cycle can be entered at two blocks, and so is not a natural loop.
    pub(crate) is_irreducible: bool,
}

impl ControlFlow {
    /// Analyses a body.
    pub fn of(body: &Body) -> Self {
        let mut order = post_order(body);
        order.reverse();
        let mut places = vec![u32::MAX; body.block_bound()];
        order.iter().zip(0..).for_each(|(block, place)| places[block.index()] = place);
        let dominators = Dominators::of(body);
        let (mut has_cycle, mut is_irreducible) = (false, false);
        for &from in &order {
            for to in body.successors(from).filter(|to| places[to.index()] <= places[from.index()]) {
                has_cycle = true;
                is_irreducible |= !dominators.dominates(to, from);
            }
        }
        let loops = if has_cycle { Loops::of(body, &dominators) } else { Loops::default() };
        Self { order, places, dominators, loops, is_irreducible }
    }

    /// The place of a reachable block in [`Self::order`].
    #[inline]
    pub(crate) fn place(&self, block: BlockId) -> u32 {
        self.places[block.index()]
    }
}
