//! Following contexts through a module that has been cloned and hinted.
//!
//! This reads the calls as they now stand, and knows nothing of the plan that made them so.

use optsim_ir::{GlobalId, InstId, Module};
use optsim_transform::memprof::{Hint, hint_of};

use crate::disambiguate::{Survey, callee};
use crate::{AllocationContext, DisambiguateOptions};

/// Where one run of a context ends up.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Trace {
    /// The index of the context.
    pub context: usize,
    /// Its calls, from the outermost to the allocation.
    pub calls: Vec<TracedCall>,
    /// Whether the first of `calls` is the context's outermost. If not, an unknown or indirect call leads to it.
    pub is_whole: bool,
    /// The hint that the allocation has there.
    pub hint: Option<Hint>,
}

/// One call on a [`Trace`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TracedCall {
    /// The function that it stood in before cloning.
    pub original: GlobalId,
    /// The function that runs it: that one, or a clone.
    pub function: GlobalId,
    /// The call, in either.
    pub call: InstId,
}

/// Follows `contexts` through `after`, which [`disambiguate`](crate::disambiguate()) made of `before`.
///
/// A context has a trace for each way in which it can run, and none if it runs through an inlined copy of its
/// allocation instead. Traces are in the order of the contexts, and start in original functions.
pub fn trace(
    before: &Module,
    after: &Module,
    contexts: &[AllocationContext],
    options: &DisambiguateOptions,
) -> Vec<Trace> {
    let survey = Survey::new(before, contexts, &[], options);
    let mut traces = Vec::new();
    for (_, route) in survey.live_routes() {
        let mut calls = Vec::new();
        let mut called = None;
        for site in Vec::from_iter(route.sites()).into_iter().rev().map(|site| &survey.sites[site]) {
            let function = called.unwrap_or(site.function);
            calls.push(TracedCall { original: site.function, function, call: site.call });
            called = after.body(function).and_then(|body| callee(after, body, site.call));
        }
        let hint = calls.last().and_then(|last| hint_of(after, after.body(last.function)?, last.call));
        traces.push(Trace { context: route.context, calls, is_whole: route.gap().is_none(), hint });
    }
    traces.sort_by_key(|trace| trace.context);
    traces
}
