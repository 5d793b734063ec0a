//! The weights of a branch's successors.

use optsim_analysis::{BranchWeights, source_location, total_weight};
use optsim_ir::{BlockId, InstId, Intrinsic, Module, Op};
use optsim_remarks::Kind;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{expectation, set_profile};
use crate::calls::intrinsic_call;
use crate::loader::Visit;
use crate::weights::FunctionWeights;

const PASS: &str = "sample-profile";

#[derive(Clone, Copy)]
struct Successor {
    block: BlockId,
    /// The weight of all the ways to that block together.
    weight: u32,
}

/// Weighs the branch that ends `block`, unless it has weights already or none of its edges has any.
pub(super) fn annotate(module: &mut Module, visit: &mut Visit<'_>, block: BlockId, weights: &FunctionWeights) {
    let body = visit.body(module);
    let is_branch = |&inst: &InstId| matches!(body[inst].op, Op::Br | Op::Switch | Op::IndirectBr);
    let Some(branch) = body.terminator(block).filter(is_branch) else { return };
    let weigh = |next| Successor { block: next, weight: weights.of_edge(block, next).try_into().unwrap_or(u32::MAX) };
    let successors: SmallVec<_, 2> = body.successors(block).map(weigh).collect();
    if successors.len() == 1 {
        return;
    }
    let measured = match visit.mode.infers_flow {
        true => share_among_cases(&successors),
        // Propagation gives 0 for what it could not work out, too, so no edge is declared impossible.
        false => BranchWeights::measured(successors.iter().map(|successor| successor.weight.saturating_add(1))),
    };
    expectation::check(module, visit, branch, &measured);

    let overwrite = visit.settings.sample.overwrite_weights;
    let heaviest = successors.iter().rev().filter(|next| next.weight > 0).max_by_key(|next| next.weight);
    match heaviest {
        Some(heaviest) if overwrite || total_weight(module, body, branch).is_none() => {
            set_profile(module, visit, branch, Some(measured.node(module)));
            report_destination(module, visit, branch, heaviest.block);
        }
        None if overwrite => set_profile(module, visit, branch, None),
        _ => {}
    }
}

/// Divides an edge's weight among the cases that take it. The first cases get what does not divide.
fn share_among_cases(successors: &[Successor]) -> BranchWeights {
    #[derive(Default)]
    struct Cases {
        total: u32,
        served: u32,
    }
    let mut cases_to = FxHashMap::<BlockId, Cases>::default();
    successors.iter().for_each(|successor| cases_to.entry(successor.block).or_default().total += 1);
    BranchWeights::measured(successors.iter().map(|&Successor { block, weight }| {
        let cases = cases_to.entry(block).or_default();
        cases.served += 1;
        weight / cases.total + u32::from(cases.served <= weight % cases.total)
    }))
}

fn report_destination(module: &Module, visit: &mut Visit<'_>, branch: InstId, destination: BlockId) {
    use Intrinsic::{LifetimeEnd, LifetimeStart, Pseudoprobe};
    let body = visit.body(module);
    let is_marker =
        |inst| matches!(intrinsic_call(module, body, inst), Some(LifetimeStart | LifetimeEnd | Pseudoprobe));
    let Some(first) = body.insts(destination).find(|&inst| body[inst].op != Op::Phi && !is_marker(inst)) else {
        return;
    };
    visit.report(module, Kind::Passed, PASS, "PopularDest", first, |remark| {
        let at = body[branch].location.and_then(|location| source_location(module, location));
        let spelled = at.map_or(b"<UNKNOWN LOCATION>".into(), |at| {
            [at.file, format!(":{}:{}", at.line, at.column).as_bytes()].concat()
        });
        remark.text("most popular destination for conditional branches at ").arg_at("CondBranchesLoc", spelled, at)
    });
}
