//! The project's own tools, run as `cargo xtask`: they reproduce what the docs claim.
//!
//! They need Linux and LLVM 22, which is found through `LLVM_BIN` or else `llvm-config-22`. optsim itself, and
//! `cargo test`, need neither.

mod corpus;
mod parity;
mod tools;

use std::process::ExitCode;

use clap::Parser;

use crate::tools::Llvm;

/// The project's own tools.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Compile programs into real IR and real profiles.
    Corpus(corpus::Args),
    /// Score optsim against opt. Exits 1 if a score is under its floor.
    Parity(parity::Args),
}

fn main() -> anyhow::Result<ExitCode> {
    let task = Task::parse();
    let llvm = Llvm::find()?;
    match task {
        Task::Corpus(args) => corpus::build(&llvm, args).map(|()| ExitCode::SUCCESS),
        Task::Parity(args) => parity::measure(&llvm, args),
    }
}
