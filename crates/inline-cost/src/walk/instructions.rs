//! What each kind of instruction costs. Every rule gives the saving that makes it free, or none if it is charged for.

use optsim_analysis::{Simplifier, SwitchLowering, fold};
use optsim_ir::{AtomicOrdering, BinaryOp, CastOp, Constant, Flags, InstId, KnownAttachment, Op, TypeId, Value};

use super::Walk;
use crate::{CostCause, Event, Reason, Saving, Sink};

/// The largest frame in which an `alloca` may get its size from a constant argument.
const MOST_FOLDED_STACK_BYTES: u64 = 65_536;

impl<S: Sink> Walk<'_, S> {
    pub(super) fn visit(&mut self, inst: InstId) -> Option<Saving> {
        let is_volatile = self.body[inst].flags.contains(Flags::VOLATILE);
        match (self.body[inst].op, self.body.operands(inst)) {
            (Op::Load(access), &[pointer]) => self
                .use_slot(pointer, !is_volatile && access.ordering.is_none())
                .or_else(|| {
                    self.reuse_load(pointer, !is_volatile && access.ordering <= Some(AtomicOrdering::Unordered))
                })
                .or_else(|| self.access_memory()),
            (Op::Store(access), &[_, pointer]) => {
                self.use_slot(pointer, !is_volatile && access.ordering.is_none()).or_else(|| {
                    self.clobber_loads();
                    self.access_memory()
                })
            }
            (Op::Alloca { allocated, .. }, &[count]) => self.allocate(inst, allocated, count),
            (Op::GetElementPtr(source), _) => self.address(inst, source),
            (Op::Call(_) | Op::Invoke(_) | Op::CallBr(_), _) => self.call(inst),
            (Op::Phi, _) => Some(self.merge(inst)),
            (Op::Select, &[condition, if_true, if_false]) => self.select(inst, condition, if_true, if_false),
            (Op::ICmp(predicate), &[left, right]) => self
                .fold(inst)
                .or_else(|| self.guard_recursion(inst))
                .or_else(|| self.compare(inst, predicate, left, right)),
            (Op::FCmp(_), _) => self.fold(inst).or_else(|| self.guard_recursion(inst)),
            (Op::Binary(BinaryOp::Sub), &[left, right]) => {
                self.subtract_pointers(inst, left, right).or_else(|| self.arithmetic(inst))
            }
            (Op::Binary(_) | Op::FNeg, _) => self.arithmetic(inst),
            (Op::Cast(op), &[source]) => self.fold(inst).or_else(|| self.cast(inst, op, source)),
            (Op::ExtractValue, _) => Some(self.extract_value(inst).unwrap_or(Saving::NoCode)),
            (Op::InsertValue, _) => self.fold(inst).or_else(|| self.opaque(inst)),

            // One return becomes a fall-through.
            (Op::Ret, _) => (!std::mem::replace(&mut self.tally.has_returned, true)).then_some(Saving::NoCode),
            (Op::Unreachable, _) | (Op::Br, [_]) => Some(Saving::NoCode),
            (Op::Br | Op::Switch, [condition, ..]) if self.int(*condition).is_some() => Some(Saving::Folded),
            (Op::Br, _) => self.body.attachment(inst, KnownAttachment::MakeImplicit).map(|_| Saving::NoCode),
            (Op::Switch, &[_, default, ..]) => self.switch(inst, default),
            (Op::IndirectBr, _) => self.refuse(Reason::IndirectBranch),
            (Op::Resume | Op::CleanupRet | Op::CatchRet, _) => None,
            _ => self.opaque(inst),
        }
    }

    /// An instruction that no rule sees through. Unless it is free on the target, the stack slots that it uses escape.
    pub(super) fn opaque(&mut self, inst: InstId) -> Option<Saving> {
        self.if_free(inst).or_else(|| self.escape_operands(inst))
    }

    pub(super) fn if_free(&self, inst: InstId) -> Option<Saving> {
        self.request.target.is_free(self.module, self.body, inst).then_some(Saving::NoCode)
    }

    pub(super) fn escape_operands(&mut self, inst: InstId) -> Option<Saving> {
        self.body.operands(inst).iter().for_each(|operand| self.escape(*operand));
        None
    }

    /// An instruction that cannot be inlined.
    pub(super) fn refuse(&mut self, reason: Reason) -> Option<Saving> {
        self.obstacle = Some(reason);
        None
    }

    fn access_memory(&mut self) -> Option<Saving> {
        self.ledger.charge(CostCause::MemoryAccess, self.options.memory_access_cost);
        None
    }

    fn allocate(&mut self, inst: InstId, element: TypeId, count: Value) -> Option<Saving> {
        self.escape(count);
        let size = self.module.layout(element).map_or(0, |layout| layout.alloc_size());
        let discovered = self.values.discovered(count).and_then(|count| self.module.as_int(count));
        // LLVM counts one element of an array whose length is written as a constant.
        let elements = discovered.map_or(1, |count| count.unsigned().try_into().unwrap_or(u64::MAX));
        self.tally.stack_bytes = self.tally.stack_bytes.saturating_add(size.saturating_mul(elements));

        let is_static = match discovered {
            Some(_) => self.tally.stack_bytes <= MOST_FOLDED_STACK_BYTES,
            None => self.facts().is_static_alloca(inst),
        };
        if !is_static {
            self.refuse(Reason::DynamicAlloca)
        } else if self.tally.stack_bytes > self.options.max_stack_if_recursive && self.is_caller_recursive() {
            self.refuse(Reason::RecursiveStack)
        } else {
            None
        }
    }

    /// Whether the caller names itself in any of its calls, if only as an argument.
    fn is_caller_recursive(&mut self) -> bool {
        let (scene, site) = (self.request.scene, self.request.site);
        self.ledger.note(Event::CallerSearched);
        *self.is_caller_recursive.get_or_insert_with(|| {
            let (caller, itself) = (scene.caller_body(site), scene.module.address_of(site.caller).into());
            let names_itself = |inst| caller[inst].op.call().is_some() && caller.operands(inst).contains(&itself);
            scene.uses.count(site.caller) > 0 && caller.all_insts().any(names_itself)
        })
    }

    fn arithmetic(&mut self, inst: InstId) -> Option<Saving> {
        let instruction = &self.body[inst];
        match self.simplify(inst) {
            Some(Value::Const(constant)) => return Some(self.resolve(inst, constant)),
            Some(_) => return Some(Saving::Folded),
            None => self.escape_operands(inst),
        };
        if matches!(instruction.op, Op::Binary(op) if op.is_float())
            && !self.module.is_vector(instruction.ty)
            && !self.is_negation(inst)
        {
            self.use_float_library(instruction.ty);
        }
        None
    }

    fn simplify(&self, inst: InstId) -> Option<Value> {
        let (written, is_irreducible) = (self.body.operands(inst), self.digest.is_irreducible(inst));
        let is_as_written = written.iter().all(|operand| self.values.discovered(*operand).is_none());
        if is_as_written && is_irreducible.get() {
            return None;
        }
        let (simplifier, resolved) =
            (Simplifier::new(self.facts()), |index: usize| self.values.resolved(written[index]));
        let simpler = match self.body[inst].op {
            // Flags such as `nsw` are not relied on here.
            Op::Binary(op) => simplifier.binary_with(op, self.body[inst].flags & Flags::FAST, resolved(0), resolved(1)),
            _ => simplifier.with_operands(inst, &[resolved(0)]),
        };
        is_irreducible.update(|known| known || is_as_written && simpler.is_none());
        simpler
    }

    /// Whether it is `fsub -0.0, x`, which only flips a bit.
    fn is_negation(&self, inst: InstId) -> bool {
        let (Op::Binary(BinaryOp::FSub), &[Value::Const(left), _]) = (self.body[inst].op, self.body.operands(inst))
        else {
            return false;
        };
        fold::negate(self.module, left).is_some_and(|negated| self.module.is_zero(negated))
            || self.body[inst].flags.contains(Flags::NSZ) && self.module.is_zero(left)
    }

    fn use_float_library(&mut self, result: TypeId) {
        if self.request.target.needs_float_library(self.module, result) {
            self.ledger.charge(CostCause::FloatLibrary, self.options.call_penalty);
        }
    }

    fn cast(&mut self, inst: InstId, op: CastOp, source: Value) -> Option<Saving> {
        use CastOp::*;
        match op {
            BitCast | PtrToInt | IntToPtr => self.carry_pointer(inst, op, source),
            FpTrunc | FpExt | UiToFp | SiToFp | FpToUi | FpToSi => {
                self.escape(source);
                self.use_float_library(self.body[inst].ty);
            }
            Trunc | ZExt | SExt | PtrToAddr | AddrSpaceCast => self.escape(source),
        }
        self.if_free(inst)
    }

    /// Takes a part out of a constant, or out of an aggregate that the caller put together.
    fn extract_value(&mut self, inst: InstId) -> Option<Saving> {
        let (whole, path) = self.body.operands(inst).split_first()?;
        let whole = self.values.get(*whole).equals?;
        let part = match whole {
            Value::Const(_) => return self.fold(inst),
            _ => {
                let (scene, site) = (self.request.scene, self.request.site);
                self.ledger.note(Event::CallerSearched);
                let caller = optsim_analysis::Facts::new(self.module, site.caller, scene.caller_body(site));
                Simplifier::new(caller).extract_value(whole, path)?
            }
        };
        Some(self.resolve(inst, part))
    }

    fn select(&mut self, inst: InstId, condition: Value, if_true: Value, if_false: Value) -> Option<Saving> {
        let arms = self.values.constant(if_true).zip(self.values.constant(if_false));
        let Some(condition) = self.values.discovered(condition) else {
            let address = self.values.get(if_true).address.filter(|_| self.gives_pointer(inst));
            return match arms {
                Some((one, other)) if one == other => Some(self.resolve(inst, one)),
                _ if address.is_some() && address == self.values.get(if_false).address => {
                    Some(self.alias(inst, if_true))
                }
                _ => self.opaque(inst),
            };
        };
        let uniform = if let Constant::Splat(lane) = self.module.constant(condition) { *lane } else { condition };
        let chosen = match self.module.as_u64(uniform) {
            Some(1) => if_true,
            _ if self.module.is_zero(condition) => if_false,
            _ => {
                let mixed =
                    arms.and_then(|(if_true, if_false)| fold::select(self.module, condition, if_true, if_false));
                return mixed.map(|mixed| self.resolve(inst, mixed)).or_else(|| self.opaque(inst));
            }
        };
        // An arm that is only discovered to be constant does not make the result one.
        Some(if chosen.as_const().is_some() { self.resolve(inst, chosen) } else { self.alias(inst, chosen) })
    }

    /// A phi is always free. It is known if all the edges that may still be taken bring the same thing.
    fn merge(&mut self, phi: InstId) -> Saving {
        let Some(block) = self.body.block_of(phi) else { return Saving::NoCode };
        let is_live = |&(value, from): &(Value, _)| value != phi.into() && !self.blocks.is_edge_dead(from, block);
        let mut values = self.body.incoming(phi).filter(is_live).map(|(value, _)| value);
        let Some(first) = values.next() else { return Saving::NoCode };

        let address = |value| self.values.get(value).address.filter(|_| self.values.constant(value).is_none());
        match self.values.constant(first) {
            Some(constant) if values.clone().all(|other| self.values.constant(other) == Some(constant)) => {
                self.resolve(phi, constant)
            }
            None if address(first).is_some() && values.all(|other| address(other) == address(first)) => {
                self.alias(phi, first)
            }
            _ => Saving::NoCode,
        }
    }

    fn switch(&mut self, inst: InstId, default: Value) -> Option<Saving> {
        let (scene, callee, body) = (self.request.scene, self.request.site.callee, self.body);
        let favors_size = || {
            let count = || scene.block_count(callee, body.block_of(inst)?);
            let profile = scene.profile().filter(|_| scene.frequencies.is_some());
            scene.optimizes_size(callee) || profile.is_some_and(|profile| profile.favors_size(count()))
        };
        let first_of_default = default.as_block().and_then(|default| body.first_non_phi(default));
        let has_default = !first_of_default.is_some_and(|first| matches!(body[first].op, Op::Unreachable));

        // Each test is a comparison and a branch. A table also takes a load and a jump.
        let instructions =
            match self.request.target.lower_switch(self.module, body, inst, self.options.table_limits(), favors_size) {
                SwitchLowering::Table(entries) => u64::from(entries) + 2 + 2 * u64::from(has_default),
                SwitchLowering::Search(groups @ ..=3) => 2 * groups.saturating_sub(u64::from(!has_default)),
                // The leaves of a binary search, and about half as many inner nodes.
                SwitchLowering::Search(groups) => 2 * (3 * groups / 2 - 1),
            };
        self.ledger.charge(CostCause::Switch, self.options.instructions(instructions));
        None
    }
}
