//! Recursion that stops after one round, as in `if (x < 0) return f(-x);`. Such a function can be inlined into itself.

use optsim_analysis::Simplifier;
use optsim_ir::{BinaryOp, Flags, FloatPredicate, InstId, IntPredicate, Op, Value};

use super::Walk;
use crate::{Saving, Sink};

impl<S: Sink> Walk<'_, S> {
    /// Folds the comparison that guards the call being assessed, if it must go the other way for the new argument.
    pub(super) fn guard_recursion(&mut self, test: InstId) -> Option<Saving> {
        let (scene, site) = (self.request.scene, self.request.site);
        let &[param @ Value::Param(index), limit @ Value::Const(_)] = self.body.operands(test) else { return None };
        let (guard, outcome) =
            (site.caller == site.callee).then(|| self.facts().entry_condition(scene.block(site)))??;
        let argument = *scene.call(site).args.get(index as usize).filter(|_| guard == test.into())?;

        let opposite = self.module.bool(!outcome);
        let is_reversed = self.shows_sign(test, outcome, limit) && self.reverses_sign(argument, param)
            || Simplifier::new(self.facts()).with_operands(test, &[argument, limit]) == Some(opposite.into());
        is_reversed.then(|| self.resolve(test, opposite))
    }

    /// Whether this outcome of a comparison with `limit` shows a sign that a value with the other sign would not.
    fn shows_sign(&self, test: InstId, outcome: bool, limit: Value) -> bool {
        use FloatPredicate::{Ogt, Olt, Uge, Ule};
        let is_zero = limit.as_const().is_some_and(|limit| self.module.is_zero(limit));
        match (self.body[test].op, outcome) {
            (Op::ICmp(IntPredicate::Slt), true) | (Op::ICmp(IntPredicate::Sge), false) => is_zero,
            (Op::ICmp(IntPredicate::Sgt), false) => self.int(limit).is_some_and(|limit| limit.signed() == -1),
            (Op::FCmp(Olt | Ogt), true) | (Op::FCmp(Uge | Ule), false) => is_zero,
            _ => false,
        }
    }

    /// Whether `value` is the negation or the complement of `source`.
    fn reverses_sign(&self, value: Value, source: Value) -> bool {
        let Value::Inst(inst) = value else { return false };
        let is = |operand: Value, number| {
            operand.as_const().and_then(|it| self.module.as_int(it)).is_some_and(|it| it.signed() == number)
        };
        match (self.body[inst].op, self.body.operands(inst)) {
            (Op::FNeg, &[operand]) => operand == source,
            (Op::Binary(BinaryOp::Sub), &[left, right]) => {
                is(left, 0) && right == source && self.body[inst].flags.contains(Flags::NSW)
            }
            (Op::Binary(BinaryOp::Xor), &[left, right]) => left == source && is(right, -1),
            _ => false,
        }
    }
}
