//! Finds the cycles that can be entered at several blocks, and treats each as a loop with several headers.

use optsim_ir::{BlockId, Body, KnownAttachment, Module};

use super::mass::{Node, Portion};
use crate::strongly_connected_components;

/// An irreducible cycle.
pub(super) struct Tangle {
    /// The headers in order, then the other nodes in order.
    pub(super) members: Vec<Node>,
    /// How many headers there are.
    pub(super) headers: usize,
}

/// The cycles among a region's nodes that avoid its header, each after those that it leads to. `nodes` ascend.
pub(super) fn tangles(nodes: &[Node], edges_of: impl Fn(Node, &mut Vec<Portion>)) -> Vec<Tangle> {
    // From here on a node is known by its index in `nodes`.
    let targets_of = |node: &Node| {
        let mut edges = Vec::new();
        edges_of(*node, &mut edges);
        edges.iter().filter_map(|edge| nodes.binary_search(&edge.to).ok()).filter(|to| *to != 0).collect()
    };
    let targets: Vec<Vec<usize>> = nodes.iter().map(targets_of).collect();
    let mut cycles = strongly_connected_components(nodes.len(), [0], |from| targets[from].iter().copied());
    cycles.retain(|component| component.len() > 1);
    let mut cycle_of = vec![None; nodes.len()];
    for (number, cycle) in cycles.iter().enumerate() {
        cycle.iter().for_each(|node| cycle_of[*node] = Some(number));
    }

    let edges = targets.iter().enumerate().flat_map(|(from, targets)| targets.iter().map(move |to| (from, *to)));
    let mut is_entry = vec![false; nodes.len()];
    edges.clone().filter(|&(from, to)| cycle_of[from] != cycle_of[to]).for_each(|(_, to)| is_entry[to] = true);
    // Mass flows through the other nodes once, in order. So the target of any other backward edge is a header too.
    let mut is_header = is_entry.clone();
    edges.filter(|&(from, to)| from >= to && !is_entry[from]).for_each(|(_, to)| is_header[to] = true);

    let arrange = |mut cycle: Vec<usize>| {
        cycle.sort_unstable_by_key(|node| (!is_header[*node], *node));
        let headers = cycle.partition_point(|node| is_header[*node]);
        Tangle { members: cycle.into_iter().map(|node| nodes[node]).collect(), headers }
    };
    cycles.into_iter().map(arrange).collect()
}

/// How often an instrumented run passed a header of an irreducible cycle, by its `!irr_loop`.
pub(crate) fn header_weight(module: &Module, body: &Body, block: BlockId) -> Option<u64> {
    let node = module.node(body.attachment(body.terminator(block)?, KnownAttachment::IrrLoop)?)?;
    (module.md_string(node.operand(0)?)? == "loop_header_weight").then(|| module.md_u64(node.operand(1)?))?
}
