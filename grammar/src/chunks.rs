//! Cuts a text into pieces that can be parsed apart, as it is read.

use std::io::{self, Read};

use crate::token::Passage;

/// Small enough to balance the threads, and large enough that each chunk's own tables cost little.
pub(crate) const CHUNK_BYTES: usize = 256 << 10;

/// How much is read at a time while looking for a place to cut.
const STEP_BYTES: usize = 16 << 10;

/// Enough of a line to tell whether it starts an item.
const LONGEST_START: usize = "\ndeclare ".len();

/// A piece of the text.
pub(crate) struct Piece {
    bytes: Vec<u8>,
    start: u32,
}

impl Piece {
    pub(crate) fn passage(&self) -> Passage<'_> {
        Passage { bytes: &self.bytes, start: self.start }
    }
}

/// Gives the lines up to the first comdat or global, then pieces of about [`CHUNK_BYTES`].
pub(crate) struct Cutter<R> {
    reader: R,
    /// What has been read and not given out.
    rest: Piece,
    /// The least length of the next piece.
    least: usize,
}

impl<R: Read> Cutter<R> {
    pub(crate) fn new(reader: R) -> Self {
        Self { reader, rest: Piece { bytes: Vec::new(), start: 0 }, least: 0 }
    }

    /// Reads on to the end of the next piece, and gives its length.
    fn read_piece(&mut self) -> io::Result<usize> {
        let (bytes, mut from) = (&mut self.rest.bytes, std::mem::replace(&mut self.least, CHUNK_BYTES));
        loop {
            if let Some(end) = next_item(bytes, from) {
                return Ok(end);
            }
            from = from.max(bytes.len().saturating_sub(LONGEST_START));
            let wanted = from.saturating_sub(bytes.len()) + STEP_BYTES;
            bytes.reserve(wanted);
            if self.reader.by_ref().take(wanted as u64).read_to_end(bytes)? == 0 {
                return Ok(bytes.len());
            }
        }
    }
}

impl<R: Read> Iterator for Cutter<R> {
    type Item = io::Result<Piece>;

    fn next(&mut self) -> Option<Self::Item> {
        let read = self.read_piece();
        let cut = |len| {
            let rest = Piece { bytes: self.rest.bytes.split_off(len), start: self.rest.start + len as u32 };
            (len > 0).then(|| std::mem::replace(&mut self.rest, rest))
        };
        read.map(cut).transpose()
    }
}

/// The next line that looks like the start of a comdat, a global or a numbered node, as compilers lay them out.
fn next_item(text: &[u8], from: usize) -> Option<usize> {
    let starts_item = |line: &[u8]| {
        matches!(line, [b'@' | b'$', ..] | [b'!', b'0'..=b'9', ..])
            || line.starts_with(b"define ")
            || line.starts_with(b"declare ")
    };
    let mut lines = memchr::memchr_iter(b'\n', text.get(from..)?).map(|newline| from + newline + 1);
    lines.find(|line| starts_item(&text[*line..]))
}
