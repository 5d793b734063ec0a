//! Follows the caller's pointers through the callee, so that their distances fold and their stack slots are known.

use optsim_analysis::fold;
use optsim_ir::{AttrKind, CastOp, Flags, InstId, Int, IntPredicate, KnownAttachment, TypeId, Value};
use smallvec::SmallVec;

use super::values::Address;
use super::{Request, Walk};
use crate::{Saving, Sink};

impl<S: Sink> Walk<'_, S> {
    pub(super) fn gives_pointer(&self, inst: InstId) -> bool {
        self.module.address_space(self.body[inst].ty).is_some()
    }

    /// Notes that a phi or a `select` gives `source`, which matters if that is a pointer with a known address.
    pub(super) fn alias(&mut self, inst: InstId, source: Value) -> Saving {
        if let Some(address) = self.values.get(source).address.filter(|_| self.gives_pointer(inst)) {
            self.values.of_inst(inst).address = Some(address);
            self.share_slot(inst, source);
        }
        Saving::Folded
    }

    /// Carries a pointer through a cast. Becoming an integer is not yet an escape: that depends on the integer's uses.
    pub(super) fn carry_pointer(&mut self, inst: InstId, op: CastOp, source: Value) {
        if let Some(address) = self.values.get(source).address {
            let bits = |ty| self.module.layout(self.module.scalar_type(ty)).map_or(0, |layout| layout.bits);
            let (from, to) = (bits(self.body.type_of(self.module, source)), bits(self.body[inst].ty));
            if op == CastOp::BitCast || from == to || op == CastOp::IntToPtr && from < to {
                self.values.of_inst(inst).address = Some(address);
            }
        }
        self.share_slot(inst, source);
    }

    /// A `getelementptr` with constant indices is free. Any other is, if it fits an addressing mode.
    pub(super) fn address(&mut self, inst: InstId, source: TypeId) -> Option<Saving> {
        if !self.options.no_address_folding
            && let Some(folded) = self.fold(inst)
        {
            return Some(folded);
        }
        let (&pointer, indices) = self.body.operands(inst).split_first()?;
        if !indices.iter().all(|index| self.values.constant(*index).is_some()) {
            self.escape(pointer);
            let indices = indices.iter().map(|index| self.values.resolved(*index));
            let operands: SmallVec<_, 4> = std::iter::once(pointer).chain(indices).collect();
            return self
                .request
                .target
                .is_address_free(self.module, self.body, inst, &operands)
                .then_some(Saving::NoCode);
        }
        if let Some(Address { base, offset }) = self.values.get(pointer).address
            && self.body[inst].flags.contains(Flags::INBOUNDS)
            && let Some(step) = fold::gep_offset(self.module, source, indices.iter().map(|index| self.int(*index)))
        {
            self.values.of_inst(inst).address = Some(Address { base, offset: offset.wrapping_add(step) });
        }
        self.share_slot(inst, pointer);
        Some(Saving::NoCode)
    }

    /// The offsets of two values from the same base.
    fn offsets(&self, left: Value, right: Value) -> Option<[Int; 2]> {
        let (left, right) = (self.values.get(left).address?, self.values.get(right).address?);
        let offset = |address: Address| Int::new(self.hopes.offset_bits(address.base).min(128), address.offset as u128);
        (left.base == right.base).then(|| [left, right].map(offset))
    }

    pub(super) fn subtract_pointers(&mut self, inst: InstId, left: Value, right: Value) -> Option<Saving> {
        let [left, right] = self.offsets(left, right)?;
        let bits = self.module.int_bits(self.body[inst].ty).filter(|bits| *bits <= 128)?;
        self.resolve(inst, self.module.intern_int(Int::new(bits, left.signed().wrapping_sub(right.signed()) as u128)));
        Some(Saving::PointerDifference)
    }

    /// An `icmp` whose operands are not both constant.
    pub(super) fn compare(
        &mut self,
        inst: InstId,
        predicate: IntPredicate,
        left: Value,
        right: Value,
    ) -> Option<Saving> {
        if let Some([left, right]) = self.offsets(left, right).filter(|_| self.body[inst].ty == TypeId::I1) {
            self.resolve(inst, self.module.bool(fold::compare_ints(predicate, left, right)));
            return Some(Saving::PointerComparison);
        }
        let is_pointer = |constant| self.module.address_space(self.module.constant_type(constant)).is_some();
        let is_with_null = right.as_const().is_some_and(|right| self.module.is_zero(right) && is_pointer(right));
        if is_with_null && matches!(predicate, IntPredicate::Eq | IntPredicate::Ne) {
            if self.is_non_null(left) {
                return Some(self.resolve(inst, self.module.bool(predicate == IntPredicate::Ne)));
            }
            // Such a test is left to a hardware fault.
            if self.body.users(inst).all(|user| self.body.attachment(user, KnownAttachment::MakeImplicit).is_some()) {
                return Some(Saving::NoCode);
            }
        }
        self.use_slot(left, is_with_null)
    }

    fn is_non_null(&self, pointer: Value) -> bool {
        let Request { scene, site, .. } = self.request;
        let is_promised = |index: u32| self.module.call_param_has(&scene.call(site), index as usize, AttrKind::NonNull);
        self.values.get(pointer).slot.is_some() || matches!(pointer, Value::Param(index) if is_promised(index))
    }
}
