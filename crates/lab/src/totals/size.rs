//! How much machine code a module would make.

use optsim_analysis::Target;
use optsim_ir::{Body, InstId, Linkage, Module, Op};
use rustc_hash::FxHashMap;

use super::Live;

/// Saving and restoring registers, and the padding before the next function.
const PER_FUNCTION: u64 = 6;

pub(super) fn estimate(module: &Module, live: &[Live]) -> u64 {
    let mut targets = FxHashMap::default();
    let emitted = live.iter().filter(|live| module.global(live.function).linkage != Linkage::AvailableExternally);
    let sizes = emitted.map(|&Live { function, body, .. }| {
        let attrs = module.function(function).attrs.function(module);
        let target = targets.entry(attrs).or_insert_with(|| Target::of(module, attrs));
        PER_FUNCTION + body.all_insts().map(|inst| instructions(module, target, body, inst)).sum::<u64>()
    });
    sizes.sum()
}

fn instructions(module: &Module, target: &Target, body: &Body, inst: InstId) -> u64 {
    let operands = body.operands(inst);
    match body[inst].op {
        _ if target.is_free(module, body, inst) => 0,
        Op::Phi | Op::Alloca { .. } | Op::Unreachable | Op::InsertValue => 0,
        // Most jumps fall through, and a constant offset becomes part of the access.
        Op::Br if operands.len() == 1 => 0,
        Op::GetElementPtr(_) if operands[1..].iter().all(|index| index.as_const().is_some()) => 0,
        Op::Switch => operands.len() as u64 / 2,
        Op::Call(call) | Op::Invoke(call) => 1 + u64::from(call.arg_count),
        _ => 1,
    }
}
