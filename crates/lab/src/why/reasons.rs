//! The numbers behind a verdict, read off the cost model's breakdown.

use indexmap::IndexMap;
use optsim_decisions::{Moment, Rule};
use optsim_inline_cost::{Breakdown, NoBenefitAnalysis, ThresholdCause};
use optsim_ir::{MdId, Module};
use optsim_profile::SummaryKind;
use serde::Serialize;

use crate::Place;
use crate::runs::ruling::Whole;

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
    /// Whether it takes back a bonus.
    #[serde(skip)]
    pub is_withdrawal: bool,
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

impl Reasons {
    pub(super) fn of(moment: &Moment, whole: Whole, breakdown: Option<&Breakdown>) -> Self {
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
        let item = |name, description, amount| Item { name, description, amount, is_withdrawal: false };
        let step = |&(cause, amount): &(ThresholdCause, i64)| Item {
            is_withdrawal: cause.is_bonus() && amount < 0,
            ..item(cause.name(), cause.describe(), amount)
        };
        // A bound that did not bite still tells the user that it was applied. A bonus of nothing does not.
        let steps = breakdown.thresholds.iter().filter(|(cause, amount)| *amount != 0 || !cause.is_bonus());
        let (hot, cold) = ("-sample-profile-hot-inline-threshold", "-sample-profile-cold-inline-threshold");
        Self {
            threshold_items: match moment.grounds.map(|grounds| grounds.rule) {
                None => steps.map(step).collect(),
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
pub(super) fn own_line(module: &Module, location: Option<MdId>) -> Option<Place> {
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
