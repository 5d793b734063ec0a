//! `module-inline`: all of the module's calls in one queue, the most promising first.

use std::cmp::Ordering;

use num_bigint::BigUint;
use optsim_analysis::library_function;
use optsim_decisions::Outcome;
use optsim_inline_cost::{Assessment, CostModel, Site};
use optsim_ir::{Body, Module};
use optsim_remarks::{Kind, Remarks};

use super::heap::Heap;
use crate::act::{Known, Patching, site_at};
use crate::order::history::{History, StepId};
use crate::{Halt, Inliner, Policy, Priority, PriorityOptions};

/// Inlines as `policy` advises, in the order that `options` ask for.
///
/// # Errors
/// If the module grows past the limit, or the policy fails.
pub fn inline_by_priority(
    module: &mut Module,
    mut inliner: Inliner,
    policy: &dyn Policy,
    options: &PriorityOptions,
    remarks: &mut Remarks,
) -> Result<(), Halt> {
    inliner.costs = inliner.costs.with_first_ephemerals();
    let costs = CostModel::new(module, inliner.settings.costs.clone())
        .with_missed_remarks(remarks.printed(Kind::Missed, "inline-order"));
    let mut queue = Queue { heap: Heap::default(), costs, options };
    for function in module.defined_functions() {
        for site in inliner.sites_in(module, function, "module-inline", remarks) {
            queue.push(module, &inliner.known, site, None, remarks);
        }
    }

    let mut history = History::default();
    while let Some(Waiting { site, step, .. }) = queue.pop(module, &inliner.known, remarks) {
        if history.includes(step, site.callee) {
            inliner.rule_out(module, site, Outcome::Recursive);
            continue;
        }
        let advice = inliner.ask(policy, module, site, remarks)?;
        let Some(inlined) = inliner.act(module, site, advice, Patching::Throughout, remarks)? else { continue };
        let step = history.add(site.callee, step);
        for exposed in inlined.calls.into_iter().rev().filter_map(|call| site_at(module, site.caller, call)) {
            if module.body(exposed.callee).is_some() {
                queue.push(module, &inliner.known, exposed, Some(step), remarks);
            }
        }
        let is_local = module.global(site.callee).linkage.is_local();
        if is_local && inliner.is_dead(module, site.callee) && library_function(module, site.callee).is_none() {
            queue.heap.rebuild_without(|waiting| waiting.site.caller == site.callee);
            inliner.delete(module, site.callee);
        }
    }
    Ok(())
}

/// How promising a site is. A lesser rank goes first, and the variants stand in that order.
#[derive(Clone, Debug, PartialEq, PartialOrd)]
enum Rank {
    /// It is expected to shrink its caller, at this cost.
    Shrinking(i32),
    Beneficial(Box<Ratio>),
    /// A cost or a size.
    Plain(i64),
}

/// Size for savings, compared as a fraction.
#[derive(Clone, Debug, PartialEq)]
struct Ratio {
    size: BigUint,
    savings: BigUint,
}

impl PartialOrd for Ratio {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        (&self.size * &other.savings).partial_cmp(&(&other.size * &self.savings))
    }
}

struct Waiting {
    rank: Rank,
    site: Site,
    step: Option<StepId>,
}

impl PartialEq for Waiting {
    fn eq(&self, other: &Self) -> bool {
        self.rank == other.rank
    }
}

impl PartialOrd for Waiting {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        self.rank.partial_cmp(&other.rank)
    }
}

struct Queue<'a> {
    heap: Heap<Waiting>,
    costs: CostModel,
    options: &'a PriorityOptions,
}

impl Queue<'_> {
    fn push(&mut self, module: &Module, known: &Known, site: Site, step: Option<StepId>, remarks: &mut Remarks) {
        let rank = self.rank(module, known, site, remarks);
        self.heap.push(Waiting { rank, site, step });
    }

    /// A callee may have grown since its site was ranked, so the first site is ranked again, and put back if it has
    /// fallen. One that has risen goes unnoticed.
    fn pop(&mut self, module: &Module, known: &Known, remarks: &mut Remarks) -> Option<Waiting> {
        loop {
            let first = std::iter::from_fn(|| self.heap.pop()).find(|it| module.contains(it.site.caller))?;
            match self.rank(module, known, first.site, remarks) {
                rank if rank > first.rank => self.heap.push(Waiting { rank, ..first }),
                _ => return Some(first),
            }
        }
    }

    fn rank(&mut self, module: &Module, known: &Known, site: Site, remarks: &mut Remarks) -> Rank {
        if self.options.priority == Priority::Size {
            return Rank::Plain(module.body(site.callee).map_or(0, Body::inst_count) as i64);
        }
        let scene = known.scene(module);
        let Assessment { verdict, last_call_bonus, cost_benefit } = self.costs.assess(&scene, site, &mut ());
        self.costs.report_interruptions(&scene, site.caller, remarks);
        match cost_benefit {
            _ if self.options.priority == Priority::Cost => Rank::Plain(verdict.cost().into()),
            _ if verdict.cost().saturating_add(last_call_bonus) < self.options.shrinks_below => {
                Rank::Shrinking(verdict.cost())
            }
            Some(found) => Rank::Beneficial(Box::new(Ratio { size: found.size.into(), savings: found.savings.into() })),
            None => Rank::Plain(verdict.cost().into()),
        }
    }
}
