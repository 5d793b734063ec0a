//! One program of the corpus: its files, and the commands that make them.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, bail};
use optsim::Source;
use optsim::prepare::{CLANG_FLAGS, RUSTC_FLAGS, TOKEN_PROFILE, respell};
use optsim_tests::files_ending;
use tempfile::TempDir;

use crate::tools::{Llvm, Run, limited};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Language {
    C,
    Cpp,
    Rust,
}

/// A program being built. A file of the corpus is named by its extension, such as `ready.ll`. Commands run in a
/// scratch folder, so a relative path is a file that is not kept.
pub(super) struct Program<'a> {
    pub(super) language: Language,
    /// What the linker needs besides the IR.
    pub(super) libraries: Vec<String>,
    llvm: &'a Llvm,
    source: PathBuf,
    /// The path of each file in the corpus, but for its extension.
    stem: PathBuf,
    scratch: TempDir,
}

impl<'a> Program<'a> {
    pub(super) fn new(llvm: &'a Llvm, source: &Path, corpus: &Path) -> Result<Self> {
        let (language, libraries) = match source.extension().and_then(OsStr::to_str) {
            Some("c") => (Language::C, vec!["-lm".to_owned()]),
            Some("cpp") => (Language::Cpp, vec!["-lm".to_owned()]),
            Some("rs") => (Language::Rust, rust_libraries()?),
            _ => bail!("expected a .c, .cpp or .rs file"),
        };
        let stem = corpus.canonicalize()?.join(source.file_stem().unwrap_or_default());
        Ok(Self { language, libraries, llvm, source: source.canonicalize()?, stem, scratch: TempDir::new()? })
    }

    pub(super) fn file(&self, extension: &str) -> PathBuf {
        self.stem.with_added_extension(extension)
    }

    pub(super) fn read(&self, extension: &str) -> Result<String> {
        Ok(fs::read_to_string(self.file(extension))?)
    }

    pub(super) fn write(&self, extension: &str, text: &str) -> Result<()> {
        Ok(fs::write(self.file(extension), text)?)
    }

    pub(super) fn scratch(&self) -> &Path {
        self.scratch.path()
    }

    pub(super) fn command(&self, program: &str) -> Command {
        self.in_scratch(limited(program))
    }

    pub(super) fn tool(&self, name: &str) -> Command {
        self.in_scratch(self.llvm.tool(name))
    }

    pub(super) fn opt(&self, from: &str, passes: &str, to: &str) -> Command {
        let mut opt = self.tool("opt");
        opt.arg(self.file(from)).args(["-passes", passes, "-S", "-o"]).arg(self.file(to));
        opt
    }

    pub(super) fn link(&self, ir: impl AsRef<OsStr>, executable: &str) -> Command {
        let mut clang = self.tool("clang++");
        clang.arg(ir).args(["-w", "-no-pie", "-o", executable]).args(&self.libraries);
        clang
    }

    /// Writes the front end's IR for an optimised build, before any pass has run.
    pub(super) fn compile(&self, to: &str) -> Result<()> {
        fs::write(self.scratch().join("none.prof"), TOKEN_PROFILE)?;
        let mut compiler;
        if self.language == Language::Rust {
            compiler = self.command("rustc");
            compiler.args(["--edition=2021", "-Copt-level=2", "-Cprefer-dynamic"]).args(RUSTC_FLAGS);
            compiler.arg("-Cprofile-sample-use=none.prof");
        } else {
            compiler = self.tool("clang");
            compiler.args((self.language == Language::Cpp).then_some("-std=c++17"));
            compiler.args(["-O2", "-fprofile-sample-use=none.prof"]).args(CLANG_FLAGS);
        }
        compiler.arg(&self.source).arg("-o").arg(self.file(to)).succeed()?;
        if self.language == Language::Rust {
            fs::write(self.file(to), respell(Source::read(self.file(to))?)?)?;
        }
        Ok(())
    }

    fn in_scratch(&self, mut command: Command) -> Command {
        command.current_dir(self.scratch());
        command
    }
}

fn rust_libraries() -> Result<Vec<String>> {
    let printed = Command::new("rustc").arg("--print=target-libdir").succeed()?;
    let folder = printed.trim();
    let shared = files_ending(Path::new(folder), ".so")?.into_iter().map(|path| path.display().to_string());
    Ok(shared.filter(|path| path.contains("/libstd-")).chain([format!("-Wl,-rpath,{folder}")]).collect())
}
