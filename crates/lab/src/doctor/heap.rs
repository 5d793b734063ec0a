//! The fate of each allocation context: it applies if `memprof-use` matches it, and each frame is still the same call.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use indexmap::{IndexMap, IndexSet};
use optsim_ir::{MdId, Module};
use optsim_memprof::{FramedCall, Hint, framed_calls};
use optsim_pipeline::{Error, HeapProfileFile, Options, Profiles};
use optsim_profile::heap::{Frame, HeapProfile};
use optsim_profile::{Guid, ProfileError};
use optsim_remarks::{RemarkOptions, Remarks};
use rustc_hash::{FxHashMap, FxHashSet};

use super::shift::{CALL_EVIDENCE, LINE_EVIDENCE, Shift};
use super::{Cause, FIRST_NEGATIVE_OFFSET, Fate, Tally};

/// One context of the profile, from its allocation outwards.
struct Context {
    steps: Vec<Step>,
    is_cold: bool,
}

/// A frame, with the function of the frame before it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Step {
    frame: Frame,
    callee: Option<Guid>,
}

/// The calls of one function of the source, by their lines' offsets.
struct Outline {
    scope: MdId,
    lines: BTreeMap<u32, Vec<FramedCall>>,
}

struct Examiner<'a> {
    module: &'a Module,
    outlines: FxHashMap<Guid, Outline>,
    /// The symbols of the module's functions, and whether each is defined.
    functions: FxHashMap<Guid, (String, bool)>,
    /// The steps of each function of the profile.
    profiled: FxHashMap<Guid, BTreeSet<Step>>,
    shifts: FxHashMap<Guid, Shift>,
    /// Whether all the contexts through a frame are cold.
    is_cold: FxHashMap<Frame, bool>,
    has_columns: bool,
}

pub(super) fn examine(module: &Module, path: &Path, profiles: &Profiles, options: &Options) -> Result<Tally, Error> {
    let mut unheard = Remarks::new(RemarkOptions::default());
    let annotated = HeapProfileFile::load(path, profiles)?.annotate(&mut module.clone(), options, &mut unheard)?;
    let matched: FxHashSet<_> = annotated.contexts.iter().flat_map(|it| &it.sizes).map(|it| it.full_id).collect();
    let contexts = contexts(&*profiles.load(path, (), HeapProfile::read)?, options);
    let contexts = contexts.map_err(|source| Error::Profile { path: path.to_owned(), bytes: Vec::new(), source })?;

    let examiner = Examiner::new(module, &contexts);
    let (mut tally, mut known) = (Tally::default(), FxHashMap::default());
    for (id, Context { steps, is_cold }) in &contexts {
        let harm = steps.iter().filter(|_| !is_cold).find_map(|step| examiner.wrongly_cold(step.frame));
        let loss = harm.or_else(|| {
            steps.iter().find_map(|&step| known.entry(step).or_insert_with(|| examiner.loss(step)).clone())
        });
        let is_here = |step: &Step| examiner.outlines.contains_key(&step.frame.function);
        let fate = match loss {
            Some(loss) => loss,
            None if matched.contains(id) => Fate::Applied,
            None if steps.first().is_some_and(is_here) => Fate::Unusable,
            // Its allocation is in another file, and its calls in this one are in place.
            None if steps.iter().any(is_here) => Fate::Applied,
            None => Fate::Elsewhere,
        };
        tally.add(fate, 1);
        let is_known = |step: &Step| is_here(step) || examiner.functions.contains_key(&step.frame.function);
        tally.unknown += u64::from(!steps.iter().all(is_known));
    }
    Ok(tally)
}

/// Each context once, by its full id.
fn contexts(profile: &HeapProfile, options: &Options) -> Result<IndexMap<u64, Context>, ProfileError> {
    let mut contexts = IndexMap::new();
    for function in BTreeSet::from_iter(profile.functions()) {
        for allocation in profile.record(function)?.into_iter().flat_map(|record| record.allocations) {
            contexts.entry(allocation.stack.full_id()).or_insert_with(|| {
                let frames = allocation.stack.frames();
                let steps =
                    frames.scan(None, |callee, &frame| Some(Step { frame, callee: callee.replace(frame.function) }));
                Context {
                    steps: steps.collect(),
                    is_cold: options.heap_matching.classify(allocation.usage) == Hint::Cold,
                }
            });
        }
    }
    Ok(contexts)
}

impl<'a> Examiner<'a> {
    fn new(module: &'a Module, contexts: &IndexMap<u64, Context>) -> Self {
        let calls = framed_calls(module);
        let mut outlines = FxHashMap::<Guid, Outline>::default();
        for &call in &calls {
            let outline = outlines.entry(call.frame.function);
            let outline = outline.or_insert(Outline { scope: call.scope, lines: BTreeMap::new() });
            outline.lines.entry(call.frame.line_offset).or_default().push(call);
        }
        let (mut profiled, mut is_cold) = (FxHashMap::<_, BTreeSet<_>>::default(), FxHashMap::default());
        for context in contexts.values() {
            for &step in context.steps.iter().filter(|step| step.frame.line_offset < FIRST_NEGATIVE_OFFSET) {
                profiled.entry(step.frame.function).or_default().insert(step);
                *is_cold.entry(step.frame).or_insert(true) &= context.is_cold;
            }
        }
        let shifts =
            profiled.iter().filter_map(|(function, steps)| Some((*function, outlines.get(function)?.shift(steps)?)));
        let functions = module.functions().map(|function| {
            let symbol = module.name(function);
            (Guid::of(symbol), (symbol.to_string(), module.body(function).is_some()))
        });
        let has_columns = calls.iter().any(|call| call.frame.column != 0);
        Self {
            module,
            shifts: shifts.collect(),
            functions: functions.collect(),
            outlines,
            profiled,
            is_cold,
            has_columns,
        }
    }

    /// The loss, if the call that was at `frame` has moved to where the profile has only cold contexts.
    fn wrongly_cold(&self, frame: Frame) -> Option<Fate> {
        let shift = self.shifts.get(&frame.function)?;
        let line_offset = shift.moved(frame.line_offset)?;
        let line = self.first_line(frame.function).saturating_add(line_offset);
        let is_cold = self.is_cold.get(&Frame { line_offset, ..frame })?;
        is_cold.then(|| self.lost(frame.function, Cause::WronglyCold { shift: shift.by, line }))
    }

    fn loss(&self, Step { frame, callee }: Step) -> Option<Fate> {
        let Frame { function, line_offset, .. } = frame;
        let Some(outline) = self.outlines.get(&function) else {
            return self.is_defined(function).then(|| self.lost(function, Cause::NoDebugInfo));
        };
        if line_offset >= FIRST_NEGATIVE_OFFSET {
            return None;
        }
        let called: Vec<_> = outline.calls_at(frame).map(|call| call.callee).collect();
        let cause = match self.shifts.get(&function).filter(|shift| shift.moved(line_offset).is_some()) {
            Some(shift) => {
                Cause::ShiftedLines { shift: shift.by, from_line: shift.first_line(self.first_line(function)) }
            }
            None if called.is_empty() && !self.has_columns && frame.column != 0 => Cause::NoColumns,
            None if called.is_empty() && outline.lines.contains_key(&line_offset) => Cause::OtherColumn,
            None if called.is_empty() => Cause::NoCode,
            None => {
                let profiled = callee.filter(|&callee| !self.may_lead_to(&called, callee))?;
                let called = called[0]?;
                let is_gone = !self.functions.contains_key(&profiled) && !self.outlines.contains_key(&profiled);
                if is_gone && !self.profiled.contains_key(&called) {
                    return Some(self.lost(profiled, Cause::RenamedFunction { likely_name: self.symbol(called) }));
                }
                Cause::OtherCallee { profiled: self.symbol(profiled), called: self.symbol(called) }
            }
        };
        Some(self.lost(function, cause))
    }

    /// Whether a call of one of `called` can have `target` as its next frame. Tail calls leave no frame between.
    fn may_lead_to(&self, called: &[Option<Guid>], target: Guid) -> bool {
        if called.iter().any(|callee| callee.is_none_or(|callee| callee == target || !self.is_known_inside(callee))) {
            return true;
        }
        let (mut reached, mut next) = (IndexSet::<Guid>::from_iter(called.iter().flatten().copied()), 0);
        while let Some(function) = reached.get_index(next).filter(|_| !reached.contains(&target)) {
            let calls = self.outlines.get(function).into_iter().flat_map(|outline| outline.lines.values().flatten());
            if calls.clone().any(|call| call.callee.is_none()) {
                return true;
            }
            reached.extend(calls.filter_map(|call| call.callee));
            next += 1;
        }
        reached.contains(&target)
    }

    fn is_defined(&self, function: Guid) -> bool {
        self.functions.get(&function).is_some_and(|(_, is_defined)| *is_defined)
    }

    fn is_known_inside(&self, function: Guid) -> bool {
        self.is_defined(function) || self.outlines.contains_key(&function)
    }

    fn first_line(&self, function: Guid) -> u32 {
        self.module.subprogram(self.outlines[&function].scope).map_or(0, |subprogram| subprogram.line)
    }

    fn lost(&self, function: Guid, cause: Cause) -> Fate {
        Fate::Lost { symbol: self.symbol(function), cause }
    }

    /// A heap profile has only the hashes of names.
    fn symbol(&self, function: Guid) -> String {
        let inlined = || Some(self.module.subprogram(self.outlines.get(&function)?.scope)?.symbol_name().to_string());
        let own = self.functions.get(&function).map(|(symbol, _)| symbol.clone());
        own.or_else(inlined).unwrap_or_else(|| format!("the function with GUID {function}"))
    }
}

impl Outline {
    /// A frame without a column matches any.
    fn calls_at(&self, frame: Frame) -> impl Iterator<Item = &FramedCall> {
        let line = self.lines.get(&frame.line_offset).into_iter().flatten();
        line.filter(move |call| frame.column == 0 || call.frame.column == frame.column)
    }

    fn shift(&self, steps: &BTreeSet<Step>) -> Option<Shift> {
        let steps = Vec::from_iter(steps);
        Shift::find(&Vec::from_iter(steps.iter().map(|step| step.frame.line_offset)), |index, line_offset| {
            let &Step { frame, callee } = steps[index];
            let is_same = |call: &FramedCall| callee.map_or(frame.column != 0, |callee| call.callee == Some(callee));
            let calls = self.calls_at(Frame { line_offset, ..frame });
            calls.map(|call| if is_same(call) { CALL_EVIDENCE } else { LINE_EVIDENCE }).max().unwrap_or(0)
        })
    }
}
