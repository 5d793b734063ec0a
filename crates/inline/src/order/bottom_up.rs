//! `inline`: callees before their callers, so that each is costed as inlining has left it.

use std::collections::VecDeque;

use optsim_analysis::{BottomUp, ComponentId, library_function};
use optsim_decisions::Outcome;
use optsim_inline_cost::{COST_MULTIPLIER_ATTRIBUTE, Site};
use optsim_ir::{Attr, AttrKind, ByteSlice, GlobalId, InstId, Module};
use optsim_remarks::Remarks;
use optsim_transform::devirtualize;
use rustc_hash::FxHashSet;

use crate::act::{Patching, caller_body, mark_call, site_at};
use crate::history::{History, StepId};
use crate::report::PASS;
use crate::{Halt, Inliner, Policy};

/// Walks the call graph and inlines on the way. Other passes may take turns with it on each component.
#[derive(Debug)]
pub struct ComponentInliner<'a> {
    inliner: Inliner<'a>,
    walk: BottomUp,
    /// Callers that have split a component by inlining within it. Doing so again could split and join it for ever.
    has_split: FxHashSet<(GlobalId, ComponentId)>,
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

impl<'a> ComponentInliner<'a> {
    /// Starts before the first component.
    pub fn new(module: &Module, inliner: Inliner<'a>) -> Self {
        Self { inliner, walk: BottomUp::new(module), has_split: FxHashSet::default() }
    }

    /// Moves on to the next component, and says whether there is one.
    pub fn advance(&mut self) -> bool {
        self.walk.advance().is_some()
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
        self.walk.refresh(module, function);
        result
    }

    /// Takes up the calls in the current component, and those that inlining them exposes.
    ///
    /// # Errors
    /// If the module grows past the limit, or the policy fails.
    pub fn inline(&mut self, module: &mut Module, policy: &dyn Policy, remarks: &mut Remarks) -> Result<(), Halt> {
        let mut visit = Visit::default();
        for function in self.functions().to_vec() {
            visit.queue.extend(self.inliner.sites_in(module, function, PASS, remarks).into_iter().map(|it| (it, None)));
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
            self.inliner.delete(module, function);
            visit.deleted.push(function);
        }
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
            visit.queue.pop_front_if(|(it, _)| it.caller == caller || !module.contains(it.caller))
        {
            // Calls die with their function, which may even be the caller, if it has inlined its own last use.
            if !module.contains(site.caller) {
                continue;
            }
            if visit.history.includes(step, site.callee) {
                // The history ends with this visit, so the call itself must remember.
                mark_call(module, site, Attr::Flag(AttrKind::NoInline));
                self.inliner.rule_out(module, site, Outcome::Recursive);
                continue;
            } else if self.is_in(component, site.callee) && self.has_split.contains(&(caller, component)) {
                self.inliner.rule_out(module, site, Outcome::SplitsCycleAgain);
                continue;
            }
            let advice = self.inliner.ask(policy, module, site, remarks)?;
            let Some(inlined) = self.inliner.act(module, site, advice, Patching::WithinBatch, remarks)? else {
                continue;
            };
            inlined_callees.push(site.callee);
            let step = visit.history.add(site.callee, step);
            for call in inlined.calls.into_iter().rev() {
                visit.queue.extend(self.exposed_site(module, site, call).map(|exposed| (exposed, Some(step))));
            }
            self.delete_if_dead(module, site.callee, visit);
        }

        if !inlined_callees.is_empty() {
            self.walk.refresh(module, caller);
            let was_split = self.walk.current() != Some(component) || self.walk.is_queued(component);
            if was_split && inlined_callees.iter().any(|callee| self.is_in(component, *callee)) {
                self.has_split.insert((caller, component));
            }
            self.inliner.known.frequencies.take(caller);
            // A clone has none of the room that a growing body keeps in hand.
            if module.contains(caller) {
                module.edit_body(caller, |_, body| *body = body.clone());
            }
        }
        Ok(())
    }

    fn is_in(&self, component: ComponentId, function: GlobalId) -> bool {
        self.walk.graph().component_of(function) == Some(component)
    }

    /// The site of a call that inlining `inlined` has brought in, if it is one to take up.
    fn exposed_site(&mut self, module: &mut Module, inlined: Site, call: InstId) -> Option<Site> {
        let caller = inlined.caller;
        let site = site_at(module, caller, call).or_else(|| {
            let callee = devirtualize(module, caller, call, &mut self.inliner.known.uses)?;
            Some(Site { caller, call, callee })
        })?;
        module.body(site.callee)?;
        // Unrolling another component's cycle into this caller gets dearer with each turn.
        let cycle = self.walk.graph().component_of(inlined.callee);
        if cycle != self.walk.current() && cycle == self.walk.graph().component_of(site.callee) {
            let attrs = caller_body(module, inlined)[inlined.call].op.call()?.attrs.function(module);
            let so_far = attrs
                .string(module, COST_MULTIPLIER_ATTRIBUTE)
                .and_then(|text| text.to_str().ok()?.parse().ok())
                .unwrap_or(1i32);
            let multiplier = so_far.wrapping_mul(self.inliner.settings.options.cycle_multiplier);
            mark_call(
                module,
                site,
                Attr::String(module.symbol(COST_MULTIPLIER_ATTRIBUTE), module.symbol(multiplier.to_string())),
            );
        }
        Some(site)
    }

    fn delete_if_dead(&mut self, module: &mut Module, callee: GlobalId, visit: &mut Visit) {
        // A later pass may add calls of a library function.
        if !self.inliner.is_dead(module, callee) || library_function(module, callee).is_some() {
            return;
        }
        if module.global(callee).linkage.is_local() || module.global(callee).comdat.is_none() {
            self.inliner.delete(module, callee);
            visit.deleted.push(callee);
        } else {
            visit.dead_in_comdats.push(callee);
        }
    }
}
