//! Copying calls until the cold contexts of each allocation have a path of their own.

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::{TooCostly, spend};
use crate::disambiguate::graph::{Graph, Mix, NodeId, PostOrder, Tally, VisitId};

/// The visits that one allocation's contexts make to each original node.
type VisitsByNode = FxHashMap<NodeId, Vec<VisitId>>;

pub(super) fn split_calls(graph: &mut Graph) -> Result<(), TooCostly> {
    let mut by_allocation = FxHashMap::<NodeId, Vec<VisitId>>::default();
    for first in graph.visits().keys().filter(|&visit| graph.inner(visit).is_none()) {
        let context = std::iter::successors(Some(first), |&visit| graph.outer(visit));
        by_allocation.entry(graph[first].node).or_default().extend(context);
    }
    let mut departures = Departures::default();
    for allocation in graph.allocations() {
        let mut visits = VisitsByNode::default();
        for &visit in &by_allocation[&allocation] {
            visits.entry(graph[visit].node).or_default().push(visit);
        }
        split_for_allocation(graph, allocation, &visits, &mut departures)?;
    }
    Ok(())
}

/// Callers go first, because splitting one gives its callees the separate edges that they are split by.
fn split_for_allocation(
    graph: &mut Graph,
    allocation: NodeId,
    visits: &VisitsByNode,
    departures: &mut Departures,
) -> Result<(), TooCostly> {
    let needs_splitting = |graph: &Graph, node| graph.is_call(node) && graph[node].tally.mix() == Mix::Mixed;
    let callers = |graph: &Graph, node| {
        if !needs_splitting(graph, node) {
            return Vec::new();
        }
        graph.callers(node).into_iter().filter(|caller| visits.contains_key(caller)).collect()
    };
    let mut done = FxHashSet::default();
    let mut walk = PostOrder::default();
    walk.start_at(allocation);
    while let Some(node) = walk.next(|node| callers(graph, node)) {
        let mut work = vec![node];
        while let Some(node) = work.pop() {
            done.insert(node);
            if needs_splitting(graph, node) {
                // On a cycle some callee had to go before its caller. It gets another turn.
                let callees = split_node(graph, node, &visits[&node], departures)?;
                work.extend(callees.into_iter().filter(|&callee| done.remove(&callee)));
            }
        }
    }
    Ok(())
}

/// For each node, the callers that have wholly moved to its copies, with the first node made after each had left.
#[derive(Default)]
struct Departures(FxHashMap<NodeId, FxHashMap<NodeId, NodeId>>);

impl Departures {
    fn note(&mut self, graph: &Graph, caller: NodeId, node: NodeId) {
        if graph.edge(caller, node).is_none() {
            self.0.entry(node).or_default().insert(caller, graph.nodes().next_key());
        }
    }

    /// Whether a node still has several callers. To LLVM, a copy of a caller is one even if it brings no context here.
    fn leave_rivals(&self, graph: &mut Graph, node: NodeId) -> Result<bool, TooCostly> {
        if graph[node].callers.len() > 1 {
            return Ok(true);
        }
        let none = FxHashMap::default();
        let gone = self.0.get(&node).unwrap_or(&none);
        spend(graph, gone.len())?;
        let known = graph[node].callers.keys().chain(gone.keys());
        let originals: FxHashSet<_> = known.map(|&caller| graph[caller].original).collect();
        let is_caller = |&caller: &NodeId| {
            graph.edge(caller, node).is_some()
                || !gone.contains_key(&caller) && gone.get(&graph[caller].original).is_none_or(|&next| caller < next)
        };
        Ok(originals.into_iter().flat_map(|original| graph.family(original)).filter(is_caller).nth(1).is_some())
    }
}

/// What a group of contexts needs of a node.
#[derive(Default)]
struct Needs {
    tally: Tally,
    by_callee: IndexMap<NodeId, Tally, FxBuildHasher>,
}

impl Needs {
    fn of(graph: &Graph, visits: &[VisitId]) -> Self {
        let mut needs = Self::default();
        for &visit in visits {
            needs.tally.add(graph[visit].is_cold, 1);
            if let Some(inner) = graph.inner(visit) {
                needs.by_callee.entry(graph[inner].node).or_default().add(graph[visit].is_cold, 1);
            }
        }
        needs
    }

    fn are_met_by(&self, graph: &Graph, node: NodeId) -> bool {
        self.tally.mix().agrees_with(graph[node].tally.mix())
            && self.by_callee.iter().all(|(&callee, tally)| tally.mix().agrees_with(graph.edge_mix(node, callee)))
    }
}

/// Moves each caller's share of `visits` to a copy that suits it. Returns the callees of the contexts that moved.
fn split_node(
    graph: &mut Graph,
    node: NodeId,
    visits: &[VisitId],
    departures: &mut Departures,
) -> Result<Vec<NodeId>, TooCostly> {
    spend(graph, visits.len())?;
    let mut shares = VisitsByNode::default();
    for &visit in visits.iter().filter(|&&visit| graph[visit].node == node) {
        if let Some(caller) = graph.outer(visit).map(|outer| graph[outer].node).filter(|&it| graph.is_call(it)) {
            shares.entry(caller).or_default().push(visit);
        }
    }
    let mut queue = graph.callers(node);
    spend(graph, queue.len())?;
    queue.sort_by_cached_key(|&caller| (graph.edge_mix(caller, node), graph.seniority(caller, node)));
    queue.iter().for_each(|&caller| graph.requeue(caller, node));

    let mut callees = Vec::new();
    for (caller, share) in queue.into_iter().filter_map(|caller| Some((caller, shares.remove(&caller)?))) {
        if graph[node].tally.mix() != Mix::Mixed || !departures.leave_rivals(graph, node)? {
            break;
        }
        let needs = Needs::of(graph, &share);
        if needs.are_met_by(graph, node) {
            continue;
        }
        let copies = &graph[node].copies;
        let tried = copies.iter().take_while(|&&copy| !needs.are_met_by(graph, copy)).count();
        let copy = copies.get(tried).copied().unwrap_or_else(|| graph.copy(node));
        share.into_iter().for_each(|visit| graph.move_visit(visit, copy));
        departures.note(graph, caller, node);
        callees.extend(needs.by_callee.keys());
        spend(graph, tried)?;
    }
    Ok(callees)
}
