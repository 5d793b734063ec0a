//! Runs that share their profiles.

use optsim_pipeline::{Options, Pipeline, Profiles};
use optsim_remarks::Remarks;

use crate::{Error, Input, Outcome, source};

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
    pub(crate) profiles: Profiles,
}

impl Session {
    /// A session that has loaded nothing yet.
    pub fn new() -> Self {
        Self { profiles: Profiles::new(source::read_file) }
    }

    /// Runs the passes that `options` name. No file is written.
    pub fn run(&self, mut input: Input, options: &Options) -> Result<Outcome, Error> {
        let mut remarks = Remarks::new(options.remarks.clone());
        let decisions = input.run(&self.pipeline(options)?, &mut remarks)?;
        Ok(Outcome { module: input.module, decisions, transcript: remarks.finish(), options: options.remarks.clone() })
    }

    pub(crate) fn pipeline<'a>(&self, options: &'a Options) -> Result<Pipeline<'a>, Error> {
        Ok(Pipeline::build(options, &self.profiles)?)
    }
}

impl Default for Session {
    fn default() -> Self {
        Self::new()
    }
}
