//! Comparisons of pointers.

use optsim_ir::{AttrKind, CastOp, Int, IntPredicate, Op, UnnamedAddr, Value, Visibility};

use super::Simplifier;
use crate::fold::compare_ints;
use crate::fold::integer::is_signed;
use crate::values::facts::Comparison;

impl Simplifier<'_> {
    pub(super) fn outcome_of_pointers(self, comparison: Comparison) -> Option<bool> {
        let pointer = |value| {
            let source =
                self.cast_source(CastOp::PtrToInt, value).filter(|source| self.width(*source) == self.width(value));
            Some(source.unwrap_or(value)).filter(|pointer| self.module.address_space(self.type_of(*pointer)).is_some())
        };
        let (left, right) = (pointer(comparison.left)?, pointer(comparison.right)?);
        if is_signed(comparison.predicate) || self.type_of(left) != self.type_of(right) {
            return None;
        }
        let [(left, left_offset), (right, right_offset)] =
            [left, right].map(|pointer| self.base_and_offset(pointer, !comparison.is_equality()));
        if left == right {
            // Addresses within one object never wrap, but offsets from a base inside it may be negative.
            let width = self.width(left)?;
            let signed =
                IntPredicate::ALL[comparison.predicate as usize + if comparison.is_equality() { 0 } else { 4 }];
            return Some(compare_ints(
                signed,
                Int::new(width, left_offset as u128),
                Int::new(width, right_offset as u128),
            ));
        }
        let are_apart = || {
            self.lie_in_separate_storage(left, right, left_offset.wrapping_sub(right_offset))
                || self.is_heap_against_other(left, right)
                || self.is_heap_against_other(right, left)
        };
        (comparison.is_equality() && are_apart()).then_some(comparison.predicate == IntPredicate::Ne)
    }

    /// Whether two objects can't overlap, and pointers into them that are `distance` apart can't meet at their ends.
    fn lie_in_separate_storage(self, left: Value, right: Value, distance: i64) -> bool {
        let is_on_stack = |object| {
            matches!(self.definition(object), Some((Op::Alloca { .. }, _)))
                || self.attribute(object, AttrKind::ByVal).is_some()
        };
        let sizes = self.object_size(left).zip(self.object_size(right)).filter(|(left, right)| *left > 0 && *right > 0);
        (is_on_stack(left) || is_on_stack(right))
            && sizes.is_some_and(|(left, right)| distance.unsigned_abs() < if distance >= 0 { left } else { right })
    }

    /// Whether `heap` points into a fresh allocation, and `other` into storage that no allocation can return.
    fn is_heap_against_other(self, heap: Value, other: Value) -> bool {
        let is_never_allocated = |object: Value| match object {
            Value::Inst(inst) => self.is_static_alloca(inst),
            Value::Const(constant) => {
                self.module.as_global(constant).map(|id| self.module.global(id)).is_some_and(|global| {
                    let is_own = global.linkage.is_local()
                        || global.visibility != Visibility::Default
                        || global.unnamed_addr == Some(UnnamedAddr::Global);
                    is_own && global.thread_local.is_none()
                })
            }
            _ => self.attribute(object, AttrKind::ByVal).is_some(),
        };
        self.underlying_objects(heap).is_some_and(|objects| objects.into_iter().all(|it| self.is_fresh_allocation(it)))
            && self.underlying_objects(other).is_some_and(|objects| objects.into_iter().all(is_never_allocated))
    }
}
