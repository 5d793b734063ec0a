//! From the walk's totals to a verdict.

use optsim_analysis::Loops;
use optsim_ir::{AttrKind, BlockId, Dominators, Op};

use super::Walk;
use crate::benefit::Counts;
use crate::knobs::call_attrs;
use crate::{Assessment, CostBenefit, CostCause, Event, NoBenefitAnalysis, Reason, Sink, ThresholdCause, Verdict};

const LOOP_PENALTY: i64 = 25;

impl<S: Sink> Walk<'_, S> {
    /// The verdict by the cost and the threshold as they stand.
    pub(super) fn weighed(&self) -> Assessment {
        let verdict = Verdict::Weighed { cost: self.ledger.cost(), threshold: self.ledger.threshold() };
        Assessment { verdict, last_call_bonus: self.bonuses.last_call, cost_benefit: None }
    }

    /// The verdict once no block is left, or once the threshold has been passed between two.
    pub(super) fn conclude(&mut self, is_complete: bool) -> Assessment {
        if let Some(reason) = self.final_obstacle() {
            return if is_complete { Verdict::Never(reason).into() } else { self.weighed() };
        }
        self.charge_loops();
        self.settle_vector_bonus();
        self.apply_overrides();

        let counts = self.benefit.and_then(|counts| match self.ledger.threshold() {
            0 => Err(NoBenefitAnalysis::ZeroThreshold),
            _ => Ok(counts),
        });
        let found = counts.map(|counts| self.measure_benefit(counts));
        self.ledger.note(Event::Benefit(found));
        let verdict = match counts.ok().zip(found.ok()).and_then(|(counts, found)| counts.judge(self.options, found)) {
            Some(true) => Verdict::Always(Reason::BenefitOverCost),
            Some(false) => Verdict::Never(Reason::CostOverBenefit),
            None => return self.weighed(),
        };
        Assessment { cost_benefit: found.ok(), ..verdict.into() }
    }

    fn final_obstacle(&self) -> Option<Reason> {
        let (scene, site) = (self.request.scene, self.request.site);
        // Inlining the last call moves the callee's code, and does not copy it.
        if self.tally.has_unduplicable_call && !scene.is_last_call(site) {
            return Some(Reason::NoDuplicate);
        }
        let by_attribute =
            || self.request.rules.knobs.max_stack.read(self.module, [scene.attrs(site.caller).attrs(self.module), &[]]);
        let limit = self.options.max_stack.or_else(|| by_attribute()?.try_into().ok())?;
        (self.tally.stack_bytes > limit).then_some(Reason::StackSize)
    }

    /// Where size is all, each outermost loop that may run costs as a call does.
    fn charge_loops(&mut self) {
        if self.request.scene.has(self.request.site.caller, AttrKind::MinSize) {
            let loops = Loops::of(self.body, &Dominators::of(self.body));
            let live = loops.ids().filter(|id| loops.parent(*id).is_none() && !self.blocks.is_dead(loops.header(*id)));
            self.ledger.charge(CostCause::Loops, live.count() as i64 * LOOP_PENALTY);
        }
    }

    /// All of the bonus is kept where over half the instructions work on vectors, and half where over a tenth do.
    fn settle_vector_bonus(&mut self) {
        let (vectors, all) = (self.tally.vector_instructions, self.tally.instructions);
        if vectors <= all / 10 {
            self.ledger.allow(ThresholdCause::Vectors, -self.bonuses.vectors);
        } else if vectors <= all / 2 {
            self.ledger.allow(ThresholdCause::Vectors, -self.bonuses.vectors / 2);
        }
    }

    fn apply_overrides(&mut self) {
        let (module, knobs) = (self.module, &self.request.rules.knobs);
        let attrs = call_attrs(module, &self.request.scene.call(self.request.site));
        if let Some(cost) = knobs.cost.read(module, attrs) {
            self.ledger.set_cost(CostCause::Attribute, cost);
        }
        if let Some(multiplier) = knobs.multiplier.read(module, attrs) {
            self.ledger.set_cost(CostCause::Multiplier, self.ledger.cost().wrapping_mul(multiplier));
        }
        if let Some(threshold) = knobs.threshold.read(module, attrs) {
            self.ledger.set_threshold(ThresholdCause::Attribute, threshold);
        }
    }

    fn measure_benefit(&self, counts: Counts) -> CostBenefit {
        let (scene, site) = (self.request.scene, self.request.site);
        let saved_in = |block| match self.options.instructions(self.folded_in(block)) {
            0 => 0,
            saved => (saved as u128).wrapping_mul(counts.of_block(block).into()),
        };
        let folded = self.body.blocks().map(saved_in).fold(0, u128::wrapping_add);
        let found =
            counts.measure(scene, self.options, site, folded, self.ledger.cost().wrapping_sub(self.tally.cold_cost));

        let (knobs, attrs) = (&self.request.rules.knobs, call_attrs(self.module, &scene.call(site)));
        CostBenefit {
            size: knobs.size.read(self.module, attrs).map_or(found.size, |size| (size as u64).into()),
            savings: knobs.cycles_saved.read(self.module, attrs).map_or(found.savings, |saved| (saved as u64).into()),
        }
    }

    /// How many of a block's instructions have a known value or a known successor.
    fn folded_in(&self, block: BlockId) -> u64 {
        let is_folded = |inst: &_| match self.body[*inst].op {
            Op::Br | Op::Switch => self.known_successor(*inst).is_some(),
            _ => self.values.get((*inst).into()).equals.is_some(),
        };
        self.body.insts(block).filter(is_folded).count() as u64
    }
}
