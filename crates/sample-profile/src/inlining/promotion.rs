//! Giving a target of an indirect call a direct call of its own, which can then be inlined.

use std::cmp::Reverse;

use optsim_analysis::RemarkExt;
use optsim_ir::{InstId, Module};
use optsim_profile::Guid;
use optsim_profile::sample::SamplesId;
use optsim_remarks::Kind;
use optsim_transform::{TargetCounts, can_promote, promote_call};

use super::{Candidate, Inliner};
use crate::annotation::targets;

const PASS: &str = "pgo-icall-prom";

pub(super) struct IndirectCall {
    call: InstId,
    /// The targets that the profiled binary had promoted and inlined, the most often entered first.
    pub(super) targets: Vec<SamplesId>,
    /// How often the call runs, less the targets that have been promoted since.
    pub(super) count: u64,
}

impl Inliner<'_, '_> {
    pub(super) fn indirect_call(&mut self, module: &Module, call: InstId) -> Option<IndirectCall> {
        let site = self.visit.site(module, call)?;
        let profile = &*self.visit.profile;
        let mut inlinees = profile[site.samples].inlinees_at(site.place).to_vec();
        inlinees.sort_by_cached_key(|inlinee| {
            (Reverse(profile.estimated_entries(inlinee.samples)), profile.names().guid(inlinee.callee))
        });
        let targets = inlinees.iter().map(|inlinee| inlinee.samples).collect();
        Some(IndirectCall { call, targets, count: targets::call_count(self.visit, site) })
    }

    /// Promotes the call to the function whose samples `target` are, if that could be inlined. The direct call stays
    /// even if it then is not.
    pub(super) fn try_promote(
        &mut self,
        module: &mut Module,
        indirect: &mut IndirectCall,
        target: SamplesId,
        count: u64,
    ) -> Option<Candidate> {
        let IndirectCall { call, count: total, .. } = *indirect;
        let visit = &mut *self.visit;
        let callee = self.identities.function_named(visit.profile[target].function)?;
        let guid = Guid::of(module.name(callee));
        let is_allowed = !visit.settings.inlining.disabled
            && callee != visit.function
            && module.global(callee).subprogram().is_some()
            && targets::allows_promotion(module, visit, call, guid)
            && can_promote(module, visit.body(module), call, callee);
        if !is_allowed {
            return None;
        }

        indirect.count = total.wrapping_sub(count);
        targets::mark_promoted(module, visit, call, guid);
        let counts = TargetCounts { direct: count, other: indirect.count };
        let direct = promote_call(module, &mut self.ledger.uses, visit.function, call, callee, counts);
        visit.report(module, Kind::Passed, PASS, "Promoted", call, |remark| {
            let remark = remark.text("Promote indirect call to ").function_arg("DirectCallee", module, callee);
            remark.text(" with count ").number("Count", count).text(" out of ").number("TotalCount", total)
        });
        Some(Candidate { call: direct, callee, count })
    }
}
