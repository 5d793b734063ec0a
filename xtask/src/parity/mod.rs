//! `cargo xtask parity`: runs optsim and opt on the same cases, and scores how far they agree.
//! `docs/parity.md` defines the groups and the scores.

mod bodies;
mod compare;
mod contexts;
mod fixtures;
mod graphs;
mod groups;
mod scores;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Result;
use rayon::prelude::*;
use tempfile::TempDir;

use self::compare::Judge;
use self::groups::Group;
use self::scores::Scores;
use crate::corpus;
use crate::tools::{Llvm, build_driver};

const RANDOM_MODULES: u64 = 200;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// What to compare
    #[arg(default_value = "fixtures")]
    groups: Vec<Group>,
    /// The folder of inputs
    #[arg(long, value_name = "DIR", default_value_os_t = corpus::default_folder())]
    corpus: PathBuf,
    /// The binary to score [default: a release build of this workspace]
    #[arg(long, value_name = "FILE")]
    driver: Option<PathBuf>,
    /// Score only the cases whose file has this text in its path
    #[arg(long, value_name = "TEXT", default_value = "", hide_default_value = true)]
    only: String,
    /// Also compile and run each output, and compare what it prints
    #[arg(long)]
    run: bool,
    /// Keep both sides' output in this folder
    #[arg(long, value_name = "DIR")]
    keep: Option<PathBuf>,
    /// The seed of the first random module
    #[arg(long, value_name = "N", default_value_t = 0)]
    first_seed: u64,
}

pub(crate) fn measure(llvm: &Llvm, args: Args) -> Result<ExitCode> {
    args.keep.iter().try_for_each(fs::create_dir_all)?;
    let driver = args.driver.clone().map_or_else(build_driver, Ok)?;
    let judge = Judge { llvm, driver, run_outputs: args.run, keep: args.keep.clone() };
    let mut all_pass = true;
    for &group in &args.groups {
        let totals = score_group(&judge, group, &args)?;
        println!("{group}: {totals}");
        all_pass &= totals.reach_floors();
    }
    Ok(if all_pass { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// Lists the cases that fall short, and gives the group's totals.
fn score_group(judge: &Judge<'_>, group: Group, args: &Args) -> Result<Scores> {
    let scratch = TempDir::new()?;
    let corpus: &Path = if group == Group::Graphs {
        graphs::write_modules(judge.llvm, args.first_seed, scratch.path())?;
        scratch.path()
    } else if group == Group::Modules {
        let folder = args.keep.as_deref().unwrap_or(scratch.path());
        for seed in args.first_seed..args.first_seed + RANDOM_MODULES {
            std::fs::write(folder.join(format!("module{seed}.random.ll")), optsim_tests::random_module(seed))?;
        }
        folder
    } else {
        &args.corpus
    };
    let mut cases = group.cases(corpus)?;
    cases.retain(|case| case.input.to_string_lossy().contains(&args.only));

    let scored: Vec<Scores> = cases.par_iter().map(|case| judge.score(group, case)).collect::<Result<_>>()?;
    let mut totals = Scores::default();
    for (case, scores) in cases.iter().zip(&scored) {
        if let Some(misses) = scores.misses() {
            println!("  {case} -> {misses}");
        }
        totals.add(scores);
    }
    Ok(totals)
}
