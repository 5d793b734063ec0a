//! `inline`: callees before their callers, so that each is costed as inlining has left it.

use std::collections::VecDeque;

use optsim_analysis::{BottomUp, ComponentId, library_function};
use optsim_decisions::Outcome;
use optsim_inline_cost::{COST_MULTIPLIER_ATTRIBUTE, Site};
use optsim_ir::{Attr, AttrKind, GlobalId, Module};
use optsim_remarks::Remarks;
use rustc_hash::FxHashSet;

use super::{Exposed, expose};
use crate::act::PASS;
use crate::act::{Patching, mark_call};
use crate::order::history::{History, StepId};
use crate::reuse::Reuse;
use crate::{Halt, Inliner, Memory, Policy};

/// Walks the call graph and inlines on the way. Other passes may take turns with it on each component.
#[derive(Debug)]
pub struct ComponentInliner<'a, 'm> {
    inliner: Inliner<'a>,
    walk: BottomUp,
    /// Callers that have split a component by inlining within it. Doing so again could split and join it for ever.
    has_split: FxHashSet<(GlobalId, ComponentId)>,
    /// With this, each edit goes through it, and may be made later or not at all.
    reuse: Option<Reuse<'m>>,
}

/// The state of one visit to a component.
#[derive(Default)]
struct Visit {
    /// Calls that inlining exposes go last, so that all of a cycle's functions grow evenly.
    queue: VecDeque<(Site, Option<StepId>)>,
    history: History,
    deleted: Vec<GlobalId>,
    dead_in_comdats: Vec<GlobalId>,
}

impl<'a, 'm> ComponentInliner<'a, 'm> {
    /// Starts before the first component of `walk`.
    ///
    /// With a `memory` no decision is logged or reported, the policies must be [`Builtin`](crate::Builtin), there can be
    /// no deferral, and no other pass may take turns.
    pub fn new(module: &Module, inliner: Inliner<'a>, walk: BottomUp, memory: Option<&'m mut Memory>) -> Self {
        Self { inliner, walk, has_split: FxHashSet::default(), reuse: memory.map(|memory| Reuse::new(module, memory)) }
    }

    /// Moves on to the next component, and says whether there is one.
    pub fn advance(&mut self) -> bool {
        self.walk.advance().is_some()
    }

    /// Whether nothing more will be inlined into a function.
    pub fn is_done_with(&self, function: GlobalId) -> bool {
        self.walk.is_done_with(function)
    }

    /// The functions of the current component.
    pub fn functions(&self) -> &[GlobalId] {
        self.walk.current().map_or(&[], |current| self.walk.graph().members(current))
    }

    /// Lets another pass change a function of the current component.
    pub fn edit<R>(&mut self, module: &mut Module, function: GlobalId, pass: impl FnOnce(&mut Module) -> R) -> R {
        module.body(function).into_iter().for_each(|body| self.inliner.known.uses.remove_body(module, body));
        let result = pass(module);
        module.body(function).into_iter().for_each(|body| self.inliner.known.uses.add_body(module, body));
        self.inliner.known.frequencies.take(function);
        self.refresh(module, function);
        result
    }

    /// Takes up the calls in the current component, and those that inlining them exposes.
    ///
    /// # Errors
    /// If the module grows past the limit, or the policy fails.
    pub fn inline(&mut self, module: &mut Module, policy: &dyn Policy, remarks: &mut Remarks) -> Result<(), Halt> {
        let mut visit = Visit::default();
        for function in self.functions().to_vec() {
            let mut find = || self.inliner.sites_in(module, function, PASS, remarks);
            let sites = match &mut self.reuse {
                Some(reuse) => reuse.facts(function).sites.get_or_insert_with(find),
                None => &find(),
            };
            visit.queue.extend(sites.iter().map(|site| (*site, None)));
        }
        while let Some(&(Site { caller, .. }, _)) = visit.queue.front() {
            // A function that has left the component gets a visit of its own.
            if module.contains(caller) && self.walk.graph().component_of(caller) == self.walk.current() {
                self.inline_batch(module, caller, policy, &mut visit, remarks)?;
            } else {
                visit.queue.pop_front();
            }
        }
        for function in self.inliner.whole_comdats(module, visit.dead_in_comdats) {
            self.delete(module, function);
            visit.deleted.push(function);
        }
        self.settle(module, None, remarks);
        visit.deleted.into_iter().for_each(|function| self.walk.remove(function));
        Ok(())
    }

    /// Takes up the calls at the front of the queue that stand in `caller`, then updates the graph.
    fn inline_batch(
        &mut self,
        module: &mut Module,
        caller: GlobalId,
        policy: &dyn Policy,
        visit: &mut Visit,
        remarks: &mut Remarks,
    ) -> Result<(), Halt> {
        let Some(component) = self.walk.current() else { return Ok(()) };
        let mut inlined_callees = Vec::new();
        while let Some((site, step)) =
            visit.queue.pop_front_if(|(it, _)| it.caller == caller || self.inliner.is_deleted(it.caller))
        {
            // Calls die with their function, which may even be the caller, if it has inlined its own last use.
            if self.inliner.is_deleted(site.caller) {
                continue;
            }
            if visit.history.includes(step, site.callee) {
                // The history ends with this visit, so the call itself must remember.
                self.mark(module, site, Attr::Flag(AttrKind::NoInline));
                self.rule_out(module, site, Outcome::Recursive);
                continue;
            } else if self.is_in(component, site.callee) && self.has_split.contains(&(caller, component)) {
                self.rule_out(module, site, Outcome::SplitsCycleAgain);
                continue;
            }
            let Some(exposed) = self.take_up(module, policy, site, remarks)? else { continue };
            inlined_callees.push(site.callee);
            let step = visit.history.add(site.callee, step);
            self.raise_costs_in_cycle(module, site, &exposed);
            visit.queue.extend(exposed.sites.into_iter().map(|exposed| (exposed, Some(step))));
            self.delete_if_dead(module, site.callee, visit);
        }

        self.settle(module, inlined_callees.first().and(Some(caller)), remarks);
        if !inlined_callees.is_empty() {
            self.refresh(module, caller);
            let was_split = self.walk.current() != Some(component) || self.walk.is_queued(component);
            if was_split && inlined_callees.iter().any(|callee| self.is_in(component, *callee)) {
                self.has_split.insert((caller, component));
            }
        }
        Ok(())
    }

    /// Brings the graph up to date with the body of a function in the current component.
    fn refresh(&mut self, module: &Module, function: GlobalId) {
        if self.walk.minds_edges() {
            let mut scan = || self.walk.scan(module, function);
            let edges = match self.reuse.as_mut().filter(|_| module.contains(function)) {
                Some(reuse) => reuse.facts(function).edges.get_or_insert_with(scan),
                None => &scan(),
            };
            self.walk.refresh(function, edges);
        }
    }

    fn is_in(&self, component: ComponentId, function: GlobalId) -> bool {
        self.walk.graph().component_of(function) == Some(component)
    }

    /// Unrolling another component's cycle into this caller gets dearer with each turn.
    fn raise_costs_in_cycle(&mut self, module: &mut Module, inlined: Site, exposed: &Exposed) {
        let cycle = self.walk.graph().component_of(inlined.callee);
        if cycle == self.walk.current() {
            return;
        }
        let multiplier = exposed.multiplier.wrapping_mul(self.inliner.settings.options.cycle_multiplier);
        let mut attribute = None;
        for &site in &exposed.sites {
            if cycle == self.walk.graph().component_of(site.callee) {
                let spell =
                    || Attr::String(module.symbol(COST_MULTIPLIER_ATTRIBUTE), module.symbol(multiplier.to_string()));
                let attribute = *attribute.get_or_insert_with(spell);
                self.mark(module, site, attribute);
            }
        }
    }

    fn delete_if_dead(&mut self, module: &mut Module, callee: GlobalId, visit: &mut Visit) {
        // A later pass may add calls of a library function.
        if !self.inliner.is_dead(module, callee) || library_function(module, callee).is_some() {
            return;
        }
        if module.global(callee).linkage.is_local() || module.global(callee).comdat.is_none() {
            self.delete(module, callee);
            visit.deleted.push(callee);
        } else {
            visit.dead_in_comdats.push(callee);
        }
    }
}

/// The edits, made at once or left to `reuse`.
impl ComponentInliner<'_, '_> {
    fn take_up(
        &mut self,
        module: &mut Module,
        policy: &dyn Policy,
        site: Site,
        remarks: &mut Remarks,
    ) -> Result<Option<Exposed>, Halt> {
        if let Some(reuse) = &mut self.reuse {
            let policy = policy.builtin().expect("only LLVM's policies are given a memory");
            return reuse.take_up(&mut self.inliner, module, policy, site, remarks);
        }
        let advice = self.inliner.ask(policy, module, site, remarks)?;
        let inlined = self.inliner.act(module, site, advice, Patching::WithinBatch, remarks)?;
        Ok(inlined.map(|inlined| expose(module, site, &inlined, &mut self.inliner.known.uses)))
    }

    fn rule_out(&mut self, module: &mut Module, site: Site, outcome: Outcome) {
        if self.reuse.is_none() {
            self.inliner.rule_out(module, site, outcome);
        }
    }

    fn mark(&mut self, module: &mut Module, site: Site, attribute: Attr) {
        match &mut self.reuse {
            Some(reuse) => reuse.mark(site, attribute),
            None => mark_call(module, site, attribute),
        }
    }

    fn delete(&mut self, module: &mut Module, function: GlobalId) {
        match &mut self.reuse {
            Some(reuse) => reuse.delete(&mut self.inliner, module, function),
            None => self.inliner.delete(module, function),
        }
    }

    /// `grown` is the caller of a batch that has inlined something.
    fn settle(&mut self, module: &mut Module, grown: Option<GlobalId>, remarks: &mut Remarks) {
        match &mut self.reuse {
            Some(reuse) => reuse.settle(&mut self.inliner, module, grown, remarks),
            None => grown.into_iter().for_each(|caller| self.inliner.end_batch(module, caller)),
        }
    }
}
