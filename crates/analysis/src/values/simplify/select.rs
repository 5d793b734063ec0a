//! `select` and `phi`: the two ways of picking among values.

use optsim_ir::{BinaryOp, InstId, IntPredicate, Intrinsic, Op, Value};
use smallvec::SmallVec;

use super::Simplifier;
use crate::fold;
use crate::fold::integer::{mask, sign_bit};
use crate::values::facts::Comparison;

impl Simplifier<'_> {
    pub(super) fn choice(self, condition: Value, if_true: Value, if_false: Value) -> Option<Value> {
        if let (Value::Const(condition), Value::Const(a), Value::Const(b)) = (condition, if_true, if_false)
            && let Some(folded) = fold::select(self.module, condition, a, b)
        {
            return Some(folded.into());
        } else if self.is_poison(condition) {
            return Some(self.poison_like(if_true));
        } else if self.is_undefined(condition) {
            return Some(if if_false.as_const().is_some() { if_false } else { if_true });
        } else if let Some(outcome) = self.int(condition) {
            return Some(if outcome.unsigned() == 1 { if_true } else { if_false });
        }
        let gives_way =
            |arm, other| self.is_poison(arm) || (self.is_undefined(arm) && self.poison_spreads(other, condition));
        let is_logic = self.type_of(condition) == self.type_of(if_true);
        let on_entry = || {
            let (known, outcome) = self.entry_condition(self.block?)?;
            Some(if self.implies(known, outcome, condition)? { if_true } else { if_false })
        };
        (is_logic.then(|| self.choice_of_booleans(condition, if_true, if_false)).flatten())
            .or_else(|| (if_true == if_false || gives_way(if_true, if_false)).then_some(if_false))
            .or_else(|| gives_way(if_false, if_true).then_some(if_true))
            .or_else(|| self.choice_by_comparison(self.comparison(condition)?, if_true, if_false))
            .or_else(on_entry)
    }

    fn choice_of_booleans(self, condition: Value, if_true: Value, if_false: Value) -> Option<Value> {
        // In an arm, the condition's own value is known.
        let (yes, no) = (self.number_like(condition, 1)?, self.zero_like(condition));
        let on_true = if if_true == condition { yes } else { if_true };
        let on_false = if if_false == condition { no } else { if_false };
        let is_part = |op, whole, part| self.logical(op, whole).is_some_and(|sides| sides.contains(&part));
        if on_true == yes && on_false == no {
            Some(condition)
        } else if on_true == on_false {
            Some(on_true)
        } else if self
            .logical(BinaryOp::And, condition)
            .is_some_and(|sides| sides == [if_true, if_false] || sides == [if_false, if_true])
        {
            Some(if_false)
        } else if if_false == no && is_part(BinaryOp::Or, condition, if_true) {
            Some(if_true)
        } else if if_true == yes && is_part(BinaryOp::And, condition, if_false) {
            Some(if_false)
        } else if (if_false == no && is_part(BinaryOp::Or, if_true, condition))
            || (if_true == yes && is_part(BinaryOp::And, if_false, condition))
        {
            Some(condition)
        } else {
            None
        }
    }

    fn choice_by_comparison(self, comparison: Comparison, if_true: Value, if_false: Value) -> Option<Value> {
        if !comparison.is_equality() {
            return [(comparison, if_true, if_false), (comparison.with_outcome(false), if_false, if_true)]
                .into_iter()
                .find_map(|(comparison, picked, other)| self.choice_of_extreme(comparison.about(picked)?, other))
                .or_else(|| self.choice_against_limit(comparison, if_true, if_false));
        }
        let (if_equal, otherwise) =
            if comparison.predicate == IntPredicate::Eq { (if_true, if_false) } else { (if_false, if_true) };
        // Equal pointers may still point into different objects, so only null stands in for one.
        let agree = |(old, new): (Value, Value)| {
            let is_pointer = self.module.address_space(self.module.scalar_type(self.type_of(old))).is_some();
            let may_replace =
                !is_pointer || self.is_zero(new) || self.underlying_object(old) == self.underlying_object(new);
            may_replace
                && old.as_const().is_none()
                && self.substituted(otherwise, old, new, false).unwrap_or(otherwise)
                    == self.substituted(if_equal, old, new, true).unwrap_or(if_equal)
        };
        [(comparison.left, comparison.right), (comparison.right, comparison.left)]
            .into_iter()
            .any(agree)
            .then_some(otherwise)
    }

    /// `x > least ? x : least`, which is `x`, and its kin.
    fn choice_against_limit(self, comparison: Comparison, if_true: Value, if_false: Value) -> Option<Value> {
        let Comparison { predicate, left, right } = comparison;
        let bound = self.int(right).filter(|_| (if_true, if_false) == (left, right))?;
        let limit = match predicate {
            IntPredicate::Ugt => 0,
            IntPredicate::Ult => mask(bound.bits()),
            IntPredicate::Sgt => sign_bit(bound.bits()),
            IntPredicate::Slt => sign_bit(bound.bits()) - 1,
            _ => return None,
        };
        (bound.unsigned() == limit).then_some(left)
    }

    /// `x > y ? x : max(x, y)` and its kin, where `comparison` has `x` on its left.
    fn choice_of_extreme(self, comparison: Comparison, extreme: Value) -> Option<Value> {
        use IntPredicate::*;
        let (intrinsic, args) = self.intrinsic(extreme)?;
        let same_way = match intrinsic {
            _ if !args.contains(&comparison.left) || !args.contains(&comparison.right) => return None,
            Intrinsic::Umax => [Ugt, Uge],
            Intrinsic::Umin => [Ult, Ule],
            Intrinsic::Smax => [Sgt, Sge],
            Intrinsic::Smin => [Slt, Sle],
            _ => return None,
        };
        let other_way = same_way.contains(&comparison.swapped().predicate).then_some(comparison.left);
        same_way.contains(&comparison.predicate).then_some(extreme).or(other_way)
    }

    /// What `value` is where `old` equals `new`. Without `may_refine`, the result must be poison wherever `value` is.
    fn substituted(self, value: Value, old: Value, new: Value, may_refine: bool) -> Option<Value> {
        if value == old {
            return Some(new);
        }
        let (inner, inst) = (self.nested()?, value.as_inst()?);
        let is_opaque = matches!(self.body[inst].op, Op::Phi | Op::Freeze)
            || matches!(self.intrinsic(value), Some((Intrinsic::IsConstant, _)));
        if is_opaque || self.module.is_vector(self.type_of(old)) {
            return None;
        }
        let replace = |operand: &Value| inner.substituted(*operand, old, new, may_refine).unwrap_or(*operand);
        let operands: SmallVec<Value, 4> = self.body.operands(inst).iter().map(replace).collect();
        if *operands == *self.body.operands(inst) || operands.iter().any(|operand| self.is_undefined(*operand)) {
            return None;
        } else if may_refine {
            return inner.with_operands(inst, &operands).filter(|result| *result != value);
        }
        use BinaryOp::*;
        match (self.body[inst].op, &*operands) {
            (Op::Binary(Add | Or | Xor), &[zero, other]) if self.is_zero(zero) => Some(other),
            (Op::Binary(Add | Sub | Or | Xor | Shl | LShr | AShr) | Op::GetElementPtr(_), &[other, zero])
                if self.is_zero(zero) && self.type_of(other) == self.type_of(value) =>
            {
                Some(other)
            }
            (Op::Binary(Mul), &[one, other] | &[other, one]) if self.is_one(one) => Some(other),
            (Op::Binary(Sub | Xor), &[a, b]) if a == new && b == new => Some(self.zero_like(value)),
            (Op::Binary(And | Mul), _)
                if operands.iter().any(|it| self.is_zero(*it)) && self.poison_spreads(value, old) =>
            {
                Some(self.zero_like(value))
            }
            _ if self.can_create_poison(inst) => None,
            _ => fold::inst_of_values(self.module, &self.body[inst], &operands).map(Value::Const),
        }
    }

    /// The one value that a phi merges, leaving aside the phi itself and undefined values.
    pub(super) fn merge(self, phi: InstId, operands: &[Value]) -> Option<Value> {
        let incoming = operands.iter().step_by(2).copied().filter(|value| *value != phi.into());
        let mut defined = incoming.clone().filter(|value| !self.is_undefined(*value));
        let first = defined.next();
        if defined.any(|value| Some(value) != first) {
            return None;
        }
        let undef = incoming.clone().find(|value| self.is_undefined(*value) && !self.is_poison(*value));
        let Some(common) = first else { return undef.or(Some(self.poison_like(phi.into()))) };
        let can_stand_in = || self.is_available_everywhere(common) && (undef.is_none() || self.is_well_defined(common));
        (incoming.clone().all(|value| value == common) || can_stand_in()).then_some(common)
    }
}
