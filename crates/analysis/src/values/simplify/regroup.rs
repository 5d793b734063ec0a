//! Rules that hold for whole families of operations: regrouping, distributing, and trying each way into a merge.

use optsim_ir::{BinaryOp, InstId, Op, Value};

use super::Simplifier;
use crate::values::facts::{Binary, Comparison};

impl Simplifier<'_> {
    /// Regroups an associative and commutative operation, in case two of its three operands cancel.
    pub(super) fn regrouped(self, op: BinaryOp, left: Value, right: Value) -> Option<Value> {
        let regroup = |group: Value, outer: Value, pick_right: bool| {
            // With equal operands, another of the four ways has been tried already.
            let inner = self.binary(op, group).filter(|it| it.left != it.right || pick_right == (group == left))?;
            let (kept, paired) = if pick_right { (inner.left, inner.right) } else { (inner.right, inner.left) };
            let pair = self.try_binary(op, paired, outer)?;
            if pair == paired { Some(group) } else { self.try_binary(op, kept, pair) }
        };
        regroup(left, right, true)
            .or_else(|| (left != right).then(|| regroup(right, left, false))?)
            .or_else(|| regroup(left, right, false))
            .or_else(|| (left != right).then(|| regroup(right, left, true))?)
    }

    /// Turns `(a over b) op c` into `(a op c) over (b op c)`, in case all three simplify.
    pub(super) fn distributed(self, op: BinaryOp, over: BinaryOp, left: Value, right: Value) -> Option<Value> {
        [(left, right), (right, left)].into_iter().find_map(|(group, factor)| {
            let inner = self.binary(over, group).filter(|_| !self.is_undefined(factor))?;
            let (a, b) = (self.try_binary(op, inner.left, factor)?, self.try_binary(op, inner.right, factor)?);
            if inner.beside(a) == Some(b) { Some(group) } else { self.try_binary(over, a, b) }
        })
    }

    /// Applies an operation to each value that a `select` or a phi may have, in case all give one result.
    pub(super) fn through_merge(self, op: BinaryOp, left: Value, right: Value) -> Option<Value> {
        let with = |merge: Value, value: Value| if merge == left { (value, right) } else { (left, value) };
        let through_select = || {
            let (merge, select) = [left, right].into_iter().find_map(|side| Some((side, self.select(side)?)))?;
            let arms = [select.if_true, select.if_false].map(|arm| with(merge, arm));
            match arms.map(|(left, right)| self.try_binary(op, left, right)) {
                [a, b] if a == b => a,
                [Some(undefined), other] | [other, Some(undefined)] if self.is_undefined(undefined) => other,
                [a, b] if a == Some(select.if_true) && b == Some(select.if_false) => Some(merge),
                // One arm gives an instruction that is the operation on the other arm.
                [Some(result), None] => self.is_operation(result, op, arms[1]).then_some(result),
                [None, Some(result)] => self.is_operation(result, op, arms[0]).then_some(result),
                _ => None,
            }
        };
        through_select().or_else(|| {
            let phi = self.phi(left).or(self.phi(right))?;
            self.through_phi(phi, if left == phi.into() { right } else { left }, |simplifier, value| {
                let (left, right) = with(phi.into(), value);
                simplifier.try_binary(op, left, right)
            })
        })
    }

    fn is_operation(self, value: Value, op: BinaryOp, (left, right): (Value, Value)) -> bool {
        self.binary(op, value).is_some_and(|found: Binary| {
            found.flags.is_empty() && found.beside(left) == Some(right) && (found.left == left || op.is_commutative())
        })
    }

    /// Compares each value that a `select` or a phi may have, in case the outcomes can be put together.
    pub(super) fn compare_through_merge(self, comparison: Comparison) -> Option<Value> {
        let either_way = [comparison, comparison.swapped()];
        let through_select = || {
            let (comparison, select) = either_way.into_iter().find_map(|it| Some((it, self.select(it.left)?)))?;
            let condition = select.condition;
            let on_arm = |arm, outcome: bool| {
                let asked = Comparison { left: arm, ..comparison };
                let result = self.nested()?.compare(asked);
                let is_condition = match result {
                    Some(result) => result == condition,
                    None => self.comparison(condition).is_some_and(|it| it == asked || it == asked.swapped()),
                };
                if is_condition { self.number_like(condition, outcome.into()) } else { result }
            };
            let (if_true, if_false) = (on_arm(select.if_true, true)?, on_arm(select.if_false, false)?);
            if if_true == if_false {
                Some(if_true)
            } else if self.type_of(condition) != self.type_of(if_true) {
                None
            } else if self.is_zero(if_false) && self.poison_spreads(if_true, condition) {
                self.try_binary(BinaryOp::And, condition, if_true)
            } else if self.is_one(if_true) && self.poison_spreads(if_false, condition) {
                self.try_binary(BinaryOp::Or, condition, if_false)
            } else {
                self.complement_of(condition).filter(|_| self.is_zero(if_true) && self.is_one(if_false))
            }
        };
        through_select().or_else(|| {
            let (comparison, phi) = either_way.into_iter().find_map(|it| Some((it, self.phi(it.left)?)))?;
            self.through_phi(phi, comparison.right, |simplifier, left| {
                simplifier.nested()?.compare(Comparison { left, ..comparison })
            })
        })
    }

    /// The one result that `operation` gives for every incoming value, each at the end of the block that it comes from.
    fn through_phi(self, phi: InstId, other: Value, operation: impl Fn(Self, Value) -> Option<Value>) -> Option<Value> {
        if !self.is_available_everywhere(other) {
            return None;
        }
        let incoming = self.body.incoming(phi).filter(|(value, _)| *value != phi.into());
        let mut results = incoming.map(|(value, from)| operation(Self { block: Some(from), ..self }, value));
        let first = results.next()??;
        results.all(|result| result == Some(first)).then_some(first)
    }

    /// Whether a value plainly dominates every phi.
    pub(super) fn is_available_everywhere(self, value: Value) -> bool {
        value.as_inst().is_none_or(|inst| {
            self.body.block_of(inst) == Some(self.body.entry())
                && !matches!(self.body[inst].op, Op::Invoke(_) | Op::CallBr(_))
        })
    }
}
