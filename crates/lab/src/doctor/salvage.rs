//! What the loader's own matching of stale profiles would recover.

use std::path::Path;

use optsim_ir::Module;
use optsim_pipeline::{Error, Options};
use optsim_sample_profile::{StaleOptions, measure_staleness, read_profile};
use serde::Serialize;

use crate::Lab;

/// The effect of `-salvage-stale-profile -salvage-unused-profile`, as `-report-profile-staleness` counts it.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Salvage {
    /// The calls that are not where the profile has them.
    pub misplaced_calls: u64,
    /// Their samples, with all that was inlined there.
    pub misplaced_samples: u64,
    /// The calls that would be found again.
    pub recovered_calls: u64,
    /// Their samples.
    pub recovered_samples: u64,
    /// The functions that would be found under a new name.
    pub renamed_functions: u64,
    /// Their samples.
    pub renamed_samples: u64,
}

impl Lab<'_> {
    /// `None` if salvaging would find nothing.
    pub(super) fn salvage(&self, module: &Module, path: &Path, options: &Options) -> Result<Option<Salvage>, Error> {
        let stale = StaleOptions { salvage: Some(true), salvage_renamed: Some(true), ..options.stale.clone() };
        let profile = self.profiles.parse(path, |bytes| read_profile(bytes, module, &options.sample, &stale))?;
        let staleness = measure_staleness(module, profile, &stale, &options.discriminators);
        let (misplaced, recovered, renamed) = (staleness.misplaced(), staleness.recovered, staleness.renamed);
        Ok((recovered.count + renamed.count > 0).then_some(Salvage {
            misplaced_calls: misplaced.count,
            misplaced_samples: misplaced.samples,
            recovered_calls: recovered.count,
            recovered_samples: recovered.samples,
            renamed_functions: renamed.count,
            renamed_samples: renamed.samples,
        }))
    }
}

impl Salvage {
    /// A sentence for each flag that would help.
    pub(super) fn advice(self) -> impl Iterator<Item = String> {
        let Self { misplaced_calls, misplaced_samples, recovered_calls, recovered_samples, .. } = self;
        let moved = format!(
            "-salvage-stale-profile would recover {recovered_calls} of {misplaced_calls} misplaced calls, \
             with {recovered_samples} of their {misplaced_samples} samples"
        );
        let renamed = format!(
            "-salvage-stale-profile -salvage-unused-profile would recover {} samples of renamed functions",
            self.renamed_samples
        );
        (recovered_calls > 0).then_some(moved).into_iter().chain((self.renamed_functions > 0).then_some(renamed))
    }
}
