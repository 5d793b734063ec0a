//! Simulates LLVM's sample-profile, MemProf and inliner passes over `.ll` text.
//!
//! [`run`] takes IR and opt's flags, and gives the remarks and the new IR:
//!
//! ```
//! let ir = "define i32 @one() { ret i32 1 }  define i32 @f() { %r = call i32 @one()  ret i32 %r }";
//! let outcome = optsim::run(ir, ["-passes=inline", "-pass-remarks=inline"])?;
//! assert!(outcome.remarks_text().contains("'one' inlined into 'f'") && !outcome.ir().contains("call"));
//! # Ok::<(), optsim::Error>(())
//! ```
//!
//! For snapshot tests, [`remarks`] gives them in a short form that is the same on every machine.
//!
//! For many runs, parse once with [`Source::parse`], and give each run a clone of the [`Input`], which is cheap. A
//! [`Session`] loads each profile once for all its runs, on any number of threads. It also answers each of the
//! command line's questions, such as [`Session::why`] and [`Session::sweep`], and can follow a [`Heuristic`] of your own.
//!
//! # Layout
//!
//! `command` reads the arguments, `input` reads the files, `session` runs passes and asks questions, and `cli` writes
//! the results. [`prepare`] and `toolchain` call the installed compilers.
//!
//! # Invariants
//!
//! - Every file that optsim opens and every process that it starts is this crate's doing. It holds no algorithm: passes
//!   are behind `optsim-pipeline`, and questions behind `optsim-lab`.
//! - Only [`main`] writes an output file, and that file is whole or absent.

mod cli;
mod command;
mod error;
mod input;
pub mod prepare;
mod session;
mod toolchain;

use std::ffi::OsStr;

pub use cli::{flag_reference, main};
pub use command::task::{DiffOptions, Format, PageOptions, ReportOptions, SweepOptions, Task};
pub use command::{Command, DriverOptions, RemarkFormat};
pub use error::Error;
pub use input::{Diagnostic, Input, Source};
pub use optsim_inline::{Candidate, Feature, FeatureValue, Heuristic, HeuristicError, Party};
pub use optsim_inline_cost::{Breakdown, CostCause, ThresholdCause};
pub use optsim_ir::Module;
pub use optsim_lab::{Answer, Counts, Decider, Look, Place, Ruling, SiteInfo, Totals};
pub use optsim_lab::{compact, contexts, diff, doctor, features, replay, report, sweep, why};
pub use optsim_pipeline::{Advice, Decision, DecisionLog, Options, WrittenCall};
pub use optsim_remarks::{Arg, Export, Kind, Location, Remark};
pub use session::{Outcome, Session};

/// Runs the text `ir` through the passes that `flags` name. The flags are those of the command line, but no file is
/// written: the [`Outcome`] has the results.
pub fn run(ir: impl Into<Vec<u8>>, flags: impl IntoIterator<Item: AsRef<OsStr>>) -> Result<Outcome, Error> {
    let command = Command::parse(flags)?;
    Session::new().run(command.parse_text(ir)?, &command.options)
}

/// The remarks on the text `ir`, in the short and stable form of `optsim remarks`, whose flags it takes.
///
/// ```
/// let ir = "define i32 @_Z3onev() { ret i32 1 }  define i32 @f() { %r = call i32 @_Z3onev()  ret i32 %r }";
/// let remarks = optsim::remarks(ir, ["-passes=inline", "--function=one"])?;
/// insta::assert_snapshot!(remarks, @"f: inline: 'one' inlined into 'f' with (cost=-30, threshold=337)");
///
/// insta::assert_yaml_snapshot!(remarks, @r#"
/// - pass: inline
///   kind: passed
///   function: f
///   message: "'one' inlined into 'f' with (cost=-30, threshold=337)"
/// "#);
/// # Ok::<(), optsim::Error>(())
/// ```
pub fn remarks(ir: impl Into<Vec<u8>>, flags: impl IntoIterator<Item: AsRef<OsStr>>) -> Result<compact::Report, Error> {
    let command =
        Command { task: Task::Remarks(Default::default()), ..Command::default() }.with_args(flags.into_iter())?;
    let Task::Remarks(filter) = &command.task else { unreachable!("flags do not change the task") };
    Ok(Session::new().remarks(&[command.parse_text(ir)?], &command.options_with_profile(), filter)?.report)
}
