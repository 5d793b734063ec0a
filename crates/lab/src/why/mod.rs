//! `optsim why`: the verdict on a call site, the numbers behind it, and what would change it.
//!
//! One run explains each site that the `filter` takes. At the first few, `remedies` tries changes on the spot, and
//! `retrial` runs the passes again to confirm those that look enough. `outline` makes one of those changes.
//! `loader` has the changes for the sample loader's verdicts.

mod filter;
mod loader;
mod outline;
mod remedies;
mod retrial;
mod text;

use indexmap::IndexMap;
use optsim_decisions::{Moment, Rule};
use optsim_inline_cost::{Breakdown, NoBenefitAnalysis};
use optsim_ir::{MdId, Module};
use optsim_options::options;
use optsim_pipeline::{Error, Options};
use optsim_profile::SummaryKind;
use rustc_hash::FxHashSet;
use serde::Serialize;

pub use filter::SourceLine;
pub use remedies::{Change, ChangeKind};

use crate::site::Whole;
use crate::trace::{Seen, Sighting};
use crate::{Answer, Lab, Place, Ruling, SiteInfo};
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

/// The parts of a cost and a threshold. The lists are empty where those have no value.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Reasons {
    /// The steps from 0 to the threshold.
    pub threshold_items: Vec<Item>,
    /// The cost by cause. They add up to it.
    pub cost_items: Vec<Item>,
    /// The cost by the callee's source line, costliest first. They add up to it too.
    pub cost_lines: Vec<LineCost>,
    /// Whether cost-benefit analysis ran.
    pub cost_benefit: CostBenefit,
}

/// One part of a number.
#[derive(Clone, Debug, Serialize)]
pub struct Item {
    /// A fixed name for its cause.
    pub name: &'static str,
    /// The cause in words.
    pub description: &'static str,
    /// What it adds.
    pub amount: i64,
}

/// The cost of one line of the callee, with all that was inlined there.
#[derive(Clone, Debug, Serialize)]
pub struct LineCost {
    /// The line. `None` takes what belongs to the call itself, and to code without a location.
    pub location: Option<Place>,
    /// What it adds.
    pub amount: i64,
}

/// What cost-benefit analysis did.
#[derive(Clone, Debug, Default, Serialize)]
pub struct CostBenefit {
    /// Whether it ran.
    pub ran: bool,
    /// Why not.
    pub reason: Option<&'static str>,
    /// The cost of the code that ever ran, less an allowance.
    pub size: Option<u128>,
    /// The cost that inlining saves, times how often it would have been paid.
    pub savings: Option<u128>,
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

impl Reasons {
    fn of(moment: &Moment, whole: Whole, breakdown: Option<&Breakdown>) -> Self {
        let cost_benefit = match breakdown.and_then(|breakdown| breakdown.benefit) {
            _ if moment.grounds.is_some() => {
                CostBenefit { reason: Some("the sample loader never uses it"), ..CostBenefit::default() }
            }
            Some(Ok(found)) => {
                CostBenefit { ran: true, reason: None, size: Some(found.size), savings: Some(found.savings) }
            }
            Some(Err(reason)) => CostBenefit { reason: Some(why_not(reason)), ..CostBenefit::default() },
            None => CostBenefit { reason: Some("the verdict was settled before it"), ..CostBenefit::default() },
        };
        let (Some(breakdown), Whole::Figures(_, threshold)) = (breakdown, whole) else {
            return Self { cost_benefit, ..Self::default() };
        };
        let item = |name, description, amount| Item { name, description, amount };
        // A bound that did not bite still tells the user that it was applied. A bonus of nothing does not.
        let steps = breakdown.thresholds.iter().filter(|(cause, amount)| *amount != 0 || !cause.is_bonus());
        let (hot, cold) = ("-sample-profile-hot-inline-threshold", "-sample-profile-cold-inline-threshold");
        Self {
            threshold_items: match moment.grounds.map(|grounds| grounds.rule) {
                None => steps.map(|(cause, amount)| item(cause.name(), cause.describe(), *amount)).collect(),
                Some(Rule::Cold) => vec![item("sample_cold", cold, threshold)],
                Some(Rule::NotCheap) => {
                    vec![item("sample_cold", cold, threshold - 1), item("inclusive", "an equal cost is still cheap", 1)]
                }
                Some(_) => vec![item("sample_hot", hot, threshold)],
            },
            cost_items: breakdown
                .costs
                .iter()
                .map(|(cause, amount)| item(cause.name(), cause.describe(), *amount))
                .collect(),
            cost_lines: cost_lines(moment, breakdown),
            cost_benefit,
        }
    }
}

/// The line of the callee's own source that an instruction comes from.
fn own_line(module: &Module, location: Option<MdId>) -> Option<Place> {
    let outermost = std::iter::successors(location, |id| module.location(*id).inlined_at).last();
    Place::stack(module, outermost).next().filter(|place| place.line != 0).map(|place| Place { column: 0, ..place })
}

fn cost_lines(moment: &Moment, breakdown: &Breakdown) -> Vec<LineCost> {
    let module = moment.scene.module;
    let mut lines = IndexMap::<_, i64>::from([(None, breakdown.cost())]);
    for (inst, cost) in &breakdown.instructions {
        let line = module.body(moment.site.callee).and_then(|body| own_line(module, body[*inst].location));
        *lines.entry(line).or_default() += cost;
        lines[0] -= cost;
    }
    lines
        .sorted_by(|_, a, _, b| b.cmp(a))
        .filter(|(_, amount)| *amount != 0)
        .map(|(location, amount)| LineCost { location, amount })
        .collect()
}

fn why_not(reason: NoBenefitAnalysis) -> &'static str {
    match reason {
        NoBenefitAnalysis::NoProfile => "no profile",
        NoBenefitAnalysis::NoFrequencies => "the pass has no block frequencies",
        NoBenefitAnalysis::TurnedOff => "turned off by -inline-enable-cost-benefit-analysis=false",
        NoBenefitAnalysis::ProfileKind(SummaryKind::Sample) => "sample profile",
        NoBenefitAnalysis::ProfileKind(_) => "context-sensitive instrumentation profile",
        NoBenefitAnalysis::CallerNotCounted => "the caller has no entry count",
        NoBenefitAnalysis::NotHot => "the call is not hot",
        NoBenefitAnalysis::CalleeNotCounted => "the callee has no entry count, or never ran",
        NoBenefitAnalysis::ZeroThreshold => "the threshold is 0",
    }
}
