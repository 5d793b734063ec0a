//! Whether a value is sure to differ from zero, or from another value.

use optsim_ir::{
    AttrKind, BinaryOp, CastOp, Constant, Flags, InstId, Int, IntPredicate, Intrinsic, KnownAttachment, Linkage, Op,
    TypeId, Value,
};

use super::{Binary, Facts, Range};
use crate::fold::gep_offset;

impl Facts<'_> {
    /// Whether an integer is never 0, or a pointer never null.
    pub(crate) fn is_non_zero(self, value: Value) -> bool {
        if let Value::Const(constant) = value {
            return match self.module.constant(constant) {
                Constant::Global(id) => {
                    let global = self.module.global(*id);
                    global.linkage != Linkage::ExternWeak && global.address_space == 0
                }
                Constant::Expr(expr)
                    if expr.flags.contains(Flags::INBOUNDS) || expr.op == Op::Cast(CastOp::IntToPtr) =>
                {
                    self.is_non_zero(expr.operands[0].into())
                }
                _ => self.int(value).is_some_and(|int| int.unsigned() != 0),
            };
        }
        let excludes_zero = |range: Range| range.unsigned_bounds().0 > 0;
        self.is_declared_non_null(value)
            || self.declared_range(value).is_some_and(excludes_zero)
            || value.as_inst().zip(self.deeper()).is_some_and(|(inst, deeper)| {
                deeper.computes_non_zero(inst) || self.bits(value).is_some_and(|bits| bits.ones != 0)
            })
    }

    /// Whether nothing can lie at the null address of this pointer type.
    pub(crate) fn null_is_invalid(self, pointer: TypeId) -> bool {
        pointer == TypeId::PTR
            && !self.module.function(self.function).attrs.has(self.module, AttrKind::NullPointerIsValid)
    }

    fn is_declared_non_null(self, value: Value) -> bool {
        let ty = self.type_of(value);
        let has = |kind| self.attribute(value, kind).is_some();
        let attached = |kind| value.as_inst().is_some_and(|inst| self.body.attachment(inst, kind).is_some());
        let points_at_something = || {
            [AttrKind::Dereferenceable, AttrKind::ByVal, AttrKind::InAlloca, AttrKind::Preallocated]
                .into_iter()
                .any(has)
                || attached(KnownAttachment::Dereferenceable)
        };
        self.module.address_space(ty).is_some()
            && (has(AttrKind::NonNull)
                || attached(KnownAttachment::NonNull)
                || (points_at_something() && self.null_is_invalid(ty)))
    }

    fn computes_non_zero(self, inst: InstId) -> bool {
        let (operands, flags) = (self.body.operands(inst), self.body[inst].flags);
        match self.body[inst].op {
            Op::Alloca { .. } => self.body[inst].ty == TypeId::PTR,
            Op::GetElementPtr(source) => {
                let cannot_wrap = flags.contains(Flags::NUW)
                    || (flags.contains(Flags::INBOUNDS) && self.null_is_invalid(self.body[inst].ty));
                let moves = || {
                    let stand_in = |index| Int::new(64, self.is_non_zero(index).into());
                    let indices = operands[1..].iter().map(|index| self.int(*index).or_else(|| Some(stand_in(*index))));
                    gep_offset(self.module, source, indices).is_some_and(|offset| offset != 0)
                };
                cannot_wrap && (self.is_non_zero(operands[0]) || moves())
            }
            Op::Cast(CastOp::Trunc) => flags.intersects(Flags::NUW | Flags::NSW) && self.is_non_zero(operands[0]),
            Op::Cast(CastOp::ZExt | CastOp::SExt | CastOp::PtrToInt | CastOp::IntToPtr | CastOp::BitCast) => {
                self.width(operands[0]).is_some_and(|width| Some(width) <= self.width(inst.into()))
                    && self.is_non_zero(operands[0])
            }
            Op::Binary(_) => self.any_binary(inst.into()).is_some_and(|binary| self.binary_is_non_zero(binary)),
            Op::Select => [(operands[1], true), (operands[2], false)]
                .into_iter()
                .all(|(arm, outcome)| self.rules_out_zero(operands[0], outcome, arm) || self.is_non_zero(arm)),
            Op::Phi => self.phi_is_non_zero(inst),
            Op::Freeze => self.is_non_zero(operands[0]) && self.is_well_defined(operands[0]),
            Op::Call(_) | Op::Invoke(_) => match self.intrinsic(inst.into()) {
                Some((Intrinsic::Umax | Intrinsic::UaddSat, args)) => args.iter().any(|arg| self.is_non_zero(*arg)),
                Some((Intrinsic::Umin | Intrinsic::Smin | Intrinsic::Smax, args)) => {
                    args.iter().all(|arg| self.is_non_zero(*arg))
                }
                Some((Intrinsic::Abs | Intrinsic::Bswap | Intrinsic::Bitreverse | Intrinsic::Ctpop, [first, ..])) => {
                    self.is_non_zero(*first)
                }
                _ => self.returned_argument(inst.into()).is_some_and(|arg| self.is_non_zero(arg)),
            },
            _ => false,
        }
    }

    fn binary_is_non_zero(self, binary: Binary) -> bool {
        use BinaryOp::*;
        let Binary { left, right, .. } = binary;
        let cannot_wrap = binary.flags.intersects(Flags::NUW | Flags::NSW);
        let either = || self.is_non_zero(right) || self.is_non_zero(left);
        match binary.op {
            Or => either(),
            Add => (binary.has(Flags::NUW) || (self.is_non_negative(left) && self.is_non_negative(right))) && either(),
            Sub | Xor => self.differ(left, right),
            Mul => cannot_wrap && self.is_non_zero(left) && self.is_non_zero(right),
            Shl => (cannot_wrap && self.is_non_zero(left)) || self.bits(left).is_some_and(|bits| bits.ones & 1 == 1),
            LShr | AShr | UDiv | SDiv => binary.has(Flags::EXACT) && self.is_non_zero(left),
            _ => false,
        }
    }

    fn phi_is_non_zero(self, phi: InstId) -> bool {
        let never_returns_to_zero = |(start, step): (Value, Binary)| {
            let positive = |value| self.int(value).is_some_and(|int| int.signed() > 0);
            let grows = step.has(Flags::NUW) || (step.has(Flags::NSW) && positive(start) && positive(step.right));
            matches!(step.op, BinaryOp::Add | BinaryOp::Shl)
                && grows
                && self.int(start).is_some()
                && !self.is_zero(start)
        };
        self.recurrence(phi).is_some_and(never_returns_to_zero)
            || self.body.incoming(phi).all(|(value, from)| {
                let edge = self.body.block_of(phi).and_then(|block| self.edge_condition(from, block));
                value == phi.into()
                    || edge.is_some_and(|(condition, outcome)| self.rules_out_zero(condition, outcome, value))
                    || self.within(1).is_non_zero(value)
            })
    }

    /// Whether this outcome of a comparison means that `value` is not zero.
    fn rules_out_zero(self, condition: Value, outcome: bool, value: Value) -> bool {
        let about_value =
            self.comparison(condition).and_then(|comparison| comparison.with_outcome(outcome).about(value));
        about_value.is_some_and(|comparison| match comparison.predicate {
            IntPredicate::Ugt => true,
            IntPredicate::Ne => self.is_zero(comparison.right),
            predicate => self.int(comparison.right).is_some_and(|bound| {
                Range::satisfying(predicate, bound).is_none_or(|region| region.unsigned_bounds().0 > 0)
            }),
        })
    }

    /// Whether two integers or pointers are never equal.
    pub(crate) fn differ(self, a: Value, b: Value) -> bool {
        let Some(deeper) = self.deeper().filter(|_| a != b && self.type_of(a) == self.type_of(b)) else { return false };
        if let Some((a, b)) = self.peel_one_to_one(a, b) {
            return deeper.differ(a, b);
        }
        let is_moved_from = |moved: Value, origin: Value| {
            let step = self.any_binary(moved).filter(|step| match step.op {
                BinaryOp::Or => step.has(Flags::DISJOINT),
                op => matches!(op, BinaryOp::Add | BinaryOp::Xor),
            });
            step.and_then(|step| step.beside(origin)).is_some_and(|step| deeper.is_non_zero(step))
                || (self.is_zero(origin) && deeper.is_non_zero(moved))
                || self
                    .select(moved)
                    .is_some_and(|it| deeper.differ(it.if_true, origin) && deeper.differ(it.if_false, origin))
        };
        let bits_clash = || {
            let a = self.bits(a).filter(|bits| bits.zeros | bits.ones != 0)?;
            self.bits(b).map(|b| (a.zeros & b.ones) | (a.ones & b.zeros) != 0)
        };
        let is_integer = self.module.int_bits(self.module.scalar_type(self.type_of(a))).is_some();
        is_moved_from(a, b) || is_moved_from(b, a) || (is_integer && bits_clash() == Some(true))
    }

    /// The inputs of two values that one reversible operation computes.
    fn peel_one_to_one(self, a: Value, b: Value) -> Option<(Value, Value)> {
        let ((op, first), (other_op, second)) = (self.definition(a)?, self.definition(b)?);
        match op {
            _ if op != other_op => None,
            Op::Cast(CastOp::ZExt | CastOp::SExt | CastOp::PtrToInt) if self.width(first[0]) <= self.width(a) => {
                Some((first[0], second[0]))
            }
            Op::Binary(BinaryOp::Add | BinaryOp::Sub | BinaryOp::Xor) if first[0] == second[0] => {
                Some((first[1], second[1]))
            }
            Op::Binary(BinaryOp::Add | BinaryOp::Sub | BinaryOp::Xor) if first[1] == second[1] => {
                Some((first[0], second[0]))
            }
            _ => None,
        }
    }
}
