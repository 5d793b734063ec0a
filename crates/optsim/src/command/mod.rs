//! opt's command line. No argument library takes long names after one dash, so it is read here.

mod mistakes;
pub(crate) mod task;

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use optsim_ir::parallel_map;
use optsim_options::{Flag, FlagValue, OptionGroup, ValueKind, choices, options};
use optsim_pipeline::{Options, PASSES, Plan};

use crate::{Error, Format, Input, ReportOptions, Source, Task};
use task::TASKS;

/// The path that stands for standard input or standard output.
pub(crate) const STANDARD_STREAM: &str = "-";

options! {
    /// Input and output
    pub struct DriverOptions {
        /// Read the module as if this were its target triple.
        #[flag = "mtriple"]
        pub triple: Option<String> = None,
        /// Write the IR to this file. `-` is standard output.
        #[flag = "o"]
        pub output: PathBuf = STANDARD_STREAM.into(),
        /// Write no IR.
        #[flag = "disable-output"]
        pub disable_output: bool = false,
        /// Write the IR as text. optsim always does, so this is only for command lines that opt runs too.
        #[flag = "S"]
        pub text: bool = true,
        /// The format of `-pass-remarks-output`.
        #[flag = "pass-remarks-format"]
        pub remark_format: RemarkFormat = RemarkFormat::Yaml,
        /// Write the inliner's decisions to this file, for LLVM's `-cgscc-inline-replay`.
        #[flag = "emit-inline-replay"]
        pub replay_output: Option<PathBuf> = None,
        /// Show the commands, the passes and the commonest flags.
        #[flag = "help"]
        pub help: bool = false,
        /// Show every pass and flag, with its meaning.
        #[flag = "help-hidden"]
        pub help_all: bool = false,
        /// Show optsim's version, and the version of LLVM that it follows.
        #[flag = "version"]
        pub version: bool = false,
    }
}

choices! {
    /// A format of the file of remarks.
    pub enum RemarkFormat {
        /// A YAML document for each remark.
        Yaml = "yaml",
    }
}

/// Short names for flags.
const ALIASES: [(&str, &str); 3] = [("p", "passes"), ("h", "help"), ("V", "version")];

/// The flags whose value may look like a flag. After any other, that means that the value was forgotten.
const TAKE_FLAGS: [&str; 3] = ["a", "b", "vary"];

/// A command line, understood.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Command {
    /// What to do.
    pub task: Task,
    /// The files of IR that are named. `-` is standard input.
    pub inputs: Vec<PathBuf>,
    /// What to write, and where.
    pub driver: DriverOptions,
    /// What to run.
    pub options: Options,
    /// The flags that the questions about runs share.
    pub report: ReportOptions,
    /// What follows `--` in `optsim prepare`.
    pub compiler_flags: Vec<String>,
}

impl Command {
    /// Reads the arguments that follow the program's name. A flag has one dash or two, and its value after `=` or as
    /// the next argument. The last of a repeated flag counts.
    pub fn parse(args: impl IntoIterator<Item: AsRef<OsStr>>) -> Result<Self, Error> {
        let mut args = args.into_iter().peekable();
        let help = args.next_if(|first| first.as_ref() == "help").is_some();
        let version = args.next_if(|first| first.as_ref() == "version").is_some();
        let task = args.peek().and_then(|first| TASKS.iter().find(|task| first.as_ref() == task.name));
        let task = task.inspect(|_| _ = args.next()).map_or(Task::Optimize, |task| (task.start)());
        Self { task, driver: DriverOptions { help, version, ..DriverOptions::default() }, ..Self::default() }
            .with_args(args)
    }

    /// `base` with more flags, which the flag `source` has given as one text.
    pub(crate) fn extend(base: &Options, source: &str, flags: &str) -> Result<Options, Error> {
        let words =
            shlex::split(flags).ok_or_else(|| Error::Usage(format!("{source} has a quote that is not closed")))?;
        let extended = Self { options: base.clone(), ..Self::default() }.with_args(words.iter())?;
        if let Some(word) = extended.inputs.first() {
            return Err(Error::Usage(format!("{source} takes flags, but '{}' has no dash before it", word.display())));
        }
        if extended.driver != DriverOptions::default() || extended.writes_files() {
            return Err(Error::Usage(format!("{source} takes only the flags of the passes, but has '{flags}'")));
        }
        Ok(extended.options)
    }

    pub(crate) fn with_args(self, mut args: impl Iterator<Item: AsRef<OsStr>>) -> Result<Self, Error> {
        let (mut command, mut named_passes) = (self, Vec::new());
        while let Some(arg) = args.next() {
            let arg = arg.as_ref();
            match arg.as_encoded_bytes() {
                b"--" if matches!(command.task, Task::Prepare(_)) => {
                    let flags = args.by_ref().map(|flag| utf8(flag.as_ref()).map(String::from));
                    command.compiler_flags = flags.collect::<Result<_, _>>()?;
                }
                b"--" => args.try_for_each(|path| command.set_input(path.as_ref()))?,
                [b'-', _, ..] => {
                    let text = utf8(arg)?;
                    let flag = text.strip_prefix("--").unwrap_or(&text[1..]);
                    if matches!(command.task, Task::Prepare(_)) {
                        command.set_flag(flag, &mut args)?;
                    } else if command.flag(flag).is_none() && is_pass(flag) {
                        named_passes.push(flag.to_owned());
                    } else if matches!(flag.as_bytes(), [b'O', _]) {
                        named_passes.push(format!("default<{flag}>"));
                    } else {
                        command.set_flag(flag, &mut args)?;
                    }
                }
                _ => command.set_input(arg)?,
            }
        }
        command.add_named_passes(&named_passes)?;
        Plan::parse(&command.options.pipeline.passes)?;
        Ok(command)
    }

    /// Whether nothing is given but perhaps the name of a command.
    pub(crate) fn is_bare(&self) -> bool {
        *self == Self { task: self.task.info().map_or(Task::Optimize, |info| (info.start)()), ..Self::default() }
    }

    /// Reads the first input that the command names: standard input, if it names none.
    pub fn source(&self) -> Result<Source, Error> {
        self.read(self.inputs.first().map_or(Path::new(STANDARD_STREAM), PathBuf::as_path))
    }

    fn read(&self, path: &Path) -> Result<Source, Error> {
        let source = Source::read(path).map_err(|error| mistakes::unreadable_input(self, path, error))?;
        mistakes::refuse_source_code(path)?;
        Ok(source.for_target(self.driver.triple.clone()))
    }

    /// Reads and parses every input, of which there is at least one.
    pub(crate) fn parse_inputs(&self) -> Result<Vec<Input>, Error> {
        if self.inputs.len() <= 1 {
            return Ok(vec![self.source()?.parse()?]);
        }
        parallel_map(true, self.inputs.iter().collect(), |path| Ok(self.read(path)?.parse()?)).into_iter().collect()
    }

    /// The options, with `--profile` as the sample profile.
    pub(crate) fn options_with_profile(&self) -> Options {
        let mut options = self.options.clone();
        options.sample.file = self.report.profile.clone().or(options.sample.file);
        options
    }

    /// Parses IR that comes as text, in place of a file that the command would name.
    pub(crate) fn parse_text(&self, ir: impl Into<Vec<u8>>) -> Result<Input, Error> {
        if let Some(path) = self.inputs.first() {
            return Err(Error::Usage(format!("expected only flags, but found '{}'", path.display())));
        }
        Ok(Source::new("<input>", ir).for_target(self.driver.triple.clone()).parse()?)
    }

    /// Whether a flag asks for a file beside the main output.
    fn writes_files(&self) -> bool {
        self.options.remarks.output.is_some()
            || self.options.disambiguation.export
            || self.driver.replay_output.is_some()
    }

    /// The format of the answer to the command's question.
    pub(crate) fn format(&self) -> Result<Format, Error> {
        let task = self.task.info().filter(|task| !task.formats.is_empty());
        let task = task.ok_or_else(|| Error::Usage("expected a command, such as `why` or `sweep`".into()))?;
        let by_extension = self.driver.output.extension().and_then(|extension| Format::parse(extension.to_str()?));
        let format = self.report.format.or(by_extension.filter(|format| task.formats.contains(format)));
        let (name, format) = (task.name, format.unwrap_or(task.formats[0]));
        if self.writes_files() {
            Err(Error::Usage(format!(
                "optsim {name} writes only its answer; run the passes for remark files, replay files and graphs"
            )))
        } else if !task.formats.contains(&format) {
            Err(Error::Usage(format!("the formats of optsim {name} are {}", task.format_names().join(", "))))
        } else {
            Ok(format)
        }
    }

    /// Each group of flags, in the order of the help.
    pub(crate) fn groups(&self) -> impl Iterator<Item = &dyn OptionGroup> {
        let runs_passes = self.task.runs_passes();
        let report = (runs_passes && self.task != Task::Optimize).then_some(&self.report as &dyn OptionGroup);
        self.task
            .flags()
            .into_iter()
            .chain(report)
            .chain([&self.driver as &dyn OptionGroup])
            .chain(self.options.groups().filter(move |_| runs_passes))
    }

    fn flag(&self, name: &str) -> Option<&'static Flag> {
        self.groups().find_map(|group| group.flag(name))
    }

    fn is_flag(&self, arg: &OsStr) -> bool {
        let text = arg.to_str().and_then(|text| text.strip_prefix('-')).map(|text| text.trim_start_matches('-'));
        text.and_then(|text| self.flag(text.split('=').next()?)).is_some()
    }

    fn set_input(&mut self, path: &OsStr) -> Result<(), Error> {
        if let Some(first) = self.inputs.first().filter(|_| !self.task.takes_several_files()) {
            return Err(mistakes::second_input(&self.task, first, path));
        }
        self.inputs.push(path.into());
        Ok(())
    }

    /// Takes `name=value`, or `name` with its value, if it needs one, first in `following`.
    fn set_flag(&mut self, text: &str, mut following: impl Iterator<Item: AsRef<OsStr>>) -> Result<(), Error> {
        let (name, attached) = text.split_once('=').map_or((text, None), |(name, value)| (name, Some(value)));
        let name = ALIASES.iter().find(|(alias, _)| *alias == name).map_or(name, |(_, full)| full);
        let kind = self.flag(name).ok_or_else(|| mistakes::unknown_flag(self, name))?.kind;
        let separate;
        let value = match attached {
            Some(value) => value,
            None if kind == ValueKind::Switch => "true",
            None => {
                let next = following.next().filter(|next| TAKE_FLAGS.contains(&name) || !self.is_flag(next.as_ref()));
                separate = next.ok_or_else(|| Error::Usage(format!("-{name} needs a value: {kind}")))?;
                utf8(separate.as_ref())?
            }
        };
        let set = self.driver.set(name, value).and_then(|()| self.options.set(name, value));
        let set = set.and_then(|()| self.report.set(name, value));
        let set = set.and_then(|()| self.task.flags_mut().map_or(Ok(()), |group| group.set(name, value)));
        set.map_err(|invalid| Error::Usage(format!("-{name}: {invalid}")))
    }

    /// Takes the passes that were named as flags, in the style that opt had before `-passes=`.
    fn add_named_passes(&mut self, names: &[String]) -> Result<(), Error> {
        let passes = &mut self.options.pipeline.passes;
        match names {
            [] => {}
            _ if passes.is_empty() => *passes = format!("module({})", names.join(",")),
            [name, ..] => {
                return Err(Error::Usage(format!("-{name} has no place in the order of -passes; list '{name}' there")));
            }
        }
        Ok(())
    }
}

fn is_pass(text: &str) -> bool {
    PASSES.iter().any(|pass| text.strip_prefix(pass.name).is_some_and(|rest| rest.is_empty() || rest.starts_with('<')))
}

fn utf8(arg: &OsStr) -> Result<&str, Error> {
    arg.to_str().ok_or_else(|| Error::Usage(format!("flags and their values must be UTF-8, but found {arg:?}")))
}
