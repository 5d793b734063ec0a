//! Floating-point arithmetic and comparisons. Signed zeros and NaNs leave few identities without fast-math flags.

use optsim_ir::BinaryOp::{self, *};
use optsim_ir::{Flags, FloatPredicate, Intrinsic, Op, TypeId, Value};
use rustc_apfloat::Float;
use rustc_apfloat::ieee::Quad;

use super::Simplifier;
use crate::fold;
use crate::values::facts::Kinds;

impl Simplifier<'_> {
    /// `x`, for `fneg x`.
    pub(super) fn negated_float(self, value: Value) -> Option<Value> {
        self.definition(value).filter(|(op, _)| *op == Op::FNeg).map(|(_, operands)| operands[0])
    }

    pub(super) fn float_binary(self, op: BinaryOp, flags: Flags, left: Value, right: Value) -> Option<Value> {
        for operand in [left, right] {
            let is_nan = self.float(operand).is_some_and(Quad::is_nan);
            if (is_nan || self.is_undefined(operand)) && flags.contains(Flags::NNAN) {
                return Some(self.poison_like(left));
            } else if is_nan {
                return Some(operand);
            } else if self.is_undefined(operand) {
                return fold::narrowed(self.module, self.type_of(left), Quad::NAN).map(Value::Const);
            }
        }
        let right_is = |test: fn(Quad) -> bool| self.float(right).is_some_and(test);
        let is_one = |value: Quad| value == Quad::from_u128(1).value;
        let ignores_sign = || flags.contains(Flags::NSZ) || self.kinds(left).never(Kinds::MINUS_ZERO);
        let is_tame = flags.contains(Flags::NNAN | Flags::NSZ);
        match op {
            FAdd | FSub if right_is(Quad::is_zero) && ignores_sign() => Some(left),
            FAdd if right_is(Quad::is_neg_zero) => Some(left),
            FSub if right_is(Quad::is_pos_zero) => Some(left),
            FSub if self.float(left).is_some_and(Quad::is_neg_zero) => self.negated_float(right),
            FSub if left == right && flags.contains(Flags::NNAN) => Some(self.zero_like(left)),
            FMul | FDiv if right_is(is_one) => Some(left),
            FMul if right_is(Quad::is_zero) && is_tame => Some(self.zero_like(left)),
            FMul if right_is(Quad::is_zero)
                && self.kinds(left).never(Kinds::NAN | Kinds::INFINITE | Kinds::NEGATIVE) =>
            {
                Some(right)
            }
            FDiv if self.float(left).is_some_and(Quad::is_zero) && is_tame => Some(self.zero_like(left)),
            _ => None,
        }
    }

    /// `and` or `or` of a test for NaN and a comparison of the same number, which includes such a test.
    pub(super) fn of_nan_test(self, op: BinaryOp, decisive: Value, test: Value, comparison: Value) -> Option<Value> {
        use FloatPredicate::{False, Ord, True, Uno};
        let (Op::FCmp(kind @ (Ord | Uno)), &[tested, zero]) = self.definition(test)? else { return None };
        let (Op::FCmp(predicate), compared) = self.definition(comparison)? else { return None };
        let is_tested =
            |value: &Value| *value == tested || self.intrinsic(*value) == Some((Intrinsic::Fabs, &[tested]));
        let nan_decides = !matches!(predicate, False | True) && (predicate >= Uno) == (op == Or);
        (nan_decides && self.float(zero)?.is_zero() && compared.iter().any(is_tested))
            .then_some(if (kind == Uno) == (op == Or) { comparison } else { decisive })
    }

    pub(super) fn fcmp(self, predicate: FloatPredicate, flags: Flags, left: Value, right: Value) -> Option<Value> {
        use FloatPredicate::{Oeq, Ogt, Olt, Ord, Uno};
        let ty = self.module.shaped_like(self.type_of(left), TypeId::I1);
        if self.is_poison(left) || self.is_poison(right) {
            return Some(self.module.poison(ty).into());
        }
        // The predicate is a set of outcomes. It is settled if it has all of those that are possible, or none.
        let [equal, greater, less, unordered] = [Oeq, Ogt, Olt, Uno].map(|outcome| outcome as u8);
        let mut possible = if left == right { equal | unordered } else { equal | greater | less | unordered };
        let has_no_nan = flags.contains(Flags::NNAN) || (self.kinds(left) | self.kinds(right)).never(Kinds::NAN);
        if has_no_nan && (left != right || matches!(predicate, Ord | Uno)) {
            possible &= !unordered;
        }
        for (value, bound, below, above) in [(left, right, less, greater), (right, left, greater, less)] {
            let never = |kinds| self.kinds(value).never(kinds);
            possible &= match self.float(bound) {
                _ if self.is_undefined(bound) => unordered,
                Some(bound) if bound.is_nan() => unordered,
                Some(bound) if bound < Quad::ZERO && never(Kinds::BELOW_ZERO) => above | unordered,
                Some(bound) if bound.is_zero() && never(Kinds::BELOW_ZERO) => !below,
                Some(bound) if bound.is_infinite() => {
                    let beyond = if bound.is_negative() { below } else { above };
                    !if never(Kinds::INFINITE) { beyond | equal } else { beyond }
                }
                _ => possible,
            };
        }
        let accepted = predicate as u8 & possible;
        let on_entry = || {
            let (condition, outcome) = self.entry_condition(self.block?).filter(|_| ty == TypeId::I1)?;
            self.implies_fcmp(condition, outcome, predicate, left, right)
        };
        let outcome = (accepted == 0 || accepted == possible).then_some(accepted != 0).or_else(on_entry)?;
        fold::integer::of_type(self.module, ty, outcome.into()).map(Value::Const)
    }
}
