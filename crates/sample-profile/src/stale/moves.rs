//! From the calls that were paired to a recorded place for every call.

use optsim_profile::sample::{Moves, Place};

use super::anchors::Anchor;
use super::diff::Pair;

/// A paired call was where its partner is, and any other is taken to have moved as far as the paired one above it.
/// If that leaves it in place and it is nearer to the paired one below, it moves with that one.
///
/// Only calls and probes move: the other lines of a line-based profile stay where they are.
pub(super) fn of_calls(present: &[Anchor], recorded: &[Anchor], pairs: &[Pair]) -> Moves {
    let mut moves = Moves::default();
    let (mut next, mut shift) = (0, 0);
    for &Pair { left, right } in pairs {
        let (now, then) = (present[left].place, recorded[right].place);
        let shift_below = then.line_offset.wrapping_sub(now.line_offset);
        let (upper, lower) = present[next..left].split_at((left - next).div_ceil(2));
        moves.extend(shifted(upper, shift));
        moves.extend(shifted(lower, if shift == 0 { shift_below } else { shift }));
        moves.insert(now, then);
        (next, shift) = (left + 1, shift_below);
    }
    moves.extend(shifted(&present[next..], shift));
    moves
}

fn shifted(calls: &[Anchor], lines: u32) -> impl Iterator<Item = (Place, Place)> {
    calls.iter().map(move |&Anchor { place, .. }| {
        (place, Place { line_offset: place.line_offset.wrapping_add(lines), ..place })
    })
}
