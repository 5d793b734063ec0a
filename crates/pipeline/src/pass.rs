//! What a pass is, to the pipeline.

use std::sync::Arc;

use optsim_inline::Heuristic;
use optsim_ir::{GlobalId, Module};

use crate::cgscc::SccStep;
use crate::options::Group;
use crate::plan::spell;
use crate::run::Run;
use crate::{Error, Options, Profiles};

/// A pass that `-passes=` can name.
#[derive(Debug)]
pub struct PassInfo {
    /// Its name.
    pub name: &'static str,
    /// What may stand between `<` and `>` after the name, as the help shows it, if anything may.
    pub parameters: Option<&'static str>,
    /// What it does.
    pub help: &'static str,
    /// The flags that bear on it, beside those that bear on any pipeline.
    pub(crate) reads: &'static [Group],
    pub(crate) build: Build,
}

/// How a pass is made. This happens once for a pipeline, so it is the place to check parameters and load profiles.
#[derive(Debug)]
pub(crate) enum Build {
    Module(fn(&Setup<'_>) -> Result<ModulePass, Error>),
    /// A module pass that stands for a whole `cgscc(...)`.
    Components(fn(&Setup<'_>) -> Result<Vec<SccStep>, Error>),
    Scc(fn(&Setup<'_>) -> Result<SccStep, Error>),
    Function(fn(&Setup<'_>) -> Result<FunctionPass, Error>),
    /// A function pass that changes nothing, but must first look at the whole module. Alone in its list, it is given
    /// all functions at once.
    Survey(fn(&Module, &[GlobalId], &mut Run<'_>)),
}

/// What a pass is made from.
pub(crate) struct Setup<'a> {
    /// The text between `<` and `>`, which is empty if there was none.
    pub(crate) parameters: &'a str,
    pub(crate) options: &'a Options,
    pub(crate) profiles: &'a Profiles,
    /// The library user's own rule for inlining.
    pub(crate) heuristic: Option<&'a Arc<dyn Heuristic>>,
}

pub(crate) type ModulePass = Box<dyn Fn(&mut Module, &mut Run<'_>) -> Result<(), Error> + Send + Sync>;

/// A pass over one defined function.
pub(crate) type FunctionPass = Box<dyn Fn(&mut Module, GlobalId, &mut Run<'_>) -> Result<(), Error> + Send + Sync>;

/// Runs all of `passes` on each defined function in turn.
pub(crate) fn run_on_functions(passes: &[FunctionPass], module: &mut Module, run: &mut Run<'_>) -> Result<(), Error> {
    let functions = module.defined_functions();
    functions.into_iter().try_for_each(|function| passes.iter().try_for_each(|pass| pass(module, function, run)))
}

/// How much of a module a pass takes at a time, from least to most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Level {
    Function,
    /// A strongly connected component of the call graph.
    Scc,
    Module,
}

impl Level {
    pub(crate) const ALL: [Self; 3] = [Self::Function, Self::Scc, Self::Module];

    /// The name of a list of such passes.
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Function => "function",
            Self::Scc => "cgscc",
            Self::Module => "module",
        }
    }
}

impl PassInfo {
    /// The name with its parameters, as the help shows it.
    pub fn usage(&self) -> String {
        spell(self.name, self.parameters)
    }

    pub(crate) fn level(&self) -> Level {
        match self.build {
            Build::Module(_) | Build::Components(_) => Level::Module,
            Build::Scc(_) => Level::Scc,
            Build::Function(_) | Build::Survey(_) => Level::Function,
        }
    }
}
