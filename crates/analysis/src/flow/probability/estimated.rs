//! Odds from what lies ahead. Some blocks are seldom run by their very content, and so is any block that can lead
//! only to such blocks. A loop is taken to go round 31 times for each time that it is left.

use optsim_ir::{AttrKind, BlockId, Body, Intrinsic, Module, Op, SecondaryMap};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Odds, fit_sum, in_proportion, resetting};
use crate::{ControlFlow, LoopId, PostDominators, strongly_connected_components};

/// How often a block runs, compared with its siblings.
type Weight = u32;

const NEVER: Weight = 0;
/// An exception, a call that does not return, or the entry to a loop that is never left.
const AT_MOST_ONCE: Weight = 1;
const COLD: Weight = 0xffff;
const ORDINARY: Weight = 0xf_ffff;

const ROUNDS: u32 = 31;

/// The innermost thing that repeats a block.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Cycle {
    Loop(LoopId),
    /// A strongly connected component, for its blocks that are in no natural loop.
    Irreducible(u32),
}

/// The weights of those blocks and cycles that are not ordinary.
pub(super) struct Estimates<'a> {
    body: &'a Body,
    flow: &'a ControlFlow,
    /// The strongly connected components, where some are not natural loops.
    components: Vec<Vec<BlockId>>,
    component_of: SecondaryMap<BlockId, Option<u32>>,
    blocks: SecondaryMap<BlockId, Option<Weight>>,
    cycles: FxHashMap<Cycle, Weight>,
}

/// Blocks that may get a weight now that one of their successors has one.
#[derive(Default)]
struct Pending {
    blocks: Vec<BlockId>,
    /// Each stands for its cycle, which it leaves.
    exiting: Vec<BlockId>,
}

/// The edges out of a block or a cycle. A weight never changes, so each edge is dropped once its weight is seen.
struct WaysOn {
    unweighed: SmallVec<BlockId, 4>,
    heaviest: Option<Weight>,
}

impl WaysOn {
    fn new(targets: impl IntoIterator<Item = BlockId>) -> Self {
        Self { unweighed: targets.into_iter().collect(), heaviest: None }
    }
}

impl<'a> Estimates<'a> {
    pub(super) fn of(module: &Module, body: &'a Body, flow: &'a ControlFlow) -> Self {
        let (component_of, blocks, cycles) = Default::default();
        let mut estimates = Self { body, flow, components: Vec::new(), component_of, blocks, cycles };
        if flow.is_irreducible {
            estimates.find_components();
        }
        let seed = |block: &BlockId| Some((*block, weight_by_content(module, body, *block)?));
        let mut seeds = flow.order.iter().filter_map(seed).peekable();
        if seeds.peek().is_some() {
            estimates.spread(seeds);
        }
        estimates
    }

    fn find_components(&mut self) {
        let body = self.body;
        let successors = |index| body.successors(BlockId::at(index)).map(BlockId::index);
        let components = strongly_connected_components(body.block_bound(), [body.entry().index()], successors);
        for (indices, number) in components.into_iter().filter(|component| component.len() > 1).zip(0..) {
            let blocks: Vec<_> = indices.into_iter().map(BlockId::at).collect();
            blocks.iter().for_each(|block| self.component_of[*block] = Some(number));
            self.components.push(blocks);
        }
    }

    /// Carries the seeds' weights backwards. A block or a cycle weighs what its heaviest way on does.
    fn spread(&mut self, seeds: impl Iterator<Item = (BlockId, Weight)>) {
        let after = PostDominators::of(self.body);
        let mut pending = Pending::default();
        seeds.for_each(|(block, weight)| self.weigh_line(block, weight, &after, &mut pending));
        let mut cycle_exits = FxHashMap::default();
        let mut block_exits = FxHashMap::default();
        while !(pending.blocks.is_empty() && pending.exiting.is_empty()) {
            while let Some(block) = pending.exiting.pop() {
                if let Some(cycle) = self.cycle(block).filter(|cycle| !self.cycles.contains_key(cycle))
                    && let exits = cycle_exits.entry(cycle).or_insert_with(|| WaysOn::new(self.exits(cycle)))
                    && let Some(weight) = self.heaviest(block, exits)
                {
                    self.cycles.insert(cycle, weight.max(AT_MOST_ONCE));
                    self.push_entrances(cycle, &mut pending.blocks);
                }
            }
            while let Some(block) = pending.blocks.pop() {
                if self.blocks[block].is_none()
                    && self.flow.dominators.is_reachable(block)
                    && let exits = block_exits.entry(block).or_insert_with(|| WaysOn::new(self.body.successors(block)))
                    && let Some(weight) = self.heaviest(block, exits)
                {
                    self.weigh_line(block, weight, &after, &mut pending);
                }
            }
        }
    }

    /// Gives a weight to `last`, and to the blocks before it that run exactly when it does. The first weight stays.
    fn weigh_line(&mut self, last: BlockId, weight: Weight, after: &PostDominators, pending: &mut Pending) {
        let line = std::iter::successors(Some(last), |block| self.flow.dominators.parent(*block));
        for block in line.take_while(|block| after.post_dominates(last, *block)) {
            if self.leaves(block, last) {
                pending.exiting.push(block);
            } else if self.enters(block, last).is_none() {
                if self.blocks[block].is_some() {
                    return;
                }
                self.blocks[block] = Some(weight);
                for from in self.body.predecessors(block) {
                    if self.leaves(from, block) { &mut pending.exiting } else { &mut pending.blocks }.push(from);
                }
            }
        }
    }

    fn cycle(&self, block: BlockId) -> Option<Cycle> {
        self.flow.loops.innermost(block).map(Cycle::Loop).or(self.component_of[block].map(Cycle::Irreducible))
    }

    /// The cycle of `to`, if `from` is outside it.
    fn enters(&self, from: BlockId, to: BlockId) -> Option<Cycle> {
        self.cycle(to).filter(|cycle| match cycle {
            Cycle::Loop(id) => !self.flow.loops.contains(*id, from),
            Cycle::Irreducible(_) => self.cycle(from) != Some(*cycle),
        })
    }

    fn leaves(&self, from: BlockId, to: BlockId) -> bool {
        self.enters(to, from).is_some()
    }

    fn exits(&self, cycle: Cycle) -> Vec<BlockId> {
        let is_inside = |block: BlockId| match cycle {
            Cycle::Loop(id) => self.flow.loops.contains(id, block),
            Cycle::Irreducible(number) => self.component_of[block] == Some(number),
        };
        let blocks = match cycle {
            Cycle::Loop(id) => self.flow.loops.blocks(id),
            Cycle::Irreducible(number) => &self.components[number as usize],
        };
        blocks.iter().flat_map(|block| self.body.successors(*block)).filter(|to| !is_inside(*to)).collect()
    }

    /// For a loop these are the blocks before its header. For an irreducible cycle LLVM takes the headers themselves.
    fn push_entrances(&self, cycle: Cycle, blocks: &mut Vec<BlockId>) {
        match cycle {
            Cycle::Loop(id) => blocks.extend(self.body.predecessors(self.flow.loops.header(id))),
            Cycle::Irreducible(number) => {
                let is_outside = |from| self.component_of[from] != Some(number);
                let members = self.components[number as usize].iter();
                blocks.extend(members.filter(|block| self.body.predecessors(**block).any(is_outside)));
            }
        }
    }

    fn edge_weight(&self, from: BlockId, to: BlockId) -> Option<Weight> {
        self.enters(from, to).map_or(self.blocks[to], |cycle| self.cycles.get(&cycle).copied())
    }

    /// The greatest weight of some edges, if they all have one by now.
    fn heaviest(&self, from: BlockId, ways: &mut WaysOn) -> Option<Weight> {
        while let Some(&to) = ways.unweighed.last() {
            ways.heaviest = ways.heaviest.max(Some(self.edge_weight(from, to)?));
            ways.unweighed.pop();
        }
        ways.heaviest
    }

    /// Whether an edge can only end in `unreachable`.
    pub(super) fn is_never_taken(&self, from: BlockId, to: BlockId) -> bool {
        self.edge_weight(from, to) == Some(NEVER)
    }

    /// The odds of a block's successors, unless they are all ordinary or all never run.
    pub(super) fn odds(&self, module: &Module, block: BlockId) -> Option<Odds> {
        let loops = &self.flow.loops;
        let resetting = loops.innermost(block).map(|id| resetting::arms(module, self.body, loops, id, block));
        let mut is_informed = false;
        let weigh = |to| {
            let lower = |weight: Option<Weight>, applies: bool, divisor: u32| match weight {
                Some(NEVER) => weight,
                _ if applies => Some(AT_MOST_ONCE.max(weight.unwrap_or(ORDINARY) / divisor)),
                _ => weight,
            };
            let weight = lower(self.edge_weight(block, to), self.leaves(block, to), ROUNDS);
            let weight = lower(weight, resetting.as_ref().is_some_and(|arms| arms.contains(&to)), 2);
            is_informed |= weight.is_some();
            weight.unwrap_or(ORDINARY)
        };
        let mut weights: SmallVec<_, 4> = self.body.successors(block).map(weigh).collect();
        (is_informed && weights.iter().any(|weight| *weight != NEVER)).then(|| {
            fit_sum(&mut weights, AT_MOST_ONCE);
            in_proportion(&weights)
        })
    }
}

/// The weight that a block's own instructions give it. Invokes are not looked at.
fn weight_by_content(module: &Module, body: &Body, block: BlockId) -> Option<Weight> {
    let has_call = |kind| {
        let calls = body.insts(block).filter(|inst| matches!(body[*inst].op, Op::Call(_)));
        calls.filter_map(|call| body.call_site(call)).any(|site| module.call_has(&site, kind))
    };
    let last = body.terminator(block)?;
    let is_deoptimization = |inst| module.called_intrinsic(body, inst) == Some(Intrinsic::Deoptimize);
    match body[last].op {
        Op::Unreachable => {}
        Op::Ret if body.previous_inst(last).is_some_and(is_deoptimization) => {}
        _ if body[body.first_non_phi(block)?].op.is_exception_pad() => return Some(AT_MOST_ONCE),
        _ => return has_call(AttrKind::Cold).then_some(COLD),
    }
    Some(if has_call(AttrKind::NoReturn) { AT_MOST_ONCE } else { NEVER })
}
