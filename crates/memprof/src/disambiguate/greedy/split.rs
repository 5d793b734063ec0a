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
    for allocation in graph.allocations() {
        let mut visits = VisitsByNode::default();
        for &visit in &by_allocation[&allocation] {
            visits.entry(graph[visit].node).or_default().push(visit);
        }
        split_for_allocation(graph, allocation, &visits)?;
    }
    Ok(())
}

/// Callers go first, because splitting one gives its callees the separate edges that they are split by.
fn split_for_allocation(graph: &mut Graph, allocation: NodeId, visits: &VisitsByNode) -> Result<(), TooCostly> {
    let needs_splitting = |graph: &Graph, node| graph.is_call(node) && graph[node].tally.mix() == Mix::Mixed;
    let callers = |graph: &Graph, node| {
        if !needs_splitting(graph, node) {
            return Vec::new();
        }
        let outer = visits[&node].iter().filter_map(|&visit| graph.outer(visit));
        outer.map(|visit| graph[graph[visit].node].original).collect()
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
                let callees = split_node(graph, node, &visits[&node])?;
                work.extend(callees.into_iter().filter(|&callee| done.remove(&callee)));
            }
        }
    }
    Ok(())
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
fn split_node(graph: &mut Graph, node: NodeId, visits: &[VisitId]) -> Result<Vec<NodeId>, TooCostly> {
    spend(graph, visits.len())?;
    let mut shares = IndexMap::<NodeId, Vec<VisitId>, FxBuildHasher>::default();
    for &visit in visits.iter().filter(|&&visit| graph[visit].node == node) {
        if let Some(caller) = graph.outer(visit).map(|outer| graph[outer].node).filter(|&it| graph.is_call(it)) {
            shares.entry(caller).or_default().push(visit);
        }
    }
    shares.sort_by_cached_key(|&caller, _| (graph.edge_mix(caller, node), graph.seniority(caller, node)));
    shares.keys().for_each(|&caller| graph.requeue(caller, node));

    let mut callees = Vec::new();
    for share in shares.into_values() {
        if graph[node].tally.mix() != Mix::Mixed || graph[node].callers.len() <= 1 {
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
        callees.extend(needs.by_callee.keys());
        spend(graph, tried)?;
    }
    Ok(callees)
}
