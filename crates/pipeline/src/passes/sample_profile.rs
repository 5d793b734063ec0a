//! `sample-profile`, and the passes that give it places to go by.

use optsim_analysis::write_summary;
use optsim_profile::sample::{ReadOptions, SampleProfile};
use optsim_profile::{FileKind, ProfileError};
use optsim_sample_profile::{
    Minutes, Settings, add_discriminators, apply_profile, insert_probes, lacks_probes, read_profile, update_probes,
};

use crate::Error;
use crate::options::Group;
use crate::pass::{Build, ModulePass, PassInfo, Setup};

pub(super) const ADD_DISCRIMINATORS: PassInfo = PassInfo {
    name: "add-discriminators",
    parameters: None,
    help: "Number the blocks and calls that share a source line, so that a sample profile can tell them apart.",
    reads: &[Group::Discriminators],
    build: Build::Function(|_| {
        Ok(Box::new(|module, function, run| {
            add_discriminators(module, function, &run.options.discriminators);
            Ok(())
        }))
    }),
};

pub(super) const PSEUDO_PROBE: PassInfo = PassInfo {
    name: "pseudo-probe",
    parameters: None,
    help: "Number each function's blocks and calls, for a sample profile that goes by those numbers and not by lines.",
    reads: &[],
    build: Build::Module(|_| {
        Ok(Box::new(|module, run| {
            insert_probes(module, run.remarks);
            Ok(())
        }))
    }),
};

pub(super) const PSEUDO_PROBE_UPDATE: PassInfo = PassInfo {
    name: "pseudo-probe-update",
    parameters: None,
    help: "Share each probe among the copies that were made of it, by how often each runs.",
    reads: &[],
    build: Build::Module(|_| {
        Ok(Box::new(|module, _| {
            update_probes(module);
            Ok(())
        }))
    }),
};

pub(super) const SAMPLE_PROFILE: PassInfo = PassInfo {
    name: "sample-profile",
    parameters: None,
    help: "Repeat the hot inlining of the profile in -sample-profile-file, and turn its samples into counts.",
    reads: &[
        Group::Discriminators,
        Group::Sample,
        Group::Stale,
        Group::SampleInlining,
        Group::Inference,
        Group::Cost,
        Group::Inlining,
    ],
    build: Build::Module(build_loader),
};

/// What runs can share of a sample profile.
enum ProfileFile {
    Text(Box<SampleProfile>),
    /// How much of it is decoded depends on the module.
    Binary(Vec<u8>),
}

impl ProfileFile {
    fn new(bytes: &[u8], flow_sensitive: bool) -> Result<Self, ProfileError> {
        Ok(match FileKind::of(bytes) {
            FileKind::BinarySampleProfile => Self::Binary(bytes.to_vec()),
            _ => Self::Text(SampleProfile::read(bytes, &ReadOptions { flow_sensitive, ..Default::default() })?.into()),
        })
    }
}

fn build_loader(&Setup { options, profiles, .. }: &Setup<'_>) -> Result<ModulePass, Error> {
    let no_profile = || Error::usage("'sample-profile' needs a profile; add -sample-profile-file=FILE");
    let path = options.sample.file.clone().ok_or_else(no_profile)?;
    let is_flow_sensitive = options.sample.profile_is_flow_sensitive;
    let file = profiles.load(&path, is_flow_sensitive, |bytes| ProfileFile::new(bytes, is_flow_sensitive))?;
    let replay = options.sample_inlining.replay.as_ref().map(|path| profiles.load_replay(path)).transpose()?;

    Ok(Box::new(move |module, run| {
        let options = run.options;
        let profile = match &*file {
            ProfileFile::Text(profile) => SampleProfile::clone(profile),
            ProfileFile::Binary(bytes) => read_profile(bytes, module, &options.sample, &options.stale)
                .map_err(|source| Error::Profile { path: path.clone(), bytes: bytes.clone(), source })?,
        };
        if lacks_probes(module, &profile) {
            run.remarks.warn(
                "the sample profile is based on pseudo-probes, and the module has none; run 'pseudo-probe' first",
            );
            return Ok(());
        }
        if module.flag("ProfileSummary").is_none() {
            write_summary(module, profile.summary());
        }
        run.load_summary(module);
        let settings = Settings {
            sample: &options.sample,
            stale: &options.stale,
            inlining: &options.sample_inlining,
            inference: &options.inference,
            discriminators: &options.discriminators,
            cost: &options.cost,
            cloning: &options.inlining,
            replay: replay.as_deref(),
        };
        let hotness = run.hotness.get_or_insert_default();
        let minutes = Minutes::new(&mut run.decisions, run.observer.as_deref_mut().map(|observer| observer as _));
        apply_profile(module, profile, hotness, &settings, minutes, run.remarks)
            .map_err(|error| Error::Pass(error.to_string()))
    }))
}
