//! Which sites the user asked about.

use optsim_ir::Module;
use optsim_options::{FlagValue, ValueKind, nearest};

use super::WhyOptions;
use crate::Place;
use crate::runs::trace::Sighting;
use crate::show::names::Name;

/// `FILE:LINE`, or `FILE:LINE:COLUMN` as remarks have it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SourceLine {
    /// The file, or the end of its path.
    pub file: String,
    /// The line.
    pub line: u32,
    /// The column, if it matters.
    pub column: Option<u32>,
}

impl FlagValue for SourceLine {
    const KIND: ValueKind = ValueKind::Other { placeholder: "FILE:LINE", description: "a place such as main.cpp:12" };

    fn parse(text: &str) -> Option<Self> {
        fn split(text: &str) -> Option<(&str, u32)> {
            text.rsplit_once(':').and_then(|(start, number)| Some((start, number.parse().ok()?)))
        }
        let (start, last) = split(text)?;
        Some(match split(start) {
            Some((file, line)) => Self { file: file.into(), line, column: Some(last) },
            None => Self { file: start.into(), line: last, column: None },
        })
    }

    fn to_flag(&self) -> Option<String> {
        Some(format!("{}:{}{}", self.file, self.line, self.column.map_or(String::new(), |column| format!(":{column}"))))
    }
}

impl SourceLine {
    fn holds(&self, place: &Place) -> bool {
        let parts = |path| str::rsplit(path, ['/', '\\']).filter(|part| !matches!(*part, "" | "."));
        let is_same_file = parts(&self.file).zip(parts(&place.file)).all(|(typed, recorded)| typed == recorded);
        is_same_file && self.line == place.line && self.column.is_none_or(|column| column == place.column)
    }
}

impl WhyOptions {
    pub(super) fn takes(&self, sighting: &mut Sighting) -> bool {
        let (site, location, module) =
            (sighting.moment.site, sighting.moment.decision.location, sighting.moment.scene.module);
        self.at.as_ref().is_none_or(|at| Place::stack(module, location).next().is_some_and(|place| at.holds(&place)))
            && [(&self.caller, site.caller), (&self.callee, site.callee)]
                .iter()
                .all(|(typed, function)| typed.as_ref().is_none_or(|typed| sighting.name(*function).matches(typed)))
    }

    /// What to tell a user whose question has no site.
    pub(super) fn why_nothing_matches(&self, modules: &[&Module]) -> String {
        let functions = || modules.iter().flat_map(|module| module.functions().map(move |function| (module, function)));
        let names: Vec<_> = functions()
            .map(|(module, id)| (Name::of(&module.name(id).to_string()), module.body(id).is_some()))
            .collect();
        let problem = [&self.caller, &self.callee].into_iter().flatten().find_map(|typed| {
            match names.iter().filter(|(name, _)| name.matches(typed)).map(|(_, is_defined)| *is_defined).max() {
                Some(true) => None,
                Some(false) => Some(format!("'{typed}' is only declared, so it cannot be inlined or inlined into")),
                None => {
                    let spellings = names
                        .iter()
                        .flat_map(|(name, _)| [&*name.short, name.short.rsplit("::").next().unwrap_or_default()]);
                    let hint = nearest(typed, spellings).map(|nearest| format!("; the nearest is '{nearest}'"));
                    Some(format!("no function is called '{typed}'{}", hint.unwrap_or_default()))
                }
            }
        });
        problem.unwrap_or_else(|| {
            "no pass took up such a call; they see direct calls of defined functions, and the targets that a sample \
             profile has inlined"
                .into()
        })
    }
}
