//! Asking an installed LLVM how many bytes some IR compiles to.

use std::collections::HashMap;
use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use super::{LLVM_VERSION, find_tool};
use crate::Error;

/// What a tool prints, or why it failed.
fn run(tool: &Path, args: &[&dyn AsRef<OsStr>]) -> Result<String, String> {
    let output = Command::new(tool).args(args).stdin(Stdio::null()).output();
    let output = output.map_err(|cause| format!("cannot run {}: {cause}", tool.display()))?;
    if output.status.success() {
        return Ok(String::from_utf8_lossy(&output.stdout).into_owned());
    }
    let complaint = String::from_utf8_lossy(&output.stderr);
    Err(format!(
        "{} failed; it has to be of LLVM {LLVM_VERSION} or later: {}",
        tool.display(),
        complaint.lines().next().unwrap_or_default()
    ))
}

type Measurement = Arc<OnceLock<Result<u64, String>>>;

/// Compiles each distinct module once.
pub(crate) struct Compiler {
    opt: PathBuf,
    llc: PathBuf,
    size: PathBuf,
    measured: Mutex<HashMap<blake3::Hash, Measurement>>,
}

impl Compiler {
    pub(crate) fn find() -> Result<Self, Error> {
        Ok(Self {
            opt: find_tool("opt")?,
            llc: find_tool("llc")?,
            size: find_tool("llvm-size")?,
            measured: Mutex::default(),
        })
    }

    /// The bytes of code after `-O2`.
    pub(crate) fn text_bytes(&self, ir: &str) -> Result<u64, optsim_pipeline::Error> {
        let key = blake3::hash(ir.as_bytes());
        let measurement =
            Arc::clone(self.measured.lock().unwrap_or_else(PoisonError::into_inner).entry(key).or_default());
        measurement.get_or_init(|| self.compile(ir)).clone().map_err(optsim_pipeline::Error::Pass)
    }

    fn compile(&self, ir: &str) -> Result<u64, String> {
        let folder = tempfile::tempdir().map_err(|cause| format!("cannot make a temporary folder: {cause}"))?;
        let [text, optimized, object] = ["in.ll", "optimized.bc", "out.o"].map(|name| folder.path().join(name));
        fs::write(&text, ir).map_err(|cause| format!("cannot write {}: {cause}", text.display()))?;
        run(&self.opt, &[&"-strip-debug", &"-O2", &text, &"-o", &optimized])?;
        run(&self.llc, &[&"-O2", &"-filetype=obj", &"-relocation-model=pic", &optimized, &"-o", &object])?;
        let sections = run(&self.size, &[&"--format=sysv", &object])?;
        let code = sections.lines().filter(|line| line.starts_with(".text") || line.starts_with("__text"));
        Ok(code.filter_map(|line| line.split_whitespace().nth_back(1)?.parse::<u64>().ok()).sum())
    }
}
