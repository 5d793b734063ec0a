//! A fault in a file, shown with the line that has it.

use std::fmt;

use bstr::ByteSlice;
use optsim_ir::Fault;
use optsim_lab::harmless;
use optsim_profile::{Position, ProfileError, without_byte_order_mark};

/// How many bytes of a line are shown on each side of the fault. A line of IR can run to megabytes.
const CONTEXT: usize = 80;

/// A fault in the IR or in a profile. It displays as a compiler's error does, so editors can jump to it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    file: String,
    message: String,
    excerpt: Option<Excerpt>,
}

/// The faulty line, cut at the fault.
#[derive(Clone, Debug, PartialEq, Eq)]
struct Excerpt {
    line: usize,
    column: usize,
    before: String,
    after: String,
}

impl Diagnostic {
    /// The name of the file.
    pub fn file(&self) -> &str {
        &self.file
    }

    /// The line and the column in bytes, both counted from 1, unless the fault is in no one place.
    pub fn position(&self) -> Option<(usize, usize)> {
        self.excerpt.as_ref().map(|excerpt| (excerpt.line, excerpt.column))
    }

    /// What is wrong.
    pub fn message(&self) -> &str {
        &self.message
    }

    pub(crate) fn of_file(file: &str, message: String) -> Self {
        Self { file: file.to_owned(), message, excerpt: None }
    }

    pub(crate) fn of_ir(file: &str, text: &[u8], fault: Fault) -> Self {
        let excerpt = fault.offset.map(|offset| {
            let before = without_byte_order_mark(&text[..text.len().min(offset as usize)]);
            let line_start = before.rfind_byte(b'\n').map_or(0, |end| end + 1);
            Excerpt::new(text, before.find_iter("\n").count() + 1, before.len() - line_start + 1)
        });
        Self { excerpt, ..Self::of_file(file, fault.message) }
    }

    pub(crate) fn of_profile(file: &str, bytes: &[u8], error: ProfileError) -> Self {
        match error.position {
            Position::Text { line, column } => {
                Self { excerpt: Some(Excerpt::new(bytes, line, column)), ..Self::of_file(file, error.message) }
            }
            Position::File | Position::Offset(_) => Self::of_file(file, error.to_string()),
        }
    }

    /// The place and the message, without the line.
    pub(crate) fn summary(&self) -> String {
        format!("{}: {}", self.place(), self.message)
    }

    fn place(&self) -> String {
        self.position().map_or(self.file.clone(), |(line, column)| format!("{}:{line}:{column}", self.file))
    }
}

impl Excerpt {
    fn new(text: &[u8], line: usize, column: usize) -> Self {
        let whole = without_byte_order_mark(text).lines().nth(line.saturating_sub(1)).unwrap_or_default();
        let (before, after) = whole.split_at(column.saturating_sub(1).min(whole.len()));
        let show = |bytes: &[u8]| harmless(bytes.to_str_lossy());
        let dots = |side: &[u8]| if side.len() > CONTEXT { "..." } else { "" };
        Self {
            line,
            column,
            before: dots(before).to_owned() + &show(&before[before.len().saturating_sub(CONTEXT)..]),
            after: show(&after[..after.len().min(CONTEXT)]) + dots(after),
        }
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: error: {}", harmless(self.place()), harmless(&self.message))?;
        self.excerpt.iter().try_for_each(|Excerpt { before, after, .. }| {
            write!(f, "\n{before}{after}\n{:indent$}^", "", indent = before.chars().count())
        })
    }
}

impl std::error::Error for Diagnostic {}

#[cfg(test)]
mod tests {
    use super::*;

    fn shown(text: &str, fault: &str) -> String {
        Diagnostic::of_ir("a.ll", text.as_bytes(), Fault::at(text.find(fault).unwrap() as u32, "bad")).to_string()
    }

    #[test]
    fn the_way_a_file_was_saved_does_not_move_the_caret() {
        assert_eq!(shown("\u{FEFF}a b\r\n", "b"), "a.ll:1:3: error: bad\na b\n  ^");
        assert_eq!(shown("a\r\n\té b\r\n", "b"), "a.ll:2:5: error: bad\n é b\n   ^");
    }

    #[test]
    fn a_long_line_is_cut_around_the_fault() {
        let text = format!("{}!{}", "a".repeat(5000), "b".repeat(5000));
        let (before, after, indent) = ("a".repeat(80), "b".repeat(79), " ".repeat(83));
        assert_eq!(shown(&text, "!"), format!("a.ll:1:5001: error: bad\n...{before}!{after}...\n{indent}^"));
    }

    #[test]
    fn control_characters_do_not_reach_the_terminal() {
        assert_eq!(shown("\x1B[2J\u{202E}x", "x"), "a.ll:1:8: error: bad\n\u{FFFD}[2J\u{FFFD}x\n     ^");
    }
}
