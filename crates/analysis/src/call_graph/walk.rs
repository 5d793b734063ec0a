//! Visiting components from the bottom up, while the visits change the graph.

use optsim_ir::{GlobalId, Module, SecondaryMap};
use rustc_hash::FxHashMap;

use super::{CallGraph, ComponentId, Edge};

/// A walk over a call graph. A component whose shape a visit changes is visited again.
#[derive(Clone, Debug)]
pub struct BottomUp {
    graph: CallGraph,
    next_group: usize,
    /// The components of the current group that are still to come, the next one last.
    queue: Vec<ComponentId>,
    /// Where each stands in `queue`. Queueing one again moves it, and leaves an entry behind that no longer counts.
    queued_at: SecondaryMap<ComponentId, Option<usize>>,
    current: Option<ComponentId>,
    /// Whether the visit under way has left its function in another component than it began in.
    has_moved: bool,
    /// Whether it is the repeat of such a visit.
    is_repeat: bool,
}

impl BottomUp {
    /// A walk that has not begun.
    pub fn new(module: &Module) -> Self {
        let (graph, queued_at) = (CallGraph::of(module), SecondaryMap::new());
        Self { graph, next_group: 0, queue: Vec::new(), queued_at, current: None, has_moved: false, is_repeat: false }
    }

    /// The graph as it is now.
    pub fn graph(&self) -> &CallGraph {
        &self.graph
    }

    /// The component being visited, unless the visit has deleted it.
    pub fn current(&self) -> Option<ComponentId> {
        self.current.filter(|current| !self.graph.members(*current).is_empty())
    }

    /// Whether a component waits for a visit.
    pub fn is_queued(&self, component: ComponentId) -> bool {
        self.queued_at[component].is_some()
    }

    /// Begins the next visit, if there is one.
    pub fn advance(&mut self) -> Option<ComponentId> {
        let just_repeated = self.current.filter(|_| self.is_repeat);
        self.is_repeat = std::mem::take(&mut self.has_moved) && self.current().is_some();
        if self.is_repeat {
            return self.current;
        }
        loop {
            let Some(next) = self.queue.pop() else {
                let group = self.graph.groups.get(self.next_group)?.clone();
                self.next_group += 1;
                self.enqueue(&group);
                continue;
            };
            let counts = self.queued_at[next].take_if(|at| *at == self.queue.len()).is_some();
            if counts && Some(next) != just_repeated && !self.graph.members(next).is_empty() {
                self.current = Some(next);
                return self.current;
            }
        }
    }

    /// Makes these the next components, in this order.
    fn enqueue(&mut self, components: &[ComponentId]) {
        for &component in components.iter().rev() {
            self.queued_at[component] = Some(self.queue.len());
            self.queue.push(component);
        }
    }

    /// Brings the graph up to date with the body of `function`, which is in the current component. Afterwards the
    /// current component is the one that it has ended up in.
    pub fn refresh(&mut self, module: &Module, function: GlobalId) {
        let Some(before) = self.current else { return };
        let group = self.graph.components[before].group;
        // Only edges within a group can change an order, and most functions are alone in theirs.
        if self.graph.groups[group].len() == 1 && self.graph.members(before).len() == 1 {
            return;
        }
        let body = module.contains(function).then(|| module.body(function)).flatten();
        let mut found = body.map_or(Vec::new(), |body| self.graph.scanner.edges(module, body));
        let is_inside = |edge: &Edge| {
            self.graph.component_of[edge.target].is_some_and(|it| self.graph.components[it].group == group)
        };
        found.retain(is_inside);
        let old: Vec<_> = self.graph.edges[function].iter().copied().filter(is_inside).collect();
        let was_call: FxHashMap<_, _> = old.iter().map(|edge| (edge.target, edge.is_call)).collect();
        let is_call: FxHashMap<_, _> = found.iter().map(|edge| (edge.target, edge.is_call)).collect();
        let found_as = |now: bool, before: Option<bool>| {
            let matching =
                found.iter().filter(|edge| edge.is_call == now && was_call.get(&edge.target).copied() == before);
            matching.map(|edge| edge.target).collect::<Vec<_>>()
        };

        // Calls are taken away before any is added, so a cycle that inlining has only shortened is split and joined.
        let gone = old.iter().filter(|edge| edge.is_call && !is_call.contains_key(&edge.target));
        let lost: Vec<_> = gone.map(|edge| edge.target).chain(found_as(false, Some(true))).collect();
        let gained = [found_as(true, Some(false)), found_as(true, None)].concat();
        let added = [found_as(false, None), found_as(true, None)].concat();
        let edges = &mut self.graph.edges[function];
        *edges = old.iter().copied().chain(added.into_iter().map(|target| Edge { target, is_call: false })).collect();
        let places: FxHashMap<_, _> = edges.iter().enumerate().map(|(place, edge)| (edge.target, place)).collect();
        for target in lost {
            self.graph.edges[function][places[&target]].is_call = false;
            self.follow_lost_call(target);
        }
        for target in gained {
            self.follow_gained_call(target);
            self.graph.edges[function][places[&target]].is_call = true;
        }
        self.has_moved |= self.current != Some(before);
    }

    fn follow_lost_call(&mut self, target: GlobalId) {
        let Some(old) = self.current.filter(|current| self.graph.component_of(target) == Some(*current)) else {
            return;
        };
        if let [own, others @ ..] = &*self.graph.split(old, target) {
            self.enqueue(&[old]);
            self.enqueue(others);
            self.current = Some(*own);
        }
    }

    fn follow_gained_call(&mut self, target: GlobalId) {
        let Some((own, called)) = self.current.zip(self.graph.component_of(target)) else { return };
        let (group, old_place) = (self.graph.components[own].group, self.graph.components[own].place);
        if self.graph.components[called].place <= old_place {
            return;
        }
        self.graph.order_after(own, called);
        let own = if self.graph.members(own).is_empty() { called } else { own };
        self.current = Some(own);
        // What has moved ahead of this component is visited first, and then this one again.
        let moved = self.graph.groups[group][old_place..=self.graph.components[own].place].to_vec();
        if moved.len() > 1 {
            self.enqueue(&moved);
        }
    }

    /// Takes out a function that nothing uses any more.
    pub fn remove(&mut self, function: GlobalId) {
        self.graph.edges[function].clear();
        if let Some(component) = self.graph.component_of(function) {
            self.graph.components[component].members.clear();
        }
    }
}
