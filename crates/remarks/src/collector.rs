//! The collector that passes talk to.

use std::cell::RefCell;
use std::io;
use std::path::PathBuf;

use crate::{HotnessThreshold, Kind, Remark, RemarkOptions};

/// Takes what passes say as they say it, so that a long run need not hold it.
pub trait Listener {
    /// Takes a remark that the flags ask for: to be printed, to be recorded as YAML, or both.
    fn remark(&mut self, remark: &Remark, printed: bool, recorded: bool);

    /// Takes a warning, without the `warning: ` before it.
    fn warning(&mut self, message: &str);

    /// Takes the output of a pass that prints.
    fn print(&mut self, text: &[u8]);

    /// Writes out what is pending, and reports the first failure to write since the start.
    fn flush(&mut self) -> io::Result<()>;
}

/// All that passes said in a run that had no [`Listener`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Transcript {
    /// The remarks that the flags ask for, in order.
    pub remarks: Vec<Remark>,
    /// The warnings, in order.
    pub warnings: Vec<String>,
    /// The output of passes that print.
    pub printed: Vec<u8>,
    /// The files that flags asked passes for. These are kept even where there is a listener.
    pub exports: Vec<Export>,
}

/// A file that a pass has made, for the driver to write.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Export {
    /// Where it goes.
    pub path: PathBuf,
    /// What it holds.
    pub text: String,
}

/// Where a pass sends its remarks, warnings and printed output.
pub struct Remarks {
    options: RemarkOptions,
    /// The least hotness that is kept, which under `auto` is unknown until there is a profile summary.
    min_hotness: Option<u64>,
    /// The patterns' verdicts on each pass seen so far: there are few passes, and very many questions.
    audiences: RefCell<Vec<Audience>>,
    listener: Option<Box<dyn Listener + Send>>,
    /// Takes remarks in the transcript's place, and nothing else.
    reader: Option<Box<Reader>>,
    transcript: Transcript,
}

type Reader = dyn FnMut(&Remark) + Send;

/// Who wants the remarks of one kind from one pass.
#[derive(Clone, Copy)]
struct Audience {
    kind: Kind,
    pass: &'static str,
    printed: bool,
    recorded: bool,
}

impl Remarks {
    /// A collector that keeps what `options` ask for until [`finish`](Self::finish).
    pub fn new(options: RemarkOptions) -> Self {
        let min_hotness = match options.hotness_threshold {
            HotnessThreshold::Count(count) => Some(count),
            HotnessThreshold::Auto => None,
        };
        Self {
            options,
            min_hotness,
            audiences: RefCell::default(),
            listener: None,
            reader: None,
            transcript: Transcript::default(),
        }
    }

    /// A collector that hands what `options` ask for straight to `listener`.
    pub fn streaming(options: RemarkOptions, listener: Box<dyn Listener + Send>) -> Self {
        Self { listener: Some(listener), ..Self::new(options) }
    }

    /// A collector that hands the remarks that `options` ask for straight to `reader`, and keeps all else.
    pub fn read_by(options: RemarkOptions, reader: impl FnMut(&Remark) + Send + 'static) -> Self {
        Self { reader: Some(Box::new(reader)), ..Self::new(options) }
    }

    /// Whether anybody wants remarks of this kind from this pass. Ask before building one.
    pub fn enabled(&self, kind: Kind, pass: &'static str) -> bool {
        let audience = self.audience(kind, pass);
        audience.printed || audience.recorded
    }

    /// Whether the `-pass-remarks` flag of this kind matches `pass`, whatever goes to the YAML file.
    pub fn printed(&self, kind: Kind, pass: &'static str) -> bool {
        self.audience(kind, pass).printed
    }

    /// Whether remarks should be given a hotness. A threshold implies that they should.
    pub fn wants_hotness(&self) -> bool {
        self.options.with_hotness || self.options.hotness_threshold != HotnessThreshold::Count(0)
    }

    /// Settles an `auto` threshold, once a profile summary is loaded. Until then it lets no remark through.
    pub fn set_hot_count(&mut self, count: u64) {
        self.min_hotness.get_or_insert(count);
    }

    /// Reports `remark`, if the flags ask for it and it is hot enough.
    pub fn emit(&mut self, mut remark: Remark) {
        remark.hotness = remark.hotness.filter(|_| self.wants_hotness());
        let Audience { printed, recorded, .. } = self.audience(remark.kind, remark.pass);
        let printed = printed && remark.is_worth_printing();
        if !(printed || recorded) || remark.hotness.unwrap_or(0) < self.min_hotness.unwrap_or(u64::MAX) {
            return;
        }
        match (&mut self.listener, &mut self.reader) {
            (Some(listener), _) => listener.remark(&remark, printed, recorded),
            (None, Some(reader)) => reader(&remark),
            (None, None) => {
                remark.shrink_to_fit();
                self.transcript.remarks.push(remark);
            }
        }
    }

    /// Warns the user. A good message says what had no effect and what to change; `warning: ` is put before it.
    pub fn warn(&mut self, message: impl Into<String>) {
        match &mut self.listener {
            Some(listener) => listener.warning(&message.into()),
            None => self.transcript.warnings.push(message.into()),
        }
    }

    /// Shows text, with its own line ends, where opt would write it to standard error.
    pub fn print(&mut self, text: impl AsRef<[u8]>) {
        match &mut self.listener {
            Some(listener) => listener.print(text.as_ref()),
            None => self.transcript.printed.extend_from_slice(text.as_ref()),
        }
    }

    /// Whether an `auto` threshold is still waiting for a profile summary.
    pub fn awaits_hot_count(&self) -> bool {
        self.min_hotness.is_none()
    }

    /// Hands over a file to be written once the run has succeeded.
    pub fn export(&mut self, file: Export) {
        self.transcript.exports.push(file);
    }

    /// Has the listener, if there is one, [flush](Listener::flush).
    pub fn flush(&mut self) -> io::Result<()> {
        self.listener.as_mut().map_or(Ok(()), |listener| listener.flush())
    }

    /// What was kept.
    pub fn finish(self) -> Transcript {
        self.transcript
    }

    fn audience(&self, kind: Kind, pass: &'static str) -> Audience {
        let mut known = self.audiences.borrow_mut();
        known.iter().copied().find(|audience| audience.kind == kind && audience.pass == pass).unwrap_or_else(|| {
            let (printed, recorded) = (self.options.prints_from(kind, pass), self.options.records_from(pass));
            *known.push_mut(Audience { kind, pass, printed, recorded })
        })
    }
}
