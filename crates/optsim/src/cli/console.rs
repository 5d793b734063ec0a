//! Writes what passes say as they say it: text to standard error, and YAML to its file.

use std::io::{self, Write};

use optsim_lab::harmless;
use optsim_remarks::{Listener, Remark};

/// How many bytes gather before they are written.
const BATCH: usize = 64 * 1024;

pub(super) struct Console {
    text: Stream,
    yaml: Option<Stream>,
}

impl Console {
    pub(super) fn new(yaml: Option<Box<dyn Write + Send>>) -> Self {
        Self { text: Stream::new(Box::new(io::stderr())), yaml: yaml.map(Stream::new) }
    }
}

impl Listener for Console {
    fn remark(&mut self, remark: &Remark, printed: bool, recorded: bool) {
        if printed {
            self.text.append(|buffer| remark.write_text(buffer));
        }
        if recorded && let Some(yaml) = &mut self.yaml {
            yaml.append(|buffer| remark.write_yaml(buffer));
        }
    }

    fn warning(&mut self, message: &str) {
        self.print(format!("warning: {}\n", harmless(message)).as_bytes());
        self.text.drain();
    }

    fn print(&mut self, text: &[u8]) {
        self.text.append(|buffer| buffer.extend_from_slice(text));
    }

    /// Only the YAML can fail: a failure of standard error has nowhere to be reported.
    fn flush(&mut self) -> io::Result<()> {
        self.text.drain();
        let Some(mut yaml) = self.yaml.take() else { return Ok(()) };
        yaml.drain();
        yaml.writer?.flush()
    }
}

/// A buffer that remarks are formatted straight into. Passes cannot handle a failure to write, so it is kept.
struct Stream {
    buffer: Vec<u8>,
    writer: io::Result<Box<dyn Write + Send>>,
}

impl Stream {
    fn new(writer: Box<dyn Write + Send>) -> Self {
        Self { buffer: Vec::new(), writer: Ok(writer) }
    }

    fn append(&mut self, format: impl FnOnce(&mut Vec<u8>)) {
        format(&mut self.buffer);
        if self.buffer.len() >= BATCH {
            self.drain();
        }
    }

    fn drain(&mut self) {
        if let Ok(writer) = &mut self.writer
            && let Err(error) = writer.write_all(&self.buffer)
        {
            self.writer = Err(error);
        }
        self.buffer.clear();
    }
}
