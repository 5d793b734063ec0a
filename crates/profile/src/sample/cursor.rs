//! Reading the numbers and strings of a binary profile, with errors that give their offset.

use crate::{Position, ProfileError};

/// The unread part of a file or of a section.
#[derive(Clone, Copy)]
pub(super) struct Cursor<'a> {
    bytes: &'a [u8],
    at: usize,
    /// Where the section starts in the file, if `bytes` is its expansion and so has no offsets of its own there.
    compressed_at: Option<usize>,
}

impl<'a> Cursor<'a> {
    pub(super) fn of_file(bytes: &'a [u8]) -> Self {
        Self { bytes, at: 0, compressed_at: None }
    }

    pub(super) fn of_expansion(bytes: &'a [u8], compressed_at: usize) -> Self {
        Self { bytes, at: 0, compressed_at: Some(compressed_at) }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.rest().is_empty()
    }

    pub(super) fn rest(&self) -> &'a [u8] {
        &self.bytes[self.at..]
    }

    /// The offset in the file: of the next byte, or of the compressed section that it came from.
    pub(super) fn offset(&self) -> usize {
        self.compressed_at.unwrap_or(self.at)
    }

    pub(super) fn position(&self) -> Position {
        Position::Offset(self.offset())
    }

    /// The error for damage at the next byte.
    pub(super) fn damaged(&self, problem: impl std::fmt::Display) -> ProfileError {
        let within = self.compressed_at.map(|_| format!(" (byte {} of this section, decompressed)", self.at));
        ProfileError::at_offset(self.offset(), format!("damaged profile: {problem}{}", within.unwrap_or_default()))
    }

    /// Splits off the next `length` bytes, which hold `what`.
    pub(super) fn take(&mut self, length: u64, what: &str) -> Result<Self, ProfileError> {
        let length = usize::try_from(length).ok().filter(|&length| length <= self.rest().len());
        let end = self.at + length.ok_or_else(|| self.cut_short(what))?;
        let taken = Self { bytes: &self.bytes[..end], ..*self };
        self.at = end;
        Ok(taken)
    }

    /// Reads eight bytes, little-endian.
    pub(super) fn word(&mut self, what: &str) -> Result<u64, ProfileError> {
        let bytes = self.rest().first_chunk().ok_or_else(|| self.cut_short(what))?;
        self.at += bytes.len();
        Ok(u64::from_le_bytes(*bytes))
    }

    /// Reads an unsigned LEB128 number.
    pub(super) fn number<T: TryFrom<u128>>(&mut self, what: &str) -> Result<T, ProfileError> {
        const MAX_LENGTH: usize = 10;
        let rest = self.rest();
        let length = 1 + rest.iter().position(|byte| byte & 0x80 == 0).ok_or_else(|| self.cut_short(what))?;
        let value = rest[..length].iter().rfold(0u128, |value, byte| value << 7 | u128::from(byte & 0x7F));
        let value = T::try_from(value).ok().filter(|_| length <= MAX_LENGTH);
        let value = value.ok_or_else(|| self.damaged(format_args!("{what} is too large")))?;
        self.at += length;
        Ok(value)
    }

    /// Reads a string that ends in a zero byte.
    pub(super) fn string(&mut self, what: &str) -> Result<&'a [u8], ProfileError> {
        let rest = self.rest();
        let length = memchr::memchr(0, rest).ok_or_else(|| self.cut_short(what))?;
        self.at += length + 1;
        Ok(&rest[..length])
    }

    fn cut_short(&self, what: &str) -> ProfileError {
        self.damaged(format_args!("the data ends before the end of {what}"))
    }
}
