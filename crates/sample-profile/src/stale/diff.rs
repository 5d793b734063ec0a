//! The longest common subsequence, by the greedy algorithm of Myers.
//!
//! Think of a grid with one sequence along each side. A step right or down skips an item and costs one edit, and a
//! diagonal step pairs two equal items for free. Round `d` finds how far `d` edits can get along each diagonal.

/// The indexes of two items that are paired.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Pair {
    pub(super) left: usize,
    pub(super) right: usize,
}

/// For each number of edits that skipped on the left, how many left items the furthest such path has passed.
type Round = Vec<u32>;

/// As many pairs as can be had in order. Among equally long answers this is LLVM's, and asks `is_same` in its order.
pub(super) fn common_subsequence(lefts: usize, rights: usize, mut is_same: impl FnMut(Pair) -> bool) -> Vec<Pair> {
    let mut rounds: Vec<Round> = Vec::new();
    loop {
        let edits = rounds.len();
        let mut round = Round::with_capacity(edits + 1);
        for left_skips in 0..=edits {
            let mut at = on_diagonal(edits, left_skips, last_edit(&rounds, left_skips).left);
            while at.left < lefts && at.right < rights && is_same(at) {
                at = Pair { left: at.left + 1, right: at.right + 1 };
            }
            if at.left >= lefts && at.right >= rights {
                return trace_back(&rounds, left_skips, at.left);
            }
            round.push(at.left as u32);
        }
        rounds.push(round);
    }
}

/// How a path of the next round leaves one of the round before.
struct Edit {
    /// Which path it leaves.
    from: usize,
    /// How many left items it has passed after the edit.
    left: usize,
}

fn last_edit(earlier: &[Round], left_skips: usize) -> Edit {
    let Some(previous) = earlier.last() else { return Edit { from: 0, left: 0 } };
    let skip = |from: usize, step| previous.get(from).map(|&left| Edit { from, left: left as usize + step });
    let (skip_left, skip_right) = (left_skips.checked_sub(1).and_then(|from| skip(from, 1)), skip(left_skips, 0));
    // Of two that get equally far, the last is taken.
    skip_left.into_iter().chain(skip_right).max_by_key(|edit| edit.left).expect("a round is never empty")
}

fn on_diagonal(edits: usize, left_skips: usize, left: usize) -> Pair {
    Pair { left, right: left + edits - 2 * left_skips }
}

fn trace_back(rounds: &[Round], mut left_skips: usize, mut end: usize) -> Vec<Pair> {
    let mut pairs = Vec::new();
    for edits in (0..=rounds.len()).rev() {
        let edit = last_edit(&rounds[..edits], left_skips);
        pairs.extend((edit.left..end).rev().map(|left| on_diagonal(edits, left_skips, left)));
        left_skips = edit.from;
        end = rounds[..edits].last().map_or(0, |previous| previous[edit.from] as usize);
    }
    pairs.reverse();
    pairs
}

#[cfg(test)]
mod tests {
    use super::*;

    fn longest(a: &[u8], b: &[u8]) -> usize {
        match (a, b) {
            ([x, a @ ..], [y, b @ ..]) if x == y => 1 + longest(a, b),
            ([_, rest_a @ ..], [_, rest_b @ ..]) => longest(rest_a, b).max(longest(a, rest_b)),
            _ => 0,
        }
    }

    #[test]
    fn every_two_short_sequences_get_a_longest_answer() {
        let bits = |number: u8| Vec::from_iter((0..number.ilog2()).map(|bit| number >> bit & 1));
        for (a, b) in (1..64).flat_map(|a| (1..64).map(move |b| (bits(a), bits(b)))) {
            let is_same = |pair: Pair| a[pair.left] == b[pair.right];
            let pairs = common_subsequence(a.len(), b.len(), is_same);
            assert_eq!(pairs.len(), longest(&a, &b), "{a:?} {b:?}");
            assert!(pairs.iter().copied().all(is_same));
            assert!(pairs.is_sorted_by(|p, q| p.left < q.left && p.right < q.right));
        }
    }
}
