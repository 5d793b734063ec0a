//! The kinds of call that the passes tell apart.

use optsim_ir::{Body, InstId, Intrinsic, Module, Op};

/// The intrinsic that a `call` names. One that is invoked counts as an ordinary function.
pub(crate) fn intrinsic_call(module: &Module, body: &Body, inst: InstId) -> Option<Intrinsic> {
    matches!(body[inst].op, Op::Call(_)).then(|| module.called_intrinsic(body, inst))?
}

/// Whether an instruction is a `call` or an `invoke` that will be a call in the machine code too.
pub(crate) fn is_ordinary_call(module: &Module, body: &Body, inst: InstId) -> bool {
    matches!(body[inst].op, Op::Call(_) | Op::Invoke(_)) && intrinsic_call(module, body, inst).is_none()
}

/// Whether an instruction calls a computed address. A call of an alias or of assembly is neither this nor direct.
pub(crate) fn is_indirect_call(body: &Body, inst: InstId) -> bool {
    body.call_site(inst).is_some_and(|site| site.callee.as_const().is_none())
}

/// Branches and phis often carry the location of another block, and intrinsics are mostly not code at all.
pub(crate) fn takes_samples(module: &Module, body: &Body, inst: InstId) -> bool {
    !matches!(body[inst].op, Op::Br | Op::Phi) && intrinsic_call(module, body, inst).is_none()
}

/// Whether an instruction is any kind of call, but of an intrinsic.
pub(crate) fn may_be_inlined(module: &Module, body: &Body, inst: InstId) -> bool {
    body[inst].op.call().is_some() && intrinsic_call(module, body, inst).is_none()
}
