//! The calls that contexts can run through, and an index that finds them by stack.

use optsim_ir::{Body, GlobalId, GlobalKind, InstId, KnownAttachment, MdId, Module, PrimaryMap, id};
use optsim_profile::heap::Frame;
use optsim_transform::memprof::{Hint, hint_of, stack_ids};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::ContextId;
use crate::AllocationContext;
use crate::frames::frames_at;

id! {
    #[derive(PartialOrd, Ord)]
    pub(crate) struct SiteId;
}

/// What is tracked for a call.
#[derive(Debug)]
pub(crate) struct Site {
    /// The function that the call stands in.
    pub(crate) function: GlobalId,
    pub(crate) call: InstId,
    /// Other calls in the function with the same stack and callee. No context tells them apart, so they change as one.
    pub(crate) matching_calls: SmallVec<InstId, 2>,
    /// The call's own frame and those that it was inlined through, as far as any context mentions them.
    pub(crate) stack_ids: Vec<u64>,
    /// The contexts that run through it.
    pub(crate) context_ids: Vec<ContextId>,
    /// What it calls, through any alias. An indirect call has nothing, nor has an allocation.
    pub(crate) callee: Option<GlobalId>,
    /// Whether the call has frames beyond `stack_ids`, so that a context which goes on from there is not its own.
    is_cut_short: bool,
}

impl Site {
    fn new(function: GlobalId, call: InstId, callee: Option<GlobalId>) -> Self {
        let (matching_calls, stack_ids, context_ids) = (SmallVec::new(), Vec::new(), Vec::new());
        Self { function, call, matching_calls, stack_ids, context_ids, callee, is_cut_short: false }
    }

    pub(crate) fn calls(&self) -> impl Iterator<Item = InstId> {
        std::iter::once(self.call).chain(self.matching_calls.iter().copied())
    }
}

/// A site whose stack agrees with the start of a context's.
#[derive(Clone, Copy)]
pub(super) struct Match {
    pub(super) site: SiteId,
    /// How many of the context's frames it accounts for.
    pub(super) frames: usize,
    /// Whether the context ends partway through as much of the site's stack as the metadata mentions.
    pub(super) is_partial: bool,
    /// Whether a later function has a call with the same stack, as far as contexts mention it.
    pub(super) is_duplicated: bool,
}

/// One prefix of the sites' stacks.
#[derive(Default)]
struct Prefix {
    whole_stack_of: SmallVec<SiteId, 2>,
    start_of: SmallVec<SiteId, 2>,
}

#[derive(Default)]
pub(super) struct Sites {
    table: PrimaryMap<SiteId, Site>,
    by_call: FxHashMap<(GlobalId, InstId), SiteId>,
    /// A trie. Its root, the empty prefix, is `None`.
    prefixes: Vec<Prefix>,
    extensions: FxHashMap<(Option<usize>, u64), usize>,
    /// The frames that the metadata mentions.
    listed_frames: FxHashSet<u64>,
    /// The frames of calls that were inlined, and now live on inside other calls' stacks.
    inlined_frames: FxHashSet<u64>,
    pub(super) has_unplaced_hints: bool,
}

impl Sites {
    /// Makes a site, in the module's order, for each allocation of the contexts and each call that they mention.
    pub(super) fn collect(module: &Module, listed: &[AllocationContext], unlisted: &[AllocationContext]) -> Self {
        let frames =
            |contexts: &[AllocationContext]| FxHashSet::from_iter(contexts.iter().flat_map(|it| it.callers.clone()));
        let allocations: FxHashSet<_> = listed.iter().map(|context| (context.function, context.call)).collect();
        let mut sites = Self { listed_frames: frames(listed), ..Self::default() };
        let mentioned = &frames(unlisted) | &sites.listed_frames;
        for (function, body) in module.definitions() {
            let mut alike = FxHashMap::default();
            for call in body.all_insts().filter(|&inst| body[inst].op.call().is_some()) {
                let callsite = body.attachment(call, KnownAttachment::Callsite);
                let mut stack = callsite.map_or_else(Vec::new, |node| stack_ids(module, node));
                sites.inlined_frames.extend(stack.iter().skip(1));
                if hint_of(module, body, call) == Some(Hint::Cold) {
                    sites.note_hinted(module, body[call].location);
                }
                if allocations.contains(&(function, call)) {
                    sites.add(Site::new(function, call, None));
                    continue;
                }
                let known = stack.iter().take_while(|id| mentioned.contains(id)).count();
                if known == 0 {
                    continue;
                }
                let is_cut_short = known < stack.len();
                stack.truncate(known);
                let callee = callee(module, body, call);
                let site = *alike.entry((stack.clone(), is_cut_short, callee)).or_insert_with(|| {
                    sites.add(Site { stack_ids: stack, is_cut_short, ..Site::new(function, call, callee) })
                });
                if sites.by_call.insert((function, call), site).is_none() {
                    sites.table[site].matching_calls.push(call);
                }
            }
        }
        sites
    }

    /// An allocation that inlining has settled has lost its `!callsite`, so its frames are read from its location.
    fn note_hinted(&mut self, module: &Module, location: Option<MdId>) {
        self.has_unplaced_hints |= location.is_none();
        let mut guids = FxHashMap::default();
        let frames = location.map_or_else(Vec::new, |location| frames_at(module, location, &mut guids).collect());
        self.inlined_frames.extend(frames.iter().skip(1).map(Frame::stack_id));
    }

    fn add(&mut self, site: Site) -> SiteId {
        let id = self.table.next_key();
        let mut prefix = None;
        for &frame in &site.stack_ids {
            if let Some(shorter) = prefix {
                let shorter: &mut Prefix = &mut self.prefixes[shorter];
                shorter.start_of.push(id);
            }
            prefix = Some(*self.extensions.entry((prefix, frame)).or_insert_with(|| {
                self.prefixes.push(Prefix::default());
                self.prefixes.len() - 1
            }));
        }
        if let Some(whole) = prefix {
            self.prefixes[whole].whole_stack_of.push(id);
        }
        self.by_call.insert((site.function, site.call), id);
        self.table.push(site)
    }

    /// The site of a call, made now if the call has none. Tail calls get theirs so, as no profile shows them.
    pub(super) fn of_call(&mut self, function: GlobalId, call: InstId, callee: Option<GlobalId>) -> SiteId {
        match self.by_call.get(&(function, call)) {
            Some(&site) => site,
            None => self.add(Site::new(function, call, callee)),
        }
    }

    /// The sites that can be the first call of `stack`, shortest first.
    pub(super) fn matching(&self, stack: &[u64]) -> Vec<Match> {
        let function = |site: SiteId| self.table[site].function;
        let mut matches = Vec::new();
        let mut prefix = None;
        for (frames, &frame) in (1..).zip(stack) {
            let Some(&longer) = self.extensions.get(&(prefix, frame)) else { break };
            prefix = Some(longer);
            let Prefix { whole_stack_of, start_of } = &self.prefixes[longer];
            let is_last = frames == stack.len();
            let whole = whole_stack_of.iter().filter(|&&site| is_last || !self.table[site].is_cut_short);
            let is_duplicated = |site| whole_stack_of.last().is_some_and(|&last| function(last) != function(site));
            matches.extend(whole.map(|&site| Match {
                site,
                frames,
                is_partial: false,
                is_duplicated: is_duplicated(site),
            }));
            if is_last {
                let is_partial = |site: SiteId| self.listed_frames.contains(&self.table[site].stack_ids[frames]);
                let longer = start_of.iter();
                matches.extend(longer.map(|&site| Match {
                    site,
                    frames,
                    is_partial: is_partial(site),
                    is_duplicated: false,
                }));
            }
        }
        matches
    }

    pub(super) fn was_inlined(&self, frame: u64) -> bool {
        self.inlined_frames.contains(&frame)
    }

    pub(super) fn table(&self) -> &PrimaryMap<SiteId, Site> {
        &self.table
    }

    pub(super) fn into_table(self) -> PrimaryMap<SiteId, Site> {
        self.table
    }
}

/// The function that a call names, itself or through an alias.
pub(crate) fn callee(module: &Module, body: &Body, call: InstId) -> Option<GlobalId> {
    let named = module.as_global(body.call_site(call)?.callee.as_const()?)?;
    match module.global(named).kind {
        GlobalKind::Alias(target) => module.as_function(target.into()),
        GlobalKind::Function(_) => Some(named),
        GlobalKind::Variable(_) | GlobalKind::IFunc(_) => None,
    }
}
