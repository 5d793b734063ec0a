//! Sample profiles: how often each line of each function was seen running.
//!
//! A profile is a forest. Each root holds the [`Samples`] of a function that had a symbol of its own in the profiled
//! binary, and each child those of a callee that had been inlined there. A [`Place`] is an offset from the first
//! line of the function, so that a profile survives edits above it.

mod binary;
mod contexts;
mod cursor;
mod drift;
mod merge;
mod names;
mod samples;
mod sections;
mod text;

use std::sync::Arc;

use cranelift_entity::{PrimaryMap, SecondaryMap, packed_option::PackedOption};

use crate::{FileKind, Position, ProfileError, ProfileSummary};
use contexts::{Contexts, Frame};
use drift::Drift;
pub use drift::Moves;
pub use names::{Name, Names, SuffixPolicy, Symbol};
pub use samples::{Advice, CallTarget, Inlinee, Line, Place, Samples, SamplesId};

/// How deep inlined callees may nest. Real profiles stay under 200, and the limit bounds every walk of a tree.
pub const MAX_INLINE_DEPTH: usize = 1000;

/// How many bytes the compressed sections of one profile may expand to.
const MAX_DECOMPRESSED_SIZE: usize = 1 << 30;

/// What a reader needs to know that is not in the file.
#[derive(Clone, Copy, Debug, Default)]
pub struct ReadOptions<'a> {
    /// The functions that will be looked up. A format with an index is read for these alone. `None` reads all.
    pub needed: Option<&'a [Symbol<'a>]>,
    /// Whether the functions that are not needed are kept aside, for [`SampleProfile::recall`]. `None` keeps them
    /// if the profile is probe-based.
    pub keep_rest: Option<bool>,
    /// Whether the discriminators are flow-sensitive, for the formats that do not say.
    pub flow_sensitive: bool,
    /// How many entries of the symbol list to use, if not all.
    pub symbol_list_cutoff: Option<usize>,
}

/// A sample profile, by lines or by probes.
#[derive(Clone, Debug)]
pub struct SampleProfile {
    names: Names,
    samples: PrimaryMap<SamplesId, Samples>,
    roots: SecondaryMap<Name, PackedOption<SamplesId>>,
    summary: ProfileSummary,
    symbol_list: Option<Names>,
    flow_sensitive: bool,
    probe_based: bool,
    pre_inlined: bool,
    contexts: Option<Contexts>,
    /// How many of the names are from a binary file's table.
    tabled_names: usize,
    /// All of the file, if only part was needed and the rest was to be kept.
    whole: Option<Arc<Self>>,
    drift: Drift,
}

impl SampleProfile {
    /// Reads a profile in the `text`, `binary` or `extbinary` format, whichever the content is.
    pub fn read(bytes: &[u8], options: &ReadOptions<'_>) -> Result<Self, ProfileError> {
        let mut profile = Self {
            names: Names::default(),
            samples: PrimaryMap::new(),
            roots: SecondaryMap::new(),
            summary: ProfileSummary::of_samples(Vec::new(), &[]),
            symbol_list: None,
            flow_sensitive: options.flow_sensitive,
            probe_based: false,
            pre_inlined: false,
            contexts: None,
            tabled_names: 0,
            whole: None,
            drift: Drift::default(),
        };
        match FileKind::of(bytes) {
            // Text of no known kind may be a profile with a bad first line, which deserves a located error.
            FileKind::TextSampleProfile | FileKind::OtherText => text::read(&mut profile, bytes)?,
            FileKind::BinarySampleProfile => {
                binary::read(&mut profile, bytes, options)?;
                profile.tabled_names = profile.names.iter().len();
                if options.keep_rest.unwrap_or(profile.probe_based)
                    && options.needed.is_some()
                    && !profile.is_context_sensitive()
                {
                    profile.whole = Some(Arc::new(Self::read(bytes, &ReadOptions { needed: None, ..*options })?));
                }
            }
            other => return Err(other.mistaken_for("a sample profile")),
        }
        if profile.is_context_sensitive() {
            profile.index_contexts();
        }
        Ok(profile)
    }

    /// The name that is spelled so, which is added if the profile lacks it.
    pub fn add_name(&mut self, text: &[u8]) -> Name {
        self.names.add(text)
    }

    /// Every function name that the profile mentions.
    pub fn names(&self) -> &Names {
        &self.names
    }

    /// Whether a name is in the file's table of names. The text format has none.
    pub fn is_in_name_table(&self, name: Name) -> bool {
        (name.as_u32() as usize) < self.tabled_names
    }

    /// The distribution of the counts, as they were in the file.
    pub fn summary(&self) -> &ProfileSummary {
        &self.summary
    }

    /// Every symbol of the profiled binary, sampled or not, if the profile lists them.
    pub fn symbol_list(&self) -> Option<&Names> {
        self.symbol_list.as_ref()
    }

    /// Whether discriminators are flow-sensitive. Only their base bits, which are all that IR has, were kept.
    pub fn is_flow_sensitive(&self) -> bool {
        self.flow_sensitive
    }

    /// Whether its places are pseudo-probes, and not lines.
    pub fn is_probe_based(&self) -> bool {
        self.probe_based
    }

    /// Whether it has [`Advice`] on what to inline.
    pub fn is_pre_inlined(&self) -> bool {
        self.pre_inlined
    }

    /// The samples of a function's own symbol.
    pub fn root(&self, function: Name) -> Option<SamplesId> {
        self.roots[function].expand()
    }

    /// The samples of every function that has some of its own.
    pub fn roots(&self) -> impl Iterator<Item = SamplesId> {
        self.roots.values().filter_map(|root| root.expand())
    }

    /// Every node of every tree.
    pub fn all_samples(&self) -> impl Iterator<Item = (SamplesId, &Samples)> {
        self.samples.iter()
    }

    /// How often the function was entered, judged by its first place: an inlined callee has no entry count. A
    /// context may have one.
    pub fn estimated_entries(&self, id: SamplesId) -> u64 {
        let samples = &self[id];
        if self.is_context_sensitive() && samples.head > 0 {
            return samples.head;
        }
        let first_call =
            samples.inlinees().first().filter(|_| !self.is_context_sensitive()).map(|inlinee| inlinee.place);
        let at_first_place = match (samples.lines().first(), first_call) {
            (Some(line), call) if call.is_none_or(|call| line.place < call) => line.count,
            (_, Some(call)) => self.inlined_entries(id, call),
            (_, None) => 0,
        };
        at_first_place.max(u64::from(samples.total > 0))
    }

    /// How often the callees that were inlined at `place` were entered, all together.
    pub fn inlined_entries(&self, id: SamplesId, place: Place) -> u64 {
        let entries = self[id].inlinees_at(place).iter().map(|inlinee| self.estimated_entries(inlinee.samples));
        entries.fold(0, u64::saturating_add)
    }

    fn root_or_new(&mut self, function: Name) -> SamplesId {
        self.root(function).unwrap_or_else(|| {
            let id = self.add_detached(function);
            self.roots[function] = id.into();
            id
        })
    }

    /// A place as a file gives it, without the bits that only machine code has.
    fn place(&self, line_offset: u32, discriminator: u32) -> Place {
        let mask = if self.flow_sensitive { Place::FLOW_SENSITIVE_BASE_MASK } else { u32::MAX };
        Place { line_offset, discriminator: discriminator & mask }
    }
}

impl std::ops::Index<SamplesId> for SampleProfile {
    type Output = Samples;

    fn index(&self, id: SamplesId) -> &Samples {
        &self.samples[id]
    }
}

fn too_deep(position: Position) -> ProfileError {
    ProfileError { position, message: format!("inlined callees nest deeper than the limit of {MAX_INLINE_DEPTH}") }
}
