//! `optsim why`: the verdict on a call site, the numbers behind it, and what would change it.
//!
//! One run explains each site that the `filter` takes. At the first few, `remedies` tries changes on the spot, and
//! runs the passes again to confirm those that look enough. `outline` makes one of those changes.

mod filter;
mod outline;
mod remedies;
mod text;

use indexmap::IndexMap;
use optsim_inline::Moment;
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

/// The sites that match, in the order of their verdicts.
#[derive(Clone, Debug, Serialize)]
pub struct Report {
    /// Each site once, with the verdict that stands.
    pub sites: Vec<Explanation>,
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

struct Finding {
    whole: Whole,
    reasons: Reasons,
    leads: Option<Leads>,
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
        Ok(self.answer(Report { sites }))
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
            let moment = &mut *sighting.moment;
            let breakdown = moment.costs.break_down(moment.scene, moment.site);
            if probed.len() < wanted.confirm {
                probed.insert(moment.decision.site);
            }
            let leads = probed.contains(&moment.decision.site).then(|| Leads::find(moment, &breakdown));
            Some(Finding { whole: Whole::of(&breakdown), reasons: Reasons::of(moment, &breakdown), leads })
        })?;

        let verdicts = trace.verdicts(module);
        let with_leads =
            verdicts.iter().filter_map(|(key, seen)| Some((key, &seen.decision, seen.detail.leads.as_ref()?)));
        let mut changes = self
            .each(with_leads.collect(), |(key, decision, leads)| {
                Ok(self.confirm(module, options, key, decision, leads))
            })?
            .into_iter();
        let explain = |(_, Seen { decision, info, detail, .. }): (_, Seen<Finding>)| Explanation {
            site: info,
            ruling: Ruling::new(&decision, detail.whole),
            reasons: detail.reasons,
            changes: detail.leads.and_then(|_| changes.next()),
        };
        Ok(verdicts.into_iter().map(explain).collect())
    }
}

impl Reasons {
    pub(crate) fn of(moment: &Moment, breakdown: &Breakdown) -> Self {
        let cost_benefit = match breakdown.benefit {
            Some(Ok(found)) => {
                CostBenefit { ran: true, reason: None, size: Some(found.size), savings: Some(found.savings) }
            }
            Some(Err(reason)) => CostBenefit { reason: Some(why_not(reason)), ..CostBenefit::default() },
            None => CostBenefit { reason: Some("the verdict was settled before it"), ..CostBenefit::default() },
        };
        if !breakdown.is_weighed() {
            return Self { cost_benefit, ..Self::default() };
        }
        let item = |name, description, amount| Item { name, description, amount };
        // A bound that did not bite still tells the user that it was applied. A bonus of nothing does not.
        let steps = breakdown.thresholds.iter().filter(|(cause, amount)| *amount != 0 || !cause.is_bonus());
        Self {
            threshold_items: steps.map(|(cause, amount)| item(cause.name(), cause.describe(), *amount)).collect(),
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
