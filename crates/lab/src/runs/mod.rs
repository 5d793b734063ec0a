//! Running the passes, for any question.
//!
//! [`trace`] watches one run, and gives each [`site`] with its [`ruling`]. [`grounds`] words the sample loader's rules.
//! [`raw`] tells IR on which a run would say little of a real build.

mod grounds;
pub(crate) mod raw;
pub(crate) mod ruling;
pub(crate) mod site;
pub(crate) mod trace;

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError};

use indexmap::IndexSet;
use optsim_decisions::{DecisionLog, Observer};
use optsim_inline::Heuristic;
use optsim_ir::{Module, parallel_map};
use optsim_pipeline::{Error, Options, Pipeline, Profiles};
use optsim_remarks::{Remark, Remarks};

/// Is told how many runs are done, and how many are known to be needed.
pub type Progress = dyn Fn(usize, usize) + Send + Sync;

/// An answer, with what the runs behind it warned of.
#[derive(Clone, Debug)]
pub struct Answer<T> {
    /// The answer.
    pub report: T,
    /// Each warning once, sorted.
    pub warnings: Vec<String>,
}

/// What the runs of one question share.
pub struct Lab<'a> {
    pub(crate) profiles: &'a Profiles,
    heuristic: Option<&'a Arc<dyn Heuristic>>,
    progress: Option<&'a Progress>,
    done: AtomicUsize,
    planned: AtomicUsize,
    warnings: Mutex<IndexSet<String>>,
}

/// What a run leaves.
pub(crate) struct Trial {
    pub(crate) module: Module,
    pub(crate) log: DecisionLog,
}

impl<'a> Lab<'a> {
    /// A lab for one question.
    pub fn new(
        profiles: &'a Profiles,
        heuristic: Option<&'a Arc<dyn Heuristic>>,
        progress: Option<&'a Progress>,
    ) -> Self {
        let (done, planned, warnings) = Default::default();
        Self { profiles, heuristic, progress, done, planned, warnings }
    }

    /// Runs the passes on a fork of `module`. With no `-passes`, those are the inliner's as clang would run it.
    pub(crate) fn run(
        &self,
        module: &Module,
        options: &Options,
        observer: Option<&mut dyn Observer>,
    ) -> Result<Trial, Error> {
        Ok(self.run_with_remarks(module, options, observer)?.0)
    }

    pub(crate) fn run_with_remarks(
        &self,
        module: &Module,
        options: &Options,
        observer: Option<&mut dyn Observer>,
    ) -> Result<(Trial, Vec<Remark>), Error> {
        let mut module = module.clone();
        let (log, remarks) = self.with_pipeline(options, |pipeline, remarks| {
            pipeline.run(&mut module, remarks, DecisionLog::default(), observer)
        })?;
        Ok((Trial { module, log }, remarks))
    }

    /// Lends `run` the passes that [`Self::run`] would run, and keeps their warnings.
    pub(crate) fn with_pipeline<R>(
        &self,
        options: &Options,
        run: impl FnOnce(&Pipeline, &mut Remarks) -> Result<R, Error>,
    ) -> Result<(R, Vec<Remark>), Error> {
        let mut options = options.clone();
        if options.pipeline.passes.is_empty() {
            let loader = if options.sample.file.is_some() { "sample-profile," } else { "" };
            options.pipeline.passes = format!("{loader}require<profile-summary>,cgscc(inline)");
        }
        let mut remarks = Remarks::new(options.remarks.clone());
        let result = run(&Pipeline::build(&options, self.profiles, self.heuristic)?, &mut remarks)?;
        let transcript = remarks.finish();
        transcript.warnings.into_iter().for_each(|warning| self.warn(warning));
        Ok((result, transcript.remarks))
    }

    /// Does the jobs on all cores, and gives their results in order, or the first error in that order.
    pub(crate) fn each<J: Send, R: Send>(
        &self,
        jobs: Vec<J>,
        work: impl Fn(J) -> Result<R, Error> + Sync,
    ) -> Result<Vec<R>, Error> {
        self.each_with(jobs, |(), job| work(job))
    }

    /// The same, where each thread keeps a state from one job to the next.
    ///
    /// A thread takes a stretch of neighbouring jobs at a time. The stretches shrink, so that the threads end together.
    pub(crate) fn each_with<S: Default, J: Send, R: Send>(
        &self,
        jobs: Vec<J>,
        work: impl Fn(&mut S, J) -> Result<R, Error> + Sync,
    ) -> Result<Vec<R>, Error> {
        self.planned.fetch_add(jobs.len(), Relaxed);
        let threads = if jobs.len() > 1 { rayon::current_num_threads() } else { 1 };
        let (waiting, first_failure) = (Mutex::new(jobs.into_iter().enumerate()), AtomicUsize::new(usize::MAX));
        let next_stretch = || {
            let mut waiting = waiting.lock().unwrap_or_else(PoisonError::into_inner);
            let len = waiting.len().div_ceil(threads + 1);
            (len > 0).then(|| Vec::from_iter(waiting.by_ref().take(len)))
        };
        let results = parallel_map(threads > 1, vec![(); threads], |()| {
            let (mut state, jobs) = (S::default(), std::iter::from_fn(next_stretch).flatten());
            let results = jobs.take_while(|(index, _)| *index < first_failure.load(Relaxed)).map(|(index, job)| {
                let result = work(&mut state, job).inspect_err(|_| _ = first_failure.fetch_min(index, Relaxed));
                let done = self.done.fetch_add(1, Relaxed) + 1;
                self.progress.into_iter().for_each(|progress| progress(done, self.planned.load(Relaxed)));
                (index, result)
            });
            results.collect::<Vec<_>>()
        });
        let mut results: Vec<_> = results.into_iter().flatten().collect();
        results.sort_unstable_by_key(|(index, _)| *index);
        results.into_iter().map(|(_, result)| result).collect()
    }

    pub(crate) fn warn(&self, warning: String) {
        self.warnings.lock().unwrap_or_else(PoisonError::into_inner).insert(warning);
    }

    pub(crate) fn answer<T>(self, report: T) -> Answer<T> {
        let warnings = self.warnings.into_inner().unwrap_or_else(PoisonError::into_inner);
        Answer { report, warnings: warnings.sorted_by(Ord::cmp).collect() }
    }
}
