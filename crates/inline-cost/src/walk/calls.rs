//! The calls in the callee.

use optsim_analysis::{NoBuiltins, fold, is_real_call, library_function};
use optsim_ir::{AttrKind, ByteSlice, CallSite, Constant, GlobalId, InstId, Int, Intrinsic, ModRef, Op, Value};

use super::{Digest, Request, Scratch, Walk};
use crate::knobs::call_attrs;
use crate::{CostCause, Event, Reason, Saving, Sink, Site, ThresholdCause, Verdict};

/// With a constant length that fits the object, these become plain stores.
const CHECKED_COPIES: [&str; 4] = ["__memcpy_chk", "__memmove_chk", "__mempcpy_chk", "__memset_chk"];

/// Operand bundles that don't let a call write memory.
const HARMLESS_BUNDLES: [&str; 5] = ["convergencectrl", "deopt", "funclet", "kcfi", "ptrauth"];

impl<S: Sink> Walk<'_, S> {
    pub(super) fn call(&mut self, inst: InstId) -> Option<Saving> {
        let (module, call) = (self.module, self.body.call_site(inst)?);
        let (knobs, attrs) = (&self.request.rules.knobs, call_attrs(module, &call));
        if let Some(bonus) = knobs.inner_bonus.read(module, attrs) {
            self.ledger.allow(ThresholdCause::Attribute, bonus);
        }
        if let Some(cost) = knobs.inner_cost.read(module, attrs) {
            self.ledger.charge(CostCause::Attribute, cost);
            return Some(Saving::Overridden);
        }

        let has = |kind| attrs.iter().any(|attrs| attrs.contains(&optsim_ir::Attr::Flag(kind)));
        let is_plain_call = matches!(self.body[inst].op, Op::Call(_));
        if has(AttrKind::ReturnsTwice) && !self.request.scene.has(self.request.site.callee, AttrKind::ReturnsTwice) {
            return self.refuse(Reason::ReturnsTwice);
        }
        if is_plain_call && has(AttrKind::NoDuplicate) {
            self.tally.has_unduplicable_call = true;
            self.ledger.note(Event::NoDuplicate);
        }

        let called = module.as_function(self.values.resolved(call.callee));
        let called = called.filter(|called| module.global(*called).value_type == call.call.signature);
        match called.map(|called| (called, module.function(called).intrinsic)) {
            Some((_, Some(intrinsic))) if is_plain_call => {
                let can_fold = fold::can_fold_intrinsic(intrinsic) && !has(AttrKind::NoBuiltin);
                can_fold.then(|| self.fold(inst)).flatten().or_else(|| self.intrinsic(inst, &call, intrinsic))
            }
            Some((called, _)) if called == self.request.site.callee && !self.request.rules.allows_recursion => {
                self.refuse(Reason::Recursive)
            }
            Some((called, _)) => self.call_known(inst, &call, called),
            None => {
                self.charge_assembly(call.callee);
                self.pass_arguments(&call);
                self.clobber_unless_reading(&call);
                self.escape_operands(inst)
            }
        }
    }

    fn call_known(&mut self, inst: InstId, call: &CallSite, called: GlobalId) -> Option<Saving> {
        let was_indirect = call.callee.as_const().is_none();
        if is_real_call(self.module, called) && !self.is_bounded_copy(call, called) {
            self.pass_arguments(call);
            if was_indirect && !self.request.is_nested {
                self.reward_devirtualizing(inst, called);
            } else {
                self.ledger.charge(CostCause::CallPenalty, self.options.call_penalty);
            }
        }
        if !was_indirect || self.request.scene.attrs(called).memory(self.module).overall().writes() {
            self.clobber_unless_reading(call);
        }
        self.escape_operands(inst)
    }

    fn pass_arguments(&mut self, call: &CallSite) {
        self.ledger.charge(CostCause::Arguments, self.options.instructions(call.args.len() as u64));
    }

    fn clobber_unless_reading(&mut self, call: &CallSite) {
        if !self.hopes_for_loads() {
            return;
        }
        let is_harmless = |tag| HARMLESS_BUNDLES.iter().any(|harmless| self.module.symbol_text(tag) == *harmless);
        // A bundle overrides what the called function promises, but not what the call itself does.
        let access: ModRef = match call.bundles(self.module).all(|(tag, _)| is_harmless(tag)) {
            true => self.module.call_memory(call).overall(),
            false => call.call.attrs.function(self.module).memory(self.module).overall(),
        };
        if access.writes() {
            self.clobber_loads();
        }
    }

    /// An indirect call whose target is now known may be inlined next. The room that it would leave comes off the cost.
    fn reward_devirtualizing(&mut self, call: InstId, called: GlobalId) {
        let site = Site { caller: self.request.site.callee, call, callee: called };
        self.ledger.note(Event::Nested(site));
        let request = Request { site, is_nested: true, ..self.request };
        let digest = self.module.body(called).map(|body| Digest::of(self.module, body));
        let outcome = super::weigh(request, digest.as_ref(), &mut Scratch::default(), self.interruptions, &mut ());
        if !matches!(outcome.assessment.verdict, Verdict::Never(_)) {
            self.ledger.charge(CostCause::Devirtualized, -outcome.margin.max(0));
        }
    }

    fn is_bounded_copy(&self, call: &CallSite, called: GlobalId) -> bool {
        let &[_, _, length, room] = call.args else { return false };
        let scene = self.request.scene;
        let is_builtin =
            |name| CHECKED_COPIES.contains(&name) && !NoBuiltins::of(self.module, scene.attrs(called)).contains(name);
        self.int(length).zip(self.int(room)).is_some_and(|(length, room)| length.unsigned() <= room.unsigned())
            && library_function(self.module, called).is_some_and(is_builtin)
    }

    fn intrinsic(&mut self, inst: InstId, call: &CallSite, intrinsic: Intrinsic) -> Option<Saving> {
        use Intrinsic::*;
        match (intrinsic, call.args) {
            // They stay, but the stack slots that they copy can still be split.
            (Memcpy | Memmove | Memset, _) => {
                self.clobber_loads();
                None
            }
            (LoadRelative, _) => {
                self.ledger.charge(CostCause::Expansion, self.options.instructions(3));
                None
            }
            (IcallBranchFunnel | Localescape, _) => self.refuse(Reason::UninlinableIntrinsic),
            (VaStart, _) => self.refuse(Reason::VarArgs),
            (LaunderInvariantGroup | StripInvariantGroup, &[pointer]) => {
                self.share_slot(inst, pointer);
                Some(Saving::NoCode)
            }
            (IsConstant, &[value]) => Some(self.resolve(inst, self.module.bool(self.values.constant(value).is_some()))),
            (Objectsize, &[pointer, wants_least, null_is_unknown, at_run_time]) => {
                let is_set = |flag| self.int(flag).is_some_and(|flag| flag.unsigned() == 1);
                let bits =
                    self.module.int_bits(self.body[inst].ty).filter(|bits| *bits <= 128 && !is_set(at_run_time))?;
                let unknown = if is_set(wants_least) { 0 } else { u128::MAX };
                let size = self.bytes_left(pointer, is_set(null_is_unknown)).map_or(unknown, u128::from);
                Some(self.resolve(inst, self.module.intern_int(Int::new(bits, size))))
            }
            // These only claim to write memory, so as to stay in place.
            (
                Assume | Sideeffect | InvariantStart | InvariantEnd | LifetimeStart | LifetimeEnd | NoaliasScopeDecl,
                _,
            )
            | (PtrAnnotation | VarAnnotation, _) => Some(Saving::NoCode),
            _ => {
                self.clobber_unless_reading(call);
                self.opaque(inst)
            }
        }
    }

    /// How many bytes of its object lie at and after a pointer, by the callee's own code.
    fn bytes_left(&self, pointer: Value, null_is_unknown: bool) -> Option<u64> {
        let (object, offset) = self.facts().base_and_offset(pointer, false);
        let size = match object.as_const().map(|constant| self.module.constant(constant)) {
            Some(Constant::Zero) => (!null_is_unknown).then_some(0)?,
            Some(Constant::Global(id)) if self.module.global(*id).is_declaration() => return None,
            Some(Constant::Global(id)) if self.request.rules.is_interposable(self.module.global(*id)) => return None,
            _ => self.facts().object_size(object)?,
        };
        Some(u64::try_from(offset).map_or(0, |offset| size.saturating_sub(offset)))
    }

    fn charge_assembly(&mut self, callee: Value) {
        if self.options.assembly_line_cost != 0
            && let Some(Constant::InlineAsm(assembly)) = callee.as_const().map(|callee| self.module.constant(callee))
        {
            let lines = count_assembly(self.module.symbol_text(assembly.text));
            self.ledger.note(Event::Assembly(lines));
            self.ledger.charge(CostCause::Assembly, i64::from(lines) * i64::from(self.options.assembly_line_cost));
        }
    }
}

/// The lines that are instructions, and stay in the function's own section.
fn count_assembly(text: &[u8]) -> u32 {
    let (mut depth, mut count) = (0, 0);
    for line in text.split_str("\n\t") {
        let code = line.trim_ascii().split_str("#").next().unwrap_or_default();
        depth += i32::from(code.starts_with(b".pushsection")) - i32::from(code.starts_with(b".popsection"));
        count += u32::from(depth == 0 && !code.is_empty() && !code.starts_with(b".") && !code.contains(&b':'));
    }
    count
}
