//! Moving a callee's costliest cold code into a function of its own, to see whether the rest would be inlined.
//!
//! The fork is only ever costed. Its new function has no body, and its edges need not follow the rules for exceptions.

use std::cmp::Reverse;

use indexmap::{IndexMap, IndexSet};
use optsim_analysis::{BlockFrequencies, Probability};
use optsim_decisions::Moment;
use optsim_inline_cost::Breakdown;
use optsim_ir::{
    AttrList, BlockId, Body, Call, Dominators, Function, Global, GlobalKind, Inst, InstId, Module, Op, SecondaryMap,
    Signature, StructBody, Text, Type, TypeId, Value,
};

use super::reasons::own_line;
use super::remedies::would_inline;
use super::{Change, ChangeKind};

/// More than a person would move by hand.
const MAX_REGIONS: usize = 16;

/// Cold blocks that are entered only through the first.
type Region = IndexSet<BlockId>;

/// The fewest cold regions, costliest first, without which the site is inlined.
pub(super) fn cold_code(moment: &Moment, breakdown: &Breakdown) -> Option<Change> {
    let Moment { scene, site, .. } = *moment;
    let (module, options) = (scene.module, moment.costs.options());
    let body = module.body(site.callee).filter(|_| site.callee != site.caller)?;
    let mut block_costs = SecondaryMap::<BlockId, i64>::new();
    breakdown
        .instructions
        .iter()
        .for_each(|(inst, cost)| body.block_of(*inst).into_iter().for_each(|block| block_costs[block] += cost));
    let cost_of = |region: &Region| region.iter().map(|block| block_costs[*block]).sum::<i64>();
    let mut regions = cold_regions(module, body, options.cold_percent);
    regions.sort_by_cached_key(|region| Reverse(cost_of(region)));

    let mut fork = module.clone();
    let is_enough = |region: &Region| {
        fork.edit_body(site.callee, |module, body| move_out(module, body, region));
        would_inline(scene, &fork, site, options.clone())
    };
    let moved = &regions[..=regions.iter().take(MAX_REGIONS).position(is_enough)?];

    let insts = moved.iter().flatten().flat_map(|block| body.insts(*block));
    let lines: IndexSet<_> = insts.filter_map(|inst| own_line(module, body[inst].location)).collect();
    let (blocks, cost) = (moved.iter().map(Region::len).sum::<usize>(), moved.iter().map(cost_of).sum::<i64>());
    let description = format!("move cold code that costs {cost} out of the callee (blocks: {blocks})");
    Some(Change {
        lines: lines.sorted_by(|a, b| (&a.file, a.line).cmp(&(&b.file, b.line))).collect(),
        ..Change::new(ChangeKind::Outline, description)
    })
}

/// Cold is what it is for a call site: run in less than `percent` of the function's runs.
fn cold_regions(module: &Module, body: &Body, percent: u32) -> Vec<Region> {
    let (frequencies, dominators) = (BlockFrequencies::of(module, body), Dominators::of(body));
    let limit = Probability::new(percent.min(100), 100).of(frequencies.entry());
    let (mut regions, mut region_of) = (Vec::<Region>::new(), SecondaryMap::<BlockId, Option<usize>>::new());
    for &block in dominators.nodes().iter().filter(|block| frequencies.get(**block) < limit) {
        let index = dominators.parent(block).and_then(|parent| region_of[parent]).unwrap_or(regions.len());
        regions.resize_with(regions.len().max(index + 1), Region::new);
        regions[index].insert(block);
        region_of[block] = Some(index);
    }
    regions.retain(|region| {
        region.iter().skip(1).flat_map(|block| body.predecessors(*block)).all(|from| region.contains(&from))
    });
    regions
}

/// Puts a call in the place of a region. It passes what the region reads, and returns which way out was taken and what
/// the rest of the function reads.
fn move_out(module: &mut Module, body: &mut Body, region: &Region) {
    let header = region[0];
    let stays =
        |inst: &InstId| body.block_of(*inst) == Some(header) && matches!(body[*inst].op, Op::Phi | Op::LandingPad);
    let moved: IndexSet<InstId> =
        region.iter().flat_map(|block| body.insts(*block)).filter(|inst| !stays(inst)).collect();
    let is_outside =
        |value: &Value| matches!(value, Value::Param(_)) || value.as_inst().is_some_and(|inst| !moved.contains(&inst));
    let inputs: IndexSet<Value> =
        moved.iter().flat_map(|inst| body.operands(*inst)).copied().filter(is_outside).collect();
    let exits: IndexSet<BlockId> =
        region.iter().flat_map(|block| body.successors(*block)).filter(|to| !region.contains(to)).collect();
    let phis: Vec<InstId> = exits.iter().chain([&header]).flat_map(|block| body.phis(*block)).collect();
    let is_read_outside =
        |inst: &&InstId| body.users(**inst).any(|user| !moved.contains(&user) && !phis.contains(&user));
    let exit_phis = exits.iter().flat_map(|block| body.phis(*block));
    let outputs: Vec<InstId> = moved.iter().filter(is_read_outside).copied().chain(exit_phis).collect();

    let fields = std::iter::once(TypeId::I32).chain(outputs.iter().map(|inst| body[*inst].ty)).collect();
    let result = module.intern_type(Type::Struct(StructBody { fields, packed: false }));
    let params = inputs.iter().map(|input| body.type_of(module, *input)).collect();
    let signature = module.intern_type(Type::Function(Signature { result, params, variadic: false }));
    let function = module
        .add_global(Text::EMPTY, Global::new(signature, GlobalKind::Function(Function::declared(AttrList::EMPTY))));

    let operands: Vec<Value> =
        std::iter::once(module.address_of(function).into()).chain(inputs.iter().copied()).collect();
    let call = body.append_inst(header, Inst::new(Op::Call(Call::new(signature, inputs.len())), result), &operands);
    let field = |body: &mut Body, index: usize, ty| {
        Value::from(body.append_inst(
            header,
            Inst::new(Op::ExtractValue, ty),
            &[call.into(), module.i32(index as u32).into()],
        ))
    };
    let results: IndexMap<InstId, Value> =
        (1..).zip(outputs).map(|(index, inst)| (inst, field(body, index, body[inst].ty))).collect();
    for phi in phis {
        let kept = body
            .incoming(phi)
            .filter(|(_, from)| !region.contains(from))
            .chain(results.get(&phi).map(|value| (*value, header)));
        let operands: Vec<Value> = kept.flat_map(|(value, from)| [value, from.into()]).collect();
        body.set_operands(phi, &operands);
    }
    results
        .iter()
        .filter(|(inst, _)| moved.contains(*inst))
        .for_each(|(inst, value)| body.replace_all_uses(*inst, *value));

    let (op, operands) = match exits.len() {
        0 => (Op::Unreachable, Vec::new()),
        1 => (Op::Br, vec![exits[0].into()]),
        _ => {
            let cases = (1..exits.len()).flat_map(|index| [module.i32(index as u32).into(), exits[index].into()]);
            (Op::Switch, [field(body, 0, TypeId::I32), exits[0].into()].into_iter().chain(cases).collect())
        }
    };
    body.append_inst(header, Inst::new(op, TypeId::VOID), &operands);
    moved.iter().for_each(|inst| body.erase_inst(*inst));
    region.iter().skip(1).for_each(|block| body.erase_block(*block));
}
