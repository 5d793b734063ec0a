//! What a module offers a profile, in the loader's own terms: by the names of `identities` and the places of `lookup`.

use std::collections::BTreeMap;

use optsim_ir::{GlobalId, MdId, Module, Subprogram};
use optsim_profile::sample::{Name, Place, SampleProfile};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::DiscriminatorOptions;
use crate::calls::{is_real_call, named_callee, takes_samples};
use crate::identities::{callee_symbol, opts_in, symbol};
use crate::lookup::Places;

/// A module's functions and their places.
#[derive(Debug, Default)]
pub struct Survey {
    /// The function of each name, whether defined or only declared.
    pub functions: FxHashMap<Name, Candidate>,
    /// The code of each function, wherever it stands: it may have been inlined.
    pub outlines: FxHashMap<Name, Outline>,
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
#[derive(Debug)]
pub struct Outline {
    /// Its debug information.
    pub subprogram: MdId,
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
}

impl Outline {
    /// It starts with the opening brace, where machine code has its prologue and IR has nothing.
    fn new(Subprogram { id, line, scope_line, .. }: Subprogram<'_>) -> Self {
        let brace = Place { line_offset: scope_line.saturating_sub(line), discriminator: 0 };
        Self { subprogram: id, places: [(brace, Code::default())].into() }
    }
}

impl Survey {
    /// Surveys `module`. The profile learns the names that it lacked.
    pub fn new(module: &Module, profile: &mut SampleProfile, discriminators: &DiscriminatorOptions) -> Self {
        let names_in_file = profile.names().iter().len();
        let mut survey = Self::default();
        let mut places = Places::new(discriminators);
        let mut seen_calls = FxHashSet::default();
        for function in module.functions() {
            let name = profile.add_name(profile.names().shorten(symbol(module, function)));
            let is_mentioned = (name.as_u32() as usize) < names_in_file;
            survey.functions.insert(name, Candidate { function, opts_in: opts_in(module, function), is_mentioned });

            let Some(body) = module.body(function) else { continue };
            let mut name_of = |text| profile.add_name(profile.names().shorten(callee_symbol(text)));
            for inst in body.all_insts() {
                let mut callee = is_real_call(module, body, inst)
                    .then(|| named_callee(module, body, inst).map(|callee| name_of(module.name(callee))));
                let mut counts = takes_samples(module, body, inst);
                let mut next = body[inst].location;
                while let Some(location) = next {
                    let at = module.location(location);
                    let Some((subprogram, place)) = module.subprogram(at.scope).zip(places.of(module, location)) else {
                        break;
                    };
                    let owner = if at.inlined_at.is_some() { name_of(subprogram.symbol_name()) } else { name };
                    let outline = survey.outlines.entry(owner).or_insert_with(|| Outline::new(subprogram));
                    let code = outline.places.entry(place).or_default();
                    code.takes_samples |= counts;
                    code.callees.extend(callee.filter(|callee| !code.callees.contains(callee)));
                    (callee, counts) = (Some(Some(owner)), false);
                    next = at.inlined_at.filter(|&call| seen_calls.insert((call, owner)));
                }
            }
        }
        survey
    }
}
