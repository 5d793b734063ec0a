//! Cost-benefit analysis: a hot call is inlined if the cycles that it saves are worth the size that it adds.

use optsim_analysis::{BlockFrequencies, EntryCount};
use optsim_ir::BlockId;
use optsim_profile::SummaryKind;

use crate::{CostOptions, Scene, Site};

/// What inlining a hot call adds and saves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CostBenefit {
    /// The cost of the blocks that ever ran, less the allowance. It is at least 1.
    pub size: u128,
    /// The cost of the call and of what folds away, each times how often it ran.
    pub savings: u128,
}

/// Why cost-benefit analysis did not run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NoBenefitAnalysis {
    /// The module has no profile summary, or no pass has asked for it.
    NoProfile,
    /// The asking pass has no block frequencies.
    NoFrequencies,
    /// `-inline-enable-cost-benefit-analysis=false`.
    TurnedOff,
    /// The profile is not from plain instrumentation. The analysis needs exact block counts, which samples don't give.
    ProfileKind(SummaryKind),
    /// The caller has no entry count.
    CallerNotCounted,
    /// The call is not hot.
    NotHot,
    /// The callee has no entry count, or was never called.
    CalleeNotCounted,
    /// The threshold is 0, which is how a build asks that hot calls be left for later.
    ZeroThreshold,
}

/// The counts against which a call's savings are measured.
#[derive(Clone, Copy)]
pub(crate) struct Counts<'a> {
    frequencies: &'a BlockFrequencies,
    /// The callee's entry count, which is not 0.
    callee: u64,
    /// The least count that is hot.
    hot: u64,
}

/// The counts for a call that the analysis applies to.
pub(crate) fn applies<'a>(
    scene: &Scene<'a>,
    options: &CostOptions,
    site: Site,
) -> Result<Counts<'a>, NoBenefitAnalysis> {
    let (profile, kind) = scene.hotness.and_then(|it| Some((it, it.kind()?))).ok_or(NoBenefitAnalysis::NoProfile)?;
    let cache = scene.frequencies.ok_or(NoBenefitAnalysis::NoFrequencies)?;
    match options.cost_benefit {
        Some(false) => return Err(NoBenefitAnalysis::TurnedOff),
        None if kind != SummaryKind::Instrumentation => return Err(NoBenefitAnalysis::ProfileKind(kind)),
        _ => {}
    }
    EntryCount::of(scene.module, site.caller).ok_or(NoBenefitAnalysis::CallerNotCounted)?;
    if !scene.is_hot(site) {
        return Err(NoBenefitAnalysis::NotHot);
    }
    let callee = EntryCount::of(scene.module, site.callee)
        .filter(|count| *count > 0 && scene.module.body(site.callee).is_some());
    let callee = callee.ok_or(NoBenefitAnalysis::CalleeNotCounted)?;
    Ok(Counts { frequencies: cache.get(scene.module, site.callee), callee, hot: profile.hot_count() })
}

impl Counts<'_> {
    /// How often a block of the callee ran.
    pub(crate) fn of_block(self, block: BlockId) -> u64 {
        self.frequencies.count_in(self.callee, block)
    }

    /// `folded` is the cost of what folds away in the callee, weighted by counts over all calls to it. `warm_cost`
    /// leaves out the blocks that never ran, since those can be moved out of the way.
    pub(crate) fn measure(
        self,
        scene: &Scene,
        options: &CostOptions,
        site: Site,
        folded: u128,
        warm_cost: i32,
    ) -> CostBenefit {
        let folded_per_call = folded.wrapping_add((self.callee / 2).into()) / u128::from(self.callee);
        let per_call = folded_per_call.wrapping_add(crate::threshold::call_cost(scene, options, site) as u128);
        let calls = scene.block_count(site.caller, scene.block(site)).unwrap_or(0);
        let size = (i64::from(warm_cost) - i64::from(options.size_allowance)).max(1);
        CostBenefit { size: size as u128, savings: per_call.wrapping_mul(calls.into()) }
    }

    /// Whether the savings are worth the size. Between the two multipliers, that is left to the threshold.
    pub(crate) fn judge(self, options: &CostOptions, found: CostBenefit) -> Option<bool> {
        let price = found.size.wrapping_mul(self.hot.into());
        let pays_at = |multiplier: u32| found.savings.wrapping_mul(multiplier.into()) >= price;
        if pays_at(options.accept_multiplier) {
            Some(true)
        } else {
            (!pays_at(options.refuse_multiplier)).then_some(false)
        }
    }
}
