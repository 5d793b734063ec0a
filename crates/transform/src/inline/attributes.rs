//! The caller's own attributes, which must now hold for the callee's code as well.

use optsim_analysis::FunctionUses;
use optsim_ir::{Attr, AttrKind, AttrSet, ByteSlice, Context, GlobalId, Module};

/// Liberties that the caller keeps only if the callee allows them too.
const IF_BOTH: [&str; 4] = ["less-precise-fpmad", "no-infs-fp-math", "no-nans-fp-math", "no-signed-zeros-fp-math"];

/// Restrictions that the caller takes over from the callee.
const IF_EITHER: [&str; 2] = ["no-jump-tables", "profile-sample-accurate"];
const FLAGS_IF_EITHER: [AttrKind; 3] =
    [AttrKind::NoImplicitFloat, AttrKind::SpeculativeLoadHardening, AttrKind::NullPointerIsValid];

/// The levels of stack protection, from the strongest.
const PROTECTORS: [AttrKind; 3] = [AttrKind::SspReq, AttrKind::SspStrong, AttrKind::Ssp];

/// Gives the caller the callee's garbage collector and exception personality, where it has none.
pub(super) fn adopt_runtime(module: &mut Module, caller: GlobalId, callee: GlobalId, uses: &mut FunctionUses) {
    let (gc, personality) = (module.function(callee).gc, module.function(callee).personality);
    if let (Some(personality), None) = (personality, module.function(caller).personality) {
        uses.add(module, &[personality.into()]);
    }
    let caller = module.function_mut(caller);
    (caller.gc, caller.personality) = (caller.gc.or(gc), caller.personality.or(personality));
}

pub(super) fn merge(module: &mut Module, caller: GlobalId, callee: GlobalId) {
    let attrs = module.function(caller).attrs;
    let (outer, inner) = (attrs.function(module), module.function(callee).attrs.function(module));
    let merged = if outer == inner { outer } else { merged(module, outer, inner) };
    if merged != outer {
        module.function_mut(caller).attrs = attrs.map_function(module, |_| merged);
    }
}

fn merged(context: &Context, outer: AttrSet, inner: AttrSet) -> AttrSet {
    let is_on = |set: AttrSet, key| set.string(context, key).is_some_and(|value| value == "true");
    let mut set = outer;
    for key in IF_BOTH.into_iter().filter(|key| is_on(outer, key) && !is_on(inner, key)) {
        set = set.with_string(context, key, "false");
    }
    for key in IF_EITHER.into_iter().filter(|key| is_on(inner, key) && !is_on(outer, key)) {
        set = set.with_string(context, key, "true");
    }
    for kind in FLAGS_IF_EITHER.into_iter().filter(|kind| inner.has(context, *kind)) {
        set = set.with(context, Attr::Flag(kind));
    }
    if outer.has(context, AttrKind::MustProgress) && !inner.has(context, AttrKind::MustProgress) {
        set = set.without(context, AttrKind::MustProgress);
    }

    // A caller that has no stack protector is meant to have none.
    let protector = |set: AttrSet| PROTECTORS.iter().position(|kind| set.has(context, *kind));
    if let Some((own, wanted)) = protector(outer).zip(protector(inner)).filter(|(own, wanted)| wanted < own) {
        set = set.without(context, PROTECTORS[own]).with(context, Attr::Flag(PROTECTORS[wanted]));
    }

    let number = |set: AttrSet, key| set.string(context, key)?.to_str().ok()?.parse::<u64>().ok();
    let take = |set: AttrSet, key| inner.string(context, key).map_or(set, |value| set.with_string(context, key, value));
    if outer.string(context, "probe-stack").is_none() {
        set = take(set, "probe-stack");
    }
    if number(outer, "stack-probe-size").is_none_or(|own| number(inner, "stack-probe-size") < Some(own)) {
        set = take(set, "stack-probe-size");
    }
    match [outer, inner].map(|set| number(set, "min-legal-vector-width")) {
        [Some(_), None] => set.without_string(context, "min-legal-vector-width"),
        [Some(own), Some(wanted)] if own < wanted => take(set, "min-legal-vector-width"),
        _ => set,
    }
}
