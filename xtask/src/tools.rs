//! Finding and running other programs.

use std::env;
use std::ffi::OsStr;
use std::io::{Seek, Write};
use std::path::PathBuf;
use std::process::{Command, Output};

use anyhow::{Context, Result, ensure};

/// A regular expression that is compiled on first use.
macro_rules! regex {
    ($pattern:literal) => {{
        static REGEX: std::sync::LazyLock<regex::Regex> =
            std::sync::LazyLock::new(|| regex::Regex::new($pattern).expect("the pattern is valid"));
        &*REGEX
    }};
}
pub(crate) use regex;

/// An installation of LLVM 22.
pub(crate) struct Llvm {
    bin: PathBuf,
}

impl Llvm {
    pub(crate) fn find() -> Result<Self> {
        let bin = match env::var_os("LLVM_BIN") {
            Some(bin) => bin.into(),
            None => {
                let found = Command::new("llvm-config-22").arg("--bindir").succeed();
                found.context("install LLVM 22, or set LLVM_BIN to the folder of its tools")?.trim().into()
            }
        };
        Ok(Self { bin })
    }

    pub(crate) fn tool(&self, name: &str) -> Command {
        limited(self.bin.join(name))
    }
}

/// A command that is stopped if it hangs.
pub(crate) fn limited(program: impl AsRef<OsStr>) -> Command {
    let mut command = Command::new("timeout");
    command.arg("10m").arg(program);
    command
}

/// Ways to run a command to its end.
pub(crate) trait Run {
    /// Gives its standard output, or an error with what it said if it fails.
    fn succeed(&mut self) -> Result<String>;

    /// Gives its result, whether or not it fails, on `input` as standard input.
    fn fed(&mut self, input: &[u8]) -> Result<Output>;
}

impl Run for Command {
    fn succeed(&mut self) -> Result<String> {
        let output = self.output().with_context(|| format!("cannot run {self:?}"))?;
        ensure!(output.status.success(), "{self:?} failed:\n{}", String::from_utf8_lossy(&output.stderr));
        Ok(String::from_utf8_lossy(&output.stdout).into_owned())
    }

    fn fed(&mut self, input: &[u8]) -> Result<Output> {
        let mut file = tempfile::tempfile()?;
        file.write_all(input)?;
        file.rewind()?;
        self.stdin(file).output().with_context(|| format!("cannot run {self:?}"))
    }
}
