//! Sending flow along all the cheapest paths at once.
//!
//! One path at a time would give everything to one arm of a branch whose arms the samples cannot tell apart. So the
//! cheapest paths are gathered into an acyclic graph, and flow is divided equally at each of its forks.

use std::ops::Range;

use super::network::{Network, UNBOUNDED};

/// How often the search may enter a vertex that looked like a dead end because it led back into the current path.
const MAX_VISITS: u8 = 10;

#[derive(Clone, Copy, Default)]
struct Visit {
    state: State,
    count: u8,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum State {
    #[default]
    Unexplored,
    OnPath,
    /// It leads to the sink, and has this index among the forks.
    Kept(u32),
}

/// A vertex of the acyclic graph.
struct Fork {
    branches: Range<usize>,
    /// The part of the whole flow that passes here, if every fork divides it exactly.
    share: f64,
    /// The units that have arrived here and not moved on.
    held: i64,
}

/// An arc of the acyclic graph.
struct Branch {
    arc: usize,
    to_fork: usize,
    sent: i64,
}

/// A vertex on the search's current path.
struct Step {
    vertex: usize,
    untried: Range<usize>,
    leads_to_sink: bool,
}

/// The acyclic graph, whose buffers are kept between uses.
#[derive(Default)]
pub(super) struct EvenSplit {
    /// From the sink to the source: every branch leads to an earlier fork.
    forks: Vec<Fork>,
    branches: Vec<Branch>,
    visits: Vec<Visit>,
    path: Vec<Step>,
}

impl EvenSplit {
    /// Sends as much as can be divided evenly, and says whether that filled an arc. One cheapest path has `path_room`.
    pub(super) fn saturate_some_arc(&mut self, network: &mut Network, path_room: i64) -> bool {
        // Much narrower arcs are left out, or they would let only a trickle through.
        self.gather(network, (path_room / 2).max(1));
        let amount = self.largest_even_amount(network);
        self.pour(network, amount);
        self.return_leftovers();
        let mut saturated = false;
        for branch in self.branches.iter().filter(|branch| branch.sent > 0) {
            network.send(branch.arc, branch.sent);
            saturated |= network.arcs[branch.arc].room == 0;
        }
        saturated
    }

    /// Searches depth first along cheapest arcs, and keeps each vertex that leads to the sink as the search leaves it.
    fn gather(&mut self, network: &Network, min_room: i64) {
        let Network { source, sink, ref distances, .. } = *network;
        let usable = |from: usize, arc: usize| {
            let arc = &network.arcs[arc];
            let (to, distance) = (arc.to as usize, distances[from] + arc.cost);
            (arc.room >= min_room && distances[to] == distance && distance <= distances[sink]).then_some(to)
        };
        self.forks.clear();
        self.branches.clear();
        self.visits.clear();
        self.visits.resize(distances.len(), Visit::default());
        self.keep(sink, 0);
        self.enter(network, source);

        while let Some(step) = self.path.last_mut() {
            let vertex = step.vertex;
            if let Some(to) = step.untried.find_map(|arc| usable(vertex, arc)) {
                match self.visits[to] {
                    Visit { state: State::Kept(_), .. } => step.leads_to_sink = true,
                    Visit { state: State::Unexplored, count: ..MAX_VISITS } => self.enter(network, to),
                    _ => {}
                }
            } else if self.path.pop().is_some_and(|step| step.leads_to_sink) {
                let first_branch = self.branches.len();
                for arc in network.arcs_from(vertex) {
                    if let Some(State::Kept(fork)) = usable(vertex, arc).map(|to| self.visits[to].state) {
                        self.branches.push(Branch { arc, to_fork: fork as usize, sent: 0 });
                    }
                }
                self.keep(vertex, first_branch);
                if let Some(parent) = self.path.last_mut() {
                    parent.leads_to_sink = true;
                }
            } else {
                self.visits[vertex].state = State::Unexplored;
            }
        }
    }

    fn enter(&mut self, network: &Network, vertex: usize) {
        self.visits[vertex] = Visit { state: State::OnPath, count: self.visits[vertex].count + 1 };
        self.path.push(Step { vertex, untried: network.arcs_from(vertex), leads_to_sink: false });
    }

    fn keep(&mut self, vertex: usize, first_branch: usize) {
        self.visits[vertex].state = State::Kept(self.forks.len() as u32);
        self.forks.push(Fork { branches: first_branch..self.branches.len(), share: 0.0, held: 0 });
    }

    /// The most that can leave the source before some arc's exact share of it overflows.
    fn largest_even_amount(&mut self, network: &Network) -> i64 {
        let source = self.forks.len() - 1;
        self.forks[source].share = 1.0;
        let mut amount = UNBOUNDED;
        for fork in (1..=source).rev() {
            let branches = &self.branches[self.forks[fork].branches.clone()];
            let share = self.forks[fork].share / branches.len() as f64;
            for branch in branches {
                self.forks[branch.to_fork].share += share;
                let arc = &network.arcs[branch.arc];
                if arc.capacity != UNBOUNDED {
                    amount = amount.min((arc.room as f64 / share) as i64);
                }
            }
        }
        amount
    }

    /// Passes whole units from the source towards the sink, rounding each fork's shares up.
    fn pour(&mut self, network: &Network, amount: i64) {
        let source = self.forks.len() - 1;
        self.forks[source].held = amount;
        for fork in (1..=source).rev() {
            let branches = &mut self.branches[self.forks[fork].branches.clone()];
            let share = (self.forks[fork].held as u64).div_ceil(branches.len() as u64) as i64;
            for branch in branches {
                branch.sent = share.min(self.forks[fork].held).min(network.arcs[branch.arc].room);
                self.forks[fork].held -= branch.sent;
                self.forks[branch.to_fork].held += branch.sent;
            }
        }
        self.forks[0].held = 0;
    }

    /// Rounding can bring a fork more than its branches have room for. The excess goes back the way that it came.
    fn return_leftovers(&mut self) {
        for fork in 1..self.forks.len() {
            for branch in &mut self.branches[self.forks[fork].branches.clone()] {
                let excess = self.forks[branch.to_fork].held.min(branch.sent);
                branch.sent -= excess;
                self.forks[branch.to_fork].held -= excess;
                self.forks[fork].held += excess;
            }
        }
    }
}
