//! A call, and all that is known around it.

use optsim_analysis::{EntryCount, FrequencyCache, FunctionUses, Hotness, total_weight};
use optsim_ir::{AttrKind, AttrSet, BlockId, Body, CallSite, GlobalId, InstId, Module, TypeId};
use optsim_profile::SummaryKind;

/// A call that might be inlined.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Site {
    /// The function that the call is in.
    pub caller: GlobalId,
    /// The `call` or `invoke`.
    pub call: InstId,
    /// The function whose body would take its place. For an indirect call, this is the target under consideration.
    pub callee: GlobalId,
}

/// The module as it is now, and the analyses that the asking pass has. A missing analysis changes the answers.
#[derive(Clone, Copy, Debug)]
pub struct Scene<'a> {
    /// The module.
    pub module: &'a Module,
    /// How often each function is used now.
    pub uses: &'a FunctionUses,
    /// What is hot, if some pass has asked for the profile summary.
    pub hotness: Option<&'a Hotness>,
    /// Block frequencies. The inliners have them, and the sample loader does not.
    pub frequencies: Option<&'a FrequencyCache>,
}

impl<'a> Scene<'a> {
    pub(crate) fn caller_body(&self, site: Site) -> &'a Body {
        self.module.body(site.caller).expect("the caller is defined")
    }

    pub(crate) fn call(&self, site: Site) -> CallSite<'a> {
        self.caller_body(site).call_site(site.call).expect("the site is a call")
    }

    pub(crate) fn block(&self, site: Site) -> BlockId {
        self.caller_body(site).block_of(site.call).expect("the call is placed")
    }

    /// A function's own attributes.
    pub(crate) fn attrs(&self, function: GlobalId) -> AttrSet {
        self.module.function(function).attrs.function(self.module)
    }

    pub(crate) fn has(&self, function: GlobalId, kind: AttrKind) -> bool {
        self.attrs(function).has(self.module, kind)
    }

    pub(crate) fn optimizes_size(&self, function: GlobalId) -> bool {
        self.has(function, AttrKind::OptSize) || self.has(function, AttrKind::MinSize)
    }

    /// The type of which an argument passes a copy.
    pub(crate) fn byval_type(&self, call: &CallSite, index: usize) -> Option<TypeId> {
        let of = |attrs: optsim_ir::AttrList| attrs.param(self.module, index).ty(self.module, AttrKind::ByVal);
        of(call.call.attrs).or_else(|| of(self.module.function(self.module.direct_callee(call)?).attrs))
    }

    /// Whether inlining this call leaves the callee unused, and free to be deleted.
    pub(crate) fn is_last_call(&self, site: Site) -> bool {
        self.module.global(site.callee).linkage.is_local()
            && self.uses.count(site.callee) == 1
            && self.module.direct_callee(&self.call(site)) == Some(site.callee)
    }

    /// What is hot, if the module has a profile and it counts.
    pub(crate) fn profile(&self) -> Option<&'a Hotness> {
        self.hotness.filter(|hotness| hotness.summary().is_some())
    }

    pub(crate) fn is_sampled(&self) -> bool {
        self.hotness.is_some_and(|hotness| hotness.kind() == Some(SummaryKind::Sample))
    }

    /// How often a block ran, by its frequency and its function's entry count.
    pub(crate) fn block_count(&self, function: GlobalId, block: BlockId) -> Option<u64> {
        let calls = EntryCount::of(self.module, function)?;
        Some(self.frequencies?.get(self.module, function).count_in(calls, block))
    }

    /// How often a call ran. Sampled block counts are too rough for this, so there the call's own count is used.
    pub fn call_count(&self, site: Site) -> Option<u64> {
        if self.is_sampled() {
            total_weight(self.module, self.caller_body(site), site.call)
        } else {
            self.block_count(site.caller, self.block(site))
        }
    }

    /// How often a call ran, if the pass works with a profile.
    pub fn measured_count(&self, site: Site) -> Option<u64> {
        self.profile().and_then(|_| self.call_count(site))
    }

    /// How often a call runs for each run of its caller.
    pub fn relative_frequency(&self, site: Site) -> f64 {
        self.frequencies.map_or(1.0, |cache| cache.get(self.module, site.caller).per_entry(self.block(site)))
    }

    /// Whether the profile finds a call hot.
    pub(crate) fn is_hot(&self, site: Site) -> bool {
        self.profile().is_some_and(|profile| self.call_count(site).is_some_and(|count| profile.is_hot(count)))
    }
}
