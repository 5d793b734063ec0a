//! Joining copies of a call that one caller needs together.
//!
//! Splitting for two allocations can leave a caller with edges to two copies of the same call. It can only reach one.

use indexmap::IndexMap;
use optsim_ir::PrimaryMap;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::walk::PostOrder;
use super::{TooCostly, spend};
use crate::disambiguate::graph::{Graph, NodeId};
use crate::disambiguate::survey::ContextId;

/// The original node of each context's allocation.
type Allocations = PrimaryMap<ContextId, NodeId>;

/// Callers go first, because a merged node brings together edges that may need merging in turn.
pub(super) fn merge_copies(graph: &mut Graph) -> Result<(), TooCostly> {
    let mut allocations = Allocations::default();
    for first in graph.visits().keys().filter(|&visit| graph.inner(visit).is_none()) {
        allocations.push(graph[graph[first].node].original);
    }
    let mut walk = PostOrder::default();
    for allocation in graph.allocations() {
        for root in graph.family(allocation).collect::<Vec<_>>() {
            walk.start_at(root);
            while let Some(caller) = walk.next(|node| graph.callers(node)) {
                let mut families = IndexMap::<NodeId, Vec<NodeId>, FxBuildHasher>::default();
                for callee in graph.callees(caller) {
                    families.entry(graph[callee].original).or_default().push(callee);
                }
                for mut copies in families.into_values() {
                    // On a cycle, one merge can take away the edges of the next.
                    copies.retain(|&copy| graph.edge(caller, copy).is_some());
                    if copies.len() > 1 {
                        merge(graph, caller, copies, &allocations)?;
                    }
                }
            }
        }
    }
    Ok(())
}

fn merge(
    graph: &mut Graph,
    caller: NodeId,
    mut copies: Vec<NodeId>,
    allocations: &Allocations,
) -> Result<(), TooCostly> {
    // The copy with the fewest callers is the likeliest to have none left over, and so to serve as the merged node.
    copies.sort_by_key(|&copy| (graph[copy].callers.len(), graph[copy].original == copy));
    let first = copies[0];
    let movers = callers_alike(graph, caller, &copies, allocations);
    let merged = if movers.len() == graph[first].callers.len() { first } else { graph.copy(first) };
    spend(graph, graph[first].callers.len() * copies.len())?;
    for copy in copies {
        movers.iter().for_each(|&mover| graph.move_edge(mover, copy, merged));
    }
    Ok(())
}

/// The callers that can share a merged node with `caller`, itself included: those that call all of `copies`, and
/// through each reach no allocation that `caller` does not.
fn callers_alike(graph: &Graph, caller: NodeId, copies: &[NodeId], allocations: &Allocations) -> Vec<NodeId> {
    let reached = |caller, copy| {
        graph.edge(caller, copy).map(|edge| edge.visits.iter().map(|&visit| allocations[graph[visit].context]))
    };
    let mut alike = graph.callers(copies[0]);
    alike.sort_by_key(|&other| other != caller);
    for &copy in copies {
        let allowed: FxHashSet<_> = reached(caller, copy).into_iter().flatten().collect();
        alike.retain(|&other| reached(other, copy).is_some_and(|mut its| its.all(|it| allowed.contains(&it))));
    }
    alike
}
