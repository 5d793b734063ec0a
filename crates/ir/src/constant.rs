//! Constants. Each has one form, so that equal values have equal ids.

use std::sync::Arc;

use num_bigint::BigInt;

use crate::{BlockId, Context, Flags, GlobalId, Op, Symbol, Type, TypeId};

id! {
    /// An interned [`Constant`] with its type.
    pub struct ConstId;
}

/// A constant's value.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Constant {
    /// An integer of up to 128 bits.
    Int(Int),
    /// An integer of a wider type, read as signed.
    WideInt(Box<BigInt>),
    /// A floating-point number, as the bits of its own format.
    Float(u128),
    /// `null`, `zeroinitializer` or `none`, as the type has it. Never a number.
    Zero,
    /// `undef`.
    Undef,
    /// `poison`.
    Poison,
    /// The address of a global.
    Global(GlobalId),
    /// An array, struct or vector that has none of the shorter forms. [`Context::aggregate`] chooses.
    Aggregate(Box<[ConstId]>),
    /// An array of `i8`.
    Bytes(Arc<[u8]>),
    /// A vector whose lanes are all equal.
    Splat(ConstId),
    /// An operation on constants.
    Expr(Box<ConstExpr>),
    /// `blockaddress(function, block)`.
    BlockAddress(GlobalId, BlockId),
    /// `dso_local_equivalent` of a global's address.
    DsoLocalEquivalent(ConstId),
    /// `no_cfi` of a global's address.
    NoCfi(ConstId),
    /// `ptrauth`, with its operands as written.
    PtrAuth(Box<[ConstId]>),
    /// Assembly in the place of a callee.
    InlineAsm(InlineAsm),
}

impl Constant {
    /// The constants that this one is made of.
    pub fn operands(&self) -> &[ConstId] {
        match self {
            Self::Aggregate(operands) | Self::PtrAuth(operands) => operands,
            Self::Splat(operand) | Self::DsoLocalEquivalent(operand) | Self::NoCfi(operand) => {
                std::slice::from_ref(operand)
            }
            Self::Expr(expr) => &expr.operands,
            _ => &[],
        }
    }
}

/// An integer of 1 to 128 bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Int {
    /// Two halves, because a `u128` would double the alignment of every constant.
    halves: [u64; 2],
    bits: u32,
}

impl Int {
    /// The low `bits` bits of `value`.
    #[inline]
    pub fn new(bits: u32, value: u128) -> Self {
        let value = value & (u128::MAX >> (128 - bits));
        Self { halves: [value as u64, (value >> 64) as u64], bits }
    }

    /// Its width.
    #[inline]
    pub fn bits(self) -> u32 {
        self.bits
    }

    /// Its value, zero-extended.
    #[inline]
    pub fn unsigned(self) -> u128 {
        u128::from(self.halves[1]) << 64 | u128::from(self.halves[0])
    }

    /// Its value, sign-extended.
    #[inline]
    pub fn signed(self) -> i128 {
        (self.unsigned() << (128 - self.bits)) as i128 >> (128 - self.bits)
    }
}

/// A constant expression. Its operands stand as those of the instruction with the same operation do.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ConstExpr {
    /// The operation.
    pub op: Op,
    /// `inbounds`, `nuw` and the like.
    pub flags: Flags,
    /// The operands.
    pub operands: Box<[ConstId]>,
    /// A `getelementptr`'s `inrange(start, end)`.
    pub in_range: Option<(i64, i64)>,
}

/// Inline assembly.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct InlineAsm {
    /// The template.
    pub text: Symbol,
    /// The operand constraints.
    pub constraints: Symbol,
    /// `sideeffect`.
    pub side_effect: bool,
    /// `alignstack`.
    pub align_stack: bool,
    /// `inteldialect`.
    pub intel_dialect: bool,
    /// `unwind`.
    pub unwind: bool,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct TypedConstant {
    ty: TypeId,
    value: Constant,
}

impl Context {
    /// The value behind an id.
    #[inline]
    pub fn constant(&self, id: ConstId) -> &Constant {
        &self.shared.constants.get(id.index()).value
    }

    /// The type of a constant.
    #[inline]
    pub fn constant_type(&self, id: ConstId) -> TypeId {
        self.shared.constants.get(id.index()).ty
    }

    /// Every constant made so far, in no fixed order.
    pub fn constants(&self) -> impl Iterator<Item = ConstId> + use<> {
        (0..self.shared.constants.len()).map(ConstId::at)
    }

    /// The id of a constant, taken as it is. Zeros and aggregates have their own constructors, which pick the form.
    pub fn intern_constant(&self, ty: TypeId, value: Constant) -> ConstId {
        let constant = TypedConstant { ty, value };
        ConstId::at(self.shared.constants.intern(&constant, || constant.clone()))
    }

    /// An integer constant of its own width.
    pub fn intern_int(&self, value: Int) -> ConstId {
        self.intern_constant(self.int_type(value.bits), Constant::Int(value))
    }

    /// `i1 true` or `i1 false`.
    pub fn bool(&self, value: bool) -> ConstId {
        self.intern_int(Int::new(1, value.into()))
    }

    /// An `i32`.
    pub fn i32(&self, value: u32) -> ConstId {
        self.intern_int(Int::new(32, value.into()))
    }

    /// An `i64`.
    pub fn i64(&self, value: u64) -> ConstId {
        self.intern_int(Int::new(64, value.into()))
    }

    /// The value of an integer constant of up to 128 bits.
    #[inline]
    pub fn as_int(&self, id: ConstId) -> Option<Int> {
        if let Constant::Int(value) = self.constant(id) { Some(*value) } else { None }
    }

    /// The zero-extended value of an integer constant, where it fits.
    pub fn as_u64(&self, id: ConstId) -> Option<u64> {
        self.as_int(id)?.unsigned().try_into().ok()
    }

    /// The global whose address this is.
    #[inline]
    pub fn as_global(&self, id: ConstId) -> Option<GlobalId> {
        if let Constant::Global(global) = self.constant(id) { Some(*global) } else { None }
    }

    /// The constant of this type whose bits are all clear.
    pub fn zero(&self, ty: TypeId) -> ConstId {
        let value = match *self.ty(ty) {
            Type::Int(bits @ ..=128) => Constant::Int(Int::new(bits, 0)),
            Type::Int(_) => Constant::WideInt(Box::default()),
            Type::Float(_) => Constant::Float(0),
            _ => Constant::Zero,
        };
        self.intern_constant(ty, value)
    }

    /// Whether all of a constant's bits are clear.
    pub fn is_zero(&self, id: ConstId) -> bool {
        match self.constant(id) {
            Constant::Int(value) => value.unsigned() == 0,
            Constant::WideInt(value) => **value == BigInt::ZERO,
            other => matches!(other, Constant::Float(0) | Constant::Zero),
        }
    }

    /// `undef`.
    pub fn undef(&self, ty: TypeId) -> ConstId {
        self.intern_constant(ty, Constant::Undef)
    }

    /// `poison`.
    pub fn poison(&self, ty: TypeId) -> ConstId {
        self.intern_constant(ty, Constant::Poison)
    }

    /// An array, struct or vector of these elements, in its shortest form.
    pub fn aggregate(&self, ty: TypeId, elements: &[ConstId]) -> ConstId {
        let all_are = |wanted: Constant| elements.iter().all(|element| *self.constant(*element) == wanted);
        if elements.iter().all(|element| self.is_zero(*element)) {
            return self.zero(ty);
        } else if all_are(Constant::Poison) {
            return self.poison(ty);
        } else if all_are(Constant::Undef) {
            return self.undef(ty);
        }
        let as_bytes = || elements.iter().map(|element| Some(self.as_u64(*element)? as u8)).collect();
        let value = match self.ty(ty) {
            Type::Vector { .. } if elements.iter().all(|lane| *lane == elements[0]) => Constant::Splat(elements[0]),
            Type::Array { element: TypeId::I8, .. } if let Some(bytes) = as_bytes() => Constant::Bytes(bytes),
            _ => Constant::Aggregate(elements.into()),
        };
        self.intern_constant(ty, value)
    }

    /// A vector with `lane` in every lane.
    pub fn splat(&self, vector: TypeId, lane: ConstId) -> ConstId {
        self.aggregate(vector, &[lane])
    }

    /// An array of these bytes.
    pub fn bytes(&self, bytes: &[u8]) -> ConstId {
        let ty = self.intern_type(Type::Array { element: TypeId::I8, len: bytes.len() as u64 });
        if bytes.iter().all(|byte| *byte == 0) {
            self.zero(ty)
        } else {
            self.intern_constant(ty, Constant::Bytes(bytes.into()))
        }
    }

    /// One element of an array, struct or fixed vector, in whatever form it is stored.
    pub fn element(&self, aggregate: ConstId, index: u64) -> Option<ConstId> {
        let ty = self.constant_type(aggregate);
        let element_type = self.element_type(ty, index).filter(|_| Some(index) < self.element_count(ty))?;
        Some(match self.constant(aggregate) {
            Constant::Aggregate(elements) => elements[index as usize],
            Constant::Bytes(bytes) => self.intern_int(Int::new(8, bytes[index as usize].into())),
            Constant::Splat(lane) => *lane,
            Constant::Zero => self.zero(element_type),
            Constant::Undef => self.undef(element_type),
            Constant::Poison => self.poison(element_type),
            _ => return None,
        })
    }

    /// Changes constants in place and keeps their ids. It is for the parser, which learns late which global or block
    /// a name stands for.
    ///
    /// # Panics
    /// If the context has been cloned, or two constants become equal.
    pub fn rewrite_constants(&mut self, mut rewrite: impl FnMut(&mut Constant)) {
        let table = &mut Arc::get_mut(&mut self.shared).expect("the context has no clones yet").constants;
        for (index, mut constant) in std::mem::take(table).into_iter().enumerate() {
            rewrite(&mut constant.value);
            assert_eq!(table.intern(&constant, || constant.clone()), index, "constants stay distinct");
        }
    }
}
