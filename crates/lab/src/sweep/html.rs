//! A sweep as a page.

use super::Report;
use crate::show::html::{Column, Document, Row, cells, columns};

impl Report {
    /// The plot and the rows, as a page that works offline.
    pub fn to_html(&self) -> String {
        let mut page = Document::new("Inlining over a grid of settings");
        page.total(self.rows.len(), "settings");
        page.total(self.rows.iter().filter(|row| row.pareto).count(), "on the Pareto front");
        page.plot = Some(self.to_svg());

        let first = self.rows.first();
        let varied = first.iter().flat_map(|row| row.settings.keys().cloned().map(Column::Number));
        let calls = first.map_or("calls", |row| row.totals.calls_heading());
        let own = columns![Number "inlined", Number "size", Number ".text bytes", Number calls, Text "Pareto"];
        let rows = self.rows.iter().map(|row| {
            let (totals, front) = (row.totals, row.pareto.then_some("on the front"));
            let own = cells![totals.inlined, totals.size, row.text_bytes, totals.executed_calls.round(), front];
            Row { cells: row.settings.values().cloned().chain(own).collect(), blocks: Vec::new() }
        });
        page.table("Settings", varied.chain(own).collect(), rows);
        page.finish()
    }
}
