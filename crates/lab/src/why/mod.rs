//! `optsim why`: the verdict on a call site, the numbers behind it, and what would change it.
//!
//! One run gives the `reasons` at each site that the `filter` takes. At the first few, `remedies` tries `changes` on
//! the spot, and `retrial` runs the passes again to confirm those that look enough. `outline` makes one of those
//! changes, and `loader` has those for the sample loader's verdicts.

mod changes;
mod filter;
mod loader;
mod outline;
mod reasons;
mod remedies;
mod retrial;
mod text;

use optsim_decisions::Moment;
use optsim_ir::Module;
use optsim_options::options;
use optsim_pipeline::{Error, Options};
use rustc_hash::FxHashSet;
use serde::Serialize;

pub use changes::{Change, ChangeKind};
pub use filter::SourceLine;
pub use reasons::{CostBenefit, Item, LineCost, Reasons};

use crate::runs::ruling::Whole;
use crate::runs::trace::{Seen, Sighting};
use crate::{Answer, Lab, Ruling, SiteInfo};
use remedies::Leads;

options! {
    /// optsim why
    pub struct WhyOptions {
        /// Only the calls in this function: its symbol, or its demangled name with or without scopes.
        #[flag = "caller"]
        pub caller: Option<String> = None,
        /// Only the calls of this function.
        #[flag = "callee"]
        pub callee: Option<String> = None,
        /// Only the calls that are written on this line.
        #[flag = "at"]
        pub at: Option<SourceLine> = None,
        /// For how many sites of each file to find what flips the verdict. Each takes a few more runs.
        #[flag = "confirm"]
        pub confirm: usize = 5,
    }
}

/// The sites that match, in the order in which the passes came to them.
#[derive(Clone, Debug, Serialize)]
pub struct Report {
    /// Each site once, with the verdict that stands.
    pub sites: Vec<Explanation>,
    /// Whether the run has a sample profile.
    #[serde(skip)]
    is_sampled: bool,
}

/// One site.
#[derive(Clone, Debug, Serialize)]
pub struct Explanation {
    /// Which it is.
    #[serde(flatten)]
    pub site: SiteInfo,
    /// What was done.
    #[serde(flatten)]
    pub ruling: Ruling,
    /// Why the numbers are what they are.
    #[serde(flatten)]
    pub reasons: Reasons,
    /// The smallest changes that flip the verdict. It is `None` where they were not looked for.
    pub changes: Option<Vec<Change>>,
    /// Why the sample loader had left the call, if the verdict is the inliner's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub loader: Option<Box<Self>>,
}

/// What is made of a site at the moment of its verdict.
pub(crate) struct Finding {
    whole: Whole,
    reasons: Reasons,
    leads: Option<Leads>,
}

impl Finding {
    pub(crate) fn at(moment: &mut Moment, wants_leads: bool) -> Self {
        let (whole, breakdown) = Whole::find(moment);
        let leads = wants_leads.then(|| Leads::find(moment, whole, breakdown.as_ref()));
        Self { whole, reasons: Reasons::of(moment, whole, breakdown.as_ref()), leads }
    }
}

impl Explanation {
    /// `confirmed` gives the changes for each verdict that has leads: the one that stands, and then the loader's.
    pub(crate) fn new(seen: Seen<Finding>, confirmed: &mut impl Iterator<Item = Vec<Change>>) -> Self {
        Self {
            ruling: Ruling::new(&seen, seen.detail.whole),
            site: seen.info,
            reasons: seen.detail.reasons,
            changes: seen.detail.leads.and_then(|_| confirmed.next()),
            loader: seen.loader.map(|seen| Box::new(Self::new(*seen, confirmed))),
        }
    }
}

impl Lab<'_> {
    /// Explains the sites that `wanted` asks for.
    ///
    /// # Errors
    /// Those of a run.
    pub fn why(self, modules: &[&Module], options: &Options, wanted: &WhyOptions) -> Result<Answer<Report>, Error> {
        let sites = self.each(modules.to_vec(), |module| self.explain_module(module, options, wanted))?.concat();
        if sites.is_empty() {
            self.warn(wanted.why_nothing_matches(modules));
        }
        Ok(self.answer(Report { sites, is_sampled: options.sample.file.is_some() }))
    }

    fn explain_module(
        &self,
        module: &Module,
        options: &Options,
        wanted: &WhyOptions,
    ) -> Result<Vec<Explanation>, Error> {
        let mut probed = FxHashSet::default();
        let trace = self.trace(module, options, |sighting: &mut Sighting| {
            if !wanted.takes(sighting) {
                return None;
            }
            let name = (sighting.moment.decision.site, sighting.moment.site.callee);
            if probed.len() < wanted.confirm {
                probed.insert(name);
            }
            Some(Finding::at(sighting.moment, probed.contains(&name)))
        })?;

        let verdicts = trace.verdicts(module);
        let with_leads = verdicts.iter().flat_map(|(key, seen)| {
            let both = std::iter::once(seen).chain(seen.loader.as_deref());
            both.filter_map(move |seen| {
                Some(retrial::Case { key, decision: &seen.decision, leads: seen.detail.leads.as_ref()? })
            })
        });
        let mut confirmed = self.confirm(module, options, &Vec::from_iter(with_leads))?.into_iter();
        Ok(verdicts.into_iter().map(|(_, seen)| Explanation::new(seen, &mut confirmed)).collect())
    }
}
