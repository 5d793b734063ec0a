//! `optsim report`: all about one run, for one page.
//!
//! The run explains every site as `why` does. `functions` arranges the inlined ones as trees, `source` puts them and
//! the samples beside the program's text, and `html` lays it all out.

mod functions;
mod html;
mod source;

use optsim_inline::DecisionLog;
use optsim_ir::Module;
use optsim_pipeline::{Error, Options};
use serde::Serialize;

pub use functions::{Function, Inlined};
pub use source::{ReadSource, SourceLine};

use crate::lab::Trial;
use crate::site::Whole;
use crate::why::{Explanation, Reasons};
use crate::{Answer, Lab, Ruling, Totals, contexts};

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
        let trace = self.trace(module, options, |sighting| {
            let moment = &mut *sighting.moment;
            let breakdown = moment.costs.break_down(moment.scene, moment.site);
            Some((Whole::of(&breakdown), Reasons::of(moment, &breakdown)))
        })?;
        let before = Totals::of(&Trial { module: module.clone(), log: DecisionLog::default() });
        let (after, functions) = (Totals::of(&trace.trial), functions::list(module, &trace));

        let mut sites = Vec::from_iter(trace.verdicts(module).into_iter().map(|(_, seen)| {
            let (whole, reasons) = seen.detail;
            Explanation { site: seen.info, ruling: Ruling::new(&seen.decision, whole), reasons, changes: None }
        }));
        sites.sort_by(|a, b| a.ruling.inlined.cmp(&b.ruling.inlined).then(a.site.by_heat(&b.site)));
        let surveyed = options.sample.file.as_ref().map(|path| self.survey(module, path, options)).transpose()?;
        let source = source::list(module, &sites, surveyed.as_ref(), read);
        Ok(self.answer(Report { module: module.identifier.clone(), before, after, sites, functions, source, contexts }))
    }
}
