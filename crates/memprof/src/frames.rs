//! A debug location, in the terms of a heap profile.

use optsim_ir::{Context, MdId};
use optsim_profile::Guid;
use optsim_profile::heap::Frame;
use rustc_hash::FxHashMap;

/// The frame of a call at `location`, then those that it was inlined through. `guids` remembers subprograms' hashes.
pub(crate) fn frames_at(
    context: &Context,
    location: MdId,
    guids: &mut FxHashMap<MdId, Guid>,
) -> impl Iterator<Item = Frame> {
    context.inline_stack(location).filter_map(|location| {
        let subprogram = context.subprogram(location.scope)?;
        Some(Frame {
            function: *guids.entry(subprogram.id).or_insert_with(|| Guid::of(subprogram.symbol_name())),
            line_offset: location.line.wrapping_sub(subprogram.line) & 0xFFFF,
            column: location.column.into(),
        })
    })
}
