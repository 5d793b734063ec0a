//! What was inlined into each function, and how it grew.

use std::cmp::Reverse;
use std::sync::Arc;

use optsim_ir::{Body, GlobalId, MdId, Module};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

use crate::Place;
use crate::runs::trace::{Seen, Trace};
use crate::show::names::Name;

/// One function of the input.
#[derive(Clone, Debug, Serialize)]
pub struct Function {
    /// Its name, demangled and shortened.
    pub name: Arc<str>,
    /// Its symbol.
    pub symbol: Arc<str>,
    /// Its instructions in the input.
    pub before: usize,
    /// Its instructions after the passes, unless they deleted it.
    pub after: Option<usize>,
    /// How many calls the passes inlined into it.
    pub inlined: usize,
    /// The copies of other functions in it, each followed by those within. Without a body or debug locations to read
    /// that from, it is just the calls that the passes inlined.
    pub tree: Vec<Inlined>,
}

/// A node of an inline tree.
#[derive(Clone, Debug, Serialize)]
pub struct Inlined {
    /// How many nodes are above it.
    pub depth: usize,
    /// The callee.
    pub callee: Arc<str>,
    /// Where the call is written.
    pub location: Option<Place>,
}

impl Function {
    pub(super) fn growth(&self) -> Option<i64> {
        self.after.map(|after| after as i64 - self.before as i64)
    }
}

pub(super) fn list<T>(input: &Module, Trace { trial, seen }: &Trace<T>) -> Vec<Function> {
    let mut decided = FxHashMap::<GlobalId, Vec<Inlined>>::default();
    for Seen { decision, info, .. } in seen.iter().filter(|seen| seen.is_inlined()) {
        let node = Inlined { depth: 0, callee: Arc::clone(&info.callee), location: info.location.clone() };
        decided.entry(decision.caller).or_default().push(node);
    }
    let mut names = FxHashMap::default();
    let mut functions = Vec::from_iter(input.definitions().map(|(function, body)| {
        let Name { symbol, short, .. } = Name::of(&input.name(function).to_string());
        let after = trial.module.contains(function).then(|| trial.module.body(function)).flatten();
        let decided = decided.remove(&function).unwrap_or_default();
        let located = after.map(|body| tree(&trial.module, body, &mut names)).filter(|tree| !tree.is_empty());
        let (before, after) = (body.inst_count(), after.map(Body::inst_count));
        Function { name: short, symbol, before, after, inlined: decided.len(), tree: located.unwrap_or(decided) }
    }));
    functions.sort_by_key(|function| Reverse(function.growth()));
    functions
}

/// The inlined copies that a body's debug locations tell of. `names` remembers those of subprograms.
fn tree(module: &Module, body: &Body, names: &mut FxHashMap<MdId, Arc<str>>) -> Vec<Inlined> {
    // A copy is known by the location of its call, and is listed under the copy that this call stands in.
    let (mut children, mut seen) = (FxHashMap::<Option<MdId>, Vec<_>>::default(), FxHashSet::default());
    for location in body.all_insts().filter_map(|inst| body[inst].location) {
        let copies = module.inline_stack(location).map_while(|it| it.inlined_at.zip(module.subprogram(it.scope)));
        for (call, callee) in copies.take_while(|(call, _)| seen.insert(*call)) {
            let name = names.entry(callee.id).or_insert_with(|| Name::of(&callee.symbol_name().to_string()).short);
            children.entry(module.location(call).inlined_at).or_default().push((call, Arc::clone(name)));
        }
    }
    let mut below = |parent, depth| {
        let mut copies = children.remove(&parent).unwrap_or_default();
        copies.sort_by_key(|(call, _)| (module.location(*call).line, module.location(*call).column));
        copies.into_iter().rev().map(move |(call, callee)| (depth, call, callee))
    };
    let (mut nodes, mut pending) = (Vec::new(), Vec::from_iter(below(None, 0)));
    while let Some((depth, call, callee)) = pending.pop() {
        nodes.push(Inlined { depth, callee, location: Place::stack(module, Some(call)).next() });
        pending.extend(below(Some(call), depth + 1));
    }
    nodes
}
