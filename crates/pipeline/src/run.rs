//! What the passes of one run share.

use optsim_analysis::{Hotness, read_summary};
use optsim_decisions::{DecisionLog, Observer};
use optsim_ir::{Arch, GlobalId, Module};
use optsim_memprof::ProfiledStacks;
use optsim_remarks::Remarks;

use crate::Options;

/// What a pass is handed beside the module.
pub(crate) struct Run<'a> {
    pub(crate) options: &'a Options,
    pub(crate) remarks: &'a mut Remarks,
    /// The profile summary, once a pass has loaded it. As in opt, having one in the module is not enough.
    pub(crate) hotness: Option<Hotness>,
    /// What the sample loader and the inliners have decided.
    pub(crate) decisions: DecisionLog,
    /// Who watches them decide.
    pub(crate) observer: Option<&'a mut dyn Observer>,
    /// Whether to verify the module when the current stage ends.
    pub(crate) verify_next: bool,
    /// The functions after which the current stage may end, if nothing else is wanted of it.
    pub(crate) ends_after: Option<Vec<GlobalId>>,
    /// What `memprof-use` matched, which is more than the metadata keeps.
    pub(crate) heap_stacks: ProfiledStacks,
    /// Whether a pass did without a summary that the module has.
    missed_summary: bool,
    /// Whether a pass has costed calls.
    has_costed: bool,
}

impl<'a> Run<'a> {
    pub(crate) fn new(
        options: &'a Options,
        remarks: &'a mut Remarks,
        decisions: DecisionLog,
        observer: Option<&'a mut dyn Observer>,
    ) -> Self {
        Self {
            options,
            remarks,
            hotness: None,
            decisions,
            observer,
            heap_stacks: ProfiledStacks::default(),
            verify_next: false,
            ends_after: None,
            missed_summary: false,
            has_costed: false,
        }
    }

    /// Reads the module's profile summary, for this pass and all that follow.
    pub(crate) fn load_summary(&mut self, module: &Module) {
        let hotness = self.hotness.insert(Hotness::of(module, &self.options.hotness));
        if hotness.summary().is_some() {
            self.remarks.set_hot_count(hotness.hot_count());
        }
    }

    /// Says that the pass about to run costs calls, so that the user hears if it lacks the summary or the target's rules.
    pub(crate) fn expect_costs(&mut self, module: &Module) {
        if !std::mem::replace(&mut self.has_costed, true) && module.arch() == Arch::Other {
            let triple = module.text(module.triple);
            self.remarks.warn(format!(
                "optsim has no costs for the target '{triple}', and uses generic ones; opt's may differ"
            ));
        }
        self.missed_summary |= self.hotness.is_none() && read_summary(module).is_some();
    }

    pub(crate) fn warn_of_unloaded_summary(&mut self, module: &Module) {
        const LOAD_IT: &str = "put 'require<profile-summary>' first in -passes";
        if self.remarks.awaits_hot_count() {
            let remedy = if read_summary(module).is_some() { LOAD_IT } else { "give a count in its place" };
            self.remarks.warn(format!(
                "-pass-remarks-hotness-threshold=auto dropped every remark, as no profile summary was loaded; {remedy}"
            ));
        } else if self.missed_summary {
            self.remarks.warn(format!("the module's profile summary had no effect, as it was not loaded; {LOAD_IT}"));
        }
    }
}
