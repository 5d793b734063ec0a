//! The verdict on a call site and its reason, as answers show them.

use optsim_decisions::{Advice, Decision, Moment, Outcome, Pass};
use optsim_inline_cost::{Breakdown, Verdict};
use serde::Serialize;

use super::grounds;
use super::trace::Seen;

/// A pass that decides what to inline.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Decider {
    /// The sample loader.
    SampleProfile,
    /// Any of the inliner passes.
    Inline,
}

impl Decider {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::SampleProfile => "sample loader",
            Self::Inline => "inliner",
        }
    }
}

/// What was done about a site, and on what grounds.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Ruling {
    /// Which pass decided.
    pub pass: Decider,
    /// Whether it was inlined.
    pub inlined: bool,
    /// Why.
    pub reason: String,
    /// The cost of the whole callee. There is none where an attribute or an obstacle settles the matter.
    pub cost: Option<i64>,
    /// The threshold, likewise.
    pub threshold: Option<i64>,
}

/// What a walk to the callee's end finds.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Whole {
    /// The cost and the threshold.
    Figures(i64, i64),
    /// An attribute or an obstacle, which makes the numbers moot.
    Settled(Verdict),
    /// The sample loader's verdict does not rest on a cost.
    Unweighed,
}

impl Whole {
    /// Walks the whole callee with the model that the pass has used, unless the loader has weighed no cost.
    pub(crate) fn find(moment: &mut Moment) -> (Self, Option<Breakdown>) {
        let own_threshold = match (moment.decision.pass, moment.decision.advice) {
            (Pass::Inliner, _) => None,
            (
                _,
                Advice::Inline(Verdict::Weighed { threshold, .. }) | Advice::Refuse(Verdict::Weighed { threshold, .. }),
            ) => Some(threshold.into()),
            _ => return (Self::Unweighed, None),
        };
        let breakdown = moment.costs.break_down(moment.scene, moment.site);
        let whole = if breakdown.is_weighed() {
            Self::Figures(breakdown.cost(), own_threshold.unwrap_or(breakdown.threshold()))
        } else {
            Self::Settled(breakdown.verdict)
        };
        (whole, Some(breakdown))
    }
}

impl Ruling {
    pub(crate) fn new<T>(seen: &Seen<T>, whole: Whole) -> Self {
        let (cost, threshold) =
            if let Whole::Figures(cost, threshold) = whole { (Some(cost), Some(threshold)) } else { (None, None) };
        let (pass, reason) = match (seen.grounds, reason(&seen.decision, whole)) {
            (Some(_), obstacle) if matches!(seen.decision.outcome, Outcome::Blocked(_)) => {
                (Decider::SampleProfile, obstacle)
            }
            (Some(grounds), by_cost) => (Decider::SampleProfile, grounds::in_words(grounds, &by_cost)),
            (None, reason) => (Decider::Inline, reason),
        };
        Self { pass, inlined: seen.is_inlined(), reason, cost, threshold }
    }

    /// Who decided, to follow the verb. It goes without saying in a run with no sample profile.
    pub(crate) fn by(&self, is_sampled: bool) -> String {
        if is_sampled { format!(" by the {}", self.pass.name()) } else { String::new() }
    }

    pub(crate) fn verb(&self) -> &'static str {
        if self.inlined { "inlined" } else { "not inlined" }
    }
}

fn reason(decision: &Decision, whole: Whole) -> String {
    match (decision.outcome, decision.advice) {
        (Outcome::Blocked(obstacle), _) => obstacle.to_string(),
        (Outcome::Recursive, _) => "it came from inlining its own callee".into(),
        (Outcome::SplitsCycleAgain, _) => "it would split a cycle of calls again".into(),
        (_, Advice::Mandatory) => "always inline attribute".into(),
        (_, Advice::Defer(_)) => "deferred, so that its caller can be inlined".into(),
        (_, Advice::Ignore) => "passed over by a replay file or by a pass for mandatory calls".into(),
        (_, Advice::Inline(verdict) | Advice::Refuse(verdict)) => match (verdict, whole) {
            (Verdict::Always(reason) | Verdict::Never(reason), _) => reason.text().into(),
            (Verdict::Weighed { cost, threshold }, _) if cost < threshold => {
                format!("cost {cost} is below threshold {threshold}")
            }
            // The pass stopped at the threshold, but no threshold would have helped.
            (_, Whole::Settled(Verdict::Never(obstacle))) => obstacle.text().into(),
            (_, Whole::Figures(cost, threshold)) if cost >= threshold => {
                format!("cost {cost} is not below threshold {threshold}")
            }
            // The rest of the callee would have lowered the cost again.
            (Verdict::Weighed { cost, threshold }, _) => {
                format!("the walk stopped at cost {cost}, against threshold {threshold}")
            }
        },
    }
}
