//! Stage 4: carrying out a plan.

use optsim_analysis::RemarkExt;
use optsim_ir::{GlobalId, KnownAttachment, Module};
use optsim_remarks::{Kind, Remarks};
use optsim_transform::clone_function;
use optsim_transform::memprof::{CallRemark, Hint, report, set_hint};
use rustc_hash::FxHashMap;

use super::PASS;
use super::plan::{Action, Decision, Plan};
use super::survey::Survey;

const REDIRECTED: CallRemark = CallRemark { pass: PASS, name: "MemprofCall", key: "Call", place: "clone" };
const HINTED: CallRemark = CallRemark { name: "MemprofAttribute", key: "AllocationCall", ..REDIRECTED };
const CALLEE_OPERAND: usize = 0;

/// The clones that were made.
#[derive(Default)]
pub(super) struct Clones(FxHashMap<(GlobalId, u32), GlobalId>);

impl Clones {
    /// One version of a function. Version 0 is the function itself.
    pub(super) fn get(&self, original: GlobalId, version: u32) -> GlobalId {
        self.0.get(&(original, version)).copied().unwrap_or(original)
    }
}

/// Removes `!memprof` and `!callsite`, which have done their job once the module is surveyed.
pub(super) fn strip_metadata(module: &mut Module) {
    for kind in [KnownAttachment::MemProf, KnownAttachment::Callsite] {
        let annotated = module.definitions().flat_map(|(function, body)| {
            body.all_insts()
                .filter(move |&inst| body.attachment(inst, kind).is_some())
                .map(move |inst| (function, inst))
        });
        for (function, call) in annotated.collect::<Vec<_>>() {
            module.body_mut(function).set_attachment(call, kind, None);
        }
    }
}

/// Makes all the clones, then changes the calls, so that each clone starts as the original was.
pub(super) fn apply(module: &mut Module, survey: &Survey, plan: &Plan, remarks: &mut Remarks) -> Clones {
    let mut clones = Clones::default();
    for original in plan.cloned_functions() {
        let base = module.name(original).to_vec();
        let mut names = (1..).map(|number| [&base, format!(".memprof.{number}").as_bytes()].concat());
        for version in 1..plan.versions(original) {
            let name = names.find(|name| module.global_named(name).is_none()).expect("names do not run out");
            clones.0.insert((original, version), make_clone(module, original, &name, remarks));
        }
    }
    for &Decision { site, version, action } in plan.decisions() {
        let site = &survey.sites[site];
        let function = clones.get(site.function, version);
        for call in site.calls() {
            match action {
                Action::Call { version } => {
                    let callee = clones.get(site.callee.expect("only direct calls are on a route"), version);
                    if version > 0 {
                        let address = module.address_of(callee);
                        module.body_mut(function).set_operand(call, CALLEE_OPERAND, address);
                    }
                    REDIRECTED.emit(module, function, call, remarks, |remark| {
                        remark.text(" assigned to call function clone ").function_arg("Callee", module, callee)
                    });
                }
                Action::Hint { is_cold } => {
                    let hint = if is_cold { Hint::Cold } else { Hint::NotCold };
                    set_hint(module, function, call, hint);
                    HINTED.emit(module, function, call, remarks, |remark| hint.complete(remark));
                }
            }
        }
    }
    clones
}

fn make_clone(module: &mut Module, original: GlobalId, name: &[u8], remarks: &mut Remarks) -> GlobalId {
    let clone = clone_function(module, original, name);
    report(module, original, (Kind::Passed, PASS), remarks, |reporter| {
        let remark = reporter.at_function(Kind::Passed, "MemprofClone");
        remark.text("created clone ").function_arg("NewFunction", module, clone)
    });
    clone
}
