//! Sample profiles. They come from callgrind's exact counts, so they need no hardware counters and do not vary.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::fs;

use anyhow::{Context, Result};
use regex::Captures;

use super::program::Program;
use crate::tools::{Run, regex};

/// The executable that runs. It has no debug info, since valgrind cannot read clang's.
const TRACED: &str = "./stripped";

/// Runs the program built from `ir`, writes its text profile, and gives what it printed.
pub(super) fn record(program: &Program<'_>, ir: &str, profile: &str) -> Result<String> {
    program.link(program.file(ir), "linked").arg("-O2").succeed()?;
    program.tool("llvm-strip").args(["--strip-debug", "linked", "-o", TRACED]).succeed()?;

    let mut valgrind = program.command("valgrind");
    valgrind.args(["--tool=callgrind", "--callgrind-out-file=trace", "--dump-instr=yes", "--dump-line=no"]);
    let printed = valgrind.args(["--compress-pos=no", "--compress-strings=no", TRACED]).succeed()?;

    let counts = Counts::from_trace(&fs::read_to_string(program.scratch().join("trace"))?)?;
    fs::write(program.scratch().join("addresses"), counts.to_unsymbolized_profile()?)?;
    let mut profgen = program.tool("llvm-profgen");
    profgen.args(["--binary=linked", "--unsymbolized-profile=addresses", "--use-offset=0", "--format=text"]);
    profgen.arg("--output").arg(program.file(profile)).succeed()?;
    Ok(printed)
}

/// What ran in the executable itself, leaving out its shared libraries.
#[derive(Default)]
struct Counts {
    instructions: BTreeMap<u64, u64>,
    calls: BTreeMap<CallEdge, u64>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct CallEdge {
    site: u64,
    target: u64,
}

impl Counts {
    /// Reads callgrind's format. `ob=` names the object of the cost lines that follow. A call is a `cob=` line if it
    /// leaves that object, a `calls=COUNT TARGET` line, and a cost line with the call's own address.
    fn from_trace(trace: &str) -> Result<Self> {
        let is_executable = |object: &str| object.ends_with(&TRACED[1..]);
        let mut counts = Self::default();
        let (mut in_executable, mut callee_object) = (false, None);
        let mut lines = trace.lines();
        while let Some(line) = lines.next() {
            if let Some(object) = line.strip_prefix("ob=") {
                in_executable = is_executable(object);
            } else if let Some(object) = line.strip_prefix("cob=") {
                callee_object = Some(object);
            } else if let Some(call) = line.strip_prefix("calls=") {
                let [count, target] = two_numbers(call)?;
                let [site, _] = two_numbers(lines.next().unwrap_or_default())?;
                if callee_object.take().is_none_or(is_executable) && in_executable {
                    *counts.calls.entry(CallEdge { site, target }).or_default() += count;
                }
            } else if in_executable && line.starts_with("0x") {
                let [address, count] = two_numbers(line)?;
                *counts.instructions.entry(address).or_default() += count;
            }
        }
        Ok(counts)
    }

    /// The counts as llvm-profgen reads them: a table of address ranges, then one of branches.
    fn to_unsymbolized_profile(&self) -> Result<String> {
        let mut text = format!("{}\n", self.instructions.len());
        for (address, count) in &self.instructions {
            writeln!(text, "{address:x}-{address:x}:{count}")?;
        }
        writeln!(text, "{}", self.calls.len())?;
        for (CallEdge { site, target }, count) in &self.calls {
            writeln!(text, "{site:x}->{target:x}:{count}")?;
        }
        Ok(text)
    }
}

fn two_numbers(line: &str) -> Result<[u64; 2]> {
    let mut numbers = line.split_whitespace().map_while(|word| match word.strip_prefix("0x") {
        Some(digits) => u64::from_str_radix(digits, 16).ok(),
        None => word.parse().ok(),
    });
    numbers.next().zip(numbers.next()).map(Into::into).with_context(|| format!("unexpected line in a trace: {line}"))
}

/// The profile as it would be had two lines since been deleted near the top of every function.
pub(super) fn shift_lines(profile: &str) -> String {
    // Offsets are 16 bits, so the very large ones are lines above the function's own.
    let shifted = regex!(r"(?m)^( +)([0-9]+)").replace_all(profile, |line: &Captures<'_>| match line[2].parse() {
        Ok(offset @ 3..60_000) => format!("{}{}", &line[1], offset + 2),
        _ => line[0].to_owned(),
    });
    shifted.into_owned()
}

/// Rewrites a nested profile as a context-sensitive one, which has a record for each inline stack.
pub(super) fn split_by_context(nested: &str) -> Result<String> {
    struct Record {
        context: String,
        text: String,
    }
    let mut records: Vec<Record> = Vec::new();
    let mut enclosing: Vec<usize> = Vec::new();
    for line in nested.lines() {
        let content = line.trim_start();
        enclosing.truncate(line.len() - content.len());
        let inlined = regex!(r"^([0-9.]+): ([^0-9 ]\S*):([0-9]+)$").captures(content);
        let (context, counts) = match (enclosing.last(), inlined) {
            (Some(&caller), Some(call)) => {
                (format!("{}:{} @ {}", records[caller].context, &call[1], &call[2]), format!("{}:0", &call[3]))
            }
            (Some(&owner), None) => {
                writeln!(records[owner].text, " {content}")?;
                continue;
            }
            (None, _) => {
                let (name, counts) = content.split_once(':').context("a function's line has no counts")?;
                (name.to_owned(), counts.to_owned())
            }
        };
        enclosing.push(records.len());
        records.push(Record { text: format!("[{context}]:{counts}\n"), context });
    }
    Ok(records.into_iter().map(|record| record.text).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    const NESTED: &str = "main:90:1\n 1: 10\n 3.1: f:80\n  2: g:30\n   65535: 30\n  4: 50\n 5: 7 h:7\n";

    #[test]
    fn each_inline_stack_becomes_a_record() {
        let expected =
            "[main]:90:1\n 1: 10\n 5: 7 h:7\n[main:3.1 @ f]:80:0\n 4: 50\n[main:3.1 @ f:2 @ g]:30:0\n 65535: 30\n";
        assert_eq!(split_by_context(NESTED).unwrap(), expected);
    }

    #[test]
    fn only_lines_below_the_deletion_shift() {
        assert_eq!(shift_lines(NESTED), "main:90:1\n 1: 10\n 5.1: f:80\n  2: g:30\n   65535: 30\n  6: 50\n 7: 7 h:7\n");
    }
}
