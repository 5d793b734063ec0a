//! What a module offers a heap profile: its calls, as the frames that `memprof-use` would look up.

use optsim_ir::{MdId, Module};
use optsim_profile::Guid;
use optsim_profile::heap::Frame;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::frames::frames_at;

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
