//! Taking apart and putting together structs, arrays and vectors.

use optsim_ir::{ConstId, Constant, Module, TypeId};

use super::{is_poison, is_undefined, is_well_defined, lanewise, uniform_lane};

/// `zeroinitializer` can stand for billions of elements, which are not worth spelling out.
const MAX_ELEMENTS: u64 = 1 << 16;

/// The number of elements of a type, if it is small enough to list them.
pub(super) fn small_count(module: &Module, ty: TypeId) -> Option<u64> {
    module.element_count(ty).filter(|count| *count <= MAX_ELEMENTS)
}

/// `select condition, if_true, if_false`.
pub fn select(module: &Module, condition: ConstId, if_true: ConstId, if_false: ConstId) -> Option<ConstId> {
    let ty = module.constant_type(if_true);
    if module.is_vector(module.constant_type(condition)) {
        let operands = [condition, if_true, if_false];
        return lanewise(module, ty, &operands, |_, lanes| select(module, lanes[0], lanes[1], lanes[2]));
    }
    let gives_way =
        |arm, other| is_poison(module, arm) || (is_undefined(module, arm) && is_well_defined(module, other));
    match module.constant(condition) {
        Constant::Int(value) => Some(if value.unsigned() == 1 { if_true } else { if_false }),
        Constant::Poison => Some(module.poison(ty)),
        Constant::Undef => Some(if is_undefined(module, if_true) { if_true } else { if_false }),
        _ if if_true == if_false || gives_way(if_false, if_true) => Some(if_true),
        _ => gives_way(if_true, if_false).then_some(if_false),
    }
}

pub(super) fn extract_value(module: &Module, whole: ConstId, path: &[ConstId]) -> Option<ConstId> {
    path.iter().try_fold(whole, |whole, index| module.element(whole, module.as_u64(*index)?))
}

pub(super) fn insert_value(module: &Module, whole: ConstId, part: ConstId, path: &[ConstId]) -> Option<ConstId> {
    let Some((index, rest)) = path.split_first() else { return Some(part) };
    let index = module.as_u64(*index)?;
    with_element(module, whole, index, insert_value(module, module.element(whole, index)?, part, rest)?)
}

fn with_element(module: &Module, whole: ConstId, index: u64, element: ConstId) -> Option<ConstId> {
    let ty = module.constant_type(whole);
    let elements =
        (0..small_count(module, ty)?).map(|at| if at == index { Some(element) } else { module.element(whole, at) });
    Some(module.aggregate(ty, &elements.collect::<Option<Vec<_>>>()?))
}

/// Whether `index` names no lane of `vector`.
fn is_out_of_range(module: &Module, vector: ConstId, index: ConstId) -> bool {
    let count = module.element_count(module.constant_type(vector));
    is_undefined(module, index) || count.zip(module.as_u64(index)).is_some_and(|(count, index)| index >= count)
}

pub(super) fn extract_element(module: &Module, vector: ConstId, index: ConstId) -> Option<ConstId> {
    if is_out_of_range(module, vector, index) {
        return Some(module.poison(module.scalar_type(module.constant_type(vector))));
    }
    uniform_lane(module, vector).or_else(|| module.element(vector, module.as_u64(index)?))
}

pub(super) fn insert_element(module: &Module, vector: ConstId, lane: ConstId, index: ConstId) -> Option<ConstId> {
    if is_out_of_range(module, vector, index) {
        return Some(module.poison(module.constant_type(vector)));
    }
    with_element(module, vector, module.as_u64(index)?, lane)
}

pub(super) fn shuffle(module: &Module, left: ConstId, right: ConstId, mask: ConstId, ty: TypeId) -> Option<ConstId> {
    let width = module.element_count(module.constant_type(left))?;
    lanewise(module, ty, &[mask], |lane_type, picks| match module.as_u64(picks[0]) {
        Some(pick) if pick < width => module.element(left, pick),
        Some(pick) => module.element(right, pick - width),
        None => Some(module.poison(lane_type)),
    })
}
