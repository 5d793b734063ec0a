//! The sample loader's terms. It asks the profile first, and the cost model only about the calls that pass.

/// How the sample loader came to a decision.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Grounds {
    /// The rule that left the call, or that chose the threshold for its cost.
    pub rule: Rule,
    /// What the profile has of the callee at this call, if that was looked at.
    pub heat: Option<Heat>,
    /// How often the call ran, if the profile tells.
    pub count: Option<u64>,
    /// How often its caller did.
    pub caller_count: u64,
}

/// The samples of one copy of a callee, held against the profile's summary.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Heat {
    /// What is compared, and how.
    pub test: HeatTest,
    /// The copy's samples or entries.
    pub count: u64,
    /// The summary's hot or cold count.
    pub bar: u64,
    /// Whether the copy passes.
    pub is_hot: bool,
}

/// The ways in which the loader tells what is hot.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HeatTest {
    /// Inlining in rounds.
    SamplesReachHot,
    /// Inlining in rounds, by a profile with a symbol list.
    SamplesAboveCold,
    /// Prioritized inlining.
    EntriesAboveHot,
    /// Prioritized inlining, for the target of an indirect call.
    EntriesReachHot,
}

/// The loader's rules, in about the order in which a call meets them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rule {
    /// The caller lacks `"use-sample-profile"`.
    CallerUnmarked,
    /// The caller has no samples of its own: it never ran, or all its samples went to inlined copies.
    CallerUnsampled,
    /// The caller's checksum is not the profile's, and nothing is salvaged.
    CallerReshaped,
    /// The caller has no debug information to find its calls by.
    CallerWithoutDebugInfo,
    /// The profile has no copy or context of the callee at this call.
    NotInProfile,
    /// The copy is not hot, and cheap calls are not wanted.
    NotHot,
    /// The copy is not hot, and the call costs more than the cold threshold.
    NotCheap,
    /// The caller had reached its size limit before the call's turn came.
    SizeLimit {
        /// The caller's instructions.
        size: usize,
        /// The limit.
        limit: usize,
        /// What set it.
        bound: SizeBound,
    },
    /// The target takes too few of an indirect call's runs.
    MinorTarget {
        /// The percentage that it takes, rounded down.
        percentage: u32,
        /// The percentage that it needs.
        least: u32,
    },
    /// The indirect call has had as many promotions as it may.
    PromotionLimit(u32),
    /// The indirect call's types are not the target's.
    OtherSignature,
    /// The callee is the caller.
    SelfCall,
    /// The callee has no debug information to apply its samples by.
    CalleeWithoutDebugInfo,
    /// The loader was told to inline nothing.
    Disabled,
    /// A replay file decides.
    Replayed,
    /// The profile's pre-inliner advises inlining, whatever the cost.
    Advised,
    /// The copy is hot, so the hot threshold holds.
    Hot,
    /// Another call in its block is hot, so the hot threshold holds.
    BesideHot,
    /// With a replay file, the hot threshold holds for all the calls that it says nothing of.
    BesideReplay,
    /// The copy is not hot, but the call is within the cold threshold. The hot one holds too.
    Cheap,
    /// The copy is not hot, so the cold threshold holds.
    Cold,
}

/// What sets the size limit of prioritized inlining.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SizeBound {
    /// A multiple of the caller's size at the start.
    Growth,
    /// The least that it may be.
    Least,
    /// The most that it may be.
    Most,
}
