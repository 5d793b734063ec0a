//! The samples of callees that the profiled binary had inlined, and that are not inlined now.
//!
//! Those executions will now run the callee's own body, so they are added to its own samples. This is why callers are
//! annotated first.

use optsim_analysis::RemarkExt;
use optsim_ir::{GlobalId, Module};
use optsim_profile::sample::SamplesId;
use optsim_remarks::Kind;

use super::Inliner;
use crate::matching::identities::{callee_symbol, symbol};

impl Inliner<'_, '_> {
    pub(super) fn hand_over_samples(&mut self, module: &Module) {
        let (body, caller, pass) = (self.visit.body(module), self.visit.function, self.pass());
        let options = self.visit.settings.sample;
        for (call, samples) in std::mem::take(&mut self.left_over) {
            let callee = body.block_of(call).and_then(|_| module.called_function(body, call));
            let Some(callee) = callee.filter(|&callee| module.body(callee).is_some()) else { continue };
            self.visit.report(module, Kind::Analysis, pass, "NotInline", call, |remark| {
                let remark = remark.text("previous inlining not repeated: '").function_arg("Callee", module, callee);
                remark.text("' into '").function_arg("Caller", module, caller).text("'")
            });
            match self.visit.profile.estimated_entries(samples) {
                0 => {}
                _ if self.visit.profile[samples].advice.is_duplicated => {}
                entries if options.merge_inlinees && options.top_down => self.merge(module, callee, samples, entries),
                entries => {
                    let gained = self.ledger.gained_entries.entry(callee).or_default();
                    *gained = gained.wrapping_add(entries);
                }
            }
        }
    }

    fn merge(&mut self, module: &Module, callee: GlobalId, samples: SamplesId, entries: u64) {
        let profile = &mut *self.visit.profile;
        // Copies of one call share its samples, which must count once. A head count marks them as merged.
        if profile[samples].head > 0 {
            return;
        }
        profile.add_counts(samples, 0, entries);
        let own = profile
            .names()
            .find(profile.names().shorten(symbol(module, callee)))
            .and_then(|name| profile.own_samples(name));
        let own = own.unwrap_or_else(|| {
            let name = profile.add_name(profile.names().shorten(callee_symbol(module.name(callee))));
            *self.ledger.outlined.entry(name).or_insert_with(|| profile.add_detached(name))
        });
        profile.merge(own, samples);
        if self.visit.mode.follow_advice {
            profile.outdate_advice(own);
        }
        if own == self.visit.samples {
            self.visit.lookup.refresh();
        }
    }
}
