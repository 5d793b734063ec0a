//! The flags of the passes. Those of the cost model and of the mechanics stand in their own crates.

use std::path::PathBuf;

use optsim_decisions::{ReplayFallback, ReplayScope, SiteFormat};
use optsim_options::{choices, options};

options! {
    /// The inliner
    pub struct InlinerOptions {
        /// What the cost of a call is multiplied by, each time that inlining takes it further round a cycle.
        #[flag = "intra-scc-cost-multiplier"]
        pub cycle_multiplier: i32 = 2,
        /// Write on each call that is left why it was, as the attribute `"inline-remark"`.
        #[flag = "inline-remark-attribute"]
        pub remark_attribute: bool = false,
    }
}

options! {
    /// Replaying decisions in the inliner
    pub struct ReplayOptions {
        /// Take decisions from this file of remarks.
        #[flag = "cgscc-inline-replay"]
        pub file: Option<PathBuf> = None,
        /// Whether that file speaks only for the callers that it names.
        #[flag = "cgscc-inline-replay-scope"]
        pub scope: ReplayScope = ReplayScope::Function,
        /// What happens to a site that it speaks for and does not list.
        #[flag = "cgscc-inline-replay-fallback"]
        pub fallback: ReplayFallback = ReplayFallback::Original,
        /// How it writes call sites.
        #[flag = "cgscc-inline-replay-format"]
        pub format: SiteFormat = SiteFormat::LineColumnDiscriminator,
    }
}

choices! {
    /// Which call site `module-inline` takes next.
    pub enum Priority {
        /// The one whose callee has the fewest instructions.
        Size = "size",
        /// The cheapest.
        Cost = "cost",
        /// One that shrinks its caller, or else the one with the most benefit for its cost, or else the cheapest.
        CostBenefit = "cost-benefit",
    }
}

options! {
    /// The order of module-inline
    pub struct PriorityOptions {
        /// Which call site goes next.
        #[flag = "inline-priority-mode"]
        pub priority: Priority = Priority::Size,
        /// Under `cost-benefit`, the cost below which a site counts as shrinking its caller.
        #[flag = "module-inliner-top-priority-threshold"]
        pub shrinks_below: i32 = 0,
    }
}
