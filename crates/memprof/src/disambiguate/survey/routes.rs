//! Cutting each context's stack into the calls that the module has now.
//!
//! Inlining joins frames into one call, and copies calls. So a context is matched from its allocation outwards, a run
//! of frames at a time, and forks where calls in several functions carry the same frames. Each fork is a [`Route`] with
//! a context id of its own, since each can be cloned for separately.

use optsim_ir::{GlobalId, Module, id};
use optsim_transform::memprof::Hint;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::sites::{Match, SiteId, Sites};
use super::tail_calls::{Chain, TailCall, TailCalls};
use crate::AllocationContext;

/// Forks multiply, so the steps of one context's routes may number at most this many times the module's sites.
const STEPS_PER_SITE: usize = 64;

id! {
    /// A [`Route`]. Dumps and reports count them from 1.
    #[derive(PartialOrd, Ord)]
    pub(crate) struct ContextId;
}

/// One way in which a profiled context can run through the module.
#[derive(Debug)]
pub(crate) struct Route {
    /// Which profiled context it is a route of.
    pub(crate) context: usize,
    /// Hot counts as not cold here: only cold contexts are cloned for.
    pub(crate) is_cold: bool,
    /// The allocation, then each caller in turn.
    pub(crate) steps: Vec<Step>,
    /// Whether each step is the call that accounts for the most frames, all of them the context's own. Only such
    /// routes guide LLVM's choice of clones, though the others can run just as well.
    pub(crate) is_primary: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Step {
    Call(SiteId),
    /// A frame with no call that could be sent to a clone. Control arrives from it in the original function.
    Gap {
        frame: u64,
        cause: Gap,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Gap {
    /// No call in the module has the frame.
    Absent,
    /// The call was inlined, so the context runs through the copy and not here.
    Inlined,
    Indirect(SiteId),
    OtherCallee(SiteId),
    AmbiguousTailCalls(SiteId),
    /// The callee takes the address of its own labels, which would lead from a clone back into the original.
    LabelsTaken,
    TooManyRoutes,
}

impl Route {
    /// The sites from the allocation up to the first gap: those at which the context can be steered.
    pub(crate) fn sites(&self) -> impl Iterator<Item = SiteId> {
        self.steps.iter().map_while(|step| if let Step::Call(site) = *step { Some(site) } else { None })
    }

    pub(crate) fn gap(&self) -> Option<Gap> {
        self.steps.iter().find_map(|step| if let Step::Gap { cause, .. } = *step { Some(cause) } else { None })
    }
}

fn route(index: usize, context: &AllocationContext, steps: &[Step], is_primary: bool) -> Route {
    Route { context: index, is_cold: context.hint == Hint::Cold, steps: steps.to_vec(), is_primary }
}

/// One way to go on from a partly matched context.
struct Fork {
    /// How many steps it shares with the route that it leaves.
    shared: usize,
    /// A gap, or a call after the tail calls that lead from it.
    steps: SmallVec<Step, 1>,
    /// How many of the context's frames are then matched.
    matched: usize,
    is_primary: bool,
}

pub(super) struct Finder<'a> {
    module: &'a Module,
    sites: &'a mut Sites,
    tail_calls: TailCalls<'a>,
    takes_labels: FxHashMap<GlobalId, bool>,
}

impl<'a> Finder<'a> {
    pub(super) fn new(module: &'a Module, sites: &'a mut Sites, tail_call_depth: u32) -> Self {
        Self { module, sites, tail_calls: TailCalls::new(module, tail_call_depth), takes_labels: FxHashMap::default() }
    }

    /// The routes of each context. Contexts of one allocation must be adjacent.
    pub(super) fn find_all(&mut self, contexts: &[AllocationContext]) -> Vec<Vec<Route>> {
        let mut all = Vec::new();
        for siblings in contexts.chunk_by(|a, b| (a.function, a.call) == (b.function, b.call)) {
            let allocation = self.sites.of_call(siblings[0].function, siblings[0].call, None);
            let numbered = (all.len()..).zip(siblings);
            // If one context is too much to follow then none is, or that one might be taken for a cold sibling.
            let found: Option<Vec<_>> =
                numbered.clone().map(|(index, it)| self.routes(allocation, index, it)).collect();
            all.extend(found.unwrap_or_else(|| {
                let steps = [Step::Call(allocation), Step::Gap { frame: 0, cause: Gap::TooManyRoutes }];
                numbered.map(|(index, context)| vec![route(index, context, &steps, true)]).collect()
            }));
        }
        all
    }

    /// All routes of a context, unless they are too many.
    fn routes(&mut self, allocation: SiteId, index: usize, context: &AllocationContext) -> Option<Vec<Route>> {
        let mut steps_left = STEPS_PER_SITE * (self.sites.table().len() + context.callers.len());
        let (mut routes, mut steps) = (Vec::new(), Vec::new());
        let mut forks =
            vec![Fork { shared: 0, steps: SmallVec::from([Step::Call(allocation)]), matched: 0, is_primary: true }];
        while let Some(fork) = forks.pop() {
            steps.truncate(fork.shared);
            steps.extend_from_slice(&fork.steps);
            if fork.matched == context.callers.len() {
                steps_left = steps_left.checked_sub(steps.len())?;
                routes.push(route(index, context, &steps, fork.is_primary));
            } else {
                steps_left = steps_left.checked_sub(1)?;
                forks.extend(self.forks_after(&fork, context).into_iter().rev());
            }
        }
        Some(routes)
    }

    fn forks_after(&mut self, previous: &Fork, context: &AllocationContext) -> Vec<Fork> {
        let frames = &context.callers[previous.matched..];
        let callee = match previous.steps.last() {
            Some(&Step::Call(site)) => Some(self.sites.table()[site].function),
            _ => None,
        };
        let fork = |steps, frames, is_primary| Fork {
            shared: previous.shared + previous.steps.len(),
            steps,
            matched: previous.matched + frames,
            is_primary,
        };
        let mut gap = (if self.sites.was_inlined(frames[0]) { Gap::Inlined } else { Gap::Absent }, 1);
        let mut usable = Vec::new();
        for found in self.sites.matching(frames) {
            match self.steps_to(callee, found.site) {
                Ok(steps) => usable.push((found, steps)),
                Err(cause) => gap = (cause, found.frames),
            }
        }
        let most_frames = usable.iter().filter(|(found, _)| !found.is_partial).map(|(found, _)| found.frames).max();
        // LLVM gives a duplicated call contexts of its own, which no longer match then takes from it.
        let is_best = |found: Match| found.is_duplicated || (!found.is_partial && Some(found.frames) == most_frames);
        let mut forks: Vec<_> = usable
            .into_iter()
            .map(|(found, steps)| fork(steps, found.frames, previous.is_primary && is_best(found)))
            .collect();
        // A cold context gives up at ambiguous tail calls. One that is not must be safe whichever chain it took.
        if let (Gap::AmbiguousTailCalls(site), Some(callee)) = (gap.0, callee)
            && let Some(called) = self.sites.table()[site].callee.filter(|_| context.hint != Hint::Cold)
        {
            for chain in self.tail_calls.all_chains(called, callee) {
                forks.extend(self.steps_through(&chain, site, called).map(|steps| fork(steps, gap.1, false)));
            }
        }
        // A lesser match that leads nowhere is only what inlining left behind, so it is dropped.
        if previous.is_primary && most_frames.is_none() {
            let (cause, length) = gap;
            forks.push(fork(SmallVec::from([Step::Gap { frame: frames[0], cause }]), length, true));
        }
        forks
    }

    /// The steps by which the call at `site` gets to `callee`. After a gap, any callee will do.
    fn steps_to(&mut self, callee: Option<GlobalId>, site: SiteId) -> Result<SmallVec<Step, 1>, Gap> {
        let called = self.sites.table()[site].callee.ok_or(Gap::Indirect(site))?;
        let tail_calls = match callee.filter(|&callee| callee != called) {
            None => Vec::new(),
            Some(callee) => match self.tail_calls.chain(called, callee) {
                Chain::Unique(calls) => calls,
                Chain::Ambiguous => return Err(Gap::AmbiguousTailCalls(site)),
                Chain::None => return Err(Gap::OtherCallee(site)),
            },
        };
        self.steps_through(&tail_calls, site, called)
    }

    fn steps_through(
        &mut self,
        tail_calls: &[TailCall],
        site: SiteId,
        called: GlobalId,
    ) -> Result<SmallVec<Step, 1>, Gap> {
        if tail_calls.iter().map(|call| call.callee).chain([called]).any(|callee| self.takes_labels(callee)) {
            return Err(Gap::LabelsTaken);
        }
        let tail_sites = tail_calls.iter().map(|it| self.sites.of_call(it.function, it.call, Some(it.callee)));
        Ok(tail_sites.chain([site]).map(Step::Call).collect())
    }

    fn takes_labels(&mut self, function: GlobalId) -> bool {
        *self.takes_labels.entry(function).or_insert_with(|| {
            self.module.body(function).is_some_and(|body| body.blocks().any(|block| body.is_address_taken(block)))
        })
    }
}
