//! Sparing the YAML parser the lines that repeat.
//!
//! A real profile spells a few hundred frames out a million times, each as a line `- { ... }`. Of such lines in a row,
//! only the first is left in the text. The others are blanked, which keeps every position true, and each distinct one is
//! read once, by itself.

use std::iter;

use memchr::{memchr, memchr2};
use rustc_hash::FxHashMap;

/// A text without most of its one-line list items, each of which stands for a `T`.
pub(super) struct Abridged<T> {
    pub(super) text: Vec<u8>,
    /// The items that were left out, by the number of the line that they follow.
    left_out: FxHashMap<u64, Vec<T>>,
}

impl<T: Copy> Abridged<T> {
    /// A line stays if `read_item` makes nothing of it.
    pub(super) fn new(whole: &[u8], mut read_item: impl FnMut(&[u8]) -> Option<T>) -> Self {
        let mut known = FxHashMap::default();
        let mut item = |line| *known.entry(line).or_insert_with(|| read_item(line));
        // From the first anchor on, an alias may repeat a list. The parser limits that by the items that it sees.
        let (plain, anchored) = whole.split_at(memchr(b'&', whole).unwrap_or(whole.len()));
        let (mut text, mut left_out) = (Vec::new(), FxHashMap::default());
        let mut lines = (1..).zip(lines(plain)).peekable();
        while let Some((number, first)) = lines.next() {
            text.extend_from_slice(first);
            let Some(indent) = item_indent(first) else { continue };
            let mut items = Vec::new();
            while let Some(&(_, line)) = lines.peek()
                && item_indent(line) == Some(indent)
                && (!items.is_empty() || item(first).is_some())
                && let Some(next) = item(line)
            {
                items.push(next);
                text.push(b'\n');
                lines.next();
            }
            left_out.extend((!items.is_empty()).then_some((number, items)));
        }
        text.extend_from_slice(anchored);
        Self { text, left_out }
    }

    /// The items that were left out after the one on this line, counted from 1.
    pub(super) fn items_after(&self, line: u64) -> &[T] {
        self.left_out.get(&line).map_or(&[], Vec::as_slice)
    }
}

/// The lines with their ends. As in YAML, a lone carriage return ends one too.
fn lines(mut rest: &[u8]) -> impl Iterator<Item = &[u8]> {
    iter::from_fn(move || {
        let end = memchr2(b'\n', b'\r', rest).map(|at| at + if rest[at..].starts_with(b"\r\n") { 2 } else { 1 });
        rest.split_off(..end.unwrap_or(rest.len())).filter(|line| !line.is_empty())
    })
}

/// How far in a line is, if it starts a list item in braces and has a line feed at its end.
fn item_indent(line: &[u8]) -> Option<usize> {
    let indent = line.iter().position(|&byte| byte != b' ')?;
    (line[indent..].starts_with(b"- {") && line.ends_with(b"\n")).then_some(indent)
}
