//! The samples of one function in one inlining context.

use std::fmt;

use cranelift_entity::entity_impl;

use super::Name;

/// A node of a profile's forest.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct SamplesId(u32);
entity_impl!(SamplesId, "samples");

/// A place in a function's source. In a probe-based profile, the offset is the index of a probe.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Place {
    /// How many lines it is below the function's first line, modulo 2¹⁶.
    pub line_offset: u32,
    /// Which of the blocks or calls on that line it is.
    pub discriminator: u32,
}

impl Place {
    /// The largest line offset, which is also the mask that wraps a larger one.
    pub const MAX_LINE_OFFSET: u32 = 0xFFFF;
    /// Offsets from here on are above their function, which is where code without a line ends up.
    pub const FIRST_NEGATIVE_OFFSET: u32 = 0x8000;
    /// The bits of a flow-sensitive discriminator that are assigned before code generation.
    pub const FLOW_SENSITIVE_BASE_MASK: u32 = 0xFF;
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.discriminator {
            0 => write!(f, "{}", self.line_offset),
            discriminator => write!(f, "{}.{discriminator}", self.line_offset),
        }
    }
}

/// How often the code at one place ran.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Line {
    /// Where the code is.
    pub place: Place,
    /// Its samples.
    pub count: u64,
}

/// How often a call that was not inlined went to one function.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CallTarget {
    /// Where the call is.
    pub place: Place,
    /// What it called.
    pub callee: Name,
    /// How often.
    pub count: u64,
}

/// A callee that was inlined in the profiled binary. A promoted indirect call has several at one place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Inlinee {
    /// Where the call was.
    pub place: Place,
    /// What it called.
    pub callee: Name,
    /// The samples of that copy of the callee.
    pub samples: SamplesId,
}

/// The decisions of `llvm-profgen`'s pre-inliner, which knows the sizes of the machine code.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Advice {
    /// This copy should be inlined.
    pub should_inline: bool,
    /// Its samples are also among its function's own, so they must not be counted again.
    pub is_duplicated: bool,
    /// It has been promoted or merged since, and is no longer the copy that was decided on.
    pub is_outdated: bool,
}

impl Advice {
    pub(super) fn from_attributes(bits: u32) -> Self {
        Self { should_inline: bits & 0b10 != 0, is_duplicated: bits & 0b100 != 0, is_outdated: false }
    }
}

/// The samples of one function, on its own or inlined at one call.
///
/// The lists are vectors sorted by place and then by name: they are short, are read far more often than written, and
/// usually arrive in order.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Samples {
    /// Whose samples these are.
    pub function: Name,
    /// All its samples, those of its inlinees included.
    pub total: u64,
    /// How often it was called. An inlinee has 0 until its samples are merged into its function's own.
    pub head: u64,
    /// The checksum of the function's shape when it was probed, or 0.
    pub checksum: u64,
    /// What the tool that made the profile advises.
    pub advice: Advice,
    pub(super) lines: Vec<Line>,
    pub(super) targets: Vec<CallTarget>,
    pub(super) inlinees: Vec<Inlinee>,
}

impl Samples {
    /// The sampled places.
    pub fn lines(&self) -> &[Line] {
        &self.lines
    }

    /// The functions that were called and not inlined.
    pub fn targets(&self) -> &[CallTarget] {
        &self.targets
    }

    /// The callees that were inlined.
    pub fn inlinees(&self) -> &[Inlinee] {
        &self.inlinees
    }

    /// The samples at `place`. No record is not the same as a record of 0: it leaves the count open.
    pub fn count_at(&self, place: Place) -> Option<u64> {
        self.lines.binary_search_by_key(&place, |line| line.place).ok().map(|index| self.lines[index].count)
    }

    /// The functions that were called from `place`.
    pub fn targets_at(&self, place: Place) -> &[CallTarget] {
        at_place(&self.targets, place, |target| target.place)
    }

    /// The callees that were inlined at `place`.
    pub fn inlinees_at(&self, place: Place) -> &[Inlinee] {
        at_place(&self.inlinees, place, |inlinee| inlinee.place)
    }
}

fn at_place<T>(sorted: &[T], place: Place, place_of: impl Fn(&T) -> Place) -> &[T] {
    let rest = &sorted[sorted.partition_point(|item| place_of(item) < place)..];
    &rest[..rest.partition_point(|item| place_of(item) == place)]
}
