//! Metadata that hangs on an instruction or a global.

use crate::{MdId, Symbol};

keywords! {
    /// The kinds of attachment that LLVM knows by number, in the order that it prints them in.
    KnownAttachment {
        Dbg = "dbg", Tbaa = "tbaa", Prof = "prof", Fpmath = "fpmath", Range = "range", TbaaStruct = "tbaa.struct",
        InvariantLoad = "invariant.load", AliasScope = "alias.scope", NoAlias = "noalias", Nontemporal = "nontemporal",
        MemParallelLoopAccess = "llvm.mem.parallel_loop_access", NonNull = "nonnull",
        Dereferenceable = "dereferenceable", DereferenceableOrNull = "dereferenceable_or_null",
        MakeImplicit = "make.implicit", Unpredictable = "unpredictable", InvariantGroup = "invariant.group",
        Align = "align", Loop = "llvm.loop", Type = "type", SectionPrefix = "section_prefix",
        AbsoluteSymbol = "absolute_symbol", Associated = "associated", Callees = "callees", IrrLoop = "irr_loop",
        AccessGroup = "llvm.access.group", Callback = "callback", PreserveAccessIndex = "llvm.preserve.access.index",
        VcallVisibility = "vcall_visibility", NoUndef = "noundef", Annotation = "annotation", Nosanitize = "nosanitize",
        FuncSanitize = "func_sanitize", Exclude = "exclude", MemProf = "memprof", Callsite = "callsite",
        KcfiType = "kcfi_type", Pcsections = "pcsections", AssignId = "DIAssignID",
        CoroOutsideFrame = "coro.outside.frame", Mmra = "mmra", NoaliasAddrspace = "noalias.addrspace",
        CalleeType = "callee_type", Nofree = "nofree", Captures = "captures", AllocToken = "alloc_token",
        ImplicitRef = "implicit.ref",
    }
}

/// The name of an attachment.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AttachmentKind {
    /// One that LLVM knows.
    Known(KnownAttachment),
    /// Any other.
    Custom(Symbol),
}

impl From<KnownAttachment> for AttachmentKind {
    fn from(known: KnownAttachment) -> Self {
        Self::Known(known)
    }
}

/// `!kind !node`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Attachment {
    /// Its name.
    pub kind: AttachmentKind,
    /// Its node.
    pub node: MdId,
}

impl Attachment {
    #[inline]
    pub(crate) fn find(attachments: &[Self], kind: AttachmentKind) -> Option<MdId> {
        attachments.iter().find(|attachment| attachment.kind == kind).map(|attachment| attachment.node)
    }

    /// Puts attachments in the order that they print in. Custom kinds come last, and keep their order.
    pub fn sort(attachments: &mut [Self]) {
        attachments.sort_by_key(|attachment| match attachment.kind {
            AttachmentKind::Known(known) => known as usize,
            AttachmentKind::Custom(_) => usize::MAX,
        });
    }
}
