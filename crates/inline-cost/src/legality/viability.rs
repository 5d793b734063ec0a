//! Whether a function can be inlined at all. It is asked where there is no walk to find the obstacles.

use optsim_ir::{AttrKind, GlobalId, Intrinsic, Module, Op};

use crate::Reason;

/// Looks through a whole function, dead code included, for anything that cannot be moved into another.
///
/// # Errors
/// The first such thing.
pub fn check_viable(module: &Module, function: GlobalId) -> Result<(), Reason> {
    let Some(body) = module.body(function) else { return Ok(()) };
    let returns_twice = module.function(function).attrs.has(module, AttrKind::ReturnsTwice);
    for block in body.blocks() {
        if body.terminator(block).is_some_and(|last| matches!(body[last].op, Op::IndirectBr)) {
            return Err(Reason::ContainsIndirectBranch);
        } else if body.is_address_taken(block) {
            return Err(Reason::BlockAddress);
        }
        for (inst, call) in body.insts(block).filter_map(|inst| Some((inst, body.call_site(inst)?))) {
            let callee = module.direct_callee(&call);
            if callee == Some(function) {
                return Err(Reason::ContainsRecursion);
            }
            if !returns_twice && matches!(body[inst].op, Op::Call(_)) && module.call_has(&call, AttrKind::ReturnsTwice)
            {
                return Err(Reason::ContainsReturnsTwice);
            }
            match callee.and_then(|callee| module.function(callee).intrinsic) {
                Some(Intrinsic::IcallBranchFunnel) => return Err(Reason::ContainsBranchFunnel),
                Some(Intrinsic::Localescape) => return Err(Reason::ContainsLocalEscape),
                Some(Intrinsic::VaStart) => return Err(Reason::ContainsVarArgs),
                _ => {}
            }
        }
    }
    Ok(())
}
