//! What to say of a command line that is wrong: the likeliest thing that was meant.

use std::ffi::OsStr;
use std::path::Path;

use optsim_options::{OptionGroup, nearest};
use optsim_pipeline::PASSES;

use crate::command::task::TASKS;
use crate::prepare::is_source;
use crate::{Command, Error, Task};

/// Flags that other tools have taught, with what to write here.
const HABITS: [(&str, &str); 8] = [
    ("Rpass", "write -pass-remarks"),
    ("Rpass-missed", "write -pass-remarks-missed"),
    ("Rpass-analysis", "write -pass-remarks-analysis"),
    ("fsave-optimization-record", "write -pass-remarks-output=FILE"),
    ("fprofile-sample-use", "write -sample-profile-file, and list sample-profile in -passes"),
    ("mllvm", "write the flag that follows it by itself"),
    ("output", "write -o"),
    ("json", "a command takes --format json"),
];

pub(crate) fn unknown_flag(command: &Command, name: &str) -> Error {
    let owners = TASKS.iter().filter(|task| task.own_flags().iter().any(|flag| flag.name == name));
    let owners: Vec<_> = owners.map(|task| task.name).collect();
    let hint = match (&command.task, owners.as_slice(), HABITS.iter().find(|(habit, _)| *habit == name)) {
        (Task::Prepare(_), ..) => "flags for the compiler go last, after --".into(),
        (_, _, Some((_, hint))) => (*hint).into(),
        (Task::Optimize, ..) if name == "profile" => {
            "without a command, write -sample-profile-file=FILE or -passes='memprof-use<profile-filename=FILE>'".into()
        }
        (_, [owner], _) => format!("it belongs to `optsim {owner}`"),
        (_, [first, ..], _) => format!("it belongs to commands such as `optsim {first}`"),
        (_, [], _) => {
            let flags = command.groups().flat_map(OptionGroup::flags).map(|flag| flag.name);
            let nearest = nearest(name, flags.chain(PASSES.iter().map(|pass| pass.name))).unwrap_or_default();
            format!("the nearest is '-{nearest}', and --help-hidden lists them all")
        }
    };
    Error::Usage(format!("unknown flag '-{name}'; {hint}"))
}

/// Any word that is not understood reads as a file, so this is how many mistakes show.
pub(crate) fn second_input(task: &Task, first: &Path, second: &OsStr) -> Error {
    let (first, second) = (first.to_string_lossy(), second.to_string_lossy());
    let command = TASKS.iter().map(|task| task.name).find(|name| *name == first || *name == second);
    let hint = if let Some(command) = command {
        format!("; the command '{command}' goes first")
    } else if let Some(command) = mistyped_command(task, &first) {
        format!("; the nearest command is '{command}'")
    } else if second.starts_with(['–', '—', '−']) {
        "; a flag starts with a plain '-'".into()
    } else if second == "true" || second == "false" {
        "; a switch takes its value after '='".into()
    } else if PASSES.iter().any(|pass| pass.name == second) {
        "; -passes takes one list, with commas and no spaces".into()
    } else if matches!(task, Task::Doctor(_) | Task::Contexts | Task::Report(_)) && !second.ends_with(".ll") {
        "; a profile goes after --profile".into()
    } else {
        String::new()
    };
    Error::Usage(format!("expected one input file, but found '{first}' and '{second}'{hint}"))
}

/// A mistyped command, by itself, reads as a file that is missing.
pub(crate) fn unreadable_input(command: &Command, path: &Path, error: Error) -> Error {
    let name = path.to_string_lossy();
    mistyped_command(&command.task, &name)
        .filter(|_| command.options.pipeline.passes.is_empty())
        .map_or(error, |command| {
            Error::Usage(format!("'{name}' is neither a file nor a command; the nearest command is '{command}'"))
        })
}

pub(crate) fn refuse_source_code(path: &Path) -> Result<(), Error> {
    if is_source(path) {
        let name = path.display();
        return Err(Error::Pass(format!(
            "'{name}' is source code, not LLVM IR; compile it with `optsim prepare` first"
        )));
    }
    Ok(())
}

fn mistyped_command(task: &Task, word: &str) -> Option<&'static str> {
    let is_plain = word.bytes().all(|byte| byte.is_ascii_alphabetic()) && !Path::new(word).exists();
    nearest(word, TASKS.iter().map(|task| task.name)).filter(|_| *task == Task::Optimize && is_plain)
}
