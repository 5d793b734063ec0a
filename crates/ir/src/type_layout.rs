//! The size and alignment of each type, computed once.

use crate::data_layout::Alignments;
use crate::{Align, Context, MAX_NESTING, Type, TypeId};

/// How a type lies in memory.
#[derive(Clone, Debug)]
pub struct TypeLayout {
    /// The bits that a value holds. For a scalable type, this is multiplied by `vscale`.
    pub bits: u64,
    /// Whether the size is a multiple of `vscale`.
    pub scalable: bool,
    /// The alignment that the ABI requires.
    pub align: Align,
    /// The alignment that stack slots and globals get.
    pub preferred_align: Align,
    /// For a struct, the byte offset of each field.
    pub field_offsets: Box<[u64]>,
    /// How deep the type nests, counted through named structs.
    depth: usize,
}

impl TypeLayout {
    /// The bytes that a store writes.
    pub fn store_size(&self) -> u64 {
        self.bits.div_ceil(8)
    }

    /// The distance between neighbours in an array.
    pub fn alloc_size(&self) -> u64 {
        self.align.round_up(self.store_size())
    }

    fn new(bits: u64, alignments: Alignments) -> Self {
        let Alignments { abi: align, preferred: preferred_align } = alignments;
        Self { bits, scalable: false, align, preferred_align, field_offsets: Box::default(), depth: 0 }
    }
}

/// Why a type has no layout.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NoLayout {
    /// It is `void`, a function, an opaque struct or the like, or contains one.
    Unsized,
    /// It is or contains a target extension type, whose size only its target knows.
    TargetSpecific,
    /// It contains itself, or nests deeper than [`MAX_NESTING`].
    TooDeep,
}

impl Context {
    /// The size and alignment of a type.
    ///
    /// # Errors
    /// Where it has none.
    #[inline]
    pub fn layout(&self, ty: TypeId) -> Result<&TypeLayout, NoLayout> {
        self.layout_within(ty, MAX_NESTING)
    }

    fn layout_within(&self, ty: TypeId, room: usize) -> Result<&TypeLayout, NoLayout> {
        let cache = &self.shared.types.get(ty.index()).layout;
        let layout = match cache.get() {
            Some(layout) => layout,
            None => {
                let layout = self.compute_layout(ty, room)?;
                cache.get_or_init(|| layout)
            }
        };
        if layout.depth <= room { Ok(layout) } else { Err(NoLayout::TooDeep) }
    }

    fn compute_layout(&self, ty: TypeId, room: usize) -> Result<TypeLayout, NoLayout> {
        let target = self.data_layout();
        let inner = |part| self.layout_within(part, room.checked_sub(1).ok_or(NoLayout::TooDeep)?);
        Ok(match *self.ty(ty) {
            Type::Int(bits) => TypeLayout::new(bits.into(), target.int_alignments(bits)),
            Type::Float(kind) => {
                TypeLayout::new(kind.bits().into(), target.exact_alignments(kind.bits().into(), false))
            }
            Type::Ptr(space) => TypeLayout::new(target.pointer(space).bits.into(), target.pointer(space).align),
            Type::X86Amx => TypeLayout::new(8192, Alignments::both(Align::at_least(64))),
            Type::Vector { element, len, scalable } => {
                let bits = inner(element)?.bits * u64::from(len);
                TypeLayout { scalable, depth: 1, ..TypeLayout::new(bits, target.exact_alignments(bits, true)) }
            }
            Type::Array { element, len } => {
                let element = inner(element)?;
                let bits = element.alloc_size().wrapping_mul(len).wrapping_mul(8);
                TypeLayout { bits, field_offsets: Box::default(), depth: element.depth + 1, ..*element }
            }
            Type::Target { .. } => return Err(NoLayout::TargetSpecific),
            _ => {
                let body = self.struct_body(ty).ok_or(NoLayout::Unsized)?;
                let fields = body.fields.iter().map(|field| inner(*field)).collect::<Result<Vec<_>, _>>()?;
                struct_layout(&fields, body.packed, target.aggregate)
            }
        })
    }
}

fn struct_layout(fields: &[&TypeLayout], packed: bool, aggregate: Alignments) -> TypeLayout {
    let align_of = |field: &TypeLayout| if packed { Align::ONE } else { field.align };
    let mut end = 0;
    let place = |field: &&TypeLayout| {
        let offset = align_of(field).round_up(end);
        end = offset.wrapping_add(field.alloc_size());
        offset
    };
    let field_offsets = fields.iter().map(place).collect();
    let strictest = fields.iter().map(|field| align_of(field)).max().unwrap_or(Align::ONE);
    TypeLayout {
        bits: strictest.round_up(end).wrapping_mul(8),
        scalable: fields.iter().any(|field| field.scalable),
        align: if packed { Align::ONE } else { strictest.max(aggregate.abi) },
        preferred_align: strictest.max(aggregate.preferred),
        field_offsets,
        depth: fields.iter().map(|field| field.depth + 1).max().unwrap_or(0),
    }
}
