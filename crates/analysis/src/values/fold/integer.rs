//! Integer arithmetic and comparisons.

use optsim_ir::{BinaryOp, ConstId, Constant, Int, IntPredicate, Module, TypeId};

use super::address;

/// The bits of an integer of this width.
#[inline]
pub(crate) fn mask(bits: u32) -> u128 {
    u128::MAX.checked_shr(128 - bits).unwrap_or(0)
}

/// The highest bit of an integer of this width.
#[inline]
pub(crate) fn sign_bit(bits: u32) -> u128 {
    1 << (bits - 1)
}

/// `value` in an integer type, or in every lane of a vector of integers.
pub(crate) fn of_type(module: &Module, ty: TypeId, value: u128) -> Option<ConstId> {
    let bits = module.int_bits(module.scalar_type(ty)).filter(|bits| *bits <= 128)?;
    let lane = module.intern_int(Int::new(bits, value));
    Some(if module.is_vector(ty) { module.splat(ty, lane) } else { lane })
}

/// Whether `left predicate right` holds.
pub fn compare_ints(predicate: IntPredicate, left: Int, right: Int) -> bool {
    let order =
        if is_signed(predicate) { left.signed().cmp(&right.signed()) } else { left.unsigned().cmp(&right.unsigned()) };
    match predicate {
        IntPredicate::Eq => order.is_eq(),
        IntPredicate::Ne => order.is_ne(),
        IntPredicate::Ugt | IntPredicate::Sgt => order.is_gt(),
        IntPredicate::Uge | IntPredicate::Sge => order.is_ge(),
        IntPredicate::Ult | IntPredicate::Slt => order.is_lt(),
        IntPredicate::Ule | IntPredicate::Sle => order.is_le(),
    }
}

pub(crate) fn is_signed(predicate: IntPredicate) -> bool {
    predicate >= IntPredicate::Sgt
}

pub(crate) fn holds_for_equals(predicate: IntPredicate) -> bool {
    compare_ints(predicate, Int::new(1, 0), Int::new(1, 0))
}

/// The predicate that gives the same answer once the operands have changed places.
pub(crate) fn swapped(predicate: IntPredicate) -> IntPredicate {
    use IntPredicate::*;
    [Eq, Ne, Ult, Ule, Ugt, Uge, Slt, Sle, Sgt, Sge][predicate as usize]
}

/// An operation on two scalars that are not poison.
pub(super) fn binary(module: &Module, op: BinaryOp, left: ConstId, right: ConstId) -> Option<ConstId> {
    let ty = module.constant_type(left);
    match (module.constant(left), module.constant(right)) {
        (Constant::Int(a), Constant::Int(b)) => {
            Some(arithmetic(op, *a, *b).map_or_else(|| module.poison(ty), |result| module.intern_int(result)))
        }
        (Constant::Undef, _) | (_, Constant::Undef) => with_undef(module, op, left, right),
        (_, Constant::Int(value)) => with_known_right(module, op, left, *value),
        (Constant::Int(value), _) if op.is_commutative() => with_known_right(module, op, right, *value),
        _ if op == BinaryOp::Sub => of_type(module, ty, address::distance(module, left, right)? as u128),
        _ => None,
    }
}

/// The result, or none where it is poison.
fn arithmetic(op: BinaryOp, left: Int, right: Int) -> Option<Int> {
    let (a, b, bits) = (left.unsigned(), right.unsigned(), left.bits());
    let shift = || (b < bits.into()).then_some(b as u32);
    let signed_divisor = || (b != 0 && !(a == sign_bit(bits) && right.signed() == -1)).then_some(right.signed());
    let value = match op {
        BinaryOp::Add => a.wrapping_add(b),
        BinaryOp::Sub => a.wrapping_sub(b),
        BinaryOp::Mul => a.wrapping_mul(b),
        BinaryOp::UDiv => a.checked_div(b)?,
        BinaryOp::URem => a.checked_rem(b)?,
        BinaryOp::SDiv => (left.signed() / signed_divisor()?) as u128,
        BinaryOp::SRem => (left.signed() % signed_divisor()?) as u128,
        BinaryOp::Shl => a << shift()?,
        BinaryOp::LShr => a >> shift()?,
        BinaryOp::AShr => (left.signed() >> shift()?) as u128,
        BinaryOp::And => a & b,
        BinaryOp::Or => a | b,
        BinaryOp::Xor => a ^ b,
        _ => return None,
    };
    Some(Int::new(bits, value))
}

/// `undef` stands for whichever value makes the result simplest.
fn with_undef(module: &Module, op: BinaryOp, left: ConstId, right: ConstId) -> Option<ConstId> {
    use BinaryOp::*;
    let ty = module.constant_type(left);
    let right_is_undef = *module.constant(right) == Constant::Undef;
    let known = module.as_int(if right_is_undef { left } else { right });
    if let Some(value) = known.filter(|_| !right_is_undef || op.is_commutative())
        && is_identity(op, value)
    {
        return Some(module.undef(ty));
    }
    Some(match op {
        Xor if left == right => module.zero(ty),
        Xor | Add | Sub => module.undef(ty),
        And | Or | Mul if left == right => left,
        Mul if known.is_some_and(|value| value.unsigned() & 1 == 1) => module.undef(ty),
        Or => of_type(module, ty, u128::MAX)?,
        UDiv | SDiv | URem | SRem if right_is_undef || module.is_zero(right) => module.poison(ty),
        Shl | LShr | AShr if right_is_undef => module.poison(ty),
        _ => module.zero(ty),
    })
}

/// Whether `x op value` is `x`.
fn is_identity(op: BinaryOp, value: Int) -> bool {
    use BinaryOp::*;
    match op {
        Add | Sub | Or | Xor | Shl | LShr | AShr => value.unsigned() == 0,
        Mul | UDiv | SDiv => value.unsigned() == 1,
        And => value.signed() == -1,
        _ => false,
    }
}

/// An operation between a constant expression and a number.
fn with_known_right(module: &Module, op: BinaryOp, left: ConstId, right: Int) -> Option<ConstId> {
    use BinaryOp::*;
    let ty = module.constant_type(left);
    match (op, right.unsigned()) {
        _ if is_identity(op, right) => Some(left),
        (Mul | And, 0) | (URem | SRem, 1) => Some(module.zero(ty)),
        (UDiv | SDiv | URem | SRem, 0) => Some(module.poison(ty)),
        (Or, _) if right.signed() == -1 => Some(module.intern_int(right)),
        (And, bits) => of_type(module, ty, address::low_bits(module, left, bits)?),
        _ => None,
    }
}
