//! Measures whole processes: wall time, processor time and peak resident memory.
//!
//! Linux starts a child's peak memory at its parent's, and this process grows as it makes inputs. So each command is
//! started by a fresh, small copy of it, `xtask stopwatch`, which prints what the command used. Its own
//! 6 MB are the least that a row can show.

use std::ffi::OsString;
use std::num::NonZero;
use std::path::PathBuf;
use std::process::{Command, ExitCode, Stdio};
use std::time::{Duration, Instant};
use std::{array, env};

use anyhow::{Result, bail};
use wait4::Wait4;

use crate::tools::{Run, limited};

/// A row that has taken this long is not run again. Long runs vary the least.
const PATIENCE: Duration = Duration::from_secs(30);

/// A command to time.
#[derive(clap::Args)]
pub(crate) struct Invocation {
    pub(super) program: PathBuf,
    pub(super) args: Vec<OsString>,
}

/// What a process and its children used, in seconds and bytes; or the ratios of two such.
#[derive(Clone, Copy)]
pub(super) struct Usage {
    pub(super) wall: f64,
    pub(super) cpu: f64,
    pub(super) memory: f64,
}

/// Two commands to compare. A ratio is the numerator's figure over the denominator's.
pub(super) struct Pair {
    pub(super) numerator: Invocation,
    pub(super) denominator: Invocation,
}

/// The medians over the runs of a [`Pair`].
pub(super) struct Timing {
    pub(super) numerator: Usage,
    pub(super) denominator: Usage,
    pub(super) ratio: Usage,
}

/// Runs the two in turn, and takes each ratio within a turn, so that a change in the machine's load falls on both.
pub(super) fn alternate(pair: &Pair, runs: NonZero<usize>) -> Result<Timing> {
    let start = Instant::now();
    let [mut numerators, mut denominators, mut ratios] = array::from_fn(|_| Vec::new());
    while ratios.len() < runs.get() && start.elapsed() < PATIENCE {
        let (over, under) = (pair.numerator.usage()?, pair.denominator.usage()?);
        numerators.push(over);
        denominators.push(under);
        ratios.push(Usage {
            wall: over.wall / under.wall,
            cpu: over.cpu / under.cpu,
            memory: over.memory / under.memory,
        });
    }
    Ok(Timing { numerator: medians(&numerators), denominator: medians(&denominators), ratio: medians(&ratios) })
}

fn medians(runs: &[Usage]) -> Usage {
    let median = |figure: fn(&Usage) -> f64| {
        let mut sorted: Vec<_> = runs.iter().map(figure).collect();
        sorted.sort_by(f64::total_cmp);
        sorted[(sorted.len() - 1) / 2].midpoint(sorted[sorted.len() / 2])
    };
    Usage { wall: median(|run| run.wall), cpu: median(|run| run.cpu), memory: median(|run| run.memory) }
}

impl Invocation {
    fn usage(&self) -> Result<Usage> {
        let mut stopwatch = limited(env::current_exe()?);
        let printed = stopwatch.args(["stopwatch", "--"]).arg(&self.program).args(&self.args).succeed()?;
        let figures: Vec<f64> = printed.split_whitespace().map(str::parse).collect::<Result<_, _>>()?;
        let [wall, cpu, memory] = figures[..] else { bail!("the stopwatch printed '{printed}'") };
        Ok(Usage { wall, cpu, memory })
    }

    /// The work of `xtask stopwatch`.
    pub(crate) fn run_and_print_usage(&self) -> Result<ExitCode> {
        let mut command = Command::new(&self.program);
        command.args(&self.args).stdout(Stdio::null()).stderr(Stdio::null());
        let start = Instant::now();
        let ended = command.spawn()?.wait4()?;
        let wall = start.elapsed();
        if !ended.status.success() {
            // Reading a timed run's messages would slow it, so it takes another run to show them.
            command.stderr(Stdio::inherit()).status()?;
            bail!("{}", ended.status);
        }
        let cpu = ended.rusage.utime + ended.rusage.stime;
        println!("{} {} {}", wall.as_secs_f64(), cpu.as_secs_f64(), ended.rusage.maxrss);
        Ok(ExitCode::SUCCESS)
    }
}
