//! Copying calls until the cold contexts of each allocation have a path of their own.
//!
//! Callers go first, because splitting one gives its callees the separate edges that they are split by. A caller that
//! closes a cycle cannot, so it waits until its turn comes in the callee's queue.

use std::rc::Rc;

use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::{TooCostly, spend, walk};
use crate::disambiguate::graph::{Graph, NodeId, VisitId};
use crate::disambiguate::survey::ContextId;
use crate::disambiguate::tally::{Mix, Tally};

/// An allocation puts all of a node's callers in order, unless over this many are none of its concern. Their order only
/// numbers the clones, and sorting thousands for each allocation would be quadratic.
const BYSTANDERS_SORTED: usize = 64;

type VisitsByNode = FxHashMap<NodeId, Vec<VisitId>>;

/// The contexts that may move, if not all of the allocation's.
type Scope = Option<Rc<FxHashSet<ContextId>>>;

pub(super) fn split_calls(graph: &mut Graph) -> Result<(), TooCostly> {
    let mut by_allocation = VisitsByNode::default();
    let all: Vec<_> = graph.visits().keys().collect();
    for context in all.chunk_by(|&a, &b| graph[a].context == graph[b].context) {
        by_allocation.entry(graph[context[0]].node).or_default().extend(context);
    }
    walk::mark_back_edges(graph);
    graph.keep_idle_edges();
    for allocation in graph.allocations() {
        let mut visits = VisitsByNode::default();
        for &visit in &by_allocation[&allocation] {
            visits.entry(graph[graph[visit].node].original).or_default().push(visit);
        }
        Splitter { graph, visits, entered: FxHashSet::default(), tasks: vec![Task::Enter(allocation, None)] }.run()?;
    }
    graph.drop_idle_edges();
    Ok(())
}

/// Splits for one allocation.
struct Splitter<'a> {
    graph: &'a mut Graph,
    /// The visits that the allocation's contexts make to each original node.
    visits: VisitsByNode,
    entered: FxHashSet<NodeId>,
    tasks: Vec<Task>,
}

enum Task {
    /// Have a node's callers split, and then the node.
    Enter(NodeId, Scope),
    /// Its callers are done.
    Split(NodeId, Scope),
    /// The caller that closes a cycle is done, so its share can move and the queue go on.
    Resume { queue: Queue, caller: NodeId, share: Vec<VisitId> },
}

/// A node's callers, in the order in which they may move to its copies.
struct Queue {
    node: NodeId,
    scope: Scope,
    callers: Vec<NodeId>,
    served: usize,
}

impl Splitter<'_> {
    fn run(mut self) -> Result<(), TooCostly> {
        while let Some(task) = self.tasks.pop() {
            match task {
                Task::Enter(node, scope) => self.enter(node, &scope)?,
                Task::Split(node, scope) if self.has_rivals(node) => {
                    let mut callers = self.callers(node);
                    callers.sort_by_cached_key(|&it| (self.graph.edge_mix(it, node), self.graph.seniority(it, node)));
                    callers.iter().for_each(|&caller| self.graph.requeue(caller, node));
                    self.serve(Queue { node, scope, callers, served: 0 })?;
                }
                Task::Split(..) => {}
                Task::Resume { queue, caller, share } => {
                    self.close_cycle(&queue, caller, &share)?;
                    self.serve(queue)?;
                }
            }
        }
        Ok(())
    }

    fn enter(&mut self, node: NodeId, scope: &Scope) -> Result<(), TooCostly> {
        let graph = &*self.graph;
        let is_mixed = graph.is_call(node) && graph[node].tally.mix() == Mix::Mixed;
        if !(is_mixed && self.visits.contains_key(&node) && self.entered.insert(node)) {
            return Ok(());
        }
        self.tasks.push(Task::Split(node, scope.clone()));
        let callers = self.callers(node);
        let ahead = callers.iter().rev().filter(|caller| !graph[node].callers[caller].is_back);
        self.tasks.extend(ahead.map(|&caller| Task::Enter(caller, scope.clone())));
        spend(self.graph, callers.len())
    }

    fn callers(&self, node: NodeId) -> Vec<NodeId> {
        let visits = &self.visits[&node];
        if self.graph[node].callers.len() <= visits.len() + BYSTANDERS_SORTED {
            return self.graph.callers(node);
        }
        let here = visits.iter().map(|&visit| self.graph[visit]).filter(|visit| visit.node == node);
        here.filter_map(|visit| visit.caller).collect::<IndexSet<_, FxBuildHasher>>().into_iter().collect()
    }

    /// Whether a node has both kinds of context, and several callers to tell them apart by.
    fn has_rivals(&self, node: NodeId) -> bool {
        self.graph[node].tally.mix() == Mix::Mixed && self.graph[node].callers.len() > 1
    }

    /// Those of `visits` that are on one edge.
    fn on_edge(&self, caller: NodeId, node: NodeId, visits: &[VisitId]) -> Vec<VisitId> {
        visits
            .iter()
            .copied()
            .filter(|&it| self.graph[it].node == node && self.graph[it].caller == Some(caller))
            .collect()
    }

    /// Moves each caller's share of the contexts to a copy, unless the node itself suits it.
    fn serve(&mut self, mut queue: Queue) -> Result<(), TooCostly> {
        let node = queue.node;
        spend(self.graph, self.visits[&node].len())?;
        let mut shares = VisitsByNode::default();
        for &id in &self.visits[&node] {
            let visit = self.graph[id];
            if let Some(caller) = visit.caller.filter(|&caller| self.graph.is_call(caller))
                && queue.scope.as_ref().is_none_or(|scope| scope.contains(&visit.context))
            {
                shares.entry(caller).or_default().push(id);
            }
        }
        while let Some(&caller) = queue.callers.get(queue.served).filter(|_| self.has_rivals(node)) {
            queue.served += 1;
            let share = self.on_edge(caller, node, &shares.remove(&caller).unwrap_or_default());
            if share.is_empty() {
                continue;
            }
            let is_back = self.graph[node].callers[&caller].is_back;
            if is_back && self.graph[caller].original == caller && !self.entered.contains(&caller) {
                let scope = Some(Rc::new(share.iter().map(|&visit| self.graph[visit].context).collect()));
                self.tasks.extend([Task::Resume { queue, caller, share }, Task::Enter(caller, scope)]);
                break;
            }
            let needs = Needs::of(self.graph, node, &share);
            if is_back || !needs.are_met_by(self.graph, node) {
                self.move_to_copy(caller, node, &share, &needs)?;
            }
        }
        Ok(())
    }

    /// Moves the part of `share` that now comes from a new copy of `caller`, or else the part that `caller` has kept.
    fn close_cycle(&mut self, queue: &Queue, caller: NodeId, share: &[VisitId]) -> Result<(), TooCostly> {
        let node = queue.node;
        spend(self.graph, self.graph[node].callers.len() + self.graph[caller].callees.len())?;
        self.graph.drop_idle_edges_from(caller);
        let queued: FxHashSet<_> = queue.callers.iter().collect();
        let mut heirs = self.graph.callers(node);
        heirs.retain(|heir| self.graph[*heir].original == caller && !queued.contains(heir));
        let mut parts = heirs.into_iter().chain([caller]).map(|heir| (heir, self.on_edge(heir, node, share)));
        let Some((heir, part)) = parts.find(|(_, part)| !part.is_empty()) else { return Ok(()) };
        self.move_to_copy(heir, node, &part, &Needs::of(self.graph, node, &part))
    }

    /// Takes the oldest copy that suits the share, or a new one.
    fn move_to_copy(
        &mut self,
        caller: NodeId,
        node: NodeId,
        share: &[VisitId],
        needs: &Needs,
    ) -> Result<(), TooCostly> {
        let copies = &self.graph[node].copies;
        let tried = copies.iter().take_while(|&&copy| !needs.are_met_by(self.graph, copy)).count();
        let copy = copies.get(tried).copied().unwrap_or_else(|| self.graph.copy_with_edges(node));
        self.graph.move_share(caller, node, share, copy);
        spend(self.graph, tried)
    }
}

/// What a group of contexts needs of a node.
#[derive(Default)]
struct Needs {
    tally: Tally,
    by_callee: IndexMap<NodeId, Tally, FxBuildHasher>,
}

impl Needs {
    fn of(graph: &Graph, node: NodeId, share: &[VisitId]) -> Self {
        let mut needs = Self::default();
        share.iter().for_each(|&visit| needs.tally.add(graph[visit].is_cold, 1));
        for visit in graph.onward(node, share) {
            needs.by_callee.entry(graph[visit].node).or_default().add(graph[visit].is_cold, 1);
        }
        needs
    }

    fn are_met_by(&self, graph: &Graph, node: NodeId) -> bool {
        self.tally.mix().agrees_with(graph[node].tally.mix())
            && self.by_callee.iter().all(|(&callee, tally)| tally.mix().agrees_with(graph.edge_mix(node, callee)))
    }
}
