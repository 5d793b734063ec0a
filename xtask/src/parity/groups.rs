//! Which inputs are run with which flags.

use std::fmt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::ValueEnum;
use optsim_tests::{files_ending, workspace_root};

use crate::tools::regex;

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub(super) enum Group {
    /// This project's fixtures, each by its own RUN lines
    Fixtures,
    /// Reading and printing, with no pass
    Read,
    /// The inliner, without a profile and with each kind
    Inline,
    /// The other inlining passes, and other thresholds
    Drivers,
    /// The inliner, on random modules
    Modules,
    /// The sample loader, on text and binary profiles
    Sample,
    /// The sample loader, on pseudo-probe and context profiles
    Probes,
    /// The sample loader, on profiles whose lines have shifted
    Stale,
    /// Matching heap profiles
    MemprofUse,
    /// Context disambiguation, on real programs
    Contexts,
    /// Context disambiguation, on random call graphs
    Graphs,
    /// Reading and printing, where --corpus is a folder of LLVM's tests
    Syntax,
    /// The inliner, where --corpus is LLVM's test/Transforms folder
    InlineTests,
}

/// One command line, but for the flags that make both sides print.
pub(super) struct Case {
    pub(super) input: PathBuf,
    pub(super) flags: Vec<String>,
}

/// The input's extension, and the flags. `%p` stands for the path of the program's files without their extension.
type Recipe = (&'static str, &'static [&'static str]);

const INLINE: &[&str] = &["-passes=require<profile-summary>,cgscc(inline)"];
const DISAMBIGUATE: &[&str] = &["-passes=memprof-context-disambiguation", "-supports-hot-cold-new"];
const SAMPLE: &str = "-passes=sample-profile";

impl Group {
    fn recipes(self) -> &'static [Recipe] {
        match self {
            Self::Fixtures | Self::Read | Self::Syntax => &[(".ll", &[])],
            Self::Inline => &[
                (".ready.ll", INLINE),
                (".front.ll", INLINE),
                (".sampled.ll", INLINE),
                (".counted.ll", INLINE),
                (".arm.ll", INLINE),
            ],
            Self::Drivers => &[
                (".ready.ll", &["-passes=always-inline"]),
                (".ready.ll", &["-passes=inliner-wrapper"]),
                (".ready.ll", &["-passes=module-inline"]),
                (".ready.ll", &["-passes=inline", "-inline-threshold=25"]),
                (".ready.ll", &["-passes=inline", "-inline-threshold=700", "-inline-call-penalty=10"]),
            ],
            Self::Modules => &[
                (".random.ll", INLINE),
                (".random.ll", &["-passes=inline", "-inline-threshold=40", "-pass-remarks-missed=none"]),
                (
                    ".random.ll",
                    &[
                        "-passes=require<profile-summary>,inliner-wrapper",
                        "-inline-deferral",
                        "-pass-remarks-with-hotness",
                    ],
                ),
            ],
            Self::Sample => &[
                (".early.ll", &[SAMPLE, "-sample-profile-file=%p.prof"]),
                (".early.ll", &[SAMPLE, "-sample-profile-file=%p.afdo", "-sample-profile-use-profi"]),
            ],
            Self::Probes => &[
                (".probed.ll", &[SAMPLE, "-sample-profile-file=%p.probed.prof"]),
                (".probed.ll", &[SAMPLE, "-sample-profile-file=%p.context.prof"]),
            ],
            Self::Stale => &[(".early.ll", &[SAMPLE, "-sample-profile-file=%p.stale.prof", "-salvage-stale-profile"])],
            Self::MemprofUse => &[(".ready.ll", &["-passes=memprof-use<profile-filename=%p.memprof>"])],
            Self::Contexts => &[(".matched.ll", DISAMBIGUATE), (".contexts.ll", DISAMBIGUATE)],
            Self::Graphs => &[(".ll", DISAMBIGUATE)],
            Self::InlineTests => &[(".ll", INLINE)],
        }
    }

    pub(super) fn cases(self, corpus: &Path) -> Result<Vec<Case>> {
        let folder = match self {
            Self::Fixtures => workspace_root().join("fixtures"),
            Self::InlineTests => corpus.join("Inline"),
            _ => corpus.to_owned(),
        };
        let mut cases = Vec::new();
        for (extension, flags) in self.recipes() {
            for input in files_ending(&folder, extension).context("`cargo xtask corpus` builds a corpus")? {
                let path = input.to_string_lossy();
                let program = &path[..path.len() - extension.len()];
                if self != Self::MemprofUse || Path::new(&format!("{program}.memprof")).exists() {
                    cases.push(Case { flags: flags.iter().map(|flag| flag.replace("%p", program)).collect(), input });
                }
            }
        }
        Ok(cases)
    }
}

impl fmt::Display for Group {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.to_possible_value().ok_or(fmt::Error)?.get_name())
    }
}

/// The command line, short enough to name a file.
impl fmt::Display for Case {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.input.file_name().unwrap_or_default().display())?;
        self.flags.iter().try_for_each(|flag| write!(f, " {}", regex!("=[^=]*/").replace(flag, "=")))
    }
}
