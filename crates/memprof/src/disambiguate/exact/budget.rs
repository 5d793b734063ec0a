//! Choosing an offer for each failed group, within a budget of clones for the whole module.
//!
//! Each group first gets the cheapest offer that is right as often as the proposal, whatever that costs. What is left
//! of the budget then goes to the offers that win the most contexts for each further clone.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::groups::{Group, Score};
use super::offers::{COMPLETE, Offer};

/// How far the budget exceeds the proposal's clones.
const EXTRA_PERCENT: u32 = 10;

/// A module that this many clones put wholly right may have them. A percentage of one or two would buy nothing.
const FEW_CLONES: u32 = 8;

/// Unless the user sets the budget, no context is worth more clones than this, even where the budget has room.
const HIGHEST_PRICE: f64 = 8.0;

/// The budget, unless the user sets one or the module needs few clones.
pub(super) fn usual(proposed: &BTreeMap<Group, Score>) -> u32 {
    let clones: u32 = proposed.values().map(|score| score.clones).sum();
    clones + (clones * EXTRA_PERCENT).div_ceil(100)
}

/// Returns the offer that each group of `offers` takes.
pub(super) fn choose(
    proposed: &BTreeMap<Group, Score>,
    offers: &BTreeMap<Group, Vec<Offer>>,
    budget: Option<u32>,
) -> BTreeMap<Group, Offer> {
    let cheapest = |(&group, offers): (&Group, &Vec<Offer>)| {
        let enough = offers.iter().map(|offer| offer.score.right).max().min(Some(proposed[&group].right));
        let good = offers.iter().filter(|offer| Some(offer.score.right) >= enough);
        Some((group, *good.min_by_key(|offer| (offer.score.clones, Reverse(offer.score.right)))?))
    };
    let mut chosen: BTreeMap<_, _> = offers.iter().filter_map(cheapest).collect();

    let (mut spent, mut complete) = (0, 0);
    for (group, score) in proposed {
        let needed = chosen.get(group).map_or(score.clones, |offer| offer.score.clones);
        spent += needed;
        complete += offers.get(group).map_or(score.clones, |offers| offers[COMPLETE].score.clones);
    }
    let highest_price = if budget.is_some() { f64::INFINITY } else { HIGHEST_PRICE };
    let usual = usual(proposed);
    let budget = budget.unwrap_or(if complete <= FEW_CLONES { usual.max(complete) } else { usual });

    let mut upgrades = Vec::new();
    for (&group, offers) in offers {
        let base = chosen[&group].score;
        for offer in offers.iter().filter(|offer| offer.score.right > base.right) {
            let price = f64::from(offer.score.clones - base.clones) / (offer.score.right - base.right) as f64;
            upgrades.extend((price <= highest_price).then_some((price, group, *offer)));
        }
    }
    upgrades.sort_by(|(a, ..), (b, ..)| a.total_cmp(b));
    for (_, group, offer) in upgrades {
        let held = chosen[&group].score;
        let total = spent - held.clones + offer.score.clones;
        if offer.score.right > held.right && total <= budget {
            chosen.insert(group, offer);
            spent = total;
        }
    }
    chosen
}
