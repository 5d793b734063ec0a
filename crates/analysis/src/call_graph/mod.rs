//! The call graph, and the order in which a bottom-up pass visits it.
//!
//! Functions that call one another in a cycle form a *component*, and are visited together, after all that they call.
//! A function that only mentions another may come to call it, so components that mention one another in a cycle form
//! a *group*. Groups are fixed when the graph is built. Within one, inlining can split, join and reorder components.
//!
//! `edges` finds what a body calls and mentions, `search` finds cycles, `reshape` follows a changed edge, and `walk`
//! keeps the queue. A function that nothing outside the module can reach is in no component, and is never visited.

mod edges;
mod reshape;
mod search;
mod walk;

use std::io::Write;

use edges::{Edge, Scanner};
use optsim_ir::{GlobalId, Module, PrimaryMap, SecondaryMap, id};
use search::Search;
pub use walk::{BottomUp, GroupEdges};

id! {
    /// A set of functions that all reach one another by calls.
    pub struct ComponentId;
}

#[derive(Clone, Debug)]
struct Component {
    /// Empty once it has been joined to another, or deleted.
    members: Vec<GlobalId>,
    group: usize,
    /// Its index in the group.
    place: usize,
}

/// Which functions call and mention which.
#[derive(Clone, Debug)]
pub struct CallGraph {
    edges: SecondaryMap<GlobalId, Vec<Edge>>,
    component_of: SecondaryMap<GlobalId, Option<ComponentId>>,
    components: PrimaryMap<ComponentId, Component>,
    /// The components of each group. Groups, and the components in one, come after all that they lead to.
    groups: Vec<Vec<ComponentId>>,
    scanner: Scanner,
    search: Search,
    /// How much work splitting has taken, in functions searched.
    effort: usize,
}

impl CallGraph {
    /// The graph of a module's defined functions.
    pub fn of(module: &Module) -> Self {
        let (mut scanner, mut edges) = (Scanner::new(module), SecondaryMap::new());
        module.definitions().for_each(|(function, body)| edges[function] = scanner.edges(module, body));
        let roots = scanner.roots(module);
        let (component_of, components) = (SecondaryMap::new(), PrimaryMap::new());
        let mut graph =
            Self { edges, component_of, components, groups: Vec::new(), scanner, search: Search::default(), effort: 0 };

        let definitions = module.definitions().map(|(function, _)| function);
        graph.search.open(definitions);
        let groups = graph.search.cycles(&graph.edges, &roots, |_| true);
        for members in groups {
            graph.search.open(members.iter().copied());
            let cycles = graph.search.cycles(&graph.edges, &members, |edge| edge.is_call);
            let group = graph.groups.len();
            let components = cycles.into_iter().map(|members| graph.add_component(members, group)).collect();
            graph.groups.push(components);
            graph.renumber(group, 0);
        }
        graph
    }

    fn add_component(&mut self, members: Vec<GlobalId>, group: usize) -> ComponentId {
        let id = self.components.next_key();
        members.iter().for_each(|member| self.component_of[*member] = Some(id));
        self.components.push(Component { members, group, place: 0 })
    }

    fn renumber(&mut self, group: usize, from: usize) {
        for (place, component) in self.groups[group].iter().enumerate().skip(from) {
            self.components[*component].place = place;
        }
    }

    /// Those of the edges that stay within the group of `function`.
    fn within_group(&self, function: GlobalId, edges: &[Edge]) -> Vec<Edge> {
        let group_of = |function| self.component_of[function].map(|component| self.components[component].group);
        edges.iter().copied().filter(|edge| group_of(edge.target) == group_of(function)).collect()
    }

    /// The component that a function is in.
    pub fn component_of(&self, function: GlobalId) -> Option<ComponentId> {
        self.component_of[function]
    }

    /// The functions of a component.
    pub fn members(&self, component: ComponentId) -> &[GlobalId] {
        &self.components[component].members
    }

    /// The edges and the order, in the words of `opt -passes=print-lcg`.
    pub fn describe(&self, module: &Module) -> Vec<u8> {
        let mut text = format!("Printing the call graph for module: {}\n\n", module.identifier).into_bytes();
        for function in module.functions() {
            _ = writeln!(text, "  Edges in function: {}", module.name(function));
            let implied = module.body(function).is_none().then(|| self.scanner.library_edges()).into_iter().flatten();
            for Edge { target, is_call } in self.edges[function].iter().copied().chain(implied) {
                _ = writeln!(text, "    {} -> {}", if is_call { "call" } else { "ref " }, module.name(target));
            }
            text.push(b'\n');
        }
        for group in &self.groups {
            _ = writeln!(text, "  RefSCC with {} call SCCs:", group.len());
            for members in group.iter().map(|component| self.members(*component)) {
                _ = writeln!(text, "    SCC with {} functions:", members.len());
                members.iter().for_each(|member| _ = writeln!(text, "      {}", module.name(*member)));
            }
            text.push(b'\n');
        }
        text
    }
}
