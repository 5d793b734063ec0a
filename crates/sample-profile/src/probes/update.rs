//! The `pseudo-probe-update` pass: sharing each probe among its copies, by how often each of them runs.

use optsim_analysis::BlockFrequencies;
use optsim_ir::{GlobalId, InstId, MdId, Module};
use optsim_profile::Guid;
use rustc_hash::FxHashMap;

use super::{Factor, Probe, set_factor};

/// What all the copies of one probe have in common.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Original {
    index: u32,
    inlined_through: u64,
}

/// Sets the factors of every probe that ever runs, by the counts of the blocks.
pub fn update_probes(module: &mut Module) {
    let functions = module.defined_functions();
    for function in functions {
        for (inst, factor) in shares(module, function) {
            set_factor(module, function, inst, factor);
        }
    }
}

fn shares(module: &Module, function: GlobalId) -> Vec<(InstId, Factor)> {
    let Some(body) = module.body(function) else { return Vec::new() };
    let frequencies = BlockFrequencies::of(module, body);
    let (mut copies, mut totals) = (Vec::new(), FxHashMap::<Original, f32>::default());
    for block in body.blocks() {
        let count = frequencies.count(module, function, block).unwrap_or(0) as f32;
        for inst in body.insts(block) {
            let Some(probe) = Probe::of(module, body, inst) else { continue };
            let inlined_through = body[inst].location.map_or(0, |location| hash_of_calls(module, location));
            let original = Original { index: probe.place.line_offset, inlined_through };
            *totals.entry(original).or_default() += count;
            copies.push((inst, original, count));
        }
    }
    let ever_ran = copies.into_iter().filter(|(_, original, _)| totals[original] != 0.0);
    ever_ran.map(|(inst, original, count)| (inst, Factor(count / totals[&original]))).collect()
}

/// The hash is LLVM's, since two chains of calls that it confuses share their counts.
fn hash_of_calls(module: &Module, location: MdId) -> u64 {
    module.inline_stack(location).skip(1).fold(0, |hash, call| {
        let caller = module.subprogram(call.scope).map(|subprogram| subprogram.symbol_name()).unwrap_or_default();
        let (line, column) = (call.line.to_string(), call.column.to_string());
        [line.as_bytes(), column.as_bytes(), caller].into_iter().fold(hash, |hash, part| hash ^ Guid::of(part).0)
    })
}
