//! The process: from arguments to files, streams and an exit code.

mod completions;
mod console;
mod help;
mod output;
mod prepare;
mod terminal;

use std::ffi::OsString;
use std::io::{self, IsTerminal, Write};
use std::path::Path;
use std::process::ExitCode;
use std::{mem, panic, thread};

use optsim_ir::Printer;
use optsim_lab::{Answer, harmless, replay};
use optsim_pipeline::{DecisionLog, Pipeline};
use optsim_remarks::{Export, Listener, Remarks};

use self::console::Console;
pub use self::help::flag_reference;
use self::output::Output;
use crate::command::STANDARD_STREAM;
use crate::{Command, Error, Input, Session, Task};

/// Does all that the `optsim` binary does, given the arguments that follow its name. Memory is left for the end of
/// the process to free.
pub fn main(args: impl IntoIterator<Item = OsString>) -> ExitCode {
    match Command::parse(args).and_then(|command| execute(&command)) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            // If this cannot be written either, the exit code is all that is left to say it with.
            let _ = writeln!(io::stderr(), "{error}");
            ExitCode::from(error.exit_code())
        }
    }
}

fn execute(command: &Command) -> Result<(), Error> {
    let driver = &command.driver;
    if driver.help_all {
        show(&help::full())
    } else if driver.help || (command.is_bare() && io::stdin().is_terminal()) {
        show(&help::short(&command.task))
    } else if driver.version {
        show(help::VERSION)
    } else if command.task == Task::Optimize {
        optimize(command)
    } else if command.task == Task::Completions {
        show(&completions::script(command)?)
    } else if let Task::Prepare(wanted) = &command.task {
        prepare::execute(command, wanted.stage)
    } else {
        answer(command)
    }
}

fn show(text: &str) -> Result<(), Error> {
    write_text(Path::new(STANDARD_STREAM), text)
}

fn write_text(path: &Path, text: &str) -> Result<(), Error> {
    Output::create(path)?.write(|out| out.write_all(text.as_bytes()))?.commit()
}

fn answer(command: &Command) -> Result<(), Error> {
    // A path that cannot be written should not wait behind a long sweep.
    let output = Output::create(&command.driver.output)?;
    let (bar, progress) = terminal::progress();
    let answer = Session::new().with_progress(progress).answer(command, terminal::look(&command.driver.output));
    bar.finish_and_clear();
    let (Ok(Answer { report, warnings }) | Err(Error::Misfit(Answer { report, warnings }))) = &answer else {
        return answer.map(drop);
    };
    let mut console = Console::new(None);
    warnings.iter().for_each(|warning| console.warning(warning));
    output.write(|out| out.write_all(report.as_bytes()))?.commit()?;
    answer.map(drop)
}

fn optimize(command: &Command) -> Result<(), Error> {
    let Command { driver, options, .. } = command;
    let ir_path = (!driver.disable_output).then_some(driver.output.as_path());
    let yaml_path = options.remarks.output.as_deref();
    let session = Session::new();
    let (pipeline, mut input) = load(command, &session)?;

    let ir = ir_path.map(Output::create).transpose()?;
    let yaml = yaml_path.map(Output::create).transpose()?;
    let replay = driver.replay_output.as_deref().map(Output::create).transpose()?;
    check_apart(&[("-o", &ir), ("-pass-remarks-output", &yaml), ("-emit-inline-replay", &replay)])?;
    let before = replay.is_some().then(|| input.clone());

    let console = Console::new(yaml.as_ref().map(Output::writer).transpose()?);
    let mut remarks = Remarks::streaming(options.remarks.clone(), Box::new(console));
    let log = if replay.is_some() { DecisionLog::default() } else { DecisionLog::counting() };
    let ran = input.run(&pipeline, &mut remarks, log);
    let flushed = remarks.flush();
    let decisions = ran?;
    let export = before.map(|before| replay::Export::new(before.module(), input.module(), &decisions)).transpose()?;

    for Export { path, text } in remarks.finish().exports {
        write_text(&path, &text)?;
    }

    // No file is replaced until all are whole.
    let yaml = yaml.map(|yaml| yaml.check(flushed)).transpose()?;
    let ir = ir.map(|ir| ir.write(|out| Printer::new(input.module()).write(out))).transpose()?;
    let replay =
        replay.zip(export.as_ref()).map(|(file, export)| file.write(|out| out.write_all(&export.text))).transpose()?;
    mem::forget((input, pipeline, session, decisions));
    [yaml, ir, replay].into_iter().flatten().try_for_each(Output::commit)?;
    driver.replay_output.as_deref().zip(export).into_iter().for_each(|(path, export)| describe_replay(path, &export));
    Ok(())
}

fn check_apart(outputs: &[(&str, &Option<Output>)]) -> Result<(), Error> {
    let given: Vec<_> = outputs.iter().filter_map(|(flag, output)| Some((flag, output.as_ref()?))).collect();
    for (index, (second, output)) in given.iter().enumerate() {
        if let Some((first, _)) = given[..index].iter().find(|(_, earlier)| earlier.collides_with(output)) {
            return Err(Error::Usage(format!("{first} and {second} name the same file")));
        }
    }
    Ok(())
}

/// Says how to use a replay file, as words that a shell will take.
fn describe_replay(path: &Path, replay::Export { sites, ambiguous, misreplayed, .. }: &replay::Export) {
    let path = path.to_string_lossy();
    let flags: Vec<_> = [format!("-cgscc-inline-replay={}", shlex::try_quote(&path).unwrap_or_default())]
        .into_iter()
        .chain(replay::FLAGS.map(String::from))
        .collect();
    let text = format!(
        "Sites to replay: {sites}. LLVM's keys can't tell {ambiguous} of them apart, and it will decide {misreplayed} the other way.\n\
         For opt: {}\nFor clang: -mllvm {}\n",
        flags.join(" "),
        flags.join(" -mllvm "),
    );
    let _ = io::stderr().write_all(harmless(text).as_bytes());
}

/// Reads the module and the profiles, side by side if that is worth a thread.
fn load<'a>(command: &'a Command, session: &Session) -> Result<(Pipeline<'a>, Input), Error> {
    const WORTH_A_THREAD: usize = 100_000;
    let source = command.source()?;
    let build = || session.pipeline(&command.options);
    if source.size() < WORTH_A_THREAD {
        return Ok((build()?, source.parse()?));
    }
    thread::scope(|scope| {
        let pipeline = scope.spawn(build);
        let input = source.parse();
        Ok((pipeline.join().unwrap_or_else(|payload| panic::resume_unwind(payload))?, input?))
    })
}
