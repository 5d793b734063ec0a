//! What an instruction may do besides computing its result.

use optsim_ir::{AtomicOrdering, AttrKind, Body, Flags, InstId, Intrinsic, ModRef, Module, Op};

/// Whether an instruction may read memory, write it, or both. An ordered or volatile access counts as both.
pub fn memory_access(module: &Module, body: &Body, inst: InstId) -> ModRef {
    let is_plain =
        |ordering| ordering <= Some(AtomicOrdering::Unordered) && !body[inst].flags.contains(Flags::VOLATILE);
    match body[inst].op {
        Op::Load(access) if is_plain(access.ordering) => ModRef::Read,
        Op::Store(access) if is_plain(access.ordering) => ModRef::Write,
        Op::Load(_) | Op::Store(_) | Op::Fence(_) | Op::CmpXchg(..) | Op::AtomicRmw(..) | Op::VaArg => {
            ModRef::ReadWrite
        }
        Op::CatchPad | Op::CatchRet => ModRef::ReadWrite,
        _ => body.call_site(inst).map_or(ModRef::None, |site| module.call_memory(&site).overall()),
    }
}

/// Whether execution is sure to go on to the next instruction, or to a successor.
pub fn always_continues(module: &Module, body: &Body, inst: InstId) -> bool {
    match body[inst].op {
        Op::Ret | Op::Unreachable | Op::Resume => false,
        Op::Store(_) => !body[inst].flags.contains(Flags::VOLATILE),
        _ => body.call_site(inst).is_none_or(|site| {
            module.call_has(&site, AttrKind::NoUnwind) && module.call_has(&site, AttrKind::WillReturn)
        }),
    }
}

/// Whether an instruction could be erased if nothing used its result.
pub fn is_removable(module: &Module, body: &Body, inst: InstId) -> bool {
    let op = &body[inst].op;
    !op.is_terminator()
        && !op.is_exception_pad()
        && always_continues(module, body, inst)
        && (!memory_access(module, body, inst).writes()
            || matches!(
                module.called_intrinsic(body, inst),
                Some(Intrinsic::Stacksave | Intrinsic::LaunderInvariantGroup)
            ))
}
