//! `cargo xtask browser`: uses the pages of `report`, `diff` and `sweep` in headless Chromium.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use optsim::{Command, Look, Session};
use tempfile::TempDir;

use crate::tools::{Run, limited, regex};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The browser to run
    #[arg(long, default_value = "chromium")]
    browser: PathBuf,
}

pub(crate) fn check(Args { browser }: Args) -> Result<()> {
    let folder = TempDir::new()?;
    let ir = folder.path().join("many.ll");
    fs::write(&ir, many_calls())?;
    for (name, flags) in [
        ("report", &[][..]),
        ("diff", &["--b=-inline-threshold=-1000"]),
        ("sweep", &["--vary=inline-threshold=-1000,100"]),
    ] {
        let args = [name, "--format=html", ir.to_str().context("the temporary folder's name is not UTF-8")?];
        let page = Session::new().answer(&Command::parse(args.iter().chain(flags))?, Look::default())?.report;
        let checks = format!("<script>{}\nrun({name});</script></body>", include_str!("checks.js"));
        let outcome = visit(&browser, folder.path(), &page.replace("</body>", &checks))?;
        println!("{name}: {outcome}");
        ensure!(outcome.starts_with("passed"), "the page of optsim {name} is faulty");
    }
    Ok(())
}

/// 2,000 functions with ten calls each. One call is refused, and its callee's name is markup.
fn many_calls() -> String {
    let callers = (0..2000).map(|index| {
        let last = if index == 1234 { r#"@"</script><img src=x>""# } else { "@leaf" };
        format!(
            "define void @caller{index}() {{\n{}call void {last}()\nret void\n}}\n",
            "call void @leaf()\n".repeat(9)
        )
    });
    let callees = r#"declare void @work()
        define void @leaf() { call void @work()  call void @work()  ret void }
        define void @"</script><img src=x>"() noinline { ret void }"#;
    callers.chain([callees.to_owned()]).collect()
}

/// Loads a page, and gives what the checks in it found.
fn visit(browser: &Path, folder: &Path, page: &str) -> Result<String> {
    let path = folder.join("page.html");
    fs::write(&path, page)?;
    let mut command = limited(browser);
    // The sandbox cannot start as root, which is how containers run. The page is ours, and no host can be reached.
    command.args(["--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking", "--dump-dom"]);
    command
        .arg("--host-resolver-rules=MAP * ~NOTFOUND")
        .arg(format!("--user-data-dir={}", folder.join("user").display()));
    let dom = command.arg(&path).succeed().context("install chromium, or name a browser with --browser")?;
    Ok(regex!(r"<output>([^<]*)").captures(&dom).context("the checks did not run")?[1].to_owned())
}
