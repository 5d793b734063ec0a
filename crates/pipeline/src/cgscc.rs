//! `cgscc(...)`: passes that take turns on each component of the call graph.

use optsim_ir::Module;

use crate::Error;
use crate::pass::{FunctionPass, run_on_functions};
use crate::run::Run;

/// One of the things that are done to each component.
pub(crate) enum SccStep {
    /// A pass over each of its functions.
    Function(FunctionPass),
}

/// A function pass reads no other body, so without the inliner the order of components changes no result.
pub(crate) fn run(steps: &[SccStep], module: &mut Module, run: &mut Run<'_>) -> Result<(), Error> {
    steps.iter().try_for_each(|SccStep::Function(pass)| run_on_functions(std::slice::from_ref(pass), module, run))
}
