//! Calls to intrinsics, and calls to nothing.

use optsim_ir::Intrinsic::{self, *};
use optsim_ir::{BinaryOp, CastOp, InstId, IntPredicate, TailKind, TypeId, Value};

use super::Simplifier;
use crate::fold;
use crate::fold::integer::{mask, sign_bit};
use crate::values::facts::Kinds;

impl Simplifier<'_> {
    pub(super) fn call(self, inst: InstId, operands: &[Value]) -> Option<Value> {
        let (module, instruction) = (self.module, &self.body[inst]);
        let call = instruction.op.call().filter(|call| call.tail != Some(TailKind::MustTail))?;
        let (&callee, rest) = operands.split_first().filter(|_| instruction.ty != TypeId::VOID)?;
        if self.is_undefined(callee) || self.is_zero(callee) {
            return Some(module.poison(instruction.ty).into());
        }
        let callee = module.as_function(callee).filter(|callee| module.global(*callee).value_type == call.signature)?;
        let intrinsic = module.function(callee).intrinsic?;
        if let Some(folded) = fold::inst_of_values(module, instruction, operands) {
            return Some(folded.into());
        }
        let args = &rest[..call.arg_count as usize];
        if (Ctpop..=UmulWithOverflow).contains(&intrinsic) && args.iter().any(|arg| self.is_poison(*arg)) {
            return Some(module.poison(instruction.ty).into());
        }
        match *args {
            [value] => self.unary_intrinsic(intrinsic, value),
            [left, right] => self.binary_intrinsic(intrinsic, instruction.ty, left, right),
            [_, mask, otherwise] if matches!(intrinsic, MaskedLoad | MaskedGather) => {
                (self.is_zero(mask) || self.is_undefined(mask)).then_some(otherwise)
            }
            [high, low, by] if matches!(intrinsic, Fshl | Fshr) => {
                let by = self.int(by)?;
                by.unsigned().is_multiple_of(by.bits().into()).then_some(if intrinsic == Fshl { high } else { low })
            }
            _ => None,
        }
    }

    fn unary_intrinsic(self, intrinsic: Intrinsic, value: Value) -> Option<Value> {
        let rounds = |intrinsic| (Floor..=Roundeven).contains(&intrinsic);
        match (intrinsic, self.intrinsic(value)) {
            (Bswap | Bitreverse, Some((inner, &[original]))) if inner == intrinsic => Some(original),
            (Fabs, Some((Fabs, _))) => Some(value),
            (Fabs, _) => self.kinds(value).never(Kinds::NEGATIVE | Kinds::NAN).then_some(value),
            (Canonicalize, Some((Canonicalize, _))) => Some(value),
            _ if rounds(intrinsic)
                && [CastOp::SiToFp, CastOp::UiToFp].iter().any(|op| self.cast_source(*op, value).is_some()) =>
            {
                Some(value)
            }
            (_, Some((inner, _))) if rounds(intrinsic) && rounds(inner) => Some(value),
            (Ctpop, _) if self.is_power_of_two(value) => self.number_like(value, 1),
            (Ctpop, _) => (self.bits(value)?.most() <= 1).then_some(value),
            _ => None,
        }
    }

    fn binary_intrinsic(self, intrinsic: Intrinsic, ty: TypeId, left: Value, right: Value) -> Option<Value> {
        let zero = || Some(self.module.zero(ty).into());
        let either = |test: &dyn Fn(Value) -> bool| test(left) || test(right);
        match intrinsic {
            Umax | Umin | Smax | Smin => self.extreme(intrinsic, left, right),
            Abs => matches!(self.intrinsic(left), Some((Abs, _))).then_some(left),
            Cttz => self.binary(BinaryOp::Shl, left).filter(|shift| self.is_one(shift.left)).map(|shift| shift.right),
            UsubWithOverflow | SsubWithOverflow | UsubSat | SsubSat if left == right => zero(),
            UmulWithOverflow | SmulWithOverflow if either(&|value| self.is_zero(value)) => zero(),
            UaddSat if either(&|value| self.is_all_ones(value)) => self.all_ones_like(left),
            UsubSat if self.is_zero(left) || self.is_all_ones(right) => zero(),
            UaddSat | SaddSat | UsubSat | SsubSat if self.is_zero(right) => Some(left),
            UaddSat | SaddSat if self.is_zero(left) => Some(right),
            Minnum | Maxnum | Minimum | Maximum | Copysign if left == right => Some(left),
            Ptrmask if self.is_all_ones(right) || self.is_zero(left) => Some(left),
            Ucmp | Scmp => {
                let (less, greater) = if intrinsic == Ucmp {
                    (IntPredicate::Ult, IntPredicate::Ugt)
                } else {
                    (IntPredicate::Slt, IntPredicate::Sgt)
                };
                let orders = [(IntPredicate::Eq, 0), (greater, 1), (less, u128::MAX)];
                let (_, order) = orders.into_iter().find(|(it, _)| self.try_outcome(*it, left, right) == Some(true))?;
                fold::integer::of_type(self.module, ty, order).map(Value::Const)
            }
            _ => None,
        }
    }

    /// A minimum or a maximum.
    fn extreme(self, intrinsic: Intrinsic, left: Value, right: Value) -> Option<Value> {
        let (left, right) = if left.as_const().is_some() { (right, left) } else { (left, right) };
        let width = self.width(left)?;
        let (wins, limit) = match intrinsic {
            Umax => (IntPredicate::Uge, mask(width)),
            Umin => (IntPredicate::Ule, 0),
            Smax => (IntPredicate::Sge, sign_bit(width) - 1),
            _ => (IntPredicate::Sle, sign_bit(width)),
        };
        if self.is_undefined(right) {
            return self.number_like(left, limit);
        }
        let winner =
            [(left, right), (right, left)].into_iter().find(|(a, b)| self.try_outcome(wins, *a, *b) == Some(true));
        winner.map(|(winner, _)| winner)
    }
}
