//! Which operands each operation takes, and the type that it gives. The parser and the verifier both ask.

use smallvec::SmallVec;

use crate::print::spellings;
use crate::{BinaryOp, Body, CastOp, ConstId, Constant, Context, Flags, NoLayout, Op, StructBody, Type, TypeId, Value};

/// What the typing rules need to know of an operand.
#[derive(Clone, Copy, Debug)]
pub struct TypedOperand {
    /// Its type.
    pub ty: TypeId,
    /// Its value, if it is constant. A field of a struct is chosen by one.
    pub constant: Option<ConstId>,
}

impl Body {
    /// Operands with their types.
    #[inline]
    pub fn typed_operands(&self, context: &Context, operands: &[Value]) -> SmallVec<TypedOperand, 8> {
        operands
            .iter()
            .map(|value| TypedOperand { ty: self.type_of(context, *value), constant: value.as_const() })
            .collect()
    }
}

type Checked<T = TypeId> = Result<T, String>;

impl Context {
    /// The type of an operation's result. `written` is the type in the text, for the operations that state theirs.
    ///
    /// # Errors
    /// With what is wrong with the operands or flags.
    pub fn result_type(&self, op: Op, flags: Flags, operands: &[TypedOperand], written: Option<TypeId>) -> Checked {
        let rules = Rules { context: self, op };
        let ty = rules.result(operands, written.unwrap_or(TypeId::VOID))?;
        let stray = flags - allowed_flags(op);
        match spellings(Flags::SPELLINGS, stray).next() {
            Some(word) => Err(format!("`{word}` does not apply to `{}`", op.keyword())),
            None => Ok(ty),
        }
    }
}

fn allowed_flags(op: Op) -> Flags {
    use BinaryOp::{AShr, Add, LShr, Mul, Or, SDiv, Shl, Sub, UDiv};
    match op {
        Op::Binary(Add | Sub | Mul | Shl) | Op::Cast(CastOp::Trunc) => Flags::NUW | Flags::NSW,
        Op::Binary(UDiv | SDiv | LShr | AShr) => Flags::EXACT,
        Op::Binary(Or) => Flags::DISJOINT,
        Op::Binary(op) if op.is_float() => Flags::FAST,
        Op::Cast(CastOp::ZExt | CastOp::UiToFp) => Flags::NNEG,
        Op::ICmp(_) => Flags::SAME_SIGN,
        Op::GetElementPtr(_) => Flags::INBOUNDS | Flags::NUW,
        Op::FNeg | Op::FCmp(_) | Op::Phi | Op::Select | Op::Call(_) | Op::Cast(CastOp::FpTrunc | CastOp::FpExt) => {
            Flags::FAST
        }
        _ => Flags::empty(),
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Class {
    Int,
    Float,
    Ptr,
    Other,
}

struct Rules<'a> {
    context: &'a Context,
    op: Op,
}

impl Rules<'_> {
    fn result(&self, operands: &[TypedOperand], written: TypeId) -> Checked {
        let context = self.context;
        let types: SmallVec<TypeId, 8> = operands.iter().map(|operand| operand.ty).collect();
        match (self.op, &types[..]) {
            (Op::Binary(op), &[left, right]) => {
                self.same(left, right)?;
                if op.is_float() { self.floats(left) } else { self.ints(left) }
            }
            (Op::FNeg, &[value]) => self.floats(value),
            (Op::ICmp(_), &[left, right]) => {
                self.need(matches!(self.class(left), Class::Int | Class::Ptr), "integers or pointers", left)?;
                Ok(context.shaped_like(self.same(left, right)?, TypeId::I1))
            }
            (Op::FCmp(_), &[left, right]) => Ok(context.shaped_like(self.floats(self.same(left, right)?)?, TypeId::I1)),
            (Op::Cast(cast), &[from]) => self.cast(cast, from, written),
            (Op::Select, &[condition, left, right]) => {
                let fits = condition == TypeId::I1 || condition == context.shaped_like(left, TypeId::I1);
                self.need(fits, "an `i1` condition", condition)?;
                self.same(left, right)
            }
            (Op::Freeze, &[value]) => Ok(value),
            (Op::Phi, pairs) => pairs.iter().step_by(2).try_fold(written, |ty, incoming| self.same(ty, *incoming)),
            (Op::GetElementPtr(stepped), &[_, ..]) => self.address(stepped, operands),
            (Op::ExtractValue, &[aggregate, _, ..]) => self.field(aggregate, &operands[1..]),
            (Op::InsertValue, &[aggregate, element, _, ..]) => {
                self.same(self.field(aggregate, &operands[2..])?, element).and(Ok(aggregate))
            }
            (Op::ExtractElement, &[vector, index]) => self.lane(vector, index),
            (Op::InsertElement, &[vector, element, index]) => {
                self.same(self.lane(vector, index)?, element).and(Ok(vector))
            }
            (Op::ShuffleVector, &[left, right, mask]) => {
                let is_mask = context.is_vector(mask)
                    && context.scalar_type(mask) == TypeId::I32
                    && operands[2].constant.is_some();
                self.need(is_mask, "a constant vector of `i32` as its mask", mask)?;
                Ok(context.shaped_like(mask, self.lane(self.same(left, right)?, TypeId::I32)?))
            }

            (Op::Alloca { allocated, .. }, &[count]) => self.sized(allocated).and(self.int(count)).and(Ok(written)),
            (Op::Load(_), &[pointer]) => self.pointer(pointer).and(self.sized(written)),
            (Op::Store(_), &[value, pointer]) => self.pointer(pointer).and(self.sized(value)).and(Ok(TypeId::VOID)),
            (Op::AtomicRmw(..), &[pointer, value]) => self.pointer(pointer).and(self.sized(value)),
            (Op::CmpXchg(..), &[pointer, expected, new]) => {
                let fields = [self.pointer(pointer).and(self.sized(self.same(expected, new)?))?, TypeId::I1][..].into();
                Ok(context.intern_type(Type::Struct(StructBody { fields, packed: false })))
            }

            (Op::Call(call) | Op::Invoke(call) | Op::CallBr(call), [callee, rest @ ..]) => {
                self.pointer(*callee).and(self.arguments(call.signature, &rest[..call.arg_count as usize]))
            }
            (Op::Br, &[target]) => self
                .need(target == TypeId::LABEL, "a label, or a condition and two labels", target)
                .and(Ok(TypeId::VOID)),
            (Op::Br, &[condition, TypeId::LABEL, TypeId::LABEL]) => {
                self.need(condition == TypeId::I1, "an `i1` condition", condition).and(Ok(TypeId::VOID))
            }
            (Op::Switch, &[value, _, ..]) => {
                self.int(value)?;
                for case in operands[2..].iter().step_by(2) {
                    self.same(value, case.ty)?;
                    let is_number = |case| matches!(context.constant(case), Constant::Int(_) | Constant::WideInt(_));
                    case.constant
                        .filter(|case| is_number(*case))
                        .ok_or("each case of a `switch` is an integer constant")?;
                }
                Ok(TypeId::VOID)
            }
            (Op::IndirectBr, &[address, ..]) => self.pointer(address).and(Ok(TypeId::VOID)),
            (Op::Ret, [] | [_]) | (Op::Resume, [_]) | (Op::Unreachable | Op::Fence(_), []) => Ok(TypeId::VOID),
            (Op::CleanupRet | Op::CatchRet, [TypeId::TOKEN, ..]) => Ok(TypeId::VOID),
            (Op::CatchSwitch { .. } | Op::CatchPad | Op::CleanupPad, [TypeId::TOKEN, ..]) => Ok(TypeId::TOKEN),
            (Op::VaArg, [_]) | (Op::LandingPad, _) => Ok(written),
            _ => Err(format!("`{}` does not take these {} operands", self.op.keyword(), types.len())),
        }
    }

    #[inline]
    fn need(&self, holds: bool, what: &str, found: TypeId) -> Checked {
        if holds { Ok(found) } else { Err(self.complaint(what, found)) }
    }

    #[cold]
    fn complaint(&self, what: &str, found: TypeId) -> String {
        format!("`{}` needs {what}, not `{}`", self.op.keyword(), self.context.spell_type(found))
    }

    #[inline]
    fn same(&self, wanted: TypeId, found: TypeId) -> Checked {
        if wanted == found {
            Ok(found)
        } else {
            Err(self.complaint(&format!("`{}` here", self.context.spell_type(wanted)), found))
        }
    }

    /// The class of a type, or of a vector's lanes.
    fn class(&self, ty: TypeId) -> Class {
        match self.context.ty(self.context.scalar_type(ty)) {
            Type::Int(_) => Class::Int,
            Type::Float(_) => Class::Float,
            Type::Ptr(_) => Class::Ptr,
            _ => Class::Other,
        }
    }

    fn ints(&self, ty: TypeId) -> Checked {
        self.need(self.class(ty) == Class::Int, "integers", ty)
    }

    fn floats(&self, ty: TypeId) -> Checked {
        self.need(self.class(ty) == Class::Float, "floating-point numbers", ty)
    }

    fn int(&self, ty: TypeId) -> Checked {
        self.need(self.context.int_bits(ty).is_some(), "an integer", ty)
    }

    fn pointer(&self, ty: TypeId) -> Checked {
        self.need(ty == TypeId::PTR || self.context.address_space(ty).is_some(), "a pointer", ty)
    }

    fn sized(&self, ty: TypeId) -> Checked {
        self.need(
            matches!(self.context.layout(ty), Ok(_) | Err(NoLayout::TargetSpecific)),
            "a type that has a size",
            ty,
        )
    }

    fn lane(&self, vector: TypeId, index: TypeId) -> Checked {
        self.int(index)?;
        self.need(self.context.is_vector(vector), "a vector", vector).map(|vector| self.context.scalar_type(vector))
    }

    fn arguments(&self, signature: TypeId, arguments: &[TypeId]) -> Checked {
        let context = self.context;
        let signature = context.signature(signature);
        let (wanted, given) = (signature.params.len(), arguments.len());
        if given < wanted || (given > wanted && !signature.variadic) {
            return Err(format!("the number of arguments is {given}, but the call's type asks for {wanted}"));
        }
        // Any value can be wrapped as metadata.
        for (param, argument) in signature.params.iter().zip(arguments).filter(|(param, _)| **param != TypeId::METADATA)
        {
            self.same(*param, *argument)?;
        }
        Ok(signature.result)
    }

    fn field(&self, aggregate: TypeId, indices: &[TypedOperand]) -> Checked {
        let context = self.context;
        indices.iter().try_fold(aggregate, |ty, index| {
            let index = index.constant.and_then(|index| context.as_u64(index)).unwrap_or(u64::MAX);
            let inside = !context.is_vector(ty) && Some(index) < context.element_count(ty);
            context
                .element_type(ty, index)
                .filter(|_| inside)
                .ok_or_else(|| format!("`{}` has no element {index}", context.spell_type(ty)))
        })
    }

    fn address(&self, stepped: TypeId, operands: &[TypedOperand]) -> Checked {
        let context = self.context;
        let mut result = self.need(self.class(operands[0].ty) == Class::Ptr, "a pointer", operands[0].ty)?;
        let mut ty = stepped;
        for (position, index) in operands[1..].iter().enumerate() {
            if context.is_vector(self.ints(index.ty)?) {
                let widened = context.shaped_like(index.ty, context.scalar_type(result));
                result = if context.is_vector(result) { self.same(result, widened)? } else { widened };
            }
            if position == 0 {
                self.sized(stepped)?;
            } else if context.struct_body(ty).is_some() {
                let constant = index.constant.map(|index| context.element(index, 0).unwrap_or(index));
                if constant
                    .is_none_or(|index| context.constant_type(index) != TypeId::I32 || context.as_int(index).is_none())
                {
                    return Err(format!("a field of `{}` is chosen by an `i32` constant", context.spell_type(ty)));
                }
                ty = self.field(ty, &[TypedOperand { constant, ..*index }])?;
            } else {
                ty = context
                    .element_type(ty, 0)
                    .ok_or_else(|| format!("`{}` has no elements to index", context.spell_type(ty)))?;
            }
        }
        Ok(result)
    }

    fn cast(&self, cast: CastOp, from: TypeId, to: TypeId) -> Checked {
        use Class::{Float, Int, Other, Ptr};
        let context = self.context;
        let [from_scalar, to_scalar] = [from, to].map(|ty| context.scalar_type(ty));
        let size = |ty| context.layout(ty).ok().map(|layout| (layout.bits, layout.scalable));
        let same_shape = context.shaped_like(from, to_scalar) == to;
        let is_plain = |ty| self.class(ty) != Other || *context.ty(ty) == Type::X86Amx;
        let valid = match (cast, self.class(from), self.class(to)) {
            (CastOp::BitCast, Ptr, Ptr) => from_scalar == to_scalar && size(from) == size(to),
            (CastOp::BitCast, Ptr, _) | (CastOp::BitCast, _, Ptr) => false,
            (CastOp::BitCast, ..) => from == to || (is_plain(from) && is_plain(to) && size(from) == size(to)),
            _ if !same_shape => false,
            (CastOp::Trunc, Int, Int) | (CastOp::FpTrunc, Float, Float) => size(from_scalar) > size(to_scalar),
            (CastOp::ZExt | CastOp::SExt, Int, Int) | (CastOp::FpExt, Float, Float) => {
                size(from_scalar) < size(to_scalar)
            }
            (CastOp::FpToUi | CastOp::FpToSi, Float, Int) | (CastOp::UiToFp | CastOp::SiToFp, Int, Float) => true,
            (CastOp::PtrToInt | CastOp::PtrToAddr, Ptr, Int) | (CastOp::IntToPtr, Int, Ptr) => true,
            (CastOp::AddrSpaceCast, Ptr, Ptr) => from_scalar != to_scalar,
            _ => false,
        };
        if valid {
            return Ok(to);
        }
        Err(format!(
            "`{}` cannot turn `{}` into `{}`",
            cast.keyword(),
            context.spell_type(from),
            context.spell_type(to)
        ))
    }
}
