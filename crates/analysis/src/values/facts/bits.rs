//! Which bits of a value are known.

use optsim_ir::{
    Attr, AttrKind, BinaryOp, CastOp, Flags, InstId, Int, IntPredicate, Intrinsic, KnownAttachment, Op, Value,
};

use super::{Binary, Facts, Range};
use crate::fold::integer::{mask, sign_bit};
use crate::fold::{constant_offset, gep_offset};

/// The bits that are sure to be clear, and those that are sure to be set.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct KnownBits {
    pub(crate) width: u32,
    pub(crate) zeros: u128,
    pub(crate) ones: u128,
}

impl KnownBits {
    fn new(width: u32, zeros: u128, ones: u128) -> Self {
        Self { width, zeros: zeros & mask(width), ones: ones & mask(width) }
    }

    fn unknown(width: u32) -> Self {
        Self::new(width, 0, 0)
    }

    fn exactly(width: u32, value: u128) -> Self {
        Self::new(width, !value, value)
    }

    /// The leading bits that all of a range's members share.
    fn of_range(range: Range) -> Self {
        let (least, most) = range.unsigned_bounds();
        let shared = !mask(128 - (least ^ most).leading_zeros());
        Self::new(range.width(), !least & shared, least & shared)
    }

    fn at_most(width: u32, most: u128) -> Self {
        Self::of_range(Range::between(width, 0, most))
    }

    /// The greatest value, as an unsigned number.
    pub(crate) fn most(self) -> u128 {
        !self.zeros & mask(self.width)
    }

    pub(crate) fn is_negative(self) -> bool {
        self.ones & sign_bit(self.width) != 0
    }

    pub(crate) fn is_non_negative(self) -> bool {
        self.zeros & sign_bit(self.width) != 0
    }

    pub(crate) fn trailing_zeros(self) -> u32 {
        self.zeros.trailing_ones()
    }

    fn complement(self) -> Self {
        Self::new(self.width, self.ones, self.zeros)
    }

    /// What holds of a value that is one or the other.
    fn either(self, other: Self) -> Self {
        Self::new(self.width, self.zeros & other.zeros, self.ones & other.ones)
    }

    /// What holds of a value that is both, unless they contradict each other.
    fn both(self, other: Self) -> Self {
        let both = Self::new(self.width, self.zeros | other.zeros, self.ones | other.ones);
        if both.zeros & both.ones == 0 { both } else { self }
    }

    fn resized(self, width: u32, signed: bool) -> Self {
        let extend = |bits| Int::new(self.width, bits).signed() as u128;
        if signed {
            Self::new(width, extend(self.zeros), extend(self.ones))
        } else {
            Self::new(width, self.zeros | !mask(self.width), self.ones)
        }
    }

    /// A bit of the sum is known where both operands' bits and the carry into it are.
    fn plus(self, other: Self, carry: u128) -> Self {
        let most = self.most().wrapping_add(other.most()).wrapping_add(carry);
        let least = self.ones.wrapping_add(other.ones).wrapping_add(carry);
        let carries = !(most ^ self.zeros ^ other.zeros) | (least ^ self.ones ^ other.ones);
        let known = (self.zeros | self.ones) & (other.zeros | other.ones) & carries;
        Self::new(self.width, !most & known, least & known)
    }

    fn times(self, other: Self) -> Self {
        let low = Self::new(self.width, mask((self.trailing_zeros() + other.trailing_zeros()).min(128)), 0);
        let settled = mask((self.zeros | self.ones).trailing_ones().min((other.zeros | other.ones).trailing_ones()));
        let product = self.ones.wrapping_mul(other.ones);
        let most = self.most().checked_mul(other.most()).map_or(mask(self.width), |most| most.min(mask(self.width)));
        low.both(Self::new(self.width, !product & settled, product & settled)).both(Self::at_most(self.width, most))
    }

    fn shifted(self, op: BinaryOp, amount: Self) -> Self {
        let by = |by: u32| match op {
            BinaryOp::Shl => Self::new(self.width, self.zeros << by | mask(by), self.ones << by),
            BinaryOp::LShr => Self::new(self.width, !(self.most() >> by), self.ones >> by),
            _ => {
                let shift = |bits| (Int::new(self.width, bits).signed() >> by) as u128;
                Self::new(self.width, shift(self.zeros), shift(self.ones))
            }
        };
        let candidates = amount.ones.min(self.width.into())..=amount.most().min((self.width - 1).into());
        let possible = candidates.filter(|by| by & amount.zeros == 0 && by & amount.ones == amount.ones);
        possible.map(|amount| by(amount as u32)).reduce(Self::either).unwrap_or(Self::exactly(self.width, 0))
    }
}

impl Facts<'_> {
    /// The known bits of an integer or pointer. Other values have none.
    pub(crate) fn bits(self, value: Value) -> Option<KnownBits> {
        let width = self.width(value)?;
        if let Some(int) = self.int(value) {
            return Some(KnownBits::exactly(width, int.unsigned()));
        } else if self.is_zero(value) {
            return Some(KnownBits::exactly(width, 0));
        }
        let computed = value.as_inst().and_then(|inst| self.deeper()?.bits_of_inst(inst, width));
        let declared = self.declared_range(value).map(KnownBits::of_range);
        let aligned = self.bits_of_address(value, width);
        Some([computed, declared, aligned].into_iter().flatten().fold(KnownBits::unknown(width), KnownBits::both))
    }

    pub(crate) fn is_non_negative(self, value: Value) -> bool {
        self.bits(value).is_some_and(KnownBits::is_non_negative)
    }

    /// The alignment that a pointer is sure to have, in bytes.
    pub fn alignment(self, pointer: Value) -> u64 {
        1 << self.bits(pointer).map_or(0, |bits| bits.trailing_zeros().min(32))
    }

    /// The low bits of a pointer whose alignment is stated.
    fn bits_of_address(self, pointer: Value, width: u32) -> Option<KnownBits> {
        let module = self.module;
        module.address_space(self.type_of(pointer))?;
        let (align, offset) = match pointer {
            Value::Const(constant) => {
                let (base, offset) = constant_offset(module, constant);
                let global = module.global(module.as_global(base)?);
                let natural = || Some(module.layout(global.value_type).ok()?.align);
                (global.as_variable().and(global.align.or_else(natural))?.bytes(), offset as u128)
            }
            Value::Inst(inst) if let Op::Alloca { align, .. } = self.body[inst].op => (align?.bytes(), 0),
            Value::Inst(inst) if let Some(node) = self.body.attachment(inst, KnownAttachment::Align) => {
                (module.md_u64(module.md_operands(node).next()?)?, 0)
            }
            _ if let Attr::Int(_, align) = self.attribute(pointer, AttrKind::Align)? => (align, 0),
            _ => return None,
        };
        let low = mask(align.trailing_zeros());
        Some(KnownBits::new(width, !offset & low, offset & low))
    }

    fn bits_of_inst(self, inst: InstId, width: u32) -> Option<KnownBits> {
        use CastOp::*;
        let operands = self.body.operands(inst);
        match self.body[inst].op {
            Op::Binary(_) => self.bits_of_binary(self.any_binary(inst.into())?),
            Op::Cast(op @ (Trunc | ZExt | SExt | PtrToInt | IntToPtr)) => {
                let mut source = self.bits(operands[0])?;
                if self.body[inst].flags.contains(Flags::NNEG) {
                    source = source.both(KnownBits::new(source.width, sign_bit(source.width), 0));
                }
                Some(source.resized(width, op == SExt))
            }
            Op::Select => {
                // An `undef` arm need not be what the condition has tested.
                let arm = |value, taken| {
                    let (own, given) = (self.bits(value)?, self.bits_given(value, operands[0], taken)?);
                    Some(if given.zeros | given.ones != 0 && self.is_well_defined(value) {
                        own.both(given)
                    } else {
                        own
                    })
                };
                Some(arm(operands[1], true)?.either(arm(operands[2], false)?))
            }
            Op::Phi => self.bits_of_phi(inst, width),
            Op::ExtractElement => self.bits_of_lane(operands[0], self.int(operands[1])?.unsigned()),
            Op::Freeze if self.is_well_defined(operands[0]) => self.bits(operands[0]),
            Op::GetElementPtr(source) => {
                let base = self.bits(operands[0]).filter(|base| base.zeros | base.ones != 0)?;
                // Each index in turn, with the others at zero or at the field that they name.
                let mut offset = KnownBits::exactly(width, 0);
                let indices = |varied: usize| {
                    let stand_in = move |at: usize| Int::new(64, (at == varied).into());
                    operands.iter().enumerate().skip(1).map(move |(at, index)| self.int(*index).or(Some(stand_in(at))))
                };
                let fixed = gep_offset(self.module, source, indices(0))?;
                for (at, index) in operands.iter().enumerate().skip(1).filter(|(_, index)| self.int(**index).is_none())
                {
                    let stride = gep_offset(self.module, source, indices(at))?.wrapping_sub(fixed);
                    let step = self.bits(*index)?.resized(width, true).times(KnownBits::exactly(width, stride as u128));
                    offset = offset.plus(step, 0);
                }
                Some(base.plus(offset, 0).plus(KnownBits::exactly(width, fixed as u128), 0))
            }
            Op::Call(_) | Op::Invoke(_) => self.bits_of_call(inst.into(), width),
            _ => None,
        }
    }

    fn bits_of_lane(self, vector: Value, lane: u128) -> Option<KnownBits> {
        match self.definition(vector) {
            Some((Op::InsertElement, &[_, scalar, at])) if self.int(at)?.unsigned() == lane => {
                self.deeper()?.bits(scalar)
            }
            Some((Op::InsertElement, &[rest, ..])) => self.deeper()?.bits_of_lane(rest, lane),
            _ => self.bits(self.module.element(vector.as_const()?, lane.try_into().ok()?)?.into()),
        }
    }

    fn bits_of_binary(self, binary: Binary) -> Option<KnownBits> {
        use BinaryOp::*;
        let (a, b) = (self.bits(binary.left)?, self.bits(binary.right)?);
        let width = a.width;
        let known = match binary.op {
            And => KnownBits::new(width, a.zeros | b.zeros, a.ones & b.ones),
            Or => KnownBits::new(width, a.zeros & b.zeros, a.ones | b.ones),
            Xor => {
                KnownBits::new(width, (a.zeros & b.zeros) | (a.ones & b.ones), (a.zeros & b.ones) | (a.ones & b.zeros))
            }
            Add => a.plus(b, 0),
            Sub if binary.has(Flags::NUW) => {
                a.plus(b.complement(), 1).both(KnownBits::at_most(width, a.most().saturating_sub(b.ones)))
            }
            Sub => a.plus(b.complement(), 1),
            Mul => a.times(b),
            Shl | LShr | AShr => a.shifted(binary.op, b),
            UDiv => KnownBits::at_most(width, a.most() / b.ones.max(1)),
            SDiv if a.is_non_negative() && b.is_non_negative() => KnownBits::at_most(width, a.most() / b.ones.max(1)),
            URem => {
                let low = mask(b.trailing_zeros());
                KnownBits::at_most(width, a.most().min(b.most().saturating_sub(1))).both(KnownBits::new(
                    width,
                    a.zeros & low,
                    a.ones & low,
                ))
            }
            SRem if a.is_non_negative() => KnownBits::at_most(width, a.most()),
            _ => return None,
        };
        let keeps_sign = match binary.op {
            Add | Mul => b.is_non_negative(),
            Sub => b.is_negative(),
            Shl => true,
            _ => false,
        };
        let is_non_negative = binary.has(Flags::NSW) && a.is_non_negative() && keeps_sign;
        Some(known.both(KnownBits::new(width, if is_non_negative { sign_bit(width) } else { 0 }, 0)))
    }

    fn bits_of_call(self, call: Value, width: u32) -> Option<KnownBits> {
        let Some((intrinsic, args)) = self.intrinsic(call) else { return self.bits(self.returned_argument(call)?) };
        let arg = |index: usize| self.bits(*args.get(index)?);
        Some(match intrinsic {
            Intrinsic::Ctpop | Intrinsic::Ctlz | Intrinsic::Cttz => KnownBits::at_most(width, width.into()),
            Intrinsic::Umin => {
                arg(0)?.either(arg(1)?).both(KnownBits::at_most(width, arg(0)?.most().min(arg(1)?.most())))
            }
            Intrinsic::Smax if arg(0)?.is_non_negative() || arg(1)?.is_non_negative() => {
                arg(0)?.either(arg(1)?).both(KnownBits::new(width, sign_bit(width), 0))
            }
            Intrinsic::Umax | Intrinsic::Smin | Intrinsic::Smax => arg(0)?.either(arg(1)?),
            Intrinsic::UsubSat => KnownBits::at_most(width, arg(0)?.most()),
            Intrinsic::Abs if self.is_one(*args.get(1)?) => KnownBits::new(width, sign_bit(width), 0),
            _ => return None,
        })
    }

    fn bits_of_phi(self, phi: InstId, width: u32) -> Option<KnownBits> {
        if let Some((start, step)) = self.recurrence(phi) {
            let (start, by) = (self.bits(start)?, self.bits(step.beside(phi.into())?)?);
            let low = match step.op {
                BinaryOp::Add | BinaryOp::Sub | BinaryOp::And | BinaryOp::Or | BinaryOp::Mul => {
                    mask(start.trailing_zeros().min(by.trailing_zeros()))
                }
                BinaryOp::Shl if step.left == phi.into() => mask(start.trailing_zeros()),
                BinaryOp::LShr | BinaryOp::UDiv if step.left == phi.into() => {
                    KnownBits::at_most(width, start.most()).zeros
                }
                _ => 0,
            };
            let grows =
                matches!(step.op, BinaryOp::Add | BinaryOp::Mul) && step.has(Flags::NSW) && by.is_non_negative();
            let zeros = low | if grows && start.is_non_negative() { sign_bit(width) } else { 0 };
            if zeros != 0 {
                return Some(KnownBits::new(width, zeros, 0));
            }
        }
        let (near, block) = (self.deeper().map(|_| self.within(1))?, self.body.block_of(phi)?);
        let mut known: Option<KnownBits> = None;
        for (value, from) in self.body.incoming(phi).filter(|(value, _)| *value != phi.into()) {
            let given = self
                .edge_condition(from, block)
                .and_then(|(condition, taken)| near.bits_given(value, condition, taken));
            let bits = near.bits(value)?.both(given.unwrap_or(KnownBits::unknown(width)));
            known = Some(known.map_or(bits, |known| known.either(bits))).filter(|known| known.zeros | known.ones != 0);
            known?;
        }
        known
    }

    /// The start and the step of a loop variable.
    pub(super) fn recurrence(self, phi: InstId) -> Option<(Value, Binary)> {
        let &[first, _, second, _] = self.body.operands(phi) else { return None };
        let step = |value| self.any_binary(value).filter(|step| step.beside(phi.into()).is_some());
        step(first).map(|step| (second, step)).or_else(|| Some((first, step(second)?)))
    }

    /// What the outcome of a comparison with a number says about `value`.
    fn bits_given(self, value: Value, condition: Value, outcome: bool) -> Option<KnownBits> {
        let region = self.comparison(condition).filter(|comparison| comparison.left == value).and_then(|comparison| {
            let predicate: IntPredicate = comparison.with_outcome(outcome).predicate;
            Range::satisfying(predicate, self.int(comparison.right)?)
        });
        Some(region.map_or(KnownBits::unknown(self.width(value)?), KnownBits::of_range))
    }

    /// Whether a value is 0 or -1.
    pub(crate) fn is_all_sign_bits(self, value: Value) -> bool {
        self.is_bool(value)
            || self.cast_source(CastOp::SExt, value).is_some_and(|source| self.is_bool(source))
            || self.with_number(BinaryOp::AShr, value).is_some_and(|(_, by)| by.unsigned() + 1 == by.bits().into())
    }

    /// Whether a value has exactly one bit set.
    pub(crate) fn is_power_of_two(self, value: Value) -> bool {
        let Some(deeper) = self.deeper() else { return false };
        let keeps_its_bit = || self.flags(value).intersects(Flags::NUW | Flags::NSW | Flags::EXACT);
        match self.definition(value) {
            // Shifting the bit of 1 out would be poison.
            Some((Op::Binary(BinaryOp::Shl), &[shifted, _])) if self.is_one(shifted) => true,
            Some((Op::Binary(BinaryOp::Shl | BinaryOp::LShr), &[shifted, _])) => {
                keeps_its_bit() && deeper.is_power_of_two(shifted)
            }
            Some((Op::Cast(CastOp::ZExt), &[narrow])) => deeper.is_power_of_two(narrow),
            Some((Op::Select, operands)) => operands[1..].iter().all(|arm| deeper.is_power_of_two(*arm)),
            _ => self.int(value).is_some_and(|int| int.unsigned().is_power_of_two()),
        }
    }

    /// Whether a value has at most one bit set.
    pub(crate) fn is_power_of_two_or_zero(self, value: Value) -> bool {
        let Some(deeper) = self.deeper() else { return false };
        match self.definition(value) {
            Some((Op::Binary(BinaryOp::Shl | BinaryOp::LShr) | Op::Cast(CastOp::ZExt | CastOp::Trunc), operands)) => {
                deeper.is_power_of_two_or_zero(operands[0])
            }
            Some((Op::Binary(BinaryOp::And), operands)) => {
                operands.iter().any(|it| deeper.is_power_of_two_or_zero(*it))
            }
            Some((Op::Select, operands)) => operands[1..].iter().all(|arm| deeper.is_power_of_two_or_zero(*arm)),
            _ => self.int(value).is_some_and(|int| int.unsigned().count_ones() <= 1),
        }
    }
}
