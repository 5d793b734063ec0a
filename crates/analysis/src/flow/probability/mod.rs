//! How likely each edge of the control flow is.
//!
//! The first of these sources that has something to say about a branch decides it:
//!
//! 1. `measured`: its `branch_weights`;
//! 2. `estimated`: what its successors lead to (`unreachable`, an exception, a cold call, the end of a loop);
//! 3. `compared`: what its condition compares.
//!
//! Otherwise all successors are alike.

mod compared;
mod estimated;
mod measured;
mod resetting;

use std::fmt;

use optsim_ir::{BlockId, Body, Module};
use smallvec::SmallVec;

use crate::ControlFlow;
use estimated::Estimates;

/// A probability, in steps of 2⁻³¹.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Probability(u32);

impl Probability {
    /// Certainty.
    pub(crate) const ONE: Self = Self(1 << 31);

    /// The nearest to `part / whole`.
    #[inline]
    pub fn new(part: u32, whole: u32) -> Self {
        Self(((u64::from(part) * u64::from(Self::ONE.0) + u64::from(whole / 2)) / u64::from(whole)) as u32)
    }

    /// How many steps it is.
    pub(crate) fn steps(self) -> u32 {
        self.0
    }

    /// This share of a number, rounded down.
    #[inline]
    pub fn of(self, number: u64) -> u64 {
        u64::try_from((u128::from(number) * u128::from(self.0)) >> 31).unwrap_or(u64::MAX)
    }
}

/// In steps, and as a percentage.
impl fmt::Display for Probability {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let percent = (f64::from(self.0) / f64::from(Self::ONE.0) * 10_000.0).round_ties_even() / 100.0;
        write!(f, "{:#010x} / {:#010x} = {percent:.2}%", self.0, Self::ONE.0)
    }
}

/// One probability for each successor of a block.
type Odds = SmallVec<Probability, 4>;

/// Odds in proportion to weights, of which at least one is not 0.
fn in_proportion(weights: &[u32]) -> Odds {
    let total = weights.iter().sum();
    weights.iter().map(|weight| Probability::new(*weight, total)).collect()
}

/// Divides weights until their sum fits 32 bits, leaving each at least `least`.
fn fit_sum(weights: &mut [u32], least: u32) {
    let total: u64 = weights.iter().copied().map(u64::from).sum();
    if total > u32::MAX.into() {
        let divisor = (total / u64::from(u32::MAX) + 1) as u32;
        weights.iter_mut().for_each(|weight| *weight = least.max(*weight / divisor));
    }
}

/// The probability of each edge of one function.
#[derive(Clone, Debug)]
pub struct BranchProbabilities {
    /// For each block whose successors are not all alike, where its odds start.
    starts: Vec<Option<u32>>,
    odds: Vec<Probability>,
}

impl BranchProbabilities {
    /// Weighs every reachable branch of a body.
    pub fn of(module: &Module, body: &Body, flow: &ControlFlow) -> Self {
        let estimates = Estimates::of(module, body, flow);
        let mut probabilities = Self { starts: vec![None; body.block_bound()], odds: Vec::new() };
        for &block in flow.order.iter().filter(|block| body.successors(**block).nth(1).is_some()) {
            let odds = measured::odds(module, body, block, &estimates)
                .or_else(|| estimates.odds(module, block))
                .or_else(|| compared::odds(module, body, block));
            if let Some(odds) = odds {
                probabilities.starts[block.index()] = Some(probabilities.odds.len() as u32);
                probabilities.odds.extend(odds);
            }
        }
        probabilities
    }

    /// Each successor of a block, in order and with repeats, with the probability of that edge.
    pub(crate) fn edges(&self, body: &Body, block: BlockId) -> impl Iterator<Item = (BlockId, Probability)> {
        let odds = self.starts[block.index()].map_or(&[][..], |start| &self.odds[start as usize..]);
        let even = odds.is_empty().then(|| Probability::new(1, body.successors(block).count().max(1) as u32));
        body.successors(block).enumerate().map(move |(index, to)| (to, even.unwrap_or_else(|| odds[index])))
    }

    /// The probability of going from one block to another, by any of the edges between them.
    pub fn between(&self, body: &Body, from: BlockId, to: BlockId) -> Probability {
        let edges = self.edges(body, from).filter(|(successor, _)| *successor == to);
        match self.starts[from.index()] {
            Some(_) => Probability(edges.map(|(_, odds)| odds.0).sum()).min(Probability::ONE),
            None => Probability::new(edges.count() as u32, body.successors(from).count().max(1) as u32),
        }
    }
}
