//! The graph in Graphviz's language, with opt's labels and colours: cyan is cold, red is not, and violet is both.

use std::fmt::{self, Display, Formatter};

use rustc_hash::FxHashSet;

use super::{View, spell_ids};
use crate::disambiguate::graph::NodeId;
use crate::disambiguate::survey::{ContextId, Gap, Step, callee};
use crate::disambiguate::tally::Mix;
use crate::{DisambiguateOptions, DotScope};

/// A tooltip lists fewer ids than this, and otherwise counts them.
const MANY_IDS: usize = 100;

type Contexts = FxHashSet<ContextId>;

pub(super) struct Dot<'a> {
    view: &'a View<'a>,
    title: &'a str,
    /// The contexts to show, unless all are.
    shown: Option<Contexts>,
    highlighted: Option<Contexts>,
}

impl<'a> Dot<'a> {
    pub(super) fn new(view: &'a View<'a>, title: &'a str, options: &DisambiguateOptions) -> Self {
        let routes = &view.survey.routes;
        let of_context =
            options.dot_context.map(|number| routes.keys().filter(|id| id.index() + 1 == number as usize).collect());
        let of_allocation = options.dot_allocation.map(|number| {
            let allocations = view.survey.sites.values().filter(|site| site.callee.is_none());
            let named =
                allocations.filter(|site| site.context_ids.first().is_some_and(|id| id.index() == number as usize));
            named.flat_map(|site| site.context_ids.iter().copied()).collect()
        });
        let (shown, highlighted) = match options.dot_scope {
            DotScope::All => (None, of_context.or(of_allocation)),
            DotScope::Allocation => (of_allocation, of_context),
            DotScope::Context => (of_context, None),
        };
        Self { view, title, shown, highlighted }
    }

    fn is_shown(&self, node: NodeId) -> bool {
        self.shown.as_ref().is_none_or(|shown| self.view.context_ids[node].iter().any(|id| shown.contains(id)))
    }

    /// Whether these contexts are highlighted; nothing if there is no highlighting.
    fn highlight(&self, ids: &[ContextId]) -> Option<bool> {
        self.highlighted.as_ref().map(|highlighted| ids.iter().any(|id| highlighted.contains(id)))
    }

    fn label(&self, node: NodeId) -> String {
        let View { module, graph, .. } = self.view;
        let (origin, call) = match (graph[node].step, self.view.site(node)) {
            (Step::Gap { frame, cause: Gap::Indirect(_) }, _) => (frame.to_string(), "null call (indirect)".to_owned()),
            (Step::Gap { frame, .. }, _) => (frame.to_string(), "null call (external)".to_owned()),
            (Step::Call(_), site) => {
                let (site, function) = site.expect("a call has a site");
                let origin = match site.callee {
                    None => format!("Alloc{}", site.context_ids[0].index()),
                    Some(_) => site.stack_ids.first().unwrap_or(&0).to_string(),
                };
                let called = module.body(function).and_then(|body| callee(module, body, site.call));
                (origin, format!("{} -> {}", module.name(function), called.map_or("?".into(), |it| module.name(it))))
            }
        };
        format!("{{OrigId: {origin} NodeId: {}\\n{}}}", node.index() + 1, escape(&call))
    }
}

impl Display for Dot<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let (view, title) = (self.view, self.title);
        writeln!(f, "digraph \"{title}\" {{\n\tlabel=\"{title}\";\n")?;
        for id in view.nodes().filter(|&node| self.is_shown(node)) {
            let (node, ids, name) = (&view.graph[id], &view.context_ids[id], id.index() + 1);
            let size = if self.highlight(ids) == Some(true) { ",fontsize=\"30\"" } else { "" };
            let style =
                if node.original == id { "style=\"filled\"" } else { "color=\"blue\",style=\"filled,bold,dashed\"" };
            let (tip, fill, label) = (tooltip(ids), colour(node.tally.mix(), self.highlight(ids)), self.label(id));
            write!(f, "\tNode{name:#x} [shape=record,tooltip=\"N{name:#x} {tip}\"{size}")?;
            writeln!(f, ",fillcolor=\"{fill}\",{style},label=\"{label}\"];")?;
            for callee in view.graph.callees(id).into_iter().filter(|&callee| self.is_shown(callee)) {
                let edge = &view.graph[callee].callers[&id];
                let ids = view.contexts_on(edge);
                let weight = if self.highlight(&ids) == Some(true) { ",penwidth=\"2.0\",weight=\"2\"" } else { "" };
                let (tip, line) = (tooltip(&ids), colour(edge.tally.mix(), self.highlight(&ids)));
                write!(f, "\tNode{name:#x} -> Node{:#x}", callee.index() + 1)?;
                writeln!(f, "[tooltip=\"{tip}\",fillcolor=\"{line}\",color=\"{line}\"{weight}];")?;
            }
        }
        writeln!(f, "}}")
    }
}

fn tooltip(ids: &[ContextId]) -> String {
    if ids.len() < MANY_IDS { spell_ids(ids) } else { format!("ContextIds: ({} ids)", ids.len()) }
}

fn colour(mix: Mix, highlight: Option<bool>) -> &'static str {
    match (mix, highlight) {
        (Mix::NotCold, Some(false)) => "lightpink",
        (Mix::NotCold, _) => "brown1",
        (Mix::Cold, Some(false)) => "lightskyblue",
        (Mix::Cold, _) => "cyan",
        (Mix::Mixed, Some(true)) => "magenta",
        (Mix::Mixed, _) => "mediumorchid1",
        (Mix::Empty, _) => "gray",
    }
}

/// Keeps a name from being read as the syntax of a string, a record or an entity.
fn escape(text: &str) -> String {
    text.chars().fold(String::new(), |mut escaped, character| {
        match character {
            '"' | '\\' | '{' | '}' | '<' | '>' | '|' => escaped.extend(['\\', character]),
            '&' => escaped.push_str("&amp;"),
            _ if character.is_control() => escaped.push(char::REPLACEMENT_CHARACTER),
            _ => escaped.push(character),
        }
        escaped
    })
}
