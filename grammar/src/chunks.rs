//! Cuts a large text into pieces that can be parsed apart.

use std::ops::Range;

/// Small enough to balance the threads, and large enough that each chunk's own tables cost little.
const CHUNK_BYTES: usize = 256 << 10;

/// The lines up to the first global, then pieces of about [`CHUNK_BYTES`]; none for a text too small to gain by it.
pub(crate) fn cut(text: &[u8]) -> Option<Vec<Range<usize>>> {
    if text.len() < CHUNK_BYTES {
        return None;
    }
    let mut start = next_item(text, 0);
    let mut ranges = Vec::from_iter(std::iter::once(0..start));
    while start < text.len() {
        let end = next_item(text, text.len().min(start + CHUNK_BYTES));
        ranges.push(start..end);
        start = end;
    }
    Some(ranges)
}

/// The next line that looks like the start of a global or a numbered node, as compilers lay them out.
fn next_item(text: &[u8], from: usize) -> usize {
    let starts_item = |line: &[u8]| {
        matches!(line, [b'@', ..] | [b'!', b'0'..=b'9', ..])
            || line.starts_with(b"define ")
            || line.starts_with(b"declare ")
    };
    let mut lines = memchr::memchr_iter(b'\n', &text[from..]).map(|newline| from + newline + 1);
    lines.find(|line| starts_item(&text[*line..])).unwrap_or(text.len())
}
