//! Tarjan's search for cycles, over part of the graph.
//!
//! A cycle lists its members from the last that the search left to the first. That is the order in which the inliner
//! takes them, and not the one that [`strongly_connected_components`](crate::strongly_connected_components) gives.

use optsim_ir::{GlobalId, SecondaryMap};

use super::Edge;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum State {
    /// It is no part of this search, or its cycle is complete.
    #[default]
    Closed,
    Open,
    /// It was the `n`th that the search entered, and its cycle is not complete.
    Entered(u32),
    /// It is in the one component that is known to reach every open function.
    Anchored,
}

/// A function on the path from the root.
#[derive(Clone, Debug)]
struct Step {
    function: GlobalId,
    number: u32,
    next_edge: usize,
    /// The lowest number that it is known to reach.
    lowest: u32,
    /// How many functions were waiting for their cycle when it was entered.
    waiting_before: usize,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Search {
    states: SecondaryMap<GlobalId, State>,
    anchored: Vec<GlobalId>,
    path: Vec<Step>,
    /// The functions that the search has left, and whose cycle is not complete.
    waiting: Vec<GlobalId>,
}

type Edges = SecondaryMap<GlobalId, Vec<Edge>>;

impl Search {
    /// Makes functions part of the next search.
    pub(super) fn open(&mut self, functions: impl IntoIterator<Item = GlobalId>) {
        functions.into_iter().for_each(|function| self.states[function] = State::Open);
    }

    /// The cycles of the edges that `follow` picks, each after those that it leads to. A function in none is alone.
    pub(super) fn cycles(
        &mut self,
        edges: &Edges,
        roots: &[GlobalId],
        follow: impl Fn(&Edge) -> bool,
    ) -> Vec<Vec<GlobalId>> {
        let mut cycles = Vec::new();
        for &root in roots {
            if self.states[root] == State::Open {
                self.search_from(root, edges, &follow, &mut cycles);
            }
        }
        cycles
    }

    /// Searches a component again after it has lost a call of `anchor`, which still reaches all of it. Returns the
    /// cycles that have come loose, and leaves in `members` those that still reach the anchor.
    pub(super) fn loosened(
        &mut self,
        edges: &Edges,
        members: &mut Vec<GlobalId>,
        anchor: GlobalId,
    ) -> Vec<Vec<GlobalId>> {
        self.open(members.iter().copied());
        self.states[anchor] = State::Anchored;
        self.anchored.push(anchor);
        let cycles = self.cycles(edges, members, |edge| edge.is_call);
        members.clear();
        members.append(&mut self.anchored);
        members.iter().for_each(|member| self.states[*member] = State::Closed);
        cycles
    }

    fn search_from(
        &mut self,
        root: GlobalId,
        edges: &Edges,
        follow: impl Fn(&Edge) -> bool,
        cycles: &mut Vec<Vec<GlobalId>>,
    ) {
        let Self { states, anchored, path, waiting } = self;
        let step =
            |function, number, waiting_before| Step { function, number, next_edge: 0, lowest: number, waiting_before };
        let (mut top, mut entered) = (step(root, 0, 0), 0);
        states[root] = State::Entered(0);
        'search: loop {
            for edge in &edges[top.function][top.next_edge..] {
                top.next_edge += 1;
                match states[edge.target] {
                    State::Closed => {}
                    _ if !follow(edge) => {}
                    State::Entered(number) => top.lowest = top.lowest.min(number),
                    State::Open => {
                        entered += 1;
                        states[edge.target] = State::Entered(entered);
                        path.push(std::mem::replace(&mut top, step(edge.target, entered, waiting.len())));
                        continue 'search;
                    }
                    State::Anchored => {
                        let on_path = path.drain(..).rev().map(|step| step.function);
                        for function in [top.function].into_iter().chain(waiting.drain(..)).chain(on_path) {
                            states[function] = State::Anchored;
                            anchored.push(function);
                        }
                        return;
                    }
                }
            }
            waiting.push(top.function);
            if top.lowest == top.number {
                let members: Vec<_> = waiting.drain(top.waiting_before..).rev().collect();
                members.iter().for_each(|member| states[*member] = State::Closed);
                cycles.push(members);
            }
            let Some(parent) = path.pop() else { return };
            top = Step { lowest: parent.lowest.min(top.lowest), ..parent };
        }
    }
}
