//! Makes one test of each `.ll` file under `fixtures/`, with a snapshot of all that its commands write.

use std::collections::HashMap;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use libtest_mimic::{Arguments, Failed, Trial};
use optsim::{Answer, Command, Error, Look, Outcome, Session, Task};
use optsim_tests::{Fixture, files_ending, workspace_root};

fn main() -> Result<ExitCode, Failed> {
    // Paths appear in messages and in the IR, so they are kept relative.
    std::env::set_current_dir(workspace_root())?;
    let fixtures = files_ending(Path::new("fixtures"), ".ll")?;
    Ok(libtest_mimic::run(&Arguments::from_args(), fixtures.into_iter().map(trial).collect()).exit_code())
}

/// The test of `fixtures/inline/cold.ll` is called `inline/cold`.
fn trial(path: PathBuf) -> Trial {
    let parts: Vec<_> = path.with_extension("").iter().map(|part| part.to_string_lossy().into_owned()).collect();
    Trial::test(parts[1..].join("/"), move || check(&PathBuf::from(parts.join("/") + ".ll")))
}

fn check(path: &Path) -> Result<(), Failed> {
    let mut snapshot = String::new();
    let mut first_run_with = HashMap::new();
    for (number, args) in (1..).zip(Fixture::read(path)?.runs) {
        writeln!(snapshot, "$ optsim {}", args.join(" "))?;
        match run(&args) {
            Err(error) => writeln!(snapshot, "{error}\n(exit code {})", error.exit_code())?,
            Ok(Ran::Question(answer)) => snapshot += &(warnings(&answer.warnings) + &answer.report),
            Ok(Ran::Passes(command, outcome)) => {
                let ir = outcome.ir();
                check_reads_back(&ir)?;
                snapshot += &messages(&outcome);
                if !command.driver.disable_output {
                    match *first_run_with.entry(ir.clone()).or_insert(number) {
                        first if first == number => write!(snapshot, "\n{ir}")?,
                        first => writeln!(snapshot, "\n(the same IR as in run {first})")?,
                    }
                }
            }
        }
        snapshot.push('\n');
    }
    assert_snapshot(path, &snapshot);
    Ok(())
}

enum Ran {
    Passes(Box<Command>, Box<Outcome>),
    Question(Answer<String>),
}

fn run(args: &[String]) -> Result<Ran, Error> {
    let command = Command::parse(args)?;
    assert!(!command.inputs.is_empty(), "a RUN line names its input, as %s");
    if command.task != Task::Optimize {
        return Session::new().answer(&command, Look::default()).map(Ran::Question);
    }
    let outcome = Session::new().run(command.source()?.parse()?, &command.options)?;
    Ok(Ran::Passes(command.into(), outcome.into()))
}

fn warnings(warnings: &[String]) -> String {
    warnings.iter().map(|warning| format!("warning: {warning}\n")).collect()
}

fn messages(outcome: &Outcome) -> String {
    [warnings(outcome.warnings()), outcome.printed(), outcome.remarks_text(), outcome.remarks_yaml()].concat()
}

/// Output parses, verifies and prints the same again. This comes before the snapshot, so that accepting a snapshot
/// cannot hide a break.
fn check_reads_back(ir: &str) -> Result<(), Failed> {
    let again = optsim::run(ir, ["-S"]).map_err(|error| format!("the output cannot be read: {error}\n\n{ir}"))?.ir();
    // Comments name the file and list predecessors in the order of their making, and neither is read back.
    let code = |text| {
        str::lines(text)
            .map(|line| line.split_once("; preds").map_or(line, |(label, _)| label))
            .filter(|line| !line.starts_with("; ModuleID"))
    };
    if code(ir).eq(code(&again)) {
        Ok(())
    } else {
        Err(format!("the output\n\n{ir}\nprints again as\n\n{again}").into())
    }
}

/// The snapshot stands beside the fixture: `cold.ll` has `cold.snap`.
fn assert_snapshot(fixture: &Path, snapshot: &str) {
    let mut settings = insta::Settings::clone_current();
    settings.set_snapshot_path(workspace_root().join(fixture).with_file_name(""));
    settings.set_prepend_module_to_snapshot(false);
    settings.set_omit_expression(true);
    let name = fixture.file_stem().unwrap_or_default().to_string_lossy();
    settings.bind(|| insta::assert_snapshot!(&*name, snapshot));
}
