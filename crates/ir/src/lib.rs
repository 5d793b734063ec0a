//! LLVM IR as flat data, with its printer and verifier. This crate knows no pass.
//!
//! A [`Module`] is a list of [`Global`]s over a [`Context`], which holds the strings, types, constants, attributes
//! and metadata that they refer to by id. A module dereferences to its context. A defined function has a [`Body`].
//!
//! | Layer | Modules |
//! |---|---|
//! | What the context holds | `text`, `types`, `constant`, `attributes`, `metadata` |
//! | What a module is made of | `module`, `global`, `body`, `inst`, `opcodes`, `intrinsic` |
//! | What follows from that | `typing`, `data_layout`, `type_layout`, `dominators` |
//! | What is done with a whole module | `verify`, `print` |
//!
//! # Invariants
//!
//! - The context only grows, and grows through `&self`. Reading a module is enough to make a constant or a node.
//! - Types, constants, symbols and attribute sets are interned: equal ids mean equal values. Their ids depend on how
//!   threads met while parsing, so they have no order, and no output may follow their numbers or hashes.
//! - Globals, blocks and instructions are numbered in the order of their making, and an id is never reused.
//! - Cloning a module is cheap. Bodies are copied when they are first changed.
//! - In a verified module, types and constants nest at most [`MAX_NESTING`] deep, so code may recurse on those two.
//!   Chains of blocks, calls and metadata have no such bound.

#[macro_use]
mod macros;

mod attributes;
mod body;
mod constant;
mod context;
mod data_layout;
mod dominators;
mod fault;
mod global;
mod inst;
mod intern;
mod intrinsic;
mod metadata;
mod module;
mod opcodes;
mod parallel;
mod print;
mod text;
mod type_layout;
mod types;
mod typing;
mod verify;

pub use attributes::{AllocKinds, CaptureParts};
pub use attributes::{Attr, AttrKind, AttrList, AttrSet, Captures, FloatClasses, MemoryEffects, MemoryKind, ModRef};
pub use body::{Assignment, BlockId, Body, DebugKind, DebugRecord, DebugValue, InstId, Name, Use, Value};
pub use bstr::{BStr, BString, ByteSlice};
pub use constant::{ConstExpr, ConstId, Constant, InlineAsm, Int};
pub use context::Context;
pub use cranelift_entity::{EntityRef, EntitySet, PrimaryMap, SecondaryMap};
pub use data_layout::{Align, Arch, DataLayout};
pub use dominators::Dominators;
pub use fault::Fault;
pub use global::{
    CallingConv, ComdatKind, DllStorage, Function, Global, GlobalId, GlobalKind, Linkage, Sanitizer, ThreadLocal,
    UnnamedAddr, Variable, Visibility,
};
pub use inst::{Access, Bundle, BundlesId, Call, CallSite, Flags, Inst, Op};
pub use intrinsic::Intrinsic;
pub use metadata::Discriminator;
pub use metadata::{
    Attachment, AttachmentKind, CallProbe, Field, Key, KeySet, KnownAttachment, Location, MdId, MdValue,
    MetadataSegment, Node, NodeKind, Subprogram,
};
pub use module::Module;
pub use opcodes::{AtomicOrdering, BinaryOp, CastOp, FloatPredicate, IntPredicate, RmwOp, TailKind};
pub use parallel::parallel_map;
pub use print::{FunctionPrinter, Labels, Printer};
pub use text::{Symbol, Text, TextPacker};
pub use type_layout::{NoLayout, TypeLayout};
pub use types::{FloatKind, Signature, StructBody, StructName, Type, TypeId};
pub use typing::TypedOperand;
pub use verify::{verify, verify_functions, verify_input};

/// How deep types, constants and metadata written in place may nest.
pub const MAX_NESTING: usize = 512;
