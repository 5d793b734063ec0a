//! What the loader's own matching of stale profiles would recover.

use std::path::Path;

use optsim_ir::Module;
use optsim_pipeline::{Error, Options};
use optsim_profile::sample::SampleProfile;
use optsim_sample_profile::{StaleOptions, Survey, lacks_probes, measure_staleness, read_profile};
use rustc_hash::FxHashMap;
use serde::Serialize;

use super::samples::matches;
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
    /// What becomes of the functions whose checksums have changed, if there are any.
    #[serde(flatten)]
    pub reshaped: Option<Reshaped>,
}

/// The samples that a changed checksum would lose without salvaging.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Reshaped {
    /// All of them.
    pub reshaped_samples: u64,
    /// Those for which the matcher finds a probe.
    pub placed_samples: u64,
}

impl Reshaped {
    /// Follows the moves that the matcher has noted in `profile`.
    fn of(profile: &SampleProfile, survey: &Survey) -> Self {
        let mut found = Self::default();
        let mut pending = Vec::from_iter(profile.roots().map(|root| (root, false, true)));
        while let Some((id, is_within_reshaped, is_reached)) = pending.pop() {
            let is_reshaped = is_within_reshaped || survey.is_reshaped(profile, id);
            let outline = survey.outlines.get(&profile[id].function).filter(|_| is_reached);
            let present = outline.into_iter().flat_map(|outline| outline.places.keys());
            let now_at: FxHashMap<_, _> = present.map(|&place| (profile.recorded_place(id, place), place)).collect();
            for line in profile[id].lines().iter().filter(|_| is_reshaped) {
                let placed = if now_at.contains_key(&line.place) { line.count } else { 0 };
                found.reshaped_samples = found.reshaped_samples.saturating_add(line.count);
                found.placed_samples = found.placed_samples.saturating_add(placed);
            }
            for inlinee in profile[id].inlinees() {
                let call = outline.zip(now_at.get(&inlinee.place));
                let is_found = call.is_some_and(|(outline, &place)| matches(outline, (place, Some(inlinee.callee))));
                let stands_alone = profile.is_context_sensitive();
                pending.push((inlinee.samples, is_reshaped && !stands_alone, is_found || !is_reshaped || stands_alone));
            }
        }
        found
    }
}

impl Lab<'_> {
    /// `None` if salvaging would find nothing.
    pub(super) fn salvage(&self, module: &Module, path: &Path, options: &Options) -> Result<Option<Salvage>, Error> {
        let stale = StaleOptions { salvage: Some(true), salvage_renamed: Some(true), ..options.stale.clone() };
        let mut profile = self.profiles.parse(path, |bytes| read_profile(bytes, module, &options.sample, &stale))?;
        if lacks_probes(module, &profile) {
            return Ok(None);
        }
        let staleness = measure_staleness(module, &mut profile, &stale, &options.discriminators);
        let survey = profile.is_probe_based().then(|| Survey::new(module, &mut profile, &options.discriminators));
        let reshaped = survey.map(|survey| Reshaped::of(&profile, &survey)).filter(|it| it.placed_samples > 0);
        let (misplaced, recovered, renamed) = (staleness.misplaced(), staleness.recovered, staleness.renamed);
        Ok((recovered.count + renamed.count > 0 || reshaped.is_some()).then_some(Salvage {
            misplaced_calls: misplaced.count,
            misplaced_samples: misplaced.samples,
            recovered_calls: recovered.count,
            recovered_samples: recovered.samples,
            renamed_functions: renamed.count,
            renamed_samples: renamed.samples,
            reshaped,
        }))
    }
}

impl Salvage {
    /// A sentence for each flag that would help.
    pub(super) fn advice(self, is_default: bool) -> impl Iterator<Item = String> {
        let Self { misplaced_calls, misplaced_samples, recovered_calls, recovered_samples, .. } = self;
        let recovers = if is_default { "(on by default with probes) recovers" } else { "would recover" };
        let reshaped = self.reshaped.map(|Reshaped { reshaped_samples, placed_samples }| {
            format!(
                "-salvage-stale-profile {recovers} {placed_samples} of the {reshaped_samples} samples that are lost to \
                 changed checksums"
            )
        });
        let moved = format!(
            "-salvage-stale-profile {recovers} {recovered_calls} of {misplaced_calls} misplaced calls, \
             with {recovered_samples} of their {misplaced_samples} samples"
        );
        let renamed = format!(
            "-salvage-stale-profile -salvage-unused-profile {recovers} {} samples of renamed functions",
            self.renamed_samples
        );
        [reshaped, (recovered_calls > 0).then_some(moved), (self.renamed_functions > 0).then_some(renamed)]
            .into_iter()
            .flatten()
    }
}
