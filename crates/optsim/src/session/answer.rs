//! From a command to the text of its answer: which question it asks, and in which format.

use optsim_lab::{Answer, Look, to_json};

use crate::{Command, DiffOptions, Error, Format, Input, Session, Task};

impl Session {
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
                written!(answer, |report| optsim_lab::harmless(report.to_string()))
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

fn warning_if_raw(inputs: &[Input]) -> Option<String> {
    let raw = inputs.iter().map(Input::module).find(|module| optsim_lab::looks_raw(module))?;
    Some(format!(
        "'{}' looks like a front end's raw output, on which calls cost far more than in a real build; \
         run `optsim prepare` on it first",
        raw.identifier
    ))
}
