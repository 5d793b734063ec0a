//! The tables that a module's globals and instructions refer into. Each table's methods stand in its own module.

use std::sync::{Arc, OnceLock};

use crate::attributes::SetEntry;
use crate::constant::TypedConstant;
use crate::intern::Interner;
use crate::metadata::Metadata;
use crate::types::TypeEntry;
use crate::{AttrSet, Bundle, DataLayout};

/// Strings, types, constants, attributes and metadata.
///
/// A clone shares what is interned, since runs that start from one module soon stop finding new values there. What
/// each run makes afresh (metadata and names) goes into its own overlay, and is freed with it.
#[derive(Clone)]
pub struct Context {
    pub(crate) shared: Arc<Shared>,
    /// The strings that were stored one by one.
    pub(crate) added_text: boxcar::Vec<Box<[u8]>>,
    pub(crate) metadata: Metadata,
}

#[derive(Default)]
pub(crate) struct Shared {
    /// The strings that were parsed.
    pub(crate) pages: boxcar::Vec<OnceLock<Box<[u8]>>>,
    pub(crate) data_layout: OnceLock<DataLayout>,
    pub(crate) symbols: Interner<Box<[u8]>>,
    pub(crate) types: Interner<TypeEntry>,
    pub(crate) constants: Interner<TypedConstant>,
    pub(crate) attr_sets: Interner<SetEntry>,
    pub(crate) attr_lists: Interner<Box<[AttrSet]>>,
    pub(crate) bundles: Interner<Box<[Bundle]>>,
}

impl Default for Context {
    fn default() -> Self {
        let context = Self { shared: Arc::default(), added_text: boxcar::Vec::new(), metadata: Metadata::default() };
        context.intern_common_types();
        context.intern_empty_attributes();
        context
    }
}

impl Context {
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
