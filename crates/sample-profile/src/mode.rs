//! The flags whose defaults depend on the kind of profile.

use optsim_profile::sample::SampleProfile;

use crate::Settings;

/// Those flags, settled. Probes give exact counts, which are worth the more careful algorithms.
#[derive(Clone, Copy)]
pub(crate) struct Mode {
    pub(crate) infers_flow: bool,
    pub(crate) prioritized: bool,
    pub(crate) inline_cheap: bool,
    pub(crate) allow_recursive: bool,
    pub(crate) min_size_limit: u32,
    pub(crate) max_size_limit: u32,
}

impl Mode {
    pub(crate) fn new(settings: &Settings<'_>, profile: &SampleProfile) -> Self {
        let (inlining, has_probes) = (settings.inlining, profile.is_probe_based());
        let limit =
            |flag: Option<i32>, usual| flag.map_or(if has_probes { u32::MAX } else { usual }, i32::cast_unsigned);
        Self {
            infers_flow: settings.inference.enabled.unwrap_or(has_probes),
            prioritized: inlining.prioritized.unwrap_or(has_probes),
            inline_cheap: inlining.inline_cheap.unwrap_or(has_probes),
            allow_recursive: inlining.allow_recursive.unwrap_or(has_probes),
            min_size_limit: limit(inlining.min_size_limit, 100),
            max_size_limit: limit(inlining.max_size_limit, 10_000),
        }
    }
}
