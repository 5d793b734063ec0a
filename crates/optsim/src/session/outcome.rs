//! The results of a run, as data and as the text that the command line would write.

use std::io;

use optsim_ir::{Module, Printer};
use optsim_lab::replay;
use optsim_pipeline::DecisionLog;
use optsim_remarks::{Export, Remark, RemarkOptions, Transcript};

use crate::{Error, Input};

/// The results of a run.
#[derive(Clone, Debug)]
pub struct Outcome {
    pub(super) module: Module,
    pub(super) decisions: DecisionLog,
    pub(super) transcript: Transcript,
    pub(super) options: RemarkOptions,
}

impl Outcome {
    /// The module as the passes left it.
    pub fn module(&self) -> &Module {
        &self.module
    }

    /// What the inliner passes decided. It names functions and calls by their ids in the input. What the
    /// sample loader inlined is only counted; [`Session::why`](crate::Session::why) lists its decisions.
    pub fn decisions(&self) -> &DecisionLog {
        &self.decisions
    }

    /// Those decisions as a file for LLVM's `-cgscc-inline-replay`. `input` is what the run started from.
    pub fn replay(&self, input: &Input) -> Result<replay::Export, Error> {
        Ok(replay::Export::new(input.module(), &self.module, &self.decisions)?)
    }

    /// The module as text.
    pub fn ir(&self) -> String {
        self.module.to_text()
    }

    /// Writes that text a part at a time, which takes less memory.
    pub fn write_ir(&self, out: &mut dyn io::Write) -> io::Result<()> {
        Printer::new(&self.module).write(out)
    }

    /// The remarks that any of the `-pass-remarks` flags asked for, in order.
    pub fn remarks(&self) -> &[Remark] {
        &self.transcript.remarks
    }

    /// The remarks that would be printed, one to a line.
    pub fn remarks_text(&self) -> String {
        let printed = self.remarks().iter().filter(|remark| self.options.prints(remark));
        collect_text(|text| printed.for_each(|remark| remark.write_text(text)))
    }

    /// What the file named by `-pass-remarks-output` would hold.
    pub fn remarks_yaml(&self) -> String {
        let recorded = self.remarks().iter().filter(|remark| self.options.records(remark));
        collect_text(|text| recorded.for_each(|remark| remark.write_yaml(text)))
    }

    /// The warnings, in order.
    pub fn warnings(&self) -> &[String] {
        &self.transcript.warnings
    }

    /// The files that flags such as `-memprof-export-to-dot` ask for.
    pub fn exports(&self) -> &[Export] {
        &self.transcript.exports
    }

    /// The output of passes such as `print<block-freq>`.
    pub fn printed(&self) -> String {
        String::from_utf8_lossy(&self.transcript.printed).into_owned()
    }
}

fn collect_text(write: impl FnOnce(&mut Vec<u8>)) -> String {
    let mut bytes = Vec::new();
    write(&mut bytes);
    bstr::ByteVec::into_string_lossy(bytes)
}
