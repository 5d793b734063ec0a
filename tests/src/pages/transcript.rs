//! Running the commands of a `console` block again.

use std::ffi::OsString;
use std::os::unix::fs::symlink;
use std::path::Path;
use std::process::{Command, Stdio};
use std::{env, fs, io};

use snapbox::filter::NormalizeToExpected;
use tempfile::TempDir;

use crate::workspace_root;

/// A scratch folder that looks like the root of a clone, in which a page's commands may write.
#[derive(Debug)]
pub struct Sandbox {
    folder: TempDir,
    variables: Vec<(&'static str, OsString)>,
}

/// One command of a transcript, with the output that the page shows for it.
#[derive(Default)]
struct Exchange {
    command: String,
    shown: String,
}

impl Sandbox {
    /// One in which `optsim` is the binary `driver`, and finds no LLVM. It is also the home folder.
    pub fn without_tools(driver: &Path) -> io::Result<Self> {
        let mut sandbox = Self::new(driver)?;
        sandbox.variables.extend(["HOME", "LLVM_BIN"].map(|name| (name, sandbox.folder.path().into())));
        Ok(sandbox)
    }

    /// One with this machine's tools, and `corpus` as its `target/corpus`.
    pub fn with_tools(driver: &Path, corpus: &Path) -> io::Result<Self> {
        let sandbox = Self::new(driver)?;
        fs::create_dir(sandbox.folder.path().join("target"))?;
        symlink(corpus.canonicalize()?, sandbox.folder.path().join("target/corpus"))?;
        Ok(sandbox)
    }

    fn new(driver: &Path) -> io::Result<Self> {
        let folder = TempDir::new()?;
        for inputs in ["docs", "fixtures", "xtask"] {
            symlink(workspace_root().join(inputs), folder.path().join(inputs))?;
        }
        let bin = folder.path().join("bin");
        fs::create_dir(&bin)?;
        symlink(driver.canonicalize()?, bin.join("optsim"))?;
        let inherited = env::var_os("PATH").unwrap_or_default();
        let path = env::join_paths([bin].into_iter().chain(env::split_paths(&inherited))).map_err(io::Error::other)?;
        Ok(Self { folder, variables: vec![("PATH", path)] })
    }

    /// The transcript as it would be now. Where the old one's `...` and `[..]` still fit, they stay.
    pub fn replay(&self, transcript: &str) -> io::Result<String> {
        let mut text = String::new();
        for Exchange { command, shown } in exchanges(transcript)? {
            let printed = NormalizeToExpected::new().redact().normalize(self.run(&command)?.into(), &shown.into());
            text += &format!("$ {command}{}", printed.render().unwrap_or_default());
        }
        Ok(text)
    }

    /// All that a shell command prints, to either stream. If it fails, the last line gives the exit code.
    pub fn run(&self, command: &str) -> io::Result<String> {
        let mut shell = Command::new("bash");
        shell.args(["-o", "pipefail", "-c", &format!("exec 2>&1\n{command}")]);
        let output = shell.current_dir(&self.folder).envs(self.variables.clone()).stdin(Stdio::null()).output()?;
        let text = String::from_utf8_lossy(&output.stdout);
        let failure = (!output.status.success()).then(|| format!("({})", output.status));
        let lines = text.trim_end().lines().chain(failure.as_deref());
        Ok(lines.map(|line| format!("{}\n", line.trim_end())).collect())
    }
}

/// A command starts with `$ `, and goes on after a line that ends with a backslash.
fn exchanges(transcript: &str) -> io::Result<Vec<Exchange>> {
    let mut exchanges: Vec<Exchange> = Vec::new();
    for line in transcript.split_inclusive('\n') {
        match (line.strip_prefix("$ "), exchanges.last_mut()) {
            (Some(command), _) => exchanges.push(Exchange { command: command.into(), ..Exchange::default() }),
            (None, Some(last)) if last.command.ends_with("\\\n") => last.command += line,
            (None, Some(last)) => last.shown += line,
            (None, None) => return Err(io::Error::other(format!("expected `$ ` before the command {line}"))),
        }
    }
    Ok(exchanges)
}
