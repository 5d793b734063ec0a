//! Deleting functions that nothing uses any more.

use optsim_ir::{GlobalId, Module, Symbol};
use rustc_hash::FxHashMap;

use crate::Inliner;

/// How many globals each comdat had when the pass began.
pub(crate) fn comdat_sizes(module: &Module) -> FxHashMap<Symbol, usize> {
    count(module.globals().filter_map(|(_, global)| global.comdat))
}

fn count(comdats: impl Iterator<Item = Symbol>) -> FxHashMap<Symbol, usize> {
    let mut counts = FxHashMap::default();
    comdats.for_each(|comdat| *counts.entry(comdat).or_default() += 1);
    counts
}

impl Inliner<'_> {
    /// Whether a function is unused, and its linkage lets it go. One stays for as long as a `blockaddress` may name it.
    pub(crate) fn is_dead(&self, module: &Module, function: GlobalId) -> bool {
        module.global(function).linkage.is_discardable_if_unused()
            && self.known.uses.count(function) == 0
            && module.body(function).is_some_and(|body| !body.has_taken_address())
    }

    /// Deletes a dead function. Its callees may then be down to their last call.
    pub(crate) fn delete(&mut self, module: &mut Module, function: GlobalId) {
        self.write_off(module, function);
        self.known.uses.remove_function(module, function);
        self.discard(module, function);
    }

    pub(crate) fn write_off(&mut self, module: &Module, function: GlobalId) {
        self.growth.release(module, function);
        self.deleted.insert(function);
    }

    pub(crate) fn is_deleted(&self, function: GlobalId) -> bool {
        self.deleted.contains(function)
    }

    pub(crate) fn discard(&mut self, module: &mut Module, function: GlobalId) {
        self.known.frequencies.take(function);
        module.remove_global(function);
    }

    /// Of these dead functions, those whose whole comdat is among them. The linker keeps or drops a comdat as one.
    pub(crate) fn whole_comdats(&self, module: &Module, mut dead: Vec<GlobalId>) -> Vec<GlobalId> {
        let dying = count(dead.iter().filter_map(|function| module.global(*function).comdat));
        dead.retain(|function| {
            module.global(*function).comdat.is_none_or(|it| dying.get(&it) == self.comdat_sizes.get(&it))
        });
        dead
    }
}
