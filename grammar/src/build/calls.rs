//! Calls and debug records. Older IR wrote the records as calls.

use std::ops::Range;

use optsim_ir::{
    Assignment, AttrSet, Bundle, Call, CallingConv, DebugKind, DebugRecord, DebugValue, Flags, Inst, MdId, Op, Symbol,
    TailKind, Type, TypeId, Value,
};
use smallvec::SmallVec;

use super::{Builder, Built, Literal, Untyped, fail, pop};
use crate::upgrade::{OldCall, Upgrade};

/// The parts of a call that come before its attributes.
pub(super) struct CallState {
    call: Call,
    result_attrs: AttrSet,
    callee_type: TypeId,
    bundles: Vec<Bundle>,
}

impl Default for CallState {
    fn default() -> Self {
        Self {
            call: Call::new(TypeId::VOID, 0),
            result_attrs: AttrSet::EMPTY,
            callee_type: TypeId::PTR,
            bundles: Vec::new(),
        }
    }
}

impl Builder<'_> {
    #[inline]
    pub(crate) fn start_call(
        &mut self,
        convention: CallingConv,
        result_attrs: AttrSet,
        address_space: Option<u32>,
        written_type: TypeId,
        callee: Untyped,
    ) -> Untyped {
        let state = &mut self.inst.call;
        state.call = Call { convention, ..Call::new(written_type, 0) };
        state.result_attrs = result_attrs;
        state.callee_type =
            self.context.ptr_type(address_space.unwrap_or(self.context.data_layout().program_address_space));
        // The callee's place, until the signature is known.
        self.inst.operands.push(Value::Param(0));
        callee
    }

    #[inline]
    pub(crate) fn push_argument(&mut self, ty: TypeId, attrs: AttrSet, value: Untyped) -> Built<u32> {
        self.push_operand(ty, value)?;
        self.param_attrs.push(attrs);
        Ok(self.push_type(ty))
    }

    pub(crate) fn finish_metadata_argument(&mut self) -> u32 {
        self.param_attrs.push(AttrSet::EMPTY);
        self.push_type(TypeId::METADATA)
    }

    pub(crate) fn finish_arguments(&mut self, callee: Untyped, start: Option<u32>) -> Built {
        let written = self.inst.call.call.signature;
        let signature = if let Type::Function(_) = self.context.ty(written) {
            pop(&mut self.types, start);
            written
        } else {
            self.function_type(written, callee.at, (start, false))?
        };
        self.inst.call.call.signature = signature;
        self.inst.call.call.arg_count = self.operand_count() as u32 - 1;
        match callee.literal {
            Literal::Global(name) if name.span.of(self.source()).starts_with(b"llvm.") => {
                self.inst.intrinsic = Some(self.upgrade(self.symbol(name), signature));
            }
            _ => self.inst.operands[0] = self.value(self.inst.call.callee_type, callee)?,
        }
        Ok(())
    }

    pub(crate) fn finish_bundle(&mut self, (tag, start): (Symbol, usize)) {
        let len = (self.operand_count() - start) as u32;
        self.inst.call.bundles.push(Bundle { tag, len });
    }

    #[inline]
    pub(crate) fn call(&mut self, op: fn(Call) -> Op, tail: Option<TailKind>, flags: Flags) {
        let attrs = self.take_attr_list(self.inst.call.result_attrs);
        let state = &mut self.inst.call;
        let call = Call {
            attrs,
            tail,
            bundles: self.context.intern_bundles(state.bundles.drain(..).as_slice()),
            ..state.call
        };
        self.emit(op(call), self.context.signature(call.signature).result, flags);
    }

    pub(super) fn upgrade(&mut self, name: Symbol, signature: TypeId) -> Upgrade {
        *self.upgrades.entry((name, signature)).or_insert_with(|| Upgrade::of(self.context, name, signature))
    }

    /// Brings a call of an intrinsic up to date, and says whether it is still a call.
    pub(super) fn finish_intrinsic_call(&mut self, inst: &mut Inst) -> bool {
        let Some(upgrade) = self.inst.intrinsic.take() else { return true };
        if upgrade.debug_kind().zip(inst.location).is_some_and(|(kind, location)| self.debug_call(kind, location)) {
            return false;
        }
        let old = OldCall {
            context: self.context,
            body: &self.function.body,
            inst,
            operands: &mut self.inst.operands,
            attachments: &mut self.attachments,
            groups: &mut self.groups,
        };
        if !upgrade.rewrite(old) {
            return false;
        }
        self.inst.operands[0] = self.address(self.inst.call.callee_type, upgrade.name).into();
        self.chunk.called_intrinsics.entry(upgrade.name).or_insert(upgrade.signature);
        true
    }

    /// Reads a call of `llvm.dbg.*` as the record with the same operands, and says whether it has a record's shape.
    fn debug_call(&mut self, kind: DebugKind, location: MdId) -> bool {
        let mut operands = SmallVec::<Value, 8>::from(&self.inst.operands[1..]);
        let arg_list = self.inst.arg_list.clone().map(|list| list.start - 1..list.end - 1);
        // Before LLVM 6, `llvm.dbg.value` had an offset, which compilers left at 0.
        if arg_list.is_none() && operands.get(1) == Some(&self.context.i64(0).into()) {
            operands.remove(1);
        }
        operands.push(Value::Metadata(location));
        let Some(record) = record_of(kind, &operands, arg_list) else { return false };
        self.function.records.push(record);
        self.inst.arg_list = None;
        true
    }

    pub(crate) fn debug_record(&mut self, at: u32, kind: DebugKind) -> Built {
        let Some(record) = record_of(kind, &self.inst.operands, self.inst.arg_list.take()) else {
            let operands = match kind {
                DebugKind::Label => "label, location",
                DebugKind::Assign => "value, variable, expression, id, address, expression, location",
                DebugKind::Value | DebugKind::Declare | DebugKind::DeclareValue => {
                    "value, variable, expression, location"
                }
            };
            return fail(at, format!("expected `#dbg_{}({operands})`", kind.keyword()));
        };
        self.function.records.push(record);
        self.inst.operands.clear();
        Ok(())
    }
}

/// The record with these operands, of which those in `arg_list` stand in a `!DIArgList`.
fn record_of(kind: DebugKind, operands: &[Value], arg_list: Option<Range<usize>>) -> Option<DebugRecord> {
    use Value::Metadata as Node;
    let (value, rest) = match (kind, arg_list) {
        (DebugKind::Label, None) => (DebugValue::List(Box::default()), operands),
        (_, None) => (DebugValue::One(*operands.first()?), &operands[1..]),
        (_, Some(list)) if list.start == 0 => {
            (DebugValue::List(operands.get(list.clone())?.into()), &operands[list.end..])
        }
        (_, Some(_)) => return None,
    };
    let (variable, expression, assignment, location) = match (kind, rest) {
        (DebugKind::Label, &[Node(label), Node(location)]) => (label, None, None, location),
        (
            DebugKind::Assign,
            &[Node(variable), Node(expression), Node(id), address, Node(address_expression), Node(location)],
        ) => (variable, Some(expression), Some(Assignment { id, address, address_expression }.into()), location),
        (DebugKind::Label | DebugKind::Assign, _) => return None,
        (_, &[Node(variable), Node(expression), Node(location)]) => (variable, Some(expression), None, location),
        _ => return None,
    };
    Some(DebugRecord { kind, value, variable, expression, assignment, location })
}
