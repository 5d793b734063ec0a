//! Older spellings of intrinsics and attributes, brought up to date as opt 22 does when it reads them.
//!
//! An intrinsic that is not listed in [`Intrinsic`] only loses the pointee types from its name.

use bstr::ByteSlice;
use optsim_ir::{
    Align, Attachment, Attr, AttrKind, AttrList, AttrSet, Body, CastOp, ConstId, Constant, Context, DebugKind, Inst,
    Intrinsic, MemoryEffects, ModRef, Op, Signature, Symbol, Type, TypeId, Value,
};

use crate::build::{Definition, Place};

/// Folds `readnone`, `readonly`, `writeonly` and the old `argmemonly` family on a function into one `memory(...)`.
pub(crate) fn merge_memory_attributes(attrs: &mut Vec<Attr>) {
    let mut allowed: Option<MemoryEffects> = None;
    attrs.retain(|attr| {
        let effects = match *attr {
            Attr::Flag(AttrKind::ReadNone) => MemoryEffects::NONE,
            Attr::Flag(AttrKind::ReadOnly) => MemoryEffects::all(ModRef::Read),
            Attr::Flag(AttrKind::WriteOnly) => MemoryEffects::all(ModRef::Write),
            Attr::Int(AttrKind::Memory, bits) => MemoryEffects(bits),
            _ => return true,
        };
        allowed = Some(allowed.unwrap_or(MemoryEffects::UNKNOWN).intersection(effects));
        false
    });
    attrs.extend(allowed.map(|effects| Attr::Int(AttrKind::Memory, effects.0)));
}

/// An `undef` lane of a mask has meant `poison` since LLVM 17.
pub(crate) fn shuffle_mask(context: &Context, mask: ConstId) -> ConstId {
    match context.constant(mask) {
        Constant::Undef => context.poison(context.constant_type(mask)),
        Constant::Aggregate(lanes) => {
            let lanes: Vec<_> = lanes.iter().map(|lane| shuffle_mask(context, *lane)).collect();
            context.aggregate(context.constant_type(mask), &lanes)
        }
        _ => mask,
    }
}

/// What an intrinsic of some name and signature is today.
#[derive(Clone, Copy)]
pub(crate) struct Upgrade {
    pub(crate) name: Symbol,
    pub(crate) signature: TypeId,
    change: Change,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Change {
    None,
    Rename,
    BecomeRecord(DebugKind),
    /// A lifetime marker has lost its size, and applies only to an `alloca`.
    DropSize(Intrinsic),
    /// The alignment at this argument has become an attribute of the pointers before it.
    MoveAlignment(usize),
    /// Arguments have been added, which old calls leave at zero.
    AppendZeros,
}

/// A call that is about to be added to a body. Its operands start with the callee's place.
pub(crate) struct OldCall<'a> {
    pub(crate) context: &'a Context,
    pub(crate) body: &'a Body,
    pub(crate) inst: &'a mut Inst,
    pub(crate) operands: &'a mut Vec<Value>,
    pub(crate) attachments: &'a mut Vec<Attachment>,
    pub(crate) groups: &'a mut Vec<(u32, u32)>,
}

impl Upgrade {
    pub(crate) fn of(context: &Context, name: Symbol, signature: TypeId) -> Self {
        let unchanged = Self { name, signature, change: Change::None };
        let written = context.symbol_text(name);
        if let Some(kind) = written.strip_prefix(b"llvm.dbg.").and_then(DebugKind::from_keyword) {
            return Self { change: Change::BecomeRecord(kind), ..unchanged };
        }
        let renamed = written.replace("llvm.invariant.group.barrier", "llvm.launder.invariant.group");
        let renamed = renamed.replace("llvm.experimental.vector.reduce.", "llvm.vector.reduce.");
        let intrinsic = Intrinsic::from_name(&renamed).unwrap_or(Intrinsic::Other);
        let mut new = context.signature(signature).clone();
        let change = Change::of(intrinsic, &mut new);
        let new_name = match intrinsic {
            Intrinsic::Other => context.symbol(without_pointees(written)),
            _ if intrinsic.accepts(context, &new) => context.symbol(intrinsic.name(context, &new)),
            _ => return unchanged,
        };
        let change = if change == Change::None && new_name != name { Change::Rename } else { change };
        Self { name: new_name, signature: context.intern_type(Type::Function(new)), change }
    }

    pub(crate) fn debug_kind(self) -> Option<DebugKind> {
        if let Change::BecomeRecord(kind) = self.change { Some(kind) } else { None }
    }

    /// What takes the place of an old declaration.
    pub(crate) fn declarations(self, context: &Context, written: Definition) -> Vec<Definition> {
        let declare = |name, signature, place| Definition::of_intrinsic(context, name, signature, place);
        match self.change {
            Change::None => vec![written],
            Change::Rename => {
                let name = context.add_text(context.symbol_text(self.name));
                vec![Definition { key: self.name, name, place: Place::Upgraded, ..written }]
            }
            Change::BecomeRecord(_) => vec![Definition { only_if_called: true, ..written }],
            Change::MoveAlignment(_) | Change::AppendZeros => vec![declare(self.name, self.signature, Place::Upgraded)],
            // opt 22 also leaves an unused declaration that is overloaded on the size. Its output has it, so ours does.
            Change::DropSize(marker) => {
                let unused = Signature { result: TypeId::VOID, params: [TypeId::I64][..].into(), variadic: false };
                let unused_name = context.symbol(marker.name(context, &unused));
                vec![
                    declare(unused_name, context.intern_type(Type::Function(unused)), Place::Upgraded),
                    Definition { only_if_called: true, ..declare(self.name, self.signature, Place::Upgraded) },
                ]
            }
        }
    }

    /// Changes a call to fit the new signature, and says whether it stays.
    pub(crate) fn rewrite(self, old: OldCall) -> bool {
        let OldCall { context, body, inst, operands, attachments, groups } = old;
        let Op::Call(call) = &mut inst.op else { return true };
        let params = &context.signature(self.signature).params;
        if call.arg_count as usize != context.signature(call.signature).params.len() {
            return true;
        }
        // LLVM builds a new call, and carries over only part of the old one.
        let (mut attrs, mut keeps_function_attrs, mut keeps_markers) = (AttrList::EMPTY, false, false);
        match self.change {
            Change::None | Change::Rename | Change::BecomeRecord(_) => return true,
            Change::DropSize(_) => {
                let Some(slot) = underlying_alloca(context, body, operands[2]) else { return false };
                operands.splice(1..3, [slot]);
            }
            Change::AppendZeros => {
                let end = 1 + call.arg_count as usize;
                operands.splice(end..end, params[end - 1..].iter().map(|ty| context.zero(*ty).into()));
            }
            Change::MoveAlignment(index) => {
                let bytes = operands.remove(1 + index).as_const().and_then(|bytes| context.as_u64(bytes));
                // The memory intrinsics keep their attributes, and the masked ones everything else.
                keeps_function_attrs = index == 3;
                keeps_markers = !keeps_function_attrs;
                if keeps_function_attrs {
                    let sets = [0, 1, 2, 4].map(|param| call.attrs.param(context, param));
                    attrs = AttrList::new(context, call.attrs.function(context), AttrSet::EMPTY, &sets);
                }
                let pointers =
                    (0..index).filter(|param| context.address_space(context.scalar_type(params[*param])).is_some());
                if let Some(align) = bytes.and_then(Align::new).map(|align| Attr::Int(AttrKind::Align, align.bytes())) {
                    attrs = pointers
                        .fold(attrs, |attrs, param| attrs.map_param(context, param, |set| set.with(context, align)));
                }
            }
        }
        (call.signature, call.arg_count, call.attrs) = (self.signature, params.len() as u32, attrs);
        if !keeps_function_attrs {
            groups.clear();
        }
        if !keeps_markers {
            call.tail = None;
            attachments.clear();
        }
        true
    }
}

impl Change {
    /// Recognises an old signature, and makes it the new one.
    fn of(intrinsic: Intrinsic, signature: &mut Signature) -> Self {
        use Intrinsic::*;
        let params = &mut signature.params;
        let (change, dropped) = match (intrinsic, params.len()) {
            (LifetimeStart | LifetimeEnd, 2) => (Self::DropSize(intrinsic), 0),
            (Memcpy | Memmove | Memset, 5) => (Self::MoveAlignment(3), 3),
            (MaskedLoad | MaskedGather, 4) => (Self::MoveAlignment(1), 1),
            (MaskedStore | MaskedScatter, 4) => (Self::MoveAlignment(2), 2),
            (Ctlz | Cttz, 1) | (Objectsize, 2 | 3) | (PtrAnnotation | VarAnnotation, 4) => {
                match intrinsic {
                    Objectsize => params.resize(4, TypeId::I1),
                    Ctlz | Cttz => params.push(TypeId::I1),
                    _ => params.push(params[1]),
                }
                return Self::AppendZeros;
            }
            _ => return Self::None,
        };
        params.remove(dropped);
        change
    }
}

/// The `alloca` behind a pointer, through the casts that typed pointers needed.
fn underlying_alloca(context: &Context, body: &Body, mut pointer: Value) -> Option<Value> {
    // Real code has one or two. Dropping a marker is always safe.
    const MAX_CASTS: usize = 64;
    for _ in 0..MAX_CASTS {
        let inst = pointer.as_inst()?;
        let operands = body.operands(inst);
        let is_zero = |index: &Value| index.as_const().is_some_and(|index| context.is_zero(index));
        match body[inst].op {
            Op::Alloca { .. } => return Some(pointer),
            Op::Cast(CastOp::BitCast) => {}
            Op::GetElementPtr(_) if operands[1..].iter().all(is_zero) => {}
            _ => return None,
        }
        pointer = operands[0];
    }
    None
}

/// A name with each mangled pointer, such as `p0i8` or `v4p0f32`, cut after its address space.
fn without_pointees(name: &[u8]) -> Vec<u8> {
    fn skip_digits(text: &[u8]) -> Option<&[u8]> {
        Some(text.trim_start_with(|c| c.is_ascii_digit())).filter(|rest| rest.len() < text.len())
    }
    fn cut(part: &[u8]) -> &[u8] {
        let scalar = part.strip_prefix(b"nx").unwrap_or(part).strip_prefix(b"v").and_then(skip_digits).unwrap_or(part);
        match scalar.strip_prefix(b"p").and_then(skip_digits) {
            Some(pointee @ ([b'i' | b'f' | b'p' | b'v' | b'a', b'0'..=b'9', ..] | [b'f' | b's', b'_' | b'l', ..])) => {
                &part[..part.len() - pointee.len()]
            }
            _ => part,
        }
    }
    bstr::join(".", name.split_str(".").map(cut))
}
