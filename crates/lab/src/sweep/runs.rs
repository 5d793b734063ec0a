//! Running each point of a grid on each module.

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
    /// The outcome of each module at the first point, then at the next. A thread goes from point to
    /// neighbouring point, and does again only what their settings change.
    pub(super) fn estimate_each(&self, modules: &[&Module], grid: &Grid) -> Result<Vec<Outcome>, Error> {
        let ranked = (0..grid.points()).map(|point| Ok((Series::rank(&grid.options(point)?), point)));
        let mut ranked = ranked.collect::<Result<Vec<_>, Error>>()?;
        ranked.sort_unstable();
        let jobs = (0..modules.len()).flat_map(|module| ranked.iter().map(move |(_, point)| (*point, module)));

        let mut outcomes = self.each_with(jobs.collect(), |lane: &mut Option<Lane>, job @ (point, module)| {
            lane.take_if(|lane| lane.module != module);
            let new = || Lane { module, series: Series::new(modules[module]), summaries: Summaries::default() };
            let lane = lane.get_or_insert_with(new);
            let (totals, _) = self.with_pipeline(&grid.options(point)?, |pipeline, remarks| {
                let finished = lane.series.run(pipeline, remarks)?;
                lane.summaries.forget(&finished.changed);
                Ok(lane.summaries.totals(finished.module, finished.inlined))
            })?;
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
    for function in module.defined_functions() {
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
