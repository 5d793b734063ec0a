//! `memprof-use`: writing a heap profile onto the calls that it describes.

mod allocators;
mod match_log;
mod options;
mod record;

use optsim_analysis::{ProfiledValue, ValueProfile};
use optsim_ir::{GlobalId, InstId, KnownAttachment, MdId, Module};
use optsim_profile::heap::{CallStack, Frame, HeapProfile, Record};
use optsim_profile::{Guid, ProfileError};
use optsim_remarks::Remarks;
use optsim_transform::memprof::{
    CallRemark, ContextSize, HeapContext, Hint, HintOptions, Hinter, Origin, reaches_percent, stack_node,
};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::frames::frames_at;
use crate::{AllocationContext, ProfiledStacks};
use match_log::MatchLog;
pub use options::AnnotateOptions;
use record::RecordIndex;

const PASS: &str = "memprof";
const MATCHED_CONTEXT: CallRemark =
    CallRemark { pass: PASS, name: "MemProfUse", key: "AllocationCall", place: "function" };
const MATCHED_CALL: CallRemark = CallRemark { key: "CallSite", ..MATCHED_CONTEXT };

/// What a profile was found to say about a module.
#[derive(Debug, Default)]
pub struct Annotated {
    /// How many of the module's functions have a record.
    functions: usize,
    /// How many calls matched, of either kind.
    calls: usize,
    /// The contexts that matched, whole: the metadata keeps only part of them.
    pub contexts: Vec<AllocationContext>,
    /// Their stacks, for [`disambiguate`](crate::disambiguate()).
    pub stacks: ProfiledStacks,
}

impl Annotated {
    /// What to change, if the profile had no effect.
    pub fn advice(&self) -> Option<&'static str> {
        match (self.functions, self.calls) {
            (0, _) => Some("it names none of this module's functions; check that it is of this program"),
            (_, 0) => Some(
                "it names functions of this module, but none of their calls; build the IR with `-gmlt \
                 -fdebug-info-for-profiling`, from the source that was profiled",
            ),
            _ => None,
        }
    }
}

/// Gives each allocation that `profile` knows a hint or `!memprof`, and each call on their stacks `!callsite`.
pub fn annotate(
    module: &mut Module,
    profile: &HeapProfile,
    options: &AnnotateOptions,
    hint_options: &HintOptions,
    remarks: &mut Remarks,
) -> Result<Annotated, ProfileError> {
    let largest_cold = if hint_options.large_cold_percent < 100 { largest_cold_context(profile, options)? } else { 0 };
    let (guids, stack_ids, log, annotated) = Default::default();
    let mut annotator =
        Annotator { module, options, hint_options, remarks, largest_cold, guids, stack_ids, log, annotated };
    for function in annotator.module.defined_functions() {
        let name = annotator.module.name(function);
        let guid = Guid::of(name);
        if options.print_guids {
            annotator.remarks.print(format!("MemProf: Function GUID {guid} is {name}\n"));
        }
        match profile.record(guid)? {
            Some(record) => annotator.annotate_function(function, guid, record),
            None if options.warn_missing => {
                annotator.remarks.warn(format!("no profile data available for function {name} Hash = {guid}"));
            }
            None => {}
        }
    }
    annotator.log.print(options.print_matched_stacks, annotator.remarks);
    Ok(annotator.annotated)
}

fn largest_cold_context(profile: &HeapProfile, options: &AnnotateOptions) -> Result<u64, ProfileError> {
    profile.functions().into_iter().try_fold(0, |largest, function| {
        let allocations = profile.record(function)?.into_iter().flat_map(|record| record.allocations);
        let cold = allocations.filter(|allocation| options.classify(allocation.usage) == Hint::Cold);
        Ok(cold.map(|allocation| allocation.usage.bytes).fold(largest, u64::max))
    })
}

struct Annotator<'a> {
    module: &'a mut Module,
    options: &'a AnnotateOptions,
    hint_options: &'a HintOptions,
    remarks: &'a mut Remarks,
    largest_cold: u64,
    /// Subprograms and frames recur, and hashing them is most of the pass's work.
    guids: FxHashMap<MdId, Guid>,
    stack_ids: FxHashMap<Frame, u64>,
    log: MatchLog,
    annotated: Annotated,
}

/// A call at a frame that its function's record knows.
struct KnownCall {
    function: GlobalId,
    call: InstId,
    callee: Option<GlobalId>,
    stack: Vec<Frame>,
}

impl Annotator<'_> {
    fn annotate_function(&mut self, function: GlobalId, guid: Guid, record: Record<CallStack<'_>>) {
        self.annotated.functions += 1;
        let module = &*self.module;
        let body = module.body(function).expect("only definitions are annotated");
        let located_call = |call| {
            let callee = module.direct_callee(&body.call_site(call)?);
            if callee.is_some_and(|callee| module.name(callee).starts_with(b"llvm.")) {
                return None;
            }
            Some((call, callee, Vec::from_iter(frames_at(module, body[call].location?, &mut self.guids))))
        };
        let calls: Vec<_> = body.all_insts().filter_map(located_call).collect();
        let depth = calls.iter().map(|(.., frames)| frames.len()).max().unwrap_or(0);
        let record = &RecordIndex::new(guid, record, depth);
        for (call, callee, frames) in calls {
            let Some(stack) = record.known_stack(frames) else { continue };
            let known = KnownCall { function, call, callee, stack };
            let takes_hint = |callee| allocators::takes_hint(self.module, callee, self.options.match_hinted_new);
            if record.allocates_at(known.stack[0]) && known.callee.is_some_and(takes_hint) {
                self.annotate_allocation(&known, record);
            } else {
                self.annotate_call(&known, record);
            }
        }
    }

    fn annotate_allocation(&mut self, known: &KnownCall, record: &RecordIndex<'_>) {
        let &KnownCall { function, call, .. } = known;
        let own_stack = self.ids_of(known.stack.iter());
        let options = self.options;
        let mut contexts = Vec::new();
        let (mut all_bytes, mut cold_bytes) = (0, 0);
        for (full_id, allocation) in record.allocations_at(&known.stack, |it| options.classify(it) == Hint::NotCold) {
            let (hint, bytes) = (options.classify(allocation.usage), allocation.usage.bytes);
            all_bytes += u128::from(bytes);
            cold_bytes += if hint == Hint::Cold { u128::from(bytes) } else { 0 };
            let stack = self.ids_of(allocation.stack.frames());
            let context = contexts.push_mut(HeapContext { stack, hint, sizes: vec![ContextSize { full_id, bytes }] });
            self.annotated.contexts.push(AllocationContext::new(function, call, own_stack.len(), context.clone()));
            if options.print_matches {
                self.log.add_context(context, own_stack.len());
            }
            MATCHED_CONTEXT.emit(self.module, function, call, self.remarks, |remark| {
                remark
                    .text(" matched alloc context with alloc type ")
                    .arg("Attribute", hint.name())
                    .text(" total size ")
                    .number("Size", bytes)
                    .text(" full context id ")
                    .number("Context", full_id)
                    .text(" frame count ")
                    .number("Frames", own_stack.len())
            });
        }
        if contexts.is_empty() {
            return;
        }
        self.annotated.calls += 1;
        let mut hinter =
            Hinter { module: self.module, function, call, options: self.hint_options, remarks: self.remarks };
        if cold_bytes < all_bytes && reaches_percent(cold_bytes, all_bytes, options.cold_percent) {
            contexts.sort_by(|a, b| a.stack.cmp(&b.stack));
            hinter.settle(&contexts, Hint::Cold, "dominant");
        } else {
            // That flag gives up not-cold contexts on purpose.
            if self.hint_options.callsite_cold_percent >= 100 {
                contexts.iter().for_each(|context| self.annotated.stacks.add(context));
            }
            hinter.attach(contexts, &own_stack, Origin::Profile { largest_cold: self.largest_cold });
        }
    }

    fn annotate_call(&mut self, known: &KnownCall, record: &RecordIndex<'_>) {
        let &KnownCall { function, call, .. } = known;
        if !record.has_call_site(&known.stack) {
            return;
        }
        self.annotated.calls += 1;
        let stack = self.ids_of(known.stack.iter());
        let node = stack_node(self.module, &stack);
        self.module.body_mut(function).set_attachment(call, KnownAttachment::Callsite, Some(node));
        if self.options.print_matches {
            self.log.add_call(&stack);
        }
        MATCHED_CALL.emit(self.module, function, call, self.remarks, |remark| {
            remark.text(" matched callsite with frame count ").number("Frames", stack.len())
        });
        if known.callee.is_none() && self.options.attach_callees {
            self.add_call_targets(known, record.callees_at(&known.stack));
        }
    }

    /// Adds `callees` to an indirect call's value profile. A heap profile has no call counts, so each counts once.
    fn add_call_targets(&mut self, &KnownCall { function, call, .. }: &KnownCall, callees: impl Iterator<Item = Guid>) {
        self.module.edit_body(function, |module, body| {
            let kind = ValueProfile::CALL_TARGETS;
            let existing = ValueProfile::of(module, body, call).filter(|profile| profile.kind == kind);
            let mut profile = existing.unwrap_or(ValueProfile { kind, total: 0, values: Vec::new() });
            let mut listed: FxHashSet<_> = profile.values.iter().map(|target| target.value).collect();
            let new: Vec<_> = callees.filter(|callee| listed.insert(callee.0)).collect();
            if !new.is_empty() {
                profile.total = profile.total.saturating_add(new.len() as u64);
                profile.values.extend(new.iter().map(|callee| ProfiledValue { value: callee.0, count: 1 }));
                body.set_attachment(call, KnownAttachment::Prof, Some(profile.node(module)));
            }
        });
    }

    fn ids_of<'f>(&mut self, frames: impl Iterator<Item = &'f Frame>) -> Vec<u64> {
        frames.map(|frame| *self.stack_ids.entry(*frame).or_insert_with(|| frame.stack_id())).collect()
    }
}
