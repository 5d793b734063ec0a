//! `and`, `or` and `xor`. The first two are duals, so most of their rules are written once.

use optsim_ir::BinaryOp::{self, *};
use optsim_ir::{Flags, IntPredicate, Value};

use super::Simplifier;
use crate::fold::integer::mask;
use crate::values::facts::{Comparison, Range};

impl Simplifier<'_> {
    pub(super) fn and_or(self, op: BinaryOp, left: Value, right: Value) -> Option<Value> {
        let dual = if op == And { Or } else { And };
        let (zero, ones) = (self.zero_like(left), self.all_ones_like(left)?);
        let (neutral, decisive) = if op == And { (ones, zero) } else { (zero, ones) };
        if right == decisive || self.is_undefined(right) {
            return Some(decisive);
        } else if right == neutral || left == right {
            return Some(left);
        }
        let either_way = [(left, right), (right, left)];
        for (a, b) in either_way {
            let absorbs = |group, term| self.binary(dual, group).is_some_and(|group| group.beside(term).is_some());
            if self.complement_of(a).is_some_and(|inner| inner == b || absorbs(inner, b)) {
                return Some(decisive);
            } else if absorbs(a, b) {
                return Some(b);
            }
        }
        let of_booleans = || self.is_bool(left).then(|| self.of_booleans(op, decisive, left, right))?;
        (if op == And { self.masked(left, right) } else { self.joined(left, right) })
            .or_else(|| either_way.into_iter().find_map(|(a, b)| self.of_comparisons(op, decisive, a, b)))
            .or_else(|| either_way.into_iter().find_map(|(a, b)| self.of_nan_test(op, decisive, a, b)))
            .or_else(|| self.regrouped(op, left, right))
            .or_else(|| self.distributed(op, dual, left, right))
            .or_else(|| (op == And).then(|| self.distributed(And, Xor, left, right))?)
            .or_else(|| self.through_merge(op, left, right))
            .or_else(of_booleans)
            .or_else(|| self.are_equal_on_entry(left, right).then_some(if op == And { right } else { left }))
    }

    /// The rules of `and` alone.
    fn masked(self, value: Value, by: Value) -> Option<Value> {
        for (a, b) in [(value, by), (by, value)] {
            let is_predecessor = self.with_number(Add, a).is_some_and(|(of, step)| of == b && step.signed() == -1);
            if is_predecessor && self.is_power_of_two_or_zero(b) {
                return Some(self.zero_like(a));
            } else if self.negation_of(a) == Some(b) && self.is_power_of_two_or_zero(b) {
                return Some(b);
            }
        }
        let kept = self.int(by)?;
        let (all, kept) = (mask(kept.bits()), kept.unsigned());
        let shift_of = |op, value| self.with_number(op, value).and_then(|(_, by)| u32::try_from(by.unsigned()).ok());
        let possible = (shift_of(Shl, value).and_then(|by| all.checked_shl(by)))
            .or_else(|| shift_of(LShr, value).and_then(|by| all.checked_shr(by)));
        if possible.is_some_and(|possible| possible & all & !kept == 0) {
            return Some(value);
        }
        // The mask picks one of two fields that were packed together.
        let fields = self.binary(Or, value)?;
        [(fields.left, fields.right), (fields.right, fields.left)].into_iter().find_map(|(high, low)| {
            let start = shift_of(Shl, high).filter(|_| self.flags(high).contains(Flags::NUW))?;
            let spread = |value| Some(mask(128 - self.bits(value)?.most().leading_zeros()));
            let (low_bits, high_bits) = (spread(low)?, spread(high)? & u128::MAX.checked_shl(start)?);
            match kept & (low_bits | high_bits) {
                _ if low_bits >> start != 0 => None,
                picked if picked == low_bits => Some(low),
                picked => (picked == high_bits).then_some(high),
            }
        })
    }

    /// The rules of `or` alone.
    fn joined(self, left: Value, right: Value) -> Option<Value> {
        [(left, right), (right, left)].into_iter().find_map(|(a, b)| {
            let (difference, union) = (self.binary(Xor, a)?, self.binary(Or, b)?);
            (union.beside(difference.left) == Some(difference.right)).then_some(b)
        })
    }

    /// Two comparisons, of which one may make the other needless or impossible.
    fn of_comparisons(self, op: BinaryOp, decisive: Value, a: Value, b: Value) -> Option<Value> {
        // With `or`, the same rules hold for the opposite comparisons.
        let (first, second) =
            (self.comparison(a)?.with_outcome(op == And), self.comparison(b)?.with_outcome(op == And));
        let region = |comparison: Comparison| Range::satisfying(comparison.predicate, self.int(comparison.right)?);
        if let Some((one, other)) = region(first).zip(region(second)).filter(|_| first.left == second.left) {
            return if one.is_disjoint(other) { Some(decisive) } else { other.contains(one).then_some(a) };
        }
        // Nothing is below zero, and everything is at or above it.
        let bounded = second.about(first.left).filter(|_| first.is_equality() && self.is_zero(first.right))?;
        match (first.predicate, bounded.predicate) {
            (IntPredicate::Ne, IntPredicate::Ugt) => Some(b),
            (IntPredicate::Eq, IntPredicate::Ule) => Some(a),
            (IntPredicate::Eq, IntPredicate::Ugt) => Some(decisive),
            _ => None,
        }
    }

    /// Where one side does not decide the result, it may settle the other side.
    fn of_booleans(self, op: BinaryOp, decisive: Value, left: Value, right: Value) -> Option<Value> {
        let undecided = op == And;
        [(left, right), (right, left)].into_iter().find_map(|(a, b)| {
            if self.logical(op, b).is_some_and(|sides| sides[0] == a) {
                return Some(b);
            }
            Some(if self.implies(a, undecided, b)? == undecided { a } else { decisive })
        })
    }

    pub(super) fn xor(self, left: Value, right: Value) -> Option<Value> {
        if self.is_undefined(right) {
            Some(right)
        } else if self.is_zero(right) {
            Some(left)
        } else if left == right {
            Some(self.zero_like(left))
        } else if self.complement_of(left) == Some(right) || self.complement_of(right) == Some(left) {
            self.all_ones_like(left)
        } else {
            self.regrouped(Xor, left, right)
                .or_else(|| self.are_equal_on_entry(left, right).then(|| self.zero_like(left)))
        }
    }
}
