//! Holds the project's fixtures against opt, so that no snapshot records a wrong result.

use std::fs;
use std::path::Path;

use anyhow::Result;
use optsim_tests::Fixture;
use tempfile::TempDir;

use super::bodies;
use super::compare::{Judge, Outcome};
use super::scores::{Score, Scores};
use crate::tools::{Llvm, Run, limited, regex};

/// Flags that make opt do what optsim does unasked: disambiguate contexts, and keep debug info that is terse.
const OPT_DEFAULTS: [&str; 3] = ["-supports-hot-cold-new", "-disable-auto-upgrade-debug-info", "-disable-verify"];

/// A fixture agrees if all its runs do. One that says it differs must really differ.
pub(super) fn score(judge: &Judge<'_>, path: &Path) -> Result<Scores> {
    let fixture = Fixture::read(path)?;
    let name = path.file_stem().unwrap_or_default().display();
    let mut differences = Vec::new();
    // opt has no answer to a question such as `optsim why`, whose name comes before the file.
    let is_question =
        |args: &[String]| args.first().is_some_and(|first| first.bytes().all(|byte| byte.is_ascii_lowercase()));
    for (number, args) in (1..).zip(&fixture.runs).filter(|(_, args)| !is_question(args)) {
        let found = difference(judge, args, &format!("{name}.{number}"))?;
        differences.extend(found.map(|what| format!("  {}, run {number}: {what}", path.display())));
    }
    let mut scores = Scores::default();
    if fixture.differs.is_some() {
        scores.record(Score::DifferOnPurpose, !differences.is_empty());
    } else {
        differences.iter().for_each(|difference| println!("{difference}"));
        scores.record(Score::Agree, differences.is_empty());
    }
    Ok(scores)
}

/// The first way in which the two sides disagree on one command line.
fn difference(judge: &Judge<'_>, args: &[String], name: &str) -> Result<Option<&'static str>> {
    let scratch = TempDir::new()?;
    let (our_yaml, their_yaml) = (scratch.path().join("ours.yaml"), scratch.path().join("opt.yaml"));
    let ours = judge.run(limited(&judge.driver).args(redirected(args, &our_yaml)), &format!("{name}.ours"))?;
    let opt_args = for_opt(judge.llvm, redirected(args, &their_yaml), scratch.path())?;
    let theirs = judge.run(judge.llvm.tool("opt").args(OPT_DEFAULTS).args(opt_args), &format!("{name}.opt"))?;

    let is_valid = |side: &Outcome| bodies::reprint(judge.llvm, &side.ir).map(|module| module.is_some());
    Ok(match (ours.succeeded(), is_valid(&theirs)?) {
        _ if !matches!(ours.exit_code, Some(0..=2)) => Some("optsim crashes"),
        _ if ours.exit_code != Some(2) && theirs.stderr.contains("Unknown command line") => Some("opt lacks a flag"),
        (false, false) => None,
        (false, true) => Some("only optsim fails"),
        (true, false) => Some("only opt fails"),
        _ if !is_valid(&ours)? => Some("the output is not valid"),
        _ if !ours.same_remarks(&theirs).is_full() => Some("the remarks differ"),
        _ if fs::read(our_yaml).ok() != fs::read(their_yaml).ok() => Some("the YAML remarks differ"),
        _ if !judge.same_functions(&ours, &theirs)?.is_full() => Some("the functions differ"),
        _ => None,
    })
}

/// The arguments, changed so that the IR is always printed, and YAML remarks go to `yaml`.
fn redirected(args: &[String], yaml: &Path) -> Vec<String> {
    let redirect = |arg: &String| match arg.trim_start_matches('-').split('=').next() {
        Some("disable-output" | "S") => None,
        Some("pass-remarks-output") => Some(format!("-pass-remarks-output={}", yaml.display())),
        _ => Some(arg.clone()),
    };
    args.iter().filter_map(redirect).chain(["-S".to_owned()]).collect()
}

/// Respells what only optsim takes: passes named as flags, and heap profiles in YAML.
fn for_opt(llvm: &Llvm, mut args: Vec<String>, scratch: &Path) -> Result<Vec<String>> {
    let listing = llvm.tool("opt").arg("-print-passes").succeed()?;
    let known: Vec<_> = listing.lines().filter_map(|line| line.trim().split('<').next()).collect();
    let is_pass = |arg: &mut String| arg.starts_with('-') && known.contains(&arg.trim_start_matches('-'));
    let passes: Vec<_> = args.extract_if(.., is_pass).map(|flag| flag.trim_start_matches('-').to_owned()).collect();
    if !passes.is_empty() {
        args.push(format!("-passes=module({})", passes.join(",")));
    }

    for arg in &mut args {
        while let Some(yaml) =
            regex!(r"profile-filename=([^>;]*\.yaml)[>;]").captures(arg).and_then(|found| found.get(1))
        {
            let indexed =
                scratch.join(Path::new(yaml.as_str()).with_extension("memprof").file_name().unwrap_or_default());
            // If the profile is refused, opt fails for want of the file.
            llvm.tool("llvm-profdata")
                .args(["merge", "--memprof-version=4", yaml.as_str(), "-o"])
                .arg(&indexed)
                .output()?;
            arg.replace_range(yaml.range(), &indexed.to_string_lossy());
        }
    }
    Ok(args)
}
