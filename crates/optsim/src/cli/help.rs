//! The help and the reference of flags, both made from the declarations of the flags and the passes.

use optsim_options::{Flag, OptionGroup, ValueKind};
use optsim_pipeline::PASSES;

use crate::command::task::{TASKS, TaskInfo};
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
  optsim why a.ll --callee check
  optsim sweep a.ll --vary inline-threshold=0..500:50
";

const REFERENCE_INTRODUCTION: &str = "\
# Passes and flags

<!-- Generated from the declarations. To update: INSTA_UPDATE=always cargo test --test docs -->

Flags have opt's names and defaults. [The driver](driver.md) describes how they are written.
";

/// The flags that the short help shows.
const COMMON_FLAGS: [&str; 8] = [
    "o",
    "disable-output",
    "sample-profile-file",
    "inline-threshold",
    "pass-remarks",
    "pass-remarks-missed",
    "pass-remarks-output",
    "version",
];

const WIDTH: usize = 100;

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
    if let Some(task) = task.info() {
        return of_task(task);
    }
    let defaults = Command::default();
    let entry = |name| defaults.groups().find_map(|group| Some(flag_entry("-", group, group.flag(name)?)));
    let flags = Section { title: "Common flags", entries: COMMON_FLAGS.into_iter().filter_map(entry).collect() };
    let passes: Vec<_> = PASSES.iter().map(|pass| pass.name).collect();
    format!(
        "{}\nPasses:\n{}\n\n`optsim COMMAND --help` explains a command, and --help-hidden every pass and flag.\n",
        for_terminal(INTRODUCTION, &[tasks(), flags]),
        filled(&passes.join(", "), "  ", "  ")
    )
}

fn of_task(info: &TaskInfo) -> String {
    let TaskInfo { name, usage, help, examples, start, .. } = info;
    let examples: String = examples.iter().map(|example| format!("  optsim {name} {example}\n")).collect();
    let introduction = format!("{help}\n\nUsage: optsim {name} {usage}\n\nExamples:\n{examples}");
    let (task, shared) = (start(), ReportOptions::default());
    let entry = |flag: &Flag| {
        let entry = flag_entry("--", task.flags().filter(|own| own.flag(flag.name).is_some()).unwrap_or(&shared), flag);
        match flag.name {
            "format" => Entry { usage: format!("--format={}", info.format_names().join("|")), ..entry },
            _ => entry,
        }
    };
    let text = for_terminal(
        &introduction,
        &[Section { title: "Flags", entries: info.own_flags().iter().map(entry).collect() }],
    );
    if task.runs_passes() {
        text + "\nIt also takes -o, and every flag of the passes: see optsim --help-hidden.\n"
    } else {
        text
    }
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

/// Either number of dashes is read. By custom opt's flags have one, and a command's own have two.
fn section(dashes: &str, group: &dyn OptionGroup) -> Section {
    Section {
        title: group.title(),
        entries: group.flags().iter().map(|flag| flag_entry(dashes, group, flag)).collect(),
    }
}

fn all_sections() -> Vec<Section> {
    let of_tasks = TASKS.iter().filter_map(|info| (info.start)().flags().map(|group| section("--", group)));
    let commands = [tasks(), section("--", &ReportOptions::default())].into_iter().chain(of_tasks);
    commands.chain([passes()]).chain(Command::default().groups().map(|group| section("-", group))).collect()
}

fn tasks() -> Section {
    let entries = TASKS.iter().map(|task| Entry { usage: task.name.into(), default: None, help: task.help });
    Section { title: "Commands", entries: entries.collect() }
}

fn passes() -> Section {
    let entries = PASSES.iter().map(|pass| Entry { usage: pass.usage(), default: None, help: pass.help });
    Section { title: "Passes", entries: entries.collect() }
}

fn flag_entry(dashes: &str, defaults: &dyn OptionGroup, flag: &Flag) -> Entry {
    let goes_without_saying = |value: &str| value.is_empty() || (flag.kind == ValueKind::Switch && value == "false");
    Entry {
        usage: format!("{dashes}{}{}", flag.name, flag.kind.suffix()),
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
    const LAST_HELP_COLUMN: usize = 36;
    let mut text = introduction.to_owned();
    for Section { title, entries } in sections.iter().filter(|section| !section.entries.is_empty()) {
        text += &format!("\n{title}:\n");
        let column = entries.iter().map(|entry| entry.usage.len() + 4).max().unwrap_or(0).min(LAST_HELP_COLUMN);
        let indent = " ".repeat(column);
        for entry in entries {
            let mut first = format!("{:column$}", format!("  {}  ", entry.usage));
            if first.len() > column {
                text += &format!("{}\n", first.trim_end());
                first.clone_from(&indent);
            }
            text += &filled(&entry.meaning(), &first, &indent);
            text.push('\n');
        }
    }
    text
}

fn filled(text: &str, first_indent: &str, indent: &str) -> String {
    let layout = textwrap::Options::new(WIDTH).initial_indent(first_indent).subsequent_indent(indent);
    textwrap::fill(text, layout.word_splitter(textwrap::WordSplitter::NoHyphenation))
}
