//! A module's calls as the frames by which a heap profile would name them.

use optsim_ir::{Context, MdId, Module};
use optsim_profile::Guid;
use optsim_profile::heap::Frame;
use rustc_hash::{FxHashMap, FxHashSet};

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

/// A call in the source, which may since have been inlined.
#[derive(Clone, Copy, Debug)]
pub struct FramedCall {
    /// How a profile would name it.
    pub frame: Frame,
    /// The scope of its debug location.
    pub scope: MdId,
    /// What it calls, unless it is indirect.
    pub callee: Option<Guid>,
}

/// Each call of `module` that has a debug location, once.
pub fn framed_calls(module: &Module) -> Vec<FramedCall> {
    let (mut calls, mut guids, mut seen) = (Vec::new(), FxHashMap::default(), FxHashSet::default());
    for (_, body) in module.definitions() {
        for inst in body.all_insts().filter(|&inst| module.called_intrinsic(body, inst).is_none()) {
            let Some((site, location)) = body.call_site(inst).zip(body[inst].location) else { continue };
            let mut callee = module.direct_callee(&site).map(|callee| Guid::of(module.name(callee)));
            for (frame, at) in frames_at(module, location, &mut guids).zip(module.inline_stack(location)) {
                calls.extend(seen.insert((frame, callee)).then_some(FramedCall { frame, scope: at.scope, callee }));
                callee = Some(frame.function);
            }
        }
    }
    calls
}
