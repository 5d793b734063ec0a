//! Finding and running other programs.

use std::env;
use std::ffi::OsStr;
use std::io::{Seek, Write};
use std::path::PathBuf;
use std::process::{Command, Output};

use anyhow::{Context, Result, ensure};
use optsim_tests::workspace_root;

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
        limited(self.path(name))
    }

    pub(crate) fn path(&self, tool: &str) -> PathBuf {
        self.bin.join(tool)
    }
}

/// Where cargo puts what it builds.
pub(crate) fn target_folder() -> PathBuf {
    workspace_root().join(env::var_os("CARGO_TARGET_DIR").unwrap_or("target".into()))
}

/// Builds one target of the `optsim` package, such as `--bin=optsim`, and gives the folder of release builds.
pub(crate) fn build_release(target: &str) -> Result<PathBuf> {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.current_dir(workspace_root()).args(["build", "--release", "--package=optsim", target]).succeed()?;
    Ok(target_folder().join("release"))
}

pub(crate) fn build_driver() -> Result<PathBuf> {
    Ok(build_release("--bin=optsim")?.join("optsim"))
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
