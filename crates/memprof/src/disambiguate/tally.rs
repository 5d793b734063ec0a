//! How many cold and not-cold contexts share a place, and what that makes of it.

use std::fmt;

/// What kinds of context a node or an edge carries, in the order in which callers are moved to clones. The last stay
/// with the original function, which is what callers that the profile never saw will run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Mix {
    Cold,
    Mixed,
    NotCold,
    Empty,
}

impl Mix {
    /// Whether contexts of these kinds can share a node. A mix is hinted not cold, so only all cold stands apart.
    pub(super) fn agrees_with(self, other: Self) -> bool {
        self == Self::Empty || other == Self::Empty || (self == Self::Cold) == (other == Self::Cold)
    }
}

impl fmt::Display for Mix {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Cold => "Cold",
            Self::Mixed => "NotColdCold",
            Self::NotCold => "NotCold",
            Self::Empty => "None",
        })
    }
}

/// How many visits of each kind there are.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Tally {
    cold: i32,
    not_cold: i32,
}

impl Tally {
    pub(super) fn add(&mut self, is_cold: bool, count: i32) {
        *(if is_cold { &mut self.cold } else { &mut self.not_cold }) += count;
    }

    pub(super) fn mix(self) -> Mix {
        match (self.cold, self.not_cold) {
            (0, 0) => Mix::Empty,
            (_, 0) => Mix::Cold,
            (0, _) => Mix::NotCold,
            _ => Mix::Mixed,
        }
    }
}
