//! How the components of a group change when one call comes or goes.

use optsim_ir::{EntitySet, GlobalId};

use super::{CallGraph, ComponentId};

/// Each inlining on a long cycle takes it apart and puts it together again, which is quadratic. Past this effort, far
/// beyond that of real programs, components stay whole. The order is then still bottom-up, but no longer LLVM's.
const MAX_EFFORT: usize = 1 << 28;
const EFFORT_PER_PART: usize = 128;

impl CallGraph {
    /// Splits `component`, one of whose calls of `target` is gone. The part with `target` keeps the id. Returns the new
    /// parts, which come before it, and of which the first holds the former caller.
    pub(super) fn split(&mut self, component: ComponentId, target: GlobalId) -> Vec<ComponentId> {
        if self.effort > MAX_EFFORT {
            return Vec::new();
        }
        self.effort += self.members(component).len();
        let old = &mut self.components[component];
        let (group, place) = (old.group, old.place);
        let loose = self.search.loosened(&self.edges, &mut old.members, target);
        let parts: Vec<_> = loose.into_iter().map(|members| self.add_component(members, group)).collect();
        if !parts.is_empty() {
            self.effort += EFFORT_PER_PART * parts.len();
            self.groups[group].splice(place..place, parts.iter().copied());
            self.renumber(group, place);
        }
        parts
    }

    /// Restores the order after `caller` has gained a call into `callee`, which came later in their group. If that
    /// closes a cycle, all on it is joined to `callee`.
    pub(super) fn order_after(&mut self, caller: ComponentId, callee: ComponentId) {
        let (group, first, last) =
            (self.components[caller].group, self.components[caller].place, self.components[callee].place);
        let between = &self.groups[group][first..=last];

        // What does not lead to the caller can go before it.
        let mut leading = EntitySet::with_capacity(self.components.len());
        leading.insert(caller);
        for &component in between {
            if self.called_from(component).any(|called| leading.contains(called)) {
                leading.insert(component);
            }
        }
        let (mut after, mut order): (Vec<_>, Vec<_>) = between.iter().partition(|it| leading.contains(**it));

        // Of the rest, what the callee leads to is on the cycle.
        if leading.contains(callee) {
            let mut reached = EntitySet::with_capacity(self.components.len());
            reached.extend([callee, caller]);
            for component in after.iter().rev() {
                if reached.contains(*component) {
                    reached.extend(self.called_from(*component));
                }
            }
            for joined in after.extract_if(.., |it| reached.contains(*it)).filter(|it| *it != callee) {
                let members = std::mem::take(&mut self.components[joined].members);
                members.iter().for_each(|member| self.component_of[*member] = Some(callee));
                self.components[callee].members.extend(members);
            }
            order.push(callee);
        }
        self.groups[group].splice(first..=last, order.into_iter().chain(after));
        self.renumber(group, first);
    }

    fn called_from(&self, component: ComponentId) -> impl Iterator<Item = ComponentId> {
        let edges = self.members(component).iter().flat_map(|member| &self.edges[*member]);
        edges.filter(|edge| edge.is_call).filter_map(|edge| self.component_of[edge.target])
    }
}
