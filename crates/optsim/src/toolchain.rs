//! Finding the installed compilers, and asking them how many bytes some IR compiles to.

use std::collections::HashMap;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::{env, fs};

use crate::Error;

/// The release whose IR optsim writes.
const LLVM_VERSION: u32 = 22;

/// One of LLVM's programs: in the folder `LLVM_BIN` if that is set, and else on the `PATH`, with a version or without.
pub(crate) fn find_tool(name: &str) -> Result<PathBuf, Error> {
    let folders = env::var_os("LLVM_BIN").map_or_else(search_path, |folder| vec![folder.into()]);
    let package = if name == "clang" { name } else { "llvm" };
    find_in(&folders, &format!("{name}-{LLVM_VERSION}")).or_else(|| find_in(&folders, name)).ok_or_else(|| {
        Error::Pass(format!(
            "cannot find LLVM's {name}; install {package}-{LLVM_VERSION}, or set LLVM_BIN to the folder that has it"
        ))
    })
}

pub(crate) fn find_rustc() -> Result<PathBuf, Error> {
    find_in(&search_path(), "rustc").ok_or_else(|| Error::Pass("cannot find rustc; install Rust with rustup".into()))
}

fn search_path() -> Vec<PathBuf> {
    env::split_paths(&env::var_os("PATH").unwrap_or_default()).collect()
}

/// The path is absolute, since the tool may be run in another folder.
fn find_in(folders: &[PathBuf], name: &str) -> Option<PathBuf> {
    let mut paths = folders.iter().map(|folder| folder.join(format!("{name}{}", env::consts::EXE_SUFFIX)));
    std::path::absolute(paths.find(|path| path.is_file())?).ok()
}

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
