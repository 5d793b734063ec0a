//! The process: from arguments to files, streams and an exit code.

mod console;
mod output;

use std::ffi::OsString;
use std::io::{self, IsTerminal, Write};
use std::path::Path;
use std::process::ExitCode;
use std::{mem, panic, thread};

use optsim_ir::Printer;
use optsim_pipeline::Pipeline;
use optsim_remarks::{Export, Remarks};

use self::console::Console;
use self::output::Output;
use crate::command::STANDARD_STREAM;
use crate::diagnostic::harmless;
use crate::{Command, ContextsOptions, Error, Input, ReportFormat, Session, help};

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
    } else if driver.help || (*command == Command::default() && io::stdin().is_terminal()) {
        show(&help::short())
    } else if driver.version {
        show(help::VERSION)
    } else if let Some(wanted) = &command.contexts {
        list_contexts(command, wanted)
    } else {
        optimize(command)
    }
}

fn show(text: &str) -> Result<(), Error> {
    write_text(Path::new(STANDARD_STREAM), text)
}

fn write_text(path: &Path, text: &str) -> Result<(), Error> {
    Output::create(path)?.write(|out| out.write_all(text.as_bytes()))?.commit()
}

fn list_contexts(command: &Command, wanted: &ContextsOptions) -> Result<(), Error> {
    let Command { driver, options, .. } = command;
    if options.remarks.output.is_some() || options.disambiguation.export {
        return Err(Error::Usage(
            "optsim contexts writes only its list; run the passes for remark files and graphs".into(),
        ));
    }
    let mut remarks = Remarks::streaming(options.remarks.clone(), Box::new(Console::new(None)));
    let report = Session::new().contexts(command.source()?.parse()?, wanted, options, &mut remarks);
    remarks.flush().map_err(Error::writing(Path::new(STANDARD_STREAM)))?;
    match wanted.format {
        ReportFormat::Text => write_text(&driver.output, &harmless(&report?.to_string())),
        ReportFormat::Json => write_text(&driver.output, &report?.to_json()),
    }
}

fn optimize(command: &Command) -> Result<(), Error> {
    let Command { driver, options, .. } = command;
    let ir_path = (!driver.disable_output).then_some(driver.output.as_path());
    let yaml_path = options.remarks.output.as_deref();
    let session = Session::new();
    let (pipeline, mut input) = load(command, &session)?;

    let ir = ir_path.map(Output::create).transpose()?;
    let yaml = yaml_path.map(Output::create).transpose()?;
    if let (Some(ir), Some(yaml)) = (&ir, &yaml)
        && ir.collides_with(yaml)
    {
        return Err(Error::Usage("-o and -pass-remarks-output name the same file".to_owned()));
    }

    let console = Console::new(yaml.as_ref().map(Output::writer).transpose()?);
    let mut remarks = Remarks::streaming(options.remarks.clone(), Box::new(console));
    let ran = input.run(&pipeline, &mut remarks);
    let flushed = remarks.flush();
    ran?;

    for Export { path, text } in remarks.finish().exports {
        write_text(&path, &text)?;
    }

    // No file is replaced until both are whole.
    let yaml = yaml.map(|yaml| yaml.check(flushed)).transpose()?;
    let ir = ir.map(|ir| ir.write(|out| Printer::new(input.module()).write(out))).transpose()?;
    mem::forget((input, pipeline, session));
    [yaml, ir].into_iter().flatten().try_for_each(Output::commit)
}

/// Reads the module and the profiles, side by side if that is worth a thread.
fn load<'a>(command: &'a Command, session: &Session) -> Result<(Pipeline<'a>, Input), Error> {
    const WORTH_A_THREAD: usize = 100_000;
    let source = command.source()?;
    let build = || session.pipeline(&command.options);
    if source.text().len() < WORTH_A_THREAD {
        return Ok((build()?, source.parse()?));
    }
    thread::scope(|scope| {
        let pipeline = scope.spawn(build);
        let input = source.parse();
        Ok((pipeline.join().unwrap_or_else(|payload| panic::resume_unwind(payload))?, input?))
    })
}
