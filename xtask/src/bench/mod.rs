//! `cargo xtask bench`: times optsim beside opt, and on inputs that grow tenfold, and prints Markdown tables.
//!
//! A row is either one of the [`jobs`] on one of the [`subjects`], or one of the [`shapes`] at two sizes. Either way
//! it is two commands, which the [`stopwatch`] runs in turn. The [`table`] holds their ratios to the [`goals`].

mod goals;
mod jobs;
mod shapes;
pub(crate) mod stopwatch;
mod subjects;
mod table;
mod tenfold;

use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, ensure};
use regex::Regex;

use self::goals::Goals;
use self::jobs::{Binaries, Group, JOBS};
use self::shapes::SHAPES;
use self::stopwatch::alternate;
use self::subjects::{Origin, Subject};
use self::table::Table;
use crate::corpus;
use crate::tools::{Llvm, build_driver, build_release, target_folder};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Time only the rows whose names match all of these regular expressions, such as `pass/inline json`.
    ///
    /// A name is GROUP/JOB INPUT. The groups are pass, format, yaml, library, bitcode, command, sweep and scaling. The
    /// inputs are fixture, each program of the corpus, and tenfold.
    filters: Vec<Regex>,
    /// Leave out the rows whose names match this, such as `tenfold|sweep`
    #[arg(long, value_name = "REGEX")]
    skip: Option<Regex>,
    /// The folder of inputs
    #[arg(long, value_name = "DIR", default_value_os_t = corpus::default_folder())]
    corpus: PathBuf,
    /// The binary to time. The library's rows need `examples/embed` beside it [default: a release build of this
    /// workspace]
    #[arg(long, value_name = "FILE")]
    driver: Option<PathBuf>,
    /// How often to run each side of a row. A row stops early once it has taken half a minute
    #[arg(long, value_name = "N", default_value = "5")]
    runs: NonZero<usize>,
}

impl Args {
    fn selects(&self, row: &str) -> bool {
        self.filters.iter().all(|filter| filter.is_match(row)) && !self.skip.iter().any(|skip| skip.is_match(row))
    }
}

/// Where the inputs that the benchmark makes are kept, for the next run and for a profiler.
fn inputs_folder() -> PathBuf {
    target_folder().join("bench")
}

pub(crate) fn measure(llvm: &Llvm, args: &Args) -> Result<ExitCode> {
    let driver = args.driver.clone().map_or_else(build_driver, Ok)?;
    let tables = [beside_opt(llvm, &driver, args)?, scaling(&driver, args)?];
    ensure!(tables.iter().any(|table| !table.is_empty()), "no row was timed");
    println!("{}", table::hardware()?);
    Ok(if tables.iter().all(Table::reaches_floors) { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn beside_opt(llvm: &Llvm, driver: &Path, args: &Args) -> Result<Table> {
    let subjects = Subject::all(llvm, &args.corpus)?;
    let binaries = Binaries {
        opt: llvm.path("opt"),
        profdata: llvm.path("llvm-profdata"),
        driver: driver.to_owned(),
        example: driver.with_file_name("examples/embed"),
    };
    let mut table = Table::beside_opt();
    let mut pass_speedups = Vec::new();
    for job in JOBS {
        for subject in &subjects {
            let name = format!("{job} {}", subject.name);
            if !args.selects(&name) || !job.applies_to(subject) {
                continue;
            }
            if job.group == Group::Library && args.driver.is_none() {
                build_release("--example=embed")?;
            } else if job.group == Group::Library && !binaries.example.exists() {
                eprintln!("{name} is left out, since there is no {}", binaries.example.display());
                continue;
            }
            let timing = alternate(&job.invocations(subject, &binaries)?, args.runs)?;
            let is_small = matches!(subject.origin, Origin::Fixture);
            table.add(&name, &timing, &Goals::beside_opt(job.group, is_small));
            if job.group == Group::Pass && !is_small {
                pass_speedups.push(timing.ratio.wall);
            }
        }
    }
    table.add_geometric_mean("Geometric mean of the passes, but for the fixture", &pass_speedups, goals::MEAN);
    table.finish();
    Ok(table)
}

fn scaling(driver: &Path, args: &Args) -> Result<Table> {
    let mut table = Table::scaling();
    for shape in SHAPES {
        let name = format!("scaling/{}", shape.name);
        if args.selects(&name) {
            let timing = alternate(&shape.invocations(driver, &inputs_folder().join(&name))?, args.runs)?;
            table.add(&name, &timing, &goals::SCALING);
        }
    }
    table.finish();
    Ok(table)
}
