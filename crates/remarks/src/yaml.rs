//! The form in which opt records a remark: one YAML document each.
//!
//! This is written by hand because no YAML library pads, quotes and wraps as LLVM does, and users diff these files.

use std::io::Write;

use crate::{Kind, Location, Remark};

/// How far from its key's start a value stands, where the key is short enough.
const KEY_WIDTH: usize = 17;

/// A location's next field goes on a new line once the line is longer than this.
const WRAP_COLUMN: usize = 70;

impl Remark {
    /// Appends the YAML document that opt records.
    pub fn write_yaml(&self, out: &mut Vec<u8>) {
        out.extend_from_slice(match self.kind {
            Kind::Passed => b"--- !Passed\n",
            Kind::Missed => b"--- !Missed\n",
            Kind::Analysis => b"--- !Analysis\n",
        });
        push_field(out, "", "Pass", self.pass.as_bytes());
        push_field(out, "", "Name", self.name.as_bytes());
        if let Some(location) = self.location() {
            push_location(out, "", location);
        }
        // A leading \1 only tells the code generator not to mangle the name.
        push_field(out, "", "Function", self.function().strip_prefix(b"\x01").unwrap_or(self.function()));
        if let Some(hotness) = self.hotness {
            push_key(out, "", "Hotness");
            _ = writeln!(out, "{hotness}");
        }
        if self.args().len() > 0 {
            out.extend_from_slice(b"Args:\n");
        }
        for arg in self.args() {
            push_field(out, "  - ", arg.key, arg.value);
            if let Some(location) = arg.location {
                push_location(out, "    ", location);
            }
        }
        out.extend_from_slice(b"...\n");
    }
}

fn push_spaces(out: &mut Vec<u8>, count: usize) {
    out.resize(out.len() + count, b' ');
}

fn push_key(out: &mut Vec<u8>, indent: &str, key: &str) {
    out.extend_from_slice(indent.as_bytes());
    out.extend_from_slice(key.as_bytes());
    out.push(b':');
    push_spaces(out, KEY_WIDTH.saturating_sub(key.len() + 1).max(1));
}

fn push_field(out: &mut Vec<u8>, indent: &str, key: &str, value: &[u8]) {
    push_key(out, indent, key);
    push_scalar(out, value);
    out.push(b'\n');
}

fn push_location(out: &mut Vec<u8>, indent: &str, location: Location<'_>) {
    let mut line_start = out.len();
    push_key(out, indent, "DebugLoc");
    out.extend_from_slice(b"{ ");
    let field_column = out.len() - line_start;
    out.extend_from_slice(b"File: ");
    push_scalar(out, location.file);
    for (key, number) in [("Line: ", location.line), ("Column: ", location.column)] {
        out.extend_from_slice(b", ");
        if out.len() - line_start > WRAP_COLUMN {
            out.push(b'\n');
            line_start = out.len();
            push_spaces(out, field_column);
        }
        out.extend_from_slice(key.as_bytes());
        out.extend_from_slice(itoa::Buffer::new().format(number).as_bytes());
    }
    out.extend_from_slice(b" }\n");
}

/// Appends `text` with the lightest quoting under which it is read back as the same string.
fn push_scalar(out: &mut Vec<u8>, text: &[u8]) {
    // Folds rather than searches, so that they vectorise: most of the bytes are long names that pass both tests.
    let is_plain = text.iter().fold(true, |plain, &byte| plain & is_plain_byte(byte));
    if is_plain && !needs_quotes_as_a_whole(text) {
        out.extend_from_slice(text);
    } else if text.iter().fold(true, |printable, byte| printable & matches!(byte, b'\t' | b' '..=b'~')) {
        push_single_quoted(out, text);
    } else {
        push_double_quoted(out, text);
    }
}

fn is_plain_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() | matches!(byte, b'_' | b'-' | b'^' | b'.' | b',' | b' ' | b'\t')
}

/// Whether text made of plain bytes would be trimmed, or taken for syntax or for a value of another type.
fn needs_quotes_as_a_whole(text: &[u8]) -> bool {
    match text {
        [] | [b' ' | b'\t' | b'-' | b',', ..] | [.., b' ' | b'\t'] => true,
        b"null" | b"Null" | b"NULL" | b"true" | b"True" | b"TRUE" | b"false" | b"False" | b"FALSE" => true,
        b".nan" | b".NaN" | b".NAN" | b".inf" | b".Inf" | b".INF" => true,
        [b'0', b'o', digits @ ..] => !digits.is_empty() && digits.iter().all(|digit| matches!(digit, b'0'..=b'7')),
        [b'0', b'x', digits @ ..] => !digits.is_empty() && digits.iter().all(u8::is_ascii_hexdigit),
        [b'0'..=b'9' | b'.', ..] => str::from_utf8(text).is_ok_and(|number| number.parse::<f64>().is_ok()),
        _ => false,
    }
}

fn push_single_quoted(out: &mut Vec<u8>, text: &[u8]) {
    out.push(b'\'');
    for piece in text.split_inclusive(|&byte| byte == b'\'') {
        out.extend_from_slice(piece);
        if piece.ends_with(b"'") {
            out.push(b'\'');
        }
    }
    out.push(b'\'');
}

fn push_double_quoted(out: &mut Vec<u8>, text: &[u8]) {
    out.push(b'"');
    // YAML cannot hold a byte that is not UTF-8. opt ends the string at the first one, with a replacement character.
    if let Some(chunk) = text.utf8_chunks().next() {
        let mark = (!chunk.invalid().is_empty()).then_some(char::REPLACEMENT_CHARACTER);
        for character in chunk.valid().chars().chain(mark) {
            push_escaped(out, character);
        }
    }
    out.push(b'"');
}

fn push_escaped(out: &mut Vec<u8>, character: char) {
    let letter = match character {
        '\\' => b'\\',
        '"' => b'"',
        '\0' => b'0',
        '\x07' => b'a',
        '\x08' => b'b',
        '\t' => b't',
        '\n' => b'n',
        '\x0B' => b'v',
        '\x0C' => b'f',
        '\r' => b'r',
        '\x1B' => b'e',
        '\u{85}' => b'N',
        '\u{A0}' => b'_',
        '\u{2028}' => b'L',
        '\u{2029}' => b'P',
        '\0'..='\x1F' | '\u{80}'..='\u{9F}' => {
            return write!(out, "\\x{:02X}", u32::from(character)).expect("a vector takes any write");
        }
        _ => return out.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes()),
    };
    out.extend_from_slice(&[b'\\', letter]);
}

#[cfg(test)]
mod tests {
    use super::*;

    fn written(write: impl FnOnce(&mut Vec<u8>)) -> String {
        let mut out = Vec::new();
        write(&mut out);
        String::from_utf8(out).unwrap()
    }

    #[test]
    fn a_name_is_quoted_no_more_than_it_needs() {
        let cases: [(&[u8], &str); 9] = [
            (b"_Z1fv.cold-1", "_Z1fv.cold-1"),
            (b"1f", "1f"),
            (b"", "''"),
            (b"1e5", "'1e5'"),
            (b"-30", "'-30'"),
            (b"true", "'true'"),
            (b"it's: a/b", "'it''s: a/b'"),
            ("café\t\u{85}\u{81}\"".as_bytes(), r#""café\t\N\x81\"""#),
            (b"a\xFFb", "\"a\u{FFFD}\""),
        ];
        for (name, expected) in cases {
            assert_eq!(written(|out| push_scalar(out, name)), expected);
        }
    }

    #[test]
    fn a_long_location_wraps_under_its_first_field() {
        let location = Location { file: b"some/rather/long/path/to/a/file1.c", line: 2, column: 3 };
        assert_eq!(
            written(|out| push_location(out, "    ", location)),
            concat!(
                "    DebugLoc:        { File: 'some/rather/long/path/to/a/file1.c', Line: 2, \n",
                "                       Column: 3 }\n"
            )
        );
    }
}
