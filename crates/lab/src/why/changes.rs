//! What can be changed to flip a verdict: flags or attributes, and how that is put to the user.

use indexmap::IndexMap;
use optsim_ir::{Attr, AttrKind, GlobalId, Module};
use optsim_pipeline::Options;
use serde::Serialize;

use crate::Place;

/// A change that flips a verdict.
#[derive(Clone, Debug, Serialize)]
pub struct Change {
    /// What sort it is.
    pub kind: ChangeKind,
    /// What to do, in words.
    pub description: String,
    /// The flags to add, if it is a change of flags.
    pub flags: Vec<String>,
    /// The callee's lines to move, if it is a move of cold code.
    pub lines: Vec<Place>,
    /// Whether it only keeps the sample loader from the call, which the inliner then inlines.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub inlined_later: bool,
}

/// The sorts of [`Change`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum ChangeKind {
    /// Other flags.
    Flag,
    /// Other attributes on the caller or the callee.
    Attribute,
    /// Cold code moved out of the callee.
    Outline,
}

impl Change {
    pub(super) fn new(kind: ChangeKind, description: String) -> Self {
        Self { kind, description, flags: Vec::new(), lines: Vec::new(), inlined_later: false }
    }
}

/// Flags with their values.
#[derive(Clone, PartialEq)]
pub(super) struct Setting(pub(super) IndexMap<&'static str, String>);

impl Setting {
    pub(super) fn of(flag: &'static str, value: impl ToString) -> Self {
        Self([(flag, value.to_string())].into())
    }

    /// As a command line has them.
    pub(super) fn flags(&self) -> Vec<String> {
        self.0.iter().map(|(flag, value)| format!("-{flag}={value}")).collect()
    }

    pub(super) fn applied_to(&self, options: &Options) -> Option<Options> {
        let mut options = options.clone();
        self.0.iter().try_for_each(|(flag, value)| options.set(flag, value)).ok().and(Some(options))
    }

    /// These flags and `more`, unless that is nothing new.
    pub(super) fn extended(mut self, Self(more): Self) -> Option<Self> {
        let is_new = more.iter().any(|(flag, to)| self.0.get(flag) != Some(to));
        self.0.extend(more);
        is_new.then_some(self)
    }
}

/// A change of one function's attributes.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Edit {
    pub(super) of_caller: bool,
    pub(super) removed: &'static [AttrKind],
    pub(super) added: Option<AttrKind>,
}

impl Edit {
    pub(super) fn target(self, caller: GlobalId, callee: GlobalId) -> GlobalId {
        if self.of_caller { caller } else { callee }
    }

    /// A fork of `module` with this edit of its target, and the edit in words; unless it would change nothing.
    pub(super) fn apply(self, module: &Module, function: GlobalId) -> Option<(Module, String)> {
        let role = if self.of_caller { "caller" } else { "callee" };
        let old = module.contains(function).then(|| module.function(function).attrs)?;
        let removed: Vec<_> =
            self.removed.iter().filter(|kind| old.has(module, **kind)).map(|kind| kind.keyword()).collect();
        let words = match (self.added.filter(|kind| !old.has(module, *kind)), removed.join(" and ")) {
            (Some(added), removed) if removed.is_empty() => format!("mark the {role} {}", added.keyword()),
            (Some(added), removed) => format!("mark the {role} {} in place of {removed}", added.keyword()),
            (None, removed) if removed.is_empty() => return None,
            (None, removed) => format!("remove {removed} from the {role}"),
        };
        let mut fork = module.clone();
        fork.function_mut(function).attrs = old.map_function(module, |set| {
            let kept = set.filtered(module, |attr| attr.kind().is_none_or(|kind| !self.removed.contains(&kind)));
            self.added.map_or(kept, |added| kept.with(module, Attr::Flag(added)))
        });
        Some((fork, words))
    }
}
