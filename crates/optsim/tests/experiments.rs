//! What the questions about runs promise on any module, and what only the real binary does for them.

use std::fs;
use std::path::Path;
use std::process::Command as Process;

use optsim::why::{ChangeKind, WhyOptions};
use optsim::{Command, Input, Kind, Session, Source};
use tempfile::TempDir;

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");
const PIPELINE: &str = "-passes=require<profile-summary>,cgscc(inline)";

/// Every module that was written to test the inliner or its costs.
fn modules() -> Vec<Input> {
    let folders = ["inline", "inline-cost", "experiments"].map(|name| Path::new(ROOT).join("fixtures").join(name));
    let mut paths: Vec<_> =
        folders.iter().flat_map(|folder| folder.read_dir().unwrap()).map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "ll"));
    paths.sort();
    paths.iter().map(|path| Source::read(path).unwrap().parse().unwrap()).collect()
}

fn command(args: &[&str]) -> Command {
    // One fixture is there to pass the limit on growth, and should do so quickly.
    Command::parse(args.iter().chain(&[PIPELINE, "-inline-growth-limit=20000"])).unwrap()
}

/// The remarks of a plain run for the calls that it inlined, and its IR.
fn plain_run(input: &Input, flags: &[&str]) -> Option<(Vec<String>, String)> {
    let outcome =
        Session::new().run(input.clone(), &command(&[&["-pass-remarks=^inline"], flags].concat()).options).ok()?;
    let inlined = outcome.remarks().iter().filter(|remark| remark.kind == Kind::Passed).map(ToString::to_string);
    Some((inlined.collect(), outcome.ir()))
}

#[test]
fn the_policy_llvm_inlines_changes_nothing() {
    let policy = format!("-inline-policy={ROOT}/fixtures/experiments/llvm.rhai");
    modules().iter().for_each(|input| assert_eq!(plain_run(input, &[&policy]), plain_run(input, &[])));
}

#[test]
fn why_adds_up_and_changes_no_verdict() {
    let (options, mut flag_changes) = (command(&[]).options, 0);
    for input in modules() {
        let Some((inlined, ir)) = plain_run(&input, &[]) else { continue };
        let wanted = WhyOptions { confirm: 20, ..WhyOptions::default() };
        let sites = Session::new().why(std::slice::from_ref(&input), &options, &wanted).unwrap().report.sites;
        assert_eq!(sites.iter().filter(|site| site.ruling.inlined).count(), inlined.len());
        for site in sites {
            let reasons = &site.reasons;
            assert_eq!(reasons.cost_items.iter().map(|item| item.amount).sum::<i64>(), site.ruling.cost.unwrap_or(0));
            assert_eq!(reasons.cost_lines.iter().map(|line| line.amount).sum::<i64>(), site.ruling.cost.unwrap_or(0));
            assert_eq!(
                reasons.threshold_items.iter().map(|item| item.amount).sum::<i64>(),
                site.ruling.threshold.unwrap_or(0)
            );
            for change in site.changes.iter().flatten().filter(|change| change.kind == ChangeKind::Flag) {
                let flags: Vec<_> = change.flags.iter().map(String::as_str).collect();
                assert_ne!(plain_run(&input, &flags).unwrap(), (inlined.clone(), ir.clone()), "{flags:?}");
                flag_changes += 1;
            }
        }
    }
    assert!(flag_changes > 100);
}

#[test]
fn a_replay_file_has_only_the_inliners_decisions() {
    let (folder, stem) = (TempDir::new().unwrap(), format!("{ROOT}/fixtures/sample-profile/hot-block"));
    let (module, profile) = (format!("{stem}.ll"), format!("-sample-profile-file={stem}.prof"));
    run(&folder, &[&module, &profile, "-passes=sample-profile,cgscc(inline)", "-emit-inline-replay=replay.txt"]);
    assert_eq!(
        fs::read_to_string(folder.path().join("replay.txt")).unwrap(),
        "optsim: 'cold' inlined into 'main' at callsite main:3:0;\noptsim: 'cold' inlined into 'main' at callsite main:5:0;\n"
    );
}

/// The exit code, standard output and standard error of a run in `folder`.
fn run(folder: &TempDir, args: &[&str]) -> (i32, String, String) {
    let mut process = Process::new(env!("CARGO_BIN_EXE_optsim"));
    let output = process.current_dir(folder).env("LLVM_BIN", folder.path()).args(args).output().unwrap();
    let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    (output.status.code().unwrap(), stdout, stderr)
}

#[test]
fn an_exported_replay_file_repeats_a_policys_decisions() {
    let folder = TempDir::new().unwrap();
    let (module, policy) = (
        format!("{ROOT}/fixtures/experiments/parse.ll"),
        format!("-inline-policy={ROOT}/fixtures/experiments/contrary.rhai"),
    );
    let (_, ir, advice) = run(&folder, &[&module, "-passes=inline", &policy, "-emit-inline-replay=replay.txt"]);
    insta::assert_snapshot!(format!("{advice}\n{}", fs::read_to_string(folder.path().join("replay.txt")).unwrap()));

    let flags = advice.lines().find_map(|line| line.strip_prefix("For opt: ")).unwrap().split(' ');
    let replayed = run(&folder, &[&*module, "-passes=inline"].into_iter().chain(flags).collect::<Vec<_>>());
    assert_eq!(replayed, (0, ir.clone(), String::new()));
    assert_ne!(run(&folder, &[&module, "-passes=inline"]).1, ir);
}

#[test]
fn a_replay_file_as_people_save_it_loses_no_site() {
    let (folder, module) = (TempDir::new().unwrap(), format!("{ROOT}/fixtures/inline/replay.ll"));
    let replayed = |text: &str| {
        fs::write(folder.path().join("replay.txt"), text).unwrap();
        run(&folder, &[&module, "-passes=inline", "-pass-remarks=inline", "-cgscc-inline-replay=replay.txt"])
    };
    let clean = fs::read_to_string(format!("{ROOT}/fixtures/inline/replay.txt")).unwrap();
    let expected = replayed(&clean);
    assert!(expected.2.contains("previously inlined"), "{}", expected.2);
    for (from, to) in [("\n", "\r"), ("\n", " \r\n"), (";", " ;"), (";", "\t;"), ("callsite ", "callsite  ")] {
        assert_eq!(replayed(&clean.replace(from, to)), expected, "with {to:?} for {from:?}");
    }

    for (faulty, place) in [(clean.replace('\n', " "), "1:1"), ("\r\rnonsense\r".to_owned(), "1:3")] {
        let (code, _, error) = replayed(&faulty);
        assert!(code == 1 && error.starts_with(&format!("replay.txt:{place}: error: expected a remark")), "{error}");
    }
}

#[test]
fn a_module_without_locations_has_no_replay_file() {
    let folder = TempDir::new().unwrap();
    let (code, ir, error) = run(
        &folder,
        &[&format!("{ROOT}/fixtures/experiments/features.ll"), "-passes=inline", "-emit-inline-replay=replay.txt"],
    );
    assert_eq!((code, &*ir, fs::read_dir(&folder).unwrap().count()), (1, "", 0));
    assert!(error.contains("compile with -g"), "{error}");
}

#[test]
fn measuring_without_llvm_says_what_to_install() {
    let module = format!("{ROOT}/fixtures/experiments/parse.ll");
    let (code, _, error) =
        run(&TempDir::new().unwrap(), &["sweep", &module, "--vary", "inline-threshold=0,1", "--measure"]);
    assert_eq!(
        (code, &*error),
        (1, "optsim: error: cannot find LLVM's opt; install llvm-22, or set LLVM_BIN to the folder that has it\n")
    );
}

#[test]
fn an_answer_goes_to_a_file_without_colour() {
    let (folder, module) = (TempDir::new().unwrap(), format!("{ROOT}/fixtures/experiments/parse.ll"));
    assert_eq!(
        run(&folder, &["why", &module, "--at", "parse.cpp:42", "-o", "why.txt"]),
        (0, String::new(), String::new())
    );
    let text = fs::read_to_string(folder.path().join("why.txt")).unwrap();
    assert!(text.starts_with("parse::check is not inlined into main: cost 290 is not below threshold 225\n"), "{text}");
}
