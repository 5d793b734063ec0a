//! An assessment with its reasons: the events of one walk, added up.

use indexmap::IndexMap;
use optsim_ir::InstId;
use rustc_hash::FxBuildHasher;

use crate::{
    CostBenefit, CostCause, CostModel, Event, NoBenefitAnalysis, Reason, Saving, Scene, Sink, Site, ThresholdCause,
    Verdict,
};

/// What a walk to the callee's end finds.
#[derive(Clone, Debug)]
pub struct Breakdown {
    /// The verdict. It can differ from that of a walk that stops at the threshold.
    pub verdict: Verdict,
    /// The cost of each cause, in the order in which they first came up.
    pub costs: IndexMap<CostCause, i64, FxBuildHasher>,
    /// The instructions of the callee that cost anything, in the order of the walk.
    pub instructions: Vec<(InstId, i64)>,
    /// Each change of the threshold, in order.
    pub thresholds: Vec<(ThresholdCause, i64)>,
    /// How many arguments are constants.
    pub constant_arguments: usize,
    /// How many arguments point into the caller's frame.
    pub stack_arguments: usize,
    /// How many instructions would go because of what is known at this call.
    pub folded: usize,
    /// What cost-benefit analysis found, or why it did not run. A walk that met an obstacle never gets to ask.
    pub benefit: Option<Result<CostBenefit, NoBenefitAnalysis>>,
    current: Option<(InstId, i64)>,
}

impl Breakdown {
    /// The whole cost.
    pub fn cost(&self) -> i64 {
        self.costs.values().sum()
    }

    /// The final threshold.
    pub fn threshold(&self) -> i64 {
        self.thresholds.iter().map(|(_, change)| change).sum()
    }

    /// Whether the numbers gave the verdict, and not an attribute or an obstacle. Only then are they whole.
    pub fn is_weighed(&self) -> bool {
        use {Reason::*, Verdict::*};
        matches!(self.verdict, Weighed { .. } | Always(BenefitOverCost) | Never(CostOverBenefit))
    }
}

impl Sink for Breakdown {
    fn record(&mut self, event: Event) {
        match event {
            Event::Cost(cause, change) => {
                *self.costs.entry(cause).or_default() += change;
                self.current.iter_mut().for_each(|(_, cost)| *cost += change);
            }
            Event::Threshold(cause, change) => self.thresholds.push((cause, change)),
            Event::Argument { is_constant, is_on_stack, .. } => {
                self.constant_arguments += usize::from(is_constant);
                self.stack_arguments += usize::from(is_on_stack);
            }
            Event::Enter(inst) => self.current = Some((inst, 0)),
            Event::Leave(saving) => {
                self.instructions.extend(self.current.take().filter(|(_, cost)| *cost != 0));
                self.folded += usize::from(!matches!(saving, None | Some(Saving::NoCode | Saving::Overridden)));
            }
            Event::Benefit(found) => self.benefit = Some(found),
            Event::Known(_) | Event::Nested(_) | Event::CallerSearched | Event::NoDuplicate | Event::Assembly(_) => {}
        }
    }
}

impl CostModel {
    /// Assesses a call without stopping at the threshold. It leaves no trace in what the pass decides or reports.
    pub fn break_down(&mut self, scene: &Scene, site: Site) -> Breakdown {
        let mut breakdown = Breakdown {
            verdict: Verdict::Never(Reason::HighCost),
            costs: IndexMap::default(),
            instructions: Vec::new(),
            thresholds: Vec::new(),
            constant_arguments: 0,
            stack_arguments: 0,
            folded: 0,
            benefit: None,
            current: None,
        };
        let full_cost = std::mem::replace(&mut self.rules.options.full_cost, true);
        breakdown.verdict = self.unreported(|model| model.assess(scene, site, &mut breakdown)).verdict;
        self.rules.options.full_cost = full_cost;
        breakdown
    }
}
