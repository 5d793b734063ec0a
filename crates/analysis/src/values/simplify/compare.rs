//! Comparisons of integers.

use optsim_ir::IntPredicate::{self, *};
use optsim_ir::{BinaryOp, CastOp, Flags, Int, Intrinsic, Op, TypeId, Value};

use super::Simplifier;
use crate::fold;
use crate::fold::integer::{self, holds_for_equals, is_signed, mask, sign_bit};
use crate::values::facts::{Comparison, Range};

impl Simplifier<'_> {
    pub(super) fn compare(self, mut comparison: Comparison) -> Option<Value> {
        if let Value::Const(left) = comparison.left {
            if let Value::Const(right) = comparison.right {
                return fold::icmp(self.module, comparison.predicate, left, right).map(Value::Const);
            }
            comparison = comparison.swapped();
        }
        let Comparison { predicate, left, right } = comparison;
        let ty = self.module.shaped_like(self.type_of(left), TypeId::I1);
        let constant = |outcome: Option<bool>| integer::of_type(self.module, ty, outcome?.into()).map(Value::Const);
        if self.is_poison(right) {
            return Some(self.module.poison(ty).into());
        } else if left == right || self.is_undefined(right) {
            return constant(Some(holds_for_equals(predicate)));
        }
        let either_way = [comparison, comparison.swapped()];
        (self.is_bool(left).then(|| self.compare_booleans(comparison)).flatten())
            .or_else(|| constant(self.outcome_against_zero(comparison).or_else(|| self.outcome_by_range(comparison))))
            .or_else(|| self.compare_cast(comparison))
            .or_else(|| self.compare_without_common_part(comparison))
            .or_else(|| {
                let differs = || comparison.is_equality() && !self.is_zero(right) && self.differ(left, right);
                constant(
                    (either_way.into_iter().find_map(|comparison| self.outcome_by_construction(comparison)))
                        .or_else(|| differs().then_some(predicate == Ne))
                        .or_else(|| self.outcome_on_entry(comparison))
                        .or_else(|| self.outcome_of_pointers(comparison)),
                )
            })
            .or_else(|| self.compare_through_merge(comparison))
    }

    /// Comparing a boolean with a constant gives the boolean, its complement or a constant.
    fn compare_booleans(self, Comparison { predicate, left, right }: Comparison) -> Option<Value> {
        let right = self.int(right)?;
        match [0, 1].map(|value| fold::compare_ints(predicate, Int::new(1, value), right)) {
            [false, true] => Some(left),
            [true, false] => self.complement_of(left),
            [always, _] => self.number_like(left, always.into()),
        }
    }

    /// A comparison with zero. Of those with its neighbours that come to the same, LLVM sees through only `uge 1`.
    fn outcome_against_zero(self, Comparison { predicate, left, right }: Comparison) -> Option<bool> {
        if !self.is_zero(right) {
            return (predicate == Uge && self.is_one(right) && self.is_non_zero(left)).then_some(true);
        }
        let is_negative =
            || self.bits(left).filter(|it| it.is_negative() || it.is_non_negative()).map(|it| it.is_negative());
        match predicate {
            Ult | Uge => Some(predicate == Uge),
            Eq | Ule | Ne | Ugt => self.is_non_zero(left).then_some(matches!(predicate, Ne | Ugt)),
            Slt | Sge => is_negative().map(|negative| negative == (predicate == Slt)),
            Sle | Sgt => {
                is_negative().filter(|negative| *negative || self.is_non_zero(left)).map(|it| it == (predicate == Sle))
            }
        }
    }

    fn outcome_by_range(self, Comparison { predicate, left, right }: Comparison) -> Option<bool> {
        let Some(bound) = self.int(right) else {
            return self.declared_range(left)?.decides_against(predicate, self.declared_range(right)?);
        };
        self.range(left, is_signed(predicate))?.decides(predicate, bound).or_else(|| {
            // A product that does not wrap is a multiple of each factor.
            let (_, factor) = self.with_number(BinaryOp::Mul, left).filter(|(_, factor)| factor.unsigned() != 0)?;
            let misses = (self.flags(left).contains(Flags::NUW) && !bound.unsigned().is_multiple_of(factor.unsigned()))
                || (self.flags(left).contains(Flags::NSW) && bound.signed().wrapping_rem(factor.signed()) != 0);
            (misses && matches!(predicate, Eq | Ne)).then_some(predicate == Ne)
        })
    }

    /// Compares the values before they were widened or turned into integers.
    fn compare_cast(self, Comparison { predicate, left, right }: Comparison) -> Option<Value> {
        let (Op::Cast(op), &[source]) = self.definition(left)? else { return None };
        let (narrow, wide) = (self.width(source)?, self.width(left)?);
        let twin = || self.cast_source(op, right).filter(|twin| self.type_of(*twin) == self.type_of(source));
        let retry = |predicate, right| self.nested()?.icmp(predicate, source, right);
        match op {
            CastOp::PtrToInt if narrow == wide => {
                let as_pointer = || fold::cast(self.module, CastOp::IntToPtr, right.as_const()?, self.type_of(source));
                retry(predicate, twin().or_else(|| as_pointer().map(Value::Const))?)
            }
            CastOp::ZExt | CastOp::SExt => {
                let unsigned = if is_signed(predicate) { IntPredicate::ALL[predicate as usize - 4] } else { predicate };
                let narrow_predicate = if op == CastOp::ZExt { unsigned } else { predicate };
                let Some(bound) = self.int(right) else { return retry(narrow_predicate, twin()?) };
                let least = if op == CastOp::ZExt { 0 } else { sign_bit(narrow).wrapping_neg() };
                let possible = Range::between(wide, least, least.wrapping_add(mask(narrow)));
                if possible.contains(Range::between(wide, bound.unsigned(), bound.unsigned())) {
                    return retry(narrow_predicate, self.number_like(source, bound.unsigned())?);
                }
                let ty = self.module.shaped_like(self.type_of(left), TypeId::I1);
                integer::of_type(self.module, ty, possible.decides(predicate, bound)?.into()).map(Value::Const)
            }
            _ => None,
        }
    }

    /// Drops a term or a divisor that both sides have, where that keeps their order.
    fn compare_without_common_part(self, comparison: Comparison) -> Option<Value> {
        let Comparison { predicate, left, right } = comparison;
        let no_wrap = if is_signed(predicate) { Flags::NSW } else { Flags::NUW };
        let sum = |value| self.binary(BinaryOp::Add, value).filter(|sum| comparison.is_equality() || sum.has(no_wrap));
        let retry = |left, right| self.nested()?.icmp(predicate, left, right);
        let left_has_more = || retry(sum(left)?.beside(right)?, self.zero_like(right));
        let right_has_more = || retry(self.zero_like(left), sum(right)?.beside(left)?);
        let shared_term = || {
            let (a, b) = (sum(left)?, sum(right)?);
            let shared = [a.left, a.right].into_iter().find(|term| b.beside(*term).is_some())?;
            retry(a.beside(shared)?, b.beside(shared)?)
        };
        let shared_scale = || {
            let (a, b) = (self.any_binary(left)?, self.any_binary(right)?);
            let both = a.flags & b.flags;
            let keeps_order = match a.op {
                BinaryOp::UDiv | BinaryOp::LShr => both.contains(Flags::EXACT) && !is_signed(predicate),
                BinaryOp::SDiv => both.contains(Flags::EXACT) && comparison.is_equality(),
                BinaryOp::AShr => both.contains(Flags::EXACT),
                BinaryOp::Shl => both.contains(Flags::NSW) || both.contains(no_wrap),
                _ => false,
            };
            (a.op == b.op && a.right == b.right && keeps_order).then(|| retry(a.left, b.left))?
        };
        left_has_more().or_else(right_has_more).or_else(shared_term).or_else(shared_scale)
    }

    /// An intrinsic of two operands, or the minimum or maximum that a `select` spells out.
    fn extreme_or_intrinsic(self, value: Value) -> Option<(Intrinsic, [Value; 2])> {
        let Some(select) = self.select(value) else {
            return self.intrinsic(value).and_then(|(intrinsic, args)| Some((intrinsic, args.try_into().ok()?)));
        };
        let comparison =
            self.comparison(select.condition)?.about(select.if_true).filter(|it| it.right == select.if_false)?;
        let extreme = match comparison.predicate {
            Ugt | Uge => Intrinsic::Umax,
            Ult | Ule => Intrinsic::Umin,
            Sgt | Sge => Intrinsic::Smax,
            Slt | Sle => Intrinsic::Smin,
            Eq | Ne => return None,
        };
        Some((extreme, [select.if_true, select.if_false]))
    }

    /// The outcome where the left side is computed from the right in a way that orders them.
    fn outcome_by_construction(self, comparison: Comparison) -> Option<bool> {
        let Comparison { left, right, .. } = comparison;
        let given = |predicate| Comparison { predicate, ..comparison }.settles(comparison);
        if let Some((intrinsic, args)) = self.extreme_or_intrinsic(left) {
            return match intrinsic {
                _ if !args.contains(&right) => None,
                Intrinsic::Umax | Intrinsic::UaddSat => given(Uge),
                Intrinsic::Umin => given(Ule),
                Intrinsic::UsubSat if args[0] == right => given(Ule),
                Intrinsic::Smax => given(Sge),
                Intrinsic::Smin => given(Sle),
                _ => None,
            };
        }
        let binary = self.any_binary(left)?;
        match binary.op {
            BinaryOp::URem if binary.right == right => given(Ult),
            BinaryOp::LShr if binary.left == right && self.int(binary.right).is_some() && self.is_non_zero(right) => {
                given(if self.is_zero(binary.right) { Eq } else { Ult })
            }
            BinaryOp::URem if binary.left == right => given(Ule),
            BinaryOp::Mul if binary.has(Flags::NUW) && binary.beside(right).is_some_and(|by| self.is_non_zero(by)) => {
                given(Uge)
            }
            BinaryOp::Or if is_signed(comparison.predicate) && self.is_non_negative(binary.beside(right)?) => {
                given(Sge)
            }
            _ if self.is_at_most(left, right, false) => given(Ule),
            _ => self.is_at_most(right, left, false).then(|| given(Uge))?,
        }
    }
}
