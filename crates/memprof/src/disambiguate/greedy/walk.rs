//! Depth-first walks of the context graph, without recursion.

use rustc_hash::FxHashSet;

use crate::disambiguate::graph::{Graph, NodeId};
use crate::disambiguate::survey::Step;

/// A depth-first walk that gives each node after those that it leads to. The graph may change between steps: a node is
/// given only once a second look finds nothing new beyond it.
#[derive(Default)]
pub(super) struct PostOrder {
    stack: Vec<Task>,
    seen: FxHashSet<NodeId>,
}

enum Task {
    Enter(NodeId),
    Leave(NodeId),
}

impl PostOrder {
    pub(super) fn start_at(&mut self, node: NodeId) {
        self.stack.push(Task::Enter(node));
    }

    pub(super) fn next(&mut self, successors: impl Fn(NodeId) -> Vec<NodeId>) -> Option<NodeId> {
        loop {
            let node = match self.stack.pop()? {
                Task::Enter(node) if !self.seen.insert(node) => continue,
                Task::Enter(node) | Task::Leave(node) => node,
            };
            let mut unseen = successors(node);
            unseen.retain(|successor| !self.seen.contains(successor));
            if unseen.is_empty() {
                return Some(node);
            }
            self.stack.push(Task::Leave(node));
            self.stack.extend(unseen.into_iter().rev().map(Task::Enter));
        }
    }
}

/// Marks each edge that leads back to a node on the way down from an outermost call.
pub(super) fn mark_back_edges(graph: &mut Graph) {
    let roots = graph.nodes().iter().filter(|(_, node)| node.callers.is_empty());
    let mut roots: Vec<_> = roots
        .filter_map(|(id, node)| if let Step::Call(site) = node.step { Some((site.index(), id)) } else { None })
        .collect();
    roots.sort_unstable();
    let (mut seen, mut open) = (FxHashSet::default(), FxHashSet::default());
    let mut stack: Vec<_> = roots.into_iter().rev().map(|(_, root)| Task::Enter(root)).collect();
    while let Some(task) = stack.pop() {
        match task {
            Task::Enter(node) if seen.insert(node) => {
                open.insert(node);
                stack.push(Task::Leave(node));
                for callee in graph.callees(node).into_iter().rev() {
                    if open.contains(&callee) {
                        graph.mark_back_edge(node, callee);
                    }
                    stack.push(Task::Enter(callee));
                }
            }
            Task::Enter(_) => {}
            Task::Leave(node) => _ = open.remove(&node),
        }
    }
}
