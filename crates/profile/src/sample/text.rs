//! The text format. Each space of indentation is one level of inlining:
//!
//! ```text
//! main:1200:3          NAME:TOTAL:HEAD
//!  1: 40               OFFSET: COUNT
//!  2.1: 90 f:60 g:30   OFFSET.DISCRIMINATOR: COUNT, and the targets of a call
//!  3: h:1070           OFFSET: CALLEE:TOTAL, which was inlined
//!   1: 1070            a line of `h`
//! ```
//!
//! A context-sensitive profile has a header for each calling context, such as `[main:3 @ h]:1070:0`, and nests nothing.

use std::str::FromStr;

use bstr::ByteSlice;

use super::{Advice, CallTarget, Frame, Line, MAX_INLINE_DEPTH, Place, SampleProfile, SamplesId, too_deep};
use crate::{Position, ProfileError, ProfileSummary, without_byte_order_mark};

pub(super) fn read(profile: &mut SampleProfile, bytes: &[u8]) -> Result<(), ProfileError> {
    let mut reader = Reader { profile, open: Vec::new(), line: b"", line_number: 0 };
    for line in without_byte_order_mark(bytes).lines() {
        reader.line = line.trim_ascii_end();
        reader.line_number += 1;
        reader.read_line()?;
    }
    profile.summary =
        if profile.is_context_sensitive() { profile.summary_without_contexts() } else { summary(profile) };
    Ok(())
}

fn summary(profile: &SampleProfile) -> ProfileSummary {
    let mut pending: Vec<_> = profile.roots().collect();
    let entry_counts: Vec<u64> = pending.iter().map(|&root| profile[root].head).collect();
    let mut line_counts = Vec::new();
    while let Some(id) = pending.pop() {
        line_counts.extend(profile[id].lines.iter().map(|line| line.count));
        let inlinees = profile[id].inlinees.iter().map(|inlinee| inlinee.samples);
        pending.extend(inlinees.filter(|&inlinee| !profile[inlinee].advice.is_duplicated));
    }
    ProfileSummary::of_samples(line_counts, &entry_counts)
}

struct Reader<'a> {
    profile: &'a mut SampleProfile,
    /// The function being read, and the chain of its inlinees that the last line was in.
    open: Vec<SamplesId>,
    line: &'a [u8],
    line_number: usize,
}

impl Reader<'_> {
    fn read_line(&mut self) -> Result<(), ProfileError> {
        let content = self.line.trim_ascii_start();
        let indentation = &self.line[..self.line.len() - content.len()];
        if content.is_empty() || content[0] == b'#' {
            return Ok(());
        }
        if let Some(tab) = indentation.find_byte(b'\t') {
            let message = "a tab makes the nesting ambiguous; indent with one space for each level of inlining";
            return Err(self.error(&indentation[tab..], message));
        }
        if indentation.is_empty() {
            return self.read_header(content);
        }
        self.open.truncate(indentation.len());
        match self.open.last() {
            None => Err(self.error(content, "expected `NAME:TOTAL:HEAD`, not indented, before any samples")),
            Some(&function) if content[0] == b'!' => self.read_metadata(function, content),
            Some(&function) => self.read_record(function, content),
        }
    }

    fn read_header(&mut self, header: &[u8]) -> Result<(), ProfileError> {
        // A name that is not mangled can have colons of its own, so fields are split off from the right.
        let mut fields = header.rsplitn(3, |&byte| byte == b':');
        let (Some(head), Some(total), Some(name @ [first, ..])) = (fields.next(), fields.next(), fields.next()) else {
            let message = "expected `NAME:TOTAL:HEAD`; a function's samples follow it, indented by one space";
            return Err(self.error(header, message));
        };
        if !self.open.is_empty() && (*first == b'[') != self.profile.is_context_sensitive() {
            return Err(self.error(header, "either every header of a profile is a context in brackets, or none is"));
        }
        let (total, head) = (self.number(total, "a total count")?, self.number(head, "an entry count")?);
        let function = if *first == b'[' {
            self.read_context(name)?
        } else {
            let name = self.profile.names.add(name);
            self.profile.root_or_new(name)
        };
        self.profile.add_counts(function, total, head);
        self.open = vec![function];
        Ok(())
    }

    fn read_context(&mut self, text: &[u8]) -> Result<SamplesId, ProfileError> {
        let inner =
            text[1..].strip_suffix(b"]").ok_or_else(|| self.error(text, "expected `[CALLER:OFFSET @ NAME]`"))?;
        let mut frames = Vec::new();
        for frame in inner.split_str(" @ ") {
            let (name, call) = split_at_first(frame, b':').unwrap_or((frame, b"0"));
            // Tools write an offset above the function as a negative number, which no place of a module equals.
            let call = if call.starts_with(b"-") {
                Place { line_offset: u32::MAX, discriminator: 0 }
            } else {
                self.place(call)?
            };
            frames.push(Frame { function: self.profile.names.add(name), call });
        }
        if frames.len() > MAX_INLINE_DEPTH {
            return Err(too_deep(self.position(text)));
        }
        Ok(self.profile.add_context(&frames))
    }

    fn read_metadata(&mut self, function: SamplesId, metadata: &[u8]) -> Result<(), ProfileError> {
        match metadata.split_once_str(":") {
            Some((b"!CFGChecksum", checksum)) => match self.number::<u64>(checksum, "a checksum")? {
                0 => Ok(()),
                checksum => {
                    self.profile.samples[function].checksum = checksum;
                    self.profile.probe_based |= self.open.len() == 1;
                    Ok(())
                }
            },
            Some((b"!Attributes", bits)) => {
                let advice = Advice::from_attributes(self.number(bits, "attributes")?);
                self.profile.samples[function].advice = advice;
                self.profile.pre_inlined |= advice.should_inline;
                Ok(())
            }
            None if metadata == b"!Flat" => Ok(()),
            _ => Err(self.error(metadata, "expected `!CFGChecksum: NUMBER`, `!Attributes: NUMBER` or `!Flat`")),
        }
    }

    fn read_record(&mut self, function: SamplesId, record: &[u8]) -> Result<(), ProfileError> {
        let Some((place, rest)) = split_at_first(record, b':') else {
            return Err(self.error(record, "expected `OFFSET: COUNT` or `OFFSET: CALLEE:TOTAL`"));
        };
        let place = self.place(place)?;
        let rest = rest.trim_ascii_start();
        if rest.first().is_none_or(u8::is_ascii_digit) {
            let (count, targets) = split_word(rest);
            self.profile.add_line(function, Line { place, count: self.number(count, "a count")? });
            self.read_targets(function, place, targets)
        } else if rest.starts_with(b"vtables ") {
            // The types seen at a virtual call are of no use to the loader.
            Ok(())
        } else {
            self.read_inlinee(function, place, rest)
        }
    }

    /// Reads `NAME:COUNT` pairs. A name can have colons and spaces, so it ends only where a count follows a colon.
    fn read_targets(&mut self, function: SamplesId, place: Place, mut pairs: &[u8]) -> Result<(), ProfileError> {
        while !pairs.is_empty() {
            let pair = memchr::memchr_iter(b':', pairs).filter(|&colon| colon > 0).find_map(|colon| {
                let (count, rest) = split_word(&pairs[colon + 1..]);
                Some((&pairs[..colon], parse(count)?, rest))
            });
            let (name, count, rest) = pair.ok_or_else(|| self.error(pairs, "expected a call target, `NAME:COUNT`"))?;
            let callee = self.profile.names.add(name);
            self.profile.add_target(function, CallTarget { place, callee, count });
            pairs = rest;
        }
        Ok(())
    }

    fn read_inlinee(&mut self, caller: SamplesId, place: Place, text: &[u8]) -> Result<(), ProfileError> {
        let Some(colon) = text.rfind_byte(b':') else {
            return Err(self.error(text, "expected a count, or an inlined callee as `NAME:TOTAL`"));
        };
        if self.profile.is_context_sensitive() {
            return Err(self.error(text, "a context has no inlined callees; give this one a header of its own"));
        }
        if self.open.len() > MAX_INLINE_DEPTH {
            return Err(too_deep(self.position(text)));
        }
        let total = self.number(&text[colon + 1..], "a total count")?;
        let callee = self.profile.names.add(&text[..colon]);
        let inlinee = self.profile.inlinee_or_new(caller, place, callee);
        self.profile.add_counts(inlinee, total, 0);
        self.open.push(inlinee);
        Ok(())
    }

    fn place(&self, text: &[u8]) -> Result<Place, ProfileError> {
        let (offset, discriminator) = split_at_first(text, b'.').unwrap_or((text, b"0"));
        let line_offset: u32 = self.number(offset, "a line offset")?;
        // opt checks the range only where there is no discriminator.
        if line_offset > Place::MAX_LINE_OFFSET && offset.len() == text.len() {
            return Err(self.error(offset, format!("a line offset is at most {}", Place::MAX_LINE_OFFSET)));
        }
        Ok(self.profile.place(line_offset, self.number(discriminator, "a discriminator")?))
    }

    fn number<T: FromStr>(&self, text: &[u8], what: &str) -> Result<T, ProfileError> {
        let text = text.trim_ascii();
        parse(text).ok_or_else(|| {
            let shown = text[..text.len().min(40)].escape_ascii();
            match text {
                [] => self.error(text, format!("expected {what}")),
                _ if text.iter().all(u8::is_ascii_digit) => {
                    self.error(text, format!("{shown} is too large for {what}"))
                }
                _ => self.error(text, format!("expected {what}, found `{shown}`")),
            }
        })
    }

    /// Where `part`, a slice of the current line, begins.
    fn position(&self, part: &[u8]) -> Position {
        let column = part.first().and_then(|first| self.line.element_offset(first)).unwrap_or(self.line.len());
        Position::Text { line: self.line_number, column: column + 1 }
    }

    fn error(&self, part: &[u8], message: impl Into<String>) -> ProfileError {
        ProfileError { position: self.position(part), message: message.into() }
    }
}

fn parse<T: FromStr>(digits: &[u8]) -> Option<T> {
    str::from_utf8(digits).ok()?.parse().ok()
}

fn split_at_first(text: &[u8], separator: u8) -> Option<(&[u8], &[u8])> {
    text.iter().position(|&byte| byte == separator).map(|at| (&text[..at], &text[at + 1..]))
}

/// The first word, and what follows the blanks after it.
fn split_word(text: &[u8]) -> (&[u8], &[u8]) {
    let (word, rest) = text.split_at(text.iter().position(u8::is_ascii_whitespace).unwrap_or(text.len()));
    (word, rest.trim_ascii_start())
}
