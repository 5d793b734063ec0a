//! The `extbinary` format: a table of sections, any of which may be compressed.
//!
//! The table is in the order in which sections must be read. An index of the functions comes before their samples, so
//! that a module pays only for its own part of a large program's profile.

use miniz_oxide::inflate::decompress_to_vec_zlib_with_limit;
use rustc_hash::{FxHashMap, FxHashSet};

use super::binary::{Decoder, NameEncoding};
use super::cursor::Cursor;
use super::{Contexts, Frame, MAX_DECOMPRESSED_SIZE, Name, Names, ReadOptions};
use crate::ProfileError;

const SUMMARY: u64 = 1;
const NAME_TABLE: u64 = 2;
const SYMBOL_LIST: u64 = 3;
const FUNCTION_INDEX: u64 = 4;
const FUNCTION_METADATA: u64 = 5;
const CONTEXT_TABLE: u64 = 6;
const FUNCTIONS: u64 = 32;

/// The low half of a section's flags is common to all; the meaning of the high half depends on its kind.
const COMPRESSED: u64 = 1;
const SUMMARY_PARTIAL: u64 = 1 << 32;
const SUMMARY_CONTEXT_SENSITIVE: u64 = 1 << 33;
const SUMMARY_FLOW_SENSITIVE: u64 = 1 << 34;
const SUMMARY_PRE_INLINED: u64 = 1 << 36;
const SUMMARY_VTABLES: u64 = 1 << 37;
const NAMES_HASHED: u64 = 1 << 32;
const NAMES_FIXED_LENGTH: u64 = 1 << 33;
const NAMES_UNIQUE_SUFFIXES: u64 = 1 << 34;
const METADATA_PROBE_BASED: u64 = 1 << 32;
const METADATA_ATTRIBUTES: u64 = 1 << 33;

struct Section<'a> {
    kind: u64,
    flags: u64,
    content: Cursor<'a>,
}

impl Section<'_> {
    fn has(&self, flags: u64) -> bool {
        self.flags & flags != 0
    }
}

/// Reads the sections of `file` that are listed at `table`.
pub(super) fn read(
    decoder: Decoder<'_>,
    file: &[u8],
    table: Cursor<'_>,
    options: &ReadOptions<'_>,
) -> Result<(), ProfileError> {
    let sections = read_table(file, table)?;
    let has = |kind, flags| sections.iter().any(|section| section.kind == kind && section.has(flags));
    decoder.profile.contexts = has(SUMMARY, SUMMARY_CONTEXT_SENSITIVE).then(Contexts::default);
    decoder.profile.pre_inlined = has(SUMMARY, SUMMARY_PRE_INLINED);
    decoder.profile.probe_based = has(FUNCTION_METADATA, METADATA_PROBE_BASED);
    // One table of hashes makes hashes of all names, so that any two can be compared.
    decoder.profile.names.hashed = has(NAME_TABLE, NAMES_HASHED | NAMES_FIXED_LENGTH);
    decoder.profile.flow_sensitive = false;

    let mut reader = Reader { decoder, options, needed_offsets: None };
    let mut room = MAX_DECOMPRESSED_SIZE;
    for section in sections {
        if section.has(COMPRESSED) {
            let expansion = decompress(section.content, room)?;
            room -= expansion.len();
            reader.read(Section { content: Cursor::of_expansion(&expansion, section.content.offset()), ..section })?;
        } else {
            reader.read(section)?;
        }
    }
    Ok(())
}

/// The sections that are not empty.
fn read_table<'a>(file: &'a [u8], mut table: Cursor<'_>) -> Result<Vec<Section<'a>>, ProfileError> {
    let mut sections = Vec::new();
    let mut unclaimed = file.len();
    for _ in 0..table.word("the number of sections")? {
        let entry = table;
        let mut field = || table.word("the table of sections");
        let (kind, flags, offset, size) = (field()?, field()?, field()?, field()?);
        let mut rest = Cursor::of_file(file);
        let content = rest.take(offset, "a section").and_then(|_| rest.take(size, "a section")).map_err(|_| {
            entry.damaged(format_args!("a section of {size} bytes at {offset} is past the end of the file"))
        })?;
        unclaimed = unclaimed.checked_sub(content.rest().len()).ok_or_else(|| entry.damaged("sections overlap"))?;
        if size > 0 {
            sections.push(Section { kind, flags, content });
        }
    }
    Ok(sections)
}

fn decompress(mut input: Cursor<'_>, room: usize) -> Result<Vec<u8>, ProfileError> {
    let start = input;
    let size: usize = input.number("a section's size")?;
    if size > room {
        let message = format!("compressed sections expand past the limit of {} MiB", MAX_DECOMPRESSED_SIZE >> 20);
        return Err(ProfileError::at_offset(start.offset(), message));
    }
    let compressed_size = input.number("a section's compressed size")?;
    let compressed = input.take(compressed_size, "a compressed section")?;
    decompress_to_vec_zlib_with_limit(compressed.rest(), size)
        .ok()
        .filter(|expansion| expansion.len() == size)
        .ok_or_else(|| start.damaged("a section cannot be decompressed"))
}

struct Reader<'a, 'b> {
    decoder: Decoder<'a>,
    options: &'b ReadOptions<'b>,
    /// Where the needed functions are in the next section of functions, if only some are needed.
    needed_offsets: Option<Vec<u64>>,
}

impl Reader<'_, '_> {
    fn read(&mut self, section: Section<'_>) -> Result<(), ProfileError> {
        let input = &mut { section.content };
        match section.kind {
            SUMMARY => {
                self.decoder.read_summary(input)?;
                self.decoder.profile.summary.is_partial = section.has(SUMMARY_PARTIAL);
                self.decoder.profile.flow_sensitive = section.has(SUMMARY_FLOW_SENSITIVE);
                self.decoder.has_vtables = section.has(SUMMARY_VTABLES);
            }
            NAME_TABLE => {
                let encoding = match (section.has(NAMES_FIXED_LENGTH), section.has(NAMES_HASHED)) {
                    (true, _) => NameEncoding::FixedLengthGuid,
                    (false, true) => NameEncoding::VariableLengthGuid,
                    (false, false) => NameEncoding::Text,
                };
                self.decoder.read_name_table(input, encoding)?;
                self.decoder.profile.names.lacks_unique_suffixes = !section.has(NAMES_UNIQUE_SUFFIXES);
            }
            SYMBOL_LIST => return self.read_symbol_list(input),
            FUNCTION_INDEX => return self.read_index(input),
            CONTEXT_TABLE => self.decoder.read_context_table(input)?,
            FUNCTION_METADATA if section.has(METADATA_PROBE_BASED | METADATA_ATTRIBUTES) => {
                self.decoder.read_all_metadata(input, section.has(METADATA_ATTRIBUTES))?
            }
            FUNCTIONS => return self.read_functions(input),
            // The format is meant to be extended, so a reader passes over what it does not know.
            _ => return Ok(()),
        }
        if input.is_empty() { Ok(()) } else { Err(input.damaged("a section is longer than its content")) }
    }

    fn read_symbol_list(&mut self, input: &mut Cursor<'_>) -> Result<(), ProfileError> {
        let symbols = self.decoder.profile.symbol_list.get_or_insert_with(Names::default);
        for _ in 0..self.options.symbol_list_cutoff.unwrap_or(usize::MAX) {
            if input.is_empty() {
                break;
            }
            symbols.add(input.string("a symbol")?);
        }
        Ok(())
    }

    fn read_index(&mut self, input: &mut Cursor<'_>) -> Result<(), ProfileError> {
        let Some(symbols) = self.options.needed else { return Ok(()) };
        let names = &self.decoder.profile.names;
        let needed: FxHashSet<Name> = symbols.iter().filter_map(|&symbol| names.find(names.shorten(symbol))).collect();
        let size = input.number::<u64>("the size of the index")?;
        if self.decoder.profile.is_context_sensitive() {
            return self.read_index_of_contexts(input, size, &needed);
        }
        let mut offsets = FxHashMap::default();
        for _ in 0..size {
            let (name, offset) = (self.decoder.name(input)?, input.number("a function's offset")?);
            if needed.contains(&name) {
                offsets.insert(name, offset);
            }
        }
        self.needed_offsets = Some(offsets.into_values().collect());
        Ok(())
    }

    /// The contexts of a needed function are read, with all that are below them. The index lists those right after.
    fn read_index_of_contexts(
        &mut self,
        input: &mut Cursor<'_>,
        size: u64,
        needed: &FxHashSet<Name>,
    ) -> Result<(), ProfileError> {
        let (mut offsets, mut enclosing) = (Vec::new(), None::<&[Frame]>);
        for _ in 0..size {
            let (context, offset) = (self.decoder.context(input)?, input.number::<u64>("a context's offset")?);
            let is_enclosed = enclosing.and_then(<[_]>::split_last).is_some_and(|(last, callers)| {
                context.starts_with(callers)
                    && context.get(callers.len()).is_some_and(|it| it.function == last.function)
            });
            if !is_enclosed {
                enclosing = context.last().is_some_and(|last| needed.contains(&last.function)).then_some(context);
            }
            offsets.extend(enclosing.map(|_| offset));
        }
        self.needed_offsets = Some(offsets);
        Ok(())
    }

    fn read_functions(&mut self, input: &mut Cursor<'_>) -> Result<(), ProfileError> {
        let Some(mut offsets) = self.needed_offsets.take() else { return self.decoder.read_all_functions(input) };
        offsets.sort_unstable();
        let section_size = input.rest().len();
        for offset in offsets {
            let consumed = (section_size - input.rest().len()) as u64;
            let gap = offset.checked_sub(consumed).ok_or_else(|| input.damaged("functions overlap"))?;
            input.take(gap, "the functions that the index lists")?;
            self.decoder.read_function(input)?;
        }
        Ok(())
    }
}
