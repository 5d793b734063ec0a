//! Sums, products, quotients and shifts. The operands are not poison, and a constant one stands right if it can.

use optsim_ir::BinaryOp::{self, *};
use optsim_ir::{CastOp, Flags, IntPredicate, Value};

use super::Simplifier;
use crate::fold::integer::{mask, sign_bit};
use crate::values::facts::Binary;

impl Simplifier<'_> {
    pub(super) fn add(self, flags: Flags, left: Value, right: Value) -> Option<Value> {
        if self.is_undefined(right) || (flags.contains(Flags::NUW) && self.is_all_ones(right)) {
            return Some(right);
        } else if self.is_zero(right) {
            return Some(left);
        } else if self.are_opposites(left, right) {
            return Some(self.zero_like(left));
        }
        for (a, b) in [(left, right), (right, left)] {
            if let Some(difference) = self.binary(Sub, a).filter(|difference| difference.right == b) {
                return Some(difference.left);
            } else if self.complement_of(a) == Some(b) {
                return self.all_ones_like(a);
            }
        }
        let as_xor = || self.is_bool(left).then(|| self.try_binary(Xor, left, right))?;
        as_xor().or_else(|| self.regrouped(Add, left, right))
    }

    /// Whether one is the other negated.
    fn are_opposites(self, a: Value, b: Value) -> bool {
        let differences = self.binary(Sub, a).zip(self.binary(Sub, b));
        self.negation_of(a) == Some(b)
            || self.negation_of(b) == Some(a)
            || differences.is_some_and(|(a, b)| a.left == b.right && a.right == b.left)
    }

    pub(super) fn subtract(self, flags: Flags, left: Value, right: Value) -> Option<Value> {
        if self.is_undefined(left) || self.is_zero(right) {
            return Some(left);
        } else if self.is_undefined(right) {
            return Some(right);
        } else if left == right || (self.is_zero(left) && flags.contains(Flags::NUW)) {
            return Some(self.zero_like(left));
        } else if self.is_zero(left) && self.bits(right).is_some_and(|bits| bits.most() == sign_bit(bits.width)) {
            return Some(if flags.contains(Flags::NSW) { left } else { right });
        }
        let either_term = |sum: Binary| [(sum.left, sum.right), (sum.right, sum.left)].into_iter();
        let from_sum = || {
            either_term(self.binary(Add, left)?)
                .find_map(|(kept, term)| self.try_binary(Add, kept, self.try_binary(Sub, term, right)?))
        };
        let less_sum = || {
            either_term(self.binary(Add, right)?)
                .find_map(|(first, second)| self.try_binary(Sub, self.try_binary(Sub, left, first)?, second))
        };
        let less_difference = || {
            let difference = self.binary(Sub, right)?;
            self.try_binary(Add, self.try_binary(Sub, left, difference.left)?, difference.right)
        };
        let sources = |op| {
            let sources = self.cast_source(op, left).zip(self.cast_source(op, right));
            sources.filter(|(a, b)| self.type_of(*a) == self.type_of(*b))
        };
        let of_truncated = || {
            let (a, b) = sources(CastOp::Trunc)?;
            self.cast(CastOp::Trunc, self.try_binary(Sub, a, b)?, self.type_of(left))
        };
        let of_pointers = || {
            let (a, b) = sources(CastOp::PtrToInt).or_else(|| sources(CastOp::PtrToAddr))?;
            let ((base, from), (other_base, to)) = (self.base_and_offset(b, false), self.base_and_offset(a, false));
            (base == other_base).then(|| self.number_like(left, to.wrapping_sub(from) as u128))?
        };
        from_sum()
            .or_else(less_sum)
            .or_else(less_difference)
            .or_else(of_truncated)
            .or_else(of_pointers)
            .or_else(|| self.is_bool(left).then(|| self.try_binary(Xor, left, right))?)
            .or_else(|| self.are_equal_on_entry(left, right).then(|| self.zero_like(left)))
    }

    pub(super) fn multiply(self, flags: Flags, left: Value, right: Value) -> Option<Value> {
        if self.is_undefined(right) || self.is_zero(right) {
            return Some(self.zero_like(left));
        } else if self.is_one(right) {
            return Some(left);
        } else if self.is_bool(left) {
            return if flags.contains(Flags::NSW) {
                Some(self.zero_like(left))
            } else {
                self.try_binary(And, left, right)
            };
        }
        let undoes_division = |(quotient, divisor)| {
            let division =
                self.any_binary(quotient).filter(|it| matches!(it.op, UDiv | SDiv) && it.has(Flags::EXACT))?;
            (division.right == divisor).then_some(division.left)
        };
        ([(left, right), (right, left)].into_iter().find_map(undoes_division))
            .or_else(|| self.regrouped(Mul, left, right))
            .or_else(|| self.distributed(Mul, Add, left, right))
            .or_else(|| self.through_merge(Mul, left, right))
    }

    /// A quotient or a remainder.
    pub(super) fn divide(self, op: BinaryOp, flags: Flags, left: Value, right: Value) -> Option<Value> {
        let (is_signed, is_quotient) = (matches!(op, SDiv | SRem), matches!(op, UDiv | SDiv));
        let zero = self.zero_like(left);
        let pick = |quotient: Value, remainder: Value| Some(if is_quotient { quotient } else { remainder });
        let divisor = self.bits(right)?;
        if self.is_undefined(right) || divisor.most() == 0 {
            return Some(self.poison_like(left));
        } else if self.is_undefined(left) || self.is_zero(left) {
            return Some(zero);
        } else if left == right {
            return pick(self.number_like(left, 1)?, zero);
        } else if divisor.most() == 1 {
            return pick(left, zero);
        } else if op == SRem && (self.is_all_sign_bits(right) || self.are_opposites(left, right)) {
            return Some(zero);
        }

        let no_wrap = if is_signed { Flags::NSW } else { Flags::NUW };
        let product = self.binary(Mul, left).filter(|product| product.has(no_wrap));
        if let Some(factor) = product.and_then(|product| product.beside(right)) {
            return pick(factor, zero);
        } else if self.is_smaller(left, right, is_signed) {
            return pick(zero, left);
        } else if self.are_equal_on_entry(left, right) {
            return pick(self.number_like(left, 1)?, zero);
        } else if !is_quotient && self.binary(op, left).is_some_and(|inner| inner.right == right) {
            return Some(left);
        }
        let is_multiple = || Some(self.int(product?.right)?.unsigned().is_multiple_of(self.int(right)?.unsigned()));
        let cannot_be_exact = || Some(self.bits(left)?.ones & mask(self.int(right)?.unsigned().trailing_zeros()) != 0);
        if op == URem && is_multiple() == Some(true) {
            Some(zero)
        } else if flags.contains(Flags::EXACT) && cannot_be_exact() == Some(true) {
            Some(self.poison_like(left))
        } else {
            self.through_merge(op, left, right)
        }
    }

    /// Whether the dividend's magnitude is less than the divisor's.
    fn is_smaller(self, dividend: Value, divisor: Value, is_signed: bool) -> bool {
        let holds = |predicate, bound| self.try_outcome(predicate, dividend, bound) == Some(true);
        if !is_signed {
            let by_bits =
                self.int(divisor).zip(self.bits(dividend)).is_some_and(|(by, bits)| bits.most() < by.unsigned());
            return by_bits || holds(IntPredicate::Ult, divisor);
        }
        let magnitude = self.int(divisor).filter(|it| it.unsigned() != sign_bit(it.bits())).map(|it| it.signed().abs());
        let bounds =
            magnitude.and_then(|it| self.number_like(divisor, -it as u128).zip(self.number_like(divisor, it as u128)));
        bounds.is_some_and(|(low, high)| holds(IntPredicate::Sgt, low) && holds(IntPredicate::Slt, high))
    }

    pub(super) fn shift(self, op: BinaryOp, flags: Flags, value: Value, amount: Value) -> Option<Value> {
        let zero = self.zero_like(value);
        if self.is_zero(value) || self.is_zero(amount) {
            return Some(value);
        }
        let by = self.bits(amount)?;
        if self.is_undefined(amount) || by.ones >= by.width.into() {
            return Some(self.poison_like(value));
        } else if let Some(result) = self.through_merge(op, value, amount) {
            return Some(result);
        } else if by.trailing_zeros() >= by.width.next_power_of_two().ilog2() {
            return Some(value);
        } else if self.is_undefined(value) {
            return Some(if flags.is_empty() { zero } else { value });
        } else if op != Shl && value == amount {
            return Some(zero);
        }

        let undone = self.any_binary(value).filter(|inner| {
            inner.right == amount
                && match op {
                    Shl => matches!(inner.op, LShr | AShr) && inner.has(Flags::EXACT),
                    LShr => inner.op == Shl && inner.has(Flags::NUW),
                    _ => inner.op == Shl && inner.has(Flags::NSW),
                }
        });
        // Any shift but by zero would lose a set bit, which the flag forbids, or would change nothing.
        let stays = match op {
            Shl => flags.contains(Flags::NUW) && self.int(value).is_some_and(|int| int.signed() < 0),
            _ if flags.contains(Flags::EXACT) && self.bits(value).is_some_and(|bits| bits.ones & 1 == 1) => true,
            _ => op == AShr && (self.is_all_ones(value) || self.is_all_sign_bits(value)),
        };
        let unpacked = || {
            let halves = self.binary(Or, value).filter(|_| op == LShr)?;
            [(halves.left, halves.right), (halves.right, halves.left)].into_iter().find_map(|(high, low)| {
                let high = self.binary(Shl, high).filter(|high| high.has(Flags::NUW) && high.right == amount)?;
                (self.bits(low)?.most() >> self.int(amount)?.unsigned() == 0).then_some(high.left)
            })
        };
        stays.then_some(value).or(undone.map(|inner| inner.left)).or_else(unpacked)
    }
}
