//! The kinds of metadata node, and the fields that each may have.

use std::sync::LazyLock;

keywords! {
    /// What stands between the `!` and the bracket.
    NodeKind {
        Tuple = "", Generic = "GenericDINode", Subrange = "DISubrange", GenericSubrange = "DIGenericSubrange",
        Enumerator = "DIEnumerator", BasicType = "DIBasicType", FixedPointType = "DIFixedPointType",
        StringType = "DIStringType", SubrangeType = "DISubrangeType", DerivedType = "DIDerivedType",
        CompositeType = "DICompositeType", SubroutineType = "DISubroutineType", File = "DIFile",
        CompileUnit = "DICompileUnit", Subprogram = "DISubprogram", LexicalBlock = "DILexicalBlock",
        LexicalBlockFile = "DILexicalBlockFile", CommonBlock = "DICommonBlock", Namespace = "DINamespace",
        Module = "DIModule", TemplateTypeParameter = "DITemplateTypeParameter",
        TemplateValueParameter = "DITemplateValueParameter", GlobalVariable = "DIGlobalVariable",
        GlobalVariableExpression = "DIGlobalVariableExpression", LocalVariable = "DILocalVariable", Label = "DILabel",
        ObjCProperty = "DIObjCProperty", ImportedEntity = "DIImportedEntity", Macro = "DIMacro",
        MacroFile = "DIMacroFile", Location = "DILocation", AssignId = "DIAssignID", Expression = "DIExpression",
    }
}

keywords! {
    /// The name of a field.
    Key {
        Align = "align", Allocated = "allocated", Annotations = "annotations", Apinotes = "apinotes", Arg = "arg",
        Associated = "associated", AtomGroup = "atomGroup", AtomRank = "atomRank", Attributes = "attributes",
        BaseType = "baseType", Bias = "bias", BitStride = "bitStride", Cc = "cc", Checksum = "checksum",
        Checksumkind = "checksumkind", Column = "column", ConfigMacros = "configMacros",
        ContainingType = "containingType", CoroSuspendIdx = "coroSuspendIdx", Count = "count",
        DataLocation = "dataLocation", DataSize = "dataSize", DebugInfoForProfiling = "debugInfoForProfiling",
        Declaration = "declaration", Defaulted = "defaulted", Denominator = "denominator", Directory = "directory",
        Discriminator = "discriminator", DwarfAddressSpace = "dwarfAddressSpace", DwoId = "dwoId",
        Elements = "elements", EmissionKind = "emissionKind", Encoding = "encoding", Entity = "entity",
        EnumKind = "enumKind", Enums = "enums", ExportSymbols = "exportSymbols", Expr = "expr", ExtraData = "extraData",
        Factor = "factor", File = "file", Filename = "filename", Flags = "flags", Getter = "getter",
        Globals = "globals", GnuPubnames = "gnuPubnames", Header = "header", Identifier = "identifier",
        Imports = "imports", IncludePath = "includePath", InlinedAt = "inlinedAt", IsArtificial = "isArtificial",
        IsDecl = "isDecl", IsDefinition = "isDefinition", IsImplicitCode = "isImplicitCode", IsLocal = "isLocal",
        IsOptimized = "isOptimized", IsUnsigned = "isUnsigned", Isysroot = "isysroot",
        KeyInstructions = "keyInstructions", Kind = "kind", Language = "language", Line = "line",
        LinkageName = "linkageName", LowerBound = "lowerBound", Macros = "macros", Name = "name",
        NameTableKind = "nameTableKind", Nodes = "nodes", NumExtraInhabitants = "num_extra_inhabitants",
        Numerator = "numerator", Offset = "offset", Operands = "operands", Producer = "producer",
        PtrAuthAuthenticatesNullValues = "ptrAuthAuthenticatesNullValues",
        PtrAuthExtraDiscriminator = "ptrAuthExtraDiscriminator",
        PtrAuthIsAddressDiscriminated = "ptrAuthIsAddressDiscriminated", PtrAuthIsaPointer = "ptrAuthIsaPointer",
        PtrAuthKey = "ptrAuthKey", RangesBaseAddress = "rangesBaseAddress", Rank = "rank",
        RetainedNodes = "retainedNodes", RetainedTypes = "retainedTypes", RuntimeLang = "runtimeLang",
        RuntimeVersion = "runtimeVersion", Scope = "scope", ScopeLine = "scopeLine", Sdk = "sdk", Setter = "setter",
        Size = "size", Source = "source", SourceLanguageName = "sourceLanguageName",
        SourceLanguageVersion = "sourceLanguageVersion", Specification = "specification", SpFlags = "spFlags",
        SplitDebugFilename = "splitDebugFilename", SplitDebugInlining = "splitDebugInlining", Stride = "stride",
        StringLength = "stringLength", StringLengthExpression = "stringLengthExpression",
        StringLocationExpression = "stringLocationExpression", Subprograms = "subprograms", Sysroot = "sysroot",
        Tag = "tag", TargetFuncName = "targetFuncName", TemplateParams = "templateParams",
        ThisAdjustment = "thisAdjustment", ThrownTypes = "thrownTypes", Type = "type", Types = "types", Unit = "unit",
        UpperBound = "upperBound", Value = "value", Var = "var", Variables = "variables", VirtualIndex = "virtualIndex",
        Virtuality = "virtuality", VtableHolder = "vtableHolder",
    }
}

/// A set of [`Key`]s.
#[derive(Clone, Copy, Debug, Default)]
pub struct KeySet([u64; Key::ALL.len().div_ceil(64)]);

impl KeySet {
    /// Adds a key, and says whether it is new.
    #[inline]
    pub fn insert(&mut self, key: Key) -> bool {
        let is_new = !self.contains(key);
        self.0[key as usize / 64] |= 1 << (key as usize % 64);
        is_new
    }

    #[inline]
    fn contains(&self, key: Key) -> bool {
        self.0[key as usize / 64] >> (key as usize % 64) & 1 == 1
    }
}

static ALLOWED_KEYS: LazyLock<Vec<KeySet>> = LazyLock::new(|| {
    let allowed = |kind: &NodeKind| {
        let mut keys = KeySet::default();
        kind.reference_keys().iter().chain(kind.plain_keys()).for_each(|key| _ = keys.insert(*key));
        keys
    };
    NodeKind::ALL.iter().map(allowed).collect()
});

impl NodeKind {
    /// Whether a node of this kind may have a field.
    #[inline]
    pub fn allows(self, key: Key) -> bool {
        ALLOWED_KEYS[self as usize].contains(key)
    }

    /// The fields that may refer to other nodes, in the order in which LLVM numbers what they refer to.
    pub(crate) fn reference_keys(self) -> &'static [Key] {
        use Key::*;
        match self {
            Self::Generic => &[Operands],
            Self::Subrange => &[Count, LowerBound, UpperBound, Stride],
            Self::GenericSubrange => &[Count, LowerBound, UpperBound, Stride],
            Self::BasicType => &[File, Scope, Size],
            Self::FixedPointType => &[File, Scope, Size],
            Self::StringType => &[Size, StringLength, StringLengthExpression, StringLocationExpression],
            Self::SubrangeType => &[File, Scope, Size, BaseType, LowerBound, UpperBound, Stride, Bias],
            Self::DerivedType => &[File, Scope, Size, Offset, BaseType, ExtraData, Annotations],
            Self::CompositeType => &[
                File,
                Scope,
                Size,
                Offset,
                BaseType,
                Elements,
                VtableHolder,
                TemplateParams,
                Discriminator,
                DataLocation,
                Associated,
                Allocated,
                Rank,
                Annotations,
                Specification,
                BitStride,
            ],
            Self::SubroutineType => &[Types],
            Self::CompileUnit => &[File, Enums, RetainedTypes, Subprograms, Globals, Imports, Macros],
            Self::Subprogram => &[
                File,
                Scope,
                Type,
                Unit,
                Declaration,
                RetainedNodes,
                Variables,
                ContainingType,
                TemplateParams,
                ThrownTypes,
                Annotations,
            ],
            Self::LexicalBlock => &[File, Scope],
            Self::LexicalBlockFile => &[File, Scope],
            Self::CommonBlock => &[Scope, Declaration, File],
            Self::Namespace => &[File, Scope],
            Self::Module => &[File, Scope],
            Self::TemplateTypeParameter => &[Type],
            Self::TemplateValueParameter => &[Type, Value],
            Self::GlobalVariable => &[Scope, File, Type, Declaration, TemplateParams, Annotations],
            Self::GlobalVariableExpression => &[Var, Expr],
            Self::LocalVariable => &[Scope, File, Type, Annotations],
            Self::Label => &[Scope, File],
            Self::ObjCProperty => &[File, Type],
            Self::ImportedEntity => &[Scope, Entity, File, Elements],
            Self::MacroFile => &[File, Nodes],
            Self::Location => &[Scope, InlinedAt],
            Self::Tuple | Self::Enumerator | Self::File | Self::Macro | Self::AssignId | Self::Expression => &[],
        }
    }

    /// The fields that hold a number, a word or a string. Those that older versions wrote are included.
    fn plain_keys(self) -> &'static [Key] {
        use Key::*;
        match self {
            Self::Generic => &[Tag, Header],
            Self::Enumerator => &[Name, Value, IsUnsigned],
            Self::BasicType => &[Tag, Name, Line, Align, Encoding, NumExtraInhabitants, DataSize, Flags],
            Self::FixedPointType => &[Tag, Name, Line, Align, Encoding, Flags, Kind, Factor, Numerator, Denominator],
            Self::StringType => &[Tag, Name, Align, Encoding],
            Self::SubrangeType => &[Name, Line, Align, Flags],
            Self::DerivedType => &[
                Tag,
                Name,
                Line,
                Align,
                Flags,
                DwarfAddressSpace,
                PtrAuthKey,
                PtrAuthIsAddressDiscriminated,
                PtrAuthExtraDiscriminator,
                PtrAuthIsaPointer,
                PtrAuthAuthenticatesNullValues,
            ],
            Self::CompositeType => {
                &[Tag, Name, Line, Align, Flags, RuntimeLang, EnumKind, Identifier, NumExtraInhabitants]
            }
            Self::SubroutineType => &[Flags, Cc],
            Self::File => &[Filename, Directory, Checksumkind, Checksum, Source],
            Self::CompileUnit => &[
                Language,
                SourceLanguageName,
                SourceLanguageVersion,
                Producer,
                IsOptimized,
                Flags,
                RuntimeVersion,
                SplitDebugFilename,
                EmissionKind,
                DwoId,
                SplitDebugInlining,
                DebugInfoForProfiling,
                NameTableKind,
                GnuPubnames,
                RangesBaseAddress,
                Sysroot,
                Sdk,
            ],
            Self::Subprogram => &[
                Name,
                LinkageName,
                Line,
                IsLocal,
                IsDefinition,
                ScopeLine,
                Virtuality,
                VirtualIndex,
                ThisAdjustment,
                Flags,
                SpFlags,
                IsOptimized,
                TargetFuncName,
                KeyInstructions,
            ],
            Self::LexicalBlock => &[Line, Column],
            Self::LexicalBlockFile => &[Discriminator],
            Self::CommonBlock => &[Name, Line],
            Self::Namespace => &[Name, Line, ExportSymbols],
            Self::Module => &[Name, ConfigMacros, IncludePath, Isysroot, Apinotes, Line, IsDecl],
            Self::TemplateTypeParameter => &[Name, Defaulted],
            Self::TemplateValueParameter => &[Tag, Name, Defaulted],
            Self::GlobalVariable => &[Name, LinkageName, Line, IsLocal, IsDefinition, Align],
            Self::LocalVariable => &[Name, Arg, Line, Flags, Align],
            Self::Label => &[Name, Line, Column, IsArtificial, CoroSuspendIdx],
            Self::ObjCProperty => &[Name, Line, Setter, Getter, Attributes],
            Self::ImportedEntity => &[Tag, Line, Name],
            Self::Macro => &[Type, Line, Name, Value],
            Self::MacroFile => &[Type, Line],
            Self::Location => &[Line, Column, IsImplicitCode, AtomGroup, AtomRank],
            Self::Tuple
            | Self::Subrange
            | Self::GenericSubrange
            | Self::GlobalVariableExpression
            | Self::AssignId
            | Self::Expression => &[],
        }
    }
}
