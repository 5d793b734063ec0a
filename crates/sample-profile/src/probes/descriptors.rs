//! The checksum of each function's shape, which tells whether its probes are still those of a profile.

use optsim_analysis::Hotness;
use optsim_ir::{GlobalId, Linkage, Module};
use optsim_profile::Guid;
use optsim_profile::sample::{SampleProfile, SamplesId};
use rustc_hash::FxHashMap;

use crate::matching::identities::symbol;

pub(super) const DESCRIPTORS: &str = "llvm.pseudo_probe_desc";
const KNOWN_MISMATCH: &str = "profile-checksum-mismatch";

/// A profile is refused if this many functions are hot at this cutoff, and this percentage of them have changed.
const FEWEST_HOT: usize = 50;
const HOT_CUTOFF: u64 = 800_000;
const MOST_CHANGED_PERCENTAGE: usize = 80;

/// Whether a profile needs probes that the module does not have.
pub fn lacks_probes(module: &Module, profile: &SampleProfile) -> bool {
    profile.is_probe_based() && !module.named_metadata.contains_key(&module.symbol(DESCRIPTORS))
}

/// Most of the hot functions of a probe-based profile have changed their shape.
#[derive(Debug, thiserror::Error)]
#[error("the sample profile is too old: {changed} of its {hot} hot functions have changed; profile again")]
pub struct Outdated {
    changed: usize,
    hot: usize,
}

#[derive(Debug, Default)]
pub(crate) struct Descriptors(FxHashMap<Guid, u64>);

impl Descriptors {
    /// Where a function has several, the first counts.
    pub(crate) fn of(module: &Module) -> Self {
        let read = |&node| {
            let mut numbers = module.node(node)?.operands().map(|operand| module.md_u64(operand));
            Some((Guid(numbers.next()??), numbers.next()??))
        };
        Self(module.named_nodes(DESCRIPTORS).iter().rev().filter_map(read).collect())
    }

    pub(crate) fn checksum(&self, function: Guid) -> Option<u64> {
        self.0.get(&function).copied()
    }

    pub(crate) fn checksum_of(&self, module: &Module, profile: &SampleProfile, function: GlobalId) -> Option<u64> {
        self.checksum(Guid::of(profile.names().shorten(symbol(module, function))))
    }

    /// Whether a function still has the shape that `recorded` sums up. An imported one may not be the copy that was
    /// described, so it is marked by whoever had that copy.
    pub(crate) fn is_unchanged(
        &self,
        module: &Module,
        profile: &SampleProfile,
        function: GlobalId,
        recorded: u64,
    ) -> bool {
        let is_imported = module.global(function).linkage == Linkage::AvailableExternally;
        match self.checksum_of(module, profile, function).filter(|_| !is_imported) {
            Some(checksum) => checksum == recorded,
            None => module.function(function).attrs.function(module).string(module, KNOWN_MISMATCH).is_none(),
        }
    }

    /// Refuses a profile that would do more harm than good.
    pub(crate) fn check_age(&self, profile: &SampleProfile, hotness: &Hotness) -> Result<(), Outdated> {
        let mut cutoffs = hotness.summary().into_iter().flat_map(|summary| &summary.cutoffs);
        let Some(cutoff) = cutoffs.find(|cutoff| u64::from(cutoff.share) >= HOT_CUTOFF) else { return Ok(()) };
        let (mut hot, mut changed) = (0, 0);
        let is_listed = |id: SamplesId| {
            if profile.is_context_sensitive() {
                profile.is_recorded(id)
            } else {
                profile.root(profile[id].function) == Some(id)
            }
        };
        let listed = profile.all_samples().filter(|&(id, _)| is_listed(id)).map(|(_, samples)| samples);
        for samples in listed.filter(|samples| samples.total >= cutoff.min_count) {
            if let Some(checksum) = self.checksum(profile.names().guid(samples.function)) {
                hot += 1;
                changed += usize::from(checksum != samples.checksum);
            }
        }
        let is_outdated = hot >= FEWEST_HOT && changed * 100 >= hot * MOST_CHANGED_PERCENTAGE;
        if is_outdated { Err(Outdated { changed, hot }) } else { Ok(()) }
    }
}
