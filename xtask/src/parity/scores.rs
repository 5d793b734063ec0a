//! What is counted, and how much of it is enough.

use std::collections::{BTreeMap, HashMap};
use std::fmt;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Score {
    Kept,
    Understood,
    Valid,
    Runs,
    Remarks,
    Functions,
    Files,
    Right,
    NeverWronglyCold,
    FewClones,
    Agree,
    DifferOnPurpose,
}

impl Score {
    fn name(self) -> &'static str {
        match self {
            Self::Kept => "kept",
            Self::Understood => "understood",
            Self::Valid => "valid",
            Self::Runs => "runs",
            Self::Remarks => "remarks",
            Self::Functions => "functions",
            Self::Files => "files",
            Self::Right => "right",
            Self::NeverWronglyCold => "never wrongly cold",
            Self::FewClones => "few clones",
            Self::Agree => "agree",
            Self::DifferOnPurpose => "differ on purpose",
        }
    }

    /// The least share that passes.
    fn floor(self) -> f64 {
        match self {
            Self::Remarks => 0.995,
            Self::Understood => 0.98,
            Self::Functions | Self::Files => 0.95,
            _ => 1.0,
        }
    }
}

/// How much of what was wanted was got.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Tally {
    pub(super) got: f64,
    pub(super) wanted: f64,
}

impl Tally {
    pub(super) fn new(got: usize, wanted: usize) -> Self {
        Self { got: got as f64, wanted: wanted as f64 }
    }

    /// The texts that both sides have, in any order, out of those on the longer side.
    pub(super) fn overlap<'a>(ours: impl Iterator<Item = &'a str>, theirs: impl Iterator<Item = &'a str>) -> Self {
        let mut counts: HashMap<&str, [usize; 2]> = HashMap::new();
        ours.for_each(|text| counts.entry(text).or_default()[0] += 1);
        theirs.for_each(|text| counts.entry(text).or_default()[1] += 1);
        let total = |side: usize| counts.values().map(|count| count[side]).sum::<usize>();
        Self::new(counts.values().map(|&[ours, theirs]| ours.min(theirs)).sum(), total(0).max(total(1)))
    }

    pub(super) fn is_full(self) -> bool {
        self.got >= self.wanted
    }
}

impl From<bool> for Tally {
    fn from(holds: bool) -> Self {
        Self::new(holds.into(), 1)
    }
}

/// The scores of a case, or their sums over a group.
#[derive(Default)]
pub(super) struct Scores(BTreeMap<Score, Tally>);

impl Scores {
    pub(super) fn record(&mut self, score: Score, tally: impl Into<Tally>) {
        let (sum, tally) = (self.0.entry(score).or_default(), tally.into());
        sum.got += tally.got;
        sum.wanted += tally.wanted;
    }

    pub(super) fn add(&mut self, other: &Self) {
        other.0.iter().for_each(|(&score, &tally)| self.record(score, tally));
    }

    /// The scores that are not full, if there are any.
    pub(super) fn misses(&self) -> Option<Self> {
        let mut misses = self.0.clone();
        misses.retain(|_, tally| !tally.is_full());
        (!misses.is_empty()).then_some(Self(misses))
    }

    /// Whether something was scored, and nothing is under its floor.
    pub(super) fn reach_floors(&self) -> bool {
        !self.0.is_empty() && self.0.iter().all(|(score, tally)| tally.got >= score.floor() * tally.wanted)
    }
}

impl fmt::Display for Scores {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let shown = self.0.iter().map(|(score, Tally { got, wanted })| format!("{} {got}/{wanted}", score.name()));
        if self.0.is_empty() { f.write_str("no cases") } else { f.write_str(&shown.collect::<Vec<_>>().join(", ")) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn overlap_counts_repeats_and_charges_for_extras() {
        assert_eq!(Tally::overlap("a a b c".split(' '), "b a d".split(' ')), Tally::new(2, 4));
    }
}
