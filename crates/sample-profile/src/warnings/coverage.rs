//! Warning of a function that little of its profile applied to, which usually means that the source has changed.

use optsim_ir::{Module, SecondaryMap};

use crate::loader::Visit;
use crate::weights::BlockSamples;

/// Holds what was applied against what is available, if the flags ask for that.
pub(crate) fn check(module: &Module, visit: &mut Visit<'_>, samples: &BlockSamples) {
    let options = visit.settings.sample;
    if options.min_record_coverage == 0 && options.min_sample_coverage == 0 {
        return;
    }
    let profile = &*visit.profile;
    let (mut records, mut applied_records, mut available) = (0, 0, 0u64);
    let mut applied_in = SecondaryMap::<_, u64>::new();
    samples.applied.keys().for_each(|&(id, _)| applied_in[id] += 1);
    // An inlinee that is not hot is not expected to be inlined again, so its records are not counted.
    let mut pending = vec![visit.samples];
    while let Some(id) = pending.pop() {
        applied_records += applied_in[id];
        for line in profile[id].lines() {
            records += 1;
            available = available.saturating_add(line.count);
        }
        let inlinees = profile[id].inlinees().iter().map(|inlinee| inlinee.samples);
        pending.extend(inlinees.filter(|&inlinee| !profile.is_context_sensitive() && visit.heat(inlinee).is_hot));
    }
    let applied = samples.applied.values().copied().fold(0, u64::saturating_add);
    warn_if_short(module, visit, "records", applied_records, records, options.min_record_coverage);
    warn_if_short(module, visit, "samples", applied, available, options.min_sample_coverage);
}

fn warn_if_short(module: &Module, visit: &mut Visit<'_>, what: &str, applied: u64, available: u64, least: u32) {
    let percentage = (u128::from(applied) * 100).checked_div(available.into()).unwrap_or(100);
    if percentage < least.into()
        && let Some(subprogram) = visit.subprogram(module)
    {
        let (file, line) = (module.filename(subprogram.id).unwrap_or_default(), subprogram.line);
        visit.remarks.warn(format!(
            "{file}:{line}: {applied} of {available} available profile {what} ({percentage}%) were applied"
        ));
    }
}
