//! Deferral: leaving a call alone so that its caller stays small enough to be inlined everywhere.

use optsim_ir::{Body, GlobalId, InstId, Linkage, Module};

use crate::threshold::LAST_CALL_BONUS;
use crate::{CostModel, Scene, Site, Verdict};

impl CostModel {
    /// Whether `-inline-deferral` holds back a call that has been given `verdict`.
    pub fn is_deferred(&mut self, scene: &Scene, site: Site, verdict: Verdict) -> bool {
        let Verdict::Weighed { cost: cost @ 1.., .. } = verdict else { return false };
        // Only such a caller is sure to have its body at hand wherever it is called.
        let linkage = scene.module.global(site.caller).linkage;
        if !self.rules.options.deferral || !(linkage.is_local() || linkage == Linkage::LinkOnceOdr) {
            return false;
        }

        let (mut inlined, mut prevented, mut prevented_cost) = (0, 0, 0i64);
        for outer in self.calls_to(scene.module, site.caller) {
            let verdict = self.assess(scene, outer, &mut ()).verdict;
            inlined += u32::from(verdict.inlines());
            if let Verdict::Weighed { cost: outer_cost, threshold } = verdict
                && (1..i64::from(cost)).contains(&(i64::from(threshold) - i64::from(outer_cost)))
            {
                prevented += 1;
                prevented_cost += i64::from(outer_cost);
            }
        }
        // The last of several calls will earn a bonus that its cost does not show yet.
        if linkage.is_local() && inlined > 1 && inlined == scene.uses.count(site.caller) {
            prevented_cost -= i64::from(LAST_CALL_BONUS);
        }
        let (cost, scale) = (i64::from(cost), i64::from(self.rules.options.deferral_scale));
        prevented > 0
            && if scale < 0 { prevented_cost < cost } else { prevented_cost + cost * prevented < cost * scale }
    }

    fn calls_to(&mut self, module: &Module, callee: GlobalId) -> Vec<Site> {
        let mut sites = Vec::new();
        for (caller, body) in module.definitions() {
            let calls = self.direct_calls.get(caller, body, || DirectCalls::of(module, body));
            sites.extend(calls.to(callee).map(|call| Site { caller, call, callee }));
        }
        sites
    }
}

/// The direct calls in one body, sorted by callee. Functions have no use lists to find them by.
#[derive(Clone, Debug)]
pub(crate) struct DirectCalls(Vec<(GlobalId, InstId)>);

impl DirectCalls {
    fn of(module: &Module, body: &Body) -> Self {
        let mut calls: Vec<_> =
            body.all_insts().filter_map(|inst| Some((module.called_function(body, inst)?, inst))).collect();
        calls.sort_unstable();
        Self(calls)
    }

    fn to(&self, callee: GlobalId) -> impl Iterator<Item = InstId> {
        let from_first = &self.0[self.0.partition_point(|(other, _)| *other < callee)..];
        from_first.iter().take_while(move |(other, _)| *other == callee).map(|(_, call)| *call)
    }
}
