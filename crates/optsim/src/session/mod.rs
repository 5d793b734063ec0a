//! Runs that share their profiles.

mod answer;
mod outcome;
mod questions;

use std::sync::Arc;

use optsim_inline::Heuristic;
use optsim_lab::Progress;
use optsim_pipeline::{DecisionLog, Options, Pipeline, Profiles};
use optsim_remarks::{Remark, Remarks};

use crate::input::files::read_file;
use crate::{Error, Input};
pub use outcome::Outcome;

/// Runs pipelines, and loads each profile once for all of them. Threads may share it.
///
/// ```
/// use optsim::{Command, Session, Source};
///
/// let ir = "declare void @f()
///           define void @twice() { call void @f()  call void @f()  ret void }
///           define void @top() { call void @twice()  ret void }";
/// let input = Source::new("a.ll", ir).parse()?;
/// let session = Session::new();
/// for (flag, inlined) in [("-inline-threshold=1000", 1), ("-inline-threshold=0", 0)] {
///     let command = Command::parse(["-passes=inline", "-pass-remarks=inline", flag])?;
///     assert_eq!(session.run(input.clone(), &command.options)?.remarks().len(), inlined);
/// }
/// # Ok::<(), optsim::Error>(())
/// ```
pub struct Session {
    profiles: Profiles,
    heuristic: Option<Arc<dyn Heuristic>>,
    progress: Option<Box<Progress>>,
}

impl Session {
    /// A session that has loaded nothing yet.
    pub fn new() -> Self {
        Self { profiles: Profiles::new(read_file), heuristic: None, progress: None }
    }

    /// Has the inliners follow `heuristic`, in every run whose options name no `-inline-policy`.
    ///
    /// ```
    /// use optsim::{Candidate, Command, Session, Source};
    ///
    /// let ir = "define i32 @id(i32 %x) { ret i32 %x }
    ///           define i32 @top(i32 %x) { %a = call i32 @id(i32 %x)  %b = call i32 @id(i32 7)  ret i32 %a }";
    /// let session = Session::new().with_heuristic(|site: &Candidate| site.breakdown().constant_arguments > 0);
    /// let command = Command::parse(["-passes=inline", "-pass-remarks=inline"])?;
    /// assert_eq!(session.run(Source::new("a.ll", ir).parse()?, &command.options)?.remarks().len(), 1);
    /// # Ok::<(), optsim::Error>(())
    /// ```
    #[must_use]
    pub fn with_heuristic(self, heuristic: impl Heuristic + 'static) -> Self {
        Self { heuristic: Some(Arc::new(heuristic)), ..self }
    }

    /// Has each question tell `progress` how many of its runs are done, and how many there are.
    #[must_use]
    pub fn with_progress(self, progress: impl Fn(usize, usize) + Send + Sync + 'static) -> Self {
        Self { progress: Some(Box::new(progress)), ..self }
    }

    /// Runs the passes that `options` name. No file is written.
    pub fn run(&self, input: Input, options: &Options) -> Result<Outcome, Error> {
        self.run_into(Remarks::new(options.remarks.clone()), input, options)
    }

    /// The same, but each remark goes to `reader` as it is made, and not into the outcome. All the remarks on a large
    /// module can take as much memory as the module.
    ///
    /// ```
    /// use optsim::{Command, Session, Source};
    ///
    /// let ir = "define i32 @one() { ret i32 1 }  define i32 @f() { %r = call i32 @one()  ret i32 %r }";
    /// let command = Command::parse(["-passes=inline", "-pass-remarks=inline"])?;
    /// let (sender, names) = std::sync::mpsc::channel();
    /// let input = Source::new("a.ll", ir).parse()?;
    /// let outcome = Session::new().stream(input, &command.options, move |remark| _ = sender.send(remark.name))?;
    /// assert!(names.iter().eq(["Inlined"]) && outcome.remarks().is_empty());
    /// # Ok::<(), optsim::Error>(())
    /// ```
    pub fn stream(
        &self,
        input: Input,
        options: &Options,
        reader: impl FnMut(&Remark) + Send + 'static,
    ) -> Result<Outcome, Error> {
        self.run_into(Remarks::read_by(options.remarks.clone(), reader), input, options)
    }

    fn run_into(&self, mut remarks: Remarks, mut input: Input, options: &Options) -> Result<Outcome, Error> {
        let decisions = input.run(&self.pipeline(options)?, &mut remarks, DecisionLog::default())?;
        Ok(Outcome { module: input.module, decisions, transcript: remarks.finish(), options: options.remarks.clone() })
    }

    pub(crate) fn pipeline<'a>(&self, options: &'a Options) -> Result<Pipeline<'a>, Error> {
        Ok(Pipeline::build(options, &self.profiles, self.heuristic.as_ref())?)
    }
}

impl Default for Session {
    fn default() -> Self {
        Self::new()
    }
}
