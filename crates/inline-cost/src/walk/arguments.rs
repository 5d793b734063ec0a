//! What a call passes. A walk takes little else from the caller's body.

use optsim_analysis::fold;
use optsim_ir::{Body, Constant, Flags, GlobalKind, Module, Op, Value};

use crate::model::Rules;
use crate::{Scene, Site};

pub(crate) struct Argument {
    pub(crate) value: Value,
    pub(crate) pointer: Option<Pointer>,
}

/// A pointer at a known distance from another of the caller's values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Pointer<Root = Value> {
    pub(crate) root: Root,
    pub(crate) offset: i64,
    pub(crate) offset_bits: u32,
    /// Whether the root is one of the caller's stack slots.
    pub(crate) is_on_stack: bool,
}

pub(crate) fn arguments<'a>(
    scene: &Scene<'a>,
    rules: &'a Rules,
    site: Site,
) -> impl Iterator<Item = Argument> + use<'a> {
    let (module, caller) = (scene.module, scene.caller_body(site));
    let pointer = move |value| {
        let offset_bits = module.data_layout().index_bits(module.address_space(caller.type_of(module, value))?);
        let (root, offset) = strip_offsets(module, rules, caller, value)?;
        let is_on_stack = root.as_inst().is_some_and(|root| matches!(caller[root].op, Op::Alloca { .. }));
        Some(Pointer { root, offset, offset_bits, is_on_stack })
    };
    scene.call(site).args.iter().map(move |&value| Argument { value, pointer: pointer(value) })
}

/// One of the caller's pointers as a base and an offset, unless some step to it is variable or not `inbounds`.
fn strip_offsets(module: &Module, rules: &Rules, caller: &Body, mut pointer: Value) -> Option<(Value, i64)> {
    let mut total = 0i64;
    // Unreachable code can compute a pointer from itself.
    for _ in 0..caller.inst_count() + module.global_bound() + optsim_ir::MAX_NESTING {
        let (flags, base, offset) = match pointer {
            Value::Inst(inst) if let Op::GetElementPtr(source) = caller[inst].op => {
                let indices = caller.operands(inst)[1..].iter().map(|index| module.as_int(index.as_const()?));
                (caller[inst].flags, caller.operands(inst)[0], fold::gep_offset(module, source, indices))
            }
            Value::Const(constant) => match module.constant(constant) {
                Constant::Expr(expr) if let Op::GetElementPtr(source) = expr.op => {
                    let indices = expr.operands[1..].iter().map(|index| module.as_int(*index));
                    (expr.flags, expr.operands[0].into(), fold::gep_offset(module, source, indices))
                }
                Constant::Global(id)
                    if let GlobalKind::Alias(aliasee) = module.global(*id).kind
                        && !rules.is_interposable(module.global(*id)) =>
                {
                    (Flags::INBOUNDS, aliasee.into(), Some(0))
                }
                _ => break,
            },
            _ => break,
        };
        total = total.wrapping_add(offset.filter(|_| flags.contains(Flags::INBOUNDS))?);
        pointer = base;
    }
    Some((pointer, total))
}
