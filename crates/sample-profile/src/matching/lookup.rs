//! From an instruction to its records in the profile.
//!
//! An instruction's debug location lists the calls that it was inlined through. Following the same calls down from the
//! function's own samples leads to the samples of that very copy of the code.

use optsim_ir::{Body, CallProbe, InstId, MdId, Module};
use optsim_profile::sample::{Inlinee, Place, SampleProfile, SamplesId};
use rustc_hash::FxHashMap;

use crate::DiscriminatorOptions;
use crate::discriminators::base_discriminator;
use crate::matching::identities::callee_symbol;
use crate::probes::Probe;

/// Where the profile would record an instruction.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Site {
    pub(crate) samples: SamplesId,
    pub(crate) place: Place,
    /// The instruction's own place, which differs if the profile is stale and was salvaged.
    pub(crate) present_place: Place,
}

impl Site {
    fn new(profile: &SampleProfile, samples: SamplesId, present_place: Place) -> Self {
        Self { samples, place: profile.recorded_place(samples, present_place), present_place }
    }

    /// The callees that have samples of their own here. In LLVM, salvaging does not move contexts.
    pub(crate) fn inlinees(self, profile: &SampleProfile) -> &[Inlinee] {
        profile[self.samples].inlinees_at(if profile.is_context_sensitive() { self.present_place } else { self.place })
    }
}

/// What a location needs from its scope, whose chain of parents is slow to follow.
#[derive(Clone, Copy)]
struct Scope {
    subprogram: MdId,
    first_line: u32,
    encoded_discriminator: u32,
}

/// One inlined copy of a function.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct InlinedCopy {
    subprogram: MdId,
    call: MdId,
}

/// Finds the sites of one function's instructions.
pub(crate) struct Lookup<'a> {
    root: SamplesId,
    places: Places<'a>,
    copies: FxHashMap<InlinedCopy, Option<SamplesId>>,
}

impl<'a> Lookup<'a> {
    pub(crate) fn new(root: SamplesId, discriminators: &'a DiscriminatorOptions) -> Self {
        Self { root, places: Places::new(discriminators), copies: FxHashMap::default() }
    }

    /// Forgets what was found, because the function's own samples have changed.
    pub(crate) fn refresh(&mut self) {
        self.copies.clear();
    }

    /// The site of an instruction, unless it has no location or probe, or lies in a copy that the profile does not have.
    pub(crate) fn site(&mut self, module: &Module, profile: &SampleProfile, body: &Body, inst: InstId) -> Option<Site> {
        if profile.is_probe_based() {
            let probe = Probe::of(module, body, inst)?;
            let samples = body[inst].location.map_or(Some(self.root), |at| self.samples_around(module, profile, at))?;
            return Some(Site::new(profile, samples, probe.place));
        }
        let location = body[inst].location?;
        let samples = self.samples_around(module, profile, location)?;
        Some(Site::new(profile, samples, self.places.of(module, location)?))
    }

    /// The samples of the callee of a call or an invoke, if the profile has it inlined there.
    pub(crate) fn callee(
        &mut self,
        module: &Module,
        profile: &SampleProfile,
        body: &Body,
        call: InstId,
    ) -> Option<SamplesId> {
        let callee = module.direct_callee(&body.call_site(call)?);
        inlinee(profile, self.site(module, profile, body, call)?, callee.map_or(&[], |callee| module.name(callee)))
            .filter(|&samples| profile.is_recorded(samples))
    }

    fn samples_around(&mut self, module: &Module, profile: &SampleProfile, mut location: MdId) -> Option<SamplesId> {
        let mut new_copies = Vec::new();
        let mut samples = Some(self.root);
        while let Some(call) = module.location(location).inlined_at {
            let copy = InlinedCopy { subprogram: self.places.scope(module, location)?.subprogram, call };
            if let Some(&known) = self.copies.get(&copy) {
                samples = known;
                break;
            }
            new_copies.push(copy);
            location = call;
        }
        for copy in new_copies.into_iter().rev() {
            samples = samples.and_then(|samples| {
                let place = self.places.of_call(module, profile, copy.call)?;
                inlinee(profile, Site::new(profile, samples, place), module.subprogram(copy.subprogram)?.symbol_name())
            });
            self.copies.insert(copy, samples);
        }
        samples
    }
}

/// Finds the places of locations.
pub(crate) struct Places<'a> {
    discriminators: &'a DiscriminatorOptions,
    scopes: FxHashMap<MdId, Option<Scope>>,
}

impl<'a> Places<'a> {
    pub(crate) fn new(discriminators: &'a DiscriminatorOptions) -> Self {
        Self { discriminators, scopes: FxHashMap::default() }
    }

    /// The place of a location in the function whose source it is in.
    pub(crate) fn of(&mut self, module: &Module, location: MdId) -> Option<Place> {
        self.encoded_place(module, location).map(|place| self.decoded(place))
    }

    /// The place at which a profile has what was inlined at a location.
    pub(crate) fn of_call(&mut self, module: &Module, profile: &SampleProfile, location: MdId) -> Option<Place> {
        if profile.is_probe_based() {
            let probe = CallProbe::unpack(self.scope(module, location)?.encoded_discriminator);
            Some(Place { line_offset: probe.index, discriminator: 0 })
        } else if profile.is_flow_sensitive() {
            self.encoded_place(module, location)
        } else {
            self.of(module, location)
        }
    }

    fn encoded_place(&mut self, module: &Module, location: MdId) -> Option<Place> {
        let scope = self.scope(module, location)?;
        let line_offset = module.location(location).line.wrapping_sub(scope.first_line) & Place::MAX_LINE_OFFSET;
        Some(Place { line_offset, discriminator: scope.encoded_discriminator })
    }

    fn decoded(&self, place: Place) -> Place {
        Place { discriminator: base_discriminator(place.discriminator, self.discriminators), ..place }
    }

    fn scope(&mut self, module: &Module, location: MdId) -> Option<Scope> {
        let location = module.location(location);
        *self.scopes.entry(location.scope).or_insert_with(|| {
            let subprogram = module.subprogram(location.scope)?;
            let encoded_discriminator = module.discriminator(location);
            Some(Scope { subprogram: subprogram.id, first_line: subprogram.line, encoded_discriminator })
        })
    }
}

/// The callee of this name among those inlined at a site.
///
/// Only a call with no name takes the hottest one. Were a direct call to do so, it would borrow the samples of any
/// other call on its line.
fn inlinee(profile: &SampleProfile, site: Site, symbol: &[u8]) -> Option<SamplesId> {
    let inlinees = site.inlinees(profile);
    let found = match symbol {
        _ if inlinees.is_empty() => None,
        [] if profile.is_context_sensitive() => return hottest_context(profile, site),
        [] => inlinees.iter().max_by_key(|inlinee| profile[inlinee.samples].total),
        _ => {
            let name = profile.names().find(profile.names().shorten(callee_symbol(symbol)))?;
            let named = |name| inlinees.iter().find(|inlinee| inlinee.callee == name);
            named(name).or_else(|| named(profile.former_name(name)?))
        }
    };
    found.map(|inlinee| inlinee.samples)
}

fn hottest_context(profile: &SampleProfile, site: Site) -> Option<SamplesId> {
    let callees = profile.in_hash_order(site.samples).into_iter().filter(|callee| callee.place == site.present_place);
    let sampled = callees.map(|callee| callee.samples).filter(|&samples| profile[samples].total > 0);
    sampled.rev().max_by_key(|&samples| profile[samples].total)
}
