//! The fate of each sample.

use std::collections::BTreeSet;
use std::path::Path;

use indexmap::IndexSet;
use optsim_ir::{ByteSlice, Module};
use optsim_pipeline::{Error, Options};
use optsim_profile::sample::{Inlinee, Name, Place, ReadOptions, SampleProfile, SamplesId};
use optsim_sample_profile::{Outline, Survey};
use rustc_hash::{FxHashMap, FxHashSet};

use super::shift::{CALL_EVIDENCE, LINE_EVIDENCE, Shift};
use super::{Cause, FIRST_NEGATIVE_OFFSET, Fate, Tally, defines_main, short_name};
use crate::Lab;

/// How much of its name a renamed function is expected to keep.
const LEAST_LIKENESS: f64 = 0.5;

/// A whole profile, and what a module offers it.
pub(crate) struct Surveyed {
    pub(crate) profile: SampleProfile,
    pub(crate) survey: Survey,
}

impl Lab<'_> {
    pub(crate) fn survey(&self, module: &Module, path: &Path, options: &Options) -> Result<Surveyed, Error> {
        let whole = ReadOptions { flow_sensitive: options.sample.profile_is_flow_sensitive, ..ReadOptions::default() };
        let profile = self.profiles.load(path, whole, |bytes| SampleProfile::read(bytes, &whole))?;
        let mut profile = SampleProfile::clone(&profile);
        Ok(Surveyed { survey: Survey::new(module, &mut profile, &options.discriminators), profile })
    }
}

/// A place of the profile, with what was called there if that is known.
type Record = (Place, Option<Name>);

struct Examiner<'a> {
    module: &'a Module,
    profile: &'a SampleProfile,
    survey: &'a Survey,
    shifts: FxHashMap<Name, Shift>,
    /// The functions that the profile lacks, by what it has where they are called.
    successors: FxHashMap<Name, Name>,
    /// The definitions that the profile lacks, with their short names. Copies of library code are left out.
    unprofiled: Vec<(Name, String)>,
    /// The functions that may be in other files. `None` is any.
    outside: Option<FxHashSet<Name>>,
    has_discriminators: bool,
}

pub(super) fn examine(module: &Module, Surveyed { profile, survey }: &Surveyed) -> Tally {
    let examiner = Examiner::new(module, profile, survey);
    let mut tally = Tally { probe_based: profile.is_probe_based(), ..Tally::default() };
    let mut pending = Vec::from_iter(profile.roots().map(|root| examiner.start(root)));
    pending.reverse();
    while let Some(Pending { id, settled, is_unknown }) = pending.pop() {
        let samples = &profile[id];
        let settled = settled.or_else(|| examiner.fate_of_copy(id));
        for line in samples.lines() {
            let fate = settled.clone().unwrap_or_else(|| examiner.fate(samples.function, (line.place, None)));
            tally.add(fate, line.count);
            tally.unknown = tally.unknown.saturating_add(if is_unknown { line.count } else { 0 });
        }
        for &Inlinee { place, callee, samples: id } in samples.inlinees() {
            pending.push(
                match settled.clone().unwrap_or_else(|| examiner.fate(samples.function, (place, Some(callee)))) {
                    Fate::Applied => Pending { id, settled: None, is_unknown },
                    // A context whose call is gone is merged into its function's own samples.
                    _ if profile.is_context_sensitive() => examiner.start(id),
                    fate => Pending { id, settled: Some(fate), is_unknown },
                },
            );
        }
    }
    tally
}

/// A node of the profile that is yet to be examined.
struct Pending {
    id: SamplesId,
    /// A fate that is settled at a call holds for all that was inlined there.
    settled: Option<Fate>,
    /// Whether it belongs to a function that the module knows nothing of.
    is_unknown: bool,
}

impl<'a> Examiner<'a> {
    fn new(module: &'a Module, profile: &'a SampleProfile, survey: &'a Survey) -> Self {
        let mut records = FxHashMap::<Name, IndexSet<Record>>::default();
        for (_, samples) in profile.all_samples() {
            let own = records.entry(samples.function).or_default();
            own.extend(samples.lines().iter().map(|line| (line.place, None)));
            own.extend(samples.targets().iter().map(|target| (target.place, Some(target.callee))));
            own.extend(samples.inlinees().iter().map(|inlinee| (inlinee.place, Some(inlinee.callee))));
        }
        let is_defined = |name: &Name| survey.functions.get(name).is_some_and(|it| module.body(it.function).is_some());
        let is_new = |name: &Name| is_defined(name) && !survey.functions[name].is_mentioned;

        let (mut shifts, mut successors) = (FxHashMap::default(), FxHashMap::default());
        for name in profile.names().iter() {
            let Some((outline, records)) = survey.outlines.get(&name).zip(records.get(&name)) else { continue };
            if !profile.is_probe_based() {
                shifts.extend(find_shift(outline, records).map(|shift| (name, shift)));
            }
            for &(place, callee) in records {
                if let Some(old) = callee.filter(|callee| !survey.functions.contains_key(callee))
                    && let Some(new) = callees_at(outline, place).iter().flatten().find(|callee| is_new(callee))
                {
                    successors.entry(old).or_insert(*new);
                }
            }
        }

        let unprofiled = profile.names().iter().filter(is_new).filter_map(|name| {
            let function = survey.functions[&name].function;
            let linkage = module.global(function).linkage;
            let is_own = linkage.is_local() || !linkage.is_discardable_if_unused();
            is_own.then(|| (name, short_name(&module.name(function).to_string())))
        });
        let outside = defines_main(module).then(|| {
            let mut reached =
                IndexSet::<Name>::from_iter(survey.functions.keys().copied().filter(|it| !is_defined(it)));
            let mut next = 0;
            while let Some(&name) = reached.get_index(next) {
                let callees = records.get(&name).into_iter().flatten().filter_map(|(_, callee)| *callee);
                reached.extend(callees.filter(|callee| !is_defined(callee)));
                next += 1;
            }
            reached.into_iter().collect()
        });
        Self {
            module,
            profile,
            survey,
            shifts,
            successors,
            unprofiled: unprofiled.collect(),
            outside,
            has_discriminators: survey
                .outlines
                .values()
                .flat_map(|it| it.places.keys())
                .any(|it| it.discriminator != 0),
        }
    }

    /// Starts on samples that go to a function's own body.
    fn start(&self, id: SamplesId) -> Pending {
        let is_unknown = !self.survey.functions.contains_key(&self.profile[id].function);
        Pending { id, settled: self.fate_of_root(id), is_unknown }
    }

    /// The fate of all of a function's own samples, unless that depends on their places.
    fn fate_of_root(&self, root: SamplesId) -> Option<Fate> {
        let name = self.profile[root].function;
        let Some(candidate) = self.survey.functions.get(&name) else { return Some(self.fate_of_unknown(root)) };
        if self.module.body(candidate.function).is_none() {
            Some(Fate::Elsewhere)
        } else if self.module.global(candidate.function).subprogram().is_none() && !self.profile.is_probe_based() {
            Some(self.lost(name, Cause::NoDebugInfo))
        } else {
            (!candidate.opts_in).then(|| self.lost(name, Cause::NoAttribute))
        }
    }

    fn fate_of_unknown(&self, root: SamplesId) -> Fate {
        let name = self.profile[root].function;
        let is_outside = self.outside.as_ref().map(|outside| outside.contains(&name));
        let lookalike = || self.lookalike(root).filter(|_| is_outside != Some(true));
        match self.successors.get(&name).copied().or_else(lookalike) {
            Some(new) => self.lost(name, Cause::RenamedFunction { likely_name: self.symbol(new) }),
            None if is_outside == Some(false) => self.lost(name, Cause::MissingFunction),
            None => Fate::Elsewhere,
        }
    }

    /// A function that the profile lacks, with code on the lines of `root` and the name that is most like its own.
    fn lookalike(&self, root: SamplesId) -> Option<Name> {
        let samples = &self.profile[root];
        let own = short_name(&self.symbol(samples.function));
        let has_same_lines = |name: &Name| {
            let offsets = samples.lines().iter().map(|line| line.place.line_offset);
            let mut offsets = offsets.filter(|&offset| offset < FIRST_NEGATIVE_OFFSET);
            self.survey.outlines.get(name).is_some_and(|it| offsets.all(|offset| evidence(it, offset, None) > 0))
        };
        let alike = self.unprofiled.iter().filter(|(name, _)| has_same_lines(name));
        let scored = alike.map(|(name, short)| (strsim::normalized_levenshtein(&own, short), *name));
        scored.filter(|(score, _)| *score >= LEAST_LIKENESS).max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, name)| name)
    }

    /// The fate of all the samples of one copy of a function, unless that depends on their places.
    fn fate_of_copy(&self, id: SamplesId) -> Option<Fate> {
        let name = self.profile[id].function;
        if self.survey.outlines.contains_key(&name) {
            return self.survey.is_reshaped(self.profile, id).then(|| self.lost(name, Cause::ChecksumMismatch));
        }
        let is_defined = self.survey.functions.get(&name).is_some_and(|it| self.module.body(it.function).is_some());
        let cause = if self.profile.is_probe_based() { Cause::NoProbes } else { Cause::NoDebugInfo };
        Some(if is_defined { self.lost(name, cause) } else { Fate::Elsewhere })
    }

    fn fate(&self, function: Name, (place, callee): Record) -> Fate {
        let outline = &self.survey.outlines[&function];
        let has_probes = self.profile.is_probe_based();
        let has_line = place.line_offset < FIRST_NEGATIVE_OFFSET;
        let shift = self.shifts.get(&function).filter(|shift| has_line && shift.moved(place.line_offset).is_some());
        let cause = match (shift, callee.zip(callees_at(outline, place).iter().flatten().next())) {
            (Some(shift), _) => {
                let first_line = outline
                    .subprogram
                    .and_then(|id| self.module.subprogram(id))
                    .map_or(0, |subprogram| subprogram.line);
                Cause::ShiftedLines { shift: shift.by, from_line: shift.first_line(first_line) }
            }
            _ if matches(outline, (place, callee)) => {
                let is_counted = callee.is_some() || outline.places[&place].takes_samples;
                return if is_counted { Fate::Applied } else { Fate::Unusable };
            }
            _ if !has_line => return Fate::Unusable,
            _ if !has_probes && evidence(outline, place.line_offset, callee) > 0 => {
                if self.has_discriminators {
                    Cause::OtherDiscriminators
                } else {
                    Cause::NoDiscriminators
                }
            }
            (_, Some((profiled, &called))) if self.successors.get(&profiled) == Some(&called) => {
                return self.lost(profiled, Cause::RenamedFunction { likely_name: self.symbol(called) });
            }
            (_, Some((profiled, &called))) => {
                Cause::OtherCallee { profiled: self.symbol(profiled), called: self.symbol(called) }
            }
            // The probe of a call is part of its location.
            _ if outline.subprogram.is_none() => Cause::NoDebugInfo,
            // The checksum vouches that the probe was there.
            _ if has_probes => return Fate::Unusable,
            _ => Cause::NoCode,
        };
        self.lost(function, cause)
    }

    fn lost(&self, function: Name, cause: Cause) -> Fate {
        Fate::Lost { symbol: self.symbol(function), cause }
    }

    /// A profile may have only the hashes of names.
    fn symbol(&self, name: Name) -> String {
        let own = || Some(&**self.module.name(self.survey.functions.get(&name)?.function));
        let text = self.profile.names().text(name).or_else(own);
        text.map_or_else(|| self.profile.names().guid(name).to_string(), |text| text.to_str_lossy().into_owned())
    }
}

fn callees_at(outline: &Outline, place: Place) -> &[Option<Name>] {
    outline.places.get(&place).map_or(&[], |code| &code.callees)
}

pub(super) fn matches(outline: &Outline, (place, callee): Record) -> bool {
    match callee {
        Some(_) => callees_at(outline, place).iter().any(|called| called.is_none() || *called == callee),
        None => outline.places.contains_key(&place),
    }
}

/// How well a record would match on a line, whatever its discriminator.
fn evidence(outline: &Outline, line_offset: u32, callee: Option<Name>) -> i32 {
    let line = Place { line_offset, discriminator: 0 }..=Place { line_offset, discriminator: u32::MAX };
    let scores = outline.places.range(line).map(|(&place, code)| match callee {
        Some(_) if code.callees.contains(&callee) => CALL_EVIDENCE,
        _ if matches(outline, (place, callee)) => LINE_EVIDENCE,
        _ => 0,
    });
    scores.max().unwrap_or(0)
}

fn find_shift(outline: &Outline, records: &IndexSet<Record>) -> Option<Shift> {
    let by_line = records.iter().map(|(place, callee)| (place.line_offset, callee.map(|callee| callee.as_u32())));
    let by_line: BTreeSet<_> = by_line.filter(|(offset, _)| *offset < FIRST_NEGATIVE_OFFSET).collect();
    let (offsets, callees): (Vec<_>, Vec<_>) = by_line.into_iter().unzip();
    Shift::find(&offsets, |index, offset| evidence(outline, offset, callees[index].map(Name::from_u32)))
}
