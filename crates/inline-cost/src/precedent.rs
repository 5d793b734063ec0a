//! How far a verdict carries: the thresholds under which the same call, of the same callee, gets the same answer.
//!
//! A higher threshold never turns a yes into a no. So a no holds for all lower thresholds, and a yes holds down to
//! where the walk's cost would have met the threshold at some step.

use std::ops::RangeInclusive;

use optsim_ir::{AttrKind, GlobalId};
use smallvec::SmallVec;

use crate::knobs::call_attrs;
use crate::threshold::Standing;
use crate::{CostModel, CostOptions, Event, Scene, Sink, Site, ThresholdCause};

/// Between these thresholds, no bonus is lost to rounding and nothing wraps around.
const ORDERLY: RangeInclusive<i32> = 4..=100_000;
/// Nor does any cost wrap around, with these multipliers.
const ORDERLY_MULTIPLIERS: RangeInclusive<i32> = 1..=1024;

/// Whether a call is to be inlined, and what that rests on besides the IR and the flags that are not thresholds.
#[derive(Clone, Debug)]
pub struct Precedent {
    /// The answer.
    pub inlines: bool,
    /// Whether it is a no by attributes, which holds whatever the callee's body is.
    pub is_ban: bool,
    /// None, if attributes gave the answer. The call's own walk comes first, then those nested in it.
    walks: SmallVec<[Walked; 1]>,
}

#[derive(Clone, Debug)]
struct Walked {
    callee: GlobalId,
    standing: Standing,
    /// The thresholds that the walk may start from.
    thresholds: RangeInclusive<i32>,
}

impl Precedent {
    /// An answer that was given without a walk, and that no threshold bears on.
    pub fn by_attributes(scene: &Scene, site: Site, inlines: bool) -> Self {
        // A callee that must be inlined is refused only for what its body holds.
        let is_ban = !inlines && !scene.module.call_has(&scene.call(site), AttrKind::AlwaysInline);
        Self { inlines, is_ban, walks: SmallVec::new() }
    }

    /// Whether the answer is sure to be the same under `options`, which differ only in their thresholds.
    #[inline]
    pub fn holds_under(&self, options: &CostOptions) -> bool {
        self.walks.iter().all(|walk| walk.thresholds.contains(&walk.standing.threshold(options)))
    }

    /// The functions that were walked beside the callee, as the targets of its indirect calls.
    pub fn other_functions(&self) -> impl Iterator<Item = GlobalId> {
        self.walks.iter().skip(1).map(|walk| walk.callee)
    }
}

/// Follows a walk, to find the step at which it came nearest to its threshold.
#[derive(Default)]
struct Headroom {
    cost: i64,
    threshold: i64,
    /// The highest cost under each threshold that the walk has had.
    peaks: SmallVec<[Peak; 3]>,
    has_override: bool,
    nested: Vec<Site>,
}

struct Peak {
    cost: i64,
    threshold: i64,
}

impl Sink for Headroom {
    #[inline(always)]
    fn record(&mut self, event: Event) {
        match event {
            Event::Cost(_, change) => self.cost += change,
            Event::Threshold(cause, change) => {
                self.threshold += change;
                self.has_override |= cause == ThresholdCause::Attribute;
            }
            Event::Enter(_) | Event::Leave(_) => self.compare(),
            Event::Nested(site) => self.nested.push(site),
            _ => {}
        }
    }
}

impl Headroom {
    #[inline]
    fn compare(&mut self) {
        match self.peaks.last_mut() {
            Some(peak) if peak.threshold == self.threshold => peak.cost = peak.cost.max(self.cost),
            _ => self.peaks.push(Peak { cost: self.cost, threshold: self.threshold }),
        }
    }

    /// A start from which the walk, which began at `start` and said yes, would stay below its threshold throughout.
    fn least_start(mut self, start: i32) -> i32 {
        self.compare();
        let needed = |&Peak { cost, threshold }: &Peak| match cost {
            ..0 => 0,
            _ if threshold == start.into() => cost + 1,
            // The bonuses are in proportion to the start, but for rounding.
            _ => (cost + 2) * i64::from(start) / (threshold - 1) + 1,
        };
        self.peaks.iter().map(needed).max().unwrap_or(0).min(start.into()) as i32
    }
}

impl CostModel {
    /// Decides a call as [`Self::assess`] does, for a pass that will meet it again under other thresholds.
    pub fn precedent(&mut self, scene: &Scene, site: Site) -> Precedent {
        let mut headroom = Headroom::default();
        let assessment = match self.without_walking(scene, site) {
            Some(verdict) => return Precedent::by_attributes(scene, site, verdict.inlines()),
            None => self.weigh(scene, site, site.callee, &mut headroom).assessment,
        };
        let walked = |site: Site, is_nested| {
            let standing = Standing::of(scene, &self.rules.options, site, is_nested);
            let start = standing.threshold(&self.rules.options);
            Walked { callee: site.callee, standing, thresholds: start..=start }
        };
        let mut walks: SmallVec<[_; 1]> = SmallVec::from_iter([walked(site, false)]);
        walks.extend(headroom.nested.drain(..).map(|nested| walked(nested, true)));

        let (inlines, start) = (assessment.verdict.inlines(), *walks[0].thresholds.start());
        if ORDERLY.contains(&start) && !headroom.has_override && !self.is_overridden(scene, site) {
            walks[0].thresholds = match assessment.cost_benefit {
                Some(_) => ORDERLY,
                None if inlines => headroom.least_start(start)..=*ORDERLY.end(),
                None => 0..=start,
            };
        }
        Precedent { inlines, is_ban: false, walks }
    }

    /// Whether attributes of the call set its cost or threshold, which they do only if the walk gets to its end.
    fn is_overridden(&self, scene: &Scene, site: Site) -> bool {
        let (knobs, attrs) = (&self.rules.knobs, call_attrs(scene.module, &scene.call(site)));
        [knobs.cost, knobs.threshold].iter().any(|knob| knob.read(scene.module, attrs).is_some())
            || knobs.multiplier.read(scene.module, attrs).is_some_and(|by| !ORDERLY_MULTIPLIERS.contains(&by))
    }
}
