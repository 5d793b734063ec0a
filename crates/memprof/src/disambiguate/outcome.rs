//! Stage 5: what each context got, and why a cold one went without.

use indexmap::IndexMap;
use optsim_analysis::RemarkExt;
use optsim_ir::Module;
use optsim_remarks::{Kind, Remark, Remarks};
use optsim_transform::memprof::{ContextSize, reaches_percent, report};
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::PASS;
use super::plan::{Action, Plan, Stop};
use super::survey::{ContextId, Gap, Route, Survey};
use super::tally::{Mix, Tally};
use crate::AllocationContext;

/// The contexts that end at one allocation call, in one version of its function.
#[derive(Default)]
struct Arrivals {
    /// Each context once, by the first of its routes.
    routes: Vec<ContextId>,
    tally: Tally,
}

pub(super) struct Outcome<'a> {
    survey: &'a Survey,
    contexts: &'a [AllocationContext],
    arrivals: IndexMap<Stop, Arrivals, FxBuildHasher>,
}

impl<'a> Outcome<'a> {
    pub(super) fn new(survey: &'a Survey, contexts: &'a [AllocationContext], plan: &Plan) -> Self {
        let mut arrivals = IndexMap::<Stop, Arrivals, _>::default();
        let mut counted = FxHashSet::default();
        for (id, route) in survey.listed_routes() {
            let end = plan.follow(route, 0)[0];
            if counted.insert((route.context, end)) {
                let there = arrivals.entry(end).or_default();
                there.routes.push(id);
                there.tally.add(route.is_cold, 1);
            }
        }
        arrivals.sort_keys();
        Self { survey, contexts, arrivals }
    }

    /// Hints cold each allocation that contexts of both kinds still share, if `percent` of its bytes are cold.
    pub(super) fn hint_mostly_cold(&self, plan: &mut Plan, percent: u32) {
        let mut mostly_cold = FxHashSet::default();
        for (&end, there) in self.arrivals.iter().filter(|(_, there)| there.tally.mix() == Mix::Mixed) {
            let routes = there.routes.iter().map(|&id| &self.survey.routes[id]);
            let bytes = |route: &Route| u128::from(self.contexts[route.context].bytes().unwrap_or(0));
            let cold = routes.clone().filter(|route| route.is_cold).map(bytes).sum();
            if cold > 0 && reaches_percent(cold, routes.map(bytes).sum(), percent) {
                mostly_cold.insert(end);
            }
        }
        plan.override_actions(&mostly_cold, Action::Hint { is_cold: true });
    }

    /// Prints what `-memprof-report-hinted-sizes` asks for.
    pub(super) fn report_sizes(&self, plan: &Plan, remarks: &mut Remarks) {
        for there in self.arrivals.values() {
            let mix = there.tally.mix();
            for &id in &there.routes {
                let route = &self.survey.routes[id];
                let (kind, number) = (if route.is_cold { Mix::Cold } else { Mix::NotCold }, id.index() + 1);
                let is_forced = mix == Mix::Mixed && plan.ends_cold(route, 0);
                let note = if is_forced { " marked Cold due to cold byte percent" } else { "" };
                for ContextSize { full_id, bytes } in &self.contexts[route.context].sizes {
                    remarks.print(format!(
                        "MemProf hinting: {kind} full allocation context {full_id} with total size {bytes} \
                         is {mix} after cloning{note} (context id {number})\n"
                    ));
                }
            }
        }
    }

    /// Says of each cold context that is left not cold why it is.
    pub(super) fn report_missed(
        &self,
        module: &Module,
        plan: &Plan,
        over_budget: &FxHashSet<ContextId>,
        remarks: &mut Remarks,
    ) {
        let mut reported = FxHashSet::default();
        for (id, route) in self.survey.live_routes().filter(|(_, route)| route.is_cold && !plan.ends_cold(route, 0)) {
            let may_be_inlined = self.survey.has_unplaced_hints && route.gap() == Some(Gap::Absent);
            if !may_be_inlined && reported.insert(route.context) {
                let &AllocationContext { function, call, .. } = &self.contexts[route.context];
                report(module, function, (Kind::Missed, PASS), remarks, |reporter| {
                    let remark = reporter
                        .at_inst(Kind::Missed, "MemprofNotSeparated", call)
                        .text("cold context ")
                        .number("Context", route.context + 1)
                        .text(" of the allocation in ")
                        .function_arg("Caller", module, function)
                        .text(" stays notcold: ");
                    if over_budget.contains(&id) {
                        remark.text("telling it apart takes more clones than -memprof-clone-budget allows")
                    } else {
                        self.explain(remark, module, route)
                    }
                });
            }
        }
    }

    fn explain(&self, remark: Remark, module: &Module, route: &Route) -> Remark {
        let reached = self.survey.sites[route.sites().last().expect("a route starts at its allocation")].function;
        let way_in = |remark: Remark| remark.text("it enters ").function_arg("Entered", module, reached);
        let from = |remark: Remark, site| {
            way_in(remark).text(" from ").function_arg("From", module, self.survey.sites[site].function)
        };
        match route.gap() {
            None => remark.text("a notcold context runs through the same calls"),
            Some(Gap::Absent | Gap::Inlined) => {
                way_in(remark).text(" from a call that is not in this module, or has no !callsite")
            }
            Some(Gap::Indirect(site)) => from(remark, site).text(" by an indirect call"),
            Some(Gap::OtherCallee(site)) => from(remark, site).text(", whose call names another function"),
            Some(Gap::AmbiguousTailCalls(site)) => from(remark, site).text(" by one of several chains of tail calls"),
            Some(Gap::LabelsTaken) => {
                way_in(remark).text(", and a function that takes its labels' addresses cannot be cloned")
            }
            Some(Gap::TooManyRoutes) => remark.text("copies of its calls give it too many routes to follow"),
        }
    }
}
