//! `optsim prepare`, with scripts in the place of clang and opt. `cargo xtask workflow` tries it with the real ones.
#![cfg(unix)]

use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;
use std::process::Command;

use tempfile::TempDir;

/// A folder with three sources, and with stand-ins for `tools`.
fn project(tools: &[&str]) -> TempDir {
    let folder = TempDir::new().unwrap();
    fs::create_dir(folder.path().join("sub")).unwrap();
    for source in ["a.cpp", "sub/a.c", "broken.c"] {
        fs::write(folder.path().join(source), "").unwrap();
    }
    let script = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/stand-in.sh");
    tools.iter().for_each(|tool| symlink(&script, folder.path().join(tool)).unwrap());
    folder
}

/// The exit code, and standard error.
fn prepare(folder: &TempDir, args: &str) -> (i32, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_optsim"));
    let output =
        command.current_dir(folder).env("LLVM_BIN", ".").arg("prepare").args(args.split(' ')).output().unwrap();
    (output.status.code().unwrap(), String::from_utf8(output.stderr).unwrap())
}

fn lines(folder: &TempDir, name: &str) -> Vec<String> {
    fs::read_to_string(folder.path().join(name)).unwrap().lines().map(String::from).collect()
}

#[test]
fn each_stage_runs_its_commands_and_prints_them() {
    let folder = project(&["clang", "clang-22", "opt"]);
    let (code, said) = prepare(&folder, "a.cpp -o a.ll -- -DX=1 -O0");
    let ran = lines(&folder, "a.ll");
    assert_eq!((code, said.lines().count(), ran.len()), (0, 3, 3), "{said}");
    assert!(ran[0].starts_with("clang-22 -O2 -DX=1 -g ") && ran[2].starts_with("opt -passes=ipsccp"), "{ran:?}");

    prepare(&folder, "a.cpp -o a.ll --stage sample-profile");
    assert_eq!(lines(&folder, "a.ll")[1..], ran[1..2]);
}

#[test]
fn opt_is_given_rustcs_spellings_as_its_own() {
    let folder = project(&["opt"]);
    fs::write(folder.path().join("new.ll"), "@limit = global double +inf").unwrap();
    assert_eq!(prepare(&folder, "new.ll -o a.ll").0, 0);
    assert!(lines(&folder, "a.ll").contains(&"@limit = global double 0x7FF0000000000000".to_owned()));
}

#[test]
fn a_failure_says_what_to_do_and_writes_nothing() {
    for (tools, args, code, advice) in [
        (&["opt"][..], "a.cpp -o a.ll", 1, "install clang-22"),
        (&["clang"], "a.cpp -o a.ll", 1, "install llvm-22"),
        (&["clang", "opt"], "broken.c -o a.ll", 1, "broken.c: no good"),
        (&["clang", "opt"], "absent.c -o a.ll", 1, "cannot read 'absent.c'"),
        (&["clang", "opt"], "a.cpp -o a.ll -O3", 2, "go last, after --"),
        (&["clang", "opt"], "a.cpp -o a.cpp", 2, "the source file itself"),
    ] {
        let folder = project(tools);
        let (exit, said) = prepare(&folder, args);
        assert!(exit == code && said.contains(advice) && !folder.path().join("a.ll").exists(), "{args}: {said}");
    }
}

#[test]
fn a_database_gives_a_folder_even_if_one_file_fails() {
    let folder = project(&["clang", "opt"]);
    let database = r#"[{"directory": ".", "file": "a.cpp", "command": "c++ -DONE -c a.cpp -o a.o"},
        {"directory": ".", "file": "broken.c", "command": "cc -c broken.c"},
        {"directory": "sub", "file": "a.c", "arguments": ["cc", "-DTWO", "-c", "a.c"]}]"#;
    fs::write(folder.path().join("compile_commands.json"), database).unwrap();
    let (code, said) = prepare(&folder, "compile_commands.json -o ir");
    assert!(code == 1 && said.contains("1 of 3 files could not be prepared"), "{said}");
    assert!(lines(&folder, "ir/a.ll")[0].contains("-DONE") && lines(&folder, "ir/a-2.ll")[0].contains("-DTWO"));
}
