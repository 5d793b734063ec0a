//! Functions, variables and aliases.

use std::sync::Arc;

use smallvec::SmallVec;

use crate::{
    Align, Attachment, AttachmentKind, AttrList, AttrSet, Body, ConstId, Intrinsic, KnownAttachment, MdId, Symbol,
    Text, TypeId,
};

id! {
    /// A [`Global`] of a module. Ids ascend in the module's order.
    #[derive(PartialOrd, Ord)]
    pub struct GlobalId;
}

keywords! {
    /// How a global meets others of its name at link time.
    #[derive(Default)]
    Linkage {
        #[default] External = "external",
        AvailableExternally = "available_externally", LinkOnce = "linkonce", LinkOnceOdr = "linkonce_odr",
        Weak = "weak", WeakOdr = "weak_odr", Appending = "appending", Internal = "internal", Private = "private",
        ExternWeak = "extern_weak", Common = "common",
    }
}

impl Linkage {
    /// Whether no other module can name the global.
    pub fn is_local(self) -> bool {
        matches!(self, Self::Internal | Self::Private)
    }

    /// Whether the linker may put a definition that behaves differently in its place.
    pub fn is_interposable(self) -> bool {
        matches!(self, Self::Weak | Self::LinkOnce | Self::Common | Self::ExternWeak)
    }

    /// Whether the global may go once nothing in this module uses it.
    pub fn is_discardable_if_unused(self) -> bool {
        self.is_local() || matches!(self, Self::LinkOnce | Self::LinkOnceOdr | Self::AvailableExternally)
    }
}

keywords! {
    /// Who can see a global from outside its library.
    #[derive(Default)]
    Visibility { #[default] Default = "default", Hidden = "hidden", Protected = "protected", }
}

keywords! {
    /// How a global crosses a Windows DLL's boundary.
    DllStorage { Import = "dllimport", Export = "dllexport", }
}

keywords! {
    /// The model of a thread-local variable. `generaldynamic` is what a bare `thread_local` means.
    ThreadLocal {
        GeneralDynamic = "generaldynamic", LocalDynamic = "localdynamic",
        InitialExec = "initialexec", LocalExec = "localexec",
    }
}

keywords! {
    /// Where a global's address has no significance.
    UnnamedAddr { Local = "local_unnamed_addr", Global = "unnamed_addr", }
}

keywords! {
    /// How the linker picks among comdats of one name.
    ComdatKind {
        Any = "any", ExactMatch = "exactmatch", Largest = "largest", NoDeduplicate = "nodeduplicate",
        SameSize = "samesize",
    }
}

keywords! {
    /// What a sanitizer is to do with a variable.
    Sanitizer {
        NoAddress = "no_sanitize_address", NoHwAddress = "no_sanitize_hwaddress", MemTag = "sanitize_memtag",
        AddressDynInit = "sanitize_address_dyninit",
    }
}

/// A calling convention, by LLVM's number.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct CallingConv(pub u16);

impl CallingConv {
    /// `ccc`, the default.
    pub const C: Self = Self(0);
    /// `coldcc`.
    pub const COLD: Self = Self(9);
    /// `riscv_vls_cc(32)`. Each later one, up to 65536, doubles the width.
    pub const RISCV_VLS: std::ops::RangeInclusive<u16> = 112..=123;

    /// The conventions that have a keyword. The others are written `ccN`.
    #[rustfmt::skip]
    pub const SPELLINGS: &[(u16, &str)] = &[
        (0, "ccc"), (8, "fastcc"), (9, "coldcc"), (10, "ghccc"), (13, "anyregcc"), (14, "preserve_mostcc"),
        (15, "preserve_allcc"), (16, "swiftcc"), (17, "cxx_fast_tlscc"), (18, "tailcc"), (19, "cfguard_checkcc"),
        (20, "swifttailcc"), (21, "preserve_nonecc"), (64, "x86_stdcallcc"), (65, "x86_fastcallcc"),
        (66, "arm_apcscc"), (67, "arm_aapcscc"), (68, "arm_aapcs_vfpcc"), (69, "msp430_intrcc"),
        (70, "x86_thiscallcc"), (71, "ptx_kernel"), (72, "ptx_device"), (75, "spir_func"), (76, "spir_kernel"),
        (77, "intel_ocl_bicc"), (78, "x86_64_sysvcc"), (79, "win64cc"), (80, "x86_vectorcallcc"), (81, "hhvmcc"),
        (82, "hhvm_ccc"), (83, "x86_intrcc"), (84, "avr_intrcc"), (85, "avr_signalcc"), (87, "amdgpu_vs"),
        (88, "amdgpu_gs"), (89, "amdgpu_ps"), (90, "amdgpu_cs"), (91, "amdgpu_kernel"), (92, "x86_regcallcc"),
        (93, "amdgpu_hs"), (95, "amdgpu_ls"), (96, "amdgpu_es"), (97, "aarch64_vector_pcs"),
        (98, "aarch64_sve_vector_pcs"), (100, "amdgpu_gfx"), (102, "aarch64_sme_preservemost_from_x0"),
        (103, "aarch64_sme_preservemost_from_x2"), (104, "amdgpu_cs_chain"), (105, "amdgpu_cs_chain_preserve"),
        (106, "m68k_rtdcc"), (107, "graalcc"), (110, "riscv_vector_cc"), (111, "aarch64_sme_preservemost_from_x1"),
        (124, "amdgpu_gfx_whole_wave"), (125, "cheriot_compartmentcallcc"), (126, "cheriot_compartmentcalleecc"),
        (127, "cheriot_librarycallcc"),
    ];
}

/// A function, variable, alias or ifunc.
#[derive(Clone, Debug)]
pub struct Global {
    /// Its name, which is empty for a numbered global.
    pub(crate) name: Text,
    /// The type of what it holds: for a function, the signature.
    pub value_type: TypeId,
    /// The address space that it lies in.
    pub address_space: u32,
    /// Its linkage.
    pub linkage: Linkage,
    /// Its visibility.
    pub visibility: Visibility,
    /// Whether `dso_local` is written. See also [`Global::is_dso_local`].
    pub dso_local: bool,
    /// `dllimport` or `dllexport`.
    pub dll_storage: Option<DllStorage>,
    /// `thread_local`.
    pub thread_local: Option<ThreadLocal>,
    /// `unnamed_addr` or `local_unnamed_addr`.
    pub unnamed_addr: Option<UnnamedAddr>,
    /// Its `align`.
    pub align: Option<Align>,
    /// Its `section`.
    pub section: Option<Symbol>,
    /// Its `partition`.
    pub partition: Option<Symbol>,
    /// The name of its comdat.
    pub comdat: Option<Symbol>,
    /// Its metadata, `!dbg` included. A kind may repeat.
    pub attachments: SmallVec<Attachment, 2>,
    /// Where its definition starts in the source.
    pub offset: u32,
    /// What sort of global it is.
    pub kind: GlobalKind,
}

/// The sorts of global.
#[derive(Clone, Debug)]
pub enum GlobalKind {
    /// A function, defined or declared.
    Function(Function),
    /// A variable or constant.
    Variable(Variable),
    /// Another name for this address.
    Alias(ConstId),
    /// A function whose address this resolver picks at load time.
    IFunc(ConstId),
}

/// What only a function has.
#[derive(Clone, Debug)]
pub struct Function {
    /// Its attributes, and those of its result and parameters.
    pub attrs: AttrList,
    /// Its calling convention.
    pub convention: CallingConv,
    /// What it is, if its name starts with `llvm.`; `Other` if its type does not fit its name. The module sets this.
    pub intrinsic: Option<Intrinsic>,
    /// Its garbage collector.
    pub gc: Option<Symbol>,
    /// Its `prefix` data.
    pub prefix: Option<ConstId>,
    /// Its `prologue` data.
    pub prologue: Option<ConstId>,
    /// Its exception personality.
    pub personality: Option<ConstId>,
    /// Its blocks, unless it is only declared.
    pub body: Option<Arc<Body>>,
}

impl Function {
    /// A declaration with these attributes.
    pub fn declared(attrs: AttrList) -> Self {
        let convention = CallingConv::C;
        Self {
            attrs,
            convention,
            intrinsic: None,
            gc: None,
            prefix: None,
            prologue: None,
            personality: None,
            body: None,
        }
    }
}

/// What only a variable has.
#[derive(Clone, Debug)]
pub struct Variable {
    /// Its first value, unless it is only declared.
    pub initializer: Option<ConstId>,
    /// Whether it is a `constant`.
    pub is_constant: bool,
    /// `externally_initialized`.
    pub externally_initialized: bool,
    /// Its `code_model`.
    pub code_model: Option<Symbol>,
    /// Its sanitizer settings, in order.
    pub sanitizers: SmallVec<Sanitizer, 4>,
    /// Its attributes.
    pub attrs: AttrSet,
}

impl Global {
    /// Its name, which can still be read once the global is removed.
    pub fn name(&self) -> Text {
        self.name
    }

    /// An external global with nothing else set. It gets its name from [`Module::add_global`](crate::Module::add_global).
    pub fn new(value_type: TypeId, kind: GlobalKind) -> Self {
        Self {
            name: Text::EMPTY,
            value_type,
            address_space: 0,
            linkage: Linkage::External,
            visibility: Visibility::Default,
            dso_local: false,
            dll_storage: None,
            thread_local: None,
            unnamed_addr: None,
            align: None,
            section: None,
            partition: None,
            comdat: None,
            attachments: SmallVec::new(),
            offset: 0,
            kind,
        }
    }

    /// Its parts as a function.
    #[inline]
    pub fn as_function(&self) -> Option<&Function> {
        if let GlobalKind::Function(function) = &self.kind { Some(function) } else { None }
    }

    /// The body of a defined function, to change. It is copied first if another module shares it.
    pub fn body_mut(&mut self) -> Option<&mut Body> {
        if let GlobalKind::Function(function) = &mut self.kind {
            function.body.as_mut().map(Arc::make_mut)
        } else {
            None
        }
    }

    /// Its parts as a variable.
    pub fn as_variable(&self) -> Option<&Variable> {
        if let GlobalKind::Variable(variable) = &self.kind { Some(variable) } else { None }
    }

    /// Whether it is defined in another module.
    pub fn is_declaration(&self) -> bool {
        match &self.kind {
            GlobalKind::Function(function) => function.body.is_none(),
            GlobalKind::Variable(variable) => variable.initializer.is_none(),
            GlobalKind::Alias(_) | GlobalKind::IFunc(_) => false,
        }
    }

    /// Whether its linkage or visibility makes it `dso_local` without the word.
    pub(crate) fn is_implicitly_dso_local(&self) -> bool {
        self.linkage.is_local() || (self.visibility != Visibility::Default && self.linkage != Linkage::ExternWeak)
    }

    /// Whether it resolves within its own library.
    pub fn is_dso_local(&self) -> bool {
        self.dso_local || self.is_implicitly_dso_local()
    }

    /// The constants that it refers to outside any body: an initializer, an aliasee, a personality and the like.
    pub fn operands(&self) -> impl Iterator<Item = ConstId> + use<> {
        let operands = match &self.kind {
            GlobalKind::Function(function) => [function.personality, function.prefix, function.prologue],
            GlobalKind::Variable(variable) => [variable.initializer, None, None],
            GlobalKind::Alias(target) | GlobalKind::IFunc(target) => [Some(*target), None, None],
        };
        operands.into_iter().flatten()
    }

    /// Its first attachment of this kind.
    pub fn attachment(&self, kind: impl Into<AttachmentKind>) -> Option<MdId> {
        Attachment::find(&self.attachments, kind.into())
    }

    /// Replaces its attachments of this kind.
    pub fn set_attachment(&mut self, kind: impl Into<AttachmentKind>, node: Option<MdId>) {
        let kind = kind.into();
        self.attachments.retain(|attachment| attachment.kind != kind);
        self.attachments.extend(node.map(|node| Attachment { kind, node }));
        Attachment::sort(&mut self.attachments);
    }

    /// A function's `DISubprogram`.
    pub fn subprogram(&self) -> Option<MdId> {
        self.attachment(KnownAttachment::Dbg)
    }
}
