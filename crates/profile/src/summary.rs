//! The distribution of a profile's counts, from which "hot" and "cold" are defined.

/// Cutoffs are shares of the total count, in parts of this.
const CUTOFF_SCALE: u32 = 1_000_000;

/// The shares at which LLVM samples the distribution.
const STANDARD_SHARES: [u32; 16] = [
    10_000, 100_000, 200_000, 300_000, 400_000, 500_000, 600_000, 700_000, 800_000, 900_000, 950_000, 990_000, 999_000,
    999_900, 999_990, 999_999,
];

/// How a profile's counts were collected.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SummaryKind {
    /// By counters in the program (`InstrProf`).
    Instrumentation,
    /// By counters added after inlining (`CSInstrProf`).
    ContextInstrumentation,
    /// By sampling (`SampleProfile`).
    Sample,
}

/// One point of the distribution: taken from the largest down, the counts reach `share` of the total at `min_count`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cutoff {
    /// The share of the total, in millionths.
    pub share: u32,
    /// The smallest count that is needed to reach the share.
    pub min_count: u64,
    /// How many counts are at least `min_count`.
    pub num_counts: u64,
}

/// What a module's `ProfileSummary` flag holds.
#[derive(Clone, Debug, PartialEq)]
pub struct ProfileSummary {
    /// How the counts were collected.
    pub kind: SummaryKind,
    /// The sum of all counts.
    pub total_count: u64,
    /// The largest count.
    pub max_count: u64,
    /// The largest count that is not a function's entry count; 0 for samples.
    pub max_internal_count: u64,
    /// The largest entry count.
    pub max_function_count: u64,
    /// How many counts there are.
    pub num_counts: u32,
    /// How many functions have a profile.
    pub num_functions: u32,
    /// Whether the profile is known to cover only part of the program, so that no samples does not mean cold.
    pub is_partial: bool,
    /// For a partial profile, the size of the program over the size of the profile.
    pub partial_ratio: f64,
    /// The distribution, by ascending share.
    pub cutoffs: Vec<Cutoff>,
}

impl ProfileSummary {
    /// Summarises a sample profile from the count of every line and the entry count of every top-level function.
    pub(crate) fn of_samples(mut line_counts: Vec<u64>, entry_counts: &[u64]) -> Self {
        line_counts.sort_unstable_by(|a, b| b.cmp(a));
        let total_count = line_counts.iter().fold(0u64, |sum, &count| sum.wrapping_add(count));
        Self {
            kind: SummaryKind::Sample,
            total_count,
            max_count: line_counts.first().copied().unwrap_or(0),
            max_internal_count: 0,
            max_function_count: entry_counts.iter().copied().max().unwrap_or(0),
            num_counts: line_counts.len() as u32,
            num_functions: entry_counts.len() as u32,
            is_partial: false,
            partial_ratio: 0.0,
            cutoffs: cutoffs(&line_counts, total_count),
        }
    }

    /// The first cutoff that covers `share`, if the summary reaches that far. No count is needed for a share of 0.
    pub fn cutoff_covering(&self, share: u32) -> Option<Cutoff> {
        if share == 0 {
            return Some(Cutoff { share, min_count: u64::MAX, num_counts: 0 });
        }
        self.cutoffs.iter().copied().find(|cutoff| cutoff.share >= share)
    }
}

fn cutoffs(descending_counts: &[u64], total: u64) -> Vec<Cutoff> {
    // Equal counts are on the same side of any threshold, so they are taken together.
    let mut runs = descending_counts.chunk_by(|a, b| a == b);
    let (mut sum, mut min_count, mut num_counts) = (0u128, 0, 0);
    let reach = |share: u32| {
        let wanted = u128::from(total) * u128::from(share) / u128::from(CUTOFF_SCALE);
        while sum < wanted
            && let Some(run) = runs.next()
        {
            min_count = run[0];
            num_counts += run.len() as u64;
            sum += u128::from(min_count) * run.len() as u128;
        }
        Cutoff { share, min_count, num_counts }
    };
    STANDARD_SHARES.map(reach).to_vec()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cutoff_takes_equal_counts_together() {
        let summary = ProfileSummary::of_samples(vec![1, 40, 19, 40, 0], &[3, 7]);
        let at = |share| summary.cutoff_covering(share).map(|cutoff| (cutoff.min_count, cutoff.num_counts));
        assert_eq!((summary.total_count, summary.max_count, summary.max_function_count), (100, 40, 7));
        assert_eq!(at(100_000), Some((40, 2)));
        assert_eq!(at(850_000), Some((19, 3)));
        assert_eq!(at(CUTOFF_SCALE), None);
    }
}
