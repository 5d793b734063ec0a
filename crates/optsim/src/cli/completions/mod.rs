//! Scripts with which shells complete a command line, made from the declarations of the flags and the passes.
//!
//! Each is a template beside this file, with its tables filled in.

use optsim_options::{Flag, FlagValue, OptionGroup, ValueKind, choices};
use optsim_pipeline::PASSES;

use crate::command::task::{TASKS, TaskInfo};
use crate::{Command, Error};

choices! {
    enum Shell {
        Bash = "bash",
        Zsh = "zsh",
        Fish = "fish",
    }
}

/// What a shell can offer as a flag's value.
enum Values {
    /// The flag is a switch.
    None,
    Unknown,
    Files,
    Passes,
    Words(String),
}

/// A flag, as a shell offers it.
struct Offer {
    /// With its dashes.
    spelling: String,
    name: &'static str,
    help: &'static str,
    values: Values,
}

/// The script for the shell that `optsim completions` names.
pub(crate) fn script(command: &Command) -> Result<String, Error> {
    let name = command.inputs.first().map(|word| word.to_string_lossy()).unwrap_or_default();
    let shell = Shell::parse(&name);
    let shell = shell.ok_or_else(|| Error::Usage(format!("optsim completions needs a shell: {}", Shell::KIND)))?;
    let script = match shell {
        Shell::Bash => bash(),
        Shell::Zsh => zsh(),
        Shell::Fish => fish(),
    };
    let passes = PASSES.iter().map(|pass| format!("'{}'", pass.name));
    Ok(script.replace("@PASSES@", &joined(passes, " ")).replace("@SHELLS@", &words(Shell::KIND)))
}

fn bash() -> String {
    let spellings = |offers: &[Offer]| joined(offers.iter().map(|offer| offer.spelling.clone()), " ");
    let (mut flags, mut values) = (Vec::new(), Vec::new());
    let mut add_values = |command: &str, offers: &[Offer]| {
        for Offer { name, values: kind, .. } in offers {
            let action = match kind {
                Values::None => continue,
                Values::Unknown => "compopt +o default 2>/dev/null".into(),
                Values::Files => ":".into(),
                Values::Passes => "_optsim_passes".into(),
                Values::Words(words) => format!("_optsim_offer {words}"),
            };
            values.push(format!("{command}:{name}) {action}; return ;;"));
        }
    };
    for task in TASKS {
        let offers = of_task(task);
        flags.push(format!("{}) flags+=({}) ;;", task.name, spellings(&offers)));
        add_values(task.name, &offers);
    }
    let common = common();
    add_values("*", &common);
    include_str!("optsim.bash")
        .replace("@COMMANDS@", &joined(TASKS.iter().map(|task| task.name.into()), " "))
        .replace("@COMMON_FLAGS@", &spellings(&common))
        .replace("@COMMAND_FLAGS@", &flags.join("\n    "))
        .replace("@VALUES@", &values.join("\n    "))
}

fn zsh() -> String {
    let specifications = |offers: Vec<Offer>| {
        let each = offers.into_iter().map(|Offer { spelling, help, values, .. }| {
            let help = help.replace(']', "\\]");
            quoted(&match values {
                Values::None => format!("*{spelling}[{help}]"),
                Values::Unknown => format!("*{spelling}=[{help}]:value: "),
                Values::Files => format!("*{spelling}=[{help}]:file:_files"),
                Values::Passes => format!("*{spelling}=[{help}]:pass:_optsim_passes"),
                Values::Words(words) => format!("*{spelling}=[{help}]:value:({words})"),
            })
        });
        joined(each, "\n      ")
    };
    let commands = TASKS.iter().map(|task| quoted(&format!("{}:{}", task.name, task.help)));
    let flags =
        TASKS.iter().map(|task| format!("{}) flags+=(\n      {}) ;;", task.name, specifications(of_task(task))));
    include_str!("optsim.zsh")
        .replace("@COMMANDS@", &joined(commands, "\n    "))
        .replace("@COMMON_FLAGS@", &specifications(common()))
        .replace("@COMMAND_FLAGS@", &joined(flags, "\n    "))
}

fn fish() -> String {
    let lines = |condition: &str, offers: Vec<Offer>| {
        let each = offers.into_iter().map(|Offer { spelling, name, help, values }| {
            let style = if spelling.starts_with("--") { "-l" } else { "-o" };
            let values = match values {
                Values::None => String::new(),
                Values::Unknown => " -x".into(),
                Values::Files => " -r".into(),
                Values::Passes => " -x -a '(__optsim_passes)'".into(),
                Values::Words(words) => format!(" -x -a '{words}'"),
            };
            format!("complete -c optsim -n '{condition}' {style} {name}{values} -d {}", quoted(help))
        });
        joined(each, "\n")
    };
    let commands = TASKS.iter().map(|task| {
        let own = lines(&format!("__optsim_is {}", task.name), of_task(task));
        format!("complete -c optsim -n __fish_is_first_arg -a {} -d {}\n{own}", task.name, quoted(task.help))
    });
    include_str!("optsim.fish")
        .replace("@COMMANDS@", &joined(commands, "\n"))
        .replace("@COMMON_FLAGS@", &lines("not __optsim_is prepare completions", common()))
}

/// The flags of the driver and the passes.
fn common() -> Vec<Offer> {
    Command::default().groups().flat_map(OptionGroup::flags).map(|flag| offer("-", flag)).collect()
}

fn of_task(task: &TaskInfo) -> Vec<Offer> {
    let narrowed = |flag: &Flag| match flag.name {
        "format" => Offer { values: Values::Words(task.format_names().join(" ")), ..offer("--", flag) },
        _ => offer("--", flag),
    };
    task.own_flags().iter().map(narrowed).collect()
}

fn offer(dashes: &str, flag: &Flag) -> Offer {
    let values = match flag.kind {
        _ if flag.name == "passes" => Values::Passes,
        ValueKind::Switch => Values::None,
        ValueKind::Path => Values::Files,
        ValueKind::Choice(_) => Values::Words(words(flag.kind)),
        _ => Values::Unknown,
    };
    let first_sentence = flag.help().split(". ").next().unwrap_or_default().trim_end_matches('.');
    Offer { spelling: format!("{dashes}{}", flag.name), name: flag.name, help: first_sentence, values }
}

fn words(kind: ValueKind) -> String {
    if let ValueKind::Choice(names) = kind { names.join(" ") } else { String::new() }
}

fn joined(parts: impl Iterator<Item = String>, separator: &str) -> String {
    parts.collect::<Vec<_>>().join(separator)
}

/// One word to zsh and to fish.
fn quoted(text: &str) -> String {
    format!("'{}'", text.replace('\'', r"'\''"))
}
