//! The flags whose defaults depend on the kind of profile.

use optsim_inline_cost::CostOptions;
use optsim_profile::sample::SampleProfile;

use crate::{SampleInliningOptions, Settings};

/// Those flags, settled. Probes and contexts give exact counts, which are worth the more careful algorithms.
#[derive(Clone, Copy)]
pub(crate) struct Mode {
    pub(crate) infers_flow: bool,
    pub(crate) prioritized: bool,
    pub(crate) inline_cheap: bool,
    pub(crate) allow_recursive: bool,
    pub(crate) follow_advice: bool,
    pub(crate) min_size_limit: u32,
    pub(crate) max_size_limit: u32,
}

impl Mode {
    pub(crate) fn new(settings: &Settings<'_>, profile: &SampleProfile) -> Self {
        let (inlining, is_exact) =
            (settings.inlining, profile.is_probe_based() || profile.is_context_sensitive() || profile.is_pre_inlined());
        // A nested profile has only what was worth inlining once, while contexts have every call.
        let is_bounded = is_exact && !profile.is_context_sensitive();
        let limit =
            |flag: Option<i32>, usual| flag.map_or(if is_bounded { u32::MAX } else { usual }, i32::cast_unsigned);
        Self {
            infers_flow: settings.inference.enabled.unwrap_or(is_exact),
            prioritized: inlining.prioritized.unwrap_or(is_exact),
            inline_cheap: inlining.inline_cheap.unwrap_or(is_exact),
            allow_recursive: inlining.allow_recursive.unwrap_or(is_exact),
            follow_advice: inlining.follow_advice.unwrap_or(profile.is_pre_inlined()),
            min_size_limit: limit(inlining.min_size_limit, 100),
            max_size_limit: limit(inlining.max_size_limit, 10_000),
        }
    }
}

impl SampleInliningOptions {
    /// The flags of the cost model, with those levelled that can have no bearing on the loader.
    ///
    /// It has thresholds of its own, and tells the model nothing of what is hot. So the model's count only in a nested
    /// walk, and where inlining by rounds asks whether a call is cheap.
    pub fn costs_read(&self, costs: &CostOptions) -> CostOptions {
        if self.inline_cheap == Some(true) || self.prioritized == Some(false) {
            return costs.clone();
        }
        let (threshold, hint_threshold) = (costs.threshold.and(Some(0)), costs.hint_threshold);
        CostOptions { threshold, hint_threshold, ..costs.without_thresholds() }
    }
}
