//! Operands, and every instruction but calls.

use std::ops::Range;

use optsim_ir::{
    Access, Align, AtomicOrdering, AttrKind, ConstId, Flags, FloatPredicate, Inst, IntPredicate, Linkage, MdId, Op,
    RmwOp, Symbol, Type, TypeId, Value,
};

use super::calls::CallState;
use super::{Builder, Built, Literal, Untyped, fail};
use crate::token::Span;
use crate::upgrade::{self, Upgrade};

/// The parts of an instruction, which the grammar sets as it meets them.
#[derive(Default)]
pub(crate) struct InstState {
    pub(super) operands: Vec<Value>,
    /// Which of them stand in a `!DIArgList`.
    pub(super) arg_list: Option<Range<usize>>,
    pub(super) finished: Option<Inst>,
    pub(crate) alloca_align: Option<Align>,
    pub(crate) address_space: Option<u32>,
    phi_type: Option<TypeId>,
    pub(super) call: CallState,
    /// Set for a call of an intrinsic, whose callee is filled in last because an upgrade may change it.
    pub(super) intrinsic: Option<Upgrade>,
}

impl Builder<'_> {
    #[inline]
    pub(super) fn value(&mut self, ty: TypeId, value: Untyped) -> Built<Value> {
        match value.literal {
            Literal::Local(name) => self.local(ty, value.at, name),
            _ => self.constant(ty, value).map(Value::Const),
        }
    }

    #[inline]
    pub(crate) fn push_operand(&mut self, ty: TypeId, value: Untyped) -> Built<TypeId> {
        let value = self.value(ty, value)?;
        self.inst.operands.push(value);
        Ok(ty)
    }

    pub(crate) fn push_constant_operand(&mut self, constant: ConstId) {
        self.inst.operands.push(constant.into());
    }

    #[inline]
    pub(crate) fn push_node_operand(&mut self, node: MdId) {
        self.inst.operands.push(Value::Metadata(node));
    }

    pub(crate) fn push_string_operand(&mut self, string: Symbol) {
        self.inst.operands.push(Value::MetadataString(string));
    }

    pub(crate) fn operand_count(&self) -> usize {
        self.inst.operands.len()
    }

    pub(crate) fn finish_arg_list(&mut self, start: usize) {
        self.inst.arg_list = Some(start..self.operand_count());
    }

    fn operand_type(&self, index: usize) -> TypeId {
        self.function.body.type_of(self.context, self.inst.operands[index])
    }

    #[inline]
    pub(crate) fn emit(&mut self, op: Op, ty: TypeId, flags: Flags) {
        self.inst.finished = Some(Inst { flags, ..Inst::new(op, ty) });
    }

    #[inline]
    pub(crate) fn emit_void(&mut self, op: Op) {
        self.emit(op, TypeId::VOID, Flags::empty());
    }

    /// An instruction whose type is not written, but follows from its operands.
    pub(crate) fn emit_inferred(&mut self, at: u32, op: Op, flags: Flags) -> Built {
        if let (Op::ShuffleVector, [_, _, Value::Const(mask)]) = (op, &mut self.inst.operands[..]) {
            *mask = upgrade::shuffle_mask(self.context, *mask);
        }
        let operands = self.function.body.typed_operands(self.context, &self.inst.operands);
        let ty = self.context.result_type(op, flags, &operands, None).or_else(|message| fail(at, message))?;
        self.emit(op, ty, flags);
        Ok(())
    }

    pub(crate) fn int_comparison(&self, word: Span) -> Built<Op> {
        self.keyword(word, "a predicate of `icmp`, such as `eq` or `ult`", IntPredicate::from_keyword).map(Op::ICmp)
    }

    pub(crate) fn float_comparison(&self, word: Span) -> Built<Op> {
        self.keyword(word, "a predicate of `fcmp`, such as `oeq` or `olt`", FloatPredicate::from_keyword).map(Op::FCmp)
    }

    pub(crate) fn start_phi(&mut self, ty: TypeId) -> TypeId {
        *self.inst.phi_type.insert(ty)
    }

    pub(crate) fn push_incoming(&mut self, value: Untyped, block: Untyped) -> Built {
        self.push_operand(self.inst.phi_type.expect("the phi's type came first"), value)?;
        self.push_operand(TypeId::LABEL, block).map(drop)
    }

    pub(crate) fn check_clause(&self, at: u32, ty: TypeId, is_filter: bool) -> Built {
        match (is_filter, matches!(self.context.ty(ty), Type::Array { .. })) {
            (true, false) => fail(at, "a `filter` takes an array"),
            (false, true) => fail(at, "a `catch` takes a pointer, not an array"),
            _ => Ok(()),
        }
    }

    pub(crate) fn catch_switch(&mut self, unwinds_to_caller: bool) {
        if !unwinds_to_caller {
            self.inst.operands[1..].rotate_right(1);
        }
        self.emit(Op::CatchSwitch { unwinds_to_caller }, TypeId::TOKEN, Flags::empty());
    }

    pub(crate) fn alloca_flag(&self, at: u32, kind: AttrKind) -> Built<Flags> {
        match kind {
            AttrKind::InAlloca => Ok(Flags::INALLOCA),
            AttrKind::SwiftError => Ok(Flags::SWIFT_ERROR),
            _ => fail(at, format!("expected a type, found `{}`", kind.keyword())),
        }
    }

    pub(crate) fn alloca(&mut self, flags: Flags, allocated: TypeId) {
        if self.inst.operands.is_empty() {
            self.push_constant_operand(self.context.i32(1));
        }
        let align = self.inst.alloca_align.take().or_else(|| Some(self.known_layout(allocated)?.preferred_align));
        let ty = self.context.ptr_type(self.inst.address_space.take().unwrap_or(0));
        self.emit(Op::Alloca { allocated, align }, ty, flags);
    }

    /// A load, whose result is `ty`, or a store.
    #[inline]
    pub(crate) fn access(&mut self, op: fn(Access) -> Op, access: Access, ty: TypeId, flags: Flags) {
        let accessed = || if ty == TypeId::VOID { self.operand_type(0) } else { ty };
        let align = access.align.or_else(|| Some(self.known_layout(accessed())?.align));
        self.emit(op(Access { align, ..access }), ty, flags);
    }

    pub(crate) fn weak_flag(&self, at: u32, word: Linkage) -> Built<Flags> {
        if word == Linkage::Weak {
            Ok(Flags::WEAK)
        } else {
            fail(at, format!("expected a type, found `{}`", word.keyword()))
        }
    }

    /// Without an `align`, an atomic update is aligned to its size.
    fn aligned_to_size(&self, access: Access) -> Access {
        let by_size = || Some(Align::at_least(self.known_layout(self.operand_type(1))?.store_size()));
        Access { align: access.align.or_else(by_size), ..access }
    }

    pub(crate) fn compare_exchange(&mut self, at: u32, access: Access, failure: AtomicOrdering, flags: Flags) -> Built {
        self.emit_inferred(at, Op::CmpXchg(self.aligned_to_size(access), failure), flags)
    }

    pub(crate) fn read_modify_write(&mut self, word: Span, access: Access, ty: TypeId, flags: Flags) -> Built {
        let op = self.keyword(word, "an operation of `atomicrmw`, such as `add` or `xchg`", RmwOp::from_keyword)?;
        self.emit(Op::AtomicRmw(op, self.aligned_to_size(access)), ty, flags);
        Ok(())
    }
}
