//! The remark for each decision, in opt's words.

use optsim_analysis::{RemarkExt, Reporter};
use optsim_decisions::{Advice, Decision, Outcome, inlined_remark};
use optsim_inline_cost::{InlineRemarkExt, Site, Verdict};
use optsim_ir::{Attr, BlockId, GlobalId, Module};
use optsim_remarks::{Kind, Remark, Remarks};

use crate::Inliner;
use crate::act::mark_call;

/// The name that `-pass-remarks` knows all these passes by.
pub(crate) const PASS: &str = "inline";

impl Inliner<'_> {
    fn reporter<'a>(
        &'a self,
        module: &'a Module,
        function: GlobalId,
        pass: &'static str,
        remarks: &Remarks,
    ) -> Reporter<'a> {
        let frequencies = remarks.wants_hotness().then(|| self.known.frequencies.get(module, function));
        Reporter::new(module, function, pass).with_frequencies(frequencies)
    }

    /// Reports a decision about a call that stands, or stood, in `block`.
    pub(crate) fn report(&self, module: &Module, decision: &Decision, block: BlockId, remarks: &mut Remarks) {
        let &Decision { caller, callee, location, advice, outcome, .. } = decision;
        let kind = if outcome == Outcome::Inlined { Kind::Passed } else { Kind::Missed };
        if !remarks.enabled(kind, PASS) {
            return;
        }
        let reporter = self.reporter(module, caller, PASS, remarks);
        let start = |name| reporter.at(kind, name, location, Some(block));
        let pair = |name, before: &str, between: &str| {
            start(name)
                .text(before)
                .function_arg("Callee", module, callee)
                .text(between)
                .function_arg("Caller", module, caller)
        };
        let inlined =
            |name, why: &dyn Fn(Remark) -> Remark| inlined_remark(start(name), module, caller, callee, location, why);
        remarks.emit(match (outcome, advice) {
            (Outcome::Blocked(obstacle), _) => {
                let between = if advice == Advice::Mandatory {
                    "' is not AlwaysInline into '"
                } else {
                    "' is not inlined into '"
                };
                pair("NotInlined", "'", between).text("': ").arg("Reason", obstacle.to_string())
            }
            (_, Advice::Mandatory) => inlined("AlwaysInline", &|remark| remark.text(": always inline attribute")),
            (_, Advice::Inline(verdict)) => {
                let name = if matches!(verdict, Verdict::Always(_)) { "AlwaysInline" } else { "Inlined" };
                inlined(name, &|remark| remark.text(" with ").verdict(verdict))
            }
            (_, Advice::Refuse(verdict @ Verdict::Never(_))) => pair("NeverInline", "'", "' not inlined into '")
                .text("' because it should never be inlined ")
                .verdict(verdict),
            (_, Advice::Refuse(verdict)) => {
                pair("TooCostly", "'", "' not inlined into '").text("' because too costly to inline ").verdict(verdict)
            }
            (_, Advice::Defer(_)) => {
                let (before, between) = ("Not inlining. Cost of inlining '", "' increases the cost of inlining '");
                pair("IncreaseCostInOtherContexts", before, between).text("' in other contexts")
            }
            (_, Advice::Ignore) => return,
        });
    }

    pub(crate) fn report_undefined(&self, module: &mut Module, site: Site, pass: &'static str, remarks: &mut Remarks) {
        self.write_on_call(module, site, || "unavailable definition".into());
        if remarks.enabled(Kind::Missed, pass) {
            let remark =
                self.reporter(module, site.caller, pass, remarks).at_inst(Kind::Missed, "NoDefinition", site.call);
            let remark = remark.function_arg("Callee", module, site.callee).text(" will not be inlined into ");
            remarks.emit(
                remark
                    .function_arg("Caller", module, site.caller)
                    .text(" because its definition is unavailable")
                    .verbose(),
            );
        }
    }

    /// Under `-inline-remark-attribute`, writes on a call that was left why it was.
    pub(crate) fn annotate(&self, module: &mut Module, site: Site, decision: &Decision) {
        match (decision.outcome, decision.advice) {
            (Outcome::Recursive, _) => self.write_on_call(module, site, || "recursive".into()),
            (Outcome::SplitsCycleAgain, _) => self.write_on_call(module, site, || "recursive SCC split".into()),
            (Outcome::Blocked(obstacle), Advice::Inline(verdict)) => {
                self.write_on_call(module, site, || format!("{obstacle}; {verdict}"))
            }
            (_, Advice::Refuse(verdict)) => self.write_on_call(module, site, || verdict.to_string()),
            (_, Advice::Defer(_)) => self.write_on_call(module, site, || "deferred".into()),
            _ => {}
        }
    }

    fn write_on_call(&self, module: &mut Module, site: Site, text: impl FnOnce() -> String) {
        if self.settings.options.remark_attribute {
            mark_call(module, site, Attr::String(module.symbol("inline-remark"), module.symbol(text())));
        }
    }
}
