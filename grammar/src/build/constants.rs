//! Constants: a literal, together with the type that stands before it.

use optsim_ir::{
    BlockId, CastOp, ConstExpr, ConstId, Constant, Flags, GlobalId, InlineAsm, Op, StructBody, Symbol, Type, TypeId,
    TypedOperand,
};

use super::{Builder, Built, fail, global_key, pop, push};
use crate::numbers;
use crate::token::{Ident, Span};

/// A value as written, before its type is applied.
#[derive(Clone, Copy)]
pub(crate) struct Untyped {
    pub(crate) at: u32,
    pub(crate) literal: Literal,
}

#[derive(Clone, Copy)]
pub(crate) enum Literal {
    Local(Ident),
    Global(Ident),
    Integer(Span),
    Float(Span),
    Null,
    None,
    Undef,
    Poison,
    Zero,
    EmptyArray,
    /// It carries its own type, which has to be the one before it.
    Typed(ConstId),
    /// Typed as a struct written in place; it also fits a named struct with the same fields.
    Struct(ConstId),
    /// It takes the address space of the type before it.
    Pointer(ConstId),
    Splat(ConstId),
    DsoLocalEquivalent(Ident),
    NoCfi(Ident),
}

impl Builder<'_> {
    #[inline]
    pub(crate) fn push_constant(&mut self, constant: ConstId) -> u32 {
        push(&mut self.constants, constant)
    }

    pub(crate) fn constant_count(&self) -> u32 {
        self.constants.len() as u32
    }

    /// Until `link`, a global's id is the symbol of its name.
    fn provisional_global(&self, name: Ident) -> GlobalId {
        GlobalId::at(global_key(self.context, self.source(), name).index())
    }

    pub(super) fn address(&self, ty: TypeId, key: Symbol) -> ConstId {
        self.context.intern_constant(ty, Constant::Global(GlobalId::at(key.index())))
    }

    pub(crate) fn constant(&mut self, ty: TypeId, Untyped { at, literal }: Untyped) -> Built<ConstId> {
        let context = self.context;
        let intern = |value| Ok(context.intern_constant(ty, value));
        let address = |name| self.address(ty, global_key(context, self.source(), name));
        let located = |result: Result<Constant, String>| result.map_or_else(|message| fail(at, message), intern);
        match (literal, context.ty(ty)) {
            (Literal::Integer(span), Type::Int(bits)) => located(numbers::integer(span.of(self.source()), *bits)),
            (Literal::Global(name), Type::Ptr(_)) => Ok(address(name)),
            (Literal::Float(span), Type::Float(kind)) => {
                located(numbers::float(span.of(self.source()), *kind).map(Constant::Float))
            }
            (Literal::Typed(constant) | Literal::Struct(constant), _) if context.constant_type(constant) == ty => {
                Ok(constant)
            }
            (Literal::Null, Type::Ptr(_)) | (Literal::None, Type::Token) => Ok(context.zero(ty)),
            (Literal::Local(name), _) => {
                fail(at, format!("a constant cannot use the local value `%{}`", self.quote(name.span)))
            }
            (_, Type::Label | Type::Function(_)) => {
                fail(at, format!("there are no constants of type `{}`", self.spell(ty)))
            }
            (Literal::Undef, _) => Ok(context.undef(ty)),
            (Literal::Poison, _) | (Literal::EmptyArray, Type::Array { len: 0, .. }) => Ok(context.poison(ty)),
            (Literal::Zero, _) => Ok(context.zero(ty)),
            (Literal::Struct(constant), _)
                if context.struct_body(ty) == context.struct_body(context.constant_type(constant)) =>
            {
                intern(context.constant(constant).clone())
            }
            (Literal::Pointer(constant), Type::Ptr(_)) => intern(context.constant(constant).clone()),
            (Literal::Splat(lane), Type::Vector { element, .. }) if context.constant_type(lane) == *element => {
                Ok(context.splat(ty, lane))
            }
            (Literal::DsoLocalEquivalent(name), Type::Ptr(_)) => intern(Constant::DsoLocalEquivalent(address(name))),
            (Literal::NoCfi(name), Type::Ptr(_)) => intern(Constant::NoCfi(address(name))),
            _ => fail(at, format!("expected a value of type `{}`, found {}", self.spell(ty), self.describe(literal))),
        }
    }

    fn describe(&self, literal: Literal) -> String {
        match literal {
            Literal::Typed(constant) | Literal::Struct(constant) => {
                format!("one of type `{}`", self.spell(self.context.constant_type(constant)))
            }
            Literal::Splat(lane) => format!("a splat of `{}`", self.spell(self.context.constant_type(lane))),
            Literal::Integer(_) => "an integer".into(),
            Literal::Float(_) => "a floating-point number".into(),
            Literal::None => "the token `none`".into(),
            Literal::EmptyArray => "an empty array".into(),
            _ => "a pointer".into(),
        }
    }

    pub(crate) fn string_literal(&self, string: Ident) -> Literal {
        Literal::Typed(self.context.bytes(&self.bytes(string)))
    }

    /// The one type of the elements from `start` on, and their number.
    fn uniform_elements(&self, at: u32, start: u32) -> Built<(TypeId, usize)> {
        let elements = &self.constants[start as usize..];
        let first = self.context.constant_type(elements[0]);
        match elements.iter().map(|element| self.context.constant_type(*element)).find(|ty| *ty != first) {
            Some(other) => {
                fail(at, format!("these elements mix the types `{}` and `{}`", self.spell(first), self.spell(other)))
            }
            None => Ok((first, elements.len())),
        }
    }

    fn pop_aggregate(&mut self, ty: TypeId, start: Option<u32>) -> ConstId {
        self.context.aggregate(ty, pop(&mut self.constants, start).as_slice())
    }

    pub(crate) fn array_literal(&mut self, at: u32, start: Option<u32>) -> Built<Literal> {
        let Some(first) = start else { return Ok(Literal::EmptyArray) };
        let (element, len) = self.uniform_elements(at, first)?;
        Ok(Literal::Typed(self.pop_aggregate(self.array_type(len as u64, at, element)?, start)))
    }

    pub(crate) fn vector_literal(&mut self, at: u32, start: u32) -> Built<Literal> {
        let (element, len) = self.uniform_elements(at, start)?;
        Ok(Literal::Typed(self.pop_aggregate(self.vector_type(len as u32, at, element, false)?, Some(start))))
    }

    pub(crate) fn struct_literal(&mut self, start: Option<u32>, packed: bool) -> Literal {
        let elements = &self.constants[start.unwrap_or(self.constant_count()) as usize..];
        let fields = elements.iter().map(|element| self.context.constant_type(*element)).collect();
        let ty = self.context.intern_type(Type::Struct(StructBody { fields, packed }));
        Literal::Struct(self.pop_aggregate(ty, start))
    }

    pub(crate) fn block_address(&mut self, at: u32, function: Ident, label: Ident) -> Built<Literal> {
        let block = BlockId::at(global_key(self.context, self.source(), label).index());
        let constant =
            self.context.intern_constant(TypeId::PTR, Constant::BlockAddress(self.provisional_global(function), block));
        self.chunk.block_addresses.push((at, constant));
        Ok(Literal::Pointer(constant))
    }

    pub(crate) fn pointer_auth(&mut self, start: u32) -> Literal {
        let operands: Box<[ConstId]> = pop(&mut self.constants, Some(start)).collect();
        Literal::Typed(
            self.context.intern_constant(self.context.constant_type(operands[0]), Constant::PtrAuth(operands)),
        )
    }

    pub(crate) fn inline_assembly(
        &self,
        side_effect: bool,
        align_stack: bool,
        intel_dialect: bool,
        unwind: bool,
        text: Symbol,
        constraints: Symbol,
    ) -> Literal {
        let assembly = InlineAsm { text, constraints, side_effect, align_stack, intel_dialect, unwind };
        Literal::Pointer(self.context.intern_constant(TypeId::PTR, Constant::InlineAsm(assembly)))
    }

    pub(crate) fn expression(
        &mut self,
        at: u32,
        op: Op,
        flags: Flags,
        start: u32,
        cast_to: Option<TypeId>,
    ) -> Built<ConstId> {
        let operands = pop(&mut self.constants, Some(start)).collect();
        self.finish_expression(at, ConstExpr { op, flags, operands, in_range: None }, cast_to)
    }

    pub(crate) fn address_expression(
        &mut self,
        at: u32,
        flags: Flags,
        in_range: Option<(i64, i64)>,
        stepped: TypeId,
        start: u32,
    ) -> Built<ConstId> {
        let operands = pop(&mut self.constants, Some(start)).collect();
        self.finish_expression(at, ConstExpr { op: Op::GetElementPtr(stepped), flags, operands, in_range }, None)
    }

    /// Drops the expressions that do nothing. Typed pointers needed many, and they would hide a direct call.
    fn finish_expression(&self, at: u32, expr: ConstExpr, cast_to: Option<TypeId>) -> Built<ConstId> {
        let context = self.context;
        let operands: Vec<_> = expr
            .operands
            .iter()
            .map(|each| TypedOperand { ty: context.constant_type(*each), constant: Some(*each) })
            .collect();
        let ty = context.result_type(expr.op, expr.flags, &operands, cast_to).or_else(|message| fail(at, message))?;
        let (first, rest) = (expr.operands[0], &expr.operands[1..]);
        let keeps_type = context.constant_type(first) == ty;
        Ok(match expr.op {
            Op::Cast(CastOp::BitCast) if keeps_type => first,
            Op::Cast(cast) if cast != CastOp::AddrSpaceCast && context.is_zero(first) => context.zero(ty),
            Op::GetElementPtr(_)
                if keeps_type && expr.in_range.is_none() && rest.iter().all(|index| context.is_zero(*index)) =>
            {
                first
            }
            _ => context.intern_constant(ty, Constant::Expr(expr.into())),
        })
    }
}
