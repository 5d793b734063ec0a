//! The calls of a function, as the module has them and as the profile does.

use std::collections::{BTreeMap, BTreeSet};

use optsim_ir::{GlobalId, InstId, Module};
use optsim_profile::sample::{Inlinee, Name, Place, SampleProfile, Samples, SuffixPolicy, Symbol};
use rustc_hash::FxHashMap;

use super::diff::{Pair, common_subsequence};
use crate::DiscriminatorOptions;
use crate::calls::may_be_inlined;
use crate::matching::identities::callee_symbol;
use crate::matching::lookup::Places;
use crate::probes::Probe;

/// A call, by which a place can be recognised after it has moved.
#[derive(Clone, Copy)]
pub(super) struct Anchor {
    pub(super) place: Place,
    pub(super) callee: Callee,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Callee {
    Named(Name),
    /// A callee of the profile that has only the hash of its name. LLVM takes it to be none of the module's.
    Hashed(Name),
    /// In the profile, this is a place with several callees.
    Indirect,
    /// The probe of a block, which is never paired but moves with the calls around it.
    Nothing,
}

/// Pairs as many of the module's calls with the profile's as can be, in order.
pub(super) fn align(
    present: &[Anchor],
    recorded: &[Anchor],
    mut is_same: impl FnMut(Callee, Callee) -> bool,
) -> Vec<Pair> {
    let calls: Vec<usize> = calls_among(present).collect();
    let is_same = |at: Pair| is_same(present[calls[at.left]].callee, recorded[at.right].callee);
    let pairs = common_subsequence(calls.len(), recorded.len(), is_same);
    pairs.into_iter().map(|pair| Pair { left: calls[pair.left], ..pair }).collect()
}

/// The indexes of the anchors that are calls.
pub(super) fn calls_among(anchors: &[Anchor]) -> impl Iterator<Item = usize> {
    (0..anchors.len()).filter(|&index| anchors[index].callee != Callee::Nothing)
}

/// What a profile shows of a function's source.
#[derive(Clone, Default)]
pub(super) struct Sketch {
    pub(super) places: BTreeSet<Place>,
    pub(super) checksum: u64,
    calls: BTreeMap<Place, Callee>,
}

impl Sketch {
    fn add(&mut self, profile: &SampleProfile, samples: &Samples) {
        if self.checksum == 0 {
            self.checksum = samples.checksum;
        }
        self.places.extend(samples.lines().iter().map(|line| line.place));
        let called = samples.targets().iter().map(|target| (target.place, target.callee));
        let inlined = inlined(profile, samples).iter().map(|inlinee| (inlinee.place, inlinee.callee));
        for (place, name) in called.chain(inlined).filter(|(place, _)| place.line_offset < Place::FIRST_NEGATIVE_OFFSET)
        {
            let callee = if profile.names().text(name).is_some() { Callee::Named(name) } else { Callee::Hashed(name) };
            let known = self.calls.entry(place).or_insert(callee);
            if *known != callee {
                *known = Callee::Indirect;
            }
        }
    }

    pub(super) fn anchors(&self) -> Vec<Anchor> {
        in_order(&self.calls)
    }
}

/// The callees of a context are among its targets, and are not taken from the tree.
fn inlined<'a>(profile: &SampleProfile, samples: &'a Samples) -> &'a [Inlinee] {
    if profile.is_context_sensitive() { &[] } else { samples.inlinees() }
}

fn in_order(calls: &BTreeMap<Place, Callee>) -> Vec<Anchor> {
    calls.iter().map(|(&place, &callee)| Anchor { place, callee }).collect()
}

/// Finds the anchors of both sides.
pub(super) struct Anchors<'a> {
    module: &'a Module,
    pub(super) profile: &'a mut SampleProfile,
    places: Places<'a>,
    sketches: FxHashMap<Name, Sketch>,
}

impl<'a> Anchors<'a> {
    pub(super) fn new(
        module: &'a Module,
        profile: &'a mut SampleProfile,
        discriminators: &'a DiscriminatorOptions,
    ) -> Self {
        let mut sketches = FxHashMap::<Name, Sketch>::default();
        for (_, samples) in profile.all_samples().filter(|&(id, _)| profile.is_recorded(id)) {
            let sketch = sketches.entry(samples.function).or_default();
            sketch.add(profile, samples);
            sketch.places.extend(inlined(profile, samples).iter().map(|inlinee| inlinee.place));
        }
        Self { module, profile, places: Places::new(discriminators), sketches }
    }

    pub(super) fn name_of(&mut self, symbol: Symbol<'_>) -> Name {
        self.profile.add_name(self.profile.names().shorten(symbol))
    }

    /// A copy has only the calls that ran in it, so all the copies of a function are laid over each other.
    pub(super) fn of_all_copies(&self, function: Name) -> Option<Sketch> {
        self.sketches.get(&function).cloned()
    }

    /// The same for a function that the module lacks, whose own samples may have been recalled since.
    pub(super) fn of_former(&self, function: Name) -> Option<Sketch> {
        self.of_all_copies(function).or_else(|| {
            let root = self.profile.root(function).filter(|&root| self.profile.is_recorded(root))?;
            let (mut sketch, samples) = (Sketch::default(), &self.profile[root]);
            sketch.add(self.profile, samples);
            // Within one copy, LLVM counts a callee that is both called and inlined as two.
            for inlinee in samples.inlinees().iter().filter(|it| !samples.targets_at(it.place).is_empty()) {
                sketch.calls.entry(inlinee.place).and_modify(|callee| *callee = Callee::Indirect);
            }
            Some(sketch)
        })
    }

    /// As `of_former`, but has the function's samples read if the profile has no copy of it so far.
    pub(super) fn recall(&mut self, function: Name) -> Option<Sketch> {
        if !self.sketches.contains_key(&function) {
            self.profile.recall(function);
        }
        self.of_former(function)
    }

    /// The first call or probe at each place of a definition.
    pub(super) fn in_module(&mut self, function: GlobalId) -> Vec<Anchor> {
        let module = self.module;
        let mut calls = BTreeMap::new();
        let Some(body) = module.body(function) else { return Vec::new() };
        let has_probes = self.profile.is_probe_based();
        let is_anchor = |&inst: &InstId| {
            if has_probes { Probe::of(module, body, inst).is_some() } else { may_be_inlined(module, body, inst) }
        };
        for call in body.all_insts().filter(is_anchor) {
            if let Some(Anchor { place, callee }) = self.of_call(function, call) {
                calls.entry(place).or_insert(callee);
            }
        }
        in_order(&calls)
    }

    /// A call in inlined code stands for the outermost call that it was inlined through.
    fn of_call(&mut self, function: GlobalId, call: InstId) -> Option<Anchor> {
        let (module, body) = (self.module, self.module.body(function)?);
        let mut location = body[call].location?;
        if module.location(location).inlined_at.is_none() && !may_be_inlined(module, body, call) {
            let place = Place { discriminator: 0, ..Probe::of(module, body, call)?.place };
            return Some(Anchor { place, callee: Callee::Nothing });
        }
        let mut symbol = module.called_function(body, call).map(|callee| callee_symbol(module.name(callee)));
        while let Some(outer) = module.location(location).inlined_at {
            let text = module.subprogram(module.location(location).scope)?.symbol_name();
            (location, symbol) = (outer, Some(Symbol { text, policy: SuffixPolicy::None }));
        }
        let place = self.places.of_call(module, self.profile, location)?;
        Some(Anchor { place, callee: symbol.map_or(Callee::Indirect, |symbol| Callee::Named(self.name_of(symbol))) })
    }
}
