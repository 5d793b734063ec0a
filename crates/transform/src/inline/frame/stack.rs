//! The callee's stack frame: copies of `byval` arguments, its own slots, and how long each of them lives.

use optsim_ir::{
    Align, Attr, AttrKind, AttrList, AttrSet, Flags, Inst, InstId, Intrinsic, Linkage, Location, Op, TypeId, Value,
};

use crate::inline::Inlining;

/// The slot that stands for a `byval` parameter.
pub(crate) struct ByValue {
    slot: InstId,
    argument: usize,
    bytes: u64,
    align: Align,
}

impl Inlining<'_> {
    /// Gives each `byval` parameter a slot in the caller, unless the callee can use the argument itself.
    pub(crate) fn make_by_value_slots(&mut self) -> Vec<ByValue> {
        let mut slots = Vec::new();
        for argument in 0..self.source.params().len() {
            let Some(Attr::Type(_, allocated)) = self.argument_attr(argument, AttrKind::ByVal) else { continue };
            let (module, pointer) = (&*self.module, self.args[argument]);
            let Ok(layout) = module.layout(allocated) else { continue };
            let attrs = module.function(self.callee).attrs;
            let wanted = attrs.param(module, argument).int(module, AttrKind::Align).map_or(Align::ONE, Align::at_least);
            let (bytes, align) = (layout.store_size(), layout.preferred_align.max(wanted));
            if !attrs.function(module).memory(module).overall().writes() && self.make_aligned(pointer, wanted) {
                continue;
            }
            let alloca =
                Inst::new(Op::Alloca { allocated, align: Some(align) }, self.body.type_of(self.module, pointer));
            let slot = self.body.insert_inst(self.first_inst(self.body.entry()), alloca, &[self.module.i32(1).into()]);
            self.body.set_name(slot, self.body.name(pointer));
            self.args[argument] = slot.into();
            slots.push(ByValue { slot, argument, bytes, align });
        }
        slots
    }

    /// Whether a pointer has an alignment, after raising that of the slot or the variable that it is the address of.
    fn make_aligned(&mut self, pointer: Value, wanted: Align) -> bool {
        if self.facts().alignment(pointer) >= wanted.bytes() {
            return true;
        }
        let fits_stack = self.module.data_layout().stack_align.is_none_or(|natural| wanted <= natural);
        if let Some(Op::Alloca { align, .. }) =
            pointer.as_inst().filter(|_| fits_stack).map(|inst| &mut self.body[inst].op)
        {
            *align = Some(wanted);
            return true;
        }
        let Some(id) = pointer.as_const().and_then(|constant| self.module.as_global(constant)) else { return false };
        let global = self.module.global_mut(id);
        let is_ours = global.linkage.is_local() || (global.linkage == Linkage::External && global.dso_local);
        let may_move =
            is_ours && global.as_variable().is_some() && !global.is_declaration() && global.section.is_none();
        global.align = if may_move { Some(wanted) } else { global.align };
        may_move
    }

    /// Starts the copy by filling the slots from the arguments.
    pub(crate) fn fill_by_value_slots(&mut self, slots: &[ByValue]) {
        for &ByValue { slot, argument, bytes, align } in slots {
            let args = [
                slot.into(),
                self.site().args[argument],
                self.module.i64(bytes).into(),
                self.module.bool(false).into(),
            ];
            let copy = self.call_intrinsic(self.first_inst(self.copies.entry), Intrinsic::Memcpy, TypeId::VOID, &args);
            let module = &*self.module;
            let aligns = [Some(align.bytes()), self.details.attrs.param(module, argument).int(module, AttrKind::Align)];
            let params = aligns
                .map(|bytes| AttrSet::new(module, bytes.map(|bytes| Attr::Int(AttrKind::Align, bytes)).as_slice()));
            let scope = module.global(self.request.caller).subprogram().and(module.global(self.callee).subprogram());
            if let Some(scope) = scope.filter(|_| self.body[copy].location.is_none()) {
                let nowhere = module.add_location(Location::new(0, 0, scope, None));
                self.body[copy].location = Some(self.relocator.location(module, nowhere));
            }
            self.set_call_attrs(copy, AttrList::new(module, AttrSet::EMPTY, AttrSet::EMPTY, &params));
        }
    }

    /// Moves the copy's slots of fixed size to the start of the caller, and returns them after those of `by_value`.
    pub(crate) fn hoist_stack_slots(&mut self, by_value: &[ByValue]) -> Vec<InstId> {
        let mut slots: Vec<_> = by_value.iter().map(|it| it.slot).collect();
        let (entry, start) = (self.body.entry(), self.body.first_inst(self.body.entry()));
        let mut next = self.body.first_inst(self.copies.entry);
        while let Some((inst, after)) = next.and_then(|inst| Some((inst, self.body.next_inst(inst)?))) {
            next = Some(after);
            if !matches!(self.body[inst].op, Op::Alloca { .. }) {
                continue;
            } else if !self.body.is_used(inst) {
                self.erase(inst);
            } else if self.body.operands(inst)[0].as_const().is_some()
                && !self.body[inst].flags.contains(Flags::INALLOCA)
            {
                self.body.move_debug_records(inst, after);
                self.body.place_inst(inst, entry, start);
                slots.push(inst);
            }
        }
        slots
    }

    /// Marks `slots` as alive within the copy only, and gives back at its end what dynamic `alloca`s took.
    pub(crate) fn bound_stack_use(&mut self, slots: &[InstId]) {
        if slots.is_empty() && !self.copies.has_dynamic_allocas {
            return;
        }
        let (start, returns) = (self.first_inst(self.copies.entry), self.returns());
        for &slot in slots {
            let is_marker = |user| {
                matches!(
                    self.module.called_intrinsic(self.body, user),
                    Some(Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd)
                )
            };
            let needs_markers = !self.body[slot].flags.contains(Flags::SWIFT_ERROR)
                && !self.body.users(slot).any(is_marker)
                && self.facts().object_size(slot.into()) != Some(0);
            if needs_markers {
                self.call_intrinsic(start, Intrinsic::LifetimeStart, TypeId::VOID, &[slot.into()]);
                self.call_before_each(&returns, Intrinsic::LifetimeEnd, slot);
            }
        }
        if self.copies.has_dynamic_allocas {
            let pointer = self.module.ptr_type(self.module.data_layout().alloca_address_space);
            let saved = self.call_intrinsic(self.first_inst(self.copies.entry), Intrinsic::Stacksave, pointer, &[]);
            self.body.set_name(saved, self.suffixed(saved, "savedstack"));
            self.call_before_each(&returns, Intrinsic::Stackrestore, saved);
        }
    }

    fn call_before_each(&mut self, returns: &[InstId], intrinsic: Intrinsic, argument: InstId) {
        for &ret in returns {
            let call = self.call_intrinsic(ret, intrinsic, TypeId::VOID, &[argument.into()]);
            self.body.move_debug_records(ret, call);
        }
    }
}
