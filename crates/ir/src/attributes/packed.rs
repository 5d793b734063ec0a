//! The meaning of the numbers inside `memory`, `captures`, `nofpclass` and `allockind`.

keywords! {
    /// What may be done to some memory. As a number, bit 0 is reading and bit 1 is writing.
    ModRef { None = "none", Read = "read", Write = "write", ReadWrite = "readwrite", }
}

impl ModRef {
    /// Whether it includes writing.
    pub fn writes(self) -> bool {
        self >= Self::Write
    }
}

keywords! {
    /// A part of memory that `memory(...)` tells apart. `other` is what the text leaves unlabelled.
    MemoryKind {
        Arg = "argmem", Inaccessible = "inaccessiblemem", Errno = "errnomem", Other = "other",
        Target0 = "target_mem0", Target1 = "target_mem1",
    }
}

/// A [`ModRef`] for each [`MemoryKind`], two bits each.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MemoryEffects(pub u64);

impl MemoryEffects {
    /// Touches nothing.
    pub const NONE: Self = Self::all(ModRef::None);
    /// May do anything, as a function without the attribute may.
    pub const UNKNOWN: Self = Self::all(ModRef::ReadWrite);

    /// The same access to every part of memory.
    pub const fn all(access: ModRef) -> Self {
        Self(0b01_01_01_01_01_01 * access as u64)
    }

    /// These effects, with another access to one part.
    #[must_use]
    pub const fn with(self, kind: MemoryKind, access: ModRef) -> Self {
        let shift = 2 * kind as u32;
        Self(self.0 & !(3 << shift) | (access as u64) << shift)
    }

    /// The access to one part.
    pub(crate) fn get(self, kind: MemoryKind) -> ModRef {
        ModRef::ALL[(self.0 >> (2 * kind as u32) & 3) as usize]
    }

    /// The access to all parts together.
    pub fn overall(self) -> ModRef {
        ModRef::ALL[MemoryKind::ALL.iter().fold(0, |bits, kind| bits | self.get(*kind) as usize)]
    }

    /// What both allow.
    #[must_use]
    pub const fn intersection(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

bitflags::bitflags! {
    /// What a callee may keep of a pointer.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct CaptureParts: u8 {
        /// `address_is_null`.
        const ADDRESS_IS_NULL = 1;
        /// `address`.
        const ADDRESS = 3;
        /// `read_provenance`.
        const READ_PROVENANCE = 4;
        /// `provenance`.
        const PROVENANCE = 12;
    }
}

impl CaptureParts {
    /// As they are printed. A part comes before those it includes.
    pub const SPELLINGS: &[(Self, &str)] = &[
        (Self::ADDRESS, "address"),
        (Self::ADDRESS_IS_NULL, "address_is_null"),
        (Self::PROVENANCE, "provenance"),
        (Self::READ_PROVENANCE, "read_provenance"),
    ];
}

/// `captures(other, ret: returned)`. The default, which packs to 0, is `captures(none)`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Captures {
    /// What escapes in any way but the return value.
    pub other: CaptureParts,
    /// What escapes through the return value.
    pub returned: CaptureParts,
}

impl Captures {
    /// Reads the attribute's number.
    pub fn unpack(bits: u64) -> Self {
        let parts = |bits| CaptureParts::from_bits_truncate(bits as u8);
        Self { other: parts(bits), returned: parts(bits >> 4) }
    }

    /// The attribute's number.
    pub fn pack(self) -> u64 {
        (self.other.bits() | self.returned.bits() << 4).into()
    }
}

bitflags::bitflags! {
    /// The classes of floating-point values that `nofpclass` excludes, in the bit order of `llvm.is.fpclass`.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct FloatClasses: u64 {
        const _ = 0x3ff;
    }

    /// The words of `allockind`.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct AllocKinds: u64 {
        /// `alloc`.
        const ALLOC = 1;
        /// `realloc`.
        const REALLOC = 2;
        /// `free`.
        const FREE = 4;
        /// `uninitialized`.
        const UNINITIALIZED = 8;
        /// `zeroed`.
        const ZEROED = 16;
        /// `aligned`.
        const ALIGNED = 32;
    }
}

impl FloatClasses {
    /// As they are printed. A class comes before those it includes.
    pub const SPELLINGS: &[(Self, &str)] = &[
        (Self::from_bits_retain(0x3ff), "all"),
        (Self::from_bits_retain(0x003), "nan"),
        (Self::from_bits_retain(0x001), "snan"),
        (Self::from_bits_retain(0x002), "qnan"),
        (Self::from_bits_retain(0x204), "inf"),
        (Self::from_bits_retain(0x004), "ninf"),
        (Self::from_bits_retain(0x200), "pinf"),
        (Self::from_bits_retain(0x060), "zero"),
        (Self::from_bits_retain(0x020), "nzero"),
        (Self::from_bits_retain(0x040), "pzero"),
        (Self::from_bits_retain(0x090), "sub"),
        (Self::from_bits_retain(0x010), "nsub"),
        (Self::from_bits_retain(0x080), "psub"),
        (Self::from_bits_retain(0x108), "norm"),
        (Self::from_bits_retain(0x008), "nnorm"),
        (Self::from_bits_retain(0x100), "pnorm"),
    ];
}

impl AllocKinds {
    /// As they are printed.
    pub const SPELLINGS: &[(Self, &str)] = &[
        (Self::ALLOC, "alloc"),
        (Self::REALLOC, "realloc"),
        (Self::FREE, "free"),
        (Self::UNINITIALIZED, "uninitialized"),
        (Self::ZEROED, "zeroed"),
        (Self::ALIGNED, "aligned"),
    ];
}
