//! `memprof-use` and `memprof-context-disambiguation`.

use std::path::PathBuf;

use optsim_memprof::{annotate, disambiguate};
use optsim_profile::heap::HeapProfile;

use crate::Error;
use crate::pass::{Build, ModulePass, PassInfo, Setup};

pub(super) const USE: PassInfo = PassInfo {
    name: "memprof-use",
    parameters: Some("profile-filename=FILE"),
    help: "Match a heap profile, indexed or in YAML, to allocations and the calls that lead to them.",
    build: Build::Module(build_use),
};

pub(super) const DISAMBIGUATION: PassInfo = PassInfo {
    name: "memprof-context-disambiguation",
    parameters: None,
    help: "Clone functions until cold contexts reach allocations of their own, and hint those cold.",
    build: Build::Module(|setup| {
        setup.options.disambiguation.check().map_err(Error::usage)?;
        Ok(Box::new(|module, run| {
            disambiguate(module, &run.options.disambiguation, &run.options.heap_hints, run.remarks)
                .map_err(|fault| Error::Pass(fault.to_string()))
        }))
    }),
};

fn build_use(setup: &Setup<'_>) -> Result<ModulePass, Error> {
    let path = setup.parameters.strip_prefix("profile-filename=").filter(|path| !path.is_empty()).map(PathBuf::from);
    let path = path.ok_or_else(|| Error::usage(format!("memprof-use needs a profile: write '{}'", USE.usage())))?;
    let profile = setup.profiles.load(&path, (), HeapProfile::read)?;
    Ok(Box::new(move |module, run| {
        // Only a binary profile can fail here, and it has no line to show.
        let damaged = |source| Error::Profile { path: path.clone(), bytes: Vec::new(), source };
        let annotated = annotate(module, &profile, &run.options.heap_matching, &run.options.heap_hints, run.remarks);
        if let Some(advice) = annotated.map_err(damaged)?.advice() {
            run.remarks.warn(format!("the heap profile '{}' matched nothing: {advice}", path.display()));
        }
        Ok(())
    }))
}
