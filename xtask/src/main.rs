//! The project's own tools, run as `cargo xtask`: they reproduce what the docs claim.
//!
//! They need Linux and LLVM 22, which is found through `LLVM_BIN` or else `llvm-config-22`. optsim itself, and
//! `cargo test`, need neither.

mod bench;
mod browser;
mod corpus;
mod docs;
mod package;
mod parity;
mod tools;
mod workflow;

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
    /// Time optsim beside opt. Exits 1 if a row misses its floor.
    Bench(bench::Args),
    /// Run one command for `bench`, and print what it used.
    #[command(hide = true)]
    Stopwatch(bench::stopwatch::Invocation),
    /// Check `optsim doctor` and `optsim prepare` on the corpus.
    Workflow(workflow::Args),
    /// Check the HTML pages in headless Chromium.
    Browser(browser::Args),
    /// Run the commands of the docs that need LLVM, the corpus or another tool.
    Docs(docs::Args),
    /// Install optsim from its packages, and use them from a new crate.
    Package,
}

fn main() -> anyhow::Result<ExitCode> {
    match Task::parse() {
        Task::Corpus(args) => corpus::build(&Llvm::find()?, args).map(|()| ExitCode::SUCCESS),
        Task::Workflow(args) => workflow::check(args).map(|()| ExitCode::SUCCESS),
        Task::Browser(args) => browser::check(args).map(|()| ExitCode::SUCCESS),
        Task::Docs(args) => docs::check(args).map(|()| ExitCode::SUCCESS),
        Task::Package => package::check().map(|()| ExitCode::SUCCESS),
        Task::Parity(args) => parity::measure(&Llvm::find()?, args),
        Task::Bench(args) => bench::measure(&Llvm::find()?, &args),
        Task::Stopwatch(invocation) => invocation.run_and_print_usage(),
    }
}
