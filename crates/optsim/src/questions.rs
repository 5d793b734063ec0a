//! The questions about runs, as calls of a [`Session`].

use std::path::Path;

use optsim_ir::Module;
use optsim_lab::compact::{self, RemarkFilter};
use optsim_lab::diff::against::{self, Record};
use optsim_lab::doctor::{self, DoctorOptions};
use optsim_lab::sweep::Measure;
use optsim_lab::why::WhyOptions;
use optsim_lab::{Answer, Lab, Look, contexts, diff, features, report, sweep, to_json, why};
use optsim_memprof::{AllocationContext, ProfiledStacks};
use optsim_pipeline::{DecisionLog, HeapProfileFile, Options};
use optsim_remarks::Remarks;

use crate::source::read_source;
use crate::toolchain::Compiler;
use crate::{Command, DiffOptions, Error, Format, Input, Session, SweepOptions, Task};

fn modules(inputs: &[Input]) -> Vec<&Module> {
    inputs.iter().map(Input::module).collect()
}

fn warning_if_raw(inputs: &[Input]) -> Option<String> {
    let raw = inputs.iter().map(Input::module).find(|module| optsim_lab::looks_raw(module))?;
    Some(format!(
        "'{}' looks like a front end's raw output, on which calls cost far more than in a real build; \
         run `optsim prepare` on it first",
        raw.identifier
    ))
}

/// Where `options` name no passes, these run `require<profile-summary>,cgscc(inline)`, after `sample-profile` if they
/// name a profile. Each works on all its inputs in parallel.
impl Session {
    fn lab(&self) -> Lab<'_> {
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

    /// Reads a command's files and answers its question, as the text that the command line would write.
    pub fn answer(&self, command: &Command, look: Look) -> Result<Answer<String>, Error> {
        let format = command.format()?;
        let mut inputs = command.parse_inputs()?;
        let mut warnings: Vec<String> = inputs.iter_mut().flat_map(Input::take_warnings).collect();
        let mut options = command.options.clone();
        if !matches!(command.task, Task::Contexts | Task::Doctor(_)) {
            options = command.options_with_profile();
            warnings.extend(warning_if_raw(&inputs));
        }
        macro_rules! written {
            ($answer:expr, |$report:ident| $otherwise:expr) => {{
                let Answer { report: $report, warnings: more } = $answer?;
                warnings.extend(more);
                if format == Format::Json { to_json(&$report) } else { $otherwise }
            }};
        }
        let report = match &command.task {
            Task::Why(wanted) => written!(self.why(&inputs, &options, wanted), |report| report.to_text(look)),
            Task::Diff(DiffOptions { a, b: Some(b), against: None }) => {
                let (a, b) = (Command::extend(&options, "--a", a)?, Command::extend(&options, "--b", b)?);
                written!(self.diff(&inputs, &a, &b), |report| match format {
                    Format::Html => report.to_html(),
                    _ => report.to_text(look),
                })
            }
            Task::Diff(DiffOptions { a, b: None, against: Some(remarks) }) => {
                written!(self.diff_against(&inputs, &Command::extend(&options, "--a", a)?, remarks), |report| {
                    match format {
                        Format::Html => report.to_html(),
                        _ => report.to_text(look),
                    }
                })
            }
            Task::Diff(_) => {
                return Err(Error::Usage("optsim diff needs either --b='FLAGS' or --against REMARKS.yaml".into()));
            }
            Task::Sweep(wanted) => written!(self.sweep(&inputs, &options, wanted), |report| match format {
                Format::Csv => report.to_csv(),
                Format::Svg => report.to_svg(),
                Format::Html => report.to_html(),
                Format::Text | Format::Json => report.to_text(look),
            }),
            Task::Features => written!(self.features(&inputs, &options), |report| report.to_csv()),
            Task::Contexts => {
                let answer = self.contexts(inputs.remove(0), &options, command.report.profile.as_deref());
                written!(answer, |report| optsim_lab::harmless(&report.to_string()))
            }
            Task::Doctor(wanted) => {
                let profile = command.report.profile.as_ref().or(command.options.sample.file.as_ref());
                let profile = profile.ok_or_else(|| Error::Usage("optsim doctor needs --profile PROFILE".into()))?;
                let answer = self.doctor(&inputs[0], &options, profile, wanted);
                let fails = wanted.strict && answer.as_ref().is_ok_and(|answer| !answer.report.fits);
                let report = written!(answer, |report| report.to_text(look));
                if fails {
                    return Err(Error::Misfit(Answer { report, warnings }));
                }
                report
            }
            Task::Report(wanted) => {
                let mut heap_profile = wanted.heap_profile.clone();
                if let (Some(profile), None) = (&command.report.profile, &heap_profile)
                    && self.lab().is_heap_profile(profile)?
                {
                    (heap_profile, options) = (Some(profile.clone()), command.options.clone());
                }
                written!(self.report(&inputs[0], &options, heap_profile.as_deref()), |report| report.to_html())
            }
            Task::Remarks(filter) => written!(self.remarks(&inputs, &options, filter), |report| report.to_string()),
            Task::Optimize | Task::Prepare(_) | Task::Completions => unreachable!("it has no format"),
        };
        Ok(Answer { report, warnings })
    }
}
