//! The Markdown that the benchmark prints. Each row is printed as soon as it is measured.

use std::{fs, thread};

use anyhow::Result;

use super::goals::{Goal, Goals, Verdict};
use super::stopwatch::{Timing, Usage};
use crate::tools::regex;

pub(super) struct Table {
    header: &'static str,
    legend: &'static str,
    verdicts: Vec<Verdict>,
}

impl Table {
    pub(super) fn beside_opt() -> Self {
        Self {
            header: "| Row | opt | optsim | Wall | Floor, aim | CPU | Memory | Floor, aim | |",
            legend: "Each ratio is the median of opt's figure over optsim's.",
            verdicts: Vec::new(),
        }
    }

    pub(super) fn scaling() -> Self {
        Self {
            header: "| Row | Ten times the input | Input | Wall | At most | CPU | Memory | At most | |",
            legend: "Each ratio is the median of optsim's figure on ten times the input over that on the input.",
            verdicts: Vec::new(),
        }
    }

    pub(super) fn add(&mut self, name: &str, Timing { numerator, denominator, ratio }: &Timing, goals: &Goals) {
        let (wall, memory) = (judged(ratio.wall, goals.wall), judged(ratio.memory, goals.memory));
        self.print_row(
            &format!("{name} | {} | {} | {wall} | {:.2} | {memory}", used(numerator), used(denominator), ratio.cpu),
            goals.wall.judge(ratio.wall).max(goals.memory.judge(ratio.memory)),
        );
    }

    /// Adds a row for the mean of some ratios of wall time, if there are several.
    pub(super) fn add_geometric_mean(&mut self, name: &str, ratios: &[f64], goal: Goal) {
        if ratios.len() > 1 {
            let mean = (ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / ratios.len() as f64).exp();
            self.print_row(&format!("{name} | | | {} | | |", judged(mean, goal)), goal.judge(mean));
        }
    }

    pub(super) fn finish(&self) {
        if !self.is_empty() {
            let (rows, misses) = (self.verdicts.len(), self.count(Verdict::MissesFloor));
            let short = self.count(Verdict::ShortOfAim);
            println!("\n{}\nRows: {rows}. Missing a floor: {misses}. Only short of an aim: {short}.\n", self.legend);
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.verdicts.is_empty()
    }

    pub(super) fn reaches_floors(&self) -> bool {
        self.count(Verdict::MissesFloor) == 0
    }

    fn count(&self, verdict: Verdict) -> usize {
        self.verdicts.iter().filter(|&&each| each == verdict).count()
    }

    fn print_row(&mut self, cells: &str, verdict: Verdict) {
        if self.is_empty() {
            println!("{}\n|---|--:|--:|--:|--:|--:|--:|--:|---|", self.header);
        }
        let mark = match verdict {
            Verdict::Met => "",
            Verdict::ShortOfAim => "short of aim ",
            Verdict::MissesFloor => "**misses floor** ",
        };
        println!("| {cells} | {mark}|");
        self.verdicts.push(verdict);
    }
}

fn used(usage: &Usage) -> String {
    let decimals = usize::from(usage.wall < 0.01);
    format!("{:.decimals$} ms, {:.0} MB", usage.wall * 1e3, usage.memory / 1e6)
}

/// Two cells: a ratio, and its goal.
fn judged(ratio: f64, goal: Goal) -> String {
    let emphasis = if goal.judge(ratio) == Verdict::MissesFloor { "**" } else { "" };
    format!("{emphasis}{ratio:.2}{emphasis} | {goal}")
}

/// A line that says what the figures were measured on.
pub(super) fn hardware() -> Result<String> {
    let processors = fs::read_to_string("/proc/cpuinfo")?;
    let model = regex!(r"model name\s*: (.*)").captures(&processors).map(|found| found.extract::<1>().1[0]);
    let (cores, kernel) = (thread::available_parallelism()?, fs::read_to_string("/proc/sys/kernel/osrelease")?);
    Ok(format!(
        "Measured on {cores} cores of {}, under Linux {}.",
        model.unwrap_or(std::env::consts::ARCH),
        kernel.trim()
    ))
}
