//! Where a call starts: its threshold, the bonuses on it, and what is saved by the call's going.

use optsim_analysis::{EntryCount, Probability};
use optsim_ir::{AttrKind, CallingConv, Op};

use crate::ledger::Ledger;
use crate::{CostCause, CostOptions, Scene, Sink, Site, ThresholdCause};

const OPT_SIZE_THRESHOLD: i32 = 50;
const MIN_SIZE_THRESHOLD: i32 = 5;
const COLD_CALLEE_THRESHOLD: i32 = 45;
const DEVIRTUALIZED_THRESHOLD: i32 = 100;

const SINGLE_BLOCK_PERCENT: i32 = 50;
const VECTOR_PERCENT: i32 = 150;
pub(crate) const LAST_CALL_BONUS: i32 = 15_000;

const COLD_CONVENTION_PENALTY: i32 = 2000;
/// A larger `byval` argument is copied by a loop or a call, whose size does not grow.
const MOST_COPIED_WORDS: u64 = 8;

/// What a call has been granted. The walk withdraws the first two if the callee turns out not to earn them.
#[derive(Clone, Copy, Default)]
pub(crate) struct Bonuses {
    pub(crate) single_block: i32,
    pub(crate) vectors: i32,
    pub(crate) last_call: i32,
}

/// How a call or its callee stands out by how often it runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Temperature {
    HotSite,
    LocallyHotSite,
    ColdSite,
    HotCallee,
    ColdCallee,
}

/// The facts about a call that pick its threshold from among the flags.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Standing {
    /// Whether it is an indirect call whose target the walk of another call has found.
    is_nested: bool,
    is_dead_end: bool,
    wants_min_size: bool,
    wants_small_size: bool,
    has_hint: bool,
    /// It counts neither at a dead end nor where size is all.
    temperature: Option<Temperature>,
}

impl Standing {
    pub(crate) fn of(scene: &Scene, options: &CostOptions, site: Site, is_nested: bool) -> Self {
        let (is_dead_end, wants_min_size) =
            (leads_to_unreachable(scene, site), scene.has(site.caller, AttrKind::MinSize));
        Self {
            is_nested,
            is_dead_end,
            wants_min_size,
            wants_small_size: scene.has(site.caller, AttrKind::OptSize),
            has_hint: scene.has(site.callee, AttrKind::InlineHint),
            temperature: if is_dead_end || wants_min_size { None } else { temperature(scene, options, site) },
        }
    }

    /// The threshold before any bonus.
    #[inline]
    pub(crate) fn threshold(self, options: &CostOptions) -> i32 {
        let mut unheard = ();
        let mut ledger = Ledger::new(&mut unheard);
        self.enter_threshold(options, &mut ledger);
        ledger.threshold()
    }

    #[inline]
    fn enter_threshold(self, options: &CostOptions, ledger: &mut Ledger<impl Sink>) {
        use ThresholdCause as By;
        let base = options.threshold.unwrap_or(options.default_threshold);
        ledger.set_threshold(By::Base, if self.is_nested { DEVIRTUALIZED_THRESHOLD } else { base });
        let mut bound = |cause, pick: fn(i32, i32) -> i32, limit: Option<i32>| {
            if let Some(limit) = limit {
                ledger.set_threshold(cause, pick(ledger.threshold(), limit));
            }
        };
        let outright = |_, limit| limit;
        // Whoever names a threshold gets it, whatever the size attributes say.
        let by_default = |limit| options.threshold.is_none().then_some(limit);

        if self.is_dead_end {
            return bound(By::DeadEnd, outright, Some(0));
        } else if self.wants_min_size {
            return bound(By::MinSize, i32::min, by_default(MIN_SIZE_THRESHOLD));
        }
        bound(By::OptSize, i32::min, by_default(OPT_SIZE_THRESHOLD).filter(|_| self.wants_small_size));
        bound(By::InlineHint, i32::max, self.has_hint.then_some(options.hint_threshold));
        match self.temperature {
            Some(Temperature::HotSite) => bound(By::HotSite, outright, Some(options.hot_site_threshold)),
            Some(Temperature::LocallyHotSite) => {
                bound(By::LocallyHotSite, outright, options.locally_hot_site_threshold)
            }
            Some(Temperature::ColdSite) => bound(By::ColdSite, i32::min, Some(options.cold_site_threshold)),
            Some(Temperature::HotCallee) => bound(By::HotCallee, i32::max, Some(options.hint_threshold)),
            Some(Temperature::ColdCallee) => {
                bound(By::ColdCallee, i32::min, options.cold_callee_threshold.or(by_default(COLD_CALLEE_THRESHOLD)));
            }
            None => {}
        }
    }

    /// A cold call gets no bonus, not even for being the last: growing its caller could keep that from being inlined.
    fn gets_bonuses(self) -> bool {
        !self.is_dead_end && !matches!(self.temperature, Some(Temperature::ColdSite | Temperature::ColdCallee))
    }
}

/// Enters in the ledger all that depends on the call alone.
///
/// Every bonus is granted up front, so that the threshold only falls and the walk can stop once the cost passes it.
pub(crate) fn open(
    scene: &Scene,
    options: &CostOptions,
    site: Site,
    is_nested: bool,
    ledger: &mut Ledger<impl Sink>,
) -> Bonuses {
    let (standing, mut bonuses) = (Standing::of(scene, options, site, is_nested), Bonuses::default());
    standing.enter_threshold(options, ledger);
    if standing.gets_bonuses() {
        if !standing.wants_min_size {
            bonuses.single_block = ledger.threshold().wrapping_mul(SINGLE_BLOCK_PERCENT) / 100;
            bonuses.vectors = ledger.threshold().wrapping_mul(VECTOR_PERCENT) / 100;
            ledger.allow(ThresholdCause::SingleBlock, bonuses.single_block);
            ledger.allow(ThresholdCause::Vectors, bonuses.vectors);
        }
        if scene.is_last_call(site) {
            bonuses.last_call = LAST_CALL_BONUS;
            ledger.charge(CostCause::LastCall, -LAST_CALL_BONUS);
        }
    }
    ledger.charge(CostCause::CallRemoved, -call_cost(scene, options, site));
    if scene.module.function(site.callee).convention == CallingConv::COLD {
        ledger.charge(CostCause::ColdConvention, COLD_CONVENTION_PENALTY);
    }
    bonuses
}

/// What is known of the call comes before what is known of the callee.
fn temperature(scene: &Scene, options: &CostOptions, site: Site) -> Option<Temperature> {
    let wants_speed = !scene.has(site.caller, AttrKind::OptSize);
    if wants_speed && scene.is_hot(site) {
        Some(Temperature::HotSite)
    } else if options.locally_hot_site_threshold.is_some() && wants_speed && is_locally_hot(scene, options, site) {
        Some(Temperature::LocallyHotSite)
    } else if is_cold(scene, options, site) {
        Some(Temperature::ColdSite)
    } else if scene.hotness?.is_entry_hot(scene.module, site.callee) {
        Some(Temperature::HotCallee)
    } else {
        scene.hotness?.is_entry_cold(scene.module, site.callee).then_some(Temperature::ColdCallee)
    }
}

fn is_locally_hot(scene: &Scene, options: &CostOptions, site: Site) -> bool {
    scene.frequencies.map(|cache| cache.get(scene.module, site.caller)).is_some_and(|frequencies| {
        let least = frequencies.entry().checked_mul(options.locally_hot_ratio);
        least.is_some_and(|least| frequencies.get(scene.block(site)) >= least)
    })
}

fn is_cold(scene: &Scene, options: &CostOptions, site: Site) -> bool {
    if let Some(profile) = scene.profile() {
        // A call without samples is cold if its caller has some.
        let was_missed = || scene.is_sampled() && EntryCount::of(scene.module, site.caller).is_some();
        return scene.call_count(site).map_or_else(was_missed, |count| profile.is_cold(count));
    }
    scene.frequencies.map(|cache| cache.get(scene.module, site.caller)).is_some_and(|frequencies| {
        frequencies.get(scene.block(site)) < Probability::new(options.cold_percent, 100).of(frequencies.entry())
    })
}

/// Whether the block in which the call returns ends in `unreachable`.
fn leads_to_unreachable(scene: &Scene, site: Site) -> bool {
    let (body, block) = (scene.caller_body(site), scene.block(site));
    let after = if matches!(body[site.call].op, Op::Invoke(_)) { body.successors(block).next() } else { Some(block) };
    after.and_then(|after| body.terminator(after)).is_some_and(|last| matches!(body[last].op, Op::Unreachable))
}

/// The cost of making a call: an instruction for it and for each argument, or a load and a store for each copied word.
pub(crate) fn call_cost(scene: &Scene, options: &CostOptions, site: Site) -> i64 {
    let (module, call) = (scene.module, scene.call(site));
    let passing = |index: usize| {
        let space = module.address_space(scene.caller_body(site).type_of(module, call.args[index]))?;
        let bits = module.layout(scene.byval_type(&call, index)?).ok()?.bits;
        Some(2 * bits.div_ceil(module.data_layout().pointer_bits(space).into()).min(MOST_COPIED_WORDS))
    };
    let instructions: u64 = (0..call.args.len()).map(|index| passing(index).unwrap_or(1)).sum();
    (options.instructions(instructions + 1) + i64::from(options.call_penalty)).min(i32::MAX.into())
}
