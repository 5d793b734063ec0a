//! Explanations for a terminal.

use super::{Change, Explanation, Item, Report};
use crate::show::terminal::{FAINT, Page, STRONG, plain, styled, verdict};
use crate::{Decider, Look, Place};

/// The rest are added up in one line.
const MOST_LINES: usize = 6;

impl Report {
    /// The report as text.
    pub fn to_text(&self, look: Look) -> String {
        let mut page = Page::new(look);
        let has_several_modules = self.sites.iter().any(|each| each.site.module != self.sites[0].site.module);
        for explanation in &self.sites {
            page.gap();
            explanation.write(&mut page, has_several_modules, self.is_sampled);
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
    fn write(&self, page: &mut Page, names_module: bool, is_sampled: bool) {
        let Self { site, ruling, loader, .. } = self;
        let (callee, caller) = (styled(STRONG, &site.callee), styled(STRONG, &site.caller));
        let verb = verdict(ruling.inlined, ruling.verb());
        let reason = plain(format!("{}: {}", ruling.by(is_sampled), ruling.reason));
        page.line(0, [callee, plain(" is "), verb, plain(" into "), caller, reason]);
        let module = if names_module { format!(", in {}", site.module) } else { String::new() };
        page.line(2, [styled(FAINT, site.circumstances() + &module)]);
        self.write_details(page, 2);
        if let Some(loader) = loader {
            let reason = plain(format!(": {}", loader.ruling.reason));
            page.line(2, [styled(STRONG, "The sample loader had left it"), reason]);
            loader.write_details(page, 4);
        }
    }

    fn write_details(&self, page: &mut Page, indent: usize) {
        let Self { ruling, reasons, changes, .. } = self;
        let is_loaders = ruling.pass == Decider::SampleProfile;
        if let Some((cost, threshold)) = ruling.cost.zip(ruling.threshold) {
            let step = |item: &Item| (item.amount, item.words());
            list(page, indent, format!("Threshold {threshold}"), reasons.threshold_items.iter().map(step));
            list(
                page,
                indent,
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
                list(page, indent, "Cost by line of the callee".into(), shown.into_iter());
            }
        }

        let benefit = &reasons.cost_benefit;
        let outcome = match benefit.size.zip(benefit.savings) {
            Some((size, savings)) => format!(" ran: savings {savings}, size {size}"),
            None => format!(" did not run: {}", benefit.reason.unwrap_or_default()),
        };
        if !is_loaders {
            page.line(indent, [styled(STRONG, "Cost-benefit analysis"), plain(outcome)]);
        }

        match changes.as_deref() {
            None => {}
            Some([]) if is_loaders => {
                page.line(indent, [plain("No flag or attribute was found to flip the loader's verdict")])
            }
            Some([]) => page
                .line(indent, [plain("No threshold, attribute or move of cold code was found to flip this verdict")]),
            Some(changes) => {
                let goal = match (is_loaders, ruling.inlined) {
                    (false, true) => "To keep the call",
                    (false, false) => "To inline it",
                    (true, true) => "To have the loader leave it",
                    (true, false) => "To have the loader inline it",
                };
                page.line(indent, [styled(STRONG, goal), plain(", any one of these is enough")]);
                changes.iter().for_each(|change| page.line(indent + 2, [plain(change.words())]));
            }
        }
    }
}

fn list(page: &mut Page, indent: usize, heading: String, items: impl Iterator<Item = (i64, String)>) {
    page.line(indent, [styled(STRONG, heading)]);
    items.for_each(|(amount, words)| page.line(indent + 2, [plain(format!("{amount:>+6}  {words}"))]));
}

impl Item {
    pub(crate) fn words(&self) -> String {
        format!("{}{}", self.description, if self.is_withdrawal { ", withdrawn" } else { "" })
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
        match &self.description {
            words if self.inlined_later => format!("{words} (the inliner then inlines it)"),
            words if lines.is_empty() => words.clone(),
            words => format!("{words}: {}", lines.join(", ")),
        }
    }
}
