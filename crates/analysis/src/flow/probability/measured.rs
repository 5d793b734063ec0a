//! Odds from `branch_weights`. An edge that can only end in `unreachable` is not believed, whatever its weight.

use optsim_ir::{BlockId, Body, Module, Op};
use smallvec::SmallVec;

use super::{Estimates, Odds, Probability, fit_sum, in_proportion};
use crate::BranchWeights;

/// The most that an edge to `unreachable` gets.
const NEXT_TO_NEVER: Probability = Probability(1);

pub(super) fn odds(module: &Module, body: &Body, block: BlockId, estimates: &Estimates) -> Option<Odds> {
    let branch = body.terminator(block).filter(|branch| !matches!(body[*branch].op, Op::CatchSwitch { .. }))?;
    let mut weights = BranchWeights::of(module, body, branch)?.weights;
    let doomed: SmallVec<bool, 8> = body.successors(block).map(|to| estimates.is_never_taken(block, to)).collect();
    if weights.len() != doomed.len() {
        return None;
    }
    fit_sum(&mut weights, 0);
    let has_way_on = doomed.contains(&false);
    if !has_way_on || weights.iter().all(|weight| *weight == 0) {
        weights.fill(1);
    }
    let mut odds = in_proportion(&weights);
    if has_way_on && doomed.contains(&true) {
        take_from_doomed(&mut odds, &doomed);
    }
    Some(odds)
}

/// Shares what the doomed edges had among the others, in proportion.
fn take_from_doomed(odds: &mut [Probability], doomed: &[bool]) {
    let (mut left, mut had, mut takers) = (u64::from(Probability::ONE.0), 0, 0);
    for (odds, doomed) in odds.iter_mut().zip(doomed) {
        if *doomed {
            *odds = NEXT_TO_NEVER.min(*odds);
            left -= u64::from(odds.0);
        } else {
            had += u64::from(odds.0);
            takers += 1;
        }
    }
    let had = had.min(Probability::ONE.0.into());
    for (odds, _) in odds.iter_mut().zip(doomed).filter(|(_, doomed)| !**doomed) {
        odds.0 = (left * u64::from(odds.0) + had / 2).checked_div(had).unwrap_or(left / takers) as u32;
    }
}
