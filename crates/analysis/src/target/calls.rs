//! Which calls cost less than a call.

use optsim_ir::{Body, Constant, GlobalId, InstId, Intrinsic, Module, Type};

/// Library functions that become an instruction or two in their `double`, `float` and `long double` forms.
#[rustfmt::skip]
const CHEAP_FAMILIES: [&str; 18] = [
    "acos", "asin", "atan", "atan2", "copysign", "cos", "cosh", "exp10", "exp2", "fabs", "fmax", "fmin", "pow", "sin",
    "sinh", "sqrt", "tan", "tanh",
];

/// Others that do so only under these names.
const CHEAP_FUNCTIONS: [&str; 9] = ["abs", "ceil", "ffs", "ffsl", "floor", "floorf", "labs", "llabs", "round"];

/// Free intrinsics that no pass has other reason to know, by the start of their names.
#[rustfmt::skip]
const FREE_BY_NAME: [&str; 13] = [
    "allow.runtime.check", "allow.ubsan.check", "coro.align", "coro.alloc", "coro.begin", "coro.end", "coro.frame",
    "coro.free", "coro.size", "coro.subfn.addr", "coro.suspend", "experimental.gc.relocate", "experimental.gc.result",
];

/// Whether a call to this function is still a call in the machine code.
pub fn is_real_call(module: &Module, function: GlobalId) -> bool {
    let name: &[u8] = module.name(function);
    let is_in_family = |family: &&str| matches!(name.strip_prefix(family.as_bytes()), Some(b"" | b"f" | b"l"));
    let is_cheap = || CHEAP_FAMILIES.iter().any(is_in_family) || CHEAP_FUNCTIONS.iter().any(|it| it.as_bytes() == name);
    module.function(function).intrinsic.is_none()
        && (name.len() > "copysignf".len() || module.global(function).linkage.is_local() || !is_cheap())
}

/// Whether a call is to an intrinsic that only tells the optimiser something.
pub(super) fn is_free_intrinsic(module: &Module, body: &Body, call: InstId) -> bool {
    use Intrinsic::*;
    let Some(callee) = module.called_function(body, call) else { return false };
    match module.function(callee).intrinsic {
        Some(
            Annotation
            | PtrAnnotation
            | VarAnnotation
            | Assume
            | Sideeffect
            | Pseudoprobe
            | ArithmeticFence
            | InvariantStart
            | InvariantEnd
            | LaunderInvariantGroup
            | StripInvariantGroup
            | IsConstant
            | LifetimeStart
            | LifetimeEnd
            | NoaliasScopeDecl
            | Objectsize
            | ThreadlocalAddress
            | WidenableCondition
            | SsaCopy,
        ) => true,
        Some(Other) => {
            FREE_BY_NAME.iter().any(|start| module.name(callee)["llvm.".len()..].starts_with(start.as_bytes()))
        }
        _ => false,
    }
}

/// Whether a body passes a vector or an aggregate to a real call. On x86, more features could move it to other
/// registers than those where the called function expects it.
pub(super) fn depends_on_vector_convention(module: &Module, body: &Body) -> bool {
    let is_compound =
        |ty| matches!(module.ty(ty), Type::Vector { .. } | Type::Array { .. } | Type::Struct(_) | Type::Named(_));
    body.all_insts().filter_map(|inst| Some((inst, body.call_site(inst)?))).any(|(inst, site)| {
        let is_assembly =
            site.callee.as_const().is_some_and(|it| matches!(module.constant(it), Constant::InlineAsm(_)));
        let mut types = site.args.iter().map(|arg| body.type_of(module, *arg)).chain([body[inst].ty]);
        !is_assembly && module.called_intrinsic(body, inst).is_none() && types.any(is_compound)
    })
}
