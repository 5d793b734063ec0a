//! Runs of one module, one after another, that share whatever their options leave the same.
//!
//! Where the pipeline ends with LLVM's own bottom-up inliner and only thresholds change, the passes before it run once,
//! and the inliner keeps a memory. Any other run starts afresh.

use std::cmp::Reverse;
use std::hash::BuildHasher;
use std::sync::Arc;

use optsim_analysis::{EntryCount, Hotness};
use optsim_decisions::DecisionLog;
use optsim_inline_cost::CostOptions;
use optsim_ir::{AttrList, Body, GlobalId, Module, SecondaryMap};
use optsim_remarks::Remarks;
use rustc_hash::FxBuildHasher;

use crate::cgscc::Kept;
use crate::pipeline::blame_pass;
use crate::run::Run;
use crate::{Error, Options, Pipeline, cgscc};

/// A memory only grows, so it is begun anew after this many runs.
const MOST_RUNS: usize = 256;

/// Runs pipelines over one module, for the shape of the code that they leave. The results lack debug information.
pub struct Series<'a> {
    input: &'a Module,
    /// As the last run left it.
    module: Module,
    shared: Option<Shared>,
    /// The defined functions, as the last run left them.
    previous: SecondaryMap<GlobalId, Option<State>>,
}

/// What is kept for as long as only the inliner's thresholds change.
struct Shared {
    key: Key,
    /// The module before the inliner, and what the passes up to there have learned.
    start: Module,
    hotness: Option<Hotness>,
    decisions: DecisionLog,
    kept: Kept,
    runs: usize,
}

/// The options, less the thresholds that only the inliner reads.
#[derive(Debug, PartialEq)]
struct Key {
    options: Options,
    loader_costs: Option<CostOptions>,
}

impl Key {
    fn of(options: &Options) -> Self {
        let loader_costs = options.sample.file.as_ref().map(|_| options.sample_inlining.costs_read(&options.cost));
        Self { options: Options { cost: options.cost.without_thresholds(), ..options.clone() }, loader_costs }
    }
}

/// All of a function that the inliner changes, and that bears on its size or its calls.
#[derive(Clone)]
struct State {
    body: Arc<Body>,
    attrs: AttrList,
    entries: Option<u64>,
}

/// What one run of a [`Series`] has left.
pub struct Finished<'a> {
    /// The module.
    pub module: &'a Module,
    /// How many calls were inlined.
    pub inlined: usize,
    /// The defined functions that may not be as the run before left them.
    pub changed: Vec<GlobalId>,
}

impl<'a> Series<'a> {
    /// No run yet.
    pub fn new(input: &'a Module) -> Self {
        Self { input, module: input.clone(), shared: None, previous: SecondaryMap::new() }
    }

    /// Runs share most when they come in this order: those that can share anything together, with falling thresholds.
    pub fn rank(options: &Options) -> impl Ord + use<> {
        (FxBuildHasher.hash_one(format!("{:?}", Key::of(options))), Reverse(options.cost.thresholds()))
    }

    /// Runs `pipeline` on the input. After an error the series is of no use.
    pub fn run(&mut self, pipeline: &Pipeline, remarks: &mut Remarks) -> Result<Finished<'_>, Error> {
        let options = pipeline.options;
        let Some((earlier, inliner)) = pipeline.ending_with_inliner() else {
            (self.module, self.shared) = (self.input.clone(), None);
            self.previous.clear();
            let inlined = pipeline.run(&mut self.module, remarks, DecisionLog::counting(), None)?.inlined();
            return Ok(Finished { changed: self.changed(), module: &self.module, inlined });
        };

        let (key, mut run) = (Key::of(options), Run::new(options, remarks, DecisionLog::counting(), None));
        pipeline.warn_of_unread_flags(&mut run);
        let shared = match self.shared.take().filter(|shared| shared.key == key && shared.runs < MOST_RUNS) {
            Some(shared) => {
                self.module.rewind(&shared.start);
                (run.hotness, run.decisions) = (shared.hotness.clone(), shared.decisions.clone());
                self.shared.insert(shared)
            }
            None => {
                let mut start = self.input.clone();
                pipeline.run_stages(earlier, &mut start, &mut run)?;
                // No decision depends on it, and copying it is much of what inlining costs.
                start.drop_debug_info();
                self.module = start.clone();
                self.previous.clear();
                let (hotness, decisions, kept) = (run.hotness.clone(), run.decisions.clone(), Kept::of(&start));
                self.shared.insert(Shared { key, start, hotness, decisions, kept, runs: 0 })
            }
        };
        shared.runs += 1;
        cgscc::run(inliner, &mut self.module, &mut run, Some(&mut shared.kept))?;
        run.warn_of_unloaded_summary(&self.module);

        let changed = self.changed();
        if !options.pipeline.disable_verify {
            optsim_ir::verify_functions(&self.module, &changed).map_err(blame_pass)?;
        }
        Ok(Finished { module: &self.module, inlined: run.decisions.inlined(), changed })
    }

    fn changed(&mut self) -> Vec<GlobalId> {
        let Self { module, previous, .. } = self;
        let has_changed = |&function: &GlobalId| {
            let (now, entries) = (module.function(function), EntryCount::of(module, function));
            let Some(body) = &now.body else { return false };
            let is_same =
                |was: &State| Arc::ptr_eq(&was.body, body) && (was.attrs, was.entries) == (now.attrs, entries);
            let has_changed = !previous[function].as_ref().is_some_and(is_same);
            if has_changed {
                previous[function] = Some(State { body: Arc::clone(body), attrs: now.attrs, entries });
            }
            has_changed
        };
        module.functions().filter(has_changed).collect()
    }
}
