//! Looking at the context graph between stages: as text, as DOT, and to check it.

mod dot;
mod text;

use optsim_ir::{GlobalId, Module, SecondaryMap};
use optsim_remarks::{Export, Remarks};

use super::apply::Clones;
use super::graph::{Edge, Graph, NodeId};
use super::survey::{ContextId, Gap, Route, Site, Step, Survey};
use super::{DisambiguateOptions, Error};
use crate::AllocationContext;

/// A point at which the graph can be seen.
#[derive(Clone, Copy)]
pub(super) enum Stage {
    /// A node for each frame, before frames are matched to calls.
    Frames,
    Built,
    Cloned,
    Merged,
    Assigned,
}

impl Stage {
    fn heading(self) -> &'static str {
        match self {
            Self::Frames => "before updating call stack chains",
            Self::Built => "before cloning",
            Self::Cloned => "after cloning",
            Self::Merged => "after merging",
            Self::Assigned => "after assigning function clones",
        }
    }

    fn file_label(self) -> &'static str {
        match self {
            Self::Frames => "prestackupdate",
            Self::Built => "postbuild",
            Self::Cloned => "cloned",
            Self::Merged => "aftermerge",
            Self::Assigned => "clonefuncassign",
        }
    }
}

pub(super) struct Viewer<'a> {
    survey: &'a Survey,
    contexts: &'a [AllocationContext],
    options: &'a DisambiguateOptions,
    fault: Option<Error>,
}

impl<'a> Viewer<'a> {
    pub(super) fn new(survey: &'a Survey, contexts: &'a [AllocationContext], options: &'a DisambiguateOptions) -> Self {
        Self { survey, contexts, options, fault: None }
    }

    pub(super) fn verifies(&self) -> bool {
        self.options.verify || self.options.verify_nodes
    }

    pub(super) fn is_watching(&self) -> bool {
        self.options.dump || self.options.export || self.verifies()
    }

    /// Shows the contexts as the metadata has them. The pass itself has no use for this graph.
    pub(super) fn show_frames(&mut self, module: &Module, remarks: &mut Remarks) {
        if !self.is_watching() {
            return;
        }
        let as_frames = |(context, route): (&AllocationContext, &Route)| {
            let frames = context.callers.iter().map(|&frame| Step::Gap { frame, cause: Gap::Absent });
            Route { steps: [route.steps[0]].into_iter().chain(frames).collect(), ..*route }
        };
        let routes: Vec<_> = self.contexts.iter().zip(self.survey.routes.values()).map(as_frames).collect();
        let graph = Graph::new(self.survey, &routes);
        self.show(Stage::Frames, &graph, module, None, remarks);
    }

    pub(super) fn show(
        &mut self,
        stage: Stage,
        graph: &Graph,
        module: &Module,
        clones: Option<&Clones>,
        remarks: &mut Remarks,
    ) {
        if !self.is_watching() {
            return;
        }
        let mut context_ids = SecondaryMap::<NodeId, Vec<ContextId>>::new();
        for visit in graph.visits().values() {
            for node in visit.caller.into_iter().chain([visit.node]) {
                if context_ids[node].last() != Some(&visit.context) {
                    context_ids[node].push(visit.context);
                }
            }
        }
        let view = View { survey: self.survey, graph, module, clones, context_ids };
        if self.options.dump {
            remarks.print(format!("CCG {}:\n{}", stage.heading(), text::Dump(&view)));
        }
        if self.options.export {
            let path = format!("{}ccg.{}.dot", self.options.dot_prefix, stage.file_label()).into();
            remarks.export(Export { path, text: dot::Dot::new(&view, stage.file_label(), self.options).to_string() });
        }
        if self.verifies()
            && let Some(node) = graph.find_inconsistency()
        {
            let (number, when) = (node.index() + 1, stage.heading());
            self.fault.get_or_insert(Error(format!("{when}, the edges of node {number} disagree with its contexts")));
        }
    }

    pub(super) fn finish(self) -> Result<(), Error> {
        self.fault.map_or(Ok(()), Err)
    }
}

/// A graph, with what is needed to name its parts.
struct View<'a> {
    survey: &'a Survey,
    graph: &'a Graph,
    module: &'a Module,
    clones: Option<&'a Clones>,
    context_ids: SecondaryMap<NodeId, Vec<ContextId>>,
}

impl View<'_> {
    /// The nodes that contexts run through.
    fn nodes(&self) -> impl Iterator<Item = NodeId> {
        self.graph.nodes().keys().filter(|&node| !self.context_ids[node].is_empty())
    }

    /// A node's site, and the function that it now stands in.
    fn site(&self, node: NodeId) -> Option<(&Site, GlobalId)> {
        let Step::Call(site) = self.graph[node].step else { return None };
        let site = &self.survey.sites[site];
        Some((site, self.clones.map_or(site.function, |clones| clones.get(site.function, self.graph[node].version))))
    }

    fn contexts_on(&self, edge: &Edge) -> Vec<ContextId> {
        let mut ids: Vec<_> = edge.visits.iter().map(|&visit| self.graph[visit].context).collect();
        ids.dedup();
        ids
    }
}

/// "ContextIds: 1 2 3".
fn spell_ids(ids: &[ContextId]) -> String {
    ids.iter().fold("ContextIds:".to_owned(), |text, id| text + &format!(" {}", id.index() + 1))
}
