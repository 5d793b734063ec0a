//! LLVM's inline cost model: whether one call is worth inlining, and why.
//!
//! [`CostModel::assess`] takes a call through these stages, and stops at the first that settles it:
//!
//! 1. `attributes`, `compatibility` and `viability`: it must be inlined, or must not.
//! 2. `threshold`: how much growth this call is allowed.
//! 3. `walk`: how much the callee would add, given what is known of this call's arguments.
//! 4. `benefit`: at a hot call under an instrumentation profile, the cycles saved against the size added.
//! 5. Otherwise it is inlined if its cost is below its threshold.
//!
//! `deferral` can then hold a call back for the sake of the caller's own callers. `precedent` says for which other
//! thresholds an answer holds, so that a sweep need not ask again.
//!
//! # Invariants
//!
//! - Nothing here changes the IR.
//! - The cost and the threshold change only through the `ledger`, which tells a [`Sink`] of each change. So the
//!   [`Event`]s add up to the verdict exactly, and listening to them never changes it.

mod attributes;
mod benefit;
mod breakdown;
mod causes;
mod compatibility;
mod deferral;
mod events;
mod knobs;
mod ledger;
mod listing;
mod model;
mod options;
mod precedent;
mod remark;
mod site;
mod threshold;
mod verdict;
mod viability;
mod walk;

pub use benefit::{CostBenefit, NoBenefitAnalysis};
pub use breakdown::Breakdown;
pub use events::{CostCause, Event, Saving, Sink, ThresholdCause};
pub use knobs::COST_MULTIPLIER_ATTRIBUTE;
pub use model::CostModel;
pub use options::CostOptions;
pub use precedent::Precedent;
pub use remark::InlineRemarkExt;
pub use site::{Scene, Site};
pub use verdict::{Assessment, Reason, Verdict};
pub use viability::check_viable;
