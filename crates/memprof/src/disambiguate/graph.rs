//! The context graph: a node for each call or copy of one, and an edge where a context runs from one to the next.
//!
//! The one fact that is stored is the two ends of each [`Visit`]. Edges and tallies follow from it, and are kept up as
//! visits move. So a move costs as much as the contexts that move, however many others share the node.

use std::collections::{BTreeMap, BTreeSet};

use optsim_ir::{PrimaryMap, id};
use rustc_hash::FxHashMap;

use super::survey::{ContextId, Route, Step, Survey};
use super::tally::{Mix, Tally};

id! {
    #[derive(PartialOrd, Ord)]
    pub(super) struct NodeId;
}

id! {
    /// The visits of one context are numbered in a row, from its allocation outwards.
    #[derive(PartialOrd, Ord)]
    pub(super) struct VisitId;
}

/// One step of one context.
#[derive(Clone, Copy, Debug)]
pub(super) struct Visit {
    pub(super) context: ContextId,
    pub(super) is_cold: bool,
    pub(super) node: NodeId,
    /// The node that it comes from. On a cycle this need not be where the next visit out is: see [`Graph::move_share`].
    pub(super) caller: Option<NodeId>,
    /// The context's visits to one call form a ring, which without recursion holds just this one.
    next_turn: VisitId,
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
    /// Most nodes have one caller, and a map makes room for several at once, so the edges are boxed.
    pub(super) callers: FxHashMap<NodeId, Box<Edge>>,
    pub(super) callees: BTreeSet<NodeId>,
}

#[derive(Debug, Default)]
pub(super) struct Edge {
    /// The visits at the callee's end.
    pub(super) visits: BTreeSet<VisitId>,
    pub(super) tally: Tally,
    /// Whether it closes a cycle.
    pub(super) is_back: bool,
    /// Its place in the queue of the callee's callers. A new edge joins at the back.
    ticket: usize,
}

#[derive(Default)]
pub(super) struct Graph {
    nodes: PrimaryMap<NodeId, Node>,
    visits: PrimaryMap<VisitId, Visit>,
    originals: FxHashMap<Step, NodeId>,
    tickets: usize,
    /// Whether an edge can be without visits. LLVM's can while it splits calls, and they sway its choices.
    keeps_idle_edges: bool,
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
            let mut first_turns = FxHashMap::default();
            let nodes: Vec<_> = route.steps.iter().map(|step| graph.originals[step]).collect();
            for (index, &node) in nodes.iter().enumerate() {
                let (id, caller) = (graph.visits.next_key(), nodes.get(index + 1).copied());
                graph.visits.push(Visit { context, is_cold: route.is_cold, node, caller, next_turn: id });
                let first = *first_turns.entry(node).or_insert(id);
                graph.visits[id].next_turn = std::mem::replace(&mut graph.visits[first].next_turn, id);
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
        let inner = VisitId::at(visit.index().checked_sub(1)?);
        (self[inner].context == self[visit].context).then_some(inner)
    }

    /// Every visit by which the contexts of `share` go on from `node`, on any of their turns there.
    pub(super) fn onward(&self, node: NodeId, share: &[VisitId]) -> Vec<VisitId> {
        let firsts = share.chunk_by(|&a, &b| self[a].context == self[b].context).map(|visits| visits[0]);
        let turns = firsts.flat_map(|first| {
            std::iter::successors(Some(first), move |&turn| Some(self[turn].next_turn).filter(|&next| next != first))
        });
        turns.filter_map(|turn| self.inner(turn)).filter(|&inner| self[inner].caller == Some(node)).collect()
    }

    pub(super) fn edge(&self, caller: NodeId, callee: NodeId) -> Option<&Edge> {
        self[callee].callers.get(&caller).map(Box::as_ref)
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
        let mut queue: Vec<_> = self[node].callers.iter().map(|(&caller, edge)| (edge.ticket, caller)).collect();
        queue.sort_unstable();
        queue.into_iter().map(|(_, caller)| caller).collect()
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

    pub(super) fn mark_back_edge(&mut self, caller: NodeId, callee: NodeId) {
        self.edge_mut(caller, callee).is_back = true;
    }

    /// Keeps edges that have no visits, until [`Self::drop_idle_edges`].
    pub(super) fn keep_idle_edges(&mut self) {
        self.keeps_idle_edges = true;
    }

    pub(super) fn drop_idle_edges(&mut self) {
        self.keeps_idle_edges = false;
        self.nodes.keys().for_each(|node| self.drop_idle_edges_from(node));
    }

    pub(super) fn drop_idle_edges_from(&mut self, caller: NodeId) {
        for callee in self[caller].callees.clone() {
            if self.edge_mix(caller, callee) == Mix::Empty {
                self.remove_edge(caller, callee);
            }
        }
    }

    /// Makes a copy of a node, with an idle edge for each that the node has to a callee.
    pub(super) fn copy_with_edges(&mut self, node: NodeId) -> NodeId {
        let copy = self.copy(node);
        for callee in self[node].callees.clone() {
            self.edge_mut(copy, if callee == node { copy } else { callee });
            self.effort += 1;
        }
        copy
    }

    /// Makes `caller` call the copy `to` in place of `from`.
    pub(super) fn move_edge(&mut self, caller: NodeId, from: NodeId, to: NodeId) {
        if let Some(edge) = self.edge(caller, from).filter(|_| from != to) {
            self.move_share(caller, from, &Vec::from_iter(edge.visits.iter().copied()), to);
        }
    }

    /// Moves `share`, some visits of one edge in order, to another copy of the edge's callee.
    ///
    /// LLVM does not tell a context's turns round a cycle apart. So all of them go on from the copy, even those that
    /// still arrive at `from` by another edge. That is how recursion can leave a context with the wrong hint.
    pub(super) fn move_share(&mut self, caller: NodeId, from: NodeId, share: &[VisitId], to: NodeId) {
        let edge = &self[from].callers[&caller];
        let is_whole = edge.visits.len() == share.len();
        if is_whole && edge.is_back && self.edge(caller, to).is_none() {
            self.mark_back_edge(caller, to);
        }
        share.iter().for_each(|&visit| self.reconnect(visit, Some(caller), to));
        if is_whole {
            self.remove_edge(caller, from);
        }
        for visit in self.onward(from, share) {
            let callee = self[visit].node;
            self.reconnect(visit, Some(to), if callee == from { to } else { callee });
            let outer = VisitId::at(visit.index() + 1);
            if self[outer].caller.is_none() {
                self.reconnect(outer, None, to);
            }
        }
    }

    /// Moves one visit to a copy of its node, whatever the context does on its other turns.
    pub(super) fn move_visit(&mut self, visit: VisitId, to: NodeId) {
        self.reconnect(visit, self[visit].caller, to);
        if let Some(inner) = self.inner(visit) {
            self.reconnect(inner, Some(to), self[inner].node);
        }
    }

    fn reconnect(&mut self, visit: VisitId, caller: Option<NodeId>, node: NodeId) {
        self.unlink(visit);
        self.visits[visit] = Visit { caller, node, ..self[visit] };
        self.link(visit);
        self.effort += 1;
    }

    /// Enters a visit on its edge, and in the tallies of both ends.
    fn link(&mut self, visit: VisitId) {
        let Visit { node, caller, is_cold, .. } = self[visit];
        self.nodes[node].tally.add(is_cold, 1);
        let Some(caller) = caller else { return };
        self.nodes[caller].tally.add(is_cold, 1);
        let edge = self.edge_mut(caller, node);
        edge.visits.insert(visit);
        edge.tally.add(is_cold, 1);
    }

    fn unlink(&mut self, visit: VisitId) {
        let Visit { node, caller, is_cold, .. } = self[visit];
        self.nodes[node].tally.add(is_cold, -1);
        let Some(caller) = caller else { return };
        self.nodes[caller].tally.add(is_cold, -1);
        let edge = self.nodes[node].callers.get_mut(&caller).expect("the visit is on an edge");
        edge.visits.remove(&visit);
        edge.tally.add(is_cold, -1);
        if edge.visits.is_empty() && !self.keeps_idle_edges {
            self.remove_edge(caller, node);
        }
    }

    /// An edge, which is made if need be.
    fn edge_mut(&mut self, caller: NodeId, callee: NodeId) -> &mut Edge {
        self.tickets += 1;
        self.nodes[caller].callees.insert(callee);
        self.nodes[callee]
            .callers
            .entry(caller)
            .or_insert_with(|| Box::new(Edge { ticket: self.tickets, ..Edge::default() }))
    }

    fn remove_edge(&mut self, caller: NodeId, callee: NodeId) {
        let callers = &mut self.nodes[callee].callers;
        callers.remove(&caller);
        // Listing a map takes as long as it has room for.
        callers.shrink_to(4 * callers.len());
        self.nodes[caller].callees.remove(&callee);
    }

    /// Works out every edge and tally afresh from the visits, and returns a node whose own differ.
    pub(super) fn find_inconsistency(&self) -> Option<NodeId> {
        let mut fresh = Self { visits: self.visits.clone(), ..Self::default() };
        for node in self.nodes.values() {
            fresh.add_node(node.step, node.original);
        }
        self.visits.keys().for_each(|visit| fresh.link(visit));
        fn edges(node: &Node) -> BTreeMap<NodeId, (&BTreeSet<VisitId>, Tally)> {
            node.callers.iter().map(|(&caller, edge)| (caller, (&edge.visits, edge.tally))).collect()
        }
        self.nodes.keys().find(|&id| {
            let (kept, fresh) = (&self[id], &fresh[id]);
            kept.tally != fresh.tally || kept.callees != fresh.callees || edges(kept) != edges(fresh)
        })
    }
}
