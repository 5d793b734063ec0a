//! Giving each copy of a call a clone of its function to stand in, and each caller a clone to call.
//!
//! A function's calls are taken in turn. Earlier calls have already tied callers to versions of the function, and a
//! version has room for one copy of each call. Where a caller's version is taken, the caller moves to a new one.

use std::collections::VecDeque;

use indexmap::IndexMap;
use optsim_ir::{GlobalId, SecondaryMap};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::walk::PostOrder;
use super::{TooCostly, spend};
use crate::disambiguate::graph::{Graph, NodeId};
use crate::disambiguate::plan::{Action, Plan};
use crate::disambiguate::survey::{Step, Survey};
use crate::disambiguate::tally::Mix;

pub(super) fn assign_to_clones(survey: &Survey, graph: &mut Graph) -> Result<Plan, TooCostly> {
    let mut calls_by_function = IndexMap::<GlobalId, Vec<NodeId>, FxBuildHasher>::default();
    for (id, site) in &survey.sites {
        calls_by_function.entry(site.function).or_default().extend(graph.original_of(Step::Call(id)));
    }
    let mut plan = Plan::default();
    let mut assigner = Assigner { graph, targets: SecondaryMap::new(), versions: 0 };
    for (function, calls) in calls_by_function {
        assigner.versions = 0;
        for &call in &calls {
            if !assigner.graph[call].copies.is_empty() {
                assigner.place_copies(call, calls.len())?;
            }
        }
        (1..assigner.versions).for_each(|_| _ = plan.add_version(function));
    }
    assigner.write_actions(survey, &mut plan);
    Ok(plan)
}

struct Assigner<'a> {
    graph: &'a mut Graph,
    /// The version of its callee that each node is tied to.
    targets: SecondaryMap<NodeId, Option<u32>>,
    /// How many versions of the function in hand are in use.
    versions: u32,
}

/// The versions that already hold a copy of the call in hand.
#[derive(Default)]
struct Taken {
    versions: FxHashSet<u32>,
    first_free: u32,
}

impl Taken {
    fn first_free(&mut self) -> u32 {
        while self.versions.contains(&self.first_free) {
            self.first_free += 1;
        }
        self.first_free
    }
}

impl Assigner<'_> {
    fn place_copies(&mut self, call: NodeId, calls_in_function: usize) -> Result<(), TooCostly> {
        let is_left_empty = self.graph[call].tally.mix() == Mix::Empty;
        let mut waiting: VecDeque<_> = self.graph.family(call).skip(usize::from(is_left_empty)).collect();
        let mut taken = Taken::default();
        while let Some(copy) = waiting.pop_front() {
            let mut callers = self.graph.callers(copy);
            callers.retain(|&caller| self.graph.is_call(caller));
            if taken.versions.len() == self.versions as usize {
                spend(self.graph, calls_in_function)?;
                self.add_version(copy, &callers)?;
            }
            // The first caller whose version has room decides. The others' contexts wait in new copies.
            let mut home = None;
            let mut displaced = FxHashMap::default();
            for caller in callers {
                match self.targets[caller] {
                    _ if self.graph.edge(caller, copy).is_none() => {}
                    None => self.targets[caller] = Some(*home.get_or_insert_with(|| taken.first_free())),
                    Some(version) if !taken.versions.contains(&version) && *home.get_or_insert(version) == version => {}
                    Some(version) => {
                        let other =
                            *displaced.entry(version).or_insert_with(|| *waiting.push_back_mut(self.copy(copy)));
                        self.graph.move_edge(caller, copy, other);
                    }
                }
            }
            let home = home.unwrap_or_else(|| taken.first_free());
            taken.versions.insert(home);
            self.graph.set_version(copy, home);
            spend(self.graph, 1)?;
        }
        Ok(())
    }

    /// Makes room for `copy`. The callers that share the first one's version move, taking their other calls along.
    fn add_version(&mut self, copy: NodeId, callers: &[NodeId]) -> Result<(), TooCostly> {
        let version = self.versions;
        self.versions += 1;
        let Some(crowded) = callers.iter().find_map(|&caller| self.targets[caller]) else { return Ok(()) };
        for &caller in callers {
            if self.targets[caller] != Some(crowded) || self.graph.edge(caller, copy).is_none() {
                continue;
            }
            self.targets[caller] = Some(version);
            for callee in self.graph.callees(caller) {
                if callee != copy && callee != caller && self.graph.is_call(callee) {
                    let moved = self.copy(callee);
                    self.graph.move_edge(caller, callee, moved);
                    self.graph.set_version(moved, version);
                }
            }
            spend(self.graph, 1)?;
        }
        Ok(())
    }

    fn copy(&mut self, node: NodeId) -> NodeId {
        let copy = self.graph.copy(node);
        self.targets[copy] = self.targets[node];
        copy
    }

    /// Turns the graph into actions, in the order in which opt reports them.
    fn write_actions(&self, survey: &Survey, plan: &mut Plan) {
        let graph = &*self.graph;
        let mut walk = PostOrder::default();
        graph.allocations().into_iter().rev().for_each(|allocation| walk.start_at(allocation));
        while let Some(id) = walk.next(|id| [&graph[id].copies[..], &graph.callers(id)].concat()) {
            let node = &graph[id];
            let (Step::Call(site), mix @ (Mix::Cold | Mix::Mixed | Mix::NotCold)) = (node.step, node.tally.mix())
            else {
                continue;
            };
            if survey.sites[site].callee.is_none() {
                plan.add_action(site, node.version, Action::Hint { is_cold: mix == Mix::Cold });
            } else if let Some(version) = self.targets[id] {
                plan.add_action(site, node.version, Action::Call { version });
                if node.original == id {
                    for other in self.followers(id, plan.versions(survey.sites[site].function)) {
                        plan.add_action(site, other, Action::Call { version });
                    }
                }
            }
        }
    }

    /// The clones in which a call does what its `original` does. LLVM means those that hold no copy of the call, but
    /// tests the number after each clone's. Its remarks show that, and any harm to a context is caught by the check.
    fn followers(&self, original: NodeId, versions: u32) -> Vec<u32> {
        let copies = &self.graph[original].copies;
        if copies.len() + 1 >= versions as usize {
            return Vec::new();
        }
        let placed: FxHashSet<_> = copies.iter().map(|&copy| self.graph[copy].version).collect();
        (1..versions).filter(|clone| !placed.contains(&(clone + 1))).collect()
    }
}
