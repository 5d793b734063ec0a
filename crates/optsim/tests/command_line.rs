//! Tests of the real binary: what only a process has, which is streams, files and an exit code.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::path::PathBuf;
use std::process::{Command, Stdio};

use tempfile::TempDir;

const VALID: &str = "define i32 @f() {\n  ret i32 1\n}\n";
const INVALID: &str = "define i32 @f() {\n  ret i32 %missing\n}\n";

/// An empty folder, but for `valid.ll` and `invalid.ll`.
struct Sandbox(TempDir);

#[derive(Debug, PartialEq)]
struct Ran {
    code: i32,
    stdout: String,
    stderr: String,
}

impl Sandbox {
    fn new() -> Self {
        let sandbox = Self(TempDir::new().unwrap());
        sandbox.write("valid.ll", VALID);
        sandbox.write("invalid.ll", INVALID);
        sandbox
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::write(self.path(name), content).unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    fn count_files(&self) -> usize {
        fs::read_dir(&self.0).unwrap().count()
    }

    fn command(&self, args: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_optsim"));
        command.current_dir(&self.0).args(args.split_whitespace());
        command
    }

    fn run(&self, args: &str) -> Ran {
        finish(&mut self.command(args))
    }

    /// What a run that succeeds in silence prints.
    #[track_caller]
    fn stdout(&self, args: &str) -> String {
        let ran = self.run(args);
        assert_eq!((ran.code, ran.stderr.as_str()), (0, ""), "{args}");
        ran.stdout
    }

    /// What a run that fails with `code` says.
    #[track_caller]
    fn error(&self, code: i32, args: &str) -> String {
        let ran = self.run(args);
        assert_eq!((ran.code, ran.stdout.as_str()), (code, ""), "{args}: {}", ran.stderr);
        ran.stderr
    }
}

fn finish(command: &mut Command) -> Ran {
    let output = command.output().unwrap();
    let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    Ran { code: output.status.code().expect("no signal ends it"), stdout, stderr }
}

#[track_caller]
fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "expected {part:?} in:\n{text}");
}

mod usage {
    use super::*;

    #[test]
    fn every_spelling_of_a_flag_means_the_same() {
        let sandbox = Sandbox::new();
        let expected = sandbox.stdout("valid.ll -passes=verify -mtriple=aarch64");
        assert_has(&expected, "target triple = \"aarch64\"");
        for args in [
            "--passes=verify --mtriple=aarch64 valid.ll -S",
            "-passes verify valid.ll --mtriple aarch64 -o -",
            "-p verify -mtriple=x86_64 -mtriple=aarch64 -verify-each -disable-output=false -- valid.ll",
            "valid.ll -verify -mtriple=aarch64 -disable-verify",
        ] {
            assert_eq!(sandbox.stdout(args), expected, "{args}");
        }
    }

    #[test]
    fn a_mistake_exits_2_before_any_file_is_read() {
        let sandbox = Sandbox::new();
        for (args, message) in [
            ("-pass-remark=.", "unknown flag '-pass-remark'; the nearest is '-pass-remarks'"),
            ("-passes=verfy", "unknown pass 'verfy'; the nearest is 'verify'"),
            ("-passes=verify -verify", "-verify has no place in the order of -passes"),
            ("-O2", "optsim has no preset pipelines such as 'default<O2>'"),
            ("-o", "-o needs a value: the name of a file"),
            ("-verify-each=maybe", "-verify-each: expected true or false, but found 'maybe'"),
            ("-pass-remarks=(", "-pass-remarks: expected a regular expression, but found '('"),
            ("other.ll", "expected one input file, but found 'absent.ll' and 'other.ll'"),
        ] {
            assert_has(&sandbox.error(2, &format!("absent.ll {args}")), message);
        }
    }

    #[test]
    fn help_and_version_go_to_standard_output() {
        let sandbox = Sandbox::new();
        assert_has(&sandbox.stdout("--help"), "require<profile-summary>");
        assert_has(&sandbox.stdout("--help-hidden"), "-pass-remarks-hotness-threshold=N|auto");
        assert_has(&sandbox.stdout("--version"), "LLVM 22");
    }
}

mod input {
    use super::*;

    #[test]
    fn standard_input_is_read_for_a_dash_or_no_file() {
        let sandbox = Sandbox::new();
        for args in ["", "-"] {
            let ran = finish(sandbox.command(args).stdin(File::open(sandbox.path("valid.ll")).unwrap()));
            assert_eq!(ran.stdout, sandbox.stdout("valid.ll").replace("valid.ll", "<stdin>"));
        }
    }

    #[test]
    fn an_error_shows_its_place_and_its_line() {
        let error = Sandbox::new().error(1, "invalid.ll");
        assert!(error.starts_with("invalid.ll:2:11: error: "), "{error}");
        assert!(error.ends_with("\n  ret i32 %missing\n          ^\n"), "{error}");
    }

    #[test]
    fn a_missing_file_is_named() {
        assert_has(&Sandbox::new().error(1, "absent.ll"), "cannot read 'absent.ll'");
    }

    #[test]
    fn a_file_of_another_kind_is_named_with_what_to_do() {
        let sandbox = Sandbox::new();
        sandbox.write("a.bc", b"BC\xC0\xDE\x35\x14\0\0");
        assert_has(&sandbox.error(1, "a.bc"), "this is LLVM bitcode; convert it with `llvm-dis");
        sandbox.write("a.prof", "main:10:1\n 1: 10\n");
        assert_has(&sandbox.error(1, "a.prof"), "this is a sample profile; use it with");
    }

    #[test]
    fn a_file_over_the_limit_is_refused() {
        let sandbox = Sandbox::new();
        File::create(sandbox.path("huge.ll")).unwrap().set_len((1 << 30) + 1).unwrap();
        assert_has(&sandbox.error(1, "huge.ll"), "over the limit of 1024 MiB");
    }
}

mod remarks {
    use super::*;

    const CALLS: &str = "define void @leaf() { ret void }\ndefine void @top() { call void @leaf() ret void }";
    const FLAGS: [&str; 3] = ["-passes=inline", "-pass-remarks=inline", "-pass-remarks-output=calls.yaml"];

    #[test]
    fn the_streams_and_files_hold_what_the_library_gives() {
        let sandbox = Sandbox::new();
        sandbox.write("calls.ll", CALLS);
        let ran = sandbox.run(&format!("calls.ll {}", FLAGS.join(" ")));
        let outcome = optsim::run(CALLS, FLAGS).unwrap();
        assert_has(&ran.stderr, "remark: <unknown>:0:0: 'leaf' inlined into 'top'");
        assert_eq!(
            ran,
            Ran { code: 0, stdout: outcome.ir().replace("<input>", "calls.ll"), stderr: outcome.remarks_text() }
        );
        assert_has(&sandbox.read("calls.yaml"), "--- !Passed\n");
        assert_eq!(sandbox.read("calls.yaml"), outcome.remarks_yaml());
    }

    #[test]
    fn a_warning_goes_to_standard_error_and_is_no_failure() {
        let ran = Sandbox::new().run("valid.ll -sample-profile-file=a.prof -disable-output");
        let warning =
            "warning: -sample-profile-file has no effect, because no pass reads it; add 'sample-profile' to -passes\n";
        assert_eq!((ran.code, ran.stderr.as_str()), (0, warning));
    }
}

mod output {
    use super::*;

    #[test]
    fn the_output_may_be_the_input() {
        let sandbox = Sandbox::new();
        let expected = sandbox.stdout("valid.ll");
        assert_eq!(sandbox.stdout("valid.ll -o valid.ll"), "");
        assert_eq!((sandbox.read("valid.ll"), sandbox.count_files()), (expected, 2));
    }

    #[test]
    fn a_failed_run_changes_no_file() {
        let sandbox = Sandbox::new();
        sandbox.error(1, "invalid.ll -o valid.ll -pass-remarks-output=new.yaml");
        assert_has(
            &sandbox.error(1, "valid.ll -o valid.ll -pass-remarks-output=no/r.yaml"),
            "cannot write 'no/r.yaml'",
        );
        assert_has(&sandbox.error(1, "valid.ll -o folder/"), "cannot write 'folder/'");
        assert_has(&sandbox.error(2, "valid.ll -o same -pass-remarks-output=./same"), "name the same file");
        assert_eq!((sandbox.read("valid.ll").as_str(), sandbox.count_files()), (VALID, 2));
    }

    #[test]
    fn disable_output_writes_nothing() {
        let sandbox = Sandbox::new();
        assert_eq!(sandbox.stdout("valid.ll -disable-output -o out.ll"), "");
        assert_eq!(sandbox.count_files(), 2);
    }

    #[test]
    fn a_closed_pipe_is_a_quiet_exit() {
        let sandbox = Sandbox::new();
        let mut command = sandbox.command("-");
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let more_than_a_pipe_holds: String = (0..20_000).map(|i| format!("declare void @f{i}()\n")).collect();
        child.stdin.take().unwrap().write_all(more_than_a_pipe_holds.as_bytes()).unwrap();
        child.stdout.take().unwrap().read_exact(&mut [0]).unwrap();
        let output = child.wait_with_output().unwrap();
        assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()));
    }

    #[cfg(unix)]
    #[test]
    fn links_are_followed_and_permissions_kept() {
        use std::os::unix::fs::{PermissionsExt, symlink};
        let sandbox = Sandbox::new();
        sandbox.write("old.ll", "");
        fs::set_permissions(sandbox.path("old.ll"), fs::Permissions::from_mode(0o640)).unwrap();
        for (link, target) in [("to-old", "old.ll"), ("to-new", "new.ll")] {
            symlink(target, sandbox.path(link)).unwrap();
            sandbox.stdout(&format!("valid.ll -o {link}"));
            assert!(sandbox.path(link).is_symlink());
            assert_eq!(sandbox.read(target), sandbox.stdout("valid.ll"));
        }
        let mode = |name| fs::metadata(sandbox.path(name)).unwrap().permissions().mode() & 0o777;
        assert_eq!((mode("old.ll"), mode("new.ll")), (0o640, mode("valid.ll")));
    }

    #[cfg(target_os = "linux")]
    #[test]
    fn devices_are_written_in_place() {
        let sandbox = Sandbox::new();
        let expected = sandbox.stdout("valid.ll");
        assert_eq!(sandbox.stdout("valid.ll -o /dev/null"), "");
        assert_eq!(sandbox.stdout("valid.ll -o /dev/stdout"), expected);
        assert_has(&sandbox.error(1, "valid.ll -o /dev/full"), "cannot write '/dev/full'");

        sandbox.write("log", "earlier\n");
        let log = File::options().append(true).open(sandbox.path("log")).unwrap();
        finish(sandbox.command("valid.ll -o /dev/stdout").stdout(log));
        assert_eq!(sandbox.read("log"), format!("earlier\n{expected}"));
    }
}
