//! The `binary` format: a summary, a table of names, and then the functions, all in LEB128 numbers.
//!
//! The `extbinary` format has the same three parts, as `sections`.

use super::cursor::Cursor;
use super::{Advice, CallTarget, Frame, Line, MAX_INLINE_DEPTH, Name, Place, ReadOptions, SampleProfile, SamplesId};
use super::{sections, too_deep};
use crate::{Cutoff, Guid, ProfileError};

const VERSION: u64 = 103;
/// Formats are named by the low byte of the magic number.
const BINARY: u8 = 0xFF;
const EXTBINARY: u8 = 4;

pub(super) fn read(profile: &mut SampleProfile, bytes: &[u8], options: &ReadOptions<'_>) -> Result<(), ProfileError> {
    let mut input = Cursor::of_file(bytes);
    let format = input.number::<u64>("the magic number")? as u8;
    let version_offset = input.offset();
    let version: u64 = input.number("the version")?;
    if version != VERSION {
        let message = format!("this profile has format version {version}, and only {VERSION} is known");
        return Err(ProfileError::at_offset(version_offset, message));
    }
    let mut decoder = Decoder { profile, name_table: Vec::new(), context_table: Vec::new(), has_vtables: false };
    match format {
        BINARY => {
            decoder.read_summary(&mut input)?;
            decoder.read_name_table(&mut input, NameEncoding::Text)?;
            decoder.read_all_functions(&mut input)
        }
        EXTBINARY => sections::read(decoder, bytes, input, options),
        _ => Err(ProfileError::at_offset(
            0,
            "this is neither the `binary` nor the `extbinary` format; convert it with the `llvm-profdata` that \
             wrote it: `llvm-profdata merge --sample --extbinary FILE -o FILE.afdo`",
        )),
    }
}

/// How a name table stores its names.
#[derive(Clone, Copy)]
pub(super) enum NameEncoding {
    Text,
    VariableLengthGuid,
    FixedLengthGuid,
}

/// Reads the parts that both binary formats have.
pub(super) struct Decoder<'a> {
    pub(super) profile: &'a mut SampleProfile,
    /// Records refer to names by their index here.
    name_table: Vec<Name>,
    /// In a context-sensitive profile, functions are known by their index here.
    context_table: Vec<Vec<Frame>>,
    /// Whether each function ends with the types seen at its virtual calls.
    pub(super) has_vtables: bool,
}

impl Decoder<'_> {
    pub(super) fn read_summary(&mut self, input: &mut Cursor<'_>) -> Result<(), ProfileError> {
        let summary = &mut self.profile.summary;
        summary.total_count = input.number("the total count")?;
        summary.max_count = input.number("the largest count")?;
        summary.max_function_count = input.number("the largest entry count")?;
        summary.num_counts = input.number("the number of counts")?;
        summary.num_functions = input.number("the number of functions")?;
        summary.cutoffs.clear();
        for _ in 0..input.number::<u64>("the number of cutoffs")? {
            summary.cutoffs.push(Cutoff {
                share: input.number("a cutoff")?,
                min_count: input.number("a cutoff's count")?,
                num_counts: input.number("a cutoff's number of counts")?,
            });
        }
        Ok(())
    }

    pub(super) fn read_name_table(
        &mut self,
        input: &mut Cursor<'_>,
        encoding: NameEncoding,
    ) -> Result<(), ProfileError> {
        let names = &mut self.profile.names;
        self.name_table.clear();
        for _ in 0..input.number::<u32>("the number of names")? {
            self.name_table.push(match encoding {
                NameEncoding::Text => names.add(input.string("a name")?),
                NameEncoding::VariableLengthGuid => names.add_guid(Guid(input.number("a name's hash")?)),
                NameEncoding::FixedLengthGuid => names.add_guid(Guid(input.word("a name's hash")?)),
            });
        }
        Ok(())
    }

    pub(super) fn read_context_table(&mut self, input: &mut Cursor<'_>) -> Result<(), ProfileError> {
        for _ in 0..input.number::<u32>("the number of contexts")? {
            let frames = match input.number::<usize>("the length of a context")? {
                0 => return Err(input.damaged("a context is empty")),
                length if length > MAX_INLINE_DEPTH => return Err(too_deep(input.position())),
                length => (0..length).map(|_| Ok(Frame { function: self.name(input)?, call: self.place(input)? })),
            };
            self.context_table.push(frames.collect::<Result<_, ProfileError>>()?);
        }
        Ok(())
    }

    pub(super) fn context(&self, input: &mut Cursor<'_>) -> Result<&[Frame], ProfileError> {
        let start = *input;
        let index: usize = input.number("a context's index")?;
        let frames = self
            .context_table
            .get(index)
            .ok_or_else(|| start.damaged(format_args!("context {index} is not listed")))?;
        Ok(frames)
    }

    pub(super) fn read_all_functions(&mut self, input: &mut Cursor<'_>) -> Result<(), ProfileError> {
        while !input.is_empty() {
            self.read_function(input)?;
        }
        Ok(())
    }

    pub(super) fn read_function(&mut self, input: &mut Cursor<'_>) -> Result<(), ProfileError> {
        let head = input.number("an entry count")?;
        let function = if self.profile.is_context_sensitive() {
            let frames = self.context(input)?.to_vec();
            self.profile.add_context(&frames)
        } else {
            let name = self.name(input)?;
            self.profile.root_or_new(name)
        };
        self.profile.add_counts(function, 0, head);
        self.read_samples(input, function, 0)
    }

    pub(super) fn name(&self, input: &mut Cursor<'_>) -> Result<Name, ProfileError> {
        let start = *input;
        let index: usize = input.number("a name's index")?;
        let count = self.name_table.len();
        self.name_table.get(index).copied().ok_or_else(|| start.damaged(format_args!("name {index} of {count}")))
    }

    fn read_samples(&mut self, input: &mut Cursor<'_>, id: SamplesId, depth: usize) -> Result<(), ProfileError> {
        if depth > MAX_INLINE_DEPTH {
            return Err(too_deep(input.position()));
        }
        self.profile.add_counts(id, input.number("a total count")?, 0);
        for _ in 0..input.number::<u32>("the number of lines")? {
            let place = self.place(input)?;
            self.profile.add_line(id, Line { place, count: input.number("a count")? });
            for _ in 0..input.number::<u32>("the number of call targets")? {
                let callee = self.name(input)?;
                self.profile.add_target(id, CallTarget { place, callee, count: input.number("a count")? });
            }
        }
        for _ in 0..input.number::<u32>("the number of inlined callees")? {
            if self.profile.is_context_sensitive() {
                return Err(input.damaged("a context has inlined callees"));
            }
            let (place, callee) = (self.place(input)?, self.name(input)?);
            let inlinee = self.profile.inlinee_or_new(id, place, callee);
            self.read_samples(input, inlinee, depth + 1)?;
        }
        if self.has_vtables { self.skip_vtables(input) } else { Ok(()) }
    }

    /// Checksums and advice come as a second forest, of the same shape as that of the samples.
    pub(super) fn read_all_metadata(&mut self, input: &mut Cursor<'_>, has_advice: bool) -> Result<(), ProfileError> {
        while !input.is_empty() {
            let id = if self.profile.is_context_sensitive() {
                self.profile.find_context(self.context(input)?)
            } else {
                self.profile.root(self.name(input)?)
            };
            self.read_metadata(input, id, has_advice, 0)?;
        }
        Ok(())
    }

    /// `id` is `None` within a function that was not needed.
    fn read_metadata(
        &mut self,
        input: &mut Cursor<'_>,
        id: Option<SamplesId>,
        has_advice: bool,
        depth: usize,
    ) -> Result<(), ProfileError> {
        if depth > MAX_INLINE_DEPTH {
            return Err(too_deep(input.position()));
        }
        let checksum = if self.profile.probe_based { input.number("a checksum")? } else { 0 };
        let advice = Advice::from_attributes(if has_advice { input.number("attributes")? } else { 0 });
        if let Some(id) = id.filter(|&id| self.profile.is_recorded(id)) {
            let samples = &mut self.profile.samples[id];
            (samples.checksum, samples.advice) = (checksum, advice);
        }
        if self.profile.is_context_sensitive() {
            return Ok(());
        }
        for _ in 0..input.number::<u32>("the number of inlined callees")? {
            let (place, callee) = (self.place(input)?, self.name(input)?);
            let inlinee = id.map(|id| self.profile.inlinee_or_new(id, place, callee));
            self.read_metadata(input, inlinee, has_advice, depth + 1)?;
        }
        Ok(())
    }

    fn skip_vtables(&self, input: &mut Cursor<'_>) -> Result<(), ProfileError> {
        for _ in 0..input.number::<u32>("the number of virtual calls")? {
            self.place(input)?;
            for _ in 0..input.number::<u32>("the number of vtables")? {
                self.name(input)?;
                input.number::<u64>("a count")?;
            }
        }
        Ok(())
    }

    fn place(&self, input: &mut Cursor<'_>) -> Result<Place, ProfileError> {
        Ok(self.profile.place(input.number("a line offset")?, input.number("a discriminator")?))
    }
}
