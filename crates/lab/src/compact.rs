//! `optsim remarks`: one short line for each remark, which stays the same from machine to machine.

use std::fmt::{self, Display, Formatter};
use std::path::Path;

use optsim_ir::{ByteSlice, Module};
use optsim_options::options;
use optsim_pipeline::{Error, Options};
use optsim_remarks::{Arg, Kind, Remark};
use serde::Serialize;

use crate::show::names::Name;
use crate::{Answer, Lab, Place, harmless};

/// The keys of the pieces of a message that are symbols.
const SYMBOL_KEYS: [&str; 6] = ["Callee", "Caller", "DirectCallee", "Entered", "From", "NewFunction"];

options! {
    /// optsim remarks
    pub struct RemarkFilter {
        /// Only the remarks of this pass, such as `inline`. It may be repeated, as may the next two.
        #[flag = "pass"]
        pub passes: Vec<String> = Vec::new(),
        /// Only the remarks that name this function: its symbol, or its demangled name with or without scopes.
        #[flag = "function"]
        pub functions: Vec<String> = Vec::new(),
        /// Only the remarks in this source file or folder: the end of its path is enough.
        #[flag = "file"]
        pub files: Vec<String> = Vec::new(),
    }
}

/// The remarks of a run, in order. It displays as lines, and serializes as a list.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(transparent)]
pub struct Report {
    /// The remarks that the filter took.
    pub remarks: Vec<Line>,
}

/// One remark, without symbols, hashes or folders.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Line {
    /// The pass that made it.
    pub pass: &'static str,
    /// `passed`, `missed` or `analysis`.
    pub kind: &'static str,
    /// The function that it is about.
    pub function: String,
    /// The place that it is about, as `file:line:column`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub at: Option<String>,
    /// What it says.
    pub message: String,
    /// The count of its block, under `-pass-remarks-with-hotness`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hotness: Option<u64>,
}

impl Lab<'_> {
    /// Lists the remarks that the `-pass-remarks` flags ask for: without any, all that passes did and missed.
    ///
    /// # Errors
    /// Those of a run.
    pub fn remarks(
        self,
        modules: &[&Module],
        options: &Options,
        filter: &RemarkFilter,
    ) -> Result<Answer<Report>, Error> {
        let mut options = options.clone();
        let asked = &mut options.remarks;
        if asked.passed.is_none() && asked.missed.is_none() && asked.analysis.is_none() {
            (asked.passed, asked.missed) = (".".parse().ok(), ".".parse().ok());
        }
        let lines = self.each(modules.to_vec(), |module| {
            let (_, remarks) = self.run_with_remarks(module, &options, None)?;
            let wanted = remarks.iter().filter(|remark| options.remarks.prints(remark) && filter.takes(remark));
            Ok(wanted.map(Line::of).collect::<Vec<_>>())
        })?;
        let mut answer = self.answer(Report { remarks: lines.concat() });
        if answer.report.remarks.is_empty() && *filter != RemarkFilter::default() {
            answer.warnings.push("no remark matches; without --pass, --function and --file, all are listed".into());
        }
        Ok(answer)
    }
}

impl RemarkFilter {
    fn takes(&self, remark: &Remark) -> bool {
        let allows = |list: &[String], test: &dyn Fn(&str) -> bool| list.is_empty() || list.iter().any(|it| test(it));
        let is_named = |typed: &str| {
            let named = remark.args().filter(|arg| SYMBOL_KEYS.contains(&arg.key)).map(|arg| arg.value);
            named.chain([remark.function()]).any(|symbol| split_symbol(symbol).0.matches(typed))
        };
        let is_within = |typed: &str| {
            let file = remark.location().map(|location| location.file.to_str_lossy()).unwrap_or_default();
            Path::new(&*file).ancestors().any(|path| path.ends_with(typed.trim_start_matches("./")))
        };
        allows(&self.passes, &|pass| pass == remark.pass)
            && allows(&self.files, &is_within)
            && allows(&self.functions, &is_named)
    }
}

impl Line {
    fn of(remark: &Remark) -> Self {
        let kind = match remark.kind {
            Kind::Passed => "passed",
            Kind::Missed => "missed",
            Kind::Analysis => "analysis",
        };
        // The chain of calls that follows is most of an inliner's remark.
        let pieces = remark.args().take_while(|arg| arg.value != b" at callsite ");
        Self {
            pass: remark.pass,
            kind,
            function: short_name(remark.function()),
            at: remark
                .location()
                .filter(|location| location.line != 0)
                .map(|location| Place::from(location).to_string()),
            message: pieces.filter_map(shorten).collect(),
            hotness: remark.hotness,
        }
    }
}

fn shorten(Arg { key, value, location }: Arg<'_>) -> Option<String> {
    match key {
        _ if SYMBOL_KEYS.contains(&key) => Some(short_name(value)),
        "CondBranchesLoc" if location.is_some() => location.map(|location| Place::from(location).to_string()),
        "Context" if value.len() > 10 => None,
        _ if value == b" full context id " => None,
        _ => Some(value.to_str_lossy().into_owned()),
    }
}

fn short_name(symbol: &[u8]) -> String {
    let (name, clone) = split_symbol(symbol);
    format!("{}{clone}", name.short)
}

/// A function's name without the hashes that make local symbols unique, and the suffix of its clone.
fn split_symbol(symbol: &[u8]) -> (Name, String) {
    let symbol = symbol.to_str_lossy();
    let (original, clone) = symbol.split_at(symbol.find(".memprof.").unwrap_or(symbol.len()));
    let end = [".llvm.", ".__uniq."].iter().filter_map(|marker| original.find(marker)).min();
    (Name::of(&original[..end.unwrap_or(original.len())]), clone.to_owned())
}

impl Display for Report {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.remarks.iter().try_for_each(|line| writeln!(f, "{line}"))
    }
}

impl Display for Line {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let line = format!("{}: {}: {}", self.at.as_ref().unwrap_or(&self.function), self.pass, self.message);
        f.write_str(&harmless(line).replace('\n', " "))?;
        self.hotness.iter().try_for_each(|hotness| write!(f, " (hotness: {hotness})"))
    }
}
