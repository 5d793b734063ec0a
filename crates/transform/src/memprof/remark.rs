//! The remarks that all heap-profile code makes in the same way.

use optsim_analysis::{BlockFrequencies, EntryCount, RemarkExt, Reporter, source_location};
use optsim_ir::{GlobalId, InstId, Module};
use optsim_remarks::{Kind, Remark, Remarks};

/// Emits the remark that `build` makes about `function`, if anybody wants remarks of that kind from `pass`.
pub fn report(
    module: &Module,
    function: GlobalId,
    (kind, pass): (Kind, &'static str),
    remarks: &mut Remarks,
    build: impl FnOnce(Reporter<'_>) -> Remark,
) {
    if remarks.enabled(kind, pass) {
        let has_hotness = remarks.wants_hotness() && EntryCount::of(module, function).is_some();
        let frequencies = module.body(function).filter(|_| has_hotness).map(|body| BlockFrequencies::of(module, body));
        remarks.emit(build(Reporter::new(module, function, pass).with_frequencies(frequencies.as_ref())));
    }
}

/// A sort of remark about a change to a call. It begins "call in function f".
#[derive(Clone, Copy, Debug)]
pub struct CallRemark {
    /// The pass that makes it.
    pub pass: &'static str,
    /// The remark's name.
    pub name: &'static str,
    /// The key of the call in the YAML.
    pub key: &'static str,
    /// What the function is called: "function" or "clone".
    pub place: &'static str,
}

impl CallRemark {
    /// Emits such a remark, if anybody wants it. `finish` adds the rest of its message.
    pub fn emit(
        self,
        module: &Module,
        function: GlobalId,
        call: InstId,
        remarks: &mut Remarks,
        finish: impl FnOnce(Remark) -> Remark,
    ) {
        report(module, function, (Kind::Passed, self.pass), remarks, |reporter| {
            let inst = &module.body(function).expect("the call stands in a body")[call];
            let start = reporter
                .at_inst(Kind::Passed, self.name, call)
                .arg_at(
                    self.key,
                    inst.op.keyword(),
                    inst.location.and_then(|location| source_location(module, location)),
                )
                .text(format!(" in {} ", self.place));
            finish(start.function_arg("Caller", module, function))
        });
    }
}
