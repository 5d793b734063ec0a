//! Cutting an allocation's contexts down to what cloning needs.
//!
//! The stacks form a tree, with the allocation at its root. A stack is *trimmed* at the first frame beyond which all
//! contexts agree. Then not-cold contexts are *pruned*: not cold is the default, so one is needed only to show how far
//! out a cold context must be cloned.
//!
//! ```text
//! new - a - b - x  cold          new - a - b  cold
//!       |   `-- y  cold                `-- c  notcold
//!       |-- c      notcold   =>
//!       `-- d      notcold
//! ```
//!
//! The tree is never built. In sorted order the contexts under a frame are adjacent, so one pass opens and closes each.

use std::ops::Range;

use optsim_remarks::Remarks;

use super::{ContextSize, HeapContext, Hint, HintOptions, Origin, reaches_percent};

/// A frame whose contexts are still being read.
struct OpenFrame {
    first_context: usize,
    first_entry: usize,
    callers: usize,
    /// Whether the last of its callers to close held both kinds of context, and nothing that tells them apart.
    last_caller_is_tangled: bool,
}

/// An entry of the result.
struct Entry {
    /// The contexts that it stands for.
    contexts: Range<usize>,
    depth: usize,
    hint: Hint,
}

struct Trimmer<'a> {
    contexts: &'a [HeapContext],
    options: &'a HintOptions,
    origin: Origin,
    remarks: &'a mut Remarks,
    entries: Vec<Entry>,
}

/// Trims and prunes `contexts`, which are sorted, start at one frame, and are some cold and some not. There is no
/// result if no frame tells any of them apart.
pub(super) fn trim(
    contexts: &[HeapContext],
    options: &HintOptions,
    origin: Origin,
    remarks: &mut Remarks,
) -> Option<Vec<HeapContext>> {
    let mut trimmer = Trimmer { contexts, options, origin, remarks, entries: Vec::new() };
    let mut open: Vec<OpenFrame> = Vec::new();
    let mut is_tangled = false;
    for (index, context) in contexts.iter().enumerate() {
        let first_entry = trimmer.entries.len();
        let frame = || OpenFrame { first_context: index, first_entry, callers: 0, last_caller_is_tangled: false };
        open.resize_with(context.stack.len(), frame);
        let next = contexts.get(index + 1).map_or(&[][..], |next| &next.stack);
        let shared = context.stack.iter().zip(next).take_while(|(a, b)| a == b).count();
        while open.len() > shared {
            let depth = open.len();
            is_tangled = trimmer.close(&open.pop()?, depth, index + 1);
            if let Some(callee) = open.last_mut() {
                callee.callers += 1;
                callee.last_caller_is_tangled = is_tangled;
            }
        }
    }
    (!is_tangled).then(|| trimmer.entries.iter().map(|entry| trimmer.spell(entry)).collect())
}

impl Trimmer<'_> {
    /// Settles the entries under a frame, whose contexts end before `end`. Returns whether the frame is tangled.
    fn close(&mut self, frame: &OpenFrame, depth: usize, end: usize) -> bool {
        let contexts = frame.first_context..end;
        let first_hint = self.contexts[contexts.start].hint;
        let agree = self.contexts[contexts.clone()].iter().all(|context| context.hint == first_hint);
        let is_tangled = !agree && (frame.callers == 0 || (frame.callers == 1 && frame.last_caller_is_tangled));
        if agree || is_tangled {
            self.entries.truncate(frame.first_entry);
            self.entries.push(Entry { contexts, depth, hint: if agree { first_hint } else { Hint::NotCold } });
        } else {
            self.prune(frame, depth, contexts);
        }
        is_tangled
    }

    /// Drops the not-cold entries that a frame with both kinds of context can do without.
    fn prune(&mut self, frame: &OpenFrame, depth: usize, contexts: Range<usize>) {
        let entries = self.entries.split_off(frame.first_entry);
        let bytes = |contexts: Range<usize>| self.sizes(contexts).map(|size| u128::from(size.bytes)).sum::<u128>();
        let cold = entries.iter().filter(|entry| entry.hint == Hint::Cold).map(|it| bytes(it.contexts.clone())).sum();
        let total = bytes(contexts);
        let is_mostly_cold = matches!(self.origin, Origin::Profile { .. })
            && cold > 0
            && reaches_percent(cold, total, self.options.callsite_cold_percent);

        // One not-cold entry is enough, and one from further out does as well.
        let is_further_out = |entry: &Entry| entry.depth > depth + 1;
        let mut wants_one = !entries.iter().any(|entry| entry.hint != Hint::Cold && is_further_out(entry));
        for entry in entries {
            if entry.hint == Hint::Cold {
                self.entries.push(entry);
            } else if is_mostly_cold {
                let share = format!(" for {:5.2}% cold bytes", (cold as f64 * 100.0 / total as f64) as f32);
                self.report_dropped(&entry, "discarded", &share);
            } else if self.options.keep_all_not_cold || is_further_out(&entry) || std::mem::take(&mut wants_one) {
                self.entries.push(entry);
            } else {
                self.report_dropped(&entry, "pruned", "");
            }
        }
    }

    fn report_dropped(&mut self, entry: &Entry, how: &str, why: &str) {
        if self.options.report_sizes {
            for ContextSize { full_id, bytes } in self.sizes(entry.contexts.clone()).collect::<Vec<_>>() {
                self.remarks.print(format!(
                    "MemProf hinting: Total size for {how} non-cold full allocation context hash {full_id}{why}: {bytes}\n"
                ));
            }
        }
    }

    fn sizes(&self, contexts: Range<usize>) -> impl Iterator<Item = ContextSize> {
        self.contexts[contexts].iter().flat_map(|context| context.sizes.iter().copied())
    }

    fn spell(&self, entry: &Entry) -> HeapContext {
        let is_needed = |size: &ContextSize| match self.origin {
            _ if self.options.report_sizes || self.options.cloning_cold_percent < 100 => true,
            Origin::Profile { largest_cold: largest @ 1.. } if entry.hint == Hint::Cold => {
                reaches_percent(size.bytes.into(), largest.into(), self.options.large_cold_percent)
            }
            _ => false,
        };
        HeapContext {
            stack: self.contexts[entry.contexts.start].stack[..entry.depth].to_vec(),
            hint: entry.hint,
            sizes: self.sizes(entry.contexts.clone()).filter(is_needed).collect(),
        }
    }
}
