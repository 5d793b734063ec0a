//! Finding the installed compilers.

mod measure;

use std::env;
use std::path::PathBuf;

use crate::Error;
pub(crate) use measure::Compiler;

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
