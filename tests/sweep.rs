//! The runs of a sweep share their work, and still each row is that of a separate run.

use std::slice;

use optsim::{Command, Input, Session, Source, Task};
use optsim_tests::{files_ending, random_module, workspace_root};

const SEEDS: u64 = 300;
const THRESHOLDS: &str = "--vary=inline-threshold=-30,0..6:1,10..120:5,225,1000";

/// Sweeps `input` with these arguments, and says how many different totals the rows had.
fn check(name: &str, input: &Input, args: &[&str]) -> usize {
    // One fixture is there to pass the limit on growth, and should do so quickly.
    let command = Command::parse(["sweep", "-inline-growth-limit=20000"].iter().chain(args)).unwrap();
    let (Task::Sweep(wanted), inputs, session) = (&command.task, slice::from_ref(input), Session::new()) else {
        unreachable!()
    };
    let Ok(answer) = session.sweep(inputs, &command.options, wanted) else { return 0 };
    let mut seen = Vec::new();
    for row in answer.report.rows {
        let mut options = command.options.clone();
        row.settings.iter().for_each(|(flag, value)| options.set(flag, &value.to_string()).unwrap());
        let separate = session.diff(inputs, &options, &options).unwrap().report.a;
        assert_eq!(row.totals, separate, "{name} with {args:?} at {:?}", row.settings);
        seen.extend((!seen.contains(&separate)).then_some(separate));
    }
    seen.len()
}

#[test]
fn on_random_modules() {
    let sweeps: [&[&str]; 5] = [
        &[THRESHOLDS],
        &[THRESHOLDS, "-passes=require<profile-summary>,inliner-wrapper", "-inline-cost-full"],
        &["--vary=hot-callsite-threshold=0..90:15,3000", "--vary=inline-cold-callsite-threshold=0..60:20"],
        &[
            "--vary=inlinedefault-threshold=0..100:20",
            "--vary=inlinehint-threshold=0,50,325",
            "--vary=inline-instr-cost=5,1",
        ],
        &[
            "--vary=locally-hot-callsite-threshold=0..90:30",
            "--vary=inlinecold-threshold=0..60:15",
            "-hot-callsite-rel-freq=2",
        ],
    ];
    let mut different = 0;
    for seed in 0..SEEDS {
        let name = format!("module {seed}");
        let input = Source::new(&name, random_module(seed)).parse().unwrap();
        different += check(&name, &input, sweeps[seed as usize % sweeps.len()]);
    }
    assert!(different > 500, "only {different} rows differed from the others");
}

#[test]
fn on_the_fixtures_of_the_inliner() {
    let folders = ["inline", "inline-cost", "experiments"].map(|name| workspace_root().join("fixtures").join(name));
    let paths = folders.iter().flat_map(|folder| files_ending(folder, ".ll").unwrap());
    let sweep = |path| check(&format!("{path:?}"), &Source::read(&path).unwrap().parse().unwrap(), &[THRESHOLDS]);
    assert!(paths.map(sweep).sum::<usize>() > 80);
}

#[test]
fn after_the_sample_loader() {
    let example = workspace_root().join("fixtures/example");
    let input = Source::read(example.join("shop.ll")).unwrap().parse().unwrap();
    let profile = format!("-sample-profile-file={}", example.join("shop.prof").display());
    let loader = ["--vary=sample-profile-inline-size=false,true", "--vary=disable-sample-loader-inlining=false,true"];
    let inliner = ["--vary=inline-threshold=-100,0,225", "--vary=hot-callsite-threshold=-100,0,3000"];
    assert!(check("shop", &input, &[&[&*profile][..], &loader, &inliner].concat()) > 1);
}
