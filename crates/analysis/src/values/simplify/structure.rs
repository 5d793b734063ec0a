//! Casts, addresses, loads, and the parts of aggregates and vectors.

use std::iter::successors;

use optsim_ir::{BinaryOp, CastOp, Intrinsic, Op, TypeId, Value};

use super::Simplifier;
use crate::fold;

/// How many insertions are searched for an element. Each extraction from a long chain would search all of it.
const MAX_INSERTIONS: usize = 1024;

impl Simplifier<'_> {
    pub(super) fn cast(self, op: CastOp, value: Value, ty: TypeId) -> Option<Value> {
        use CastOp::*;
        if let Value::Const(constant) = value {
            return fold::cast(self.module, op, constant, ty).map(Value::Const);
        }
        let unchanged = (op == BitCast && self.type_of(value) == ty).then_some(value);
        match self.definition(value) {
            Some((Op::Cast(first), &[source])) if self.type_of(source) == ty => {
                let cancels = match (first, op) {
                    (ZExt | SExt, Trunc) | (FpExt, FpTrunc) | (BitCast, BitCast) | (AddrSpaceCast, AddrSpaceCast) => {
                        true
                    }
                    (PtrToInt, IntToPtr) | (IntToPtr, PtrToInt | PtrToAddr) => self.width(source) <= self.width(value),
                    _ => false,
                };
                cancels.then_some(source).or(unchanged)
            }
            Some((Op::GetElementPtr(TypeId::I8), &[base, offset])) if op == PtrToInt && self.type_of(offset) == ty => {
                self.address_reached(base, offset)
            }
            _ => unchanged,
        }
    }

    /// `target`, where `offset` is `target - ptrtoint base`.
    fn address_reached(self, base: Value, offset: Value) -> Option<Value> {
        let difference = self.binary(BinaryOp::Sub, offset).filter(|_| self.width(offset) == self.width(base))?;
        (self.cast_source(CastOp::PtrToInt, difference.right) == Some(base)).then_some(difference.left)
    }

    pub(super) fn address(self, source: TypeId, base: Value, indices: &[Value], ty: TypeId) -> Option<Value> {
        let keeps_type = self.type_of(base) == ty;
        if keeps_type && indices.iter().all(|index| self.is_zero(*index)) {
            return Some(base);
        } else if self.is_poison(base) || indices.iter().any(|index| self.is_poison(*index)) {
            return Some(self.module.poison(ty).into());
        } else if self.is_undefined(base) {
            return Some(self.module.undef(ty).into());
        }
        let &[index] = indices else { return None };
        let stride = u128::from(self.module.layout(source).ok().filter(|it| keeps_type && !it.scalable)?.alloc_size());
        // An index that counts the elements from the base to another pointer leads to that pointer.
        let bytes = match stride {
            0 => return Some(base),
            1 => index,
            _ if let Some((bytes, by)) = self.with_number(BinaryOp::AShr, index) => {
                (stride.is_power_of_two() && u128::from(stride.ilog2()) == by.unsigned()).then_some(bytes)?
            }
            _ => self.with_number(BinaryOp::SDiv, index).filter(|(_, by)| by.unsigned() == stride)?.0,
        };
        let target = self.cast_source(CastOp::PtrToInt, self.address_reached(base, bytes)?)?;
        (self.type_of(target) == ty && self.underlying_object(target) == self.underlying_object(base)).then_some(target)
    }

    pub(super) fn load(self, pointer: Value, ty: TypeId) -> Option<Value> {
        let contents = fold::final_contents(self.module, self.underlying_object(pointer).as_const()?)?;
        let at_known_offset = || {
            let (base, offset) = self.base_and_offset(pointer, false);
            fold::load_at(self.module, base.as_const()?, offset, ty)
        };
        fold::uniform_contents(self.module, contents, ty).or_else(at_known_offset).map(Value::Const)
    }

    /// The operands of the insertions of one kind that built a value, the last first.
    fn insertions(&self, op: Op, value: Value) -> impl Iterator<Item = &[Value]> {
        let insertion =
            move |value| self.definition(value).filter(|(found, _)| *found == op).map(|(_, operands)| operands);
        successors(insertion(value), move |operands| insertion(operands[0])).take(MAX_INSERTIONS)
    }

    /// The part of `whole` at `path`, if an `insertvalue` put it there or `whole` is a checked product with one.
    pub fn extract_value(self, whole: Value, path: &[Value]) -> Option<Value> {
        if let Some((Intrinsic::UmulWithOverflow, &[a, b])) = self.intrinsic(whole) {
            let product = if self.is_one(a) { b } else { self.is_one(b).then_some(a)? };
            let no_overflow = self.module.zero(self.module.element_type(self.type_of(whole), 1)?);
            return Some(if self.is_zero(path[0]) { product } else { no_overflow.into() });
        }
        let overlaps = |operands: &&[Value]| operands[2..].iter().zip(path).all(|(a, b)| a == b);
        let insertion = self.insertions(Op::InsertValue, whole).find(overlaps)?;
        (insertion[2..].len() == path.len()).then_some(insertion[1])
    }

    pub(super) fn insert_value(self, whole: Value, part: Value, path: &[Value]) -> Option<Value> {
        let gives_way =
            |hole, filler| self.is_poison(hole) || (self.is_undefined(hole) && self.is_well_defined(filler));
        if gives_way(part, whole) {
            return Some(whole);
        }
        let (Op::ExtractValue, [origin, taken_from @ ..]) = self.definition(part)? else { return None };
        let is_put_back = taken_from == path && self.type_of(*origin) == self.type_of(whole);
        (is_put_back && (*origin == whole || gives_way(whole, *origin))).then_some(*origin)
    }

    pub(super) fn extract_element(self, vector: Value, index: Value) -> Option<Value> {
        let lane = self.int(index).map(|index| index.unsigned());
        let mut rest = vector;
        for insertion in self.insertions(Op::InsertElement, vector) {
            if insertion[2] == index || self.int(insertion[2])?.unsigned() == lane? {
                return Some(insertion[1]);
            }
            rest = insertion[0];
        }
        self.module.element(rest.as_const()?, lane?.try_into().ok()?).map(Value::Const)
    }

    pub(super) fn insert_element(self, vector: Value, lane: Value, index: Value) -> Option<Value> {
        let is_put_back = self.definition(lane) == Some((Op::ExtractElement, &[vector, index]));
        (self.is_poison(lane) || is_put_back).then_some(vector)
    }
}
