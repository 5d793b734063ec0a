//! The names of attributes.

keywords! {
    /// An attribute that is a keyword. They stand in the order that LLVM prints them in: plain flags, then those
    /// with a type, those with a number, and those with ranges.
    AttrKind {
        AllocAlign = "allocalign", AllocPtr = "allocptr", AlwaysInline = "alwaysinline", Builtin = "builtin",
        Cold = "cold", Convergent = "convergent", CoroOnlyDestroyWhenComplete = "coro_only_destroy_when_complete",
        CoroElideSafe = "coro_elide_safe", DeadOnReturn = "dead_on_return", DeadOnUnwind = "dead_on_unwind",
        DisableSanitizerInstrumentation = "disable_sanitizer_instrumentation", FnRetThunkExtern = "fn_ret_thunk_extern",
        Hot = "hot", HybridPatchable = "hybrid_patchable", ImmArg = "immarg", InReg = "inreg",
        InlineHint = "inlinehint", JumpTable = "jumptable", MinSize = "minsize", MustProgress = "mustprogress",
        Naked = "naked", Nest = "nest", NoAlias = "noalias", NoBuiltin = "nobuiltin", NoCallback = "nocallback",
        NoCfCheck = "nocf_check", NoCreateUndefOrPoison = "nocreateundeforpoison",
        NoDivergenceSource = "nodivergencesource", NoDuplicate = "noduplicate", NoExt = "noext", NoFree = "nofree",
        NoImplicitFloat = "noimplicitfloat", NoInline = "noinline", NoMerge = "nomerge", NoProfile = "noprofile",
        NoRecurse = "norecurse", NoRedZone = "noredzone", NoReturn = "noreturn", NoSanitizeBounds = "nosanitize_bounds",
        NoSanitizeCoverage = "nosanitize_coverage", NoSync = "nosync", NoUndef = "noundef", NoUnwind = "nounwind",
        NonLazyBind = "nonlazybind", NonNull = "nonnull", NullPointerIsValid = "null_pointer_is_valid",
        OptForFuzzing = "optforfuzzing", OptDebug = "optdebug", OptSize = "optsize", OptNone = "optnone",
        PresplitCoroutine = "presplitcoroutine", ReadNone = "readnone", ReadOnly = "readonly", Returned = "returned",
        ReturnsTwice = "returns_twice", SignExt = "signext", SafeStack = "safestack",
        SanitizeAddress = "sanitize_address", SanitizeAllocToken = "sanitize_alloc_token",
        SanitizeHwAddress = "sanitize_hwaddress", SanitizeMemTag = "sanitize_memtag",
        SanitizeMemory = "sanitize_memory", SanitizeNumericalStability = "sanitize_numerical_stability",
        SanitizeRealtime = "sanitize_realtime", SanitizeRealtimeBlocking = "sanitize_realtime_blocking",
        SanitizeThread = "sanitize_thread", SanitizeType = "sanitize_type", ShadowCallStack = "shadowcallstack",
        SkipProfile = "skipprofile", Speculatable = "speculatable",
        SpeculativeLoadHardening = "speculative_load_hardening", Ssp = "ssp", SspReq = "sspreq",
        SspStrong = "sspstrong", StrictFp = "strictfp", SwiftAsync = "swiftasync", SwiftError = "swifterror",
        SwiftSelf = "swiftself", WillReturn = "willreturn", Writable = "writable", WriteOnly = "writeonly",
        ZeroExt = "zeroext",

        ByRef = "byref", ByVal = "byval", ElementType = "elementtype", InAlloca = "inalloca",
        Preallocated = "preallocated", SRet = "sret",

        Align = "align", AllocKind = "allockind", AllocSize = "allocsize", Captures = "captures",
        Dereferenceable = "dereferenceable", DereferenceableOrNull = "dereferenceable_or_null", Memory = "memory",
        NoFpClass = "nofpclass", AlignStack = "alignstack", UwTable = "uwtable", VScaleRange = "vscale_range",

        Range = "range", Initializes = "initializes",
    }
}

impl AttrKind {
    /// Whether it stands alone, with no argument.
    pub fn is_flag(self) -> bool {
        self < Self::ByRef
    }

    /// Whether its argument is a type.
    pub fn takes_type(self) -> bool {
        (Self::ByRef..=Self::SRet).contains(&self)
    }
}
