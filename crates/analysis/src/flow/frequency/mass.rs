//! Mass: the share of one pass through a region that reaches a block.

use super::real::Real;
use crate::Probability;

/// A share, from none to `FULL`.
pub(super) type Mass = u64;

pub(super) const FULL: Mass = Mass::MAX;

/// A block, by its place in reverse post-order.
pub(super) type Node = u32;

/// The value of a mass. Even none counts for a little, so that no frequency is 0.
pub(super) fn value(mass: Mass) -> Real {
    Real::new(u128::from(mass) + 1, -64)
}

/// An amount that goes to a node: a weight, or a mass.
#[derive(Clone, Copy, Debug)]
pub(super) struct Portion {
    pub(super) to: Node,
    pub(super) amount: u64,
}

/// Divides `mass` among nodes, replacing their weights by their masses. Each node is left once.
///
/// Each takes its share of what the earlier ones left, so rounding loses nothing.
pub(super) fn divide(mut mass: Mass, portions: &mut Vec<Portion>) {
    if let [only] = &mut portions[..] {
        only.amount = mass;
        return;
    }
    let total: u128 = portions.iter().map(|portion| u128::from(portion.amount)).sum();
    merge_repeats(portions);
    if total > u32::MAX.into() {
        // Down to 31 bits, which leaves room for rounding up.
        let shift = (total.ilog2() - 30).min(33);
        portions.iter_mut().for_each(|portion| portion.amount = (portion.amount >> (shift - 1)).div_ceil(2).max(1));
    }
    let mut weight_left: u32 = portions.iter().map(|portion| portion.amount as u32).sum();
    for portion in portions {
        let weight = portion.amount as u32;
        portion.amount = Probability::new(weight, weight_left).of(mass);
        weight_left -= weight;
        mass -= portion.amount;
    }
}

/// Leaves each node once. Their order decides who gets which rounding error, so it is LLVM's.
fn merge_repeats(portions: &mut Vec<Portion>) {
    const MOST_SORTED: usize = 128;
    let original = (portions.len() > MOST_SORTED).then(|| portions.clone());
    portions.sort_unstable_by_key(|portion| portion.to);
    portions.dedup_by(|later, kept| {
        let is_repeat = later.to == kept.to;
        if is_repeat {
            kept.amount = kept.amount.saturating_add(later.amount);
        }
        is_repeat
    });
    match original {
        Some(original) if original.len() == portions.len() => *portions = original,
        // The edges of a huge switch go through a hash table there, and come out in the order of its buckets.
        Some(original) => {
            let buckets = 2 * (2 * original.len() + 1).next_power_of_two();
            portions.sort_by_key(|portion| portion.to as usize * 37 % buckets);
        }
        None => {}
    }
}
