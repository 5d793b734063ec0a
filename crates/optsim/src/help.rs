//! The help and the reference of flags, both made from the declarations of the flags and the passes.

use optsim_options::{Flag, OptionGroup, ValueKind};
use optsim_pipeline::PASSES;

use crate::task::{TASKS, TaskInfo};
use crate::{Command, ReportOptions, Task};

pub(crate) const VERSION: &str = concat!("optsim ", env!("CARGO_PKG_VERSION"), ", which follows LLVM 22.1\n");

const INTRODUCTION: &str = "\
Simulates LLVM's sample-profile, MemProf and inliner passes over .ll text.

Usage: optsim [FILE|-] -passes=PASSES [FLAGS]
       optsim COMMAND FILE... [FLAGS]

Examples:
  optsim a.ll -passes=inline -pass-remarks=inline -pass-remarks-missed=inline -disable-output
  optsim a.ll -passes='sample-profile,cgscc(inline)' -sample-profile-file=a.prof -o out.ll
  optsim a.ll -passes='memprof-use<profile-filename=a.memprof>,memprof-context-disambiguation'
  optsim why a.ll --callee push_back
  optsim sweep a.ll --vary inline-threshold=0..500:50
";

const REFERENCE_INTRODUCTION: &str = "\
# Passes and flags

<!-- Generated from the declarations. To update: INSTA_UPDATE=always cargo test -p optsim-tests --test docs -->

Flags have opt's names and defaults. [The driver](driver.md) describes how they are written.
";

/// The flags that the short help shows.
const COMMON_FLAGS: [&str; 13] = [
    "passes",
    "o",
    "disable-output",
    "sample-profile-file",
    "inline-threshold",
    "inline-enable-cost-benefit-analysis",
    "pass-remarks",
    "pass-remarks-missed",
    "pass-remarks-analysis",
    "pass-remarks-output",
    "pass-remarks-with-hotness",
    "help-hidden",
    "version",
];

/// A titled list of passes or flags.
struct Section {
    title: &'static str,
    entries: Vec<Entry>,
}

struct Entry {
    usage: String,
    default: Option<String>,
    help: &'static str,
}

/// What `--help` shows.
pub(crate) fn short(task: &Task) -> String {
    if let Some(TaskInfo { name, usage, help, start, .. }) = task.info() {
        if let Task::Prepare(flags) = start() {
            return for_terminal(&format!("{help}\n\nUsage: optsim {name} {usage}\n"), &[section(&flags)]);
        }
        let others = "It also takes -o, and every flag of the passes: see optsim --help-hidden.";
        let introduction = format!("{help}\n\nUsage: optsim {name} {usage} [FLAGS]\n\n{others}\n");
        let sections: Vec<_> =
            start().flags().map(section).into_iter().chain([section(&ReportOptions::default())]).collect();
        return for_terminal(&introduction, &sections);
    }
    let defaults = Command::default();
    let entry = |name| defaults.groups().find_map(|group| Some(flag_entry(group, group.flag(name)?)));
    for_terminal(
        INTRODUCTION,
        &[tasks(), passes(), Section { title: "Flags", entries: COMMON_FLAGS.into_iter().filter_map(entry).collect() }],
    )
}

/// What `--help-hidden` shows.
pub(crate) fn full() -> String {
    for_terminal(INTRODUCTION, &all_sections())
}

/// Every pass and flag, as the Markdown of `docs/flags.md`.
pub fn flag_reference() -> String {
    let mut text = REFERENCE_INTRODUCTION.to_owned();
    for Section { title, entries } in all_sections() {
        text += &format!("\n## {title}\n\n| Name | Meaning |\n|---|---|\n");
        for entry in entries {
            let [usage, meaning] = [&entry.usage, &entry.meaning()].map(|cell| cell.replace('|', "\\|"));
            text += &format!("| `{usage}` | {meaning} |\n");
        }
    }
    text
}

fn section(group: &dyn OptionGroup) -> Section {
    Section { title: group.title(), entries: group.flags().iter().map(|flag| flag_entry(group, flag)).collect() }
}

fn all_sections() -> Vec<Section> {
    let of_tasks = TASKS.iter().filter_map(|info| (info.start)().flags().map(section));
    let commands = [tasks(), section(&ReportOptions::default())].into_iter().chain(of_tasks);
    commands.chain([passes()]).chain(Command::default().groups().map(section)).collect()
}

fn tasks() -> Section {
    let entries = TASKS.iter().map(|task| Entry { usage: task.name.into(), default: None, help: task.help });
    Section { title: "Commands", entries: entries.collect() }
}

fn passes() -> Section {
    let entries = PASSES.iter().map(|pass| Entry { usage: pass.usage(), default: None, help: pass.help });
    Section { title: "Passes", entries: entries.collect() }
}

fn flag_entry(defaults: &dyn OptionGroup, flag: &Flag) -> Entry {
    let goes_without_saying = |value: &str| value.is_empty() || (flag.kind == ValueKind::Switch && value == "false");
    Entry {
        usage: format!("-{}{}", flag.name, flag.kind.suffix()),
        default: defaults.get(flag.name).filter(|value| !goes_without_saying(value)),
        help: flag.help(),
    }
}

impl Entry {
    fn meaning(&self) -> String {
        match &self.default {
            Some(default) => format!("{} Default: `{default}`.", self.help),
            None => self.help.to_owned(),
        }
    }
}

fn for_terminal(introduction: &str, sections: &[Section]) -> String {
    const HELP_COLUMN: usize = 36;
    const WIDTH: usize = 100;
    let indent = " ".repeat(HELP_COLUMN);
    let mut text = introduction.to_owned();
    for Section { title, entries } in sections {
        text += &format!("\n{title}:\n");
        for entry in entries {
            let mut first = format!("{:HELP_COLUMN$}", format!("  {}  ", entry.usage));
            if first.len() > HELP_COLUMN {
                text += &format!("{}\n", first.trim_end());
                first.clone_from(&indent);
            }
            let layout = textwrap::Options::new(WIDTH).initial_indent(&first).subsequent_indent(&indent);
            text += &textwrap::fill(&entry.meaning(), layout.word_splitter(textwrap::WordSplitter::NoHyphenation));
            text.push('\n');
        }
    }
    text
}
