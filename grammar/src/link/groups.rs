//! From `#7` to the attributes that it stands for.

use optsim_ir::{Align, AttrKind, AttrList, AttrSet, Context, Fault, GlobalKind};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use crate::build::{Chunk, Definition, GroupUse};

pub(super) struct Groups(FxHashMap<u32, AttrSet>);

fn sum(context: &Context, sets: impl Iterator<Item = AttrSet>) -> AttrSet {
    match &sets.collect::<SmallVec<_, 2>>()[..] {
        [only] => *only,
        sets => AttrSet::new(context, &sets.iter().flat_map(|set| set.attrs(context)).copied().collect::<Vec<_>>()),
    }
}

impl Groups {
    /// Two definitions of one group add up, as in LLVM.
    pub(super) fn new(context: &Context, chunks: &[Chunk]) -> Self {
        let mut definitions: Vec<_> = chunks.iter().flat_map(|chunk| &chunk.groups).collect();
        definitions.sort_by_key(|(number, _)| *number);
        let groups = definitions.chunk_by(|a, b| a.0 == b.0);
        Self(groups.map(|group| (group[0].0, sum(context, group.iter().map(|(_, attrs)| *attrs)))).collect())
    }

    /// A warning at the first use of each undefined group. opt takes such a group as empty, and so do many LLVM tests.
    pub(super) fn undefined(&self, chunks: &[Chunk]) -> Vec<Fault> {
        let mut seen = FxHashSet::default();
        let uses = chunks.iter().flat_map(|chunk| &chunk.definitions).flat_map(|definition| &definition.groups);
        (uses.filter(|used| !self.0.contains_key(&used.number) && seen.insert(used.number)))
            .map(|GroupUse { number, offset, .. }| {
                let advice = format!("add `attributes #{number} = {{ ... }}`, or remove it");
                Fault::at(
                    *offset,
                    format!("the attribute group `#{number}` is not defined, and counts as empty: {advice}"),
                )
            })
            .collect()
    }

    pub(super) fn apply(&self, context: &Context, definitions: &mut [Definition]) {
        // Most calls have one of a few lists.
        let mut extended = FxHashMap::default();
        let mut extend = |attrs: &mut AttrList, group| {
            let add_group = || attrs.map_function(context, |own| own.union(context, group));
            *attrs = *extended.entry((*attrs, group)).or_insert_with(add_group);
        };
        for Definition { global, groups, .. } in definitions {
            for uses in std::mem::take(groups).chunk_by(|a, b| a.call == b.call) {
                let group = sum(context, uses.iter().filter_map(|used| self.0.get(&used.number).copied()));
                match (uses[0].call, &mut global.kind) {
                    (None, GlobalKind::Function(function)) => extend(&mut function.attrs, group),
                    (None, GlobalKind::Variable(variable)) => variable.attrs = variable.attrs.union(context, group),
                    (None, GlobalKind::Alias(_) | GlobalKind::IFunc(_)) => {}
                    (Some(inst), _) => {
                        let call = global.body_mut().and_then(|body| body[inst].op.call_mut());
                        call.into_iter().for_each(|call| extend(&mut call.attrs, group));
                    }
                }
            }
            // A function's alignment is written among its attributes, but is not one.
            if let GlobalKind::Function(function) = &mut global.kind
                && let Some(bytes) = function.attrs.function(context).int(context, AttrKind::Align)
            {
                global.align = Align::new(bytes);
                function.attrs = function.attrs.map_function(context, |own| own.without(context, AttrKind::Align));
            }
        }
    }
}
