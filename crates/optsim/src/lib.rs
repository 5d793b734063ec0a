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
//! For many runs, parse once with [`Source::parse`], and give each run a clone of the [`Input`], which is cheap. A
//! [`Session`] loads each profile once for all its runs, on any number of threads. It also answers each of the
//! command line's questions, such as [`Session::why`] and [`Session::sweep`], and can follow a [`Heuristic`] of your own.
//!
//! This crate opens every file that optsim reads or writes, and holds no other logic: passes are behind
//! `optsim-pipeline`.

mod cli;
mod command;
mod diagnostic;
mod error;
mod help;
mod outcome;
mod questions;
mod session;
mod source;
mod task;
mod toolchain;

pub use cli::main;
pub use command::{Command, DriverOptions, RemarkFormat};
pub use diagnostic::Diagnostic;
pub use error::Error;
pub use help::flag_reference;
pub use optsim_inline::{Candidate, Feature, FeatureValue, Heuristic, HeuristicError, Party};
pub use optsim_inline_cost::{Breakdown, CostCause, ThresholdCause};
pub use optsim_ir::Module;
pub use optsim_lab::{Answer, Counts, Look, Place, Ruling, SiteInfo, Totals};
pub use optsim_lab::{contexts, diff, features, replay, sweep, why};
pub use optsim_pipeline::{Advice, Decision, DecisionLog, Options, WrittenCall};
pub use optsim_remarks::{Arg, Export, Kind, Location, Remark};
pub use outcome::Outcome;
pub use session::Session;
pub use source::{Input, Source};
pub use task::{DiffOptions, Format, ReportOptions, SweepOptions, Task};

/// Runs the text `ir` through the passes that `flags` name. The flags are those of the command line, but no file is
/// written: the [`Outcome`] has the results.
pub fn run(ir: impl Into<Vec<u8>>, flags: impl IntoIterator<Item: AsRef<std::ffi::OsStr>>) -> Result<Outcome, Error> {
    let command = Command::parse(flags)?;
    if let Some(path) = command.inputs.first() {
        return Err(Error::Usage(format!("expected only flags, but found '{}'", path.display())));
    }
    let input = Source::new("<input>", ir).for_target(command.driver.triple).parse()?;
    Session::new().run(input, &command.options)
}
