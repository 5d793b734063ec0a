//! The calls in the copy, which now run in the caller's frame and within the promises made at the inlined call.

use optsim_ir::{
    AttrKind, AttrList, AttrSet, BlockId, Body, Bundle, InstId, Intrinsic, Module, Name, Op, Signature, Symbol,
    TailKind, TypeId, Value,
};
use smallvec::SmallVec;

use crate::inline::Inlining;

/// The call in a block that stands for the convergence token which its function was called with.
pub(crate) fn convergence_entry(module: &Module, body: &Body, block: BlockId) -> Option<InstId> {
    body.insts(block).find(|inst| {
        let callee = module.called_function(body, *inst);
        callee.is_some_and(|callee| module.name(callee) == "llvm.experimental.convergence.entry")
    })
}

impl Inlining<'_> {
    /// Hands the call's convergence token to the copy, and puts its deoptimization state before that of each call.
    pub(crate) fn pass_on_bundles(&mut self) {
        if let Some(&[token]) = self.bundle("convergencectrl")
            && let Some(entry) = convergence_entry(self.module, self.body, self.copies.entry)
        {
            self.replace(entry, token);
            self.erase(entry);
        }
        let Some(outer) = self.bundle("deopt").map(<[Value]>::to_vec) else { return };
        let tag = self.module.symbol("deopt");
        for call in self.new_insts(|inst| self.body[inst].op.call().is_some_and(|call| call.bundles.is_some())) {
            self.edit_bundles(call, |bundles| {
                bundles
                    .iter_mut()
                    .filter(|bundle| bundle.0 == tag)
                    .for_each(|(_, state)| _ = state.splice(..0, outer.clone()));
            });
        }
    }

    /// Changes a call's list of tags and operands.
    pub(crate) fn edit_bundles(&mut self, call: InstId, edit: impl FnOnce(&mut Vec<(Symbol, Vec<Value>)>)) {
        let Some(site) = self.body.call_site(call) else { return };
        let mut bundles: Vec<_> = site.bundles(self.module).map(|(tag, operands)| (tag, operands.to_vec())).collect();
        let start = 1 + site.args.len();
        let end = start + bundles.iter().map(|(_, operands)| operands.len()).sum::<usize>();
        edit(&mut bundles);
        let shapes: Vec<_> =
            bundles.iter().map(|(tag, operands)| Bundle { tag: *tag, len: operands.len() as u32 }).collect();
        let mut operands = self.body.operands(call).to_vec();
        operands.splice(start..end, bundles.into_iter().flat_map(|(_, operands)| operands));
        self.body.set_operands(call, &operands);
        self.body[call].op.call_mut().into_iter().for_each(|call| call.bundles = self.module.intern_bundles(&shapes));
    }

    /// A copied call is a tail call only as far as the inlined one was, and can't unwind if that one couldn't.
    pub(crate) fn weaken_calls(&mut self) {
        if !self.copies.has_calls {
            return;
        }
        let outer_tail = self.details.tail.filter(|tail| *tail != TailKind::NoTail);
        let cannot_unwind = self.module.call_has(&self.site(), AttrKind::NoUnwind);
        for inst in self.new_insts(|inst| matches!(self.body[inst].op, Op::Call(_))) {
            let Some(site) = self.body.call_site(inst) else { continue };
            let mut call = *site.call;
            if cannot_unwind && !self.module.call_has(&site, AttrKind::NoUnwind) {
                call.attrs = self.with_flag(call.attrs, AttrKind::NoUnwind);
            }
            // A `musttail` call passes on the variadic arguments of the function that it stands in.
            let fixed = self.source.params().len();
            if call.tail == Some(TailKind::MustTail) && self.args.len() > fixed {
                for index in fixed..self.args.len() {
                    let attrs = self.details.attrs.param(self.module, index);
                    call.attrs = call.attrs.map_param(self.module, call.arg_count as usize, |_| attrs);
                    call.arg_count += 1;
                }
                let operands = [&[site.callee], site.args, &self.args[fixed..]].concat();
                self.body.set_operands(inst, &operands);
                (call.tail, call.bundles) = (None, None);
            }
            if call.tail != Some(TailKind::NoTail) {
                call.tail = call.tail.min(outer_tail);
            }
            self.body[inst].op = Op::Call(call);
            if self.module.called_intrinsic(self.body, inst) == Some(Intrinsic::Deoptimize) {
                self.retype_deoptimization(inst);
            }
        }
    }

    /// A deoptimization returns from the whole frame, and so now gives the caller's result.
    fn retype_deoptimization(&mut self, inst: InstId) {
        let result = self.module.signature(self.module.global(self.request.caller).value_type).result;
        let (Op::Call(mut call), Some(ret)) = (self.body[inst].op, self.body.next_inst(inst)) else { return };
        if result == self.body[inst].ty {
            return;
        }
        let signature = Signature { result, params: SmallVec::new(), variadic: true };
        let callee = self.declare(&Intrinsic::Deoptimize.name(self.module, &signature), signature, AttrList::EMPTY);
        let old = self.module.as_function(self.body.operands(inst)[0]).unwrap_or(callee);
        self.module.function_mut(callee).convention = self.module.function(old).convention;
        call.signature = self.module.global(callee).value_type;
        call.attrs = call.attrs.map_result(self.module, |_| AttrSet::EMPTY);
        (self.body[inst].op, self.body[inst].ty) = (Op::Call(call), result);
        self.body.set_name(inst, Name::default());
        self.body.set_operand(inst, 0, self.module.address_of(callee));
        self.body.set_operands(ret, (result != TypeId::VOID).then_some(inst.into()).as_slice());
    }

    /// The `ret`s that lead back into the caller. After a `musttail` call or a deoptimization, one leaves it too.
    pub(crate) fn returns(&self) -> Vec<InstId> {
        let leaves = |ret| {
            let is_cast = |inst: &InstId| matches!(self.body[*inst].op, Op::Cast(_));
            let last = self.body.previous_inst(ret);
            last.filter(is_cast).map_or(last, |cast| self.body.previous_inst(cast)).is_some_and(|call| {
                self.body[call].op.call().is_some_and(|call| call.tail == Some(TailKind::MustTail))
                    || self.module.called_intrinsic(self.body, call) == Some(Intrinsic::Deoptimize)
            })
        };
        let terminators = self.new_blocks().into_iter().map(|block| self.terminator(block));
        terminators.filter(|ret| self.body[*ret].op == Op::Ret && !leaves(*ret)).collect()
    }
}
