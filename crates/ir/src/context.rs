//! The tables that a module's globals and instructions refer into. Each table's methods stand in its own module.

use std::sync::{Arc, OnceLock};

use crate::constant::TypedConstant;
use crate::intern::Interner;
use crate::metadata::Metadata;
use crate::types::TypeEntry;
use crate::{Attr, AttrSet, Bundle, DataLayout};

/// Strings, types, constants, attributes and metadata.
///
/// A clone shares what is interned, since runs that start from one module soon stop finding new values there. What
/// each run makes afresh (metadata and names) goes into its own overlay, and is freed with it.
#[derive(Clone)]
pub struct Context {
    pub(crate) shared: Arc<Shared>,
    /// Strings that do not stand in the source as they are.
    pub(crate) added_text: boxcar::Vec<Box<[u8]>>,
    pub(crate) metadata: Metadata,
}

#[derive(Default)]
pub(crate) struct Shared {
    pub(crate) source: Vec<u8>,
    pub(crate) data_layout: OnceLock<DataLayout>,
    pub(crate) symbols: Interner<Box<[u8]>>,
    pub(crate) types: Interner<TypeEntry>,
    pub(crate) constants: Interner<TypedConstant>,
    pub(crate) attr_sets: Interner<Box<[Attr]>>,
    pub(crate) attr_lists: Interner<Box<[AttrSet]>>,
    pub(crate) bundles: Interner<Box<[Bundle]>>,
}

impl Context {
    /// A context for the module written in `source`. It keeps the text, so that names need not be copied.
    pub fn new(source: Vec<u8>) -> Self {
        let shared = Arc::new(Shared { source, ..Shared::default() });
        let context = Self { shared, added_text: boxcar::Vec::new(), metadata: Metadata::default() };
        context.intern_common_types();
        context.intern_empty_attributes();
        context
    }

    /// The text that the module was read from.
    #[inline]
    pub fn source(&self) -> &[u8] {
        &self.shared.source
    }

    /// Takes back the text.
    pub fn into_source(self) -> Vec<u8> {
        Arc::try_unwrap(self.shared).map_or_else(|shared| shared.source.clone(), |shared| shared.source)
    }

    /// The target's sizes and alignments: LLVM's defaults, unless [`Self::set_data_layout`] came first.
    #[inline]
    pub fn data_layout(&self) -> &DataLayout {
        self.shared.data_layout.get_or_init(DataLayout::default)
    }

    /// Fixes the data layout. It has no effect once the layout has been read, because sizes are cached.
    pub fn set_data_layout(&self, layout: DataLayout) {
        self.shared.data_layout.get_or_init(|| layout);
    }
}
