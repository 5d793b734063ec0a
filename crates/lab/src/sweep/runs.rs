//! Running each point of a grid on each module.

use std::sync::{Mutex, PoisonError};

use optsim_ir::{Attr, AttrKind, AttrList, Module};
use optsim_pipeline::{Error, Series};

use super::Measure;
use super::axis::Grid;
use crate::totals::Summaries;
use crate::{Lab, Totals};

/// What one run comes to.
pub(super) struct Outcome {
    pub(super) totals: Totals,
    pub(super) text_bytes: Option<u64>,
}

/// The runs that one thread has made of one module.
struct Lane<'a> {
    module: usize,
    series: Series<'a>,
    summaries: Summaries,
}

impl Lab<'_> {
    /// The outcome of each module at the first point, then at the next. Each thread takes a stretch of neighbouring
    /// points, and so does again only what their settings change.
    pub(super) fn estimate_each(&self, modules: &[&Module], grid: &Grid) -> Result<Vec<Outcome>, Error> {
        let ranked = (0..grid.points()).map(|point| Ok((Series::rank(&grid.options(point)?), point)));
        let mut ranked = ranked.collect::<Result<Vec<_>, Error>>()?;
        ranked.sort_unstable();
        let jobs = (0..modules.len()).flat_map(|module| ranked.iter().map(move |(_, point)| (*point, module)));

        let lanes: Vec<Mutex<Option<Lane>>> = (0..rayon::current_num_threads()).map(|_| Mutex::default()).collect();
        let own_lane =
            || lanes[rayon::current_thread_index().unwrap_or(0)].lock().unwrap_or_else(PoisonError::into_inner);
        let mut outcomes = self.each(jobs.collect(), |job @ (point, module)| {
            // The lane is taken out, because a thread that waits within one job may be lent another.
            let kept = own_lane().take().filter(|lane| lane.module == module);
            let new = || Lane { module, series: Series::new(modules[module]), summaries: Summaries::default() };
            let mut lane = kept.unwrap_or_else(new);
            let (totals, _) = self.with_pipeline(&grid.options(point)?, |pipeline, remarks| {
                let finished = lane.series.run(pipeline, remarks)?;
                lane.summaries.forget(&finished.changed);
                Ok(lane.summaries.totals(finished.module, finished.inlined))
            })?;
            *own_lane() = Some(lane);
            Ok((job, Outcome { totals, text_bytes: None }))
        })?;
        outcomes.sort_unstable_by_key(|(job, _)| *job);
        Ok(outcomes.into_iter().map(|(_, outcome)| outcome).collect())
    }

    /// The same with real sizes. Compiling takes so much longer than a run that each is made afresh.
    pub(super) fn measure_each(
        &self,
        modules: &[&Module],
        grid: &Grid,
        measure: &Measure,
    ) -> Result<Vec<Outcome>, Error> {
        let jobs = (0..grid.points()).flat_map(|point| modules.iter().map(move |module| (point, *module)));
        self.each(jobs.collect(), |(point, module)| {
            let trial = self.run(module, &grid.options(point)?, None)?;
            let totals = Totals::of(&trial);
            Ok(Outcome { totals, text_bytes: Some(measure(&without_inlining(trial.module).to_text())?) })
        })
    }
}

/// A compiler that is given this can clean up after our inliner, and cannot add to its work.
fn without_inlining(mut module: Module) -> Module {
    let free = |module: &Module, attrs: AttrList| {
        attrs.map_function(module, |set| set.without(module, AttrKind::AlwaysInline))
    };
    for function in module.definitions().map(|(function, _)| function).collect::<Vec<_>>() {
        let attrs = free(&module, module.function(function).attrs);
        module.function_mut(function).attrs =
            attrs.map_function(&module, |set| set.with(&module, Attr::Flag(AttrKind::NoInline)));
        module.edit_body(function, |module, body| {
            for inst in body.all_insts().collect::<Vec<_>>() {
                body[inst].op.call_mut().into_iter().for_each(|call| call.attrs = free(module, call.attrs));
            }
        });
    }
    module
}
