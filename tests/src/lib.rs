//! Fixtures: `.ll` files that name their own commands. `docs/fixtures.md` describes them.
//!
//! The snapshot tests run them through the library, and `cargo xtask parity` holds them against opt. Both find and
//! read them here, and both take their random modules from here. [`pages`] serves the docs' commands likewise.

mod modules;
#[cfg(unix)]
pub mod pages;

use std::path::{Path, PathBuf};
use std::{fs, io};

pub use modules::random_module;
use walkdir::WalkDir;

/// The folder that holds the workspace.
pub fn workspace_root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("this package is a folder of the workspace")
}

/// The files under `folder`, at any depth, whose names end with `suffix`, in order of name.
pub fn files_ending(folder: &Path, suffix: &str) -> io::Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in WalkDir::new(folder).sort_by_file_name() {
        let entry = entry?;
        if entry.file_name().as_encoded_bytes().ends_with(suffix.as_bytes()) {
            files.push(entry.into_path());
        }
    }
    Ok(files)
}

/// What the comments of a fixture say.
#[derive(Debug)]
pub struct Fixture {
    /// The arguments of each `; RUN: optsim ...` line, with `%s` and `%S` filled in. There is at least one.
    pub runs: Vec<Vec<String>>,
    /// The reason on the `; DIFFERS:` line, if opt gives another result on purpose.
    pub differs: Option<String>,
}

impl Fixture {
    /// Reads the fixture at `path`.
    pub fn read(path: &Path) -> io::Result<Self> {
        let bytes = fs::read(path)?;
        let text = String::from_utf8_lossy(&bytes);
        let comments = |label| {
            let lines = text.trim_start_matches('\u{FEFF}').lines();
            lines.filter_map(move |line| Some(line.strip_prefix(';')?.trim_start().strip_prefix(label)?.trim()))
        };
        match comments("RUN:").map(|command| arguments(command, path)).collect::<Option<Vec<_>>>() {
            Some(runs) if !runs.is_empty() => Ok(Self { runs, differs: comments("DIFFERS:").next().map(Into::into) }),
            _ => Err(io::Error::other(format!("{}: expected lines like `; RUN: optsim %s FLAGS`", path.display()))),
        }
    }
}

fn arguments(command: &str, fixture: &Path) -> Option<Vec<String>> {
    let (file, folder) = (fixture.to_str()?, fixture.parent()?.to_str()?);
    let words = shlex::split(command.strip_prefix("optsim ")?)?;
    Some(words.iter().map(|word| word.replace("%s", file).replace("%S", folder)).collect())
}
