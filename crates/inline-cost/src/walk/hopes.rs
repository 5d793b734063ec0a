//! The two savings that a later instruction can take back.
//!
//! A stack slot of the caller that the callee only loads and stores can be split into registers, which makes those
//! accesses free. A load from an address that has been loaded before is free while nothing may have been written.

use indexmap::IndexMap;
use optsim_ir::{ConstId, InstId, Value};
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::Walk;
use crate::{CostCause, Saving, Sink};

/// A value of the caller that arguments point into.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct BaseId(u32);

#[derive(Debug)]
struct Base {
    /// The width of an offset from it.
    offset_bits: u32,
    /// If it is a stack slot, what has been saved on it. None once it has escaped.
    saved: Option<i64>,
}

#[derive(Debug, Default)]
pub(super) struct Hopes {
    bases: IndexMap<Value, Base, FxBuildHasher>,
    /// What has been saved on repeated loads. None once memory may have changed.
    saved_on_loads: Option<i64>,
    loaded_constants: FxHashSet<ConstId>,
}

impl Hopes {
    pub(super) fn reset(&mut self) {
        self.bases.clear();
        self.saved_on_loads = Some(0);
        self.loaded_constants.clear();
    }

    pub(super) fn base(&mut self, value: Value, offset_bits: u32) -> BaseId {
        BaseId(self.bases.insert_full(value, Base { offset_bits, saved: Some(0) }).0 as u32)
    }

    pub(super) fn offset_bits(&self, base: BaseId) -> u32 {
        self.bases[base.0 as usize].offset_bits
    }

    fn saved_on(&mut self, slot: BaseId) -> &mut Option<i64> {
        &mut self.bases[slot.0 as usize].saved
    }
}

impl<S: Sink> Walk<'_, S> {
    /// Notes that an instruction points into the same stack slot as `source`, unless that has escaped.
    #[inline]
    pub(super) fn share_slot(&mut self, inst: InstId, source: Value) {
        if let Some(slot) = self.values.get(source).slot.filter(|slot| self.hopes.saved_on(*slot).is_some()) {
            self.values.of_inst(inst).slot = Some(slot);
        }
    }

    /// Accounts for a use of `pointer`, which is a saving if it `is_splittable` and the slot has not escaped.
    #[inline]
    pub(super) fn use_slot(&mut self, pointer: Value, is_splittable: bool) -> Option<Saving> {
        if !is_splittable {
            self.escape(pointer);
            return None;
        }
        *self.hopes.saved_on(self.values.get(pointer).slot?).as_mut()? += i64::from(self.options.instruction_cost);
        Some(Saving::StackSlot)
    }

    /// Gives up on the stack slot that `value` points into, if any.
    #[inline]
    pub(super) fn escape(&mut self, value: Value) {
        if let Some(saved) = self.values.get(value).slot.and_then(|slot| self.hopes.saved_on(slot).take()) {
            self.ledger.charge(CostCause::StackSlotEscapes, saved);
            // The stores to it that were thought to go now stay.
            self.clobber_loads();
        }
    }

    /// Accounts for a load from `pointer`, which is a saving if it `is_reusable` and not the first.
    pub(super) fn reuse_load(&mut self, pointer: Value, is_reusable: bool) -> Option<Saving> {
        let saved = self.hopes.saved_on_loads.as_mut()?;
        let is_repeat = match pointer {
            Value::Const(constant) => !self.hopes.loaded_constants.insert(constant),
            _ => std::mem::replace(&mut self.values.get_mut(pointer)?.was_loaded, true),
        };
        (is_repeat && is_reusable).then(|| {
            *saved += i64::from(self.options.instruction_cost);
            Saving::RepeatedLoad
        })
    }

    /// Whether repeated loads can still be saved.
    pub(super) fn hopes_for_loads(&self) -> bool {
        self.hopes.saved_on_loads.is_some()
    }

    /// Gives up on repeated loads, both those so far and those to come.
    #[inline]
    pub(super) fn clobber_loads(&mut self) {
        if let Some(saved) = self.hopes.saved_on_loads.take() {
            self.ledger.charge(CostCause::LoadsClobbered, saved);
        }
    }
}
