//! Recovering frames that tail calls took off the stack before the profiler saw it.

use std::collections::VecDeque;
use std::collections::hash_map::Entry;

use optsim_ir::{GlobalId, InstId, Module, TailKind};
use rustc_hash::FxHashMap;

use super::sites::callee;

/// Chains multiply with their length, so a search for all of them stops after trying this many.
const MAX_CHAINS_TRIED: usize = 4096;

#[derive(Clone, Copy)]
pub(super) struct TailCall {
    pub(super) function: GlobalId,
    pub(super) call: InstId,
    pub(super) callee: GlobalId,
}

/// How one function reaches another through tail calls alone.
pub(super) enum Chain {
    /// In one way. The last call comes first.
    Unique(Vec<TailCall>),
    /// In several, so there is no telling which calls to redirect.
    Ambiguous,
    None,
}

pub(super) struct TailCalls<'a> {
    module: &'a Module,
    max_depth: u32,
    /// Filled when first needed: most modules' contexts name every caller.
    by_callee: Option<FxHashMap<GlobalId, Vec<TailCall>>>,
    by_target: FxHashMap<GlobalId, FirstCalls>,
}

/// For each function that reaches some target, the first call of its chain; `None` where it has several chains.
type FirstCalls = FxHashMap<GlobalId, Option<TailCall>>;

impl<'a> TailCalls<'a> {
    pub(super) fn new(module: &'a Module, max_depth: u32) -> Self {
        Self { module, max_depth, by_callee: None, by_target: FxHashMap::default() }
    }

    pub(super) fn chain(&mut self, from: GlobalId, target: GlobalId) -> Chain {
        let by_callee = self.by_callee.get_or_insert_with(|| tail_calls_by_callee(self.module));
        let first_calls = self.by_target.entry(target).or_insert_with(|| search(by_callee, target, self.max_depth));
        let mut chain = Vec::new();
        let mut function = from;
        while function != target {
            match first_calls.get(&function) {
                Some(&Some(call)) => function = chain.push_mut(call).callee,
                Some(None) => return Chain::Ambiguous,
                None => return Chain::None,
            }
        }
        chain.reverse();
        Chain::Unique(chain)
    }

    /// The chains behind a [`Chain::Ambiguous`], as many as a bounded search finds.
    pub(super) fn all_chains(&self, from: GlobalId, target: GlobalId) -> Vec<Vec<TailCall>> {
        let (mut found, mut partial) = (Vec::new(), VecDeque::from([Vec::<TailCall>::new()]));
        let mut tries = 0..MAX_CHAINS_TRIED;
        while let Some(chain) = partial.pop_front() {
            let reached = chain.last().map_or(target, |call| call.function);
            if chain.len() < self.max_depth as usize {
                let callers = self.by_callee.iter().filter_map(|by_callee| by_callee.get(&reached)).flatten();
                partial.extend(callers.zip(&mut tries).map(|(&call, _)| [&chain[..], &[call]].concat()));
            }
            if reached == from {
                found.push(chain);
            }
        }
        found
    }
}

fn tail_calls_by_callee(module: &Module) -> FxHashMap<GlobalId, Vec<TailCall>> {
    let mut by_callee = FxHashMap::<_, Vec<_>>::default();
    for (function, body) in module.definitions() {
        for call in body.all_insts() {
            if body
                .call_site(call)
                .is_some_and(|site| matches!(site.call.tail, Some(TailKind::Tail | TailKind::MustTail)))
                && let Some(callee) = callee(module, body, call)
            {
                by_callee.entry(callee).or_default().push(TailCall { function, call, callee });
            }
        }
    }
    by_callee
}

/// Searches breadth first, from `target` out to its callers.
fn search(by_callee: &FxHashMap<GlobalId, Vec<TailCall>>, target: GlobalId, max_depth: u32) -> FirstCalls {
    let mut first_calls = FirstCalls::default();
    let mut layer = vec![target];
    let mut depth = 0;
    while depth < max_depth && !layer.is_empty() {
        depth += 1;
        for &call in std::mem::take(&mut layer).iter().filter_map(|callee| by_callee.get(callee)).flatten() {
            match first_calls.entry(call.function) {
                _ if call.function == target => {}
                Entry::Occupied(mut known) => *known.get_mut() = None,
                Entry::Vacant(new) => {
                    new.insert(Some(call));
                    layer.push(call.function);
                }
            }
        }
    }
    first_calls
}
