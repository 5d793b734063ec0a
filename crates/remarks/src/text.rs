//! The form in which opt prints a remark.

use std::fmt;
use std::io::Write;

use crate::{Location, Remark};

const NOWHERE: Location<'static> = Location { file: Location::UNKNOWN_FILE, line: 0, column: 0 };

impl Remark {
    /// Appends the line that opt prints, with its line end.
    pub fn write_text(&self, out: &mut Vec<u8>) {
        let Location { file, line, column } = self.location().unwrap_or(NOWHERE);
        out.extend_from_slice(b"remark: ");
        out.extend_from_slice(file);
        for number in [line, column] {
            out.push(b':');
            out.extend_from_slice(itoa::Buffer::new().format(number).as_bytes());
        }
        out.extend_from_slice(b": ");
        for arg in self.args() {
            out.extend_from_slice(arg.value);
        }
        if let Some(hotness) = self.hotness {
            _ = write!(out, " (hotness: {hotness})");
        }
        out.push(b'\n');
    }
}

/// The line that opt prints, without its line end.
impl fmt::Display for Remark {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut line = Vec::new();
        self.write_text(&mut line);
        line.pop();
        f.write_str(&String::from_utf8_lossy(&line))
    }
}
