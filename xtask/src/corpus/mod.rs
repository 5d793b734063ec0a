//! `cargo xtask corpus`: compiles programs into the IR that each pass sees in a real build, and profiles them.
//! `docs/parity.md` lists the files that it writes.

mod heap;
mod program;
mod samples;

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};
use optsim::prepare::{EARLY_PASSES, READY_PASSES};
use optsim_tests::{files_ending, workspace_root};
use rayon::prelude::*;

use self::program::{Language, Program};
use crate::tools::{Llvm, Run, regex};

/// Where the corpus is unless the command line says otherwise.
pub(crate) fn default_folder() -> PathBuf {
    workspace_root().join("target/corpus")
}

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Single-file C, C++ or Rust programs that exit 0 [default: those in xtask/programs]
    programs: Vec<PathBuf>,
    /// The folder to write
    #[arg(long, value_name = "DIR", default_value_os_t = default_folder())]
    out: PathBuf,
}

pub(crate) fn build(llvm: &Llvm, Args { mut programs, out }: Args) -> Result<()> {
    if programs.is_empty() {
        let folder = workspace_root().join("xtask/programs");
        programs = [".c", ".cpp", ".rs"]
            .map(|suffix| files_ending(&folder, suffix))
            .into_iter()
            .collect::<Result<Vec<_>, _>>()?
            .concat();
    }
    fs::create_dir_all(&out)?;
    programs.par_iter().try_for_each(|source| {
        let built = Program::new(llvm, source, &out).and_then(|program| build_program(&program));
        built.with_context(|| format!("cannot build {}", source.display()))?;
        println!("built {}", source.display());
        Ok(())
    })
}

fn build_program(program: &Program<'_>) -> Result<()> {
    write_stages(program)?;
    write_sample_profiles(program)?;
    // llvm-profgen 22 crashes on probes in rustc's output.
    if program.language != Language::Rust {
        write_probe_profiles(program)?;
    }
    write_counted(program)?;
    // Only `operator new` is hinted.
    if program.language == Language::Cpp {
        write_heap_profiles(program)?;
    }
    Ok(())
}

fn write_stages(program: &Program<'_>) -> Result<()> {
    program.compile("front.ll")?;
    program.opt("front.ll", &format!("function(add-discriminators),{EARLY_PASSES}"), "early.ll").succeed()?;
    program.opt("early.ll", READY_PASSES, "ready.ll").succeed()?;
    program.opt("front.ll", "function(declare-to-assign),default<O2>", "final.ll").succeed()?;
    program.write("arm.ll", &relabel_for_arm(&program.read("ready.ll")?))?;
    program.opt("arm.ll", "verify", "arm.ll").succeed()?;
    program.write("libraries", &program.libraries.join("\n"))
}

/// The same module for AArch64, whose instruction costs differ. It is for costing, and cannot run.
fn relabel_for_arm(ir: &str) -> String {
    let targetless = regex!(r#"(?m)^target .*\n| "(target-cpu|target-features|tune-cpu)"="[^"]*""#).replace_all(ir, "");
    format!("target triple = \"aarch64-unknown-linux-gnu\"\n{targetless}")
}

fn write_sample_profiles(program: &Program<'_>) -> Result<()> {
    let printed = samples::record(program, "early.ll", "prof")?;
    program.write("stdout", &printed)?;
    program.write("stale.prof", &samples::shift_lines(&program.read("prof")?))?;
    let mut merge = program.tool("llvm-profdata");
    merge.args(["merge", "--sample", "--extbinary", "--compress-all-sections"]);
    merge.arg(program.file("prof")).arg("-o").arg(program.file("afdo")).succeed()?;
    let mut load = program.opt("early.ll", &format!("sample-profile,{READY_PASSES}"), "sampled.ll");
    load.arg("-sample-profile-file").arg(program.file("prof")).succeed()?;
    Ok(())
}

fn write_probe_profiles(program: &Program<'_>) -> Result<()> {
    program.opt("front.ll", &format!("pseudo-probe,{EARLY_PASSES}"), "probed.ll").succeed()?;
    samples::record(program, "probed.ll", "probed.prof")?;
    program.write("context.prof", &samples::split_by_context(&program.read("probed.prof")?)?)
}

/// Applies an instrumentation profile to the IR that the inliner first sees.
fn write_counted(program: &Program<'_>) -> Result<()> {
    let mut instrument = program.tool("opt");
    instrument
        .arg(program.file("ready.ll"))
        .args(["-passes=pgo-instr-gen,instrprof", "-o", "counting.bc"])
        .succeed()?;
    program.link("counting.bc", "counting").args(["-O0", "-fprofile-instr-generate"]).succeed()?;
    program.command("./counting").env("LLVM_PROFILE_FILE", "counts.raw").succeed()?;
    program.tool("llvm-profdata").args(["merge", "counts.raw", "-o", "counts"]).succeed()?;
    program.opt("ready.ll", "pgo-instr-use", "counted.ll").arg("-pgo-test-profile-file=counts").succeed()?;
    Ok(())
}

fn write_heap_profiles(program: &Program<'_>) -> Result<()> {
    program.write("memprof.yaml", &heap::record(program, "early.ll")?)?;
    let profile = program.file("memprof");
    program.tool("llvm-profdata").arg("merge").arg(program.file("memprof.yaml")).arg("-o").arg(&profile).succeed()?;
    program.opt("ready.ll", &format!("memprof-use<profile-filename={}>", profile.display()), "matched.ll").succeed()?;
    program.opt("matched.ll", "lto-pre-link<O2>", "contexts.ll").succeed()?;
    Ok(())
}
