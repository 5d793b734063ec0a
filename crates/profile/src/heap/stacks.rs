//! Frames and call stacks, each stored once.

use std::fmt;

use crate::Guid;

/// The most frames that one call stack may have. The profiler's runtime records a few hundred at most.
const MAX_STACK_DEPTH: usize = 100_000;

/// One call on a stack, placed relative to its function so that edits elsewhere in the file do not move it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Frame {
    /// The function whose source contains the call.
    pub function: Guid,
    /// The call's line, less the function's first line.
    pub line_offset: u32,
    /// The call's column, or 0 if the binary was built without columns.
    pub column: u32,
}

impl Frame {
    /// The number that stands for this frame in `!memprof` and `!callsite` metadata.
    pub fn stack_id(&self) -> u64 {
        digest([self])
    }
}

fn digest<'a>(frames: impl IntoIterator<Item = &'a Frame>) -> u64 {
    let mut hasher = blake3::Hasher::new();
    for frame in frames {
        let packed =
            u128::from(frame.function.0) | u128::from(frame.line_offset) << 64 | u128::from(frame.column) << 96;
        hasher.update(&packed.to_le_bytes());
    }
    let mut first_bytes = [0; 8];
    hasher.finalize_xof().fill(&mut first_bytes);
    u64::from_le_bytes(first_bytes)
}

/// The position in [`StackTable::words`] of a stack that is known to be whole.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct StackRef(usize);

/// Every stack of a profile, laid out as indexed versions 3 and 4 have them.
#[derive(Debug, Default)]
pub(super) struct StackTable {
    pub(super) frames: Vec<Frame>,
    /// A stack is its length, then indices into `frames`. A negative word jumps that far ahead, into the outer
    /// frames of another stack, which is how stacks share them.
    pub(super) words: Vec<i32>,
}

impl StackTable {
    /// Adds a stack, given as indices into `frames`.
    pub(super) fn push(&mut self, frames: &[i32]) -> Result<StackRef, String> {
        let start = self.words.len();
        self.words.push(frames.len() as i32);
        self.words.extend(frames);
        self.check(start)
    }

    /// Makes sure that a whole stack starts at `start`.
    pub(super) fn check(&self, start: usize) -> Result<StackRef, String> {
        let damaged = || "a call stack runs outside the profile's table of frames".to_owned();
        match *self.words.get(start).ok_or_else(damaged)? as u32 as usize {
            0 => Err("a call stack is empty; it needs at least the frame of the call itself".to_owned()),
            depth if depth > MAX_STACK_DEPTH => {
                Err(format!("a call stack has {depth} frames; the limit is {MAX_STACK_DEPTH}"))
            }
            depth if self.get(StackRef(start)).frames().count() < depth => Err(damaged()),
            _ => Ok(StackRef(start)),
        }
    }

    pub(super) fn get(&self, StackRef(start): StackRef) -> CallStack<'_> {
        CallStack { table: self, start }
    }
}

/// A view of one of a profile's stacks. It is never empty.
#[derive(Clone, Copy)]
pub struct CallStack<'a> {
    table: &'a StackTable,
    start: usize,
}

impl<'a> CallStack<'a> {
    /// The frames, innermost first.
    pub fn frames(self) -> impl Iterator<Item = &'a Frame> + Clone {
        let StackTable { frames, words } = self.table;
        let mut at = self.start;
        (0..words[at]).map_while(move |_| {
            at += 1;
            at += (*words.get(at)?).min(0).unsigned_abs() as usize;
            frames.get(usize::try_from(*words.get(at)?).ok()?)
        })
    }

    /// A hash of all the frames, by which remarks and reports name an allocation context.
    pub fn full_id(self) -> u64 {
        digest(self.frames())
    }
}

impl PartialEq for CallStack<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.frames().eq(other.frames())
    }
}

impl Eq for CallStack<'_> {}

impl fmt::Debug for CallStack<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.frames()).finish()
    }
}
