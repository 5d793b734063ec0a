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

/// Divides `mass` among nodes, replacing their weights by their masses. Each node is left once, in order.
///
/// Each takes its share of what the earlier ones left, so rounding loses nothing.
pub(super) fn divide(mut mass: Mass, portions: &mut Vec<Portion>) {
    if let [only] = &mut portions[..] {
        only.amount = mass;
        return;
    }
    let total: u128 = portions.iter().map(|portion| u128::from(portion.amount)).sum();
    portions.sort_unstable_by_key(|portion| portion.to);
    portions.dedup_by(|later, kept| {
        let is_repeat = later.to == kept.to;
        if is_repeat {
            kept.amount = kept.amount.saturating_add(later.amount);
        }
        is_repeat
    });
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
