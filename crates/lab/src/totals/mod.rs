//! The two sides of the trade that inlining makes: how large the code is, and how many calls it still executes.

mod calls;
mod size;
mod summary;

use serde::Serialize;

pub(crate) use self::summary::Summaries;
use crate::runs::Trial;

/// What a run comes to.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Totals {
    /// How many calls were inlined, by the sample loader and the inliners together.
    pub inlined: u64,
    /// An estimate of the bytes of code in the functions that would be emitted.
    pub size: u64,
    /// How many calls are executed by the code that remains.
    pub executed_calls: f64,
    /// Where that number comes from.
    pub counts: Counts,
}

/// Where counts of execution come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Counts {
    /// LLVM's static estimates, for one run of each function that can be called from outside.
    Estimate,
    /// A profile.
    Profile,
}

impl Totals {
    pub(crate) fn of(Trial { module, log }: &Trial) -> Self {
        Summaries::default().totals(module, log.inlined())
    }

    /// The totals of several modules.
    pub(crate) fn sum(all: impl Iterator<Item = Self>) -> Self {
        let nothing = Self { inlined: 0, size: 0, executed_calls: 0.0, counts: Counts::Profile };
        all.fold(nothing, |sum, each| Self {
            inlined: sum.inlined + each.inlined,
            size: sum.size + each.size,
            executed_calls: sum.executed_calls + each.executed_calls,
            counts: sum.counts.min(each.counts),
        })
    }

    pub(crate) fn calls_heading(&self) -> &'static str {
        match self.counts {
            Counts::Profile => "executed calls",
            Counts::Estimate => "estimated calls",
        }
    }
}
