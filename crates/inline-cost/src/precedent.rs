//! How far a verdict carries: the thresholds under which the same call, of the same callee, gets the same answer.
//!
//! A higher threshold never turns a yes into a no. So a no holds for all lower thresholds, and a yes holds down to
//! where the walk's cost would have met the threshold at some step.

use std::ops::RangeInclusive;

use optsim_ir::{AttrKind, AttrSet, Call, ConstId, GlobalId};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::knobs::call_attrs;
use crate::threshold::Standing;
use crate::walk::{Argument, Pointer, arguments};
use crate::{Assessment, CostModel, CostOptions, Event, Scene, Sink, Site, ThresholdCause, benefit};

/// Between these thresholds, no bonus is lost to rounding and nothing wraps around.
const ORDERLY: RangeInclusive<i32> = 4..=100_000;
/// Nor does any cost wrap around, with these multipliers.
const ORDERLY_MULTIPLIERS: RangeInclusive<i32> = 1..=1024;

/// A smaller callee is walked sooner than its walk is looked up.
const WORTH_SHARING: usize = 24;

/// Whether a call is to be inlined, and what that rests on besides the IR and the flags that are not thresholds.
#[derive(Clone, Debug)]
pub struct Precedent {
    /// The answer.
    pub inlines: bool,
    /// Whether it is a no by attributes, which holds whatever the callee's body is.
    pub is_ban: bool,
    /// None, if attributes gave the answer. The call's own walk comes first, then those nested in it.
    walks: SmallVec<Walked, 1>,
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

/// The walks that have been made of one callee, which has not changed since. Another call that is alike needs none.
#[derive(Debug, Default)]
pub struct Precedents(FxHashMap<Circumstances, Precedent>);

/// All that most walks take from their call.
#[derive(Debug, PartialEq, Eq, Hash)]
struct Circumstances {
    standing: Standing,
    is_last_call: bool,
    call: Call,
    caller: AttrSet,
    /// A pointer's root is given as the first argument that has it.
    arguments: Vec<(Option<ConstId>, Option<Pointer<usize>>)>,
}

/// Follows a walk, to find the step at which it came nearest to its threshold.
#[derive(Default)]
struct Headroom {
    cost: i64,
    threshold: i64,
    /// The highest cost under each threshold that the walk has had.
    peaks: SmallVec<Peak, 3>,
    has_override: bool,
    nested: Vec<Site>,
    has_searched_caller: bool,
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
            Event::CallerSearched => self.has_searched_caller = true,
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
    /// Decides a call as [`Self::assess`] does, for a pass that will meet it again under other thresholds. `known` are
    /// those of the callee.
    pub fn precedent(&mut self, scene: &Scene, site: Site, known: &mut Precedents) -> Precedent {
        if let Some(verdict) = self.without_walking(scene, site) {
            return Precedent::by_attributes(scene, site, verdict.inlines());
        }
        let circumstances = self.circumstances(scene, site);
        let alike = circumstances.as_ref().and_then(|circumstances| known.0.get(circumstances));
        if let Some(precedent) = alike.filter(|precedent| precedent.holds_under(&self.rules.options)) {
            return precedent.clone();
        }
        let mut headroom = Headroom::default();
        let assessment = self.weigh(scene, site, site.callee, &mut headroom).assessment;
        let circumstances = circumstances.filter(|_| headroom.nested.is_empty() && !headroom.has_searched_caller);
        let precedent = self.generalize(scene, site, assessment, headroom);
        known.0.extend(circumstances.map(|circumstances| (circumstances, precedent.clone())));
        precedent
    }

    /// None where a walk is sure to take more from its call, or is not worth sharing.
    fn circumstances(&self, scene: &Scene, site: Site) -> Option<Circumstances> {
        let options = &self.rules.options;
        let is_small = scene.module.body(site.callee)?.inst_count() < WORTH_SHARING;
        if is_small || site.caller == site.callee || benefit::applies(scene, options, site).is_ok() {
            return None;
        }
        let mut roots = SmallVec::<_, 8>::new();
        let anonymous = |Argument { value, pointer }| {
            roots.push(pointer.map(|pointer| pointer.root));
            let pointer = pointer.zip(roots.iter().position(|root| Some(root) == roots.last()));
            let renamed = |(Pointer { offset, offset_bits, is_on_stack, .. }, root)| Pointer {
                root,
                offset,
                offset_bits,
                is_on_stack,
            };
            (value.as_const(), pointer.map(renamed))
        };
        Some(Circumstances {
            standing: Standing::of(scene, options, site, false),
            is_last_call: scene.is_last_call(site),
            call: *scene.call(site).call,
            caller: scene.attrs(site.caller),
            arguments: arguments(scene, &self.rules, site).map(anonymous).collect(),
        })
    }

    fn generalize(&self, scene: &Scene, site: Site, assessment: Assessment, mut headroom: Headroom) -> Precedent {
        let walked = |site: Site, is_nested| {
            let standing = Standing::of(scene, &self.rules.options, site, is_nested);
            let start = standing.threshold(&self.rules.options);
            Walked { callee: site.callee, standing, thresholds: start..=start }
        };
        let mut walks: SmallVec<_, 1> = SmallVec::from_iter([walked(site, false)]);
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
