//! One page that works offline: totals, and tables whose rows open to show more.
//!
//! The page holds its content as JSON, which `page.js` turns into elements a few rows at a time. So it stays quick
//! however long a table is, and no name is ever read as markup.

use indexmap::IndexSet;
use serde::Serialize;
use serde_json::Value;

use crate::{Decider, Place, Ruling, SiteInfo, Totals};

#[derive(Default, Serialize)]
pub(crate) struct Document {
    title: String,
    totals: Vec<Line>,
    /// An SVG picture.
    pub(crate) plot: Option<String>,
    tables: Vec<Table>,
    /// Each distinct block once: copies of a call mostly have the same explanation.
    blocks: IndexSet<Block>,
}

#[derive(Serialize)]
struct Table {
    title: &'static str,
    columns: Vec<Column>,
    /// Each row's cells, and the indices of its blocks.
    rows: Vec<(Vec<Value>, Vec<usize>)>,
}

/// A heading, and how the cells below it are shown.
#[derive(Serialize)]
#[serde(tag = "kind", content = "name", rename_all = "snake_case")]
pub(crate) enum Column {
    Text(String),
    Code(String),
    Number(String),
    Verdict(String),
}

pub(crate) struct Row {
    pub(crate) cells: Vec<Value>,
    /// What shows when the row is opened.
    pub(crate) blocks: Vec<Block>,
}

#[derive(PartialEq, Eq, Hash, Serialize)]
pub(crate) struct Block {
    heading: String,
    lines: Vec<Line>,
}

/// A figure, which may be empty, and its words.
pub(crate) type Line = (String, String);

/// `columns![Code "Callee", Number "Cost"]`
macro_rules! columns {
    ($($kind:ident $name:expr),* $(,)?) => { vec![$($crate::show::html::Column::$kind($name.into())),*] };
}

/// The cells of a row, of any types that JSON has.
macro_rules! cells {
    ($($cell:expr),* $(,)?) => { vec![$(serde_json::json!($cell)),*] };
}
pub(crate) use {cells, columns};

impl Block {
    pub(crate) fn new(heading: impl Into<String>, lines: impl IntoIterator<Item = Line>) -> Self {
        Self { heading: heading.into(), lines: lines.into_iter().collect() }
    }

    pub(crate) fn words(heading: impl Into<String>, lines: impl IntoIterator<Item = String>) -> Self {
        Self::new(heading, lines.into_iter().map(|words| (String::new(), words)))
    }
}

impl Document {
    pub(crate) fn new(title: impl Into<String>) -> Self {
        Self { title: title.into(), ..Self::default() }
    }

    pub(crate) fn total(&mut self, figure: impl ToString, words: &str) {
        self.totals.push((figure.to_string(), words.to_owned()));
    }

    /// Adds the totals of two runs.
    pub(crate) fn change(&mut self, from: &Totals, to: &Totals) {
        self.total(format!("{} → {}", from.size, to.size), "estimated size");
        // Counts from a profile and estimates are not on one scale.
        let before = if from.counts == to.counts { format!("{:.0} → ", from.executed_calls) } else { String::new() };
        self.total(format!("{before}{:.0}", to.executed_calls), to.calls_heading());
    }

    pub(crate) fn table(&mut self, title: &'static str, columns: Vec<Column>, rows: impl IntoIterator<Item = Row>) {
        let rows = rows.into_iter().map(|Row { cells, blocks }| {
            let filled = blocks.into_iter().filter(|block| !block.lines.is_empty());
            (cells, filled.map(|block| self.blocks.insert_full(block).0).collect())
        });
        let rows = rows.collect();
        self.tables.push(Table { title, columns, rows });
    }

    pub(crate) fn finish(self) -> String {
        // With no `<` in it, the data cannot end its element.
        let data = serde_json::to_string(&self).expect("a page has only strings for keys").replace('<', "\\u003c");
        format!(
            include_str!("page.html"),
            style = include_str!("page.css"),
            script = include_str!("page.js"),
            data = data
        )
    }
}

/// The columns that say which site a row is about, followed by `more`.
pub(crate) fn site_columns(more: Vec<Column>) -> Vec<Column> {
    columns![Code "Callee", Code "Caller", Text "At", Number "Count", Number "Frequency"]
        .into_iter()
        .chain(more)
        .collect()
}

impl Row {
    /// A row for [`site_columns`].
    pub(crate) fn of_site(site: &SiteInfo, more: Vec<Value>, mut blocks: Vec<Block>) -> Self {
        let at = site.location.as_ref().map(Place::to_string);
        let own = cells![site.callee, site.caller, at, site.count, (site.frequency * 1e3).round() / 1e3];
        blocks.push(Block::words("Inlined through", site.inlined_through.iter().map(Place::to_string)));
        blocks.push(Block::words("Callee's symbol", [site.callee_symbol.to_string()]));
        Self { cells: own.into_iter().chain(more).collect(), blocks }
    }
}

impl Ruling {
    pub(crate) fn block(&self, heading: &str) -> Block {
        let by = self.by(self.pass == Decider::SampleProfile);
        Block::words(heading, [format!("{}{by}: {}", self.verb(), self.reason)])
    }
}
