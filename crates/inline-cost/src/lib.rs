//! LLVM's inline cost model: whether one call is worth inlining, and why.
//!
//! [`CostModel::assess`] takes a call through these stages, and stops at the first that settles it:
//!
//! 1. `legality`: by its attributes and its callee's shape, it must be inlined, or must not.
//! 2. `threshold`: how much growth this call is allowed.
//! 3. `walk`: how much the callee would add, given what is known of this call's arguments.
//! 4. `benefit`: at a hot call under an instrumentation profile, the cycles saved against the size added.
//! 5. Otherwise it is inlined if its cost is below its threshold.
//!
//! `deferral` can then hold a call back for the sake of the caller's own callers. `precedent` says for which other
//! thresholds an answer holds, so that a sweep need not ask again. `explain` turns what the stages did into a
//! breakdown, a listing or a remark.
//!
//! # Invariants
//!
//! - Nothing here changes the IR.
//! - The cost and the threshold change only through the `ledger`, which tells a [`Sink`] of each change. So the
//!   [`Event`]s add up to the verdict exactly, and listening to them never changes it.

mod benefit;
mod deferral;
mod explain;
mod knobs;
mod ledger;
mod legality;
mod model;
mod options;
mod precedent;
mod site;
mod threshold;
mod verdict;
mod walk;

pub use benefit::{CostBenefit, NoBenefitAnalysis};
pub use explain::{Breakdown, InlineRemarkExt};
pub use knobs::COST_MULTIPLIER_ATTRIBUTE;
pub use ledger::{CostCause, Event, Saving, Sink, ThresholdCause};
pub use legality::check_viable;
pub use model::CostModel;
pub use options::CostOptions;
pub use precedent::{Precedent, Precedents};
pub use site::{Scene, Site};
pub use verdict::{Assessment, Reason, Verdict};
