//! How often each block runs, compared with the others of its function.
//!
//! `regions` turns branch probabilities into frequencies, with `mass` for its arithmetic and `irreducible` for the
//! cycles that are not natural loops. The results are kept as integers, which the inliner patches as it goes.

mod irreducible;
mod mass;
mod real;
mod regions;

use std::cell::OnceCell;

use optsim_ir::{BlockId, Body, GlobalId, Module, SecondaryMap};
use rustc_hash::FxHashSet;

use crate::{ControlFlow, EntryCount};
pub(crate) use irreducible::header_weight;
use real::Real;
pub(crate) use regions::solve;

/// The frequency of a function's busiest block, as a power of two. It leaves room for sums.
const BUSIEST: i64 = 54;

/// The frequency of each block of one function. A block that was unreachable or did not exist has 0.
#[derive(Clone, Debug)]
pub struct BlockFrequencies {
    entry: BlockId,
    frequencies: SecondaryMap<BlockId, u64>,
}

impl BlockFrequencies {
    /// Computes the frequencies of a body.
    pub fn of(module: &Module, body: &Body) -> Self {
        // With no branch, as in most small functions, each block that runs at all runs once.
        if body.successors(body.entry()).next().is_none() {
            return Self::from_reals(body, &[body.entry()], &[Real::ONE]);
        }
        let flow = ControlFlow::of(body);
        Self::from_reals(body, &flow.order, &solve(module, body, &flow))
    }

    pub(crate) fn from_reals(body: &Body, blocks: &[BlockId], reals: &[Real]) -> Self {
        let factor = Real::power_of_two(BUSIEST) / reals.iter().copied().max().unwrap_or(Real::ONE);
        let mut frequencies = SecondaryMap::new();
        frequencies.resize(body.block_bound());
        blocks.iter().zip(reals).for_each(|(block, real)| frequencies[*block] = (*real * factor).floor().max(1));
        Self { entry: body.entry(), frequencies }
    }

    /// The frequency of a block.
    #[inline]
    pub fn get(&self, block: BlockId) -> u64 {
        self.frequencies[block]
    }

    /// The frequency of the entry block, which stands for one call.
    pub fn entry(&self) -> u64 {
        self.get(self.entry)
    }

    /// How often a block runs for each run of its function.
    pub fn per_entry(&self, block: BlockId) -> f64 {
        self.get(block) as f64 / self.entry().max(1) as f64
    }

    /// How often the profile says that a block of `function` ran, if the function has an entry count.
    pub fn count(&self, module: &Module, function: GlobalId, block: BlockId) -> Option<u64> {
        EntryCount::of(module, function).map(|calls| self.count_in(calls, block))
    }

    /// How often a block runs in this many calls.
    pub fn count_in(&self, calls: u64, block: BlockId) -> u64 {
        let entry = u128::from(self.entry().max(1));
        ((u128::from(calls) * u128::from(self.get(block)) + entry / 2) / entry).try_into().unwrap_or(u64::MAX)
    }

    /// Gives a block a frequency.
    pub fn set(&mut self, block: BlockId, frequency: u64) {
        self.frequencies[block] = frequency;
    }

    /// Gives frequencies to the blocks that inlining copied from `callee` into the block `site`. `copies` has each
    /// original with its copy. Where several became one block, the busiest counts.
    pub fn inherit(&mut self, callee: &Self, site: BlockId, copies: impl IntoIterator<Item = (BlockId, BlockId)>) {
        let (mut copied, mut entry) = (FxHashSet::default(), None);
        for (original, copy) in copies {
            let merged = if copied.insert(copy) { 0 } else { self.get(copy) };
            self.set(copy, merged.max(callee.get(original)));
            entry = entry.or((original == callee.entry).then_some(copy));
        }
        let (calls, per_call) = (self.get(site), entry.map_or(callee.entry(), |entry| self.get(entry)).max(1));
        for copy in copied {
            let scaled = u128::from(self.get(copy)) * u128::from(calls) / u128::from(per_call);
            self.set(copy, scaled.try_into().unwrap_or(u64::MAX));
        }
    }
}

/// The frequencies of a module's functions, each computed when it is first asked for.
///
/// Whoever changes a body either patches its frequencies or forgets them. Which of the two shows in the results.
#[derive(Clone, Debug)]
pub struct FrequencyCache {
    functions: Vec<OnceCell<BlockFrequencies>>,
}

impl FrequencyCache {
    /// An empty cache for the functions that a module defines now.
    pub fn new(module: &Module) -> Self {
        Self { functions: vec![OnceCell::new(); module.global_bound()] }
    }

    /// The frequencies of a defined function.
    pub fn get(&self, module: &Module, function: GlobalId) -> &BlockFrequencies {
        let compute = || BlockFrequencies::of(module, module.body(function).expect("the function is defined"));
        self.functions[function.index()].get_or_init(compute)
    }

    /// Gives a function the frequencies that `find` gives, unless it has some.
    pub fn offer(&self, function: GlobalId, find: impl FnOnce() -> BlockFrequencies) {
        self.functions[function.index()].get_or_init(find);
    }

    /// Takes a function's frequencies out, if they have been computed: to patch them, or to forget them.
    pub fn take(&mut self, function: GlobalId) -> Option<BlockFrequencies> {
        self.functions.get_mut(function.index())?.take()
    }

    /// Puts patched frequencies back.
    pub fn put(&mut self, function: GlobalId, frequencies: BlockFrequencies) {
        self.functions[function.index()] = frequencies.into();
    }
}
