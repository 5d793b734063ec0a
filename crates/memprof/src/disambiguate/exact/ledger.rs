//! What each version of a function has promised, which [`fold`](super::fold) looks up at every step.

use optsim_ir::SecondaryMap;
use rustc_hash::FxHashMap;

use super::tails::TailId;

/// How many versions one word describes, with a bit for each.
pub(super) const VERSIONS_PER_WORD: u32 = u64::BITS;

/// That a tail end at a hint.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Promise {
    pub(super) tail: TailId,
    pub(super) is_cold: bool,
}

/// For each tail, the versions that promise it not cold, and those that promise it cold.
#[derive(Default)]
pub(super) struct Ledger {
    oldest: SecondaryMap<TailId, [u64; 2]>,
    /// The further words, by their number. Few tails have any.
    newer: FxHashMap<(TailId, u32), [u64; 2]>,
}

impl Ledger {
    /// Whether `version` promises that `tail` ends cold, if it promises either.
    pub(super) fn get(&self, tail: TailId, version: u32) -> Option<bool> {
        let words = match version / VERSIONS_PER_WORD {
            0 => &self.oldest[tail],
            word => self.newer.get(&(tail, word))?,
        };
        let [is_not_cold, is_cold] = words.map(|word| word & bit(version) != 0);
        (is_not_cold || is_cold).then_some(is_cold)
    }

    /// Enters a promise that `version` has not made, or takes back one that it has.
    pub(super) fn toggle(&mut self, Promise { tail, is_cold }: Promise, version: u32) {
        let words = match version / VERSIONS_PER_WORD {
            0 => &mut self.oldest[tail],
            word => self.newer.entry((tail, word)).or_default(),
        };
        words[usize::from(is_cold)] ^= bit(version);
    }

    /// Those of the oldest versions, as a set of bits, that promise the opposite of any of `promises`.
    pub(super) fn opposing(&self, promises: &[Promise]) -> u64 {
        promises.iter().fold(0, |versions, it| versions | self.oldest[it.tail][usize::from(!it.is_cold)])
    }
}

fn bit(version: u32) -> u64 {
    1 << (version % VERSIONS_PER_WORD)
}
