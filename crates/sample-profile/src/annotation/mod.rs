//! Writing the weights into the IR, as `!prof` on calls and branches.

mod branches;
mod expectation;
pub(crate) mod targets;

use optsim_analysis::BranchWeights;
use optsim_ir::{InstId, KnownAttachment, MdId, Module, Op};

use crate::calls::{intrinsic_call, is_indirect_call};
use crate::loader::Visit;
use crate::weights::FunctionWeights;

/// Annotates every call and branch of the function.
pub(crate) fn annotate(module: &mut Module, visit: &mut Visit<'_>, weights: &FunctionWeights) {
    let blocks: Vec<_> = visit.body(module).blocks().collect();
    let mut calls = Vec::new();
    for block in blocks {
        let body = visit.body(module);
        calls.extend(body.insts(block).filter(|&inst| matches!(body[inst].op, Op::Call(_) | Op::Invoke(_))));
        let mut count_node = None;
        for call in calls.drain(..) {
            annotate_call(module, visit, call, weights.of_block(block), &mut count_node);
        }
        branches::annotate(module, visit, block, weights);
    }
}

/// A direct call gets the count of its block, whose node all the block's calls share. An indirect one gets its targets.
fn annotate_call(module: &mut Module, visit: &mut Visit<'_>, call: InstId, count: u64, count_node: &mut Option<MdId>) {
    let options = visit.settings.sample;
    let body = visit.body(module);
    let mut counted = || Some(*count_node.get_or_insert_with(|| BranchWeights::measured([count as u32]).node(module)));
    let node = if count == 0 {
        // No samples may only mean that none were caught, unless the user vouches for the profile.
        if !options.block_accurate && !options.overwrite_weights {
            return;
        }
        if is_indirect_call(body, call) { None } else { counted() }
    } else if module.called_function(body, call).is_none() {
        return targets::annotate(module, visit, call);
    } else if intrinsic_call(module, body, call).is_some() {
        return;
    } else {
        counted()
    };
    set_profile(module, visit, call, node);
}

fn set_profile(module: &mut Module, visit: &Visit<'_>, inst: InstId, node: Option<MdId>) {
    module.body_mut(visit.function).set_attachment(inst, KnownAttachment::Prof, node);
}
