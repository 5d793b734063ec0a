//! Which blocks and calls get a probe, and the checksum of that choice.
//!
//! Whether a call is an `invoke` depends on what the compiler knows of its callee, which varies between builds. So
//! neither the numbers nor the checksum see exception handling, or the blocks that an `invoke` splits off.

use optsim_ir::{BlockId, Body, EntitySet, InstId, Module, Op, SecondaryMap};

use crate::calls::may_be_inlined;

/// A discriminator has no room for more.
const LAST_CALL_INDEX: u32 = 0xFFFF;

pub(super) struct Numbering {
    pub(super) blocks: SecondaryMap<BlockId, Option<u32>>,
    pub(super) calls: Vec<(InstId, u32)>,
    /// Whether the numbers ran out before the end of the function.
    pub(super) is_partial: bool,
    unprobed: EntitySet<BlockId>,
}

impl Numbering {
    pub(super) fn of(module: &Module, body: &Body) -> Self {
        let cold = cold_blocks(body);
        let mut unprobed = cold.clone();
        unprobed.extend(body.blocks().filter_map(|block| normal_destination(body, block)));
        let mut numbering = Self { blocks: SecondaryMap::new(), calls: Vec::new(), is_partial: false, unprobed };
        let mut last = 0;
        for block in body.blocks().filter(|&block| !cold.contains(block)) {
            if !numbering.unprobed.contains(block) {
                last += 1;
                numbering.blocks[block] = Some(last);
            }
            for call in body.insts(block).filter(|&inst| may_be_inlined(module, body, inst)) {
                if last >= LAST_CALL_INDEX {
                    return Self { is_partial: true, ..numbering };
                }
                last += 1;
                numbering.calls.push((call, last));
            }
        }
        numbering
    }

    /// From the top: four bits of 0, the number of calls, the size of the list of edges, and its CRC.
    pub(super) fn checksum(&self, body: &Body) -> u64 {
        let probed = body.blocks().filter(|&block| !self.unprobed.contains(block));
        let targets = probed.flat_map(|block| body.successors(self.last_part(body, block)));
        let edges: Vec<u8> = targets.filter_map(|target| self.blocks[target]).flat_map(u32::to_le_bytes).collect();
        ((self.calls.len() as u64) << 48 | (edges.len() as u64) << 32 | u64::from(!crc32fast::hash(&edges)))
            & u64::MAX >> 4
    }

    /// Where a block would end, had no `invoke` split it. A cycle of such parts ends anywhere.
    fn last_part(&self, body: &Body, block: BlockId) -> BlockId {
        let next = |&part: &BlockId| {
            normal_destination(body, part)
                .or_else(|| only(body.successors(part)).filter(|&next| self.unprobed.contains(next)))
        };
        std::iter::successors(Some(block), next).take(body.block_bound()).last().unwrap_or(block)
    }
}

/// The blocks that only an exception leads to, and those that nothing does.
fn cold_blocks(body: &Body) -> EntitySet<BlockId> {
    let is_pad = |&block: &BlockId| body.first_non_phi(block).is_some_and(|first| body[first].op.is_exception_pad());
    let reached_from = |mut pending: Vec<BlockId>| {
        let mut reached = EntitySet::new();
        while let Some(block) = pending.pop() {
            if reached.insert(block) {
                pending.extend(body.successors(block).filter(|next| !is_pad(next)));
            }
        }
        reached
    };
    let normal = reached_from(body.blocks().take(1).collect());
    let exceptional = reached_from(body.blocks().filter(is_pad).collect());
    let is_cold = |&block: &BlockId| exceptional.contains(block) || body.predecessors(block).next().is_none();
    let mut cold = EntitySet::new();
    cold.extend(body.blocks().filter(|&block| !normal.contains(block)).filter(is_cold));
    cold
}

fn normal_destination(body: &Body, block: BlockId) -> Option<BlockId> {
    let is_invoke = matches!(body[body.terminator(block)?].op, Op::Invoke(_));
    body.successors(block).next().filter(|_| is_invoke)
}

fn only(mut blocks: impl Iterator<Item = BlockId>) -> Option<BlockId> {
    blocks.next().filter(|_| blocks.next().is_none())
}
