//! Constant addresses: offsets from globals, and what can be said when two are compared.

use optsim_ir::{
    CastOp, ConstExpr, ConstId, Constant, Flags, Global, GlobalKind, Int, IntPredicate, Linkage, Module, Op, TypeId,
    UnnamedAddr,
};

use super::cast::{cast, cast_source, numeric_address};
use super::{compare_ints, expression, integer, is_poison, is_undefined};

/// The bytes that a `getelementptr` over `source` adds, if every index is known. It wraps at 64 bits.
pub fn gep_offset(module: &Module, source: TypeId, indices: impl IntoIterator<Item = Option<Int>>) -> Option<i64> {
    let (mut offset, mut within) = (0i64, None);
    for index in indices {
        let index = index?.signed() as i64;
        let element = within.map_or(Some(source), |outer| module.element_type(outer, index as u64))?;
        let step = match within.filter(|outer| module.struct_body(*outer).is_some()) {
            _ if index == 0 => 0,
            Some(outer) => module.layout(outer).ok().filter(|it| !it.scalable)?.field_offsets[index as usize] as i64,
            None => index.wrapping_mul(module.layout(element).ok().filter(|it| !it.scalable)?.alloc_size() as i64),
        };
        (offset, within) = (offset.wrapping_add(step), Some(element));
    }
    Some(offset)
}

/// A constant `getelementptr` as its expression and the bytes that it adds.
fn as_step(module: &Module, pointer: ConstId) -> Option<(&ConstExpr, i64)> {
    let Constant::Expr(expr) = module.constant(pointer) else { return None };
    let Op::GetElementPtr(source) = expr.op else { return None };
    Some((expr, gep_offset(module, source, expr.operands[1..].iter().map(|index| module.as_int(*index)))?))
}

/// A constant pointer as a base and the bytes beyond it.
pub(crate) fn constant_offset(module: &Module, mut pointer: ConstId) -> (ConstId, i64) {
    let mut offset = 0i64;
    while let Some((expr, step)) = as_step(module, pointer) {
        (pointer, offset) = (expr.operands[0], offset.wrapping_add(step));
    }
    (pointer, offset)
}

/// A `getelementptr`, as one step in bytes from its base where the indices are numbers.
pub(super) fn gep(module: &Module, source: TypeId, flags: Flags, ty: TypeId, operands: &[ConstId]) -> Option<ConstId> {
    let (&base, indices) = operands.split_first()?;
    if indices.iter().any(|index| is_poison(module, *index)) {
        return Some(module.poison(ty));
    } else if is_undefined(module, base) {
        return Some(if is_poison(module, base) { module.poison(ty) } else { module.undef(ty) });
    }
    let Some((space, offset)) =
        module.address_space(ty).zip(gep_offset(module, source, indices.iter().map(|index| module.as_int(*index))))
    else {
        let stays = indices.iter().all(|index| module.is_zero(*index) || is_undefined(module, *index));
        let unchanged = (stays && module.constant_type(base) == ty).then_some(base);
        return unchanged.or_else(|| expression(module, Op::GetElementPtr(source), flags, ty, operands));
    };

    let (mut base, mut offset, mut flags, mut in_range) = (base, offset, flags, None);
    while let Some((inner, step)) = as_step(module, base) {
        let shifted = |(start, end): (i64, i64)| (start.wrapping_sub(offset), end.wrapping_sub(offset));
        in_range = in_range.or(inner.in_range.map(shifted));
        (base, offset, flags) = (inner.operands[0], offset.wrapping_add(step), flags & inner.flags);
        if !flags.contains(Flags::INBOUNDS) {
            flags -= Flags::NUSW;
        }
    }
    let index_type = module.int_type(module.data_layout().index_bits(space));
    if let Some(start) = numeric_address(module, base) {
        let address = integer::of_type(module, index_type, start.unsigned().wrapping_add(offset as u128))?;
        return cast(module, CastOp::IntToPtr, address, ty);
    }
    if offset == 0 && in_range.is_none() {
        return Some(base);
    }
    if u64::try_from(offset).is_ok_and(|offset| Some(offset) <= variable_size(module, base)) {
        flags |= Flags::INBOUNDS;
    }
    if flags.contains(Flags::NUSW) && offset >= 0 {
        flags |= Flags::NUW;
    }
    let operands = [base, integer::of_type(module, index_type, offset as u128)?].into();
    let expr = ConstExpr { op: Op::GetElementPtr(TypeId::I8), flags, operands, in_range };
    Some(module.intern_constant(ty, Constant::Expr(Box::new(expr))))
}

fn global_at(module: &Module, pointer: ConstId) -> Option<&Global> {
    module.as_global(pointer).map(|id| module.global(id))
}

/// The size of the variable that `pointer` is the address of, if it is sure to exist.
fn variable_size(module: &Module, pointer: ConstId) -> Option<u64> {
    let global =
        global_at(module, pointer).filter(|it| it.as_variable().is_some() && it.linkage != Linkage::ExternWeak);
    Some(module.layout(global?.value_type).ok()?.store_size())
}

/// `ptrtoint left - ptrtoint right`, where both point into one global.
pub(super) fn distance(module: &Module, left: ConstId, right: ConstId) -> Option<i64> {
    let place = |number| Some(constant_offset(module, cast_source(module, CastOp::PtrToInt, number)?));
    let ((left_base, left_offset), (right_base, right_offset)) = (place(left)?, place(right)?);
    (left_base == right_base).then(|| left_offset.wrapping_sub(right_offset))
}

/// `ptrtoint pointer & wanted`, where a global's alignment settles those bits.
pub(super) fn low_bits(module: &Module, number: ConstId, wanted: u128) -> Option<u128> {
    let (base, offset) = constant_offset(module, cast_source(module, CastOp::PtrToInt, number)?);
    let align = global_at(module, base).filter(|global| global.as_variable().is_some())?.align?;
    (wanted < align.bytes().into()).then_some(offset as u128 & wanted)
}

/// The outcome of comparing two constants that are not both plain numbers.
pub(super) fn compare(module: &Module, predicate: IntPredicate, left: ConstId, right: ConstId) -> Option<bool> {
    if left == right {
        return Some(integer::holds_for_equals(predicate));
    }
    if module.is_zero(left) {
        return compare(module, integer::swapped(predicate), right, left);
    }
    if let Some(pointer) = cast_source(module, CastOp::PtrToInt, left) {
        let null = module.is_zero(right).then(|| module.zero(module.constant_type(pointer)));
        let other = null.or_else(|| cast_source(module, CastOp::PtrToInt, right))?;
        let bits = |constant| module.layout(module.constant_type(constant)).ok().map(|layout| layout.bits);
        return (bits(left) == bits(pointer)).then(|| compare(module, predicate, pointer, other))?;
    }
    if let Some((left, right)) = numeric_address(module, left).zip(numeric_address(module, right)) {
        return Some(compare_ints(predicate, left, right));
    }
    if integer::is_signed(predicate) {
        return None;
    }

    let is_equality = matches!(predicate, IntPredicate::Eq | IntPredicate::Ne);
    let in_bounds = |pointer| as_step(module, pointer).is_none_or(|(expr, _)| expr.flags.contains(Flags::INBOUNDS));
    let ordered = |a: i64, b: i64| {
        let biased = |offset: i64| Int::new(64, (offset as u64 ^ 1 << 63).into());
        compare_ints(predicate, biased(a), biased(b))
    };
    let ((left_base, left_offset), (right_base, right_offset)) =
        (constant_offset(module, left), constant_offset(module, right));
    if module.is_zero(right) {
        let is_trivial = matches!(predicate, IntPredicate::Uge | IntPredicate::Ult);
        (is_trivial || (in_bounds(left) && is_never_null(module, left_base))).then(|| ordered(1, 0))
    } else if left_base == right_base {
        (is_equality || (in_bounds(left) && in_bounds(right))).then(|| ordered(left_offset, right_offset))
    } else {
        let apart = has_own_address(module, left) && has_own_address(module, right);
        (is_equality && apart).then(|| ordered(1, 0))
    }
}

fn is_never_null(module: &Module, pointer: ConstId) -> bool {
    matches!(module.constant(pointer), Constant::BlockAddress(..))
        || global_at(module, pointer).is_some_and(|global| {
            global.linkage != Linkage::ExternWeak
                && global.address_space == 0
                && !matches!(global.kind, GlobalKind::Alias(_))
        })
}

/// Whether no other global can lie at the same address.
fn has_own_address(module: &Module, pointer: ConstId) -> bool {
    global_at(module, pointer).is_some_and(|global| {
        let takes_room = match global.kind {
            GlobalKind::Variable(_) => variable_size(module, pointer) > Some(0),
            GlobalKind::Alias(_) => false,
            GlobalKind::Function(_) | GlobalKind::IFunc(_) => true,
        };
        takes_room && !global.linkage.is_interposable() && global.unnamed_addr != Some(UnnamedAddr::Global)
    })
}
