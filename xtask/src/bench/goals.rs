//! The floor that each ratio must reach, and the aim that it should.

use std::fmt;

use super::jobs::Group;

/// What is asked of one ratio.
#[derive(Clone, Copy)]
pub(super) enum Goal {
    Free,
    AtLeast { floor: f64, aim: f64 },
    AtMost(f64),
}

/// How a ratio stands against its goal, from best to worst.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Verdict {
    Met,
    ShortOfAim,
    MissesFloor,
}

/// What is asked of one row.
pub(super) struct Goals {
    pub(super) wall: Goal,
    pub(super) memory: Goal,
}

/// For the geometric mean of the passes' wall times.
pub(super) const MEAN: Goal = Goal::AtLeast { floor: 5.0, aim: 8.0 };

/// For ten times the input.
pub(super) const SCALING: Goals = Goals { wall: Goal::AtMost(15.0), memory: Goal::AtMost(12.0) };

impl Goals {
    /// For opt's figures over optsim's.
    pub(super) fn beside_opt(group: Group, is_small: bool) -> Self {
        let at_least = |floor, aim| Goal::AtLeast { floor, aim };
        match group {
            Group::Pass | Group::Format | Group::Yaml | Group::Library => {
                Self { wall: at_least(4.0, if is_small { 10.0 } else { 8.0 }), memory: at_least(2.0, 3.0) }
            }
            Group::Bitcode => Self { wall: at_least(2.5, 4.0), memory: Goal::Free },
            Group::Command => Self { wall: at_least(1.0, 1.0), memory: Goal::Free },
            Group::Sweep => Self { wall: at_least(20.0, 50.0), memory: Goal::Free },
        }
    }
}

impl Goal {
    pub(super) fn judge(self, ratio: f64) -> Verdict {
        match self {
            Self::AtLeast { floor, .. } if ratio < floor => Verdict::MissesFloor,
            Self::AtLeast { aim, .. } if ratio < aim => Verdict::ShortOfAim,
            Self::AtMost(limit) if ratio > limit => Verdict::MissesFloor,
            _ => Verdict::Met,
        }
    }
}

impl fmt::Display for Goal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Free => Ok(()),
            Self::AtLeast { floor, aim } if floor < aim => write!(f, "{floor}, {aim}"),
            Self::AtLeast { floor, .. } => write!(f, "{floor}"),
            Self::AtMost(limit) => write!(f, "{limit}"),
        }
    }
}
