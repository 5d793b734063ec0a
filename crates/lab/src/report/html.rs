//! A report as a page.

use super::{Function, Inlined, Report, SourceLine};
use crate::contexts::{Context, Frame};
use crate::show::html::{Block, Document, Row, cells, columns, site_columns};
use crate::show::names::Name;
use crate::why::{Explanation, Item, LineCost};
use crate::{Decider, Place};

/// Deeper nodes of a tree are indented no further.
const DEEPEST_INDENT: usize = 40;

impl Report {
    /// The report as a page that works offline.
    pub fn to_html(&self) -> String {
        let mut page = Document::new(format!("Inlining in {}", self.module));
        let missed = self.sites.iter().filter(|site| !site.ruling.inlined).count();
        page.total(self.sites.len() - missed, "inlined");
        let of_loader = || self.sites.iter().filter(|site| site.ruling.pass == Decider::SampleProfile);
        let is_sampled = of_loader().next().is_some() || self.sites.iter().any(|site| site.loader.is_some());
        if is_sampled {
            page.total(of_loader().filter(|site| site.ruling.inlined).count(), "of them by the sample loader");
        }
        page.total(missed, "not inlined");
        page.change(&self.before, &self.after);

        let verdicts = site_columns(columns![Verdict "Verdict", Text "By", Number "Cost", Number "Threshold"]);
        page.table("Decisions", verdicts, self.sites.iter().map(|site| decision(site, is_sampled)));
        let sizes = columns![Code "Function", Number "Inlined calls", Number "Instructions before", Number "After", Number "Growth", Text "Fate"];
        page.table("Functions", sizes, self.functions.iter().map(function));
        if !self.source.is_empty() {
            let lines = columns![Text "Line", Number "Samples", Number "Inlined", Number "Not inlined", Code "Source"];
            page.table("Source", lines, self.source.iter().map(|line| self.source_line(line)));
        }
        if !self.contexts.is_empty() {
            let hints = columns![Text "Context", Code "Allocates in", Text "Clone", Text "Profiled", Text "Hinted", Number "Bytes"];
            page.table("Allocation contexts", hints, self.contexts.iter().map(context));
        }
        page.finish()
    }

    fn source_line(&self, SourceLine { place, text, samples, sites }: &SourceLine) -> Row {
        let sites = || sites.iter().map(|&index| &self.sites[index]);
        let count = |inlined| Some(sites().filter(|site| site.ruling.inlined == inlined).count()).filter(|&n| n > 0);
        let calls = sites().map(|Explanation { site, ruling, .. }| {
            let by = ruling.by(ruling.pass == Decider::SampleProfile);
            format!("{} is {} into {}{by}: {}", site.callee, ruling.verb(), site.caller, ruling.reason)
        });
        Row {
            cells: cells![place.to_string(), samples, count(true), count(false), text],
            blocks: vec![Block::words("Calls", calls)],
        }
    }
}

fn decision(explanation: &Explanation, is_sampled: bool) -> Row {
    let Explanation { site, ruling, loader, .. } = explanation;
    let mut blocks = vec![ruling.block("Verdict")];
    blocks.extend(figures(explanation, ""));
    if let Some(loader) = loader {
        blocks.push(loader.ruling.block("Earlier"));
        blocks.extend(figures(loader, " in the loader"));
    }
    let by = is_sampled.then(|| ruling.pass.name());
    Row::of_site(site, cells![ruling.verb(), by, ruling.cost, ruling.threshold], blocks)
}

/// The parts of a verdict's numbers. `whose` ends each heading.
fn figures(Explanation { ruling, reasons, .. }: &Explanation, whose: &str) -> [Block; 4] {
    let list = |name: &str, sum: Option<i64>, items: &[Item]| {
        let lines = items.iter().map(|item| (format!("{:+}", item.amount), item.words()));
        Block::new(format!("{name} {}{whose}", sum.unwrap_or_default()), lines)
    };
    let lines = reasons.cost_lines.iter().map(|LineCost { location, amount }| {
        (
            format!("{amount:+}"),
            location.as_ref().map_or("the call itself, and code with no line".into(), Place::to_string),
        )
    });
    let benefit = reasons.cost_benefit.savings.zip(reasons.cost_benefit.size);
    [
        list("Threshold", ruling.threshold, &reasons.threshold_items),
        list("Cost", ruling.cost, &reasons.cost_items),
        Block::new(format!("Cost by line of the callee{whose}"), lines),
        Block::words("Cost-benefit analysis", benefit.map(|(savings, size)| format!("savings {savings}, size {size}"))),
    ]
}

fn function(function: &Function) -> Row {
    let Function { name, symbol, before, after, inlined, tree } = function;
    let nodes = tree.iter().map(|Inlined { depth, callee, location }| {
        let at = location.as_ref().map_or(String::new(), |place| format!("  at {place}"));
        format!("{}{callee}{at}", "│ ".repeat(DEEPEST_INDENT.min(*depth)))
    });
    Row {
        cells: cells![name, inlined, before, after, function.growth(), after.is_none().then_some("deleted")],
        blocks: vec![Block::words("Inline tree", nodes), Block::words("Symbol", [symbol.to_string()])],
    }
}

fn context(Context { id, profiled, hint, bytes, reaches, path, .. }: &Context) -> Row {
    let clone = path.iter().rfind(|frame| !frame.inlined).and_then(|frame| frame.clone.as_ref());
    let original = clone.and_then(|clone| reaches.strip_suffix(clone)?.strip_suffix('.')).unwrap_or(reaches);
    Row {
        cells: cells![id, Name::of(original).short, clone, profiled.to_string(), hint.to_string(), bytes],
        blocks: vec![Block::words("Calls, from the outermost", path.iter().map(frame))],
    }
}

/// A frame without template arguments or folders.
fn frame(frame: &Frame) -> String {
    let location = frame.location.as_ref().and_then(|place| place.rsplit(['/', '\\']).next()).map(String::from);
    Frame { function: Name::of(&frame.function).short, location, ..frame.clone() }.to_string()
}
