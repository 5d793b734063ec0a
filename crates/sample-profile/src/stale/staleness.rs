//! Counting the calls of a profile that are no longer where it has them, and those that were found again.

use optsim_ir::{GlobalId, Linkage, MdValue, Module};
use optsim_profile::sample::{Moves, Name, Place, SampleProfile, SamplesId};
use rustc_hash::{FxHashMap, FxHashSet};

use super::anchors::Anchor;
use super::renames::Renamed;
use crate::matching::identities::Identities;
use crate::probes::Descriptors;

/// How far a profile is from a module. Only functions that the module emits, and their own samples, are counted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Staleness {
    /// The functions that have samples.
    pub functions: u64,
    /// The calls that the profile has in them.
    pub calls: u64,
    /// All their samples.
    pub samples: u64,
    /// The calls that were out of place, and were found.
    pub recovered: Stray,
    /// The calls that were not found.
    pub lost: Stray,
    /// The functions that were found under a new name.
    pub renamed: Stray,
    /// The functions whose checksums have changed, if the profile is probe-based.
    pub reshaped: Option<Stray>,
}

/// Some calls or functions that are not as the profile has them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Stray {
    /// How many there are.
    pub count: u64,
    /// Their samples, with those of all that was inlined there.
    pub samples: u64,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Fate {
    InPlace,
    Recovered,
    Lost,
}

/// What became of each call that the profile has in one function.
pub(super) struct Fates(FxHashMap<Place, Fate>);

impl Fates {
    pub(super) fn new(present: &[Anchor], recorded: &[Anchor], moves: &Moves) -> Self {
        let mut fates: FxHashMap<_, _> = recorded.iter().map(|call| (call.place, Fate::Lost)).collect();
        let is_among = |calls: &[Anchor], place, callee| {
            calls.binary_search_by_key(&place, |call| call.place).is_ok_and(|index| calls[index].callee == callee)
        };
        for &Anchor { place, callee } in present {
            let place = moves.get(&place).copied().unwrap_or(place);
            if is_among(recorded, place, callee) {
                fates.insert(place, if is_among(present, place, callee) { Fate::InPlace } else { Fate::Recovered });
            }
        }
        Self(fates)
    }
}

impl Staleness {
    pub(super) fn new(
        module: &Module,
        profile: &SampleProfile,
        identities: &Identities,
        fates: &FxHashMap<Name, Fates>,
        renamed: &Renamed,
    ) -> Self {
        let is_emitted = |function: GlobalId| module.global(function).linkage != Linkage::AvailableExternally;
        let descriptors = &Descriptors::of(module);
        let former_names = renamed.values().copied().collect();
        let mut staleness = Self { reshaped: profile.is_probe_based().then(Stray::default), ..Self::default() };
        staleness.renamed.count = renamed.keys().filter(|&&function| is_emitted(function)).count() as u64;
        // LLVM counts no context as a function's own samples.
        let emitted = identities.all().filter(|&(function, _)| is_emitted(function) && !profile.is_context_sensitive());
        for root in emitted.filter_map(|(_, identity)| profile.own_samples(identity.name)) {
            staleness.functions += 1;
            staleness.samples = staleness.samples.saturating_add(profile[root].total);
            for &fate in fates.get(&profile[root].function).into_iter().flat_map(|fates| fates.0.values()) {
                staleness.calls += 1;
                staleness.add(fate, Stray { count: 1, samples: 0 });
            }
            staleness.reshaped = staleness.reshaped.map(|so_far| so_far.plus(reshaped(profile, root, descriptors)));
            staleness.add_samples_of_calls(profile, root, fates);
            staleness.add_samples_of_renamed(profile, root, &former_names);
        }
        staleness
    }

    /// Adds what a context-sensitive profile has. A context stands alone: it keeps its samples if its call is lost.
    pub(super) fn add_contexts(&mut self, profile: &SampleProfile, fates: &FxHashMap<Name, Fates>) {
        if !profile.is_context_sensitive() {
            return;
        }
        // As in LLVM, a renamed function is recognised, and its contexts are still not found.
        self.renamed = Stray::default();
        fates
            .values()
            .flat_map(|fates| fates.0.values())
            .for_each(|&fate| self.add(fate, Stray { count: 1, samples: 0 }));
        for (_, samples) in profile.all_samples() {
            let Some(Fates(fates)) = fates.get(&samples.function) else { continue };
            for (line, &fate) in samples.lines().iter().filter_map(|line| Some((line, fates.get(&line.place)?))) {
                self.add(fate, Stray { count: 0, samples: line.count });
            }
        }
    }

    /// The calls that were out of place, whether or not they were found.
    pub fn misplaced(&self) -> Stray {
        self.recovered.plus(self.lost)
    }

    fn add(&mut self, fate: Fate, more: Stray) {
        match fate {
            Fate::InPlace => {}
            Fate::Recovered => self.recovered = self.recovered.plus(more),
            Fate::Lost => self.lost = self.lost.plus(more),
        }
    }

    /// As in LLVM, what lies within a recovered call counts again if it is misplaced itself.
    fn add_samples_of_calls(&mut self, profile: &SampleProfile, root: SamplesId, fates: &FxHashMap<Name, Fates>) {
        let mut pending = vec![root];
        while let Some(id) = pending.pop() {
            let Some(Fates(fates)) = fates.get(&profile[id].function).filter(|it| !it.0.is_empty()) else { continue };
            let fate_at = |place| fates.get(&place).copied().unwrap_or(Fate::InPlace);
            for line in profile[id].lines() {
                self.add(fate_at(line.place), Stray { count: 0, samples: line.count });
            }
            for inlinee in profile[id].inlinees() {
                let fate = fate_at(inlinee.place);
                self.add(fate, Stray { count: 0, samples: profile[inlinee.samples].total });
                pending.extend((fate != Fate::Lost).then_some(inlinee.samples));
            }
        }
    }

    fn add_samples_of_renamed(&mut self, profile: &SampleProfile, root: SamplesId, former_names: &FxHashSet<Name>) {
        let mut pending = vec![root];
        while let Some(id) = pending.pop() {
            if former_names.contains(&profile[id].function) {
                self.renamed.samples = self.renamed.samples.saturating_add(profile[id].total);
            } else {
                pending.extend(profile[id].inlinees().iter().map(|inlinee| inlinee.samples));
            }
        }
    }

    /// Adds the figures to `!llvm.stats`, under LLVM's names.
    pub(super) fn persist(self, module: &mut Module, with_renamed: bool) {
        let Self { functions, calls, samples, recovered, lost, renamed, reshaped } = self;
        let of_checksums = reshaped.into_iter().flat_map(|reshaped| {
            [
                ("NumStaleProfileFunc", reshaped.count),
                ("TotalProfiledFunc", functions),
                ("MismatchedFunctionSamples", reshaped.samples),
                ("TotalFunctionSamples", samples),
            ]
        });
        let of_names = [
            ("NumCallGraphRecoveredProfiledFunc", renamed.count),
            ("NumCallGraphRecoveredFuncSamples", renamed.samples),
        ];
        let of_calls = [
            ("NumMismatchedCallsites", lost.count),
            ("NumRecoveredCallsites", recovered.count),
            ("TotalProfiledCallsites", calls),
            ("MismatchedCallsiteSamples", lost.samples),
            ("RecoveredCallsiteSamples", recovered.samples),
        ];
        let figures = of_checksums.chain(of_names.into_iter().filter(|_| with_renamed)).chain(of_calls);
        let fields =
            figures.flat_map(|(name, figure)| [module.new_md_string(name), MdValue::Const(module.i64(figure))]);
        let (node, list) = (module.tuple(Vec::from_iter(fields)), module.symbol("llvm.stats"));
        module.named_metadata.entry(list).or_default().push(node);
    }

    /// The report, in opt's words.
    pub(super) fn to_text(self, with_renamed: bool) -> String {
        let Self { functions, calls, samples, recovered, renamed, .. } = self;
        let misplaced = self.misplaced();
        let line = |part: Stray, whole: Stray, counted: &str, outcome: &str| {
            let counts = format!("({}/{}) of {counted}", part.count, whole.count);
            format!("{counts} and ({}/{}) of samples are {outcome}.\n", part.samples, whole.samples)
        };
        let all = |count| Stray { count, samples };
        let lines = [
            line(renamed, all(functions), "functions' profile are matched", "reused by call graph matching"),
            line(
                misplaced,
                all(calls),
                "callsites' profile are invalid",
                "discarded due to callsite location mismatch",
            ),
            line(recovered, misplaced, "callsites", "recovered by stale profile matching"),
        ];
        let reshaped = self.reshaped.map(|reshaped| {
            line(reshaped, all(functions), "functions' profile are invalid", "discarded due to function hash mismatch")
        });
        reshaped.unwrap_or_default() + &lines[usize::from(!with_renamed)..].concat()
    }
}

/// The outermost copies in a tree whose checksums have changed. Only its root counts as a function.
fn reshaped(profile: &SampleProfile, root: SamplesId, descriptors: &Descriptors) -> Stray {
    let (mut found, mut pending) = (Stray::default(), vec![root]);
    while let Some(id) = pending.pop() {
        let samples = &profile[id];
        match descriptors.checksum(profile.names().guid(samples.function)) {
            Some(checksum) if checksum == samples.checksum => {
                pending.extend(samples.inlinees().iter().map(|it| it.samples))
            }
            Some(_) => found = found.plus(Stray { count: u64::from(id == root), samples: samples.total }),
            None => {}
        }
    }
    found
}

impl Stray {
    fn plus(self, other: Self) -> Self {
        Self { count: self.count + other.count, samples: self.samples.saturating_add(other.samples) }
    }
}
