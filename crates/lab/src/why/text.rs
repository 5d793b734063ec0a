//! Explanations for a terminal.

use super::{Change, Explanation, Item, Report};
use crate::page::{FAINT, Page, STRONG, plain, styled, verdict};
use crate::{Look, Place};

/// The rest are added up in one line.
const MOST_LINES: usize = 6;

impl Report {
    /// The report as text.
    pub fn to_text(&self, look: Look) -> String {
        let mut page = Page::new(look);
        let has_several_modules = self.sites.iter().any(|each| each.site.module != self.sites[0].site.module);
        for explanation in &self.sites {
            page.gap();
            explanation.write(&mut page, has_several_modules);
        }
        let unprobed = self.sites.iter().filter(|each| each.changes.is_none()).count();
        if unprobed > 0 {
            page.gap();
            let advice = "narrow the question with --caller, --callee or --at, or raise --confirm";
            page.line(
                0,
                [styled(FAINT, format!("Sites at which no changes were tried: {unprobed}. To try them, {advice}."))],
            );
        }
        page.finish()
    }
}

impl Explanation {
    fn write(&self, page: &mut Page, names_module: bool) {
        let Self { site, ruling, reasons, changes } = self;
        let (callee, caller) = (styled(STRONG, &site.callee), styled(STRONG, &site.caller));
        let verb = verdict(ruling.inlined, ruling.verb());
        page.line(0, [callee, plain(" is "), verb, plain(" into "), caller, plain(format!(": {}", ruling.reason))]);
        let module = if names_module { format!(", in {}", site.module) } else { String::new() };
        page.line(2, [styled(FAINT, site.circumstances() + &module)]);

        if let Some((cost, threshold)) = ruling.cost.zip(ruling.threshold) {
            let step = |item: &Item| (item.amount, item.words());
            list(page, format!("Threshold {threshold}"), reasons.threshold_items.iter().map(step));
            list(
                page,
                format!("Cost {cost}"),
                reasons.cost_items.iter().map(|item| (item.amount, item.description.to_owned())),
            );

            let mut lines =
                reasons.cost_lines.iter().filter_map(|line| Some((line.amount, line.location.as_ref()?.to_string())));
            let mut shown: Vec<_> = lines.by_ref().take(MOST_LINES).collect();
            if !shown.is_empty() {
                let rest = cost - shown.iter().map(|(amount, _)| amount).sum::<i64>();
                let words = if lines.next().is_some() {
                    "other lines, and the call itself"
                } else {
                    "the call itself, and code with no line"
                };
                shown.push((rest, words.into()));
                list(page, "Cost by line of the callee".into(), shown.into_iter());
            }
        }

        let benefit = &reasons.cost_benefit;
        let outcome = match benefit.size.zip(benefit.savings) {
            Some((size, savings)) => format!(" ran: savings {savings}, size {size}"),
            None => format!(" did not run: {}", benefit.reason.unwrap_or_default()),
        };
        page.line(2, [styled(STRONG, "Cost-benefit analysis"), plain(outcome)]);

        match changes.as_deref() {
            None => {}
            Some([]) => {
                page.line(2, [plain("No threshold, attribute or move of cold code was found to flip this verdict")])
            }
            Some(changes) => {
                let goal = if ruling.inlined { "To keep the call" } else { "To inline it" };
                page.line(2, [styled(STRONG, goal), plain(", any one of these is enough")]);
                changes.iter().for_each(|change| page.line(4, [plain(change.words())]));
            }
        }
    }
}

fn list(page: &mut Page, heading: String, items: impl Iterator<Item = (i64, String)>) {
    page.line(2, [styled(STRONG, heading)]);
    items.for_each(|(amount, words)| page.line(4, [plain(format!("{amount:>+6}  {words}"))]));
}

impl Item {
    pub(crate) fn words(&self) -> String {
        let is_withdrawn = self.amount < 0 && self.description.starts_with("bonus");
        format!("{}{}", self.description, if is_withdrawn { ", withdrawn" } else { "" })
    }
}

impl Change {
    fn words(&self) -> String {
        let runs = self.lines.chunk_by(|a, b| a.file == b.file && b.line <= a.line + 1);
        let spell = |run: &[Place]| match run {
            [first, .., last] => format!("{first}-{}", last.line),
            _ => run[0].to_string(),
        };
        let lines: Vec<_> = runs.map(spell).collect();
        if lines.is_empty() { self.description.clone() } else { format!("{}: {}", self.description, lines.join(", ")) }
    }
}
