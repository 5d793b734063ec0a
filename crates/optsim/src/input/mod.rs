//! From IR text to a verified module.

mod diagnostic;
pub(crate) mod files;

use std::fs::File;
use std::io::{self, Seek};
use std::path::Path;

use optsim_grammar::{MAX_SOURCE_BYTES, Parsed};
use optsim_ir::{Fault, Module};
use optsim_pipeline::{DecisionLog, Pipeline};
use optsim_profile::FileKind;
use optsim_remarks::Remarks;

use crate::Error;
use crate::command::STANDARD_STREAM;
pub use diagnostic::Diagnostic;
use files::read_within;

/// How many of the parser's warnings are shown. Finding the line of each takes a scan of the text.
const MAX_WARNINGS: usize = 20;

/// IR text, with the name by which errors call it.
#[derive(Debug)]
pub struct Source {
    name: String,
    text: Text,
    triple: Option<String>,
}

#[derive(Debug)]
enum Text {
    InMemory(Vec<u8>),
    /// A regular file, which can be read a part at a time, and read again to show a fault.
    File {
        file: File,
        size: usize,
    },
}

impl Text {
    fn open(path: &Path) -> io::Result<Self> {
        let file = File::open(path)?;
        let metadata = file.metadata()?;
        match metadata.len().try_into() {
            Ok(size @ 1..=MAX_SOURCE_BYTES) if metadata.is_file() => Ok(Self::File { file, size }),
            size => read_within(file, size.unwrap_or(usize::MAX), MAX_SOURCE_BYTES).map(Self::InMemory),
        }
    }

    fn whole(&mut self) -> io::Result<&[u8]> {
        match self {
            Self::InMemory(bytes) => Ok(bytes),
            Self::File { file, size } => {
                file.rewind()?;
                *self = Self::InMemory(read_within(file, *size, MAX_SOURCE_BYTES)?);
                self.whole()
            }
        }
    }
}

/// A module that was parsed and verified. A clone is cheap, and shares whatever a run does not change.
#[derive(Clone, Debug)]
pub struct Input {
    pub(crate) module: Module,
    /// What was odd about the text.
    warnings: Vec<String>,
}

impl Source {
    /// Text that is already in memory.
    pub fn new(name: impl Into<String>, text: impl Into<Vec<u8>>) -> Self {
        Self { name: name.into(), text: Text::InMemory(text.into()), triple: None }
    }

    /// The text of a file, or of standard input if the path is `-`.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, Error> {
        let (path, text) = match path.as_ref() {
            path if path == STANDARD_STREAM => {
                (Path::new("<stdin>"), read_within(io::stdin(), 0, MAX_SOURCE_BYTES).map(Text::InMemory))
            }
            path => (path, Text::open(path)),
        };
        let text = text.map_err(|cause| Error::Read { path: path.to_owned(), cause })?;
        Ok(Self { name: path.to_string_lossy().into_owned(), text, triple: None })
    }

    /// How many bytes the text has.
    pub(crate) fn size(&self) -> usize {
        match &self.text {
            Text::InMemory(bytes) => bytes.len(),
            Text::File { size, .. } => *size,
        }
    }

    /// Has the text read as if `triple`, where there is one, were its target triple.
    #[must_use]
    pub fn for_target(self, triple: Option<String>) -> Self {
        Self { triple, ..self }
    }

    /// Parses and verifies the text.
    pub fn parse(mut self) -> Result<Input, Diagnostic> {
        let Parsed { mut module, warnings } = self.parse_unverified()?;
        let broken_locations = optsim_ir::verify_input(&mut module).map_err(|fault| self.locate(fault))?;
        let warnings = broken_locations.into_iter().chain(warnings).take(MAX_WARNINGS);
        let warnings = warnings.map(|fault| self.locate(fault).summary()).collect();
        module.identifier = self.name;
        Ok(Input { module, warnings })
    }

    fn parse_unverified(&mut self) -> Result<Parsed, Diagnostic> {
        let Self { name, text, triple } = self;
        if let Text::File { file, size } = text
            && let Some(parsed) = optsim_grammar::parse_in_chunks(file, *size, triple.as_deref())
        {
            return Ok(parsed);
        }
        let text = text.whole().map_err(|cause| Diagnostic::of_file(name, cause.to_string()))?;
        optsim_grammar::parse_for(text, triple.as_deref()).map_err(|fault| match FileKind::of(text) {
            FileKind::Ir | FileKind::OtherText | FileKind::Empty => Diagnostic::of_ir(name, text, fault),
            other => Diagnostic::of_profile(name, text, other.mistaken_for("LLVM IR as text")),
        })
    }

    fn locate(&mut self, fault: Fault) -> Diagnostic {
        match self.text.whole() {
            Ok(text) => Diagnostic::of_ir(&self.name, text, fault),
            Err(_) => Diagnostic::of_file(&self.name, fault.message),
        }
    }
}

impl Input {
    /// The module.
    pub fn module(&self) -> &Module {
        &self.module
    }

    pub(crate) fn take_warnings(&mut self) -> Vec<String> {
        std::mem::take(&mut self.warnings)
    }

    pub(crate) fn run(
        &mut self,
        pipeline: &Pipeline<'_>,
        remarks: &mut Remarks,
        log: DecisionLog,
    ) -> Result<DecisionLog, Error> {
        self.take_warnings().into_iter().for_each(|warning| remarks.warn(warning));
        Ok(pipeline.run(&mut self.module, remarks, log, None)?)
    }
}
