//! Heap-profile metadata: reading it, writing it, and keeping it true through inlining.
//!
//! An allocation whose contexts all agree has the attribute `"memprof"="cold"`, `"notcold"` or `"hot"`. One whose
//! contexts differ has `!memprof`, which lists them, and `!callsite`, its own part of their stacks. Any other call on
//! those stacks has `!callsite` alone.

mod inlined;
mod metadata;
mod remark;
mod trim;

use optsim_ir::{GlobalId, InstId, KnownAttachment, Module};
use optsim_options::options;
use optsim_remarks::Remarks;

pub use inlined::HintKeeper;
pub use metadata::{ContextSize, HeapContext, Hint, contexts, hint_of, set_hint, stack_ids, stack_node};
pub use remark::{CallRemark, report};

const HINTED: CallRemark =
    CallRemark { pass: "memory-profile-info", name: "MemprofAttribute", key: "AllocationCall", place: "function" };

options! {
    /// Heap profile metadata
    pub struct HintOptions {
        /// Keep each context's size in the metadata, and print the size and the hint that each ends up with.
        #[flag = "memprof-report-hinted-sizes"]
        pub report_sizes: bool = false,
        /// Keep every not-cold context, and not only those that show how far out cloning must go.
        #[flag = "memprof-keep-all-not-cold-contexts"]
        pub keep_all_not_cold: bool = false,
        /// Drop the not-cold contexts through a call if at least this percentage of the bytes through it are cold.
        #[flag = "memprof-callsite-cold-threshold"]
        pub callsite_cold_percent: u32 = 100,
        /// Hint an allocation cold if, after cloning, at least this percentage of its bytes are.
        #[flag = "memprof-cloning-cold-threshold"]
        pub cloning_cold_percent: u32 = 100,
        /// Keep the size of each cold context that has at least this percentage of the largest one's bytes.
        #[flag = "memprof-min-percent-max-cold-size"]
        pub large_cold_percent: u32 = 100,
        /// Mark an allocation whose contexts differ with `"memprof"="ambiguous"`.
        #[flag = "memprof-ambiguous-attributes"]
        pub mark_ambiguous: bool = true,
    }
}

/// Whether `part` is at least `percent` of `whole`. 100 and above stand for "never", as in all the flags that ask.
pub fn reaches_percent(part: u128, whole: u128, percent: u32) -> bool {
    percent < 100 && part * 100 >= whole * u128::from(percent)
}

/// Where contexts come from, which decides what becomes of their sizes.
#[derive(Clone, Copy, Debug)]
pub enum Origin {
    /// A profile whose largest cold context has this many bytes, or 0 if that is not needed.
    Profile {
        /// See `-memprof-min-percent-max-cold-size`.
        largest_cold: u64,
    },
    /// Metadata that was made from a profile before.
    Metadata,
}

/// One allocation call that is being given its hints.
pub struct Hinter<'a> {
    /// The module.
    pub module: &'a mut Module,
    /// The function that the call stands in.
    pub function: GlobalId,
    /// The call.
    pub call: InstId,
    /// The flags.
    pub options: &'a HintOptions,
    /// Where remarks and reports go.
    pub remarks: &'a mut Remarks,
}

impl Hinter<'_> {
    /// Gives the call an attribute if its `contexts` agree or cannot be told apart. Otherwise it gets `!memprof` with
    /// as little of them as cloning needs, and `own_stack` as its `!callsite`.
    pub fn attach(mut self, mut contexts: Vec<HeapContext>, own_stack: &[u64], origin: Origin) {
        contexts.sort_by(|a, b| a.stack.cmp(&b.stack));
        let agreed = |contexts: &[HeapContext]| {
            Some(contexts.first()?.hint).filter(|&hint| contexts.iter().all(|it| it.hint == hint))
        };
        if agreed(&contexts).is_none() {
            // Hot contexts are never cloned for, so among others they are merely not cold.
            contexts.iter_mut().filter(|it| it.hint == Hint::Hot).for_each(|it| it.hint = Hint::NotCold);
        }
        if let Some(hint) = agreed(&contexts) {
            return self.settle(&contexts, hint, "single");
        }
        let Some(kept) = trim::trim(&contexts, self.options, origin, self.remarks) else {
            return self.settle(&contexts, Hint::NotCold, "indistinguishable");
        };
        let (memprof, callsite) = (metadata::contexts_node(self.module, &kept), stack_node(self.module, own_stack));
        let body = self.module.body_mut(self.function);
        body.set_attachment(self.call, KnownAttachment::MemProf, Some(memprof));
        body.set_attachment(self.call, KnownAttachment::Callsite, Some(callsite));
        if self.options.mark_ambiguous {
            metadata::set_attribute(self.module, self.function, self.call, "ambiguous");
        }
    }

    /// Gives the call one hint for all its `contexts`. The report of sizes calls that hint `reason`.
    pub fn settle(&mut self, contexts: &[HeapContext], hint: Hint, reason: &str) {
        set_hint(self.module, self.function, self.call, hint);
        if self.options.report_sizes {
            for ContextSize { full_id, bytes } in contexts.iter().flat_map(|context| &context.sizes) {
                self.remarks.print(format!(
                    "MemProf hinting: Total size for full allocation context hash {full_id} \
                     and {reason} alloc type {hint}: {bytes}\n"
                ));
            }
        }
        HINTED.emit(self.module, self.function, self.call, self.remarks, |remark| hint.complete(remark));
    }
}
