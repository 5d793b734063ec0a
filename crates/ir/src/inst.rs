//! Instructions: what each does, and how its operands stand.

use crate::{
    Align, AtomicOrdering, AttrList, BinaryOp, CallingConv, CastOp, Context, FloatPredicate, IntPredicate, MdId, RmwOp,
    Symbol, TailKind, TypeId, Value,
};

/// An instruction, less its operands and attachments, which its [`Body`](crate::Body) pools.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Inst {
    /// What it does.
    pub op: Op,
    /// The type of its result.
    pub ty: TypeId,
    /// Its one-word modifiers.
    pub flags: Flags,
    /// Its `!dbg`: a [`Location`](crate::Location).
    pub location: Option<MdId>,
}

impl Inst {
    /// An instruction with no flags and no location.
    pub fn new(op: Op, ty: TypeId) -> Self {
        Self { op, ty, flags: Flags::empty(), location: None }
    }

    /// The same instruction at `location`.
    #[must_use]
    pub fn at(self, location: Option<MdId>) -> Self {
        Self { location, ..self }
    }
}

/// An operation. Each variant lists its operands; successors stand in LLVM's order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    /// `[]` or `[value]`.
    Ret,
    /// `[target]` or `[condition, if_true, if_false]`.
    Br,
    /// `[value, default, (case, target)...]`.
    Switch,
    /// `[address, target...]`.
    IndirectBr,
    /// `[exception]`.
    Resume,
    /// `[]`.
    Unreachable,
    /// `[pad]` or `[pad, unwind]`.
    CleanupRet,
    /// `[pad, target]`.
    CatchRet,
    /// `[parent, unwind, handler...]`, or `[parent, handler...]` where it unwinds to the caller.
    CatchSwitch {
        /// Whether `unwind` is left out.
        unwinds_to_caller: bool,
    },
    /// `[callee, argument..., bundle operand...]`.
    Call(Call),
    /// As a call, then `[normal, unwind]`.
    Invoke(Call),
    /// As a call, then `[default, indirect...]`.
    CallBr(Call),
    /// `[value]`.
    FNeg,
    /// `[left, right]`.
    Binary(BinaryOp),
    /// `[value]`.
    Cast(CastOp),
    /// `[left, right]`.
    ICmp(IntPredicate),
    /// `[left, right]`.
    FCmp(FloatPredicate),
    /// `[count]`, which is `i32 1` where the text has none.
    Alloca {
        /// The type of one element.
        allocated: TypeId,
        /// As in [`Access::align`].
        align: Option<Align>,
    },
    /// `[pointer]`.
    Load(Access),
    /// `[value, pointer]`.
    Store(Access),
    /// `[]`.
    Fence(Access),
    /// `[pointer, expected, new]`, with the ordering on failure.
    CmpXchg(Access, AtomicOrdering),
    /// `[pointer, value]`.
    AtomicRmw(RmwOp, Access),
    /// `[pointer, index...]`, with the type that the first index steps over.
    GetElementPtr(TypeId),
    /// `[(value, predecessor)...]`, a pair for each incoming edge.
    Phi,
    /// `[condition, if_true, if_false]`.
    Select,
    /// `[value]`.
    Freeze,
    /// `[list]`.
    VaArg,
    /// `[vector, index]`.
    ExtractElement,
    /// `[vector, element, index]`.
    InsertElement,
    /// `[left, right, mask]`.
    ShuffleVector,
    /// `[aggregate, index...]`. The indices are `i32` constants.
    ExtractValue,
    /// `[aggregate, element, index...]`. The indices are `i32` constants.
    InsertValue,
    /// `[clause...]`. A clause of array type is a `filter`, and any other a `catch`.
    LandingPad,
    /// `[catchswitch, argument...]`.
    CatchPad,
    /// `[parent, argument...]`.
    CleanupPad,
}

impl Op {
    /// Whether it ends a block.
    #[inline]
    pub fn is_terminator(&self) -> bool {
        matches!(
            self,
            Self::Ret
                | Self::Br
                | Self::Switch
                | Self::IndirectBr
                | Self::Resume
                | Self::Unreachable
                | Self::CleanupRet
                | Self::CatchRet
                | Self::CatchSwitch { .. }
                | Self::Invoke(_)
                | Self::CallBr(_)
        )
    }

    /// Whether it starts a block that exceptions unwind to.
    #[inline]
    pub fn is_exception_pad(&self) -> bool {
        matches!(self, Self::LandingPad | Self::CatchPad | Self::CleanupPad | Self::CatchSwitch { .. })
    }

    /// The details of a `call`, `invoke` or `callbr`.
    #[inline]
    pub fn call(&self) -> Option<&Call> {
        if let Self::Call(call) | Self::Invoke(call) | Self::CallBr(call) = self { Some(call) } else { None }
    }

    /// The details of a `call`, `invoke` or `callbr`, to change.
    pub fn call_mut(&mut self) -> Option<&mut Call> {
        if let Self::Call(call) | Self::Invoke(call) | Self::CallBr(call) = self { Some(call) } else { None }
    }

    /// The word that the instruction starts with.
    pub fn keyword(&self) -> &'static str {
        match self {
            Self::Ret => "ret",
            Self::Br => "br",
            Self::Switch => "switch",
            Self::IndirectBr => "indirectbr",
            Self::Resume => "resume",
            Self::Unreachable => "unreachable",
            Self::CleanupRet => "cleanupret",
            Self::CatchRet => "catchret",
            Self::CatchSwitch { .. } => "catchswitch",
            Self::Call(_) => "call",
            Self::Invoke(_) => "invoke",
            Self::CallBr(_) => "callbr",
            Self::FNeg => "fneg",
            Self::Binary(op) => op.keyword(),
            Self::Cast(op) => op.keyword(),
            Self::ICmp(_) => "icmp",
            Self::FCmp(_) => "fcmp",
            Self::Alloca { .. } => "alloca",
            Self::Load(_) => "load",
            Self::Store(_) => "store",
            Self::Fence(_) => "fence",
            Self::CmpXchg(..) => "cmpxchg",
            Self::AtomicRmw(..) => "atomicrmw",
            Self::GetElementPtr(_) => "getelementptr",
            Self::Phi => "phi",
            Self::Select => "select",
            Self::Freeze => "freeze",
            Self::VaArg => "va_arg",
            Self::ExtractElement => "extractelement",
            Self::InsertElement => "insertelement",
            Self::ShuffleVector => "shufflevector",
            Self::ExtractValue => "extractvalue",
            Self::InsertValue => "insertvalue",
            Self::LandingPad => "landingpad",
            Self::CatchPad => "catchpad",
            Self::CleanupPad => "cleanuppad",
        }
    }
}

bitflags::bitflags! {
    /// The one-word modifiers of an instruction.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Flags: u32 {
        /// `nuw`.
        const NUW = 1;
        /// `nsw`.
        const NSW = 1 << 1;
        /// `exact`.
        const EXACT = 1 << 2;
        /// `disjoint`.
        const DISJOINT = 1 << 3;
        /// `nneg`.
        const NNEG = 1 << 4;
        /// `samesign`.
        const SAME_SIGN = 1 << 5;
        /// `nusw`.
        const NUSW = 1 << 6;
        /// `inbounds`, which includes `nusw`.
        const INBOUNDS = 1 << 7 | Self::NUSW.bits();
        /// `reassoc`.
        const REASSOC = 1 << 8;
        /// `nnan`.
        const NNAN = 1 << 9;
        /// `ninf`.
        const NINF = 1 << 10;
        /// `nsz`.
        const NSZ = 1 << 11;
        /// `arcp`.
        const ARCP = 1 << 12;
        /// `contract`.
        const CONTRACT = 1 << 13;
        /// `afn`.
        const AFN = 1 << 14;
        /// `fast`: all seven of the floating-point flags.
        const FAST = 0x7f << 8;
        /// `volatile`.
        const VOLATILE = 1 << 15;
        /// A `cmpxchg`'s `weak`.
        const WEAK = 1 << 16;
        /// An `alloca`'s `inalloca`.
        const INALLOCA = 1 << 17;
        /// An `alloca`'s `swifterror`.
        const SWIFT_ERROR = 1 << 18;
        /// A `landingpad`'s `cleanup`.
        const CLEANUP = 1 << 19;
    }
}

impl Flags {
    /// The flags that may follow an opcode in any order, as they are printed. A flag comes before those it includes.
    pub const SPELLINGS: &[(Self, &str)] = &[
        (Self::FAST, "fast"),
        (Self::REASSOC, "reassoc"),
        (Self::NNAN, "nnan"),
        (Self::NINF, "ninf"),
        (Self::NSZ, "nsz"),
        (Self::ARCP, "arcp"),
        (Self::CONTRACT, "contract"),
        (Self::AFN, "afn"),
        (Self::INBOUNDS, "inbounds"),
        (Self::NUSW, "nusw"),
        (Self::NUW, "nuw"),
        (Self::NSW, "nsw"),
        (Self::EXACT, "exact"),
        (Self::DISJOINT, "disjoint"),
        (Self::NNEG, "nneg"),
        (Self::SAME_SIGN, "samesign"),
    ];
}

/// How an instruction touches memory.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Access {
    /// The alignment. It is absent only where the text has none and the target's layout is not known.
    pub align: Option<Align>,
    /// The ordering of an atomic access.
    pub ordering: Option<AtomicOrdering>,
    /// Its `syncscope`.
    pub scope: Option<Symbol>,
}

/// What `call`, `invoke` and `callbr` have in common.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Call {
    /// The function type that the call assumes, which need not be the callee's own.
    pub signature: TypeId,
    /// The attributes written on the call.
    pub attrs: AttrList,
    /// The calling convention.
    pub convention: CallingConv,
    /// `tail`, `musttail` or `notail`.
    pub tail: Option<TailKind>,
    /// How many arguments it passes.
    pub arg_count: u32,
    /// The tags and sizes of its operand bundles.
    pub bundles: Option<BundlesId>,
}

impl Call {
    /// A plain call with `arg_count` arguments.
    pub fn new(signature: TypeId, arg_count: usize) -> Self {
        let (attrs, convention) = (AttrList::EMPTY, CallingConv::C);
        Self { signature, attrs, convention, tail: None, arg_count: arg_count as u32, bundles: None }
    }
}

/// A call's operands, by role.
#[derive(Clone, Copy, Debug)]
pub struct CallSite<'a> {
    /// Its signature and attributes.
    pub call: &'a Call,
    /// What it calls.
    pub callee: Value,
    /// What it passes.
    pub args: &'a [Value],
    /// Bundle operands, then successors.
    pub(crate) rest: &'a [Value],
}

impl<'a> CallSite<'a> {
    /// The tag and operands of each operand bundle.
    pub fn bundles(&self, context: &'a Context) -> impl Iterator<Item = (Symbol, &'a [Value])> + use<'a> {
        let mut rest = self.rest;
        context.bundles(self.call.bundles).iter().map(move |bundle| {
            let operands;
            (operands, rest) = rest.split_at(bundle.len as usize);
            (bundle.tag, operands)
        })
    }
}

/// The shape of one operand bundle.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Bundle {
    /// Its tag, such as `funclet`.
    pub tag: Symbol,
    /// How many operands it has.
    pub len: u32,
}

id! {
    /// An interned, non-empty list of [`Bundle`]s.
    pub struct BundlesId;
}

impl Context {
    /// The id of a list of bundles, unless it is empty.
    pub fn intern_bundles(&self, bundles: &[Bundle]) -> Option<BundlesId> {
        (!bundles.is_empty()).then(|| BundlesId::at(self.shared.bundles.intern(bundles, || bundles.into())))
    }

    /// The bundles behind an id.
    pub(crate) fn bundles(&self, id: Option<BundlesId>) -> &[Bundle] {
        id.map_or(&[], |id| self.shared.bundles.get(id.index()))
    }
}
