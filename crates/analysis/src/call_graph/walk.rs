//! Visiting components from the bottom up, while the visits change the graph.

use optsim_ir::{GlobalId, Module, SecondaryMap};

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
    /// Blank but for the time of a refresh.
    marks: SecondaryMap<GlobalId, Mark>,
}

/// What the function being refreshed has to do with another.
#[derive(Clone, Copy, Debug, Default)]
struct Mark {
    /// Where its edge stands.
    place: Option<usize>,
    /// Whether the body still calls or mentions it.
    is_found: bool,
}

/// What a function calls and mentions within its own group. No other edge can change an order.
#[derive(Debug)]
pub struct GroupEdges(Vec<Edge>);

impl BottomUp {
    /// A walk that has not begun.
    pub fn new(module: &Module) -> Self {
        let (graph, queued_at) = (CallGraph::of(module), SecondaryMap::new());
        Self {
            graph,
            next_group: 0,
            queue: Vec::new(),
            queued_at,
            current: None,
            has_moved: false,
            is_repeat: false,
            marks: SecondaryMap::new(),
        }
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

    /// Whether no visit to a function is under way or still to come.
    pub fn is_done_with(&self, function: GlobalId) -> bool {
        self.graph
            .component_of(function)
            .is_none_or(|component| self.graph.components[component].group + 1 < self.next_group)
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

    /// Whether the edges of the current component can change any order. Most functions are alone in their group.
    pub fn minds_edges(&self) -> bool {
        let is_alone = |component: ComponentId| {
            self.graph.groups[self.graph.components[component].group].len() == 1
                && self.graph.members(component).len() == 1
        };
        self.current.is_some_and(|current| !is_alone(current))
    }

    /// Finds the edges that a function has now. It has none if it has been deleted.
    pub fn scan(&mut self, module: &Module, function: GlobalId) -> GroupEdges {
        let body = module.contains(function).then(|| module.body(function)).flatten();
        let found = body.map_or(Vec::new(), |body| self.graph.scanner.edges(module, body));
        GroupEdges(self.graph.within_group(function, &found))
    }

    /// Gives `function`, which is in the current component, new edges. Afterwards the current component is the one that
    /// it has ended up in.
    pub fn refresh(&mut self, function: GlobalId, GroupEdges(found): &GroupEdges) {
        let Some(before) = self.current else { return };
        let old = self.graph.within_group(function, &self.graph.edges[function]);
        // An edge that is gone stays, as a mention.
        let (marks, edges) = (&mut self.marks, &mut self.graph.edges[function]);
        old.iter()
            .enumerate()
            .for_each(|(place, edge)| marks[edge.target] = Mark { place: Some(place), is_found: false });
        found.iter().for_each(|edge| marks[edge.target].is_found = true);
        let found_as = |now: bool, before: Option<bool>| {
            let was_call = |edge: &Edge| marks[edge.target].place.map(|place| old[place].is_call);
            found.iter().filter(move |edge| edge.is_call == now && was_call(edge) == before).map(|edge| edge.target)
        };

        // Calls are taken away before any is added, so a cycle that inlining has only shortened is split and joined.
        let gone = old.iter().filter(|edge| edge.is_call && !marks[edge.target].is_found);
        let lost: Vec<_> = gone.map(|edge| edge.target).chain(found_as(false, Some(true))).collect();
        let gained: Vec<_> = found_as(true, Some(false)).chain(found_as(true, None)).collect();
        let added = found_as(false, None).chain(found_as(true, None)).map(|target| Edge { target, is_call: false });
        *edges = old.iter().copied().chain(added).collect();
        edges.iter().enumerate().for_each(|(place, edge)| marks[edge.target].place = Some(place));
        let placed = |target: GlobalId| Some((target, marks[target].place?));
        let [lost, gained] = [lost, gained].map(|targets| Vec::from_iter(targets.into_iter().filter_map(placed)));
        edges.iter().for_each(|edge| marks[edge.target] = Mark::default());

        for (target, place) in lost {
            self.graph.edges[function][place].is_call = false;
            self.follow_lost_call(target);
        }
        for (target, place) in gained {
            self.follow_gained_call(target);
            self.graph.edges[function][place].is_call = true;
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
