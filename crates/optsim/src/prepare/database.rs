//! `compile_commands.json`: how a build compiles each of its files.

use std::path::{Path, PathBuf};

use optsim_profile::{ProfileError, without_byte_order_mark};
use serde::Deserialize;

use super::{C_FAMILY, Unit, extension};
use crate::input::files::read_file;
use crate::{Diagnostic, Error};

/// Programs that stand before the compiler's name.
const LAUNCHERS: [&str; 3] = ["ccache", "sccache", "distcc"];

/// Flags that say what to write. The second kind is followed by a value.
const OUTPUT_SWITCHES: [&str; 6] = ["-c", "-MD", "-MMD", "-MP", "-save-temps", "--"];
const OUTPUT_FLAGS: [&str; 5] = ["-o", "-MF", "-MT", "-MQ", "-MJ"];

#[derive(Deserialize)]
struct Entry {
    directory: PathBuf,
    file: PathBuf,
    arguments: Option<Vec<String>>,
    command: Option<String>,
}

impl Unit {
    /// The C and C++ files of the compilation database at `path`.
    pub fn all_in(path: &Path) -> Result<Vec<Self>, Error> {
        let bytes = read_file(path).map_err(|cause| Error::Read { path: path.to_owned(), cause })?;
        let entries: Vec<Entry> = serde_json::from_slice(without_byte_order_mark(&bytes)).map_err(|error| {
            let message = format!("expected a compilation database: {error}");
            let fault = ProfileError::at_text(error.line(), error.column().max(1), message);
            Diagnostic::of_profile(&path.to_string_lossy(), &bytes, fault)
        })?;
        let base = path.parent().unwrap_or(path);
        let wanted = entries.into_iter().filter(|entry| C_FAMILY.contains(&extension(&entry.file)));
        wanted.map(|entry| entry.into_unit(base)).collect()
    }
}

impl Entry {
    fn into_unit(self, base: &Path) -> Result<Unit, Error> {
        let Self { directory, file, arguments, command } = self;
        let words = arguments.or_else(|| shlex::split(&command?)).ok_or_else(|| {
            Error::Pass(format!("the entry for '{}' has no command, or a quote that is not closed", file.display()))
        })?;
        let folder = base.join(directory);
        let identity = |path: &Path| folder.join(path).canonicalize().unwrap_or_else(|_| folder.join(path));

        let mut words = words.into_iter().skip_while(|word| LAUNCHERS.iter().any(|name| word.ends_with(name)));
        let is_cpp = words.next().is_some_and(|compiler| compiler.contains("++"));
        let mut flags = Vec::from_iter(is_cpp.then(|| "--driver-mode=g++".to_owned()));
        while let Some(word) = words.next() {
            let is_source = || !word.starts_with('-') && identity(Path::new(&word)) == identity(&file);
            if OUTPUT_FLAGS.contains(&&*word) {
                words.next();
            } else if !OUTPUT_SWITCHES.contains(&&*word) && !word.starts_with("-flto") && !is_source() {
                flags.push(word);
            }
        }
        Ok(Unit { source: file, flags, folder: Some(folder) })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_flags_that_shape_the_code_stay() {
        let command = "ccache g++ -DNAME='a b' -Iinclude -MD -MF a.d -flto=thin -o a.o -c src/a.cpp".to_owned();
        let entry =
            Entry { directory: "build".into(), file: "src/a.cpp".into(), arguments: None, command: Some(command) };
        let unit = entry.into_unit(Path::new("project")).unwrap();
        assert_eq!(unit.flags, ["--driver-mode=g++", "-DNAME=a b", "-Iinclude"]);
        assert_eq!(unit.folder.unwrap(), Path::new("project/build"));
    }
}
