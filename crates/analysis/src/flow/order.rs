//! Depth-first orders. LLVM's results depend on them, so successors are always tried from first to last.

use optsim_ir::{BlockId, Body};

/// The blocks that the entry reaches, each after its successors except along back edges.
pub(super) fn post_order(body: &Body) -> Vec<BlockId> {
    let mut order = Vec::with_capacity(body.block_count());
    let mut seen = vec![false; body.block_bound()];
    seen[body.entry().index()] = true;
    let mut path = vec![(body.entry(), body.successors(body.entry()))];
    while let Some((block, successors)) = path.last_mut() {
        match successors.find(|successor| !std::mem::replace(&mut seen[successor.index()], true)) {
            Some(successor) => path.push((successor, body.successors(successor))),
            None => {
                order.push(*block);
                path.pop();
            }
        }
    }
    order
}
