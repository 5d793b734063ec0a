//! Heap profiles. The stacks are real. A short run has nothing long-lived, so a third of them are made cold.

use std::fmt::Write;
use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};

use anyhow::{Context, Result};

use super::program::Program;
use crate::tools::Run;

/// What each allocation from one stack is said to have done.
struct Behaviour {
    lifetime_ms: u64,
    access_density: u64,
}

const COLD: Behaviour = Behaviour { lifetime_ms: 1_000_000, access_density: 0 };
const NOT_COLD: Behaviour = Behaviour { lifetime_ms: 1, access_density: 900 };

/// Runs the program built from `ir`, and gives its heap profile as YAML.
pub(super) fn record(program: &Program<'_>, ir: &str) -> Result<String> {
    program.link(program.file(ir), "heap").args(["-O2", "-g", "-fmemory-profile", "-Wl,--build-id"]).succeed()?;

    // The runtime puts its process id in the file's name.
    let logs = program.scratch().join("logs");
    fs::create_dir(&logs)?;
    let options = "log_path=logs/raw:fast_unwind_on_malloc=0:malloc_context_size=64";
    program.command("./heap").env("MEMPROF_OPTIONS", options).succeed()?;
    let raw = fs::read_dir(logs)?.next().context("the run left no heap profile")??.path();

    program.tool("llvm-profdata").arg("merge").arg(raw).args(["--profiled-binary=heap", "-o", "indexed"]).succeed()?;
    assign_lifetimes(&program.tool("llvm-profdata").args(["show", "--memory", "indexed"]).succeed()?)
}

/// Picks each site's behaviour by a hash of its stack, so that the pick is the same in every build.
fn assign_lifetimes(shown: &str) -> Result<String> {
    let mut yaml = String::new();
    let (mut stack, mut allocations) = (DefaultHasher::new(), 0);
    for line in shown.lines().skip_while(|line| *line != "---") {
        let (key, value) = line.split_once(':').unwrap_or((line, ""));
        let behaviour = if stack.finish().is_multiple_of(3) { COLD } else { NOT_COLD };
        let mut each = None;
        match key.trim_start() {
            "- Callstack" => stack = DefaultHasher::new(),
            "- { Function" => value.hash(&mut stack),
            "AllocCount" => allocations = value.trim().parse()?,
            "TotalLifetime" => each = Some(behaviour.lifetime_ms),
            "TotalLifetimeAccessDensity" => each = Some(behaviour.access_density),
            _ => {}
        }
        match each {
            Some(each) => writeln!(yaml, "{key}: {}", each * allocations)?,
            None => writeln!(yaml, "{line}")?,
        }
    }
    Ok(yaml)
}
