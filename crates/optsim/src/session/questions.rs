//! The questions about runs, as calls of a [`Session`].

use std::path::Path;

use optsim_ir::Module;
use optsim_lab::compact::{self, RemarkFilter};
use optsim_lab::diff::against::{self, Record};
use optsim_lab::doctor::{self, DoctorOptions};
use optsim_lab::sweep::Measure;
use optsim_lab::why::WhyOptions;
use optsim_lab::{Answer, Lab, contexts, diff, features, report, sweep, why};
use optsim_memprof::{AllocationContext, ProfiledStacks};
use optsim_pipeline::{DecisionLog, HeapProfileFile, Options};
use optsim_remarks::Remarks;

use crate::input::files::read_source;
use crate::toolchain::Compiler;
use crate::{Error, Input, Session, SweepOptions};

fn modules(inputs: &[Input]) -> Vec<&Module> {
    inputs.iter().map(Input::module).collect()
}

/// Where `options` name no passes, these run `require<profile-summary>,cgscc(inline)`, after `sample-profile` if they
/// name a profile. Each works on all its inputs in parallel.
impl Session {
    pub(super) fn lab(&self) -> Lab<'_> {
        Lab::new(&self.profiles, self.heuristic.as_ref(), self.progress.as_deref())
    }

    /// Explains the verdicts of the sample loader and the inliner on each site that `wanted` asks for.
    ///
    /// ```
    /// use optsim::{Options, Session, Source, why::WhyOptions};
    ///
    /// let ir = "define i32 @twice(i32 %x) { %y = add i32 %x, %x  ret i32 %y }
    ///           define i32 @top(i32 %x) { %y = call i32 @twice(i32 %x)  ret i32 %y }";
    /// let answer = Session::new().why(&[Source::new("a.ll", ir).parse()?], &Options::default(), &WhyOptions::default())?;
    /// assert_eq!(answer.report.sites[0].ruling.reason, "cost -30 is below threshold 337");
    /// # Ok::<(), optsim::Error>(())
    /// ```
    pub fn why(&self, inputs: &[Input], options: &Options, wanted: &WhyOptions) -> Result<Answer<why::Report>, Error> {
        Ok(self.lab().why(&modules(inputs), options, wanted)?)
    }

    /// Lists the remarks in a short form that suits snapshots.
    pub fn remarks(
        &self,
        inputs: &[Input],
        options: &Options,
        filter: &RemarkFilter,
    ) -> Result<Answer<compact::Report>, Error> {
        Ok(self.lab().remarks(&modules(inputs), options, filter)?)
    }

    /// Compares the verdicts and the totals of two settings.
    pub fn diff(&self, inputs: &[Input], a: &Options, b: &Options) -> Result<Answer<diff::Report>, Error> {
        Ok(self.lab().diff(&modules(inputs), a, b)?)
    }

    /// Compares the verdicts with those in a compiler's file of YAML remarks.
    pub fn diff_against(
        &self,
        inputs: &[Input],
        options: &Options,
        remarks: &Path,
    ) -> Result<Answer<against::Report>, Error> {
        Ok(self.lab().against(&modules(inputs), options, &*self.profiles.load(remarks, (), Record::read)?)?)
    }

    /// Runs a grid of settings.
    pub fn sweep(
        &self,
        inputs: &[Input],
        options: &Options,
        wanted: &SweepOptions,
    ) -> Result<Answer<sweep::Report>, Error> {
        let compiler = wanted.measure.then(Compiler::find).transpose()?;
        let measure = compiler.as_ref().map(|compiler| |ir: &str| compiler.text_bytes(ir));
        Ok(self.lab().sweep(
            &modules(inputs),
            options,
            &wanted.axes,
            measure.as_ref().map(|measure| measure as &Measure),
        )?)
    }

    /// Lists each decision with all that a policy could see.
    pub fn features(&self, inputs: &[Input], options: &Options) -> Result<Answer<features::Report>, Error> {
        Ok(self.lab().features(&modules(inputs), options)?)
    }

    /// Lists each allocation context with the hint that it ends up with, after any passes that `options` name.
    /// Without a heap profile, the contexts are those in the metadata.
    pub fn contexts(
        &self,
        mut input: Input,
        options: &Options,
        profile: Option<&Path>,
    ) -> Result<Answer<contexts::Report>, Error> {
        let mut remarks = Remarks::new(options.remarks.clone());
        if !options.pipeline.passes.is_empty() {
            input.run(&self.pipeline(options)?, &mut remarks, DecisionLog::counting())?;
        }
        let mut module = input.module;
        let (contexts, profiled) = match profile {
            Some(path) => {
                let matched =
                    HeapProfileFile::load(path, &self.profiles)?.annotate(&mut module, options, &mut remarks)?;
                (matched.contexts, matched.stacks)
            }
            None => (AllocationContext::all_in(&module), ProfiledStacks::default()),
        };
        if contexts.is_empty() && profile.is_none() {
            remarks.warn("the module has no `!memprof` metadata; name a heap profile with --profile");
        }
        let report = contexts::Report::new(&module, &contexts, &profiled, options, &mut remarks)?;
        Ok(Answer { report, warnings: remarks.finish().warnings })
    }

    /// Says whether a sample or heap profile fits the module, after any passes that `options` name.
    pub fn doctor(
        &self,
        input: &Input,
        options: &Options,
        profile: &Path,
        wanted: &DoctorOptions,
    ) -> Result<Answer<doctor::Report>, Error> {
        Ok(self.lab().doctor(input.module(), options, profile, wanted)?)
    }

    /// Gathers all about one run. Source files are read from where the debug information says that they are.
    pub fn report(
        &self,
        input: &Input,
        options: &Options,
        heap_profile: Option<&Path>,
    ) -> Result<Answer<report::Report>, Error> {
        let mut heap = Answer { report: contexts::Report { contexts: Vec::new() }, warnings: Vec::new() };
        if heap_profile.is_some() || !AllocationContext::all_in(input.module()).is_empty() {
            heap = self.contexts(
                input.clone(),
                &Options { pipeline: Default::default(), ..options.clone() },
                heap_profile,
            )?;
        }
        let mut answer = self.lab().report(input.module(), options, heap.report.contexts, &read_source)?;
        answer.warnings.extend(heap.warnings);
        Ok(answer)
    }
}
