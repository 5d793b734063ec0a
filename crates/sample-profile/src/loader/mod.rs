//! The `sample-profile` pass: taking each function through the stages.

mod mode;
mod visit;

use optsim_analysis::{EntryCount, FrequencyCache, Hotness};
use optsim_decisions::{Replay, Rule};
use optsim_inline_cost::CostOptions;
use optsim_ir::{GlobalId, KnownAttachment, Module};
use optsim_profile::ProfileError;
use optsim_profile::sample::{ReadOptions, SampleProfile, SamplesId};
use optsim_remarks::Remarks;
use optsim_transform::{InliningOptions, Overgrown};

use crate::inlining::{self, Ledger, Minutes};
use crate::matching::identities::{Identities, Identity, symbol};
use crate::matching::lookup::Lookup;
use crate::probes::{Descriptors, Outdated, remove_probes};
use crate::warnings::{coverage, no_effect};
use crate::weights::{FunctionWeights, sample_blocks};
use crate::{DiscriminatorOptions, InferenceOptions, SampleInliningOptions, SampleOptions, StaleOptions};
use crate::{annotation, order, stale};
pub(crate) use mode::Mode;
pub(crate) use visit::Visit;

const ACCURATE: &str = "profile-sample-accurate";

/// All that the loader's result depends on, beside the module and the profile.
#[derive(Clone, Copy)]
pub struct Settings<'a> {
    /// The loader's own flags.
    pub sample: &'a SampleOptions,
    /// What it does about source that has changed.
    pub stale: &'a StaleOptions,
    /// What it inlines.
    pub inlining: &'a SampleInliningOptions,
    /// Whether and how it infers flow.
    pub inference: &'a InferenceOptions,
    /// How discriminators are encoded.
    pub discriminators: &'a DiscriminatorOptions,
    /// What a call costs to inline.
    pub cost: &'a CostOptions,
    /// How a callee is copied.
    pub cloning: &'a InliningOptions,
    /// The content of the replay file, if the flags name one.
    pub replay: Option<&'a Replay>,
}

/// Why a profile could not be applied.
#[derive(Debug, thiserror::Error)]
pub enum LoadError {
    /// Inlining made the module too large.
    #[error("{0}")]
    Overgrown(Overgrown),
    /// The profile is of a very different version of the program.
    #[error(transparent)]
    Outdated(#[from] Outdated),
}

/// Reads as much of a profile as `module` needs.
pub fn read_profile(
    bytes: &[u8],
    module: &Module,
    options: &SampleOptions,
    stale: &StaleOptions,
) -> Result<SampleProfile, ProfileError> {
    let needed: Vec<_> = module.functions().map(|function| symbol(module, function)).collect();
    let options = ReadOptions {
        needed: Some(&needed),
        keep_rest: stale.salvage_renamed,
        flow_sensitive: options.profile_is_flow_sensitive,
        symbol_list_cutoff: options.symbol_list_cutoff.and_then(|cutoff| cutoff.try_into().ok()),
    };
    SampleProfile::read(bytes, &options)
}

/// Annotates a module with a profile. `hotness` is from the module's summary, which should be the profile's own unless
/// the module already had one.
pub fn apply_profile(
    module: &mut Module,
    mut profile: SampleProfile,
    hotness: &Hotness,
    settings: &Settings<'_>,
    mut minutes: Minutes<'_>,
    remarks: &mut Remarks,
) -> Result<(), LoadError> {
    let (mode, descriptors) = (Mode::new(settings, &profile), Descriptors::of(module));
    if profile.is_probe_based() {
        descriptors.check_age(&profile, hotness)?;
    }
    let mut identities = Identities::new(module, &mut profile);
    stale::prepare(module, &mut profile, &mut identities, settings, remarks);
    let order = order::of_functions(module, &profile, &identities, settings.sample);
    let (ledger, frequencies) = (Ledger::new(module, settings, mode), FrequencyCache::new(module));
    let mut loader = Loader {
        profile,
        identities,
        ledger,
        frequencies,
        hotness,
        settings,
        mode,
        descriptors,
        minutes: minutes.lend(),
        remarks,
        effect: Effect::None,
    };
    for (function, _) in module.definitions().filter(|&(function, _)| loader.identities.of(function).is_none()) {
        loader.minutes.skip_function(module, &mut loader.ledger, function, Rule::CallerUnmarked);
    }
    for function in order {
        loader.load(module, function).map_err(LoadError::Overgrown)?;
    }
    loader.ledger.raise_entry_counts(module);
    if settings.sample.remove_probes && loader.profile.is_probe_based() {
        remove_probes(module);
    }
    match loader.effect {
        Effect::None => loader.remarks.warn(no_effect::explain(module, &loader.profile, None)),
        Effect::Tried(function) => loader.remarks.warn(no_effect::explain(module, &loader.profile, Some(function))),
        Effect::Noticed => {}
    }
    Ok(())
}

/// The most that the profile has achieved so far.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Effect {
    None,
    /// This function had samples, though none applied.
    Tried(GlobalId),
    /// Samples were applied, or the user was told why not.
    Noticed,
}

struct Loader<'a> {
    profile: SampleProfile,
    identities: Identities,
    ledger: Ledger,
    frequencies: FrequencyCache,
    hotness: &'a Hotness,
    settings: &'a Settings<'a>,
    mode: Mode,
    descriptors: Descriptors,
    minutes: Minutes<'a>,
    remarks: &'a mut Remarks,
    effect: Effect,
}

impl Loader<'_> {
    fn load(&mut self, module: &mut Module, function: GlobalId) -> Result<(), Overgrown> {
        let Some(identity) = self.identities.of(function) else { return Ok(()) };
        let options = self.settings.sample;
        let attrs = module.function(function).attrs.function(module);
        let is_accurate = options.accurate || attrs.string(module, ACCURATE).is_some();
        let symbol_list = self.profile.symbol_list().filter(|_| options.accurate_for_listed_symbols && !is_accurate);

        if EntryCount::of(module, function).is_none() {
            // A function that was in the profiled binary and left no trace never ran. Any other may simply be new.
            let was_in_binary = symbol_list.is_some_and(|symbols| symbols.find(module.name(function)).is_some());
            let never_ran = is_accurate || (was_in_binary && !identity.is_mentioned);
            EntryCount::set(module, function, if never_ran { 0 } else { EntryCount::UNKNOWN });
        }

        let trusts_symbol_list = symbol_list.is_some();
        let Some(samples) = self.samples_of(identity) else {
            self.minutes.skip_function(module, &mut self.ledger, function, Rule::CallerUnsampled);
            return Ok(());
        };
        if self.is_out_of_shape(module, function, samples) {
            self.minutes.skip_function(module, &mut self.ledger, function, Rule::CallerReshaped);
            self.effect = self.effect.max(Effect::Tried(function));
            return Ok(());
        }
        let mut visit = Visit {
            function,
            samples,
            profile: &mut self.profile,
            lookup: Lookup::new(samples, self.settings.discriminators),
            hotness: self.hotness,
            trusts_symbol_list,
            settings: self.settings,
            mode: self.mode,
            frequencies: self.remarks.wants_hotness().then(|| self.frequencies.get(module, function)),
            minutes: self.minutes.lend(),
            remarks: self.remarks,
        };
        let effect = annotate_function(module, &mut visit, &self.identities, &mut self.ledger)?;
        self.effect = self.effect.max(effect);
        Ok(())
    }

    /// Whether a function's probes are no longer those of its samples, and have not been matched to them.
    fn is_out_of_shape(&self, module: &Module, function: GlobalId, samples: SamplesId) -> bool {
        self.profile.is_probe_based()
            && !self.settings.stale.salvages(&self.profile)
            && !self.descriptors.is_unchanged(module, &self.profile, function, self.profile[samples].checksum)
    }

    fn samples_of(&mut self, identity: Identity) -> Option<SamplesId> {
        self.profile.gather(identity.name);
        let samples = self.profile.own_samples(identity.name).or_else(|| self.ledger.outlined(identity.name));
        samples.filter(|&samples| self.profile[samples].total > 0)
    }
}

fn annotate_function(
    module: &mut Module,
    visit: &mut Visit<'_>,
    identities: &Identities,
    ledger: &mut Ledger,
) -> Result<Effect, Overgrown> {
    let function = visit.function;
    match visit.subprogram(module) {
        _ if visit.profile.is_probe_based() => {}
        Some(subprogram) if subprogram.line == 0 => {
            visit.minutes.skip_function(module, ledger, function, Rule::CallerWithoutDebugInfo);
            return Ok(Effect::Tried(function));
        }
        Some(_) => {}
        None => {
            visit.minutes.skip_function(module, ledger, function, Rule::CallerWithoutDebugInfo);
            if !visit.settings.sample.quiet_about_unused {
                let name = module.name(function);
                visit.remarks.warn(format!("No debug information found in function {name}: Function profile not used"));
            }
            return Ok(Effect::Noticed);
        }
    }

    let has_inlined = inlining::repeat(module, visit, identities, ledger)?;
    let samples = sample_blocks(module, visit);
    let has_effect = has_inlined || !samples.is_empty();
    if has_effect {
        let mut weights = FunctionWeights::new(visit.body(module));
        if !samples.is_empty() {
            let count = weights.complete(module, visit, &samples);
            let node = EntryCount { count, imports: Vec::new() }.node(module);
            module.global_mut(function).set_attachment(KnownAttachment::Prof, Some(node));
        }
        annotation::annotate(module, visit, &weights);
    }
    coverage::check(module, visit, &samples);
    Ok(if has_effect { Effect::Noticed } else { Effect::Tried(function) })
}
