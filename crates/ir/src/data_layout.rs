//! What a module says of its target: the `target datalayout` string, and the architecture in its triple.

use bstr::ByteSlice;

/// Each new type searches the lists of a layout. Real ones have under 30 parts.
const MAX_SPECS: usize = 256;

/// An alignment in bytes: a power of two.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Align(u8);

impl Align {
    /// No alignment at all.
    pub const ONE: Self = Self(0);

    /// The alignment of `bytes`, if that is a power of two that LLVM allows.
    pub fn new(bytes: u64) -> Option<Self> {
        (bytes.is_power_of_two() && bytes <= 1 << 32).then(|| Self(bytes.trailing_zeros() as u8))
    }

    /// The least alignment of `bytes` or more.
    pub fn at_least(bytes: u64) -> Self {
        Self(bytes.min(1 << 32).next_power_of_two().trailing_zeros() as u8)
    }

    /// The number of bytes.
    pub fn bytes(self) -> u64 {
        1 << self.0
    }

    /// The first aligned offset from `offset` on. It wraps, as LLVM's sizes do.
    pub(crate) fn round_up(self, offset: u64) -> u64 {
        offset.wrapping_add(self.bytes() - 1) & !(self.bytes() - 1)
    }
}

/// The architectures that optsim tells apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arch {
    /// The module has no triple.
    None,
    /// 32-bit x86.
    X86,
    /// x86-64.
    X86_64,
    /// 64-bit Arm.
    AArch64,
    /// Any other.
    Other,
}

impl Arch {
    /// The architecture that a target triple names.
    pub(crate) fn of(triple: &[u8]) -> Self {
        match triple.split_str("-").next().unwrap_or_default() {
            b"" | b"unknown" => Self::None,
            b"x86_64" | b"x86_64h" | b"amd64" => Self::X86_64,
            [b'i', b'3'..=b'9', b'8', b'6'] => Self::X86,
            b"aarch64" | b"arm64" | b"arm64e" | b"arm64ec" => Self::AArch64,
            _ => Self::Other,
        }
    }
}

/// The alignment that the ABI requires of a type, and the one that the target prefers.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Alignments {
    pub(crate) abi: Align,
    pub(crate) preferred: Align,
}

impl Alignments {
    pub(crate) fn both(align: Align) -> Self {
        Self { abi: align, preferred: align }
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct PointerSpec {
    address_space: u32,
    pub(crate) bits: u32,
    index_bits: u32,
    pub(crate) align: Alignments,
}

/// The sizes and alignments of a target's primitive types.
#[derive(Clone, Debug)]
pub struct DataLayout {
    /// Whether the most significant byte comes first.
    pub big_endian: bool,
    /// The integer widths that the target's registers have.
    pub native_ints: Vec<u32>,
    /// The address space of functions.
    pub program_address_space: u32,
    /// The address space of the stack.
    pub alloca_address_space: u32,
    /// The address space of global variables.
    pub global_address_space: u32,
    /// The stack's natural alignment, where one is stated.
    pub stack_align: Option<Align>,
    /// Whether this is only LLVM's default, standing in for a target whose layout optsim does not know.
    pub is_guess: bool,
    /// Later entries of these lists override earlier ones.
    pointers: Vec<PointerSpec>,
    ints: Vec<(u32, Alignments)>,
    floats: Vec<(u32, Alignments)>,
    vectors: Vec<(u32, Alignments)>,
    pub(crate) aggregate: Alignments,
}

impl Default for DataLayout {
    fn default() -> Self {
        let natural = |bits: u32| (bits, Alignments::both(Align::at_least(u64::from(bits / 8))));
        let eight = Align::at_least(8);
        let mut ints = [1, 8, 16, 32].map(natural).to_vec();
        ints.push((64, Alignments { abi: Align::at_least(4), preferred: eight }));
        Self {
            big_endian: false,
            native_ints: Vec::new(),
            program_address_space: 0,
            alloca_address_space: 0,
            global_address_space: 0,
            stack_align: None,
            is_guess: false,
            pointers: vec![PointerSpec { address_space: 0, bits: 64, index_bits: 64, align: Alignments::both(eight) }],
            ints,
            floats: Vec::new(),
            vectors: Vec::new(),
            aggregate: Alignments { abi: Align::ONE, preferred: eight },
        }
    }
}

impl DataLayout {
    /// The layout of a module with this `target datalayout` and triple, either of which may be empty.
    ///
    /// # Errors
    /// With the part of `written` that is malformed, or is one too many.
    pub fn new<'a>(written: &'a [u8], triple: &[u8]) -> Result<Self, &'a [u8]> {
        let mut layout = Self::default();
        let arch = Arch::of(triple);
        let specs = match written {
            [] => Self::implied_by(triple).map_or(&[][..], str::as_bytes),
            _ => written,
        };
        layout.is_guess = specs.is_empty() && arch != Arch::None;
        if matches!(arch, Arch::X86 | Arch::X86_64) && written.starts_with(b"e-m:") {
            // LLVM adds this to x86 layouts from before it aligned i128 as the ABI asks.
            layout.ints.push((128, Alignments::both(Align::at_least(16))));
        }
        for (index, spec) in specs.split_str("-").filter(|_| !specs.is_empty()).enumerate() {
            layout.apply(spec).filter(|()| index < MAX_SPECS).ok_or(spec)?;
        }
        Ok(layout)
    }

    /// The layout that LLVM gives a module that states only its triple, for the targets that optsim knows.
    pub fn implied_by(triple: &[u8]) -> Option<&'static str> {
        let mentions = |words: &[&str]| words.iter().any(|word| triple.contains_str(word));
        let apple = mentions(&["darwin", "macos", "-ios", "tvos", "watchos"]);
        let windows = mentions(&["windows", "win32", "mingw", "cygwin", "uefi"]);
        // These have another object format than their system suggests.
        if (apple || windows) && mentions(&["-elf"]) || !apple && mentions(&["apple", "macho", "coff"]) {
            return None;
        }
        macro_rules! with_mixed_pointers {
            ($start:literal, $end:literal) => {
                Some(concat!($start, "-p270:32:32-p271:32:32-p272:64:64-", $end))
            };
        }
        match Arch::of(triple) {
            Arch::X86_64 if mentions(&["x32"]) => None,
            Arch::X86_64 if apple => with_mixed_pointers!("e-m:o", "i64:64-i128:128-f80:128-n8:16:32:64-S128"),
            Arch::X86_64 if windows => with_mixed_pointers!("e-m:w", "i64:64-i128:128-f80:128-n8:16:32:64-S128"),
            Arch::X86_64 => with_mixed_pointers!("e-m:e", "i64:64-i128:128-f80:128-n8:16:32:64-S128"),
            Arch::X86 if apple => with_mixed_pointers!("e-m:o-p:32:32", "i128:128-f64:32:64-f80:128-n8:16:32-S128"),
            Arch::X86 if mentions(&["linux", "bsd"]) => {
                with_mixed_pointers!("e-m:e-p:32:32", "i128:128-f64:32:64-f80:32-n8:16:32-S128")
            }
            Arch::AArch64 if windows || mentions(&["ilp32"]) => None,
            Arch::AArch64 if apple => with_mixed_pointers!("e-m:o", "i64:64-i128:128-n32:64-S128-Fn32"),
            Arch::AArch64 => with_mixed_pointers!("e-m:e", "i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128-Fn32"),
            Arch::X86 | Arch::None | Arch::Other => None,
        }
    }

    fn apply(&mut self, spec: &[u8]) -> Option<()> {
        let spec = spec.to_str().ok()?;
        let (letters, numbers) = spec.split_at(spec.find(|c: char| !c.is_ascii_alphabetic()).unwrap_or(spec.len()));
        if matches!(letters, "m" | "ni" | "Fi" | "Fn" | "s") {
            return Some(());
        }
        // A named address space, as in `p1(global):64:64`, reads as its number.
        let number = |text: &str| match text.split('(').next() {
            Some("") | None => Some(0),
            Some(digits) => digits.parse::<u32>().ok().filter(|value| *value < 1 << 24),
        };
        let numbers: Vec<u32> = numbers.split(':').map(number).collect::<Option<_>>()?;
        let align = |bits: u32| if bits == 0 { Some(Align::ONE) } else { Align::new(u64::from(bits / 8)) };
        let alignments = |at: usize| {
            let abi = align(*numbers.get(at)?)?;
            Some(Alignments { abi, preferred: numbers.get(at + 1).map_or(Some(abi), |bits| align(*bits))? })
        };
        match letters {
            "e" | "E" => self.big_endian = letters == "E",
            "S" => self.stack_align = Align::new(u64::from(numbers[0] / 8)),
            "P" => self.program_address_space = numbers[0],
            "A" => self.alloca_address_space = numbers[0],
            "G" => self.global_address_space = numbers[0],
            "i" => self.ints.push((numbers[0], alignments(1)?)),
            "f" => self.floats.push((numbers[0], alignments(1)?)),
            "v" => self.vectors.push((numbers[0], alignments(1)?)),
            "a" => self.aggregate = alignments(1)?,
            "n" => self.native_ints = numbers,
            "p" | "pu" | "pe" | "pue" | "peu" => {
                let bits = *numbers.get(1).filter(|bits| **bits > 0)?;
                let index_bits = Some(*numbers.get(4).unwrap_or(&bits)).filter(|index| (1..=bits).contains(index))?;
                self.pointers.push(PointerSpec { address_space: numbers[0], bits, index_bits, align: alignments(2)? });
            }
            _ => return None,
        }
        Some(())
    }

    pub(crate) fn pointer(&self, address_space: u32) -> &PointerSpec {
        let find = |space| self.pointers.iter().rfind(|spec| spec.address_space == space);
        find(address_space).or_else(|| find(0)).expect("address space 0 has a default")
    }

    /// The width of a pointer.
    pub fn pointer_bits(&self, address_space: u32) -> u32 {
        self.pointer(address_space).bits
    }

    /// The width in which offsets from a pointer are computed.
    pub fn index_bits(&self, address_space: u32) -> u32 {
        self.pointer(address_space).index_bits
    }

    /// An integer aligns as the narrowest listed width that holds it, or else as the widest.
    pub(crate) fn int_alignments(&self, bits: u32) -> Alignments {
        let wide_enough = self.ints.iter().rev().filter(|(width, _)| *width >= bits).min_by_key(|(width, _)| *width);
        wide_enough.or_else(|| self.ints.iter().max_by_key(|(width, _)| *width)).expect("i8 has a default").1
    }

    /// Floats and vectors align to their size, unless their exact width is listed.
    pub(crate) fn exact_alignments(&self, bits: u64, is_vector: bool) -> Alignments {
        let listed = if is_vector { &self.vectors } else { &self.floats };
        let natural = || Alignments::both(Align::at_least(bits.div_ceil(8)));
        listed.iter().rfind(|(width, _)| u64::from(*width) == bits).map_or_else(natural, |(_, align)| *align)
    }
}
