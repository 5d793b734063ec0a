//! Holds each page of the manual to the program. `docs/fixtures.md` says what each kind of block promises.

use std::fs;
use std::path::Path;
use std::process::ExitCode;

use libtest_mimic::{Arguments, Failed, Trial};
use optsim_tests::pages::{Block, Page, Sandbox};
use optsim_tests::workspace_root;

/// Its commands take timings, which no test or shared machine can judge.
const BENCHMARKS: &str = "docs/performance.md";

fn main() -> Result<ExitCode, Failed> {
    let trials = Page::all()?.into_iter().map(|page| Trial::test(page.path.display().to_string(), || check(page)));
    Ok(libtest_mimic::run(&Arguments::from_args(), trials.collect()).exit_code())
}

fn check(mut page: Page) -> Result<(), Failed> {
    generate(&mut page);
    page.run("console", &Sandbox::without_tools(Path::new(env!("CARGO_BIN_EXE_optsim")))?)?;
    page.assert_saved()?;
    page.blocks().iter().try_for_each(|block| check_block(&page, block))?;
    page.links().iter().try_for_each(|link| check_link(&page, link))?;
    check_listed(&page)
}

fn generate(page: &mut Page) {
    if page.path.ends_with("flags.md") {
        page.text = optsim::flag_reference();
    } else if page.path.ends_with("policies.md") {
        let written = page.text.split("-->").next().unwrap_or_default();
        let rows =
            optsim::Feature::all().into_iter().map(|feature| format!("| `{}` | {} |\n", feature.name, feature.meaning));
        page.text = format!("{written}-->\n\n| Variable | Meaning |\n|---|---|\n{}", rows.collect::<String>());
    }
}

/// No block escapes: something runs it, or it is part of a file, or it has no commands.
fn check_block(page: &Page, Block { label, text, .. }: &Block<'_>) -> Result<(), Failed> {
    let is_command = |line: &str| ["$ ", "optsim ", "cargo "].iter().any(|start| line.trim_start().starts_with(start));
    let fault = match label.split_whitespace().collect::<Vec<_>>()[..] {
        ["console"] | ["console", "tools"] => None,
        ["sh"] if page.path == Path::new(BENCHMARKS) => None,
        ["sh"] => not_run_by_ci(text)?.map(|line| format!("no step of .ci/run starts with `{line}`")),
        ["text"] => text.lines().any(is_command).then(|| "commands belong in a `console` block".into()),
        ["llvm" | "rust" | "text" | "yaml", file] => {
            let unindented = |text: &str| text.lines().map(|line| format!("{}\n", line.trim())).collect::<String>();
            let whole = unindented(&fs::read_to_string(workspace_root().join(file))?);
            (!whole.contains(&unindented(text))).then(|| format!("this is no part of {file}"))
        }
        _ => Some(format!("nothing checks a block that is labelled `{label}`")),
    };
    fault.map_or(Ok(()), |fault| Err(format!("{fault}:\n{text}").into()))
}

/// The first command that is not the start of a step, word for word. A step may add flags, such as `--debug`.
fn not_run_by_ci(commands: &str) -> Result<Option<&str>, Failed> {
    let script = fs::read_to_string(workspace_root().join(".ci/run"))?;
    let steps: Vec<_> = script.lines().filter_map(|line| shlex::split(line.strip_prefix("step ")?)).collect();
    let is_run = |line: &str| shlex::split(line).is_some_and(|words| steps.iter().any(|step| step.starts_with(&words)));
    Ok(commands.lines().find(|line| !is_run(line)))
}

fn check_link(page: &Page, link: &str) -> Result<(), Failed> {
    let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
    let target = if file.is_empty() { page.path.clone() } else { page.path.with_file_name(file) };
    let has_anchor = || Page::read(&target).is_ok_and(|page| page.anchors().iter().any(|name| name == anchor));
    if link.contains("://") || (workspace_root().join(&target).exists() && (anchor.is_empty() || has_anchor())) {
        Ok(())
    } else {
        Err(format!("the link to {link} leads nowhere").into())
    }
}

fn check_listed(page: &Page) -> Result<(), Failed> {
    let readme = Page::read(Path::new("README.md"))?;
    let is_listed = page.path == readme.path || readme.links().iter().any(|link| page.path == Path::new(link));
    if is_listed { Ok(()) } else { Err("the README's table lacks this page".into()) }
}
