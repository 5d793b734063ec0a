//! Which counts are hot and which are cold.

use std::cmp::Ordering;

use optsim_ir::{AttrKind, GlobalId, Module};
use optsim_options::options;
use optsim_profile::{ProfileSummary, SummaryKind};

use super::{EntryCount, read_summary};

options! {
    /// What counts as hot and cold
    pub struct HotnessOptions {
        /// The largest counts that make up this many millionths of the profile are hot.
        #[flag = "profile-summary-cutoff-hot"]
        pub hot_share: u32 = 990_000,
        /// Counts that are not needed to make up this many millionths of the profile are cold.
        #[flag = "profile-summary-cutoff-cold"]
        pub cold_share: u32 = 999_999,
        /// The least count that is hot, whatever the profile's summary says.
        #[flag = "profile-summary-hot-count"]
        pub hot_count: Option<u64> = None,
        /// The greatest count that is cold, whatever the profile's summary says.
        #[flag = "profile-summary-cold-count"]
        pub cold_count: Option<u64> = None,
        /// With more hot counts than this, all code but the hottest is optimised for size.
        #[flag = "profile-summary-large-working-set-size-threshold"]
        pub large_working_set: u64 = 12_500,
        /// Optimise the blocks that the profile finds unimportant for size, which changes the cost of their switches.
        #[flag = "pgso"]
        pub size_by_profile: bool = true,
        /// However many counts are hot, optimise only cold blocks for size.
        #[flag = "pgso-cold-code-only"]
        pub size_only_if_cold: bool = false,
    }
}

/// Puts the number of hot counts in a partial sample profile on the scale of an instrumented one.
const PARTIAL_PROFILE_SCALE: f64 = 0.008;

/// What a module's profile summary says about counts. Without a summary no count is hot or cold.
///
/// LLVM's inliner sees this only if an earlier pass asked for it, and acts differently even when it is empty. So
/// passes take an `Option` of it.
#[derive(Clone, Debug, Default)]
pub struct Hotness {
    summary: Option<ProfileSummary>,
    hot_count: Option<u64>,
    cold_count: Option<u64>,
    for_size: ForSize,
}

/// Which blocks are optimised for size.
#[derive(Clone, Copy, Debug, Default)]
enum ForSize {
    #[default]
    None,
    Cold,
    /// So much code is hot that it strains the instruction cache.
    AllButHottest,
}

impl Hotness {
    /// Reads a module's summary. One that does not reach a share gives no threshold for it.
    pub fn of(module: &Module, options: &HotnessOptions) -> Self {
        let Some(summary) = read_summary(module) else { return Self::default() };
        let count_at = |share| summary.cutoff_covering(share).map(|cutoff| cutoff.min_count);
        let hot_count = options.hot_count.or_else(|| count_at(options.hot_share));
        let cold_count = options.cold_count.or_else(|| count_at(options.cold_share));
        let mut hot_places = summary.cutoff_covering(options.hot_share).map_or(0, |cutoff| cutoff.num_counts);
        if summary.is_partial && summary.kind == SummaryKind::Sample {
            hot_places = (hot_places as f64 * summary.partial_ratio * PARTIAL_PROFILE_SCALE) as u64;
        }
        let for_size = match options {
            HotnessOptions { size_by_profile: false, .. } => ForSize::None,
            HotnessOptions { size_only_if_cold: false, .. } if hot_places > options.large_working_set => {
                ForSize::AllButHottest
            }
            _ => ForSize::Cold,
        };
        Self { summary: Some(summary), hot_count, cold_count, for_size }
    }

    /// The summary.
    pub fn summary(&self) -> Option<&ProfileSummary> {
        self.summary.as_ref()
    }

    /// How the module's profile was collected, if it has one.
    pub fn kind(&self) -> Option<SummaryKind> {
        self.summary.as_ref().map(|summary| summary.kind)
    }

    /// The least count that is hot.
    pub fn hot_count(&self) -> u64 {
        self.hot_count.unwrap_or(u64::MAX)
    }

    /// The greatest count that is cold.
    pub fn cold_count(&self) -> u64 {
        self.cold_count.unwrap_or(0)
    }

    /// Whether a count is hot.
    pub fn is_hot(&self, count: u64) -> bool {
        self.hot_count.is_some_and(|least| count >= least)
    }

    /// Whether a count is cold.
    pub fn is_cold(&self, count: u64) -> bool {
        self.cold_count.is_some_and(|greatest| count <= greatest)
    }

    /// Whether a block with this count is optimised for size: a cold one, or in a large program any but the hottest.
    pub fn favors_size(&self, count: Option<u64>) -> bool {
        let against = |share| Some(count?.cmp(&self.summary()?.cutoff_covering(share)?.min_count));
        match self.for_size {
            ForSize::None => false,
            ForSize::Cold => count.is_some_and(|count| self.is_cold(count)),
            ForSize::AllButHottest if self.kind() == Some(SummaryKind::Sample) => {
                against(990_000).is_some_and(Ordering::is_le)
            }
            ForSize::AllButHottest => !against(950_000).is_some_and(Ordering::is_ge),
        }
    }

    /// Whether a function's entry count is hot.
    pub fn is_entry_hot(&self, module: &Module, function: GlobalId) -> bool {
        EntryCount::of(module, function).is_some_and(|count| self.is_hot(count))
    }

    /// Whether a function is marked `cold`, or its entry count is cold.
    pub fn is_entry_cold(&self, module: &Module, function: GlobalId) -> bool {
        module.function(function).attrs.has(module, AttrKind::Cold)
            || EntryCount::of(module, function).is_some_and(|count| self.is_cold(count))
    }
}
