//! The program's text, line by line with its samples and its calls.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use indexmap::IndexMap;
use optsim_ir::{Key, MdId, Module};
use rustc_hash::FxHashMap;
use serde::Serialize;

use crate::Place;
use crate::doctor::Surveyed;
use crate::why::Explanation;

/// Gives the text of a source file, if it is at hand.
pub type ReadSource = dyn Fn(&Path) -> Option<String>;

/// One line of a function.
#[derive(Clone, Debug, Serialize)]
pub struct SourceLine {
    /// Which it is.
    #[serde(flatten)]
    pub place: Place,
    /// Its text.
    pub text: String,
    /// Its samples over all copies of its function, if the profile has any record of it.
    pub samples: Option<u64>,
    /// The calls that are written on it, as indices of the report's sites.
    pub sites: Vec<usize>,
}

pub(super) fn list(
    module: &Module,
    sites: &[Explanation],
    surveyed: Option<&Surveyed>,
    read: &ReadSource,
) -> Vec<SourceLine> {
    let mut samples = surveyed.map(|surveyed| samples_by_line(module, surveyed)).unwrap_or_default();
    let mut calls = FxHashMap::<Place, Vec<usize>>::default();
    for (index, explanation) in sites.iter().enumerate() {
        let line = explanation.site.location.clone().map(|place| Place { column: 0, ..place });
        line.into_iter().for_each(|line| calls.entry(line).or_default().push(index));
    }
    let mut listed = Vec::new();
    for ((file, path), spans) in spans_by_file(module) {
        let Some(text) = read(&path) else { continue };
        let (mut spans, mut last) = (spans.into_iter().peekable(), 0);
        for (line, text) in (1..).zip(text.trim_start_matches('\u{FEFF}').lines()) {
            while let Some((_, end)) = spans.next_if(|(start, _)| *start <= line) {
                last = last.max(end);
            }
            if line <= last {
                let place = Place { file: file.clone(), line, column: 0 };
                let (samples, sites) = (samples.remove(&place), calls.remove(&place).unwrap_or_default());
                listed.push(SourceLine { place, text: text.to_owned(), samples, sites });
            }
        }
    }
    listed
}

/// The first and last line of each function, by its file's name and path. Files are in the order of the module.
fn spans_by_file(module: &Module) -> IndexMap<(String, PathBuf), BTreeSet<(u32, u32)>> {
    let mut files = IndexMap::<_, BTreeSet<_>>::new();
    for (function, body) in module.definitions() {
        let Some(subprogram) = module.global(function).subprogram().and_then(|id| module.subprogram(id)) else {
            continue;
        };
        let own = body.all_insts().filter_map(|inst| module.inline_stack(body[inst].location?).last());
        let in_file = own.filter(|location| module.filename(location.scope) == module.filename(subprogram.id));
        let last = in_file.map(|location| location.line).fold(subprogram.line, u32::max);
        if let Some(file) = file_of(module, subprogram.id).filter(|_| subprogram.line != 0) {
            files.entry(file).or_default().insert((subprogram.line, last));
        }
    }
    files
}

fn file_of(module: &Module, subprogram: MdId) -> Option<(String, PathBuf)> {
    let name = module.filename(subprogram)?.to_string();
    let file = module.node(module.node(subprogram)?.reference(Key::File)?)?;
    let path = PathBuf::from(module.md_field_string(file, Key::Directory).to_string()).join(&name);
    Some((name, path))
}

/// Within one copy of a function, a line ran as often as its busiest part.
fn samples_by_line(module: &Module, Surveyed { profile, survey }: &Surveyed) -> FxHashMap<Place, u64> {
    let mut counts = FxHashMap::<Place, u64>::default();
    for (id, samples) in profile.all_samples() {
        let Some(outline) = survey.outlines.get(&samples.function) else { continue };
        let subprogram = outline.subprogram.and_then(|id| module.subprogram(id));
        let Some((subprogram, file)) = subprogram.and_then(|it| Some((it, module.filename(it.id)?))) else { continue };
        // The numbers of another shape would put counts on the wrong lines.
        if survey.is_reshaped(profile, id) {
            continue;
        }
        let own = samples.lines().iter().map(|line| (line.place, line.count));
        let inlined = samples.inlinees().iter().map(|call| (call.place, profile.inlined_entries(id, call.place)));
        let mut busiest = FxHashMap::<u32, u64>::default();
        for (place, count) in own.chain(inlined) {
            let by_offset = (!profile.is_probe_based()).then(|| subprogram.line.saturating_add(place.line_offset));
            let by_probe = outline.places.get(&place).into_iter().flat_map(|code| &code.lines);
            for line in by_probe.copied().chain(by_offset) {
                busiest.entry(line).and_modify(|most| *most = count.max(*most)).or_insert(count);
            }
        }
        for (line, count) in busiest {
            let place = Place { file: file.to_string(), line, column: 0 };
            counts.entry(place).and_modify(|sum| *sum = sum.saturating_add(count)).or_insert(count);
        }
    }
    counts
}
