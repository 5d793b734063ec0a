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
use optsim_profile::sample::SampleProfile;
use optsim_remarks::Remarks;
use rustc_hash::FxHashMap;

use crate::identities::{Identities, callee_symbol};
use crate::{DiscriminatorOptions, Settings, StaleOptions, order};
use anchors::Anchors;
use renames::Renames;
use staleness::Fates;
pub use staleness::{Staleness, Stray};

/// Salvages a profile and reports on it, as far as the flags ask.
pub(crate) fn prepare(
    module: &Module,
    profile: &mut SampleProfile,
    identities: &mut Identities,
    settings: &Settings<'_>,
    remarks: &mut Remarks,
) {
    let options = settings.stale;
    if options.salvage_renamed && !options.salvage {
        remarks.warn("-salvage-unused-profile salvages nothing by itself; add -salvage-stale-profile");
    }
    if options.salvage || options.report {
        let staleness = fit(module, profile, identities, options, settings.discriminators);
        if options.report {
            remarks.print(staleness.to_text(options.salvage_renamed));
        }
    }
}

/// How stale a profile is, and how much of it the loader would recover under `options`.
pub fn measure_staleness(
    module: &Module,
    mut profile: SampleProfile,
    options: &StaleOptions,
    discriminators: &DiscriminatorOptions,
) -> Staleness {
    let mut identities = Identities::new(module, &mut profile);
    fit(module, &mut profile, &mut identities, options, discriminators)
}

fn fit(
    module: &Module,
    profile: &mut SampleProfile,
    identities: &mut Identities,
    options: &StaleOptions,
    discriminators: &DiscriminatorOptions,
) -> Staleness {
    let mut anchors = Anchors::new(module, profile, discriminators);
    let mut renames = Renames::new(module, &mut anchors, identities, options);
    let (mut all_moves, mut fates) = (Vec::new(), FxHashMap::default());

    // A renamed function is recognised at its calls, so callers go first.
    for function in order::by_calls_in_module(module) {
        let Some(identity) = identities.of(function) else { continue };
        let recorded =
            anchors.of_all_copies(identity.name).or_else(|| anchors.of_former(renames.former_name(function)?));
        let Some(recorded) = recorded else { continue };
        let (present, recorded) = (anchors.in_module(function), recorded.anchors());

        let is_salvaged = options.salvage && present.len().max(recorded.len()) <= options.max_calls as usize;
        let is_same = |now, then| now == then || renames.recognises(&mut anchors, now, then);
        let pairs = if is_salvaged { anchors::align(&present, &recorded, is_same) } else { Vec::new() };
        let moves = moves::of_calls(&present, &recorded, &pairs);

        let name = anchors.name_of(callee_symbol(module.name(function)));
        fates.insert(name, Fates::new(&present, &recorded, &moves));
        all_moves.push((name, moves));
    }

    let renamed = renames.into_found();
    for (&function, &former) in &renamed {
        let name = profile.add_name(module.name(function));
        profile.recall(former);
        profile.note_renaming(name, former);
        identities.rename(function, name, former);
    }
    profile.note_moves(all_moves);
    Staleness::new(module, profile, identities, &fates, &renamed)
}
