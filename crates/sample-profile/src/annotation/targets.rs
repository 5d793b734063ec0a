//! The value profile of an indirect call: its commonest targets, and those that were already promoted.

use std::cmp::Reverse;

use optsim_analysis::{ProfiledValue, ValueProfile};
use optsim_ir::{InstId, Module};
use optsim_profile::Guid;

use super::set_profile;
use crate::loader::Visit;
use crate::matching::lookup::Site;
use crate::probes::{self, Factor};

/// How often the call at a site ran: the calls that were made, and those that were promoted and inlined.
pub(crate) fn call_count(visit: &Visit<'_>, site: Site, factor: Factor) -> u64 {
    let made = visit.profile[site.samples].targets_at(site.place).iter().map(|target| factor.reduce(target.count));
    // The targets of a context count all its calls already.
    let inlined =
        if visit.profile.is_context_sensitive() { 0 } else { visit.profile.inlined_entries(site.samples, site.place) };
    made.fold(inlined, u64::wrapping_add)
}

/// Lists the targets that the profile has for `call`. A target that was promoted stays marked so, and is not counted.
pub(super) fn annotate(module: &mut Module, visit: &mut Visit<'_>, call: InstId) {
    let Some(site) = visit.site(module, call) else { return };
    let targets = visit.profile[site.samples].targets_at(site.place);
    if targets.is_empty() {
        return;
    }
    let factor =
        if visit.profile.is_probe_based() { probes::factor(module, visit.body(module), call) } else { Factor::WHOLE };
    let mut listed = ValueProfile { total: call_count(visit, site, factor), ..current(module, visit, call) };
    if listed.total == 0 {
        if visit.settings.sample.overwrite_weights {
            set_profile(module, visit, call, None);
        }
        return;
    }
    listed.values.retain(|seen| seen.count == ValueProfile::PROMOTED);
    let promoted = listed.values.len();
    for target in targets {
        let (Guid(value), count) = (visit.profile.names().guid(target.callee), factor.reduce(target.count));
        if listed.values[..promoted].iter().any(|seen| seen.value == value) {
            listed.total = listed.total.wrapping_sub(count);
        } else {
            listed.values.push(ProfiledValue { value, count });
        }
    }
    write(module, visit, call, listed);
}

/// The targets that `call` has been promoted to.
pub(crate) fn promoted(module: &Module, visit: &Visit<'_>, call: InstId) -> Vec<Guid> {
    let listed = current(module, visit, call).values.into_iter();
    listed.filter(|seen| seen.count == ValueProfile::PROMOTED).map(|seen| Guid(seen.value)).collect()
}

/// Notes that `target` has a direct call of its own, so that no later pass gives it another.
pub(crate) fn mark_promoted(module: &mut Module, visit: &Visit<'_>, call: InstId, target: Guid) {
    let mut listed = current(module, visit, call);
    if let Some(index) = listed.values.iter().position(|seen| seen.value == target.0) {
        listed.total = listed.total.wrapping_sub(listed.values.remove(index).count);
    }
    listed.values.push(ProfiledValue { value: target.0, count: ValueProfile::PROMOTED });
    write(module, visit, call, listed);
}

fn limit(visit: &Visit<'_>) -> usize {
    visit.settings.inlining.max_promotions as usize
}

fn current(module: &Module, visit: &Visit<'_>, call: InstId) -> ValueProfile {
    let kind = ValueProfile::CALL_TARGETS;
    let listed = ValueProfile::of(module, visit.body(module), call);
    let listed = listed.filter(|listed| listed.kind == kind && !listed.values.is_empty());
    let mut listed = listed.unwrap_or(ValueProfile { kind, total: 0, values: Vec::new() });
    listed.values.truncate(limit(visit));
    listed
}

fn write(module: &mut Module, visit: &Visit<'_>, call: InstId, mut listed: ValueProfile) {
    listed.values.sort_unstable_by_key(|seen| Reverse((seen.count, seen.value)));
    listed.values.truncate(limit(visit));
    if !listed.values.is_empty() {
        set_profile(module, visit, call, Some(listed.node(module)));
    }
}
