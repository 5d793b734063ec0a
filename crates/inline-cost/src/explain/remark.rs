//! The wording that all passes that inline have in common.

use optsim_analysis::{RemarkExt, Reporter};
use optsim_ir::GlobalId;
use optsim_remarks::{Kind, Remark, Remarks};

use crate::walk::Interruption;
use crate::{CostModel, Reason, Scene, Verdict};

/// Appends the parts of a remark about inlining.
pub trait InlineRemarkExt {
    /// Appends `(cost=25, threshold=225)`, or the like of `(cost=never): recursive`.
    #[must_use]
    fn verdict(self, verdict: Verdict) -> Self;
}

impl InlineRemarkExt for Remark {
    fn verdict(self, verdict: Verdict) -> Self {
        match verdict {
            Verdict::Always(reason) => self.text("(cost=always)").text(": ").arg("Reason", reason.text()),
            Verdict::Never(reason) => self.text("(cost=never)").text(": ").arg("Reason", reason.text()),
            Verdict::Weighed { cost, threshold } => {
                self.text("(cost=").number("Cost", cost).text(", threshold=").number("Threshold", threshold).text(")")
            }
        }
    }
}

impl CostModel {
    /// Reports the walks that met an obstacle since it was last called, as part of deciding a call in `caller`.
    pub fn report_interruptions(&mut self, scene: &Scene, caller: GlobalId, remarks: &mut Remarks) {
        const PASS: &str = "inline-cost";
        for Interruption { site, reason } in self.interruptions.drain(..) {
            if !remarks.enabled(Kind::Missed, PASS) {
                continue;
            }
            // LLVM looks the block up in the frequencies of `caller`, where another function's block has none.
            let block = scene.block(site);
            let count = || scene.block_count(caller, block).map(|count| if site.caller == caller { count } else { 0 });
            let (before, after) = match reason {
                Reason::RecursiveStack => (" is ", ". Cost is not fully computed"),
                _ => (" has uninlinable pattern (", ") and cost is not fully computed"),
            };
            let remark = Reporter::new(scene.module, site.caller, PASS)
                .at_inst(Kind::Missed, "NeverInline", site.call)
                .with_hotness(remarks.wants_hotness().then(count).flatten())
                .function_arg("Callee", scene.module, site.callee);
            remarks.emit(remark.text(before).arg("InlineResult", reason.text()).text(after));
        }
    }
}
