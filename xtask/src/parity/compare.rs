//! Running both sides on one case, and scoring the difference.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use tempfile::TempDir;

use super::bodies::{self, Bodies};
use super::groups::{Case, Group};
use super::scores::{Score, Scores, Tally};
use super::{contexts, fixtures};
use crate::tools::{Llvm, Run, limited, regex};

const ALL_REMARKS: [&str; 3] = ["-pass-remarks=.", "-pass-remarks-missed=.", "-pass-remarks-analysis=."];

/// What stays the same from case to case.
pub(super) struct Judge<'a> {
    pub(super) llvm: &'a Llvm,
    pub(super) driver: PathBuf,
    pub(super) run_outputs: bool,
    pub(super) keep: Option<PathBuf>,
}

/// What one side made of a case.
pub(super) struct Outcome {
    /// `None` if a signal ended it.
    pub(super) exit_code: Option<i32>,
    /// Empty after a failure.
    pub(super) ir: Vec<u8>,
    pub(super) stderr: String,
}

impl Outcome {
    pub(super) fn succeeded(&self) -> bool {
        self.exit_code == Some(0)
    }

    pub(super) fn same_remarks(&self, other: &Self) -> Tally {
        Tally::overlap(self.remarks(), other.remarks())
    }

    fn remarks(&self) -> impl Iterator<Item = &str> {
        self.stderr.lines().filter(|line| line.starts_with("remark: "))
    }
}

impl Judge<'_> {
    /// The scores of `case`, of which there are none if opt refuses it.
    pub(super) fn score(&self, group: Group, case: &Case) -> Result<Scores> {
        if group == Group::Fixtures {
            return fixtures::score(self, &case.input);
        }
        let run = |mut command: Command, side| {
            self.run(command.arg(&case.input).arg("-S").args(ALL_REMARKS).args(&case.flags), &format!("{case}.{side}"))
        };
        let mut scores = Scores::default();
        let theirs = run(self.llvm.tool("opt"), "opt")?;
        if !theirs.succeeded() {
            return Ok(scores);
        }
        let ours = run(limited(&self.driver), "ours")?;
        let reprinted = bodies::reprint(self.llvm, &ours.ir)?;
        let valid = reprinted.is_some();

        match group {
            Group::Read | Group::Syntax => {
                let score = if group == Group::Read { Score::Kept } else { Score::Understood };
                scores.record(score, valid && reprinted == bodies::reprint(self.llvm, &theirs.ir)?);
                return Ok(scores);
            }
            Group::InlineTests => {
                scores.record(Score::Valid, valid || ours.exit_code == Some(1));
                scores.record(Score::Files, ours.succeeded() && ours.same_remarks(&theirs).is_full());
                return Ok(scores);
            }
            Group::Contexts | Group::Graphs => {
                let before = self.bodies(&fs::read(&case.input)?)?;
                scores = contexts::score(&before, &self.bodies(&ours.ir)?, &self.bodies(&theirs.ir)?);
            }
            _ => {
                scores.record(Score::Remarks, ours.same_remarks(&theirs));
                scores.record(Score::Functions, self.same_functions(&ours, &theirs)?);
            }
        }
        scores.record(Score::Valid, valid);
        if self.run_outputs
            && !matches!(group, Group::Graphs | Group::Modules)
            && !case.input.to_string_lossy().ends_with(".arm.ll")
        {
            scores.record(Score::Runs, self.behaves(&ours.ir, &case.input)?);
        }
        Ok(scores)
    }

    /// Runs one side, and keeps its output under `name` if that was asked for.
    pub(super) fn run(&self, command: &mut Command, name: &str) -> Result<Outcome> {
        let output = command.output()?;
        if let Some(folder) = &self.keep {
            let stem = folder.join(&*regex!(r"[^\w.=-]+").replace_all(name, "_"));
            fs::write(stem.with_added_extension("ll"), &output.stdout)?;
            fs::write(stem.with_added_extension("txt"), &output.stderr)?;
        }
        Ok(Outcome {
            exit_code: output.status.code(),
            ir: if output.status.success() { output.stdout } else { Vec::new() },
            stderr: String::from_utf8_lossy(&output.stderr).into_owned(),
        })
    }

    pub(super) fn same_functions(&self, ours: &Outcome, theirs: &Outcome) -> Result<Tally> {
        let (ours, theirs) = (self.bodies(&ours.ir)?, self.bodies(&theirs.ir)?);
        Ok(Tally::overlap(ours.values().map(String::as_str), theirs.values().map(String::as_str)))
    }

    fn bodies(&self, ir: &[u8]) -> Result<Bodies> {
        bodies::normalized(self.llvm, ir)
    }

    /// Whether `ir`, compiled, prints what the program behind `input` prints.
    fn behaves(&self, ir: &[u8], input: &Path) -> Result<bool> {
        let program = input.with_extension("");
        let scratch = TempDir::new()?;
        let executable = scratch.path().join("program");
        let mut clang = self.llvm.tool("clang++");
        clang.args(["-w", "-no-pie", "-x", "ir", "-", "-x", "none", "-o"]).arg(&executable);
        clang.args(fs::read_to_string(program.with_extension("libraries"))?.lines());
        Ok(clang.fed(ir)?.status.success()
            && limited(executable).output()?.stdout == fs::read(program.with_extension("stdout"))?)
    }
}
