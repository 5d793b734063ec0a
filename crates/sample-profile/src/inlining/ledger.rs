//! What inlining in one function leaves for those that come later.

use indexmap::IndexMap;
use optsim_analysis::FunctionUses;
use optsim_ir::{GlobalId, Module};
use optsim_profile::sample::{Name, SamplesId};
use optsim_transform::{Growth, add_entries};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::attempt::Prices;
use crate::Settings;
use crate::loader::Mode;

pub(crate) struct Ledger {
    pub(super) prices: Prices,
    pub(super) uses: FunctionUses,
    pub(super) growth: Growth,
    /// The samples of functions that had been inlined everywhere, and so had none of their own.
    pub(super) outlined: FxHashMap<Name, SamplesId>,
    /// Where samples are not merged, the entries that each callee has gained.
    pub(super) gained_entries: IndexMap<GlobalId, u64, FxBuildHasher>,
}

impl Ledger {
    pub(crate) fn new(module: &Module, settings: &Settings<'_>, mode: Mode) -> Self {
        Self {
            prices: Prices::new(module, settings, mode),
            uses: FunctionUses::of(module),
            growth: Growth::new(module, settings.cloning.growth_limit),
            outlined: FxHashMap::default(),
            gained_entries: IndexMap::default(),
        }
    }

    /// The samples that a function has only from its callers.
    pub(crate) fn outlined(&self, function: Name) -> Option<SamplesId> {
        self.outlined.get(&function).copied()
    }

    /// Adds the entries that callees have gained to their counts, once all are annotated.
    pub(crate) fn raise_entry_counts(&self, module: &mut Module) {
        self.gained_entries.iter().for_each(|(&callee, &gained)| add_entries(module, callee, gained));
    }
}
