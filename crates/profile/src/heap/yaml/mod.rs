//! Heap profiles as YAML, the form that `llvm-profdata show --memory` prints and that people write for tests.

mod abridge;

use std::collections::BTreeMap;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_saphyr::{Location, MessageFormatter, Spanned, UserMessageFormatter};

use self::abridge::Abridged;
use super::{Allocation, CallSite, Frame, HeapProfile, Record, Records, STATISTICS, StackRef, StackTable, Usage};
use crate::{Guid, ProfileError, without_byte_order_mark};

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase", deny_unknown_fields)]
struct Document {
    #[serde(default)]
    heap_profile_records: Vec<RecordText>,
    #[serde(default, rename = "DataAccessProfiles")]
    _static_data: IgnoredAny,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase", deny_unknown_fields)]
struct RecordText {
    #[serde(rename = "GUID")]
    function: Function,
    #[serde(default)]
    alloc_sites: Vec<AllocationText>,
    #[serde(default)]
    call_sites: Vec<CallSiteText>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase", deny_unknown_fields)]
struct AllocationText {
    callstack: StackText,
    mem_info_block: Spanned<BTreeMap<String, u64>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase", deny_unknown_fields)]
struct CallSiteText {
    frames: StackText,
    #[serde(default)]
    callee_guids: Vec<Function>,
}

type StackText = Spanned<Vec<Spanned<FrameText>>>;

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase", deny_unknown_fields)]
struct FrameText {
    function: Function,
    line_offset: u32,
    column: u32,
    #[serde(default, rename = "IsInlineFrame")]
    _was_inlined: bool,
}

/// A function, written as its name or as its GUID in hexadecimal.
#[derive(Deserialize)]
#[serde(try_from = "String")]
struct Function(Guid);

impl TryFrom<String> for Function {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let guid = match text.strip_prefix("0x").or(text.strip_prefix("0X")) {
            Some(digits) => u64::from_str_radix(digits, 16).ok().map(Guid),
            None if text.bytes().all(|byte| byte.is_ascii_digit()) => None,
            None => Some(Guid::of(&text)),
        };
        guid.map(Self).ok_or_else(|| format!("expected a function's name or its GUID as 0x..., found `{text}`"))
    }
}

pub(super) fn read(bytes: &[u8]) -> Result<HeapProfile, ProfileError> {
    let mut interner = Interner::default();
    let whole = without_byte_order_mark(bytes);
    let abridged = Abridged::new(whole, |line| {
        serde_saphyr::from_slice(line).ok().map(|[frame]: [FrameText; 1]| interner.frame(&frame))
    });
    // An unclosed bracket shows a line or two later, so it is the whole text that says where.
    let parsed = documents(&abridged.text).map_err(|fault| documents(whole).err().unwrap_or(fault))?;

    let mut records = FxHashMap::default();
    for text in parsed.into_iter().flat_map(|document| document.heap_profile_records) {
        let record = records
            .entry(text.function.0)
            .or_insert_with(|| Record { allocations: Vec::new(), call_sites: Vec::new() });
        for site in text.alloc_sites {
            let stack = interner.stack(site.callstack, &abridged)?;
            record.allocations.push(Allocation { stack, usage: usage(site.mem_info_block)? });
        }
        for site in text.call_sites {
            let callees = site.callee_guids.iter().map(|callee| callee.0).collect();
            record.call_sites.push(CallSite { stack: interner.stack(site.frames, &abridged)?, callees });
        }
    }
    Ok(HeapProfile { stacks: interner.table, records: Records::Parsed(records) })
}

fn documents(text: &[u8]) -> Result<Vec<Document>, ProfileError> {
    // The library's limits on size suit configuration files. Those on aliases and nesting stay.
    let options = serde_saphyr::options! {
        budget: serde_saphyr::budget! {
            max_events: usize::MAX,
            max_nodes: usize::MAX,
            max_total_scalar_bytes: usize::MAX,
        },
        with_snippet: false,
    };
    serde_saphyr::from_bytes_multiple_with_options(text, options).map_err(|error| {
        let message = match &error {
            serde_saphyr::Error::InvalidScalar { ty: "u32" | "u64", .. } => "expected a whole number, 0 or more".into(),
            other => UserMessageFormatter.format_message(other),
        };
        match error.location() {
            Some(location) => error_at(location, message),
            None => ProfileError::of_file(message),
        }
    })
}

fn usage(block: Spanned<BTreeMap<String, u64>>) -> Result<Usage, ProfileError> {
    let mut usage = Usage::default();
    for (name, value) in block.value {
        if !STATISTICS.iter().any(|&(known, _)| known == name) {
            let hint = "hints are decided by AllocCount, TotalSize, TotalLifetime and TotalLifetimeAccessDensity";
            return Err(error_at(block.referenced, format!("`{name}` is not a field of MemInfoBlock; {hint}")));
        }
        usage.set(&name, value);
    }
    Ok(usage)
}

fn error_at(location: Location, message: impl Into<String>) -> ProfileError {
    ProfileError::at_text(location.line() as usize, location.column() as usize, message)
}

/// YAML spells a stack out wherever it is used; this stores it once.
#[derive(Default)]
struct Interner {
    table: StackTable,
    frames: IndexSet<Frame, FxBuildHasher>,
    stacks: FxHashMap<Vec<i32>, StackRef>,
}

impl Interner {
    fn stack(&mut self, text: StackText, abridged: &Abridged<i32>) -> Result<StackRef, ProfileError> {
        let mut frames = Vec::new();
        for frame in &text.value {
            frames.push(self.frame(&frame.value));
            frames.extend(abridged.items_after(frame.defined.line()));
        }
        if let Some(&stack) = self.stacks.get(&frames) {
            return Ok(stack);
        }
        let stack = self.table.push(&frames).map_err(|message| error_at(text.referenced, message))?;
        self.stacks.insert(frames, stack);
        Ok(stack)
    }

    fn frame(&mut self, text: &FrameText) -> i32 {
        let frame = Frame { function: text.function.0, line_offset: text.line_offset, column: text.column };
        let (index, is_new) = self.frames.insert_full(frame);
        if is_new {
            self.table.frames.push(frame);
        }
        index as i32
    }
}
