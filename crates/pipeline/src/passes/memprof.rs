//! `memprof-use` and `memprof-context-disambiguation`.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use optsim_ir::Module;
use optsim_memprof::{Annotated, annotate, disambiguate};
use optsim_profile::heap::HeapProfile;
use optsim_remarks::Remarks;

use crate::options::Group;
use crate::pass::{Build, ModulePass, PassInfo, Setup};
use crate::{Error, Options, Profiles};

pub(super) const USE: PassInfo = PassInfo {
    name: "memprof-use",
    parameters: Some("profile-filename=FILE"),
    help: "Match a heap profile, indexed or in YAML, to allocations and the calls that lead to them.",
    reads: &[Group::HeapMatching, Group::HeapHints],
    build: Build::Module(build_use),
};

pub(super) const DISAMBIGUATION: PassInfo = PassInfo {
    name: "memprof-context-disambiguation",
    parameters: None,
    help: "Clone functions until cold contexts reach allocations of their own, and hint those cold.",
    reads: &[Group::Disambiguation, Group::HeapHints],
    build: Build::Module(|setup| {
        setup.options.disambiguation.check().map_err(Error::usage)?;
        Ok(Box::new(|module, run| {
            disambiguate(module, &run.heap_stacks, &run.options.disambiguation, &run.options.heap_hints, run.remarks)
                .map_err(|fault| Error::Pass(fault.to_string()))
        }))
    }),
};

fn build_use(setup: &Setup<'_>) -> Result<ModulePass, Error> {
    let path = setup.parameters.strip_prefix("profile-filename=").filter(|path| !path.is_empty());
    let path = path.ok_or_else(|| Error::usage(format!("memprof-use needs a profile: write '{}'", USE.usage())))?;
    let file = HeapProfileFile::load(Path::new(path), setup.profiles)?;
    Ok(Box::new(move |module, run| {
        run.heap_stacks = file.annotate(module, run.options, run.remarks)?.stacks;
        Ok(())
    }))
}

/// A heap profile, with the name by which messages call it.
#[derive(Clone, Debug)]
pub struct HeapProfileFile {
    path: PathBuf,
    profile: Arc<HeapProfile>,
}

impl HeapProfileFile {
    /// Reads the profile at `path`, unless `profiles` has it already.
    pub fn load(path: &Path, profiles: &Profiles) -> Result<Self, Error> {
        Ok(Self { path: path.to_owned(), profile: profiles.load(path, (), HeapProfile::read)? })
    }

    /// Runs `memprof-use` with this profile.
    pub fn annotate(&self, module: &mut Module, options: &Options, remarks: &mut Remarks) -> Result<Annotated, Error> {
        // Only a binary profile can fail here, and it has no line to show.
        let annotated = annotate(module, &self.profile, &options.heap_matching, &options.heap_hints, remarks)
            .map_err(|source| Error::Profile { path: self.path.clone(), bytes: Vec::new(), source })?;
        if let Some(advice) = annotated.advice() {
            remarks.warn(format!("the heap profile '{}' matched nothing: {advice}", self.path.display()));
        }
        Ok(annotated)
    }
}
