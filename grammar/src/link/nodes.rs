//! From `!7` to the id of a node.

use optsim_ir::{Fault, MdId};

use super::first_use;
use crate::build::{Chunk, NumberedNode, Provisional};
use crate::token::{Kind, Passage, Token};

pub(super) struct Numbering {
    /// The id of each chunk's first node.
    starts: Vec<usize>,
    /// Sorted by number, with indices into the whole module.
    numbered: Vec<NumberedNode>,
}

impl Numbering {
    pub(super) fn new(chunks: &mut [Chunk]) -> Result<Self, Fault> {
        let mut numbered = Vec::with_capacity(chunks.iter().map(|chunk| chunk.numbered_nodes.len()).sum());
        let (mut starts, mut start) = (Vec::new(), 0);
        for chunk in chunks {
            let nodes = std::mem::take(&mut chunk.numbered_nodes);
            numbered.extend(nodes.into_iter().map(|node| NumberedNode { index: node.index + start as u32, ..node }));
            starts.push(start);
            start += chunk.nodes.count();
        }
        numbered.sort_by_key(|node| node.number);
        match numbered.windows(2).find(|pair| pair[0].number == pair[1].number) {
            Some(pair) => {
                Err(Fault::at(pair[1].offset, format!("the metadata `!{}` is defined twice", pair[1].number)))
            }
            None => Ok(Self { starts, numbered }),
        }
    }

    #[inline]
    fn index_of(&self, number: u32) -> Option<usize> {
        // Compilers leave no gaps, so a node's number is its place.
        let in_place = self.numbered.get(number as usize).filter(|node| node.number == number);
        let searched = || self.numbered.get(self.numbered.binary_search_by_key(&number, |node| node.number).ok()?);
        in_place.or_else(searched).map(|node| node.index as usize)
    }

    /// Makes a chunk's references final, and says whether all were defined.
    pub(super) fn resolve(&self, chunk_index: usize, chunk: &mut Chunk) -> bool {
        let mut all_defined = true;
        let mut resolve = |id: &mut MdId| match Provisional::of(*id) {
            Provisional::InChunk(index) => *id = MdId::at(self.starts[chunk_index] + index),
            Provisional::Numbered(number) => match self.index_of(number) {
                Some(index) => *id = MdId::at(index),
                None => all_defined = false,
            },
        };
        chunk.nodes.for_each_reference(&mut resolve);
        chunk.named_metadata.iter_mut().flat_map(|(_, nodes)| nodes).for_each(&mut resolve);
        for global in chunk.definitions.iter_mut().map(|definition| &mut definition.global) {
            global.attachments.iter_mut().for_each(|attachment| resolve(&mut attachment.node));
            if let Some(body) = global.body_mut() {
                body.for_each_metadata_mut(&mut resolve);
            }
        }
        all_defined
    }

    pub(super) fn first_undefined(&self, text: Passage) -> Fault {
        first_use(text, |(_, token, _)| match token {
            Token(Kind::MdNumber, number) if self.index_of(number).is_none() => {
                Some(format!("the metadata `!{number}` is not defined"))
            }
            _ => None,
        })
    }
}
