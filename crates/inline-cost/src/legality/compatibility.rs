//! Whether code that was compiled one way may become part of a function that is compiled another way.

use optsim_analysis::NoBuiltins;
use optsim_ir::{AttrKind, AttrSet, ByteSlice, Module};

use crate::{CostModel, CostOptions, Scene, Site};

/// Each changes how all of a function is instrumented, so both functions must have it or neither.
const MUST_AGREE: [AttrKind; 12] = [
    AttrKind::NoProfile,
    AttrKind::SafeStack,
    AttrKind::SanitizeAddress,
    AttrKind::SanitizeHwAddress,
    AttrKind::SanitizeMemTag,
    AttrKind::SanitizeMemory,
    AttrKind::SanitizeNumericalStability,
    AttrKind::SanitizeRealtime,
    AttrKind::SanitizeRealtimeBlocking,
    AttrKind::SanitizeThread,
    AttrKind::SanitizeType,
    AttrKind::ShadowCallStack,
];

const STRINGS_MUST_AGREE: [&str; 4] =
    ["use-sample-profile", "branch-protection-pauth-lr", "sign-return-address", "sign-return-address-key"];

impl CostModel {
    pub(crate) fn are_compatible(&mut self, scene: &Scene, site: Site) -> bool {
        let (module, options) = (scene.module, &self.rules.options);
        let (caller, callee) = (scene.attrs(site.caller), scene.attrs(site.callee));
        if caller == callee {
            return true;
        }
        let modes_mix =
            self.mixing.entry([caller, callee]).or_insert_with(|| modes_mix(module, options, caller, callee));
        *modes_mix
            && (options.ignore_features || {
                let [host, guest] = [caller, callee].map(|attrs| self.targets.index_of(module, attrs));
                self.targets.get(guest).fits_into(self.targets.get(host), module, module.body(site.callee))
            })
    }
}

/// Whether all but the processor and its features allows it.
fn modes_mix(module: &Module, options: &CostOptions, caller: AttrSet, callee: AttrSet) -> bool {
    let (host, guest) = (NoBuiltins::of(module, caller), NoBuiltins::of(module, callee));
    let mut denormals = denormal_modes(module, caller).into_iter().zip(denormal_modes(module, callee));

    (host == guest || options.allow_fewer_builtins && host.includes(&guest))
        && MUST_AGREE.iter().all(|kind| caller.has(module, *kind) == callee.has(module, *kind))
        && STRINGS_MUST_AGREE.iter().all(|key| caller.string(module, key) == callee.string(module, key))
        && (caller.has(module, AttrKind::StrictFp) || !callee.has(module, AttrKind::StrictFp))
        && denormals.all(|(host, guest)| host == guest || guest == b"dynamic")
}

/// How a function treats denormal results and operands: of any type, then of `float`.
fn denormal_modes(module: &Module, attrs: AttrSet) -> [&[u8]; 4] {
    let read = |key| {
        let text = attrs.string(module, key).filter(|text| !text.is_empty())?;
        Some(text.split_once_str(",").unwrap_or((text, text)))
    };
    let general = read("denormal-fp-math").unwrap_or((b"ieee", b"ieee"));
    let float = read("denormal-fp-math-f32").unwrap_or(general);
    [general.0, general.1, float.0, float.1]
}
