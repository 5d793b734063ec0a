//! Where nodes are stored: a frozen base that forks share, and the nodes that one run has added.

use std::sync::{Arc, OnceLock};

use super::{Field, Location, MdId, MdValue, Node, NodeKind};
use crate::Context;

#[derive(Clone, Copy)]
enum Entry {
    Location(Location),
    /// The fields are `start..end` of the list numbered `pool`.
    Node {
        kind: NodeKind,
        distinct: bool,
        pool: u32,
        start: u32,
        end: u32,
    },
}

/// A run of parsed nodes. Each thread fills its own, and none is copied when they are joined.
#[derive(Default)]
pub struct MetadataSegment {
    entries: Vec<Entry>,
    fields: Vec<Field>,
}

impl MetadataSegment {
    /// How many nodes it has.
    pub fn count(&self) -> usize {
        self.entries.len()
    }

    /// Appends a location, and gives its index here.
    pub fn push_location(&mut self, location: Location) -> usize {
        self.entries.push(Entry::Location(location));
        self.entries.len() - 1
    }

    /// Appends any other node, and gives its index here.
    pub fn push_node(&mut self, node: Node) -> usize {
        let start = self.fields.len() as u32;
        self.fields.extend_from_slice(node.fields);
        let end = self.fields.len() as u32;
        self.entries.push(Entry::Node { kind: node.kind, distinct: node.distinct, pool: 0, start, end });
        self.entries.len() - 1
    }

    /// Gives back the room that it has kept for more.
    pub fn shrink_to_fit(&mut self) {
        self.entries.shrink_to_fit();
        self.fields.shrink_to_fit();
    }

    /// Visits every reference to a node, so that the parser can turn numbers into ids.
    pub fn for_each_reference(&mut self, mut visit: impl FnMut(&mut MdId)) {
        for entry in &mut self.entries {
            if let Entry::Location(location) = entry {
                visit(&mut location.scope);
                location.inlined_at.iter_mut().for_each(&mut visit);
            }
        }
        for field in &mut self.fields {
            if let MdValue::Node(id) = &mut field.value {
                visit(id);
            }
        }
    }
}

/// A node that a run has added. Nearly all are locations that inlining has moved, and so those are kept small.
#[derive(Clone, Copy)]
struct Added {
    /// A location that is kept whole, with [`Self::STEP`] set or not; without `inlined_at`, a place in `added_whole`.
    source: u32,
    /// What stands in the place of that location's own.
    inlined_at: Option<MdId>,
}

impl Added {
    /// Marks a step of an `inlinedAt` chain, which is distinct, and has no more than a place and a scope.
    const STEP: u32 = 1 << 31;
}

#[derive(Clone, Default)]
pub(crate) struct Metadata {
    parsed: Arc<Vec<Entry>>,
    parsed_fields: Arc<Vec<Vec<Field>>>,
    added: boxcar::Vec<Added>,
    added_whole: boxcar::Vec<Entry>,
    added_fields: boxcar::Vec<OnceLock<Box<[Field]>>>,
}

impl Metadata {
    /// A node that is kept whole, or else how it was moved.
    #[inline]
    fn entry(&self, id: MdId) -> Result<&Entry, (u32, MdId)> {
        self.parsed.get(id.index()).map(Ok).unwrap_or_else(|| match self.added[id.index() - self.parsed.len()] {
            Added { source, inlined_at: Some(inlined_at) } => Err((source, inlined_at)),
            Added { source, inlined_at: None } => Ok(&self.added_whole[source as usize]),
        })
    }

    fn add(&self, entry: Entry) -> MdId {
        self.push(Added { source: self.added_whole.push(entry) as u32, inlined_at: None })
    }

    #[inline]
    fn push(&self, added: Added) -> MdId {
        MdId::at(self.parsed.len() + self.added.push(added))
    }

    #[inline]
    fn add_moved(&self, location: MdId, inlined_at: MdId, step: u32) -> MdId {
        let source = self.entry(location).err().map_or(location.index() as u32, |(source, _)| source);
        self.push(Added { source: source | step, inlined_at: Some(inlined_at) })
    }
}

impl Context {
    /// Takes the parsed nodes. Their ids count up through the segments in order, so none may have been added before.
    pub fn set_parsed_metadata(&mut self, segments: Vec<MetadataSegment>) {
        let mut entries = Vec::with_capacity(segments.iter().map(MetadataSegment::count).sum());
        let mut pools = Vec::with_capacity(segments.len());
        for segment in segments {
            entries.extend(segment.entries.into_iter().map(|mut entry| {
                if let Entry::Node { pool, .. } = &mut entry {
                    *pool = pools.len() as u32;
                }
                entry
            }));
            pools.push(segment.fields);
        }
        self.metadata = Metadata { parsed: entries.into(), parsed_fields: pools.into(), ..Metadata::default() };
    }

    /// One more than the highest index of an [`MdId`], for sizing tables.
    pub fn metadata_bound(&self) -> usize {
        self.metadata.parsed.len() + self.metadata.added.count()
    }

    /// A node, unless it is a location.
    #[inline]
    pub fn node(&self, id: MdId) -> Option<Node<'_>> {
        let Entry::Node { kind, distinct, pool, start, end } = *self.metadata.entry(id).ok()? else { return None };
        let fields = if id.index() < self.metadata.parsed.len() {
            &self.metadata.parsed_fields[pool as usize][start as usize..end as usize]
        } else {
            self.metadata.added_fields[pool as usize].get().map_or(&[][..], |fields| fields)
        };
        Some(Node { kind, distinct, fields })
    }

    /// A node, if it is a location.
    #[inline]
    pub fn as_location(&self, id: MdId) -> Option<Location> {
        let whole = |entry: &Entry| if let Entry::Location(location) = entry { Some(*location) } else { None };
        let (source, inlined_at) = match self.metadata.entry(id) {
            Ok(entry) => return whole(entry),
            Err((source, inlined_at)) => (source, Some(inlined_at)),
        };
        let location = whole(self.metadata.entry(MdId::at((source & !Added::STEP) as usize)).ok()?)?;
        Some(match source & Added::STEP {
            0 => Location { inlined_at, distinct: false, ..location },
            _ => {
                Location { distinct: true, ..Location::new(location.line, location.column, location.scope, inlined_at) }
            }
        })
    }

    /// Makes a location like that of an instruction, but inlined at another.
    #[inline]
    pub fn add_inlined_location(&self, location: MdId, inlined_at: MdId) -> MdId {
        match self.metadata.entry(location) {
            // What a step lacks must not come back.
            Err((source, _)) if source & Added::STEP != 0 => {
                self.add_location(Location { inlined_at: Some(inlined_at), distinct: false, ..self.location(location) })
            }
            _ => self.metadata.add_moved(location, inlined_at, 0),
        }
    }

    /// Makes a distinct step of an `inlinedAt` chain, with the place and scope of `step`.
    #[inline]
    pub fn add_inlined_step(&self, step: MdId, inlined_at: MdId) -> MdId {
        self.metadata.add_moved(step, inlined_at, Added::STEP)
    }

    /// Makes a location.
    #[inline]
    pub fn add_location(&self, location: Location) -> MdId {
        self.metadata.add(Entry::Location(location))
    }

    /// Makes any other node. `fields` is told the node's id, since loops and alias scopes refer to themselves.
    pub fn add_node(&self, kind: NodeKind, distinct: bool, fields: impl FnOnce(MdId) -> Vec<Field>) -> MdId {
        let pool = self.metadata.added_fields.push(OnceLock::new());
        let id = self.metadata.add(Entry::Node { kind, distinct, pool: pool as u32, start: 0, end: 0 });
        self.metadata.added_fields[pool].get_or_init(|| fields(id).into());
        id
    }
}
