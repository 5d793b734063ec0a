//! Finding the one run of added or deleted lines that best explains a function's mismatches.

/// The most lines by which code is thought to have moved.
const FARTHEST: i32 = 64;

/// What a record counts for. A line may have code by chance, but seldom a call of the right function.
pub(super) const LINE_EVIDENCE: i32 = 1;
pub(super) const CALL_EVIDENCE: i32 = 3;

/// The profile's offsets from `from` on are `by` more than the module's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Shift {
    pub(super) from: u32,
    pub(super) by: i32,
}

impl Shift {
    /// `offsets` are those of a function's records, ascending. `evidence` says how well the record of an index would
    /// match at an offset: 0 if not at all.
    pub(super) fn find(offsets: &[u32], evidence: impl Fn(usize, u32) -> i32) -> Option<Self> {
        let unmoved: Vec<_> = offsets.iter().enumerate().map(|(index, &offset)| evidence(index, offset)).collect();
        let first_miss = unmoved.iter().position(|&score| score == 0)?;
        let mut best = (0, None);
        for by in (1..=FARTHEST).flat_map(|lines| [lines, -lines]) {
            let (mut gain, mut misses_before, mut misses_after) = (0, 0, 0);
            for (index, &from) in offsets.iter().enumerate().rev() {
                let Some(moved) = from.checked_add_signed(-by) else { break };
                let score = evidence(index, moved);
                gain += score - unmoved[index];
                misses_before += i32::from(unmoved[index] == 0);
                misses_after += i32::from(score == 0);
                // Code cannot move up past other code, so what the profile has between would have been deleted.
                let deleted = offsets[..index].partition_point(|&offset| offset < moved)..index;
                let gain = gain - unmoved[deleted].iter().sum::<i32>();
                let starts_line = index == 0 || offsets[index - 1] < from;
                let explains_all = misses_after == 0 && index <= first_miss;
                let needed = if explains_all { 2 * LINE_EVIDENCE } else { CALL_EVIDENCE };
                if starts_line && gain >= needed && 2 * misses_after <= misses_before && gain > best.0 {
                    best = (gain, Some(Self { from, by }));
                }
            }
        }
        best.1
    }

    /// The module's offset for one of the profile, if it is among those that moved.
    pub(super) fn moved(self, offset: u32) -> Option<u32> {
        (offset >= self.from).then(|| offset.saturating_add_signed(-self.by))
    }

    /// The first line that moved, in a function that starts at `first_line`.
    pub(super) fn first_line(self, first_line: u32) -> u32 {
        first_line.saturating_add(self.from).saturating_add_signed(-self.by)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn find(profile: &[u32], module: &[u32]) -> Option<Shift> {
        Shift::find(profile, |_, offset| module.contains(&offset).into())
    }

    #[test]
    fn only_the_lines_after_an_edit_move() {
        assert_eq!(find(&[1, 2, 7, 10, 14], &[1, 2, 5, 8, 12]), Some(Shift { from: 7, by: 2 }));
        assert_eq!(find(&[1, 4, 9], &[1, 5, 10]), Some(Shift { from: 4, by: -1 }));
    }

    #[test]
    fn one_line_that_was_optimised_away_is_no_shift() {
        assert_eq!(find(&[1, 2, 3, 4], &[1, 2, 3]), None);
        assert_eq!(find(&[1, 2, 3, 4], &[1, 3, 4]), None);
    }

    #[test]
    fn stray_records_are_not_moved_onto_lines_that_have_their_own() {
        assert_eq!(find(&[1, 2, 29, 30], &[1, 2]), None);
    }
}
