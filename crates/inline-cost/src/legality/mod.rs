//! The verdicts that attributes and linkage give without a look at any cost.

mod compatibility;
mod viability;

use optsim_ir::AttrKind;

use crate::{CostModel, Reason, Scene, Site, Verdict};
pub use viability::check_viable;

impl CostModel {
    /// The verdict on a call that must be inlined or must not be. Where several reasons hold, the first is given.
    pub fn by_attributes(&mut self, scene: &Scene, site: Site) -> Option<Verdict> {
        let (module, call) = (scene.module, scene.call(site));
        let Site { caller, callee, .. } = site;
        let is_foreign_byval = |(index, argument): (usize, &_)| {
            let space = module.address_space(scene.caller_body(site).type_of(module, *argument));
            space.is_some_and(|space| space != module.data_layout().alloca_address_space)
                && scene.byval_type(&call, index).is_some()
        };
        let global = module.global(callee);

        Some(Verdict::Never(if scene.has(callee, AttrKind::PresplitCoroutine) {
            Reason::UnsplitCoroutine
        } else if call.args.iter().enumerate().any(is_foreign_byval) {
            Reason::ForeignByval
        } else if module.call_has(&call, AttrKind::AlwaysInline) {
            match check_viable(module, callee) {
                _ if call.call.attrs.has(module, AttrKind::NoInline) => Reason::NoInlineCall,
                Ok(()) => return Some(Verdict::Always(Reason::AlwaysInline)),
                Err(reason) => reason,
            }
        } else if !self.are_compatible(scene, site) {
            Reason::ConflictingAttributes
        } else if scene.has(caller, AttrKind::OptNone) {
            Reason::OptNoneCaller
        } else if scene.has(callee, AttrKind::NullPointerIsValid) && !scene.has(caller, AttrKind::NullPointerIsValid) {
            Reason::NullPointerValid
        } else if self.rules.is_interposable(global) {
            Reason::Interposable
        } else if scene.has(callee, AttrKind::NoInline) {
            Reason::NoInlineCallee
        } else if module.call_has(&call, AttrKind::NoInline) {
            Reason::NoInlineCall
        } else if self.rules.knobs.replaceable.is_in(module, scene.attrs(callee)) {
            Reason::LoaderReplaceable
        } else {
            return None;
        }))
    }
}
