//! The heap section of an indexed profile, as `llvm-profdata merge` writes it.
//!
//! | Version | Frames and stacks | Adds |
//! |---|---|---|
//! | 2 | Two hash tables, keyed by 64-bit hashes | |
//! | 3 | Two arrays, in which stacks share their outer frames | |
//! | 4 | As in 3 | A summary, and the callees of each call site |

use rustc_hash::FxHashMap;

use super::{Allocation, CallSite, Frame, HeapProfile, Record, Records, STATISTICS, StackRef, StackTable, Usage};
use crate::{Guid, ProfileError};

type Result<T> = std::result::Result<T, ProfileError>;

/// Where the file's header says where the heap section is.
const HEAP_SECTION_POINTER: usize = 40;

/// The records of a profile, left as they are in the file.
#[derive(Debug)]
pub(super) struct EncodedRecords {
    bytes: Vec<u8>,
    starts: FxHashMap<Guid, usize>,
    /// The statistics that each allocation has, in order.
    schema: Vec<(&'static str, usize)>,
    /// In version 2, the stack that each hash names. Later versions name a stack by its position.
    stacks_by_hash: Option<FxHashMap<u64, StackRef>>,
    has_callees: bool,
}

pub(super) fn read(bytes: &[u8]) -> Result<HeapProfile> {
    let mut input = Input { bytes, at: HEAP_SECTION_POINTER }.follow()?;
    let version = input.u64()?;
    let mut stacks = StackTable::default();
    let (schema, stacks_by_hash, records) = match version {
        2 => {
            let record_table = input.follow()?;
            let frames = entries(input.follow()?, input.follow()?, KeySize::Stated)?;
            let hashed_stacks = entries(input.follow()?, input.follow()?, KeySize::Implied)?;
            let schema = read_schema(&mut input)?;
            let stacks_by_hash = read_hashed_stacks(frames, hashed_stacks, &mut stacks)?;
            (schema, Some(stacks_by_hash), entries(input, record_table, KeySize::Stated)?)
        }
        3 | 4 => {
            let (mut words, first_record, record_table) = (input.follow()?, input.follow()?, input.follow()?);
            if version == 4 {
                let _static_data_section = input.u64()?;
                let summary_fields = input.u32()?;
                input.take(8 * summary_fields as usize)?;
            }
            let schema = read_schema(&mut input)?;
            while input.at < words.at {
                stacks.frames.push(input.frame()?);
            }
            while words.at < first_record.at {
                stacks.words.push(words.u32()? as i32);
            }
            (schema, None, entries(first_record, record_table, KeySize::Stated)?)
        }
        _ => return Err(input.error(format!("heap profile version {version} is not one of 2, 3 and 4"))),
    };
    let starts = records.into_iter().map(|entry| (Guid(entry.key), entry.data.at)).collect();
    let records = EncodedRecords { bytes: bytes.to_vec(), starts, schema, stacks_by_hash, has_callees: version == 4 };
    Ok(HeapProfile { stacks, records: Records::Encoded(records) })
}

fn read_schema(input: &mut Input<'_>) -> Result<Vec<(&'static str, usize)>> {
    input.list(|input| {
        let number = input.u64()?;
        let statistic = STATISTICS.get((number as usize).wrapping_sub(1));
        statistic.copied().ok_or_else(|| input.error(format!("there is no allocation statistic number {number}")))
    })
}

fn read_hashed_stacks(
    frames: Vec<Entry<'_>>,
    stacks: Vec<Entry<'_>>,
    table: &mut StackTable,
) -> Result<FxHashMap<u64, StackRef>> {
    let mut frames_by_hash = FxHashMap::default();
    for Entry { key, mut data } in frames {
        frames_by_hash.insert(key, table.frames.len() as i32);
        table.frames.push(data.frame()?);
    }
    let read_stack = |Entry { key, mut data }| {
        let mut frames = Vec::new();
        while data.at < data.bytes.len() {
            let frame = frames_by_hash.get(&data.u64()?);
            frames.push(*frame.ok_or_else(|| data.error("a call stack names a frame that the profile lacks"))?);
        }
        Ok((key, table.push(&frames).map_err(|message| data.error(message))?))
    };
    stacks.into_iter().map(read_stack).collect()
}

impl EncodedRecords {
    pub(super) fn functions(&self) -> impl Iterator<Item = Guid> {
        self.starts.keys().copied()
    }

    pub(super) fn decode(&self, function: Guid, stacks: &StackTable) -> Result<Option<Record<StackRef>>> {
        let Some(&at) = self.starts.get(&function) else { return Ok(None) };
        let mut input = Input { bytes: &self.bytes, at };
        let allocations =
            input.list(|input| Ok(Allocation { stack: self.stack(input, stacks)?, usage: self.usage(input)? }))?;
        let call_sites =
            input.list(|input| Ok(CallSite { stack: self.stack(input, stacks)?, callees: self.callees(input)? }))?;
        Ok(Some(Record { allocations, call_sites }))
    }

    fn stack(&self, input: &mut Input<'_>, stacks: &StackTable) -> Result<StackRef> {
        let stack = match &self.stacks_by_hash {
            Some(by_hash) => by_hash
                .get(&input.u64()?)
                .copied()
                .ok_or_else(|| "a record names a stack that the profile lacks".into()),
            None => stacks.check(input.u32()? as usize),
        };
        stack.map_err(|message| input.error(message))
    }

    fn usage(&self, input: &mut Input<'_>) -> Result<Usage> {
        let mut usage = Usage::default();
        for &(statistic, width) in &self.schema {
            usage.set(statistic, input.integer(width)?);
        }
        Ok(usage)
    }

    fn callees(&self, input: &mut Input<'_>) -> Result<Vec<Guid>> {
        if self.has_callees { input.list(|input| input.u64().map(Guid)) } else { Ok(Vec::new()) }
    }
}

/// One item of a hash table in the file.
struct Entry<'a> {
    key: u64,
    /// Ends where the item does.
    data: Input<'a>,
}

/// Every key has eight bytes, but some tables say so in each item.
#[derive(Clone, Copy, PartialEq, Eq)]
enum KeySize {
    Stated,
    Implied,
}

/// Lists a hash table. Its buckets lie end to end from `buckets` on, so of its `index` only the count is needed.
fn entries<'a>(mut buckets: Input<'a>, mut index: Input<'a>, key_size: KeySize) -> Result<Vec<Entry<'a>>> {
    let (_bucket_count, entry_count) = (index.u64()?, index.u64()?);
    let mut entries = Vec::new();
    while (entries.len() as u64) < entry_count {
        for _ in 0..buckets.integer(2)? {
            let _hash = buckets.u64()?;
            if key_size == KeySize::Stated {
                buckets.u64()?;
            }
            let (data_size, key) = (buckets.u64()?, buckets.u64()?);
            let at = buckets.at;
            buckets.take(data_size as usize)?;
            entries.push(Entry { key, data: Input { bytes: &buckets.bytes[..buckets.at], at } });
        }
    }
    Ok(entries)
}

/// A position in the file. Everything in it is little-endian and unaligned.
struct Input<'a> {
    bytes: &'a [u8],
    at: usize,
}

impl<'a> Input<'a> {
    fn error(&self, message: impl Into<String>) -> ProfileError {
        ProfileError::at_offset(self.at.min(self.bytes.len()), message)
    }

    fn take(&mut self, size: usize) -> Result<&'a [u8]> {
        let taken = self.bytes.get(self.at..).and_then(|rest| rest.get(..size));
        let taken = taken.ok_or_else(|| self.error("the heap profile is cut short or damaged"))?;
        self.at += size;
        Ok(taken)
    }

    fn integer(&mut self, width: usize) -> Result<u64> {
        Ok(self.take(width)?.iter().rev().fold(0, |high, &byte| high << 8 | u64::from(byte)))
    }

    fn u32(&mut self) -> Result<u32> {
        Ok(self.integer(4)? as u32)
    }

    fn u64(&mut self) -> Result<u64> {
        self.integer(8)
    }

    /// Reads an offset, and returns the place that it points to.
    fn follow(&mut self) -> Result<Self> {
        Ok(Self { bytes: self.bytes, at: self.u64()? as usize })
    }

    /// Reads a count, then that many items.
    fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        (0..self.u64()?).map(|_| item(self)).collect()
    }

    fn frame(&mut self) -> Result<Frame> {
        let frame = Frame { function: Guid(self.u64()?), line_offset: self.u32()?, column: self.u32()? };
        let _was_inlined = self.take(1)?;
        Ok(frame)
    }
}
