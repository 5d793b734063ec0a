//! Why part of a profile is lost, and what to do about it.

use std::fmt::{self, Display, Formatter};

use serde::Serialize;

use super::short_name;

/// Why part of a profile is lost. Functions are given by their symbols.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(tag = "cause", rename_all = "snake_case")]
pub enum Cause {
    /// Most of the profile is of functions that the module lacks, and the rest does not match.
    AnotherProgram,
    /// The module has no such function, and calls nothing that leads to it.
    MissingFunction,
    /// The module seems to have the function under another name.
    RenamedFunction {
        /// That name.
        likely_name: String,
    },
    /// The function has no debug locations that a profile can name.
    NoDebugInfo,
    /// The function lacks `"use-sample-profile"`.
    NoAttribute,
    /// The profile goes by pseudo-probes, and the code has none.
    NoProbes,
    /// The function's blocks or calls are not those that were probed when it was profiled.
    ChecksumMismatch,
    /// The profile has discriminators, and the module has none.
    NoDiscriminators,
    /// The line is there, with other discriminators.
    OtherDiscriminators,
    /// The profile has columns, and the module has none.
    NoColumns,
    /// The line has a call, at another column.
    OtherColumn,
    /// Lines were added or deleted.
    ShiftedLines {
        /// How many lines further down the profile has the code than the module does.
        shift: i32,
        /// The module's first line that is known to have moved.
        from_line: u32,
    },
    /// Such a shift has put the call of a context that is not cold where the profile has only cold ones.
    WronglyCold {
        /// As for shifted lines.
        shift: i32,
        /// The line of that call in the module.
        line: u32,
    },
    /// The place has a call of another function.
    OtherCallee {
        /// What the profile has there.
        profiled: String,
        /// What the module calls.
        called: String,
    },
    /// The place has no such code.
    NoCode,
}

impl Cause {
    /// Whether it makes the program worse than no profile would, however little of the profile it touches.
    pub(super) fn is_harmful(&self) -> bool {
        matches!(self, Self::WronglyCold { .. })
    }

    /// Whether it is about how the module was compiled, and not about what it was compiled from.
    pub(super) fn is_about_the_build(&self) -> bool {
        matches!(
            self,
            Self::NoDebugInfo | Self::NoAttribute | Self::NoProbes | Self::NoDiscriminators | Self::NoColumns
        )
    }

    pub(super) fn fix(&self) -> &'static str {
        match self {
            Self::AnotherProgram => "use a profile of this program, with names mangled as the module's are",
            Self::MissingFunction => "if the function was removed or renamed, profile again",
            Self::RenamedFunction { .. } => "profile again, or rename the function in the profile",
            Self::NoDebugInfo => "compile with -g -fdebug-info-for-profiling, as `optsim prepare` does",
            Self::NoAttribute => "compile with -fprofile-sample-use, as `optsim prepare` does",
            Self::NoProbes => {
                "compile with -fpseudo-probe-for-profiling, or give -passes=pseudo-probe if the IR is not optimised yet"
            }
            Self::NoDiscriminators => "run the pass add-discriminators first, as `optsim prepare` does",
            Self::OtherDiscriminators => "profile a build of this source that has -fdebug-info-for-profiling",
            Self::NoColumns => "compile with -gcolumn-info",
            Self::OtherColumn
            | Self::ChecksumMismatch
            | Self::ShiftedLines { .. }
            | Self::WronglyCold { .. }
            | Self::OtherCallee { .. }
            | Self::NoCode => "profile again, or use the revision of the source that was profiled",
        }
    }
}

impl Display for Cause {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::AnotherProgram => write!(f, "the profile seems to be of another program"),
            Self::MissingFunction => write!(f, "the module has no such function"),
            Self::RenamedFunction { likely_name } => write!(f, "it seems to have been renamed to {likely_name}"),
            Self::NoDebugInfo => write!(f, "it has no debug info, or none with its linkage name"),
            Self::NoAttribute => write!(f, "it lacks the attribute \"use-sample-profile\", so LLVM passes it over"),
            Self::NoProbes => write!(f, "the profile goes by pseudo-probes, and the code has none"),
            Self::ChecksumMismatch => {
                write!(f, "its checksum is not the profile's, so its blocks or calls have changed")
            }
            Self::NoDiscriminators => write!(f, "the profile has discriminators, and the module has none"),
            Self::OtherDiscriminators => write!(f, "its discriminators are not those of the profile"),
            Self::NoColumns => write!(f, "the profile has columns, and the module has none"),
            Self::OtherColumn => write!(f, "its calls are at other columns than in the profile"),
            Self::ShiftedLines { shift, from_line } => {
                let (lines, way) = (shift.abs(), if *shift > 0 { "up" } else { "down" });
                write!(f, "its lines have shifted by {lines}: the code from line {from_line} on has moved {way}")
            }
            Self::WronglyCold { shift, line } => write!(
                f,
                "its lines have shifted by {}, so the call on line {line}, which is not cold, is taken for a cold one",
                shift.abs()
            ),
            Self::OtherCallee { profiled, called } => {
                let (profiled, called) = match (short_name(profiled), short_name(called)) {
                    (a, b) if a == b => (profiled.clone(), called.clone()),
                    short => short,
                };
                write!(f, "it calls {called} where the profile has {profiled}")
            }
            Self::NoCode => write!(f, "the profile has lines at which it has no such code"),
        }
    }
}
