//! The files and messages of `optsim prepare`.

use std::cell::RefCell;
use std::collections::HashSet;
use std::fs;
use std::io::{self, Write};
use std::path::Path;

use optsim_ir::parallel_map;
use optsim_lab::harmless;

use super::output::Output;
use crate::command::STANDARD_STREAM;
use crate::prepare::{Stage, Unit, extension};
use crate::{Command, Error};

pub(super) fn execute(command: &Command, stage: Stage) -> Result<(), Error> {
    let source = command.inputs.first().ok_or_else(|| Error::Usage("optsim prepare needs a source file".into()))?;
    let (flags, output) = (&command.compiler_flags, &command.driver.output);
    if extension(source) != "json" {
        if output.canonicalize().is_ok_and(|output| source.canonicalize().is_ok_and(|source| source == output)) {
            return Err(Error::Usage("-o names the source file itself".into()));
        }
        return write(&Unit { source: source.clone(), flags: flags.clone(), folder: None }, stage, output, &say);
    }
    if output == STANDARD_STREAM {
        return Err(Error::Usage("a compilation database makes many files; name a folder for them with -o".into()));
    }
    let mut units = Unit::all_in(source)?;
    units.iter_mut().for_each(|unit| unit.flags.extend_from_slice(flags));
    write_folder(units, stage, output)
}

/// One file that fails does not keep the others from being written.
fn write_folder(units: Vec<Unit>, stage: Stage, folder: &Path) -> Result<(), Error> {
    if units.is_empty() {
        return Err(Error::Pass("the compilation database has no C or C++ file".into()));
    }
    fs::create_dir_all(folder).map_err(Error::writing(folder))?;
    let (count, mut taken) = (units.len(), HashSet::new());
    let jobs = units.into_iter().map(|unit| {
        let stem = unit.source.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        let mut names = (1..).map(|n| if n == 1 { format!("{stem}.ll") } else { format!("{stem}-{n}.ll") });
        (unit, folder.join(names.find(|name| taken.insert(name.to_lowercase())).unwrap_or_default()))
    });
    let failures = parallel_map(true, jobs.collect(), |(unit, path)| {
        // Each file's lines stay together.
        let lines = RefCell::new(Vec::new());
        let written = write(&unit, stage, &path, &|line| lines.borrow_mut().push(line.to_owned()));
        let last = written.as_ref().map_or_else(Error::to_string, |()| format!("  > {}", path.display()));
        lines.borrow_mut().push(last);
        say(&lines.into_inner().join("\n"));
        usize::from(written.is_err())
    });
    match failures.iter().sum() {
        0usize => Ok(()),
        failed => Err(Error::Pass(format!("{failed} of {count} files could not be prepared"))),
    }
}

fn write(unit: &Unit, stage: Stage, path: &Path, tell: &dyn Fn(&str)) -> Result<(), Error> {
    let output = Output::create(path)?;
    let ir = unit.prepare(stage, tell)?;
    output.write(|out| out.write_all(&ir))?.commit()
}

fn say(text: &str) {
    let _ = io::stderr().write_all((harmless(text) + "\n").as_bytes());
}
