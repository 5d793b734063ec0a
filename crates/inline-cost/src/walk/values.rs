//! What this call makes known about the callee's values.

use optsim_analysis::fold;
use optsim_ir::{Body, ConstId, InstId, Int, Value};
use smallvec::SmallVec;

use super::hopes::BaseId;
use super::table::Table;
use super::{Argument, Pointer, Request, Walk, arguments};
use crate::{Event, Saving, Sink};

/// A pointer at a known distance from one of the caller's values.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Address {
    pub(super) base: BaseId,
    pub(super) offset: i64,
}

/// All that is known of one value.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Knowledge {
    /// What it equals: a constant, or a value of the *caller*.
    pub(super) equals: Option<Value>,
    /// Where it points. An integer made from a pointer keeps this.
    pub(super) address: Option<Address>,
    /// The caller's stack slot that it points into.
    pub(super) slot: Option<BaseId>,
    /// Whether something has been loaded through it.
    pub(super) was_loaded: bool,
}

/// The knowledge of each parameter, then of each instruction.
#[derive(Debug, Default)]
pub(super) struct Values {
    table: Table<Knowledge>,
    params: usize,
}

impl Values {
    const NOTHING: Knowledge = Knowledge { equals: None, address: None, slot: None, was_loaded: false };

    pub(super) fn reset(&mut self, body: &Body) {
        self.params = body.params().len();
        self.table.reset(self.params + body.inst_bound());
    }

    #[inline]
    fn index(&self, value: Value) -> Option<usize> {
        match value {
            Value::Param(index) => Some(index as usize),
            Value::Inst(inst) => Some(self.params + inst.index()),
            _ => None,
        }
    }

    #[inline]
    pub(super) fn get(&self, value: Value) -> &Knowledge {
        self.index(value).map_or(&Self::NOTHING, |index| self.table.get(index))
    }

    /// The knowledge of a parameter or an instruction, to add to.
    #[inline]
    pub(super) fn get_mut(&mut self, value: Value) -> Option<&mut Knowledge> {
        self.index(value).map(|index| self.table.get_mut(index))
    }

    #[inline]
    pub(super) fn of_inst(&mut self, inst: InstId) -> &mut Knowledge {
        self.table.get_mut(self.params + inst.index())
    }

    /// The constant that a value is for this call, though it is not written as one.
    #[inline]
    pub(super) fn discovered(&self, value: Value) -> Option<ConstId> {
        self.get(value).equals?.as_const()
    }

    /// The constant that a value is, as written or for this call.
    #[inline]
    pub(super) fn constant(&self, value: Value) -> Option<ConstId> {
        value.as_const().or_else(|| self.discovered(value))
    }

    /// The constant that a value is, or else the value.
    #[inline]
    pub(super) fn resolved(&self, value: Value) -> Value {
        self.discovered(value).map_or(value, Value::Const)
    }
}

impl<S: Sink> Walk<'_, S> {
    /// Gives each parameter what is known of its argument.
    pub(super) fn bind_arguments(&mut self) {
        let Request { scene, rules, site, .. } = self.request;
        for (index, Argument { value, pointer }) in arguments(scene, rules, site).enumerate().take(self.values.params) {
            let mut known = Knowledge { equals: Some(value), ..Values::NOTHING };
            if let Some(Pointer { root, offset, offset_bits, is_on_stack }) = pointer {
                let base = self.hopes.base(root, offset_bits);
                (known.address, known.slot) = (Some(Address { base, offset }), is_on_stack.then_some(base));
            }
            *self.values.table.get_mut(index) = known;
            self.ledger.note(Event::Argument {
                is_constant: value.as_const().is_some(),
                has_base: known.address.is_some(),
                is_on_stack: known.slot.is_some(),
            });
        }
    }

    /// The integer that a value is, as written or for this call.
    #[inline]
    pub(super) fn int(&self, value: Value) -> Option<Int> {
        self.module.as_int(self.values.constant(value)?)
    }

    /// Notes what an instruction folds to.
    pub(super) fn resolve(&mut self, inst: InstId, value: impl Into<Value>) -> Saving {
        let value = value.into();
        self.values.of_inst(inst).equals = Some(value);
        self.ledger.note(Event::Known(value));
        Saving::Folded
    }

    /// Folds an instruction whose operands are all constants.
    #[inline]
    pub(super) fn fold(&mut self, inst: InstId) -> Option<Saving> {
        let operands = self.body.operands(inst).iter().map(|operand| self.values.constant(*operand));
        if !operands.clone().all(|operand| operand.is_some()) {
            return None;
        }
        let folded = fold::inst(self.module, &self.body[inst], &operands.flatten().collect::<SmallVec<_, 8>>())?;
        Some(self.resolve(inst, folded))
    }
}
