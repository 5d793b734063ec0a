//! What a command line asks for: a run of the passes, or one of the questions about runs.

use std::path::PathBuf;

use optsim_lab::compact::RemarkFilter;
use optsim_lab::doctor::DoctorOptions;
use optsim_lab::sweep::Axis;
use optsim_lab::why::WhyOptions;
use optsim_options::{Flag, FlagValue, OptionGroup, choices, options};

use crate::prepare::PrepareOptions;

/// The word after `optsim`, with the flags that only it takes.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Task {
    /// No word: run the passes, as opt does.
    #[default]
    Optimize,
    /// `optsim why`.
    Why(WhyOptions),
    /// `optsim diff`.
    Diff(DiffOptions),
    /// `optsim sweep`.
    Sweep(SweepOptions),
    /// `optsim features`.
    Features,
    /// `optsim contexts`.
    Contexts,
    /// `optsim remarks`.
    Remarks(RemarkFilter),
    /// `optsim prepare`.
    Prepare(PrepareOptions),
    /// `optsim doctor`.
    Doctor(DoctorOptions),
    /// `optsim report`.
    Report(PageOptions),
    /// `optsim completions`.
    Completions,
}

/// How the help and the parser know a task.
pub(crate) struct TaskInfo {
    pub(crate) name: &'static str,
    pub(crate) usage: &'static str,
    pub(crate) help: &'static str,
    /// What may follow the name. A test runs each.
    pub(crate) examples: &'static [&'static str],
    /// The first is the default.
    pub(crate) formats: &'static [Format],
    pub(crate) start: fn() -> Task,
}

const PLAIN: &[Format] = &[Format::Text, Format::Json];

pub(crate) const TASKS: &[TaskInfo] = &[
    TaskInfo {
        name: "why",
        usage: "FILE... [--caller F] [--callee F] [--at FILE:LINE]",
        help: "Explain why a call was inlined or not, and find what would flip the verdict.",
        examples: &["a.ll --callee check", "a.ll --at parse.cpp:42 --profile a.prof"],
        formats: PLAIN,
        start: || Task::Why(WhyOptions::default()),
    },
    TaskInfo {
        name: "diff",
        usage: "FILE... [--a=FLAGS] (--b=FLAGS | --against REMARKS.yaml)",
        help: "List the verdicts that differ between two settings, or from a real compiler's.",
        examples: &["a.ll --b=-inline-threshold=500", "a.ll --against a.opt.yaml"],
        formats: &[Format::Text, Format::Json, Format::Html],
        start: || Task::Diff(DiffOptions::default()),
    },
    TaskInfo {
        name: "sweep",
        usage: "FILE... --vary NAME=FIRST..LAST:STEP [--vary NAME=A,B] [--measure]",
        help: "Run a grid of settings, and give the size and the executed calls at each.",
        examples: &[
            "a.ll --vary inline-threshold=0..500:50",
            "a.ll --profile a.prof --vary hot-callsite-threshold=500,3000 -o sweep.svg",
        ],
        formats: &[Format::Text, Format::Json, Format::Csv, Format::Svg, Format::Html],
        start: || Task::Sweep(SweepOptions::default()),
    },
    TaskInfo {
        name: "remarks",
        usage: "FILE... [--pass P] [--function F] [--file SOURCE]",
        help: "Print one short, stable line for each remark.",
        examples: &["a.ll --function check", "a.ll --file parse.cpp --format json"],
        formats: PLAIN,
        start: || Task::Remarks(RemarkFilter::default()),
    },
    TaskInfo {
        name: "features",
        usage: "FILE...",
        help: "Write a row for each of the inliner's decisions, with all that a policy could see.",
        examples: &["a.ll --profile a.prof -o decisions.csv"],
        formats: &[Format::Csv, Format::Json],
        start: || Task::Features,
    },
    TaskInfo {
        name: "contexts",
        usage: "FILE [--profile HEAP-PROFILE]",
        help: "List each allocation context, with the hint and the clone that it ends up with.",
        examples: &["a.ll --profile a.memprof"],
        formats: PLAIN,
        start: || Task::Contexts,
    },
    TaskInfo {
        name: "doctor",
        usage: "FILE --profile PROFILE [--strict]",
        help: "Say whether a sample or heap profile fits the IR, and what loses the most of it.",
        examples: &["a.ll --profile a.prof", "a.ll --profile a.memprof --format json"],
        formats: PLAIN,
        start: || Task::Doctor(DoctorOptions::default()),
    },
    TaskInfo {
        name: "report",
        usage: "FILE -o REPORT.html [--profile PROFILE] [--heap-profile PROFILE]",
        help: "Write one page with every decision, the source and the allocation contexts.",
        examples: &["a.ll -o report.html", "a.ll -o report.html --profile a.prof --heap-profile a.memprof"],
        formats: &[Format::Html, Format::Json],
        start: || Task::Report(PageOptions::default()),
    },
    TaskInfo {
        name: "prepare",
        usage: "SOURCE -o OUT.ll [--stage sample-profile] [-- COMPILER FLAGS]",
        help: "Compile a source file, or compile_commands.json, to the IR that the inliner sees.",
        examples: &["a.cpp -o a.ll -- -std=c++20 -Iinclude", "build/compile_commands.json -o ir"],
        formats: &[],
        start: || Task::Prepare(PrepareOptions::default()),
    },
    TaskInfo {
        name: "completions",
        usage: "bash|zsh|fish",
        help: "Print a script with which a shell completes commands, flags and passes.",
        examples: &["bash > optsim.bash"],
        formats: &[],
        start: || Task::Completions,
    },
];

impl TaskInfo {
    /// The flags that it takes and the driver does not.
    pub(crate) fn own_flags(&self) -> Vec<Flag> {
        let task = (self.start)();
        let shared = if task.runs_passes() { ReportOptions::default().flags() } else { &[] };
        [task.flags().map_or(&[][..], OptionGroup::flags), shared].concat()
    }

    pub(crate) fn format_names(&self) -> Vec<String> {
        self.formats.iter().filter_map(Format::to_flag).collect()
    }
}

/// The flags of a task, by whichever kind of reference it is given.
macro_rules! own_flags {
    ($task:expr) => {
        match $task {
            Task::Why(flags) => Some(flags),
            Task::Diff(flags) => Some(flags),
            Task::Sweep(flags) => Some(flags),
            Task::Remarks(flags) => Some(flags),
            Task::Prepare(flags) => Some(flags),
            Task::Doctor(flags) => Some(flags),
            Task::Report(flags) => Some(flags),
            Task::Optimize | Task::Features | Task::Contexts | Task::Completions => None,
        }
    };
}

impl Task {
    pub(crate) fn info(&self) -> Option<&'static TaskInfo> {
        TASKS.iter().find(|info| std::mem::discriminant(&(info.start)()) == std::mem::discriminant(self))
    }

    pub(crate) fn takes_several_files(&self) -> bool {
        matches!(self, Self::Why(_) | Self::Diff(_) | Self::Sweep(_) | Self::Features | Self::Remarks(_))
    }

    pub(crate) fn runs_passes(&self) -> bool {
        !matches!(self, Self::Prepare(_) | Self::Completions)
    }

    pub(crate) fn flags(&self) -> Option<&dyn OptionGroup> {
        own_flags!(self)
    }

    pub(crate) fn flags_mut(&mut self) -> Option<&mut dyn OptionGroup> {
        own_flags!(self)
    }
}

options! {
    /// Every command that runs passes
    pub struct ReportOptions {
        /// A profile: a heap profile for `contexts`, either kind for `doctor` and `report`, and a sample profile for the others.
        #[flag = "profile"]
        pub profile: Option<PathBuf> = None,
        /// How to write the answer. Without it, the extension of `-o` decides, if it is one of the command's formats.
        #[flag = "format"]
        pub format: Option<Format> = None,
    }
}

choices! {
    /// A format of an answer.
    pub enum Format {
        /// For people.
        Text = "text",
        /// For programs.
        Json = "json",
        /// For spreadsheets.
        Csv = "csv",
        /// A plot.
        Svg = "svg",
        /// A page for a browser.
        Html = "html",
    }
}

options! {
    /// optsim report
    pub struct PageOptions {
        /// A heap profile, for when `--profile` names a sample profile.
        #[flag = "heap-profile"]
        pub heap_profile: Option<PathBuf> = None,
    }
}

options! {
    /// optsim diff
    pub struct DiffOptions {
        /// More flags for the first run, quoted as in a shell.
        #[flag = "a"]
        pub a: String = String::new(),
        /// More flags for the second run.
        #[flag = "b"]
        pub b: Option<String> = None,
        /// In place of a second run, the remarks that a compiler wrote with `-fsave-optimization-record`.
        #[flag = "against"]
        pub against: Option<PathBuf> = None,
    }
}

options! {
    /// optsim sweep
    pub struct SweepOptions {
        /// A flag or a policy's parameter, with its values as `FIRST..LAST:STEP` or `A,B,C`. It may be repeated.
        #[flag = "vary"]
        pub axes: Vec<Axis> = Vec::new(),
        /// Also compile each distinct result with an installed LLVM, and give its bytes of code.
        #[flag = "measure"]
        pub measure: bool = false,
    }
}
