//! Types. Every pointer is opaque.

use std::borrow::Borrow;
use std::sync::OnceLock;

use smallvec::SmallVec;

use crate::{Context, Symbol, TypeLayout};

id! {
    /// An interned [`Type`].
    pub struct TypeId;
}

keywords! {
    /// A floating-point format.
    FloatKind {
        Half = "half", BFloat = "bfloat", Float = "float", Double = "double",
        X86Fp80 = "x86_fp80", Fp128 = "fp128", PpcFp128 = "ppc_fp128",
    }
}

impl FloatKind {
    /// Its width.
    pub fn bits(self) -> u32 {
        match self {
            Self::Half | Self::BFloat => 16,
            Self::Float => 32,
            Self::Double => 64,
            Self::X86Fp80 => 80,
            Self::Fp128 | Self::PpcFp128 => 128,
        }
    }
}

/// A type.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    /// `void`.
    Void,
    /// `label`.
    Label,
    /// `metadata`.
    Metadata,
    /// `token`.
    Token,
    /// `x86_amx`.
    X86Amx,
    /// An integer of this many bits.
    Int(u32),
    /// A floating-point number.
    Float(FloatKind),
    /// A pointer into this address space.
    Ptr(u32),
    /// `[len x element]`.
    Array {
        /// The type of each element.
        element: TypeId,
        /// How many there are.
        len: u64,
    },
    /// `<len x element>`.
    Vector {
        /// The type of each lane.
        element: TypeId,
        /// How many there are, at the least.
        len: u32,
        /// Whether the length is a multiple of `vscale`.
        scalable: bool,
    },
    /// A struct written in place. [`Context::struct_body`] reads this kind and the next alike.
    Struct(StructBody),
    /// A struct with an identity of its own.
    Named(StructName),
    /// A function.
    Function(Signature),
    /// `target("name", types, integers)`.
    Target {
        /// What the target calls it.
        name: Symbol,
        /// Its type parameters.
        types: Box<[TypeId]>,
        /// Its integer parameters.
        integers: Box<[u32]>,
    },
}

/// The fields of a struct.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct StructBody {
    /// Their types.
    pub fields: SmallVec<TypeId, 4>,
    /// Whether they stand without padding.
    pub packed: bool,
}

/// What identifies a named struct.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum StructName {
    /// `%name`.
    Name(Symbol),
    /// `%7`.
    Number(u32),
}

/// The type of a function.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Signature {
    /// What it returns.
    pub result: TypeId,
    /// Its fixed parameters.
    pub params: SmallVec<TypeId, 6>,
    /// Whether more may follow.
    pub variadic: bool,
}

impl Type {
    /// The types written inside this one. A named struct has none.
    pub fn parts(&self) -> impl DoubleEndedIterator<Item = TypeId> {
        let (first, rest): (_, &[TypeId]) = match self {
            Self::Array { element, .. } | Self::Vector { element, .. } => (Some(*element), &[]),
            Self::Struct(body) => (None, &body.fields),
            Self::Function(signature) => (Some(signature.result), &signature.params),
            Self::Target { types, .. } => (None, types),
            _ => (None, &[]),
        };
        first.into_iter().chain(rest.iter().copied())
    }
}

pub(crate) struct TypeEntry {
    ty: Type,
    nesting: u32,
    /// Set by a named struct's definition, which may come after its first use.
    named_body: OnceLock<StructBody>,
    pub(crate) layout: OnceLock<TypeLayout>,
}

impl Borrow<Type> for TypeEntry {
    fn borrow(&self) -> &Type {
        &self.ty
    }
}

macro_rules! common_types {
    ($($name:ident = $index:literal, $text:literal, $ty:expr;)*) => {
        impl TypeId {
            $(#[doc = concat!("`", $text, "`.")] pub const $name: Self = Self::at($index);)*
        }

        impl Context {
            pub(crate) fn intern_common_types(&self) {
                $(assert_eq!(self.intern_type($ty), TypeId::$name);)*
            }
        }
    };
}

common_types! {
    VOID = 0, "void", Type::Void;
    LABEL = 1, "label", Type::Label;
    METADATA = 2, "metadata", Type::Metadata;
    TOKEN = 3, "token", Type::Token;
    PTR = 4, "ptr", Type::Ptr(0);
    I1 = 5, "i1", Type::Int(1);
    I8 = 6, "i8", Type::Int(8);
    I16 = 7, "i16", Type::Int(16);
    I32 = 8, "i32", Type::Int(32);
    I64 = 9, "i64", Type::Int(64);
}

impl Context {
    /// The type behind an id.
    #[inline]
    pub fn ty(&self, id: TypeId) -> &Type {
        &self.shared.types.get(id.index()).ty
    }

    /// The id of a type.
    pub fn intern_type(&self, ty: Type) -> TypeId {
        TypeId::at(self.shared.types.intern(&ty, || TypeEntry {
            nesting: ty.parts().map(|part| self.type_nesting(part) as u32 + 1).max().unwrap_or(0),
            ty: ty.clone(),
            named_body: OnceLock::new(),
            layout: OnceLock::new(),
        }))
    }

    /// How deep the type's spelling nests.
    pub fn type_nesting(&self, id: TypeId) -> usize {
        self.shared.types.get(id.index()).nesting as usize
    }

    /// `iN`.
    #[inline]
    pub fn int_type(&self, bits: u32) -> TypeId {
        match bits {
            1 => TypeId::I1,
            8 => TypeId::I8,
            32 => TypeId::I32,
            64 => TypeId::I64,
            _ => self.intern_type(Type::Int(bits)),
        }
    }

    /// `ptr addrspace(N)`.
    #[inline]
    pub fn ptr_type(&self, address_space: u32) -> TypeId {
        if address_space == 0 { TypeId::PTR } else { self.intern_type(Type::Ptr(address_space)) }
    }

    /// Gives a named struct its fields. Only the first definition counts.
    pub fn define_struct(&self, named: TypeId, body: StructBody) {
        self.shared.types.get(named.index()).named_body.get_or_init(|| body);
    }

    /// The fields of a struct, named or not. An opaque struct has none.
    pub fn struct_body(&self, id: TypeId) -> Option<&StructBody> {
        let entry = self.shared.types.get(id.index());
        match &entry.ty {
            Type::Struct(body) => Some(body),
            _ => entry.named_body.get(),
        }
    }

    /// The result and parameters of a function type.
    ///
    /// # Panics
    /// On any other type. Functions and calls always have one.
    pub fn signature(&self, id: TypeId) -> &Signature {
        match self.ty(id) {
            Type::Function(signature) => signature,
            other => panic!("{other:?} is not a function type"),
        }
    }

    /// The width of an integer type.
    #[inline]
    pub fn int_bits(&self, id: TypeId) -> Option<u32> {
        if let Type::Int(bits) = self.ty(id) { Some(*bits) } else { None }
    }

    /// The address space of a pointer type.
    #[inline]
    pub fn address_space(&self, id: TypeId) -> Option<u32> {
        if let Type::Ptr(space) = self.ty(id) { Some(*space) } else { None }
    }

    /// Whether this is a vector type.
    #[inline]
    pub fn is_vector(&self, id: TypeId) -> bool {
        matches!(self.ty(id), Type::Vector { .. })
    }

    /// The lane type of a vector, and any other type itself.
    #[inline]
    pub fn scalar_type(&self, id: TypeId) -> TypeId {
        if let Type::Vector { element, .. } = self.ty(id) { *element } else { id }
    }

    /// `scalar`, or a vector of it if `shape` is a vector.
    pub fn shaped_like(&self, shape: TypeId, scalar: TypeId) -> TypeId {
        match *self.ty(shape) {
            Type::Vector { len, scalable, .. } => self.intern_type(Type::Vector { element: scalar, len, scalable }),
            _ => scalar,
        }
    }

    /// How many elements an array, fixed vector or struct has.
    pub fn element_count(&self, id: TypeId) -> Option<u64> {
        match *self.ty(id) {
            Type::Array { len, .. } => Some(len),
            Type::Vector { len, scalable, .. } => (!scalable).then_some(len.into()),
            _ => Some(self.struct_body(id)?.fields.len() as u64),
        }
    }

    /// The type of one element of an array, vector or struct. Only a struct checks the index.
    pub fn element_type(&self, id: TypeId, index: u64) -> Option<TypeId> {
        match self.ty(id) {
            Type::Array { element, .. } | Type::Vector { element, .. } => Some(*element),
            _ => self.struct_body(id)?.fields.get(usize::try_from(index).ok()?).copied(),
        }
    }
}
