//! A sweep as a table.

use serde_json::Value;

use super::{Report, Row};
use crate::Look;
use crate::show::csv;
use crate::show::terminal::{FAINT, Page, styled};

impl Report {
    /// The rows for a terminal.
    pub fn to_text(&self, look: Look) -> String {
        let mut page = Page::new(look);
        let Some(first) = self.rows.first() else { return page.finish() };
        let own = ["inlined", "size"]
            .into_iter()
            .chain(first.text_bytes.map(|_| ".text bytes"))
            .chain([first.totals.calls_heading(), ""]);
        let heading = first.settings.keys().cloned().chain(own.map(String::from)).collect();
        let cells = |row: &Row| {
            let numbers = [row.totals.inlined, row.totals.size]
                .into_iter()
                .chain(row.text_bytes)
                .map(|number| number.to_string());
            let last = [format!("{:.0}", row.totals.executed_calls), if row.pareto { "*" } else { "" }.into()];
            row.settings.values().map(csv::spell).chain(numbers).chain(last).collect()
        };
        page.table(&std::iter::once(heading).chain(self.rows.iter().map(cells)).collect::<Vec<_>>());
        page.line(
            0,
            [styled(
                FAINT,
                "* On the Pareto front: no other row is as good in both size and calls, and better in one.",
            )],
        );
        page.finish()
    }

    /// The rows under a row of names, which are those of the JSON.
    pub fn to_csv(&self) -> String {
        let Some(first) = self.rows.first() else { return String::new() };
        let own = ["inlined", "size"]
            .into_iter()
            .chain(first.text_bytes.map(|_| "text_bytes"))
            .chain(["executed_calls", "pareto"]);
        let rows = self.rows.iter().map(|row| {
            let numbers = [row.totals.inlined, row.totals.size].into_iter().chain(row.text_bytes).map(Value::from);
            row.settings.values().cloned().chain(numbers).chain([row.totals.executed_calls.into(), row.pareto.into()])
        });
        csv::to_csv(first.settings.keys().map(String::as_str).chain(own), rows)
    }
}
