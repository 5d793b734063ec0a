//! The programs that jobs run on. Their files are named by extension, as in the corpus. Those that the corpus lacks
//! are made when a row first needs them, and kept under `target/bench` until their source changes.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use optsim_tests::{files_ending, workspace_root};

use super::{inputs_folder, tenfold};
use crate::tools::{Llvm, Run, regex};

pub(super) struct Subject<'a> {
    pub(super) name: String,
    pub(super) origin: Origin,
    llvm: &'a Llvm,
}

/// Where a subject's files come from. A path is that of a program's files, but for their extension.
#[derive(Hash)]
pub(super) enum Origin {
    /// A file of 60 lines, on which starting the process is most of the work.
    Fixture,
    Corpus(PathBuf),
    /// Ten copies of a program of the corpus, in one module.
    Tenfold(PathBuf),
}

/// How one of LLVM's tools makes a file from another.
struct Conversion {
    source: &'static str,
    tool: &'static str,
    flags: &'static [&'static str],
}

impl Conversion {
    fn to(extension: &str) -> Option<Self> {
        let merge = |source, flags| Self { source, tool: "llvm-profdata", flags };
        Some(match extension {
            "ready.bc" => Self { source: "ready.ll", tool: "llvm-as", flags: &[] },
            "binary" => merge("prof", &["merge", "--sample", "--binary"]),
            "extbinary" => merge("prof", &["merge", "--sample", "--extbinary"]),
            "afdo" => merge("prof", &["merge", "--sample", "--extbinary", "--compress-all-sections"]),
            "memprof" => merge("memprof.yaml", &["merge"]),
            "v2.memprof" => merge("memprof.yaml", &["merge", "--memprof-version=2"]),
            "v3.memprof" => merge("memprof.yaml", &["merge", "--memprof-version=3"]),
            "v4.memprof" => merge("memprof.yaml", &["merge", "--memprof-version=4"]),
            _ => return None,
        })
    }
}

impl<'a> Subject<'a> {
    /// The fixture, each program of `corpus`, and ten copies of the first that has every kind of profile.
    pub(super) fn all(llvm: &'a Llvm, corpus: &Path) -> Result<Vec<Self>> {
        let corpus = corpus.canonicalize().context("`cargo xtask corpus` builds a corpus")?;
        let stems: Vec<_> =
            files_ending(&corpus, ".ready.ll")?.iter().map(|file| file.with_extension("").with_extension("")).collect();
        let complete = stems.iter().find(|stem| stem.with_added_extension("memprof.yaml").exists());

        let mut subjects = vec![Self { name: "fixture".into(), origin: Origin::Fixture, llvm }];
        for stem in &stems {
            let name = stem.file_name().unwrap_or_default().display().to_string();
            subjects.push(Self { name, origin: Origin::Corpus(stem.clone()), llvm });
        }
        subjects.extend(complete.map(|stem| Self {
            name: "tenfold".into(),
            origin: Origin::Tenfold(stem.clone()),
            llvm,
        }));
        Ok(subjects)
    }

    pub(super) fn has(&self, extension: &str) -> bool {
        match Conversion::to(extension) {
            Some(conversion) => self.has(conversion.source),
            None if extension == "matched.ll" => self.has("memprof"),
            None => self.original(extension).exists(),
        }
    }

    pub(super) fn file(&self, extension: &str) -> Result<PathBuf> {
        if let Some(Conversion { source, tool, flags }) = Conversion::to(extension) {
            let source = self.file(source)?;
            return self.cached(extension, &source, |made| {
                self.llvm.tool(tool).args(flags).arg(&source).arg("-o").arg(made).succeed().map(drop)
            });
        }
        if extension == "matched.ll" {
            let (ir, profile) = (self.file("ready.ll")?, self.file("memprof")?);
            let passes = format!("-passes=memprof-use<profile-filename={}>", profile.display());
            return self.cached(extension, &profile, |made| {
                self.llvm.tool("opt").arg(ir).args([&passes, "-S", "-o"]).arg(made).succeed().map(drop)
            });
        }
        let original = self.original(extension);
        match &self.origin {
            Origin::Fixture | Origin::Corpus(_) => Ok(original),
            Origin::Tenfold(stem) => {
                self.cached(extension, &original, |made| tenfold::write(self.llvm, stem, extension, made))
            }
        }
    }

    /// The callee of the first call that is too costly to inline, or else of the first that is inlined.
    pub(super) fn callee(&self) -> Result<String> {
        let ir = self.file("ready.ll")?;
        let kept = self.cached("callee", &ir, |made| {
            let mut opt = self.llvm.tool("opt");
            opt.arg(&ir).args(["-passes=inline", "-pass-remarks=inline", "-pass-remarks-missed=inline"]);
            let remarks = String::from_utf8(opt.arg("-disable-output").output()?.stderr)?;
            let too_costly = regex!("'([^']+)' not inlined into .* too costly").captures(&remarks);
            let found = too_costly.or_else(|| regex!("'([^']+)' inlined into").captures(&remarks));
            Ok(fs::write(made, &found.context("the inliner rules on no call")?[1])?)
        })?;
        Ok(fs::read_to_string(kept)?)
    }

    fn original(&self, extension: &str) -> PathBuf {
        match &self.origin {
            Origin::Corpus(stem) | Origin::Tenfold(stem) => stem.with_added_extension(extension),
            Origin::Fixture => workspace_root().join("fixtures/example/shop").with_added_extension(match extension {
                "front.ll" | "early.ll" | "ready.ll" => "ll",
                "memprof.yaml" => "yaml",
                other => other,
            }),
        }
    }

    /// The path of a file that `make` writes, unless it is there already and newer than `source`.
    fn cached(&self, extension: &str, source: &Path, make: impl FnOnce(&Path) -> Result<()>) -> Result<PathBuf> {
        // Two corpora may each have a program of this name.
        let mut origin = DefaultHasher::new();
        self.origin.hash(&mut origin);
        let folder = inputs_folder().join(format!("{}-{:04x}", self.name, origin.finish() as u16));
        let path = folder.join(&self.name).with_added_extension(extension);
        if !path.exists() || path.metadata()?.modified()? < source.metadata()?.modified()? {
            fs::create_dir_all(&folder)?;
            let partial = path.with_added_extension("partial");
            make(&partial).with_context(|| format!("cannot make {}", path.display()))?;
            fs::rename(partial, &path)?;
        }
        Ok(path)
    }
}
