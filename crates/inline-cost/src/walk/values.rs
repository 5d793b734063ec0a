//! What this call makes known about the callee's values.

use optsim_analysis::fold;
use optsim_ir::{Body, ConstId, Constant, Flags, GlobalKind, InstId, Int, Op, Value};
use smallvec::SmallVec;

use super::Walk;
use super::hopes::BaseId;
use super::table::Table;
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
        let (scene, site) = (self.request.scene, self.request.site);
        let caller = scene.caller_body(site);
        for (index, &argument) in scene.call(site).args.iter().enumerate().take(self.values.params) {
            let mut known = Knowledge { equals: Some(argument), ..Values::NOTHING };
            if let Some(space) = self.module.address_space(caller.type_of(self.module, argument))
                && let Some((root, offset)) = self.strip_offsets(caller, argument)
            {
                let is_slot = root.as_inst().is_some_and(|root| matches!(caller[root].op, Op::Alloca { .. }));
                let base = self.hopes.base(root, self.module.data_layout().index_bits(space));
                (known.address, known.slot) = (Some(Address { base, offset }), is_slot.then_some(base));
            }
            *self.values.table.get_mut(index) = known;
            self.ledger.note(Event::Argument {
                is_constant: argument.as_const().is_some(),
                has_base: known.address.is_some(),
                is_on_stack: known.slot.is_some(),
            });
        }
    }

    /// One of the caller's pointers as a base and an offset, unless some step to it is variable or not `inbounds`.
    fn strip_offsets(&self, caller: &Body, mut pointer: Value) -> Option<(Value, i64)> {
        let module = self.module;
        let mut total = 0i64;
        // Unreachable code can compute a pointer from itself.
        for _ in 0..caller.inst_count() + module.global_bound() + optsim_ir::MAX_NESTING {
            let (flags, base, offset) = match pointer {
                Value::Inst(inst) if let Op::GetElementPtr(source) = caller[inst].op => {
                    let indices = caller.operands(inst)[1..].iter().map(|index| module.as_int(index.as_const()?));
                    (caller[inst].flags, caller.operands(inst)[0], fold::gep_offset(module, source, indices))
                }
                Value::Const(constant) => match module.constant(constant) {
                    Constant::Expr(expr) if let Op::GetElementPtr(source) = expr.op => {
                        let indices = expr.operands[1..].iter().map(|index| module.as_int(*index));
                        (expr.flags, expr.operands[0].into(), fold::gep_offset(module, source, indices))
                    }
                    Constant::Global(id)
                        if let GlobalKind::Alias(aliasee) = module.global(*id).kind
                            && !self.request.rules.is_interposable(module.global(*id)) =>
                    {
                        (Flags::INBOUNDS, aliasee.into(), Some(0))
                    }
                    _ => break,
                },
                _ => break,
            };
            total = total.wrapping_add(offset.filter(|_| flags.contains(Flags::INBOUNDS))?);
            pointer = base;
        }
        Some((pointer, total))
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
        let folded = fold::inst(self.module, &self.body[inst], &operands.flatten().collect::<SmallVec<[_; 8]>>())?;
        Some(self.resolve(inst, folded))
    }
}
