//! A diagnosis for a terminal.

use super::{Loss, Report, Unit};
use crate::Look;
use crate::show::terminal::{FAINT, Page, STRONG, plain, styled, verdict};

/// The rest are added up in one line.
const MOST_LOSSES: usize = 8;

/// So is a loss of less than one in this many.
const NEGLIGIBLE_PARTS: u64 = 1000;

impl Report {
    /// The report as text: the verdict, then the largest losses.
    pub fn to_text(&self, look: Look) -> String {
        let Self { fits, applied, unusable, elsewhere, lost, .. } = *self;
        let (unit, of_no_use) = match self.unit {
            Unit::Samples if self.probe_based => ("samples", "on probes that have been optimised away"),
            Unit::Samples => ("samples", "on branches, in prologues or without a line"),
            Unit::Contexts => ("contexts", "of allocations that take no hint"),
        };
        let counted = applied.saturating_add(lost);
        let percent = |amount: u64| format!("{:.1}%", 100.0 * amount as f64 / counted.max(1) as f64);
        let mut page = Page::new(look);
        let heading = verdict(fits, if fits { "The profile fits" } else { "The profile does not fit" });
        page.line(0, [heading, plain(format!(": {} of its {unit} apply ({applied} of {counted})", percent(applied)))]);
        for (amount, words) in [(elsewhere, "of code in other files"), (unusable, of_no_use)] {
            if amount > 0 {
                page.line(2, [styled(FAINT, format!("Not counted: {amount} {words}"))]);
            }
        }

        let matters = |loss: &&Loss| loss.cause.is_harmful() || loss.amount >= counted / NEGLIGIBLE_PARTS;
        let (shown, rest) = self.losses.split_at(self.losses.iter().take(MOST_LOSSES).take_while(matters).count());
        for alike in shown.chunk_by(|a, b| a.fix == b.fix) {
            page.gap();
            for Loss { function, amount, description, .. } in alike {
                let function = function.as_ref().map_or(String::new(), |function| format!("{function}: "));
                page.line(
                    0,
                    [plain(format!("{:>6}  ", percent(*amount))), styled(STRONG, function), plain(description)],
                );
            }
            page.line(8, [styled(FAINT, format!("Fix: {}", alike[0].fix))]);
        }
        if !rest.is_empty() {
            let amount = rest.iter().map(|loss| loss.amount).fold(0, u64::saturating_add);
            page.gap();
            page.line(
                0,
                [plain(format!(
                    "{:>6}  in smaller losses: {}, which --format json lists",
                    percent(amount),
                    rest.len()
                ))],
            );
        }
        if let Some(salvage) = self.salvage {
            page.gap();
            for advice in salvage.advice(self.probe_based) {
                page.line(0, [plain(advice)]);
            }
        }
        page.finish()
    }
}
