//! Checks the rules that the passes rely on. It accepts whatever opt does, and refuses less: nothing here looks at
//! attributes, at what targets demand, or at debug information beyond the chains that locations form.

mod control_flow;
mod dominance;
mod globals;
mod heap_profile;
mod instructions;
mod locations;

use crate::{Body, Fault, GlobalId, InstId, Module, Printer, parallel_map};
use locations::Locations;

/// Below this many instructions, one thread is quicker.
const PARALLEL_INSTS: usize = 10_000;

/// Checks a module.
///
/// # Errors
/// With the first fault, in the module's order.
pub fn verify(module: &Module) -> Result<(), Fault> {
    check(module, module.definitions().collect(), true)
}

/// Checks a module's globals, and the bodies of only these functions, on one thread.
///
/// # Errors
/// As [`verify`].
pub fn verify_functions(module: &Module, functions: &[GlobalId]) -> Result<(), Fault> {
    check(module, functions.iter().filter_map(|function| Some((*function, module.body(*function)?))).collect(), false)
}

fn check(module: &Module, definitions: Vec<(GlobalId, &Body)>, may_use_threads: bool) -> Result<(), Fault> {
    let locations = Locations::new(module);
    globals::check(module, &locations)?;
    let is_large = definitions.iter().map(|(_, body)| body.inst_count()).sum::<usize>() > PARALLEL_INSTS;
    let results = parallel_map(may_use_threads && is_large, definitions, |(function, body)| {
        let verifier = Verifier { module, locations: &locations, function, body };
        verifier.check_blocks()?;
        body.all_insts()
            .try_for_each(|inst| verifier.check_inst(inst).map_err(|message| verifier.fault(inst, message)))?;
        verifier.check_dominance()
    });
    results.into_iter().collect()
}

/// Checks a module that was just parsed, and gives a warning if it has broken debug locations.
///
/// opt goes on without debug information in that case. Here only what is broken is put out of the passes' sight.
///
/// # Errors
/// As [`verify`].
pub fn verify_input(module: &mut Module) -> Result<Option<Fault>, Fault> {
    let Err(fault) = verify(module) else { return Ok(None) };
    let warning = locations::set_aside_broken(module).ok_or(fault)?;
    verify(module).and(Ok(Some(warning)))
}

struct Verifier<'a> {
    module: &'a Module,
    locations: &'a Locations<'a>,
    function: GlobalId,
    body: &'a Body,
}

impl Verifier<'_> {
    /// An instruction that a pass made has no place in the text, so the fault names its function.
    #[cold]
    fn fault(&self, inst: impl Into<Option<InstId>>, message: impl Into<String>) -> Fault {
        let inst = inst.into();
        match inst.and_then(|inst| self.body.source_offset(inst)) {
            Some(offset) => Fault::at(offset, message),
            None => {
                let shown = inst.map(|inst| Printer::new(self.module).function(self.function).inst(inst));
                let (message, name) = (message.into(), self.module.name(self.function));
                Fault::at(None, format!("{message}, in `@{name}`: {}", shown.unwrap_or_default().trim_start()))
            }
        }
    }
}

/// `Ok` where a rule holds.
#[inline]
fn require(holds: bool, broken: &str) -> Result<(), String> {
    if holds { Ok(()) } else { Err(broken.into()) }
}
