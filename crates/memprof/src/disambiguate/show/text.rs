//! The graph as `-memprof-dump-ccg` prints it. The layout is opt's, with a node's number where opt has its address.

use std::fmt::{self, Display, Formatter};

use optsim_ir::Printer;
use rustc_hash::FxHashMap;

use super::{View, spell_ids};
use crate::disambiguate::graph::NodeId;

pub(super) struct Dump<'a>(pub(super) &'a View<'a>);

fn number(node: NodeId) -> usize {
    node.index() + 1
}

impl Display for Dump<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Self(view @ View { graph, .. }) = self;
        let printer = Printer::new(view.module);
        let mut printers = FxHashMap::default();
        let label = |node| format!("{:#x} NodeId: {}", number(node), number(node));
        writeln!(f, "Callsite Context Graph:")?;
        for id in view.nodes() {
            let node = &graph[id];
            writeln!(f, "Node {:#x}", number(id))?;
            match view.site(id) {
                None => writeln!(f, "\tnull Call")?,
                Some((site, function)) => {
                    let printer = printers.entry(function).or_insert_with(|| printer.function(function));
                    for (index, call) in site.calls().enumerate() {
                        let heading = if index == 1 { "\tMatchingCalls:\n" } else { "" };
                        writeln!(f, "{heading}\t{}\t(clone {})", printer.inst(call), node.version)?;
                    }
                }
            }
            writeln!(f, "\tNodeId: {}\n\tAllocTypes: {}", number(id), node.tally.mix())?;
            writeln!(f, "\t{}\n\tCalleeEdges:", spell_ids(&view.context_ids[id]))?;
            for callee in graph.callees(id) {
                writeln!(f, "\t\t{} (Callee NodeId: {})", self.edge(id, callee), number(callee))?;
            }
            writeln!(f, "\tCallerEdges:")?;
            for caller in graph.callers(id) {
                writeln!(f, "\t\t{} (Caller NodeId: {})", self.edge(caller, id), number(caller))?;
            }
            if node.original != id {
                writeln!(f, "\tClone of {}", label(node.original))?;
            } else if !node.copies.is_empty() {
                writeln!(f, "\tClones: {}", Vec::from_iter(node.copies.iter().copied().map(label)).join(", "))?;
            }
            writeln!(f)?;
        }
        Ok(())
    }
}

impl Dump<'_> {
    fn edge(&self, caller: NodeId, callee: NodeId) -> String {
        let edge = &self.0.graph[callee].callers[&caller];
        let (mix, ids) = (edge.tally.mix(), spell_ids(&self.0.contexts_on(edge)));
        format!("Edge from Callee {:#x} to Caller: {:#x} AllocTypes: {mix} {ids}", number(callee), number(caller))
    }
}
