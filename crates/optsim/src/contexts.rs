//! `optsim contexts`: its flags, and loading what its report needs.

use std::path::PathBuf;

use optsim_lab::contexts::Report;
use optsim_memprof::{AllocationContext, ProfiledStacks};
use optsim_options::{choices, options};
use optsim_pipeline::{HeapProfileFile, Options};
use optsim_remarks::Remarks;

use crate::{Error, Input, Session};

options! {
    /// optsim contexts
    pub struct ContextsOptions {
        /// Match this heap profile first, and list all its contexts. Without one, those in the metadata are listed.
        #[flag = "profile"]
        pub profile: Option<PathBuf> = None,
        /// How to write the list.
        #[flag = "format"]
        pub format: ReportFormat = ReportFormat::Text,
    }
}

choices! {
    /// A format of a report.
    pub enum ReportFormat {
        /// For people.
        Text = "text",
        /// For programs.
        Json = "json",
    }
}

impl Session {
    /// Lists each allocation context with the hint that it ends up with, after any passes that `options` name.
    pub(crate) fn contexts(
        &self,
        mut input: Input,
        wanted: &ContextsOptions,
        options: &Options,
        remarks: &mut Remarks,
    ) -> Result<Report, Error> {
        if !options.pipeline.passes.is_empty() {
            input.run(&self.pipeline(options)?, remarks)?;
        }
        let mut module = input.module;
        let (contexts, profiled) = match &wanted.profile {
            Some(path) => {
                let matched = HeapProfileFile::load(path, &self.profiles)?.annotate(&mut module, options, remarks)?;
                (matched.contexts, matched.stacks)
            }
            None => (AllocationContext::all_in(&module), ProfiledStacks::default()),
        };
        if contexts.is_empty() && wanted.profile.is_none() {
            remarks.warn("the module has no `!memprof` metadata; name a heap profile with --profile");
        }
        Ok(Report::new(&module, &contexts, &profiled, options, remarks)?)
    }
}
