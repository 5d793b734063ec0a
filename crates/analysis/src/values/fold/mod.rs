//! Constant folding: the value of an operation whose operands are all constants.
//!
//! Each function answers as LLVM's folder does with a data layout and no knowledge of library functions, which is how
//! both the cost walk and cloning ask. An answer may be a constant expression. Integers over 128 bits are not folded.

mod address;
mod aggregate;
mod cast;
mod float;
pub(crate) mod integer;
mod intrinsic;
mod load;

pub(crate) use address::constant_offset;
pub use address::gep_offset;
pub use aggregate::select;
pub(crate) use cast::cast;
pub(crate) use cast::cast_source;
pub(crate) use float::{narrowed, widened};
pub use integer::compare_ints;
pub use intrinsic::can_fold_intrinsic;
pub(crate) use intrinsic::intrinsic;
pub(crate) use load::load;
pub use load::load_at;
pub(crate) use load::{final_contents, uniform_contents};
use optsim_ir::{
    BinaryOp, ConstExpr, ConstId, Constant, Flags, FloatPredicate, Inst, IntPredicate, Module, Op, TypeId, Value,
};
use smallvec::SmallVec;

/// How deep folding lets a constant expression grow. Code may recurse on constants.
const MAX_EXPRESSION_DEPTH: usize = 12;

/// The value of an instruction with these operands. A call's first operand is its callee.
pub fn inst(module: &Module, inst: &Inst, operands: &[ConstId]) -> Option<ConstId> {
    match (inst.op, operands) {
        (Op::Binary(op), &[left, right]) => binary(module, op, left, right),
        (Op::FNeg, &[value]) => negate(module, value),
        (Op::Cast(op), &[value]) => cast(module, op, value, inst.ty),
        (Op::ICmp(predicate), &[left, right]) => icmp(module, predicate, left, right),
        (Op::FCmp(predicate), &[left, right]) => fcmp(module, predicate, left, right),
        (Op::GetElementPtr(source), _) => address::gep(module, source, inst.flags, inst.ty, operands),
        (Op::Select, &[condition, if_true, if_false]) => select(module, condition, if_true, if_false),
        (Op::Freeze, &[value]) => is_well_defined(module, value).then_some(value),
        (Op::Load(_), &[pointer]) if !inst.flags.contains(Flags::VOLATILE) => load(module, pointer, inst.ty),
        (Op::ExtractValue, [whole, path @ ..]) => aggregate::extract_value(module, *whole, path),
        (Op::InsertValue, [whole, part, path @ ..]) => aggregate::insert_value(module, *whole, *part, path),
        (Op::ExtractElement, &[vector, index]) => aggregate::extract_element(module, vector, index),
        (Op::InsertElement, &[vector, lane, index]) => aggregate::insert_element(module, vector, lane, index),
        (Op::ShuffleVector, &[left, right, mask]) => aggregate::shuffle(module, left, right, mask, inst.ty),
        (Op::Call(call), [callee, args @ ..]) => {
            let callee = module.as_function((*callee).into())?;
            let called = module.function(callee).intrinsic?;
            let args = args.get(..call.arg_count as usize)?;
            (module.global(callee).value_type == call.signature).then(|| intrinsic(module, called, inst.ty, args))?
        }
        _ => None,
    }
}

/// The value of an instruction, if all of `operands` are constants. They are put in canonical form first.
#[inline]
pub fn inst_of_values(module: &Module, instruction: &Inst, operands: &[Value]) -> Option<ConstId> {
    if operands.is_empty() || !operands.iter().all(|operand| matches!(operand, Value::Const(_))) {
        return None;
    }
    let constants = operands.iter().filter_map(|operand| operand.as_const());
    let constants: SmallVec<_, 8> = constants.map(|constant| canonical(module, constant)).collect();
    inst(module, instruction, &constants)
}

/// A constant expression folded from the inside out, which turns every address into a base and a byte offset.
fn canonical(module: &Module, constant: ConstId) -> ConstId {
    let Constant::Expr(expr) = module.constant(constant) else { return constant };
    if expr.in_range.is_some() {
        return constant;
    }
    let operands: SmallVec<_, 4> = expr.operands.iter().map(|operand| canonical(module, *operand)).collect();
    let operation = Inst { flags: expr.flags, ..Inst::new(expr.op, module.constant_type(constant)) };
    inst(module, &operation, &operands).unwrap_or(constant)
}

/// `left op right`. Flags such as `nsw` play no part.
pub(crate) fn binary(module: &Module, op: BinaryOp, left: ConstId, right: ConstId) -> Option<ConstId> {
    let ty = module.constant_type(left);
    if is_poison(module, left) || is_poison(module, right) {
        return Some(module.poison(ty));
    }
    let folded = lanewise(module, ty, &[left, right], |ty, lanes| match *lanes {
        [left, right] if is_poison(module, left) || is_poison(module, right) => Some(module.poison(ty)),
        [left, right] if op.is_float() => float::binary(module, op, left, right),
        [left, right] => integer::binary(module, op, left, right),
        _ => None,
    });
    folded.or_else(|| {
        let has_expression = matches!(op, BinaryOp::Add | BinaryOp::Sub | BinaryOp::Xor);
        has_expression.then(|| expression(module, Op::Binary(op), Flags::empty(), ty, &[left, right]))?
    })
}

/// `fneg value`.
pub fn negate(module: &Module, value: ConstId) -> Option<ConstId> {
    lanewise(module, module.constant_type(value), &[value], |_, lanes| float::negate(module, lanes[0]))
}

/// `icmp`, of integers or of pointers.
pub(crate) fn icmp(module: &Module, predicate: IntPredicate, left: ConstId, right: ConstId) -> Option<ConstId> {
    let ty = module.shaped_like(module.constant_type(left), TypeId::I1);
    lanewise(module, ty, &[left, right], |ty, lanes| {
        let (left, right) = (lanes[0], lanes[1]);
        let is_equality = matches!(predicate, IntPredicate::Eq | IntPredicate::Ne);
        Some(match (module.constant(left), module.constant(right)) {
            (Constant::Int(left), Constant::Int(right)) => module.bool(compare_ints(predicate, *left, *right)),
            (Constant::Poison, _) | (_, Constant::Poison) => module.poison(ty),
            (Constant::Undef, _) | (_, Constant::Undef) if is_equality || left == right => module.undef(ty),
            (Constant::Undef, _) | (_, Constant::Undef) => module.bool(integer::holds_for_equals(predicate)),
            _ => module.bool(address::compare(module, predicate, left, right)?),
        })
    })
}

/// `fcmp`.
pub(crate) fn fcmp(module: &Module, predicate: FloatPredicate, left: ConstId, right: ConstId) -> Option<ConstId> {
    let ty = module.shaped_like(module.constant_type(left), TypeId::I1);
    lanewise(module, ty, &[left, right], |_, lanes| float::compare(module, predicate, lanes[0], lanes[1]))
}

/// Applies `scalar` to the operands, or to each of their lanes if `ty` is a vector. It is told the type to produce.
fn lanewise(
    module: &Module,
    ty: TypeId,
    operands: &[ConstId],
    scalar: impl Fn(TypeId, &[ConstId]) -> Option<ConstId>,
) -> Option<ConstId> {
    if !module.is_vector(ty) {
        return scalar(ty, operands);
    }
    let lane_type = module.scalar_type(ty);
    let fold_lane = |pick: &dyn Fn(ConstId) -> Option<ConstId>| {
        let lane_of = |operand: &ConstId| {
            if module.is_vector(module.constant_type(*operand)) { pick(*operand) } else { Some(*operand) }
        };
        scalar(lane_type, &operands.iter().map(lane_of).collect::<Option<SmallVec<_, 4>>>()?)
    };
    if let Some(lane) = fold_lane(&|operand| uniform_lane(module, operand)) {
        return Some(module.splat(ty, lane));
    }
    let lanes = (0..aggregate::small_count(module, ty)?).map(|at| fold_lane(&|operand| module.element(operand, at)));
    Some(module.aggregate(ty, &lanes.collect::<Option<Vec<_>>>()?))
}

/// What every lane of a vector holds, if they are all alike.
pub(crate) fn uniform_lane(module: &Module, vector: ConstId) -> Option<ConstId> {
    let lane_type = module.scalar_type(module.constant_type(vector));
    match module.constant(vector) {
        Constant::Splat(lane) => Some(*lane),
        Constant::Zero => Some(module.zero(lane_type)),
        Constant::Undef => Some(module.undef(lane_type)),
        Constant::Poison => Some(module.poison(lane_type)),
        _ => None,
    }
}

/// The operation left as a constant expression, unless that would nest too deep.
fn expression(module: &Module, op: Op, flags: Flags, ty: TypeId, operands: &[ConstId]) -> Option<ConstId> {
    fn fits(module: &Module, constant: ConstId, room: usize) -> bool {
        let Constant::Expr(expr) = module.constant(constant) else { return true };
        room > 0 && expr.operands.iter().all(|operand| fits(module, *operand, room - 1))
    }
    operands.iter().all(|operand| fits(module, *operand, MAX_EXPRESSION_DEPTH)).then(|| {
        let expr = ConstExpr { op, flags, operands: operands.into(), in_range: None };
        module.intern_constant(ty, Constant::Expr(Box::new(expr)))
    })
}

pub(crate) fn is_poison(module: &Module, constant: ConstId) -> bool {
    matches!(module.constant(constant), Constant::Poison)
}

/// Whether it is `undef` or `poison`.
pub(crate) fn is_undefined(module: &Module, constant: ConstId) -> bool {
    matches!(module.constant(constant), Constant::Undef | Constant::Poison)
}

/// Whether no part of it can be `undef` or `poison`.
pub(crate) fn is_well_defined(module: &Module, constant: ConstId) -> bool {
    match module.constant(constant) {
        Constant::Undef | Constant::Poison => false,
        Constant::Expr(expr) if !expr.flags.is_empty() => false,
        other => other.operands().iter().all(|part| is_well_defined(module, *part)),
    }
}
