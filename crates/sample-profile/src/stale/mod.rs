//! Fitting a profile to source that has changed since.
//!
//! An edit moves lines, but mostly leaves a function making the same calls in the same order. So calls are the
//! [`anchors`]: the two sequences of callees are aligned by [`diff`], and [`moves`] says where each call was. A callee
//! that is new, where the profile has one that is gone, may be one of the [`renames`]. [`staleness`] keeps the score.

mod anchors;
mod base_name;
mod diff;
mod moves;
mod renames;
mod staleness;

use optsim_ir::Module;
use optsim_profile::sample::{Moves, Name, SampleProfile};
use optsim_remarks::Remarks;
use rustc_hash::FxHashMap;

use crate::matching::identities::{Identities, callee_symbol};
use crate::probes::Descriptors;
use crate::{DiscriminatorOptions, Settings, StaleOptions, order};
use anchors::Anchors;
use renames::{Renamed, Renames};
use staleness::Fates;
pub use staleness::{Staleness, Stray};

impl StaleOptions {
    pub(crate) fn salvages(&self, profile: &SampleProfile) -> bool {
        self.salvage.unwrap_or(profile.is_probe_based())
    }

    fn salvages_renamed(&self, profile: &SampleProfile) -> bool {
        self.salvage_renamed.unwrap_or(profile.is_probe_based())
    }
}

/// Salvages a profile and reports on it, as far as the flags ask.
pub(crate) fn prepare(
    module: &mut Module,
    profile: &mut SampleProfile,
    identities: &mut Identities,
    settings: &Settings<'_>,
    remarks: &mut Remarks,
) {
    let options = settings.stale;
    if options.salvage_renamed == Some(true) && !options.salvages(profile) {
        remarks.warn("-salvage-unused-profile salvages nothing by itself; add -salvage-stale-profile");
    }
    if options.salvages(profile) || options.report || options.persist {
        let (fates, renamed) = fit(module, profile, identities, options, settings.discriminators);
        let staleness = Staleness::new(module, profile, identities, &fates, &renamed);
        if options.report {
            remarks.print(staleness.to_text(options.salvages_renamed(profile)));
        }
        if options.persist {
            staleness.persist(module, options.salvages_renamed(profile));
        }
    }
}

/// How stale a profile is, and how much of it the loader would recover under `options`. The profile is left as
/// the loader would have it. Unlike opt's report, this counts contexts too.
pub fn measure_staleness(
    module: &Module,
    profile: &mut SampleProfile,
    options: &StaleOptions,
    discriminators: &DiscriminatorOptions,
) -> Staleness {
    let mut identities = Identities::new(module, profile);
    let (fates, renamed) = fit(module, profile, &mut identities, options, discriminators);
    let mut staleness = Staleness::new(module, profile, &identities, &fates, &renamed);
    staleness.add_contexts(profile, &fates);
    staleness
}

/// Salvages what `options` allow, and says what became of each function's calls, and which functions were renamed.
fn fit(
    module: &Module,
    profile: &mut SampleProfile,
    identities: &mut Identities,
    options: &StaleOptions,
    discriminators: &DiscriminatorOptions,
) -> (FxHashMap<Name, Fates>, Renamed) {
    let (salvages, descriptors) = (options.salvages(profile), Descriptors::of(module));
    let mut anchors = Anchors::new(module, profile, discriminators);
    let mut renames = Renames::new(module, &mut anchors, identities, options, &descriptors);
    let (mut all_moves, mut fates) = (Vec::new(), FxHashMap::default());

    // A renamed function is recognised at its calls, so callers go first.
    for function in order::by_calls_in_module(module) {
        let Some(identity) = identities.of(function) else { continue };
        let recorded =
            anchors.of_all_copies(identity.name).or_else(|| anchors.of_former(renames.former_name(function)?));
        let Some(recorded) = recorded else { continue };
        // Lines may always have moved, while a checksum vouches for probes.
        let is_in_place = anchors.profile.is_probe_based()
            && descriptors.is_unchanged(module, anchors.profile, function, recorded.checksum);
        let (present, recorded) = (anchors.in_module(function), recorded.anchors());

        let is_salvaged =
            salvages && anchors::calls_among(&present).count().max(recorded.len()) <= options.max_calls as usize;
        let is_same = |now, then| now == then || renames.recognises(&mut anchors, now, then);
        let pairs = if is_salvaged { anchors::align(&present, &recorded, is_same) } else { Vec::new() };
        let moves = if is_in_place { Moves::default() } else { moves::of_calls(&present, &recorded, &pairs) };

        let name = anchors.name_of(callee_symbol(module.name(function)));
        fates.insert(name, Fates::new(&present, &recorded, &moves));
        all_moves.push((name, moves));
    }

    let renamed = renames.into_found();
    for (&function, &former) in &renamed {
        let name = profile.add_name(module.name(function));
        profile.recall(former);
        // LLVM looks contexts up by a function's present name alone.
        if !profile.is_context_sensitive() {
            profile.note_renaming(name, former);
        }
        identities.rename(function, name, former);
    }
    profile.note_moves(all_moves);
    (fates, renamed)
}
