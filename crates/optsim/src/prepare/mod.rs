//! `optsim prepare`: from a source file to the IR that a pass first sees in a real build, by the installed compilers.

mod database;

use std::ffi::OsStr;
use std::io::{self, Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use bstr::ByteSlice;
use optsim_options::{choices, options};
use tempfile::NamedTempFile;

use crate::toolchain::{find_rustc, find_tool};
use crate::{Error, Source};

/// What clang runs before the sample loader, once it has added discriminators.
pub const EARLY_PASSES: &str = "inferattrs,function(lower-expect,simplifycfg,sroa,early-cse)";

/// What clang runs between the sample loader and the inliner.
pub const READY_PASSES: &str = "ipsccp,globalopt,function(mem2reg,instcombine<no-verify-fixpoint>,simplifycfg)";

/// What has clang write its IR before any pass has run, with all that a profile needs.
pub const CLANG_FLAGS: [&str; 7] =
    ["-g", "-fdebug-info-for-profiling", "-w", "-Xclang", "-disable-llvm-passes", "-S", "-emit-llvm"];

/// The same for rustc.
pub const RUSTC_FLAGS: [&str; 4] = ["-g", "-Ccodegen-units=1", "-Cno-prepopulate-passes", "--emit=llvm-ir"];

/// A sample profile. Naming any makes a compiler mark functions `"use-sample-profile"`.
pub const TOKEN_PROFILE: &str = "main:1:1\n 1: 1\n";

const C_FAMILY: [&str; 6] = ["c", "cc", "cpp", "cxx", "c++", "C"];

options! {
    /// optsim prepare
    pub struct PrepareOptions {
        /// The pass for which to prepare the IR.
        #[flag = "stage"]
        pub stage: Stage = Stage::Inliner,
    }
}

choices! {
    /// A point in clang's pipeline.
    pub enum Stage {
        /// As the inliner first sees it.
        Inliner = "inline",
        /// As the sample loader sees it.
        SampleLoader = "sample-profile",
    }
}

impl Stage {
    /// The runs of opt that lead there from a front end's output.
    fn pipelines(self) -> impl Iterator<Item = String> {
        let ready = (self == Self::Inliner).then(|| READY_PASSES.to_owned());
        std::iter::once(format!("function(add-discriminators),{EARLY_PASSES}")).chain(ready)
    }
}

/// One file to compile.
#[derive(Clone, Debug)]
pub struct Unit {
    /// The file.
    pub source: PathBuf,
    /// The user's flags for its compiler.
    pub flags: Vec<String>,
    /// Where the compiler runs, if not in the current folder.
    pub folder: Option<PathBuf>,
}

impl Unit {
    /// The IR at `stage`. `tell` is given each command before it runs, what the command says, and any warning.
    pub fn prepare(&self, stage: Stage, tell: &dyn Fn(&str)) -> Result<Vec<u8>, Error> {
        let path = self.path();
        path.metadata().map_err(|cause| Error::Read { path, cause })?;
        let mut ir = self.front_end(tell)?;
        let opt = find_tool("opt")?;
        let run_opt = |ir: &[u8], flags: &[&str]| run(Command::new(&opt).args(flags).arg("-S"), Some(ir), tell);

        if is_built_without_optimization(&ir) {
            tell("warning: this IR was built with -O0, so `optnone` and every `noinline` are dropped from it");
            let dropped = ["-force-remove-attribute=optnone", "-force-remove-attribute=noinline", "-passes=forceattrs"];
            ir = run_opt(&ir, &dropped)?;
        }
        if ir.contains_str("\ndefine ") && !ir.contains_str("!DILocation") {
            tell("warning: this IR has no debug locations, so no profile can match it; compile it with -g");
        }
        stage.pipelines().try_fold(ir, |ir, passes| run_opt(&ir, &[&format!("-passes={passes}")]))
    }

    fn path(&self) -> PathBuf {
        self.folder.clone().unwrap_or_default().join(&self.source)
    }

    /// The unit's IR before any pass.
    fn front_end(&self, tell: &dyn Fn(&str)) -> Result<Vec<u8>, Error> {
        let mut profile = NamedTempFile::new().map_err(scratch_error)?;
        profile.write_all(TOKEN_PROFILE.as_bytes()).map_err(scratch_error)?;
        let profile = profile.path().display();
        let compile = |command: &mut Command| {
            self.folder.iter().for_each(|folder| _ = command.current_dir(folder));
            run(command.arg(&self.source).args(["-o", "-"]), None, tell)
        };
        match extension(&self.source) {
            "ll" | "bc" if !self.flags.is_empty() => {
                Err(Error::Usage("IR is compiled already, so it takes no flags after --".into()))
            }
            "ll" => respell(Source::read(self.path())?),
            "bc" => compile(Command::new(find_tool("opt")?).arg("-S")),
            "rs" => {
                let mut rustc = Command::new(find_rustc()?);
                let has_edition = self.flags.iter().any(|flag| flag.starts_with("--edition"));
                rustc.args((!has_edition).then_some("--edition=2021")).arg("-Copt-level=2");
                rustc.args(&self.flags).args(RUSTC_FLAGS).arg(format!("-Cprofile-sample-use={profile}"));
                respell(Source::new("<rustc's output>", compile(&mut rustc)?))
            }
            other if C_FAMILY.contains(&other) => {
                let mut clang = Command::new(find_tool("clang")?);
                clang.arg("-O2").args(self.flags.iter().filter(|flag| *flag != "-O0")).args(CLANG_FLAGS);
                compile(clang.arg(format!("-fprofile-sample-use={profile}")))
            }
            _ => Err(Error::Usage(format!(
                "expected a .c, .cpp, .rs, .ll or .bc file, or compile_commands.json, but found '{}'",
                self.source.display()
            ))),
        }
    }
}

/// The same IR as LLVM 22 spells it. rustc has LLVM 23, some of whose spellings opt 22 cannot read.
pub fn respell(source: Source) -> Result<Vec<u8>, Error> {
    Ok(source.parse()?.module().to_text().into_bytes())
}

pub(crate) fn extension(path: &Path) -> &str {
    path.extension().and_then(OsStr::to_str).unwrap_or_default()
}

/// At `-O0`, clang forbids optimising and inlining nearly every function.
fn is_built_without_optimization(ir: &[u8]) -> bool {
    let is_forbidden = |line: &&[u8]| line.starts_with(b"; Function Attrs:") && line.contains_str(" optnone");
    2 * ir.lines().filter(is_forbidden).count() > ir.find_iter("\ndefine ").count()
}

fn run(command: &mut Command, input: Option<&[u8]>, tell: &dyn Fn(&str)) -> Result<Vec<u8>, Error> {
    let stdin = input.map_or(Ok(Stdio::null()), |input| {
        let mut file = tempfile::tempfile()?;
        file.write_all(input).and_then(|()| file.rewind()).map(|()| file.into())
    });
    tell(&format!("{} {}", if input.is_some() { "  |" } else { "$" }, spell(command)));
    let tool = command.get_program().display().to_string();
    let output = command.stdin(stdin.map_err(scratch_error)?).output();
    let output = output.map_err(|cause| Error::Pass(format!("cannot run {tool}: {cause}")))?;
    output.stderr.lines().for_each(|line| tell(&line.to_str_lossy()));
    if output.status.success() {
        Ok(output.stdout)
    } else {
        Err(Error::Pass(format!("{tool} failed, as it says above")))
    }
}

/// A command as a shell would take it.
fn spell(command: &Command) -> String {
    let quote = |word: &OsStr| shlex::try_quote(&word.to_string_lossy()).unwrap_or_default().into_owned();
    let folder = command.get_current_dir().map(|folder| format!("cd {} &&", quote(folder.as_os_str())));
    let words = std::iter::once(command.get_program()).chain(command.get_args()).map(quote);
    folder.into_iter().chain(words).collect::<Vec<_>>().join(" ")
}

fn scratch_error(cause: io::Error) -> Error {
    Error::Write { path: std::env::temp_dir(), cause }
}

/// Whether a file is named like the source code that is compiled here.
pub(crate) fn is_source(path: &Path) -> bool {
    extension(path) == "rs" || C_FAMILY.contains(&extension(path))
}
