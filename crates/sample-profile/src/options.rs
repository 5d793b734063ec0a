//! The flags of the loader and its stages, and of `add-discriminators`.

use std::path::PathBuf;

use optsim_decisions::{ReplayFallback, ReplayScope, SiteFormat};
use optsim_options::options;

options! {
    /// Discriminators
    pub struct DiscriminatorOptions {
        /// Makes `add-discriminators` do nothing.
        #[flag = "no-discriminators"]
        pub disabled: bool = false,
        /// Uses the flow-sensitive encoding, whose low 8 bits are the base discriminator.
        #[flag = "enable-fs-discriminator"]
        pub flow_sensitive: bool = false,
    }
}

options! {
    /// Sample profiles
    pub struct SampleOptions {
        /// The profile that `sample-profile` applies, in the text, binary or extbinary format.
        #[flag = "sample-profile-file"]
        pub file: Option<PathBuf> = None,
        /// Says that a text or binary profile has flow-sensitive discriminators. An extbinary one says so itself.
        #[flag = "profile-isfs"]
        pub profile_is_flow_sensitive: bool = false,
        /// Takes a function without samples to be cold, and not merely unknown.
        #[flag = "profile-sample-accurate"]
        pub accurate: bool = false,
        /// Gives the calls in a block without samples a count of 0.
        #[flag = "profile-sample-block-accurate"]
        pub block_accurate: bool = false,
        /// Takes a function to be cold if the profile's symbol list has it and the samples do not.
        #[flag = "profile-accurate-for-symsinlist"]
        pub accurate_for_listed_symbols: bool = true,
        /// How many entries of the profile's symbol list are used.
        #[flag = "profile-symbol-list-cutoff"]
        pub symbol_list_cutoff: Option<u64> = None,
        /// Annotates callers before their callees. Otherwise the order is the module's, and nothing is merged.
        #[flag = "sample-profile-top-down-load"]
        pub top_down: bool = true,
        /// Takes the top-down order from the calls in the profile, and not from those in the module.
        #[flag = "use-profiled-call-graph"]
        pub use_profiled_call_graph: bool = true,
        /// Orders the functions of a recursive cycle so that its hottest calls point downwards.
        #[flag = "sort-profiled-scc-member"]
        pub sort_cycles: bool = true,
        /// Adds the samples of a callee that is no longer inlined to its own. Otherwise only its entry count grows.
        #[flag = "sample-profile-merge-inlinee"]
        pub merge_inlinees: bool = true,
        /// How many passes over a function's blocks the propagation of weights may take.
        #[flag = "sample-profile-max-propagate-iterations"]
        pub max_propagation_sweeps: u32 = 100,
        /// Replaces the weights that the IR already has, and clears those that no sample supports.
        #[flag = "overwrite-existing-weights"]
        pub overwrite_weights: bool = false,
        /// Takes the pseudo-probes out of the module once a probe-based profile has been applied.
        #[flag = "sample-profile-remove-probe"]
        pub remove_probes: bool = false,
        /// Warns of a function to which fewer than this percentage of its records applied.
        #[flag = "sample-profile-check-record-coverage"]
        pub min_record_coverage: u32 = 0,
        /// Warns of a function to which fewer than this percentage of its samples applied.
        #[flag = "sample-profile-check-sample-coverage"]
        pub min_sample_coverage: u32 = 0,
        /// Says nothing of a function that has samples but no debug information to apply them by.
        #[flag = "no-warn-sample-unused"]
        pub quiet_about_unused: bool = false,
        /// Warns of each `llvm.expect` that the profile contradicts.
        #[flag = "pgo-warn-misexpect"]
        pub warn_misexpect: bool = false,
        /// By what percentage a branch may fall short of its `llvm.expect` without being reported.
        #[flag = "misexpect-tolerance"]
        pub misexpect_tolerance: u32 = 0,
    }
}

options! {
    /// Inlining by sample profile
    pub struct SampleInliningOptions {
        /// Inlines nothing, and treats every callee of the profile as no longer inlined.
        #[flag = "disable-sample-loader-inlining"]
        pub disabled: bool = false,
        /// The cost at which a hot call is no longer inlined.
        #[flag = "sample-profile-hot-inline-threshold"]
        pub hot_threshold: i32 = 3000,
        /// Also inlines calls that the profile inlined and are not hot, if they are cheap.
        /// On by default with probes or contexts.
        #[flag = "sample-profile-inline-size"]
        pub inline_cheap: Option<bool> = None,
        /// The cost up to which a call counts as cheap.
        #[flag = "sample-profile-cold-inline-threshold"]
        pub cold_threshold: i32 = 45,
        /// Inlines callees that call themselves. On by default with probes or contexts.
        #[flag = "sample-profile-recursive-inline"]
        pub allow_recursive: Option<bool> = None,
        /// Inlines the hottest call first, until the caller reaches its size limit.
        /// On by default with probes or contexts.
        #[flag = "sample-profile-prioritized-inline"]
        pub prioritized: Option<bool> = None,
        /// The size limit of prioritized inlining, as a multiple of the caller's instructions.
        #[flag = "sample-profile-inline-growth-limit"]
        pub growth_limit: i32 = 12,
        /// The least that the size limit may be, in instructions.
        /// By default 100, and unlimited for a nested profile with probes or advice.
        #[flag = "sample-profile-inline-limit-min"]
        pub min_size_limit: Option<i32> = None,
        /// The most that the size limit may be, in instructions.
        /// By default 10,000, and unlimited for a nested profile with probes or advice.
        #[flag = "sample-profile-inline-limit-max"]
        pub max_size_limit: Option<i32> = None,
        /// Inlines what the profile advises, whatever it costs. On by default if the profile has such advice.
        #[flag = "sample-profile-use-preinliner"]
        pub follow_advice: Option<bool> = None,
        /// How many targets of one indirect call may be promoted, and how many its value profile lists.
        #[flag = "sample-profile-icp-max-prom"]
        pub max_promotions: u32 = 3,
        /// The percentage of an indirect call's count that a target needs for prioritized inlining to promote it.
        #[flag = "sample-profile-icp-relative-hotness"]
        pub min_target_percentage: u32 = 25,
        /// How many of the hottest targets are promoted whatever their percentage.
        #[flag = "sample-profile-icp-relative-hotness-skip"]
        pub targets_exempt_from_percentage: u32 = 1,
        /// A file of inlining remarks, whose decisions are repeated.
        #[flag = "sample-profile-inline-replay"]
        pub replay: Option<PathBuf> = None,
        /// Whether the replay file speaks for the callers that it names, or for all.
        #[flag = "sample-profile-inline-replay-scope"]
        pub replay_scope: ReplayScope = ReplayScope::Function,
        /// What happens to the calls that the replay file speaks for and does not list.
        #[flag = "sample-profile-inline-replay-fallback"]
        pub replay_fallback: ReplayFallback = ReplayFallback::Original,
        /// How the replay file writes call sites.
        #[flag = "sample-profile-inline-replay-format"]
        pub replay_format: SiteFormat = SiteFormat::LineColumnDiscriminator,
        /// Names the phase of the build in the pass name of inlining remarks.
        #[flag = "annotate-sample-profile-inline-phase"]
        pub annotate_phase: bool = false,
    }
}

options! {
    /// Flow inference
    pub struct InferenceOptions {
        /// Completes the weights by minimum-cost flow, in the place of propagation.
        /// On by default with probes or contexts.
        #[flag = "sample-profile-use-profi"]
        pub enabled: Option<bool> = None,
        /// Shares flow among paths that cost the same.
        #[flag = "sample-profile-even-flow-distribution"]
        pub even_flow_distribution: bool = true,
        /// Sends one execution into each loop that has flow but is never entered.
        #[flag = "sample-profile-join-islands"]
        pub join_islands: bool = true,
        /// Makes every branch among unsampled blocks an even one.
        #[flag = "sample-profile-rebalance-unknown"]
        pub rebalance_unknown: bool = true,
        /// What it costs to add 1 to a sampled block.
        #[flag = "sample-profile-profi-cost-block-inc"]
        pub cost_increase: u32 = 10,
        /// What it costs to take 1 from a sampled block.
        #[flag = "sample-profile-profi-cost-block-dec"]
        pub cost_decrease: u32 = 20,
        /// What it costs to add 1 to the entry block.
        #[flag = "sample-profile-profi-cost-block-entry-inc"]
        pub cost_entry_increase: u32 = 40,
        /// What it costs to take 1 from the entry block.
        #[flag = "sample-profile-profi-cost-block-entry-dec"]
        pub cost_entry_decrease: u32 = 10,
        /// What it costs to add 1 to a block that was sampled as 0.
        #[flag = "sample-profile-profi-cost-block-zero-inc"]
        pub cost_zero_increase: u32 = 11,
        /// What it costs to add 1 to a block that was not sampled.
        #[flag = "sample-profile-profi-cost-block-unknown-inc"]
        pub cost_unknown_increase: u32 = 0,
    }
}

options! {
    /// Stale sample profiles
    pub struct StaleOptions {
        /// Finds the calls that have moved since the profile was made, by the order of their callees.
        /// On by default with probes.
        #[flag = "salvage-stale-profile"]
        pub salvage: Option<bool> = None,
        /// While salvaging, also finds the functions that have been renamed. On by default with probes.
        #[flag = "salvage-unused-profile"]
        pub salvage_renamed: Option<bool> = None,
        /// Prints how many calls are not where the profile has them, and how many of those were found.
        #[flag = "report-profile-staleness"]
        pub report: bool = false,
        /// Writes the figures of that report into the module, as `!llvm.stats`.
        #[flag = "persist-profile-staleness"]
        pub persist: bool = false,
        /// The most calls that a function may have and still be salvaged.
        #[flag = "salvage-stale-profile-max-callsites"]
        pub max_calls: u32 = u32::MAX,
        /// A function is taken for a renamed one if it makes more than this percentage of its calls.
        #[flag = "func-profile-similarity-threshold"]
        pub similarity: u32 = 80,
        /// The fewest blocks, and sampled places, at which a function is recognised by its calls.
        #[flag = "min-func-count-for-cg-matching"]
        pub min_blocks: u32 = 5,
        /// The fewest calls by which a function is recognised.
        #[flag = "min-call-count-for-cg-matching"]
        pub min_calls: u32 = 3,
    }
}
