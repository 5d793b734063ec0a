//! Text for a terminal: wrapped to its width, and coloured only if it is one.

use std::fmt::Display;

use anstyle::{AnsiColor, Style};

pub(crate) const STRONG: Style = Style::new().bold();
pub(crate) const FAINT: Style = Style::new().dimmed();
const YES: Style = AnsiColor::Green.on_default().bold();
const NO: Style = AnsiColor::Red.on_default().bold();

/// What text is written for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Look {
    /// The most columns in a line.
    pub width: usize,
    /// Whether to use colour.
    pub color: bool,
}

/// A file or a pipe.
impl Default for Look {
    fn default() -> Self {
        Self { width: 100, color: false }
    }
}

/// `text`, with no character left that a terminal would obey or that would reorder the line.
pub fn harmless(text: impl Into<String>) -> String {
    let text = text.into();
    // A report can be hundreds of megabytes. With no early exit, this loop is vectorised.
    if text.bytes().fold(true, |is_plain, byte| is_plain & matches!(byte, b' '..=b'~' | b'\n')) {
        return text;
    }
    let replace = |character: char| match character {
        '\n' => '\n',
        '\t' => ' ',
        '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}' => char::REPLACEMENT_CHARACTER,
        _ if character.is_control() => char::REPLACEMENT_CHARACTER,
        _ => character,
    };
    text.chars().map(replace).collect()
}

/// A stretch of a line.
pub(crate) struct Span(Style, String);

pub(crate) fn styled(style: Style, text: impl Display) -> Span {
    Span(style, harmless(text.to_string()).replace('\n', " "))
}

pub(crate) fn plain(text: impl Display) -> Span {
    styled(Style::new(), text)
}

/// Green for what was inlined, and red for what was not.
pub(crate) fn verdict(inlined: bool, text: impl Display) -> Span {
    styled(if inlined { YES } else { NO }, text)
}

pub(crate) struct Page {
    look: Look,
    text: String,
}

impl Page {
    pub(crate) fn new(look: Look) -> Self {
        Self { look, text: String::new() }
    }

    /// Adds a line. What does not fit goes on below, further in.
    pub(crate) fn line(&mut self, indent: usize, spans: impl IntoIterator<Item = Span>) {
        let paint = |Span(style, text)| if self.look.color { format!("{style}{text}{style:#}") } else { text };
        let line: String = spans.into_iter().map(paint).collect();
        let (first, later) = (" ".repeat(indent), " ".repeat(indent + 4));
        let layout = textwrap::Options::new(self.look.width.max(40)).initial_indent(&first).subsequent_indent(&later);
        self.text += textwrap::fill(&line, layout.word_splitter(textwrap::WordSplitter::NoHyphenation)).trim_end();
        self.text.push('\n');
    }

    /// Adds an empty line, except at the top.
    pub(crate) fn gap(&mut self) {
        if !self.text.is_empty() {
            self.text.push('\n');
        }
    }

    /// Adds columns that are aligned to the right. The first row is the heading.
    pub(crate) fn table(&mut self, rows: &[Vec<String>]) {
        let width_of = |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
        let widths: Vec<usize> = (0..rows.first().map_or(0, Vec::len)).map(width_of).collect();
        for (index, row) in rows.iter().enumerate() {
            let cells: Vec<_> = row.iter().zip(&widths).map(|(cell, width)| format!("{cell:>width$}")).collect();
            self.line(0, [styled(if index == 0 { STRONG } else { Style::new() }, cells.join("  "))]);
        }
    }

    pub(crate) fn finish(self) -> String {
        self.text
    }
}
