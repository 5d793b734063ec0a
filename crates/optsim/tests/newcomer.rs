//! What someone meets first: the help, the completions, and the answers to common mistakes.

use std::path::Path;

use optsim_tests::pages::Sandbox;

/// A folder with the files that the help's examples name.
fn sandbox() -> Sandbox {
    let sandbox = Sandbox::without_tools(Path::new(env!("CARGO_BIN_EXE_optsim"))).unwrap();
    let copies = "p=fixtures/experiments/parse; cp $p.ll a.ll; cp $p.prof a.prof; cp $p.yaml a.opt.yaml
                  cp fixtures/memprof/store.v4.memprof a.memprof; echo 'int x;' > a.c";
    assert_eq!(sandbox.run(copies).unwrap(), "");
    sandbox
}

#[test]
fn each_help_is_short_and_its_examples_work() {
    let sandbox = sandbox();
    let help = sandbox.run("optsim --help").unwrap();
    let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1).take_while(|line| !line.is_empty());
    let commands: Vec<_> = listed.filter_map(|line| line.split_whitespace().next()).collect();
    assert!(commands.contains(&"why") && commands.contains(&"completions"), "{help}");
    for command in commands.into_iter().chain([""]) {
        let help = sandbox.run(&format!("optsim {command} --help")).unwrap();
        assert_eq!(help, sandbox.run(&format!("optsim help {command}")).unwrap());
        let examples: Vec<_> = help.lines().filter(|line| line.starts_with("  optsim ")).collect();
        assert!(help.lines().count() <= 50 && !examples.is_empty(), "{help}");
        for example in examples {
            if command == "prepare" {
                // Running it takes clang.
                optsim::Command::parse(example.split_whitespace().skip(1)).unwrap();
            } else {
                let printed = sandbox.run(example).unwrap();
                assert!(!printed.contains("(exit status"), "{example}\n{printed}");
            }
        }
    }
}

#[test]
fn a_mistake_is_answered_with_what_was_meant() {
    let sandbox = sandbox();
    let mistakes = [
        "whyy",
        "wy a.ll",
        "a.ll why",
        "a.ll --callee check",
        "a.ll --format json",
        "a.ll --profile a.prof",
        "a.ll -Rpass=inline",
        "a.ll -mllvm -inline-threshold=1",
        "a.ll —disable-output",
        "a.ll -verify-each false",
        "a.ll -passes inline verify",
        "a.ll -pass-remarks -passes=inline",
        "a.ll -o -disable-output",
        "a.c -passes=inline",
        "why a.c",
        "why a.ll --json",
        "why a.ll --vary inline-threshold=1,2",
        "doctor a.ll a.prof",
        "diff a.ll --b inline-threshold=500",
        "remarks a.ll --pass inlin",
        "completions",
        "completions tcsh",
    ];
    let transcript = mistakes.map(|arguments| format!("$ optsim {arguments}\n")).concat();
    insta::assert_snapshot!(sandbox.replay(&transcript).unwrap());
}

#[test]
fn the_extension_of_the_output_picks_the_format_unless_a_flag_does() {
    let first_line = |flags| {
        sandbox().run(&format!("optsim sweep a.ll --vary inline-threshold=0,1 {flags} && head -1 out.*")).unwrap()
    };
    assert!(first_line("-o out.csv").starts_with("inline-threshold,"));
    assert!(first_line("-o out.txt").starts_with("inline-threshold "));
    assert_eq!(first_line("-o out.csv --format json"), "{\n");
}

#[test]
fn bash_completes_commands_flags_choices_and_passes() {
    let sandbox = sandbox();
    // The second text is the end of the line that bash would replace.
    for (line, tail, expected) in [
        ("sw", "sw", "sweep"),
        ("why a.ll --calle", "--calle", "--caller --callee"),
        ("a.ll --calle", "--calle", ""),
        ("a.ll -inline-thresh", "-inline-thresh", "-inline-threshold"),
        ("prepare a.c -inline-thresh", "-inline-thresh", ""),
        ("prepare a.c --stage s", "s", "sample-profile"),
        ("diff a.ll --format ", "", "text json html"),
        ("a.ll -inline-priority-mode=cost-", "cost-", "cost-benefit"),
        ("a.ll -verify-each=f", "f", "false"),
        ("a.ll -passes=verify,sam", "verify,sam", "verify,sample-profile"),
        ("a.ll -passes='verify,module(req", "verify,module(req", "verify,module(require<profile-summary>"),
        ("a.ll -passes=req", "req", r"require\<profile-summary\>"),
        ("completions z", "z", "zsh"),
    ] {
        let script = format!(
            r#"optsim completions bash > optsim.bash; . ./optsim.bash
               COMP_LINE="optsim {line}"; COMP_POINT=${{#COMP_LINE}}; _optsim optsim "{tail}"; echo "${{COMPREPLY[*]}}""#
        );
        assert_eq!(sandbox.run(&script).unwrap().trim_end(), expected, "{line}");
    }
}

#[test]
fn a_compiler_may_have_run_in_another_folder() {
    let sandbox = sandbox();
    let moved = sandbox.run("sed 's#src/#../src/#' a.opt.yaml > moved.yaml; optsim diff a.ll --against moved.yaml");
    assert_eq!(moved.unwrap().lines().next(), Some("80.0% agree: 4 of the 5 sites that both have"));
}
