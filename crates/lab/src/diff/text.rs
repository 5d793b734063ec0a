//! Differences for a terminal.

use super::against::{self, Difference};
use super::{Report, Ruled};
use crate::show::terminal::{FAINT, Page, STRONG, plain, styled, verdict};
use crate::{Decider, Look, Ruling, SiteInfo};

fn heading(page: &mut Page, site: &SiteInfo) {
    page.gap();
    page.line(0, [styled(STRONG, &site.callee), plain(" into "), styled(STRONG, &site.caller)]);
    page.line(2, [styled(FAINT, site.circumstances())]);
}

fn side(page: &mut Page, label: &str, ruling: &Ruling, is_sampled: bool) {
    let reason = plain(format!("{}, {}", ruling.by(is_sampled), ruling.reason));
    page.line(2, [plain(format!("{label}: ")), verdict(ruling.inlined, ruling.verb()), reason]);
}

impl Report {
    /// The report as text: the totals, then each flip.
    pub fn to_text(&self, look: Look) -> String {
        let mut page = Page::new(look);
        let row = |name: &str, a: f64, b: f64| {
            let percent = if a == 0.0 { String::new() } else { format!("{:+.1}%", 100.0 * (b - a) / a) };
            vec![name.to_owned(), format!("{a:.0}"), format!("{b:.0}"), format!("{:+.0}", b - a), percent]
        };
        let Self { a, b, .. } = self;
        let mut rows = vec![
            ["", "A", "B", "change", ""].map(String::from).to_vec(),
            row("inlined", a.inlined as f64, b.inlined as f64),
            row("size", a.size as f64, b.size as f64),
        ];
        // Counts from a profile and estimates are not on one scale.
        rows.extend((a.counts == b.counts).then(|| row(a.calls_heading(), a.executed_calls, b.executed_calls)));
        page.table(&rows);

        page.gap();
        let (flips, gained) = (self.flips.len(), self.flips.iter().filter(|flip| flip.b.inlined).count());
        let summary =
            format!(" of {} sites: {gained} to inlined, {} to not inlined", flips + self.unchanged, flips - gained);
        page.line(0, [styled(STRONG, format!("Flipped: {flips}")), plain(summary)]);
        let count = |sites: &[Ruled]| {
            format!("{} ({} inlined)", sites.len(), sites.iter().filter(|site| site.ruling.inlined).count())
        };
        page.line(
            0,
            [plain(format!(
                "Sites that follow from those: only in A {}, only in B {}",
                count(&self.only_in_a),
                count(&self.only_in_b)
            ))],
        );
        for flip in &self.flips {
            heading(&mut page, &flip.site);
            for (label, ruling) in [("A", &flip.a), ("B", &flip.b)] {
                side(&mut page, label, ruling, self.is_sampled);
                if let Some(later) = flip.later.as_ref().filter(|_| !ruling.inlined) {
                    side(&mut page, &format!("{label}, later"), later, true);
                }
            }
        }
        page.finish()
    }
}

impl against::Report {
    /// The report as text: the share that agree, then the first difference.
    pub fn to_text(&self, look: Look) -> String {
        let mut page = Page::new(look);
        let Self { compared, agreed, only_in_optsim, only_in_compiler, .. } = self;
        let share = styled(STRONG, format!("{:.1}% agree", 100.0 * self.agreement));
        page.line(0, [share, plain(format!(": {agreed} of the {compared} sites that both have"))]);
        page.line(
            0,
            [plain(format!("Other sites: {only_in_optsim} only in optsim, {only_in_compiler} only in the compiler"))],
        );
        if let Some(Difference { site, optsim, compiler }) = &self.first_difference {
            page.gap();
            page.line(0, [plain("The first difference:")]);
            heading(&mut page, site);
            side(&mut page, "optsim", optsim, optsim.pass == Decider::SampleProfile);
            let figures = compiler
                .cost
                .zip(compiler.threshold)
                .map(|(cost, threshold)| format!("cost {cost}, threshold {threshold}"));
            let reason = figures.unwrap_or_else(|| compiler.remark.clone());
            side(&mut page, "compiler", &Ruling { inlined: compiler.inlined, reason, ..optsim.clone() }, false);
        }
        page.finish()
    }
}
