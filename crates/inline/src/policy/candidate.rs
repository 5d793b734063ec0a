//! What a heuristic may know of a site. Each fact is worked out only when it is asked for.

use optsim_analysis::{EntryCount, Loops};
use optsim_inline_cost::{Breakdown, CostCause, Scene, Site};
use optsim_ir::{Attr, BStr, BlockId, Body, Dominators, GlobalId};
use optsim_profile::SummaryKind;

use crate::act::caller_body;

/// A call site, as it stands when its turn comes.
#[derive(Clone, Copy, Debug)]
pub struct Candidate<'a> {
    scene: &'a Scene<'a>,
    site: Site,
    breakdown: &'a Breakdown,
    llvm_inlines: bool,
}

/// The caller or the callee of a [`Candidate`].
#[derive(Clone, Copy, Debug)]
pub struct Party<'a> {
    scene: &'a Scene<'a>,
    function: GlobalId,
}

impl<'a> Candidate<'a> {
    /// The site that `breakdown` is of.
    pub fn new(scene: &'a Scene<'a>, site: Site, breakdown: &'a Breakdown, llvm_inlines: bool) -> Self {
        Self { scene, site, breakdown, llvm_inlines }
    }

    /// LLVM's cost of the whole callee at this call.
    pub fn cost(&self) -> i64 {
        self.breakdown.cost()
    }

    /// The part of the cost that has this cause.
    pub fn cost_of(&self, cause: CostCause) -> i64 {
        self.breakdown.costs.get(&cause).copied().unwrap_or(0)
    }

    /// LLVM's threshold for this call.
    pub fn threshold(&self) -> i64 {
        self.breakdown.threshold()
    }

    /// Whether LLVM would inline it.
    pub fn llvm_inlines(&self) -> bool {
        self.llvm_inlines
    }

    /// The cost and threshold item by item, and what is known of the arguments.
    pub fn breakdown(&self) -> &'a Breakdown {
        self.breakdown
    }

    /// The kind of profile that the pass works with.
    pub fn profile(&self) -> Option<SummaryKind> {
        self.scene.hotness?.kind()
    }

    /// How often the call ran, by the profile.
    pub fn count(&self) -> Option<u64> {
        self.scene.measured_count(self.site)
    }

    /// Whether the profile finds that count hot.
    pub fn is_hot(&self) -> bool {
        self.scene.hotness.zip(self.count()).is_some_and(|(hotness, count)| hotness.is_hot(count))
    }

    /// Whether the profile finds that count cold.
    pub fn is_cold(&self) -> bool {
        self.scene.hotness.zip(self.count()).is_some_and(|(hotness, count)| hotness.is_cold(count))
    }

    /// How often the call runs for each run of its caller: by the profile, or else by LLVM's estimate.
    pub fn frequency(&self) -> f64 {
        self.scene.relative_frequency(self.site)
    }

    /// How many of the caller's loops are around the call.
    pub fn loop_depth(&self) -> u32 {
        let loops = Loops::of(self.body(), &Dominators::of(self.body()));
        loops.innermost(self.block()).map_or(0, |innermost| loops.depth(innermost))
    }

    /// How many arguments it passes.
    pub fn arguments(&self) -> usize {
        self.body().call_site(self.site.call).map_or(0, |call| call.args.len())
    }

    /// The function that it stands in.
    pub fn caller(&self) -> Party<'a> {
        Party { scene: self.scene, function: self.site.caller }
    }

    /// The function that it calls.
    pub fn callee(&self) -> Party<'a> {
        Party { scene: self.scene, function: self.site.callee }
    }

    fn body(&self) -> &'a Body {
        caller_body(self.scene.module, self.site)
    }

    fn block(&self) -> BlockId {
        self.body().block_of(self.site.call).expect("the call stands")
    }
}

impl<'a> Party<'a> {
    /// Its symbol, which is mangled.
    pub fn name(&self) -> &'a BStr {
        self.scene.module.name(self.function)
    }

    /// How many instructions it has now, with all that has been inlined into it.
    pub fn size(&self) -> usize {
        self.scene.module.body(self.function).map_or(0, Body::inst_count)
    }

    /// How many blocks it has now.
    pub fn blocks(&self) -> usize {
        self.scene.module.body(self.function).map_or(0, Body::block_count)
    }

    /// How many calls and other uses of it the module has now.
    pub fn uses(&self) -> u32 {
        self.scene.uses.count(self.function)
    }

    /// Whether it is deleted once it has no use.
    pub fn is_discardable(&self) -> bool {
        self.scene.module.global(self.function).linkage.is_discardable_if_unused()
    }

    /// How often it was entered, by the profile.
    pub fn entry_count(&self) -> Option<u64> {
        EntryCount::of(self.scene.module, self.function)
    }

    /// The keywords among its function attributes, such as `inlinehint`.
    pub fn attributes(&self) -> impl Iterator<Item = &'static str> + use<'a> {
        let module = self.scene.module;
        let attrs = module.function(self.function).attrs.function(module).attrs(module);
        attrs.iter().copied().filter_map(Attr::kind).map(|kind| kind.keyword())
    }
}
