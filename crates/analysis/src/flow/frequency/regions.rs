//! Solves one region at a time, from the innermost loop out to the function.
//!
//! One pass through a region pours a full mass into its header and lets it flow along the edges. What comes back to
//! the header says how often the region repeats. To the region around it, a solved region is then a single node whose
//! edges are its exits.

use optsim_ir::{Body, Module};

use super::irreducible::{self, Tangle};
use super::mass::{self, FULL, Mass, Node, Portion};
use super::real::Real;
use crate::{BranchProbabilities, ControlFlow};

/// How often a loop with no way out is taken to repeat.
const ENDLESS: Real = Real::power_of_two(12);

/// A solved loop, or the function.
struct Region {
    members: Vec<Member>,
    exits: Vec<Portion>,
    /// How many passes there are for each entry.
    repeats: Real,
}

struct Member {
    node: Node,
    /// The region that the node stands for, if it is more than a block.
    inner: Option<usize>,
    mass: Mass,
}

#[derive(Clone, Copy, Default)]
struct NodeState {
    /// The outermost solved region that it stands for.
    inner: Option<usize>,
    /// The node that stands for it, where it is in a solved irreducible region.
    stand_in: Option<Node>,
    role: Role,
    /// What has reached it in the region that is being solved.
    mass: Mass,
}

/// What a node is to the region that is being solved.
#[derive(Clone, Copy, Default, PartialEq)]
enum Role {
    #[default]
    Outside,
    /// With the mass that has come back to it.
    Header(Mass),
    Inside,
}

struct Solver<'a> {
    module: &'a Module,
    body: &'a Body,
    flow: &'a ControlFlow,
    probabilities: &'a BranchProbabilities,
    nodes: Vec<NodeState>,
    /// Each comes before the region around it.
    regions: Vec<Region>,
    portions: Vec<Portion>,
}

/// How often each reachable block runs for one call of the function, in reverse post-order.
pub(crate) fn solve(module: &Module, body: &Body, flow: &ControlFlow) -> Vec<Real> {
    let probabilities = &BranchProbabilities::of(module, body, flow);
    let nodes = vec![NodeState::default(); flow.order.len()];
    let mut solver = Solver { module, body, flow, probabilities, nodes, regions: Vec::new(), portions: Vec::new() };

    // A loop's header is a member of that loop, and stands for it in the next. The function is the last region.
    let loops = &flow.loops;
    let mut members = vec![Vec::new(); loops.ids().len() + 1];
    for (&block, node) in flow.order.iter().zip(0..) {
        let heads_loop = loops.innermost(block).is_some_and(|id| loops.header(id) == block);
        let regions = loops.around(block).map(|id| id.index()).chain([loops.ids().len()]);
        regions.take(1 + usize::from(heads_loop)).for_each(|region| members[region].push(node));
    }
    for mut members in members {
        if flow.is_irreducible {
            solver.solve_tangles(&mut members);
        }
        solver.nodes[members[0] as usize].mass = FULL;
        let exits = solver.pour(&members, 1);
        solver.close(&members, exits);
    }
    solver.frequencies()
}

impl Solver<'_> {
    /// Appends a node's edges with their weights, none of which is 0.
    fn edges(&self, node: Node, edges: &mut Vec<Portion>) {
        let edge = |to: Node, weight: u64| Portion {
            to: self.nodes[to as usize].stand_in.unwrap_or(to),
            amount: weight.max(1),
        };
        match self.nodes[node as usize].inner {
            Some(inner) => edges.extend(self.regions[inner].exits.iter().map(|exit| edge(exit.to, exit.amount))),
            None => {
                let successors = self.probabilities.edges(self.body, self.flow.order[node as usize]);
                edges.extend(successors.map(|(to, odds)| edge(self.flow.place(to), odds.steps().into())));
            }
        }
    }

    /// Lets the mass of the headers, which are the first members, flow through a region. Gives what leaves it.
    fn pour(&mut self, members: &[Node], headers: usize) -> Vec<Portion> {
        for (index, member) in members.iter().enumerate() {
            self.nodes[*member as usize].role = if index < headers { Role::Header(0) } else { Role::Inside };
        }
        let (mut portions, mut exits) = (std::mem::take(&mut self.portions), Vec::new());
        for &member in members {
            self.edges(member, &mut portions);
            mass::divide(self.nodes[member as usize].mass, &mut portions);
            for portion in portions.drain(..) {
                let target = &mut self.nodes[portion.to as usize];
                match &mut target.role {
                    Role::Outside => exits.push(portion),
                    Role::Header(returned) => *returned = returned.saturating_add(portion.amount),
                    Role::Inside => target.mass = target.mass.saturating_add(portion.amount),
                }
            }
        }
        self.portions = portions;
        exits
    }

    fn returned_to(&self, node: Node) -> Mass {
        if let Role::Header(returned) = self.nodes[node as usize].role { returned } else { 0 }
    }

    /// Records a region, for which its first member stands from now on.
    fn close(&mut self, members: &[Node], exits: Vec<Portion>) {
        let leaving = members.iter().fold(FULL, |left, member| left.saturating_sub(self.returned_to(*member)));
        let repeats = if leaving == 0 { ENDLESS } else { Real::ONE / mass::value(leaving) };
        let record = |&node: &Node| {
            let NodeState { inner, mass, .. } = std::mem::take(&mut self.nodes[node as usize]);
            Member { node, inner, mass }
        };
        let region = Region { members: members.iter().map(record).collect(), exits, repeats };
        self.nodes[members[0] as usize].inner = Some(self.regions.len());
        self.regions.push(region);
    }

    /// Solves the cycles among a region's members that are not natural loops, and leaves one node for each.
    fn solve_tangles(&mut self, members: &mut Vec<Node>) {
        for Tangle { members, headers } in irreducible::tangles(members, |node, edges| self.edges(node, edges)) {
            let measured =
                |header: &Node| irreducible::header_weight(self.module, self.body, self.flow.order[*header as usize]);
            let measured: Vec<_> = members[..headers].iter().map(measured).collect();
            let least = measured.iter().flatten().copied().min();
            self.fill_headers(&members, measured.iter().map(|weight| weight.or(least).unwrap_or(1)));
            let exits = self.pour(&members, headers);
            if least.is_none() {
                // An even start was only a guess. What came back to each header is a better one.
                let returned: Vec<_> = members[..headers].iter().map(|header| self.returned_to(*header)).collect();
                self.fill_headers(&members, returned.into_iter());
            }
            self.close(&members, exits);
            members[1..].iter().for_each(|member| self.nodes[*member as usize].stand_in = Some(members[0]));
        }
        members.retain(|member| self.nodes[*member as usize].stand_in.is_none());
    }

    /// Divides a full mass among the first members by weight. One of weight 0 keeps what it has.
    fn fill_headers(&mut self, members: &[Node], weights: impl Iterator<Item = u64>) {
        let portions = members.iter().zip(weights).map(|(&to, amount)| Portion { to, amount });
        let mut portions = portions.filter(|portion| portion.amount > 0).collect();
        mass::divide(FULL, &mut portions);
        portions.iter().for_each(|portion| self.nodes[portion.to as usize].mass = portion.amount);
    }

    /// Multiplies each block's mass by the passes through all the regions around it.
    fn frequencies(mut self) -> Vec<Real> {
        let mut frequencies = vec![Real::ONE; self.nodes.len()];
        while let Some(region) = self.regions.pop() {
            for Member { node, inner, mass } in region.members {
                match inner.map(|inner| &mut self.regions[inner]) {
                    Some(inner) => inner.repeats = region.repeats * inner.repeats * mass::value(mass),
                    None => frequencies[node as usize] = region.repeats * mass::value(mass),
                }
            }
        }
        frequencies
    }
}
