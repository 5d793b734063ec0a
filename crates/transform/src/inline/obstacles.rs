//! What makes a call impossible to inline, whatever it would cost.

use optsim_ir::{AttrKind, Body, CallSite, GlobalId, InstId, Module, Op, Value};

use super::frame::calls::convergence_entry;

/// Why a call can't be inlined. It displays as the reason in a remark.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Obstacle {
    /// The instruction is a `callbr`.
    #[error("We don't inline callbr yet.")]
    CallBr,
    /// The call is indirect, or its callee is only declared.
    #[error("external or indirect")]
    NoDefinition,
    /// The call has an operand bundle whose meaning is not known.
    #[error("unsupported operand bundle")]
    UnknownBundle,
    /// The callee needs a convergence token, and the call has none.
    #[error("convergent call needs convergencectrl operand")]
    NoConvergenceToken,
    /// The two functions have different garbage collectors.
    #[error("incompatible GC")]
    OtherCollector,
    /// The two functions have different exception personalities.
    #[error("incompatible personality")]
    OtherPersonality,
    /// Windows C++ exceptions allow no handler inside a cleanup.
    #[error("catch in cleanup funclet")]
    CatchInCleanup,
    /// Windows structured exceptions allow no funclet inside another.
    #[error("SEH in cleanup funclet")]
    NestedStructuredHandler,
}

/// The callee, if nothing is in the way.
pub(super) fn check(module: &Module, caller: GlobalId, call: InstId) -> Result<GlobalId, Obstacle> {
    let body = module.body(caller).ok_or(Obstacle::NoDefinition)?;
    if matches!(body[call].op, Op::CallBr(_)) {
        return Err(Obstacle::CallBr);
    }
    let site = body.call_site(call).ok_or(Obstacle::NoDefinition)?;
    let callee = module.direct_callee(&site).ok_or(Obstacle::NoDefinition)?;
    let source = module.body(callee).ok_or(Obstacle::NoDefinition)?;
    let funclet = check_bundles(module, &site, source)?;

    let (outer, inner) = (module.function(caller), module.function(callee));
    if outer.gc.zip(inner.gc).is_some_and(|(a, b)| a != b) {
        return Err(Obstacle::OtherCollector);
    } else if outer.personality.zip(inner.personality).is_some_and(|(a, b)| a != b) {
        return Err(Obstacle::OtherPersonality);
    }
    if let Some((pad, personality)) = funclet.zip(outer.personality.and_then(|it| module.as_global(it))) {
        let mut pads = source.blocks().filter_map(|block| Some(source[source.first_non_phi(block)?].op));
        match &**module.name(personality) {
            b"__CxxFrameHandler3"
                if body[pad].op == Op::CleanupPad && pads.any(|op| matches!(op, Op::CatchSwitch { .. })) =>
            {
                return Err(Obstacle::CatchInCleanup);
            }
            b"_except_handler3" | b"_except_handler4" | b"__C_specific_handler"
                if pads.any(|op| op.is_exception_pad()) =>
            {
                return Err(Obstacle::NestedStructuredHandler);
            }
            _ => {}
        }
    }
    Ok(callee)
}

/// The pad of the funclet that the call stands in, if any.
fn check_bundles(module: &Module, site: &CallSite, source: &Body) -> Result<Option<InstId>, Obstacle> {
    let (mut funclet, mut has_token) = (None, false);
    for (tag, operands) in site.bundles(module) {
        match &**module.symbol_text(tag) {
            b"deopt" | b"kcfi" | b"clang.arc.attachedcall" => {}
            b"funclet" => funclet = operands.first().copied().and_then(Value::as_inst),
            b"convergencectrl" => has_token = true,
            _ => return Err(Obstacle::UnknownBundle),
        }
    }
    let needs_token = || convergence_entry(module, source, source.entry()).is_some();
    if module.call_has(site, AttrKind::Convergent) && !has_token && needs_token() {
        return Err(Obstacle::NoConvergenceToken);
    }
    Ok(funclet)
}
