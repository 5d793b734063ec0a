//! Whether a value can be `undef` or `poison`.

use std::iter::successors;

use optsim_ir::{AttrKind, BinaryOp, CastOp, Flags, InstId, Intrinsic, KnownAttachment, Op, Value};

use super::Facts;
use crate::{effects, fold};

/// How far past a value's definition a use that needs it defined is looked for.
const LOOK_AHEAD: usize = 32;

/// What a value must be proved not to be.
#[derive(Clone, Copy, PartialEq)]
enum Hazard {
    Poison,
    UndefOrPoison,
}

impl Facts<'_> {
    /// Whether a value is never `undef` or `poison` in a program whose behaviour is defined.
    pub(crate) fn is_well_defined(self, value: Value) -> bool {
        self.is_free_of(Hazard::UndefOrPoison, value)
    }

    fn is_free_of(self, hazard: Hazard, value: Value) -> bool {
        let promises = [AttrKind::NoUndef, AttrKind::Dereferenceable, AttrKind::DereferenceableOrNull];
        match value {
            Value::Const(_) if hazard == Hazard::Poison && self.is_undefined(value) => !self.is_poison(value),
            // LLVM does not look inside a constant struct.
            Value::Const(_) if self.module.struct_body(self.type_of(value)).is_some() => false,
            Value::Const(constant) => fold::is_well_defined(self.module, constant),
            _ if promises.into_iter().any(|kind| self.attribute(value, kind).is_some()) => true,
            Value::Inst(inst) => {
                self.deeper().is_some_and(|deeper| deeper.computes_free_of(hazard, inst))
                    || self.is_needed_from(self.body.next_inst(inst), value)
            }
            _ => self.is_needed_from(self.body.first_inst(self.body.entry()), value),
        }
    }

    fn computes_free_of(self, hazard: Hazard, inst: InstId) -> bool {
        let operands = self.body.operands(inst);
        match self.body[inst].op {
            Op::Freeze | Op::Alloca { .. } => true,
            Op::Load(_) => self.body.attachment(inst, KnownAttachment::NoUndef).is_some(),
            Op::Phi => self
                .body
                .incoming(inst)
                .all(|(value, _)| value == inst.into() || self.within(2).is_free_of(hazard, value)),
            _ => !self.can_create_poison(inst) && operands.iter().all(|operand| self.is_free_of(hazard, *operand)),
        }
    }

    /// Whether an instruction can give `undef` or `poison` from operands that are neither.
    pub(crate) fn can_create_poison(self, inst: InstId) -> bool {
        let harmless = Flags::FAST - Flags::NNAN - Flags::NINF;
        if !harmless.contains(self.body[inst].flags) {
            return true;
        }
        match self.body[inst].op {
            Op::Binary(BinaryOp::Shl | BinaryOp::LShr | BinaryOp::AShr) => {
                self.int(self.body.operands(inst)[1]).is_none_or(|by| by.unsigned() >= by.bits().into())
            }
            Op::Cast(op) => matches!(op, CastOp::FpToSi | CastOp::FpToUi),
            Op::Binary(_) | Op::ICmp(_) | Op::FCmp(_) | Op::FNeg | Op::Select | Op::Phi | Op::Freeze => false,
            Op::GetElementPtr(_) | Op::ExtractValue | Op::InsertValue => false,
            _ => self.body.call_site(inst).is_none_or(|site| {
                !self.module.call_has(&site, AttrKind::NoCreateUndefOrPoison)
                    || self.declared_range(inst.into()).is_some()
            }),
        }
    }

    /// Whether the code from `start` on is sure to use `value` where it must be defined.
    fn is_needed_from(self, start: Option<InstId>, value: Value) -> bool {
        for inst in successors(start, |inst| self.body.next_inst(*inst)).take(LOOK_AHEAD) {
            let operands = self.body.operands(inst);
            let needs = match self.body[inst].op {
                Op::Load(_) | Op::Br | Op::Switch | Op::CmpXchg(..) | Op::AtomicRmw(..) => operands[0] == value,
                Op::Store(_) => operands[1] == value,
                _ => self.body.call_site(inst).is_some_and(|site| {
                    let needs = |index| self.module.call_param_has(&site, index, AttrKind::NoUndef);
                    site.callee == value
                        || site.args.iter().enumerate().any(|(index, arg)| *arg == value && needs(index))
                }),
            };
            if needs || !effects::always_continues(self.module, self.body, inst) {
                return needs;
            }
        }
        false
    }

    /// The call of `llvm.*.with.overflow` that a value is extracted from.
    fn checked_operation_of(self, value: Value) -> Option<Value> {
        let (Op::ExtractValue, &[pair, _]) = self.definition(value)? else { return None };
        (Intrinsic::SaddWithOverflow..=Intrinsic::UmulWithOverflow).contains(&self.intrinsic(pair)?.0).then_some(pair)
    }

    /// Whether `consequence` is poison whenever `cause` is.
    pub(crate) fn poison_spreads(self, cause: Value, consequence: Value) -> bool {
        fn carries(facts: Facts, cause: Value, to: Value, steps: u8) -> bool {
            let carriers = match facts.definition(to) {
                Some((Op::Select, operands)) => &operands[..1],
                Some((Op::Binary(_) | Op::Cast(_) | Op::ICmp(_) | Op::FCmp(_) | Op::GetElementPtr(_), operands)) => {
                    operands
                }
                _ => &[],
            };
            // The result and the flag of a checked operation are poison together, and whenever an operand is.
            let is_twin = || {
                let checked = facts.checked_operation_of(to)?;
                let (_, operands) = facts.intrinsic(checked)?;
                Some(facts.checked_operation_of(cause) == Some(checked) || operands.contains(&cause))
            };
            cause == to
                || (steps > 0 && is_twin() == Some(true))
                || (steps > 0 && carriers.iter().any(|operand| carries(facts, cause, *operand, steps - 1)))
        }
        let only_passes_it_on = |inst: InstId| {
            let spreads = |operand: &Value| {
                Facts { reach: self.reach.saturating_sub(3), ..self }.poison_spreads(*operand, consequence)
            };
            self.reach > 0
                && self.phi(cause).is_none()
                && !self.can_create_poison(inst)
                && self.body.operands(inst).iter().all(spreads)
        };
        self.is_free_of(Hazard::Poison, cause)
            || carries(self, cause, consequence, 2)
            || cause.as_inst().is_some_and(only_passes_it_on)
    }
}
