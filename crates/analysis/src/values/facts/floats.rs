//! Which kinds of number a floating-point value may be.

use optsim_ir::{BinaryOp, CastOp, Flags, FloatPredicate, InstId, Intrinsic, Op, Value};
use rustc_apfloat::Float;
use rustc_apfloat::ieee::Quad;

use super::Facts;
use crate::fold;

bitflags::bitflags! {
    /// A set of kinds of number. An infinity is in `INFINITE`, and in `BELOW_ZERO` or `ABOVE_ZERO` too.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub(crate) struct Kinds: u8 {
        const NAN = 1;
        const INFINITE = 1 << 1;
        const BELOW_ZERO = 1 << 2;
        const MINUS_ZERO = 1 << 3;
        const PLUS_ZERO = 1 << 4;
        const ABOVE_ZERO = 1 << 5;
        const NEGATIVE = Self::BELOW_ZERO.bits() | Self::MINUS_ZERO.bits();
        const POSITIVE = Self::ABOVE_ZERO.bits() | Self::PLUS_ZERO.bits();
        const ZERO = Self::MINUS_ZERO.bits() | Self::PLUS_ZERO.bits();
    }
}

impl Kinds {
    fn of(number: Quad) -> Self {
        let size = if number.is_zero() {
            Self::PLUS_ZERO
        } else {
            Self::ABOVE_ZERO.or_if(number.is_infinite(), Self::INFINITE)
        };
        match number {
            _ if number.is_nan() => Self::NAN,
            _ if number.is_negative() => size.negated(),
            _ => size,
        }
    }

    /// Whether the value is none of these.
    pub(crate) fn never(self, kinds: Self) -> bool {
        !self.intersects(kinds)
    }

    fn or_if(self, condition: bool, more: Self) -> Self {
        if condition { self | more } else { self }
    }

    fn less_if(self, condition: bool, excluded: Self) -> Self {
        if condition { self - excluded } else { self }
    }

    fn negated(self) -> Self {
        let signed = Self::NEGATIVE | Self::POSITIVE;
        (self - signed) | Self::from_bits_retain((self & signed).bits().reverse_bits())
    }
}

impl Facts<'_> {
    /// A floating-point constant, or the one in every lane of a vector.
    pub(crate) fn float(self, value: Value) -> Option<Quad> {
        let constant = value.as_const()?;
        fold::widened(self.module, fold::uniform_lane(self.module, constant).unwrap_or(constant))
    }

    /// The kinds of number that a value may be.
    pub(crate) fn kinds(self, value: Value) -> Kinds {
        let computed = || self.deeper()?.kinds_of_inst(value.as_inst()?);
        let kinds = self.float(value).map(Kinds::of).or_else(computed).unwrap_or(Kinds::all());
        let flags = self.flags(value);
        kinds.less_if(flags.contains(Flags::NNAN), Kinds::NAN).less_if(flags.contains(Flags::NINF), Kinds::INFINITE)
    }

    /// The outcome of `fcmp asked left, right`, where the boolean `known` has `outcome`.
    pub(crate) fn implies_fcmp(
        self,
        known: Value,
        outcome: bool,
        asked: FloatPredicate,
        left: Value,
        right: Value,
    ) -> Option<bool> {
        let deeper = self.deeper()?;
        let Some((Op::FCmp(predicate), &[a, b])) = self.definition(known) else {
            let implied = |side, outcome| deeper.implies_fcmp(side, outcome, asked, left, right);
            if let Some(inner) = self.complement_of(known) {
                return implied(inner, !outcome);
            }
            let sides = self.logical(if outcome { BinaryOp::And } else { BinaryOp::Or }, known)?;
            return sides.into_iter().find_map(|side| implied(side, outcome));
        };
        // Each pair is how one number may compare in the known test and in the asked one, as bits of a predicate.
        let [equal, greater, less, unordered] = [1, 2, 4, 8];
        let holds = if outcome { predicate as u8 } else { predicate as u8 ^ 15 };
        let has_gap = |predicate: u8| predicate & 7 == greater | less;
        let pairs = if (a, b) == (left, right) {
            vec![(less, less), (equal, equal), (greater, greater)]
        } else if (a, b) == (right, left) {
            vec![(less, greater), (equal, equal), (greater, less)]
        } else if a == left && !has_gap(holds) && !has_gap(asked as u8) {
            let order = self.float(b)?.partial_cmp(&self.float(right)?).filter(|order| order.is_ne())?;
            let (near, far) = if order.is_lt() { (less, greater) } else { (greater, less) };
            vec![(near, near), (equal, near), (far, near), (far, equal), (far, far)]
        } else {
            return None;
        };
        let possible = pairs.into_iter().chain([(unordered, unordered)]).filter(|(known, _)| holds & known != 0);
        let mut answers = possible.map(|(_, order)| asked as u8 & order != 0);
        answers.next().filter(|first| answers.all(|answer| answer == *first))
    }

    fn kinds_of_inst(self, inst: InstId) -> Option<Kinds> {
        let operands = self.body.operands(inst);
        Some(match self.body[inst].op {
            Op::FNeg => self.kinds(operands[0]).negated(),
            Op::Select => self.kinds(operands[1]) | self.kinds(operands[2]),
            Op::Phi => {
                self.body.incoming(inst).fold(Kinds::empty(), |all, (value, _)| all | self.within(1).kinds(value))
            }
            Op::Cast(CastOp::FpExt) => self.kinds(operands[0]),
            Op::Cast(op @ (CastOp::UiToFp | CastOp::SiToFp)) => {
                let format = self.module.layout(self.module.scalar_type(self.body[inst].ty)).ok()?.bits;
                let may_overflow = format < 32 || self.width(operands[0])? > 64;
                Kinds::POSITIVE.or_if(op == CastOp::SiToFp, Kinds::BELOW_ZERO).or_if(may_overflow, Kinds::INFINITE)
            }
            Op::Binary(op) => self.kinds_of_arithmetic(op, operands[0], operands[1]),
            _ => {
                let (intrinsic, &[first]) = self.intrinsic(inst.into())? else { return None };
                let kinds = self.kinds(first);
                match intrinsic {
                    Intrinsic::Fabs => (kinds | kinds.negated()) - Kinds::NEGATIVE,
                    Intrinsic::Sqrt => {
                        (kinds - Kinds::BELOW_ZERO).or_if(kinds.intersects(Kinds::BELOW_ZERO), Kinds::NAN)
                    }
                    Intrinsic::Exp | Intrinsic::Exp2 | Intrinsic::Exp10 => {
                        (kinds & Kinds::NAN) | Kinds::POSITIVE | Kinds::INFINITE
                    }
                    _ => return None,
                }
            }
        })
    }

    fn kinds_of_arithmetic(self, op: BinaryOp, left: Value, right: Value) -> Kinds {
        let (a, b) = (self.kinds(left), self.kinds(right));
        let (either, both) = (a | b, a & b);
        let (all, is_finite) = (Kinds::all(), either.never(Kinds::NAN | Kinds::INFINITE));
        match op {
            BinaryOp::FAdd | BinaryOp::FSub => {
                let added = if op == BinaryOp::FAdd { b } else { b.negated() };
                all.less_if(either.never(Kinds::NAN) && both.never(Kinds::INFINITE), Kinds::NAN)
                    .less_if((a & added).never(Kinds::MINUS_ZERO), Kinds::MINUS_ZERO)
                    .less_if(op == BinaryOp::FAdd && either.never(Kinds::BELOW_ZERO), Kinds::BELOW_ZERO)
            }
            BinaryOp::FMul => all
                .less_if(left == right || either.never(Kinds::NAN | Kinds::NEGATIVE), Kinds::NEGATIVE)
                .less_if(is_finite, Kinds::NAN),
            BinaryOp::FDiv => all.less_if(either.never(Kinds::NEGATIVE), Kinds::NEGATIVE).less_if(
                either.never(Kinds::NAN)
                    && both.never(Kinds::INFINITE)
                    && (a.never(Kinds::ZERO) || b.never(Kinds::ZERO)),
                Kinds::NAN,
            ),
            _ => all,
        }
    }
}
