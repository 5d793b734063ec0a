//! Conversions.

use optsim_ir::{CastOp, ConstId, Constant, Flags, Int, Module, Op, Type, TypeId};

use super::{address, expression, float, integer, lanewise, load};

/// `op value to ty`.
pub(crate) fn cast(module: &Module, op: CastOp, value: ConstId, ty: TypeId) -> Option<ConstId> {
    use CastOp::*;
    match module.constant(value) {
        Constant::Poison => return Some(module.poison(ty)),
        Constant::Undef if matches!(op, ZExt | SExt | UiToFp | SiToFp) => return Some(module.zero(ty)),
        Constant::Undef => return Some(module.undef(ty)),
        _ if module.is_zero(value) && op != AddrSpaceCast && *module.ty(ty) != Type::X86Amx => {
            return Some(module.zero(ty));
        }
        _ => {}
    }
    let folded = match op {
        BitCast if module.constant_type(value) == ty => Some(value),
        BitCast => load::reinterpret(module, value, 0, ty),
        _ if module.is_vector(ty) => lanewise(module, ty, &[value], |ty, lanes| cast(module, op, lanes[0], ty)),
        _ => scalar(module, op, value, ty),
    };
    let has_expression = matches!(op, Trunc | PtrToInt | PtrToAddr | IntToPtr | BitCast | AddrSpaceCast);
    folded.or_else(|| has_expression.then(|| expression(module, Op::Cast(op), Flags::empty(), ty, &[value]))?)
}

fn scalar(module: &Module, op: CastOp, value: ConstId, ty: TypeId) -> Option<ConstId> {
    use CastOp::*;
    match op {
        Trunc if let Some(pointer) = cast_source(module, PtrToInt, value) => cast(module, PtrToInt, pointer, ty),
        Trunc | ZExt => integer::of_type(module, ty, module.as_int(value)?.unsigned()),
        SExt => integer::of_type(module, ty, module.as_int(value)?.signed() as u128),
        FpTrunc | FpExt => float::narrowed(module, ty, float::widened(module, value)?),
        FpToUi | FpToSi => float::to_int(module, value, op == FpToSi, false, ty),
        UiToFp | SiToFp => float::from_int(module, module.as_int(value)?, op == SiToFp, ty),
        PtrToInt | PtrToAddr => match cast_source(module, IntToPtr, value) {
            Some(number) if module.constant_type(number) == ty && holds_pointer(module, ty, value) => Some(number),
            _ => integer::of_type(module, ty, numeric_address(module, value)?.unsigned()),
        },
        IntToPtr => cast_source(module, PtrToInt, value).filter(|pointer| {
            module.constant_type(*pointer) == ty && holds_pointer(module, module.constant_type(value), *pointer)
        }),
        AddrSpaceCast => cast_source(module, op, value).filter(|pointer| module.constant_type(*pointer) == ty),
        BitCast => None,
    }
}

/// Whether the integer type is exactly as wide as the pointer.
fn holds_pointer(module: &Module, int: TypeId, pointer: ConstId) -> bool {
    let space = module.address_space(module.constant_type(pointer));
    space.is_some_and(|space| module.int_bits(int) == Some(module.data_layout().pointer_bits(space)))
}

/// What a constant is a cast of.
pub(crate) fn cast_source(module: &Module, op: CastOp, constant: ConstId) -> Option<ConstId> {
    let Constant::Expr(expr) = module.constant(constant) else { return None };
    (expr.op == Op::Cast(op)).then(|| expr.operands[0])
}

/// The address in a pointer that is made of numbers alone.
pub(super) fn numeric_address(module: &Module, pointer: ConstId) -> Option<Int> {
    let bits = module.data_layout().pointer_bits(module.address_space(module.constant_type(pointer))?);
    let (base, offset) = address::constant_offset(module, pointer);
    let start = match module.constant(base) {
        Constant::Zero => 0,
        _ => module.as_int(cast_source(module, CastOp::IntToPtr, base)?)?.unsigned(),
    };
    (1..=128).contains(&bits).then(|| Int::new(bits, start.wrapping_add(offset as u128)))
}
