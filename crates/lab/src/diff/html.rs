//! Differences as a page.

use super::{Flip, Report, Ruled, against};
use crate::Ruling;
use crate::show::html::{Document, Row, cells, columns, site_columns};

impl Report {
    /// The report as a page that works offline.
    pub fn to_html(&self) -> String {
        let mut page = Document::new("Inlining under two settings, A → B");
        page.total(format!("{} of {}", self.flips.len(), self.flips.len() + self.unchanged), "sites flipped");
        page.total(format!("{} → {}", self.a.inlined, self.b.inlined), "inlined");
        page.change(&self.a, &self.b);

        let by = |ruling: &Ruling| self.is_sampled.then(|| ruling.pass.name());
        let flips = self.flips.iter().map(|Flip { site, a, b, later }| {
            let blocks = [a.block("A"), b.block("B")].into_iter().chain(later.iter().map(|it| it.block("Later")));
            Row::of_site(site, cells![a.verb(), by(a), b.verb(), by(b)], blocks.collect())
        });
        page.table("Flips", site_columns(columns![Verdict "A", Text "By", Verdict "B", Text "By"]), flips);
        for (title, sites) in [("Only in A", &self.only_in_a), ("Only in B", &self.only_in_b)] {
            let row = |Ruled { site, ruling, loader }: &Ruled| {
                let blocks = loader.iter().map(|it| it.block("Earlier")).chain([ruling.block("Verdict")]);
                Row::of_site(site, cells![ruling.verb(), by(ruling)], blocks.collect())
            };
            page.table(title, site_columns(columns![Verdict "Verdict", Text "By"]), sites.iter().map(row));
        }
        page.finish()
    }
}

impl against::Report {
    /// The report as a page that works offline.
    pub fn to_html(&self) -> String {
        let mut page = Document::new("Inlining by optsim and by the compiler");
        page.total(format!("{} of {}", self.agreed, self.compared), "sites agree");
        page.total(self.only_in_optsim, "only in optsim");
        page.total(self.only_in_compiler, "only in the compiler");
        let rows = self.flips.iter().map(|against::Difference { site, optsim, compiler }| {
            let theirs = if compiler.inlined { "inlined" } else { "not inlined" };
            Row::of_site(site, cells![optsim.verb(), optsim.cost, theirs, compiler.cost], vec![optsim.block("optsim")])
        });
        let verdicts = columns![Verdict "optsim", Number "Cost", Verdict "Compiler", Number "Cost"];
        page.table("Differences", site_columns(verdicts), rows);
        page.finish()
    }
}
