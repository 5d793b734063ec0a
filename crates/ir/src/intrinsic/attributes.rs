//! The attributes that LLVM gives each intrinsic, whatever its declaration says.

use crate::AttrKind::{
    Cold, Convergent, ImmArg, NoAlias, NoCallback, NoCreateUndefOrPoison, NoFree, NoReturn, NoSync, NoUndef, NoUnwind,
    NonNull, ReadOnly, Returned, Speculatable, WillReturn, WriteOnly,
};
use crate::Intrinsic::{self, *};
use crate::{Attr, AttrKind, AttrList, AttrSet, Context, Int, MemoryEffects, MemoryKind, ModRef, Signature};

/// `captures(none)`, in the lists below.
const NO_CAPTURE: AttrKind = AttrKind::Captures;

impl Intrinsic {
    /// The attributes of its declaration. [`Intrinsic::Other`] has none that optsim knows.
    pub fn attributes(self, context: &Context, signature: &Signature) -> AttrList {
        let attrs = |kinds: &[AttrKind]| -> Vec<Attr> {
            kinds.iter().map(|&kind| if kind == NO_CAPTURE { Attr::Int(kind, 0) } else { Attr::Flag(kind) }).collect()
        };
        let mut function = attrs(&self.function_flags().concat());
        function.extend(self.memory().map(|memory| Attr::Int(AttrKind::Memory, memory.0)));
        let result = match (self, context.int_bits(context.scalar_type(signature.result))) {
            (Scmp | Ucmp, Some(bits @ 2..=128)) => {
                vec![Attr::Range(context.intern_int(Int::new(bits, u128::MAX)), context.intern_int(Int::new(bits, 2)))]
            }
            (WidenableCondition, _) => attrs(&[NoUndef]),
            (ThreadlocalAddress, _) => attrs(&[NonNull]),
            _ => Vec::new(),
        };
        let params = self.param_flags().iter().take(signature.params.len());
        let params: Vec<_> = params.map(|kinds| AttrSet::new(context, &attrs(kinds))).collect();
        AttrList::new(context, AttrSet::new(context, &function), AttrSet::new(context, &result), &params)
    }

    fn function_flags(self) -> [&'static [AttrKind]; 2] {
        const TAME: &[AttrKind] = &[NoCallback, NoFree, NoSync, NoUnwind, WillReturn];
        match self {
            _ if self <= Ptrmask => [TAME, &[Speculatable, NoCreateUndefOrPoison]],
            _ if self <= Vscale => [TAME, &[Speculatable]],
            WidenableCondition | LaunderInvariantGroup => [TAME, &[Speculatable]],
            IsConstant => [TAME, &[Convergent]],
            Memcpy | MemcpyInline | Memmove | Memset | MemsetInline => {
                [&[NoCallback, NoFree, NoUnwind, WillReturn], &[]]
            }
            Trap | Ubsantrap => [&[Cold, NoReturn, NoUnwind], &[]],
            Debugtrap | EhTypeidFor => [&[NoUnwind], &[]],
            Guard | Deoptimize | Other => [&[], &[]],
            _ => [TAME, &[]],
        }
    }

    fn memory(self) -> Option<MemoryEffects> {
        let args = |access| MemoryEffects::NONE.with(MemoryKind::Arg, access);
        let hidden = |access| MemoryEffects::NONE.with(MemoryKind::Inaccessible, access);
        Some(match self {
            _ if self <= Vscale => MemoryEffects::NONE,
            Localaddress
            | Localrecover
            | Donothing
            | Returnaddress
            | Addressofreturnaddress
            | Frameaddress
            | SsaCopy
            | Expect
            | ExpectWithProbability
            | IsConstant
            | EhTypeidFor => MemoryEffects::NONE,
            Assume | Trap | Ubsantrap => hidden(ModRef::Write),
            Sideeffect
            | NoaliasScopeDecl
            | FakeUse
            | Pseudoprobe
            | Annotation
            | PtrAnnotation
            | VarAnnotation
            | WidenableCondition
            | LaunderInvariantGroup => hidden(ModRef::ReadWrite),
            Memcpy | MemcpyInline | Memmove | LifetimeStart | LifetimeEnd | InvariantStart | InvariantEnd => {
                args(ModRef::ReadWrite)
            }
            Memset | MemsetInline | MaskedStore => args(ModRef::Write),
            LoadRelative | MaskedLoad => args(ModRef::Read),
            Prefetch => args(ModRef::ReadWrite).with(MemoryKind::Inaccessible, ModRef::ReadWrite),
            MaskedGather => MemoryEffects::all(ModRef::Read),
            MaskedScatter => MemoryEffects::all(ModRef::Write),
            _ => return None,
        })
    }

    fn param_flags(self) -> &'static [&'static [AttrKind]] {
        match self {
            Returnaddress | Frameaddress | Ubsantrap => &[&[ImmArg]],
            Ctlz | Cttz | Abs | IsFpclass => &[&[], &[ImmArg]],
            Localrecover | ExpectWithProbability => &[&[], &[], &[ImmArg]],
            Objectsize => &[&[], &[ImmArg], &[ImmArg], &[ImmArg]],
            SsaCopy => &[&[Returned]],
            Assume => &[&[NoUndef]],
            ThreadlocalAddress => &[&[NonNull]],
            Memcpy | MemcpyInline => {
                &[&[NoAlias, WriteOnly, NO_CAPTURE], &[NoAlias, ReadOnly, NO_CAPTURE], &[], &[ImmArg]]
            }
            Memmove => &[&[WriteOnly, NO_CAPTURE], &[ReadOnly, NO_CAPTURE], &[], &[ImmArg]],
            Memset | MemsetInline => &[&[WriteOnly, NO_CAPTURE], &[], &[], &[ImmArg]],
            LifetimeStart | LifetimeEnd | MaskedLoad => &[&[NO_CAPTURE]],
            MaskedStore => &[&[], &[NO_CAPTURE]],
            InvariantStart => &[&[ImmArg], &[NO_CAPTURE]],
            InvariantEnd => &[&[], &[ImmArg], &[NO_CAPTURE]],
            Prefetch => &[&[ReadOnly, NO_CAPTURE], &[ImmArg], &[ImmArg], &[ImmArg]],
            _ => &[],
        }
    }
}
