//! The context graph: a node for each call or copy of one, and an edge where a context runs from one to the next.
//!
//! The one fact that is stored is which node each [`Visit`] is at. Edges and tallies follow from it, and are kept up as
//! visits move. So a move costs as much as the contexts that move, however many others share the node.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use optsim_ir::{PrimaryMap, id};
use rustc_hash::{FxHashMap, FxHashSet};

use super::survey::{ContextId, Route, Step, Survey};

id! {
    #[derive(PartialOrd, Ord)]
    pub(super) struct NodeId;
}

id! {
    /// The visits of one context are numbered in a row, from its allocation outwards.
    #[derive(PartialOrd, Ord)]
    pub(super) struct VisitId;
}

/// What kinds of context a node or an edge carries, in the order in which callers are moved to clones. The last stay
/// with the original function, which is what callers that the profile never saw will run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Mix {
    Cold,
    Mixed,
    NotCold,
    Empty,
}

impl Mix {
    /// Whether contexts of these kinds can share a node. A mix is hinted not cold, so only all cold stands apart.
    pub(super) fn agrees_with(self, other: Self) -> bool {
        self == Self::Empty || other == Self::Empty || (self == Self::Cold) == (other == Self::Cold)
    }
}

impl fmt::Display for Mix {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Cold => "Cold",
            Self::Mixed => "NotColdCold",
            Self::NotCold => "NotCold",
            Self::Empty => "None",
        })
    }
}

/// How many visits of each kind there are.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Tally {
    cold: i32,
    not_cold: i32,
}

impl Tally {
    pub(super) fn add(&mut self, is_cold: bool, count: i32) {
        *(if is_cold { &mut self.cold } else { &mut self.not_cold }) += count;
    }

    pub(super) fn mix(self) -> Mix {
        match (self.cold, self.not_cold) {
            (0, 0) => Mix::Empty,
            (_, 0) => Mix::Cold,
            (0, _) => Mix::NotCold,
            _ => Mix::Mixed,
        }
    }
}

/// One step of one context.
#[derive(Clone, Copy, Debug)]
pub(super) struct Visit {
    pub(super) context: ContextId,
    pub(super) is_cold: bool,
    pub(super) node: NodeId,
}

#[derive(Debug)]
pub(super) struct Node {
    pub(super) step: Step,
    /// The node that it is a copy of, or itself.
    pub(super) original: NodeId,
    /// An original's copies, oldest first.
    pub(super) copies: Vec<NodeId>,
    /// Which clone of its function it stands in, once that is decided. The original function is 0.
    pub(super) version: u32,
    pub(super) tally: Tally,
    pub(super) callers: BTreeMap<NodeId, Edge>,
    pub(super) callees: BTreeSet<NodeId>,
}

/// An edge is never empty: it goes with its last visit.
#[derive(Debug)]
pub(super) struct Edge {
    /// The visits at the callee's end.
    pub(super) visits: BTreeSet<VisitId>,
    pub(super) tally: Tally,
    /// Its place in the queue of the callee's callers. A new edge joins at the back.
    ticket: usize,
}

#[derive(Default)]
pub(super) struct Graph {
    nodes: PrimaryMap<NodeId, Node>,
    visits: PrimaryMap<VisitId, Visit>,
    originals: FxHashMap<Step, NodeId>,
    tickets: usize,
    /// Steps of work done on the graph since it was built.
    pub(super) effort: usize,
}

impl std::ops::Index<NodeId> for Graph {
    type Output = Node;

    fn index(&self, node: NodeId) -> &Node {
        &self.nodes[node]
    }
}

impl std::ops::Index<VisitId> for Graph {
    type Output = Visit;

    fn index(&self, visit: VisitId) -> &Visit {
        &self.visits[visit]
    }
}

impl Graph {
    /// The graph of `routes`, with nothing cloned. Nodes are in the order that routes meet them, inlined calls last.
    pub(super) fn new(survey: &Survey, routes: &[Route]) -> Self {
        let mut graph = Self::default();
        let mut steps: Vec<_> = routes.iter().flat_map(|route| &route.steps).collect();
        steps.sort_by_key(|step| match **step {
            Step::Call(site) if survey.sites[site].stack_ids.len() > 1 => Some(site),
            _ => None,
        });
        for &step in steps {
            if !graph.originals.contains_key(&step) {
                let node = graph.add_node(step, graph.nodes.next_key());
                graph.originals.insert(step, node);
            }
        }
        for (context, route) in (0..).map(ContextId::at).zip(routes) {
            for step in &route.steps {
                let node = graph.originals[step];
                graph.visits.push(Visit { context, is_cold: route.is_cold, node });
                graph.nodes[node].tally.add(route.is_cold, 1);
            }
        }
        graph.visits.keys().for_each(|visit| graph.link(visit));
        graph
    }

    pub(super) fn nodes(&self) -> &PrimaryMap<NodeId, Node> {
        &self.nodes
    }

    pub(super) fn visits(&self) -> &PrimaryMap<VisitId, Visit> {
        &self.visits
    }

    pub(super) fn original_of(&self, step: Step) -> Option<NodeId> {
        self.originals.get(&step).copied()
    }

    /// An original node, then its copies.
    pub(super) fn family(&self, original: NodeId) -> impl Iterator<Item = NodeId> {
        std::iter::once(original).chain(self[original].copies.iter().copied())
    }

    /// The original nodes of allocations, in the module's order.
    pub(super) fn allocations(&self) -> Vec<NodeId> {
        let first_visits = self.visits.keys().filter(|&visit| self.inner(visit).is_none());
        let allocations: BTreeSet<_> = first_visits.map(|visit| self[self[visit].node].original).collect();
        allocations.into_iter().collect()
    }

    /// Whether a node is a call, which can be copied and redirected, and not a gap.
    pub(super) fn is_call(&self, node: NodeId) -> bool {
        matches!(self[node].step, Step::Call(_))
    }

    /// The same context's visit one step nearer to its allocation.
    pub(super) fn inner(&self, visit: VisitId) -> Option<VisitId> {
        self.in_same_context(visit, visit.index().checked_sub(1)?)
    }

    /// The same context's visit one step further out.
    pub(super) fn outer(&self, visit: VisitId) -> Option<VisitId> {
        self.in_same_context(visit, visit.index() + 1)
    }

    fn in_same_context(&self, visit: VisitId, other: usize) -> Option<VisitId> {
        let other = VisitId::at(other);
        (self.visits.get(other)?.context == self[visit].context).then_some(other)
    }

    pub(super) fn edge(&self, caller: NodeId, callee: NodeId) -> Option<&Edge> {
        self[callee].callers.get(&caller)
    }

    pub(super) fn edge_mix(&self, caller: NodeId, callee: NodeId) -> Mix {
        self.edge(caller, callee).map_or(Mix::Empty, |edge| edge.tally.mix())
    }

    /// The place of an edge among its rivals, which breaks every tie: the one with the lowest context id goes first.
    pub(super) fn seniority(&self, caller: NodeId, callee: NodeId) -> Option<VisitId> {
        self.edge(caller, callee)?.visits.first().copied()
    }

    /// A node's callers, in the order of their queue.
    pub(super) fn callers(&self, node: NodeId) -> Vec<NodeId> {
        let mut callers: Vec<_> = self[node].callers.keys().copied().collect();
        callers.sort_by_cached_key(|caller| self[node].callers[caller].ticket);
        callers
    }

    /// Sends a caller to the back of a node's queue.
    pub(super) fn requeue(&mut self, caller: NodeId, node: NodeId) {
        self.tickets += 1;
        self.nodes[node].callers.entry(caller).and_modify(|edge| edge.ticket = self.tickets);
    }

    /// A node's callees, by seniority.
    pub(super) fn callees(&self, node: NodeId) -> Vec<NodeId> {
        let mut callees: Vec<_> = self[node].callees.iter().copied().collect();
        callees.sort_by_cached_key(|&callee| self.seniority(node, callee));
        callees
    }

    /// Makes a copy of a node, with no contexts yet.
    pub(super) fn copy(&mut self, node: NodeId) -> NodeId {
        let Node { step, original, .. } = self[node];
        let copy = self.add_node(step, original);
        self.nodes[original].copies.push(copy);
        copy
    }

    fn add_node(&mut self, step: Step, original: NodeId) -> NodeId {
        let (copies, tally, callers, callees) = Default::default();
        self.nodes.push(Node { step, original, copies, version: 0, tally, callers, callees })
    }

    pub(super) fn set_version(&mut self, node: NodeId, version: u32) {
        self.nodes[node].version = version;
    }

    /// Makes `caller` call the copy `to` in place of `from`.
    pub(super) fn move_edge(&mut self, caller: NodeId, from: NodeId, to: NodeId) {
        let visits: Vec<_> = self.edge(caller, from).into_iter().flat_map(|edge| &edge.visits).copied().collect();
        visits.into_iter().for_each(|visit| self.move_visit(visit, to));
    }

    pub(super) fn move_visit(&mut self, visit: VisitId, to: NodeId) {
        let Visit { node: from, is_cold, .. } = self[visit];
        let ends = self.inner(visit).into_iter().chain([visit]);
        ends.clone().for_each(|end| self.unlink(end));
        self.nodes[from].tally.add(is_cold, -1);
        self.visits[visit].node = to;
        self.nodes[to].tally.add(is_cold, 1);
        ends.for_each(|end| self.link(end));
        self.effort += 1;
    }

    /// Enters a visit on the edge from its caller.
    fn link(&mut self, visit: VisitId) {
        let Some(outer) = self.outer(visit) else { return };
        let (caller, Visit { node, is_cold, .. }) = (self[outer].node, self[visit]);
        self.tickets += 1;
        let new = Edge { visits: BTreeSet::new(), tally: Tally::default(), ticket: self.tickets };
        let edge = self.nodes[node].callers.entry(caller).or_insert(new);
        edge.visits.insert(visit);
        edge.tally.add(is_cold, 1);
        self.nodes[caller].callees.insert(node);
    }

    fn unlink(&mut self, visit: VisitId) {
        let Some(outer) = self.outer(visit) else { return };
        let (caller, Visit { node, is_cold, .. }) = (self[outer].node, self[visit]);
        let edge = self.nodes[node].callers.get_mut(&caller).expect("the visit is on an edge");
        edge.visits.remove(&visit);
        edge.tally.add(is_cold, -1);
        if edge.visits.is_empty() {
            self.nodes[node].callers.remove(&caller);
            self.nodes[caller].callees.remove(&node);
        }
    }

    /// Works out every edge and tally afresh from the visits, and returns a node whose own differ.
    pub(super) fn find_inconsistency(&self) -> Option<NodeId> {
        let mut fresh = Self { visits: self.visits.clone(), ..Self::default() };
        for node in self.nodes.values() {
            fresh.add_node(node.step, node.original);
        }
        for (id, visit) in &self.visits {
            fresh.nodes[visit.node].tally.add(visit.is_cold, 1);
            fresh.link(id);
        }
        fn edges(node: &Node) -> impl Iterator<Item = (NodeId, &BTreeSet<VisitId>, Tally)> {
            node.callers.iter().map(|(&caller, edge)| (caller, &edge.visits, edge.tally))
        }
        self.nodes.keys().find(|&id| {
            let (kept, fresh) = (&self[id], &fresh[id]);
            kept.tally != fresh.tally || kept.callees != fresh.callees || !edges(kept).eq(edges(fresh))
        })
    }
}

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
