//! Stage 1: finding, for each profiled context, the calls in the module that it runs through.

mod routes;
mod sites;
mod tail_calls;

use optsim_ir::{Module, PrimaryMap};
use rustc_hash::FxHashSet;

pub(crate) use routes::{ContextId, Gap, Route, Step};
pub(crate) use sites::{Site, SiteId, callee};

use crate::{AllocationContext, DisambiguateOptions};

/// What the later stages know of a module.
pub(crate) struct Survey {
    pub(crate) sites: PrimaryMap<SiteId, Site>,
    /// First one route for each profiled context, in order. Then the other routes of contexts that have several,
    /// the primary ones ahead of the rest.
    pub(crate) routes: PrimaryMap<ContextId, Route>,
}

impl Survey {
    pub(crate) fn new(module: &Module, contexts: &[AllocationContext], options: &DisambiguateOptions) -> Self {
        let mut sites = sites::Sites::collect(module, contexts);
        let routes = routes::find(module, &mut sites, contexts, options.tail_call_depth);
        let mut sites = sites.into_table();
        for (id, route) in &routes {
            for step in &route.steps {
                if let Step::Call(site) = *step
                    && sites[site].context_ids.last() != Some(&id)
                {
                    sites[site].context_ids.push(id);
                }
            }
        }
        Self { sites, routes }
    }

    /// The routes that guide LLVM's choice of clones.
    pub(crate) fn primary_routes(&self) -> &[Route] {
        let routes = self.routes.as_values_slice();
        &routes[..routes.partition_point(|route| route.is_primary)]
    }

    /// The routes that can run. A route with a gap is only a leftover of copying or inlining calls, if the context has
    /// another way through.
    pub(crate) fn live_routes(&self) -> impl Iterator<Item = &Route> {
        let whole = self.routes.values().filter(|route| route.gap().is_none());
        let runs_whole: FxHashSet<_> = whole.map(|route| route.context).collect();
        self.routes.values().filter(move |route| match route.gap() {
            None => true,
            Some(gap) => gap != Gap::Inlined && !runs_whole.contains(&route.context),
        })
    }
}
