//! What the stages share while they work on one function.

use optsim_analysis::{BlockFrequencies, Hotness, Reporter};
use optsim_decisions::{Heat, HeatTest};
use optsim_ir::{Body, GlobalId, InstId, Module, Subprogram};
use optsim_profile::sample::{SampleProfile, SamplesId};
use optsim_remarks::{Kind, Remark, Remarks};

use crate::loader::Mode;
use crate::matching::lookup::{Lookup, Site};
use crate::{Minutes, Settings};

/// The turn of one function that has samples.
pub(crate) struct Visit<'a> {
    pub(crate) function: GlobalId,
    /// The function's own samples.
    pub(crate) samples: SamplesId,
    pub(crate) profile: &'a mut SampleProfile,
    pub(crate) lookup: Lookup<'a>,
    pub(crate) hotness: &'a Hotness,
    /// Whether the profile's symbol list decides which functions are cold.
    pub(crate) trusts_symbol_list: bool,
    pub(crate) settings: &'a Settings<'a>,
    pub(crate) mode: Mode,
    pub(crate) remarks: &'a mut Remarks,
    pub(crate) minutes: Minutes<'a>,
    /// Where remarks get their hotness, if it is wanted. As in opt, these are from before the pass changed the function.
    pub(crate) frequencies: Option<&'a BlockFrequencies>,
}

impl Visit<'_> {
    pub(crate) fn body<'m>(&self, module: &'m Module) -> &'m Body {
        module.body(self.function).expect("only definitions are visited")
    }

    pub(crate) fn subprogram<'m>(&self, module: &'m Module) -> Option<Subprogram<'m>> {
        module.subprogram(module.global(self.function).subprogram()?)
    }

    /// Where the profile would record an instruction. A context that has code here counts as inlined.
    pub(crate) fn site(&mut self, module: &Module, inst: InstId) -> Option<Site> {
        let site = self.peek(module, inst)?;
        self.profile.mark_inlined(site.samples);
        Some(site)
    }

    /// As `site`, but leaves no mark on the profile.
    pub(crate) fn peek(&mut self, module: &Module, inst: InstId) -> Option<Site> {
        self.lookup.site(module, self.profile, self.body(module), inst)
    }

    /// The samples of what an instruction calls, if the profile has that inlined there.
    pub(crate) fn callee_samples(&mut self, module: &Module, inst: InstId) -> Option<SamplesId> {
        self.lookup.callee(module, self.profile, self.body(module), inst)
    }

    /// Whether an inlinee has enough samples to be inlined again.
    ///
    /// A symbol list makes many more functions cold, which keeps the later inliner from them. To make up for that,
    /// all that is not cold is inlined here.
    pub(crate) fn heat(&self, inlinee: SamplesId) -> Heat {
        let (count, hotness) = (self.profile[inlinee].total, self.hotness);
        if self.trusts_symbol_list {
            Heat { test: HeatTest::SamplesAboveCold, count, bar: hotness.cold_count(), is_hot: !hotness.is_cold(count) }
        } else {
            Heat { test: HeatTest::SamplesReachHot, count, bar: hotness.hot_count(), is_hot: hotness.is_hot(count) }
        }
    }

    pub(crate) fn reporter<'m>(&'m self, module: &'m Module, pass: &'static str) -> Reporter<'m> {
        Reporter::new(module, self.function, pass).with_frequencies(self.frequencies)
    }

    /// Makes a remark about an instruction, if anybody wants it.
    pub(crate) fn report(
        &mut self,
        module: &Module,
        kind: Kind,
        pass: &'static str,
        name: &'static str,
        inst: InstId,
        message: impl FnOnce(Remark) -> Remark,
    ) {
        if self.remarks.enabled(kind, pass) {
            let remark = message(self.reporter(module, pass).at_inst(kind, name, inst));
            self.remarks.emit(remark);
        }
    }
}
