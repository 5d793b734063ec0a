//! Giving a target of an indirect call a direct call of its own, which can then be inlined.

use std::cmp::Reverse;

use optsim_analysis::RemarkExt;
use optsim_decisions::{Advice, Rule};
use optsim_ir::{GlobalId, InstId, Module};
use optsim_profile::Guid;
use optsim_profile::sample::SamplesId;
use optsim_remarks::Kind;
use optsim_transform::{Overgrown, TargetCounts, can_promote, promote_call};

use super::{Candidate, Inliner};
use crate::annotation::targets;
use crate::matching::lookup::Site;
use crate::probes::{self, Factor};

const PASS: &str = "pgo-icall-prom";

pub(super) struct IndirectCall {
    /// The targets that the profiled binary had promoted and inlined, the most often entered first.
    pub(super) targets: Vec<SamplesId>,
    /// How often the call runs, less the targets that have been promoted since.
    pub(super) count: u64,
    /// How often all copies of the call run together.
    pub(super) all_copies: u64,
}

impl Inliner<'_, '_> {
    pub(super) fn indirect_call(&mut self, module: &Module, call: InstId) -> Option<IndirectCall> {
        let site = self.visit.site(module, call)?;
        let profile = &*self.visit.profile;
        let count = if profile.is_context_sensitive() {
            profile.inlined_entries(site.samples, site.present_place)
        } else {
            targets::call_count(self.visit, site, Factor::WHOLE)
        };
        Some(IndirectCall { targets: self.targets_at(site), count, all_copies: count })
    }

    pub(super) fn targets_at(&self, site: Site) -> Vec<SamplesId> {
        let profile = &*self.visit.profile;
        let mut inlinees = site.inlinees(profile).to_vec();
        inlinees.retain(|inlinee| profile.is_recorded(inlinee.samples));
        inlinees.sort_by_cached_key(|inlinee| {
            (Reverse(profile.estimated_entries(inlinee.samples)), profile.names().guid(inlinee.callee))
        });
        inlinees.iter().map(|inlinee| inlinee.samples).collect()
    }

    /// The function whose samples a target is, if the module defines it.
    pub(super) fn function_of(&self, target: SamplesId) -> Option<GlobalId> {
        self.identities.function_named(self.visit.profile[target].function)
    }

    /// Returns the calls that inlining `target` brings in. A direct call that stays gets its share of the probe.
    pub(super) fn promote_and_inline(
        &mut self,
        module: &mut Module,
        indirect: &mut IndirectCall,
        target: Candidate,
        count: u64,
    ) -> Result<Option<Vec<InstId>>, Overgrown> {
        let Some(direct) = self.try_promote(module, indirect, target, count) else { return Ok(None) };
        let exposed = self.try_inline(module, direct)?;
        if exposed.is_none() {
            probes::set_factor(module, self.visit.function, direct.call, Factor::ratio(count, indirect.all_copies));
        }
        Ok(exposed)
    }

    /// Promotes the call to `target`, if that could be inlined. The direct call stays even if it then is not.
    fn try_promote(
        &mut self,
        module: &mut Module,
        indirect: &mut IndirectCall,
        target: Candidate,
        count: u64,
    ) -> Option<Candidate> {
        let (Candidate { call, callee, .. }, total) = (target, indirect.count);
        let (guid, promoted) = (Guid::of(module.name(callee)), targets::promoted(module, self.visit, call));
        if promoted.contains(&guid) {
            return None;
        }
        let options = self.visit.settings.inlining;
        let obstacle = match self.rule_against(module, callee) {
            _ if options.disabled => Some(Rule::Disabled),
            None if promoted.len() >= options.max_promotions as usize => {
                Some(Rule::PromotionLimit(options.max_promotions))
            }
            None if !can_promote(module, self.visit.body(module), call, callee) => Some(Rule::OtherSignature),
            rule => rule,
        };
        if let Some(rule) = obstacle {
            self.leave(module, Candidate { rule, ..target }, Advice::Ignore);
            return None;
        }

        let visit = &mut *self.visit;
        indirect.count = total.wrapping_sub(count);
        targets::mark_promoted(module, visit, call, guid);
        let counts = TargetCounts { direct: count, other: indirect.count };
        let direct = promote_call(module, &mut self.ledger.uses, visit.function, call, callee, counts);
        visit.report(module, Kind::Passed, PASS, "Promoted", call, |remark| {
            let remark = remark.text("Promote indirect call to ").function_arg("DirectCallee", module, callee);
            remark.text(" with count ").number("Count", count).text(" out of ").number("TotalCount", total)
        });
        visit.minutes.note_promotion(visit.function, call, direct);
        Some(Candidate { call: direct, ..target })
    }
}
