//! Heap profiles: which call stacks allocate, and how the program then used that memory.
//!
//! One call stack appears in the record of every function that its allocation was inlined into, and one frame in
//! many stacks. So each is stored once, records name stacks by id, and a [`Record`] only borrows them.

mod indexed;
mod stacks;
mod yaml;

use rustc_hash::FxHashMap;

pub use stacks::{CallStack, Frame};
use stacks::{StackRef, StackTable};

use crate::{FileKind, Guid, ProfileError};

/// A heap profile, read from YAML or from version 2, 3 or 4 of the indexed format.
#[derive(Debug)]
pub struct HeapProfile {
    stacks: StackTable,
    records: Records,
}

#[derive(Debug)]
enum Records {
    Parsed(FxHashMap<Guid, Record<StackRef>>),
    /// A module needs few of a program's records, so the rest are never decoded.
    Encoded(indexed::EncodedRecords),
}

/// What a profile knows about one function. Outside this crate, `Stack` is always a [`CallStack`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Record<Stack> {
    /// The contexts of the allocations that the function makes, itself or through inlined callees.
    pub allocations: Vec<Allocation<Stack>>,
    /// Its calls that are on the stack of some allocation.
    pub call_sites: Vec<CallSite<Stack>>,
}

/// One allocation context.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Allocation<Stack> {
    /// The whole stack, from the call of the allocator outwards.
    pub stack: Stack,
    /// What was measured.
    pub usage: Usage,
}

/// One call of the profiled binary.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CallSite<Stack> {
    /// The call's own frame, then the frames that it was inlined through.
    pub stack: Stack,
    /// The functions that it was seen to call. Indexed versions before 4 do not record them.
    pub callees: Vec<Guid>,
}

/// Sums over all the allocations made in one context.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Usage {
    /// How many allocations there were.
    pub count: u32,
    /// Their bytes.
    pub bytes: u64,
    /// Their lifetimes, in milliseconds.
    pub lifetime: u64,
    /// Their accesses per byte per second of life, in hundredths.
    pub access_density: u64,
}

/// The statistics that a context can carry, with their widths in bytes. The indexed format numbers them from 1.
const STATISTICS: [(&str, usize); 27] = [
    ("AllocCount", 4),
    ("TotalAccessCount", 8),
    ("MinAccessCount", 8),
    ("MaxAccessCount", 8),
    ("TotalSize", 8),
    ("MinSize", 4),
    ("MaxSize", 4),
    ("AllocTimestamp", 4),
    ("DeallocTimestamp", 4),
    ("TotalLifetime", 8),
    ("MinLifetime", 4),
    ("MaxLifetime", 4),
    ("AllocCpuId", 4),
    ("DeallocCpuId", 4),
    ("NumMigratedCpu", 4),
    ("NumLifetimeOverlaps", 4),
    ("NumSameAllocCpu", 4),
    ("NumSameDeallocCpu", 4),
    ("DataTypeId", 8),
    ("TotalAccessDensity", 8),
    ("MinAccessDensity", 4),
    ("MaxAccessDensity", 4),
    ("TotalLifetimeAccessDensity", 8),
    ("MinLifetimeAccessDensity", 4),
    ("MaxLifetimeAccessDensity", 4),
    ("AccessHistogramSize", 4),
    ("AccessHistogram", 8),
];

impl Usage {
    /// Takes one of the [`STATISTICS`]. Most have no bearing on hints, and are dropped.
    fn set(&mut self, statistic: &str, value: u64) {
        match statistic {
            "AllocCount" => self.count = value as u32,
            "TotalSize" => self.bytes = value,
            "TotalLifetime" => self.lifetime = value,
            "TotalLifetimeAccessDensity" => self.access_density = value,
            _ => {}
        }
    }
}

impl HeapProfile {
    /// Reads a profile in whichever format it is.
    pub fn read(bytes: &[u8]) -> Result<Self, ProfileError> {
        match FileKind::of(bytes) {
            FileKind::IndexedHeapProfile => indexed::read(bytes),
            FileKind::YamlHeapProfile | FileKind::OtherText => yaml::read(bytes),
            other => Err(other.mistaken_for("a heap profile")),
        }
    }

    /// The functions that have a record, in no particular order.
    pub fn functions(&self) -> Vec<Guid> {
        match &self.records {
            Records::Parsed(records) => records.keys().copied().collect(),
            Records::Encoded(records) => records.functions().collect(),
        }
    }

    /// The record of `function`, if it has one. Damage to an indexed record is found only here.
    pub fn record(&self, function: Guid) -> Result<Option<Record<CallStack<'_>>>, ProfileError> {
        Ok(match &self.records {
            Records::Parsed(records) => records.get(&function).map(|record| self.expand(record)),
            Records::Encoded(records) => records.decode(function, &self.stacks)?.map(|record| self.expand(&record)),
        })
    }

    fn expand(&self, record: &Record<StackRef>) -> Record<CallStack<'_>> {
        let allocations = record.allocations.iter();
        let call_sites = record.call_sites.iter();
        Record {
            allocations: allocations
                .map(|it| Allocation { stack: self.stacks.get(it.stack), usage: it.usage })
                .collect(),
            call_sites: call_sites
                .map(|it| CallSite { stack: self.stacks.get(it.stack), callees: it.callees.clone() })
                .collect(),
        }
    }
}
