//! Tests of the real binary on what heap profiles add to it: `optsim contexts`, and graphs as files.

use std::fs;
use std::process::Command;

use tempfile::TempDir;

/// The exit code, then standard output and standard error, of a run in the folder of heap fixtures.
fn run(args: &str) -> String {
    let mut command = Command::new(env!("CARGO_BIN_EXE_optsim"));
    command.current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../../fixtures/memprof"));
    let output = command.args(args.split_whitespace()).output().unwrap();
    let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    format!("$ optsim {args}\n{stdout}{stderr}({})\n", output.status)
}

#[test]
fn contexts_are_listed() {
    let runs = [
        "contexts store.ll --profile store.v3.memprof",
        "contexts not-separable.ll",
        "contexts inlining.ll -passes=inline",
        "contexts odd-names.ll --format json",
        "contexts store.ll",
        "contexts store.ll --profile absent.memprof",
        "contexts store.ll --format xml",
    ];
    insta::assert_snapshot!(runs.map(run).join("\n"));
}

/// The graph of `fixture` after the last stage.
fn exported(fixture: &str, flags: &str) -> String {
    let folder = TempDir::new().unwrap();
    let export = format!("-memprof-export-to-dot -memprof-dot-file-path-prefix={}/", folder.path().display());
    run(&format!("{fixture} -passes=memprof-context-disambiguation {export} {flags}"));
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 5);
    fs::read_to_string(folder.path().join("ccg.clonefuncassign.dot")).unwrap()
}

#[test]
fn graphs_are_exported_whole_or_in_part() {
    let graphs = [
        exported("odd-names.ll", ""),
        exported(
            "same-stack-two-callees.ll",
            "-memprof-dot-scope=alloc -memprof-dot-alloc-id=2 -memprof-dot-context-id=4",
        ),
        exported("same-stack-two-callees.ll", "-memprof-dot-scope=context -memprof-dot-context-id=1"),
        run("odd-names.ll -passes=memprof-context-disambiguation -memprof-dot-scope=alloc"),
    ];
    insta::assert_snapshot!(graphs.join("\n"));
}
