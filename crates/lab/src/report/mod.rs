//! `optsim report`: all about one run, for one page.
//!
//! The run explains every site as `why` does. `functions` arranges the inlined ones as trees, `source` puts them and
//! the samples beside the program's text, and `html` lays it all out.

mod functions;
mod html;
mod source;

use optsim_decisions::DecisionLog;
use optsim_ir::Module;
use optsim_pipeline::{Error, Options, Plan};
use optsim_remarks::Remarks;
use optsim_sample_profile::insert_probes;
use serde::Serialize;

pub use functions::{Function, Inlined};
pub use source::{ReadSource, SourceLine};

use crate::runs::Trial;
use crate::why::{Explanation, Finding};
use crate::{Answer, Lab, Totals, contexts};

/// One run of the passes on one module.
#[derive(Clone, Debug, Serialize)]
pub struct Report {
    /// The file of IR.
    pub module: String,
    /// The totals of the input.
    pub before: Totals,
    /// The totals after the passes.
    pub after: Totals,
    /// Each site with its verdict: those that were not inlined and then the others, hottest first.
    pub sites: Vec<Explanation>,
    /// The functions of the input, by how much they grew.
    pub functions: Vec<Function>,
    /// The lines of those functions whose source could be read.
    pub source: Vec<SourceLine>,
    /// The allocation contexts.
    pub contexts: Vec<contexts::Context>,
}

impl Lab<'_> {
    /// Runs the passes once, and gathers all that there is to say. `contexts` are shown as they are given.
    ///
    /// # Errors
    /// Those of a run.
    pub fn report(
        self,
        module: &Module,
        options: &Options,
        contexts: Vec<contexts::Context>,
        read: &ReadSource,
    ) -> Result<Answer<Report>, Error> {
        let trace = self.trace(module, options, |sighting| Some(Finding::at(sighting.moment, false)))?;
        let before = Totals::of(&Trial { module: module.clone(), log: DecisionLog::default() });
        let (after, functions) = (Totals::of(&trace.trial), functions::list(module, &trace));

        let verdicts = trace.verdicts(module).into_iter();
        let mut sites = Vec::from_iter(verdicts.map(|(_, seen)| Explanation::new(seen, &mut std::iter::empty())));
        sites.sort_by(|a, b| a.ruling.inlined.cmp(&b.ruling.inlined).then(a.site.by_heat(&b.site)));
        let probed = with_planned_probes(module, options);
        let surveyed = options.sample.file.as_ref().map(|path| self.survey(&probed, path, options)).transpose()?;
        let source = source::list(module, &sites, surveyed.as_ref(), read);
        Ok(self.answer(Report { module: module.identifier.clone(), before, after, sites, functions, source, contexts }))
    }
}

/// A fork of `module` with the probes that the passes would give it, which tell the lines of a profile's counts.
fn with_planned_probes(module: &Module, options: &Options) -> Module {
    let mut fork = module.clone();
    if Plan::parse(&options.pipeline.passes).is_ok_and(|plan| plan.contains("pseudo-probe")) {
        insert_probes(&mut fork, &mut Remarks::new(Default::default()));
    }
    fork
}
