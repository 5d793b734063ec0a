//! What a module offers a profile, in the loader's own terms: by the names of `identities` and the places of `lookup`.

use std::collections::{BTreeMap, BTreeSet};

use optsim_ir::{Body, GlobalId, InstId, MdId, Module};
use optsim_profile::sample::{Name, Place, SampleProfile, SamplesId};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::DiscriminatorOptions;
use crate::calls::{is_ordinary_call, takes_samples};
use crate::matching::identities::{callee_symbol, opts_in, symbol};
use crate::matching::lookup::Places;
use crate::probes::{Descriptors, Probe, is_block_probe};

/// A module's functions and their places.
#[derive(Debug, Default)]
pub struct Survey {
    /// The function of each name, whether defined or only declared.
    pub functions: FxHashMap<Name, Candidate>,
    /// The code of each function, wherever it stands: it may have been inlined.
    pub outlines: FxHashMap<Name, Outline>,
    descriptors: Descriptors,
}

/// A function that a profile could name.
#[derive(Clone, Copy, Debug)]
pub struct Candidate {
    /// Which it is.
    pub function: GlobalId,
    /// Whether it has `"use-sample-profile"`, without which LLVM passes it over.
    pub opts_in: bool,
    /// Whether the profile has its name anywhere.
    pub is_mentioned: bool,
}

/// The places of one function of the source.
#[derive(Debug, Default)]
pub struct Outline {
    /// Its debug information, which only the probes of blocks can do without.
    pub subprogram: Option<MdId>,
    /// Each place that has code.
    pub places: BTreeMap<Place, Code>,
}

/// The code at one place.
#[derive(Debug, Default)]
pub struct Code {
    /// Whether the loader would count it. It passes over branches, phis and intrinsics, and sees no prologue.
    pub takes_samples: bool,
    /// What it calls. `None` is an indirect call, which matches any callee.
    pub callees: Vec<Option<Name>>,
    /// If the place is a probe, the lines of the source that run as often as it does.
    pub lines: BTreeSet<u32>,
}

impl Survey {
    /// Surveys `module` for the profile's kind of place. The profile learns the names that it lacked.
    pub fn new(module: &Module, profile: &mut SampleProfile, discriminators: &DiscriminatorOptions) -> Self {
        let names_in_file = profile.names().iter().len();
        let survey = Self { descriptors: Descriptors::of(module), ..Self::default() };
        let (places, seen_calls) = (Places::new(discriminators), FxHashSet::default());
        let mut surveyor = Surveyor { module, profile, survey, places, seen_calls };
        for function in module.functions() {
            let name = surveyor.profile.add_name(surveyor.profile.names().shorten(symbol(module, function)));
            let is_mentioned = (name.as_u32() as usize) < names_in_file;
            let candidate = Candidate { function, opts_in: opts_in(module, function), is_mentioned };
            surveyor.survey.functions.insert(name, candidate);
            match module.body(function) {
                Some(body) if surveyor.profile.is_probe_based() => surveyor.add_probes(name, body),
                Some(body) => surveyor.add_lines(name, body),
                None => {}
            }
        }
        surveyor.survey
    }

    /// Whether some samples were recorded for a function of another shape than the module's.
    pub fn is_reshaped(&self, profile: &SampleProfile, id: SamplesId) -> bool {
        let checksum = || self.descriptors.checksum(profile.names().guid(profile[id].function));
        profile.is_probe_based() && profile.is_recorded(id) && checksum().is_some_and(|it| it != profile[id].checksum)
    }
}

struct Surveyor<'a> {
    module: &'a Module,
    profile: &'a mut SampleProfile,
    survey: Survey,
    places: Places<'a>,
    /// The inlined calls that have been added, each with its callee.
    seen_calls: FxHashSet<(MdId, Name)>,
}

impl Surveyor<'_> {
    fn add_lines(&mut self, function: Name, body: &Body) {
        let module = self.module;
        for inst in body.all_insts() {
            let Some(location) = body[inst].location else { continue };
            let Some(place) = self.places.of(module, location) else { continue };
            self.add(function, body, inst, place, takes_samples(module, body, inst));
        }
    }

    fn add_probes(&mut self, function: Name, body: &Body) {
        let module = self.module;
        for block in body.blocks() {
            // Inlining leaves a block with code of several copies, each under a probe of its own.
            let mut probes = FxHashMap::default();
            for inst in body.insts(block) {
                let location = body[inst].location.map(|at| module.location(at));
                let copy = location.and_then(|at| at.inlined_at);
                let own =
                    Probe::of(module, body, inst).map(|it| (self.add(function, body, inst, it.place, true), it.place));
                probes.extend(own.filter(|_| is_block_probe(module, body, inst)).map(|probe| (copy, probe)));
                if let Some(((owner, place), at)) = own.or(probes.get(&copy).copied()).zip(location) {
                    let outline = self.survey.outlines.entry(owner).or_default();
                    outline.places.entry(place).or_default().lines.insert(at.line);
                }
            }
        }
    }

    /// Adds an instruction of `function`, and the calls through which it was inlined. Returns whose code it is.
    fn add(&mut self, function: Name, body: &Body, inst: InstId, place: Place, takes_samples: bool) -> Name {
        let (module, location) = (self.module, body[inst].location);
        let callee = is_ordinary_call(module, body, inst)
            .then(|| module.called_function(body, inst).map(|callee| self.name_of(module.name(callee))));
        let owner = self.add_place(function, location, place, callee, takes_samples);

        let (mut inlined, mut location) = (owner, location);
        while let Some(call) = location.and_then(|at| module.location(at).inlined_at)
            && self.seen_calls.insert((call, inlined))
            && let Some(place) = self.place_of_call(call)
        {
            (inlined, location) = (self.add_place(function, Some(call), place, Some(Some(inlined)), false), Some(call));
        }
        owner
    }

    fn place_of_call(&mut self, call: MdId) -> Option<Place> {
        if self.profile.is_probe_based() {
            self.places.of_call(self.module, self.profile, call)
        } else {
            self.places.of(self.module, call)
        }
    }

    fn add_place(
        &mut self,
        function: Name,
        location: Option<MdId>,
        place: Place,
        callee: Option<Option<Name>>,
        takes_samples: bool,
    ) -> Name {
        let (module, has_lines) = (self.module, !self.profile.is_probe_based());
        let at = location.map(|at| module.location(at));
        let subprogram = at.and_then(|at| module.subprogram(at.scope));
        let inlined = subprogram.filter(|_| at.is_some_and(|at| at.inlined_at.is_some()));
        let owner = inlined.map_or(function, |subprogram| self.name_of(subprogram.symbol_name()));
        let outline = self.survey.outlines.entry(owner).or_default();
        if let (None, Some(subprogram)) = (outline.subprogram, subprogram) {
            outline.subprogram = Some(subprogram.id);
            // At the opening brace, machine code has its prologue and IR has nothing.
            let brace = Place { line_offset: subprogram.scope_line.saturating_sub(subprogram.line), discriminator: 0 };
            outline.places.extend(has_lines.then(|| (brace, Code::default())));
        }
        let code = outline.places.entry(place).or_default();
        code.takes_samples |= takes_samples;
        code.callees.extend(callee.filter(|callee| !code.callees.contains(callee)));
        owner
    }

    fn name_of(&mut self, symbol: &[u8]) -> Name {
        self.profile.add_name(self.profile.names().shorten(callee_symbol(symbol)))
    }
}
