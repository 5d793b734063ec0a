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
    /// First one route for each listed context, in order. Then the other routes of contexts that have several,
    /// the primary ones ahead of the rest. Last, the routes of unlisted contexts.
    pub(crate) routes: PrimaryMap<ContextId, Route>,
    listed_contexts: usize,
    /// Whether a cold allocation has no location, so that there is no telling which frames it was inlined through.
    pub(crate) has_unplaced_hints: bool,
}

impl Survey {
    /// Finds the routes of the contexts that are `listed` in the metadata, and of others that the plan must also serve.
    pub(crate) fn new(
        module: &Module,
        listed: &[AllocationContext],
        unlisted: &[AllocationContext],
        options: &DisambiguateOptions,
    ) -> Self {
        let mut sites = sites::Sites::collect(module, listed, unlisted);
        let mut finder = routes::Finder::new(module, &mut sites, options.tail_call_depth);
        let (mut routes, mut duplicates) = (PrimaryMap::new(), Vec::new());
        for mut forks in finder.find_all(listed) {
            let last_primary = forks.iter().rposition(|fork| fork.is_primary).expect("a primary route always ends");
            routes.push(forks.remove(last_primary));
            duplicates.append(&mut forks);
        }
        duplicates.sort_by_key(|route| !route.is_primary);
        let unlisted = finder.find_all(unlisted).into_iter().flatten();
        let unlisted =
            unlisted.map(|route| Route { context: listed.len() + route.context, is_primary: false, ..route });
        duplicates.into_iter().chain(unlisted).for_each(|route| _ = routes.push(route));

        let has_unplaced_hints = sites.has_unplaced_hints;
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
        Self { sites, routes, listed_contexts: listed.len(), has_unplaced_hints }
    }

    /// The routes that guide LLVM's choice of clones.
    pub(crate) fn primary_routes(&self) -> &[Route] {
        let routes = self.routes.as_values_slice();
        &routes[..routes.partition_point(|route| route.is_primary)]
    }

    /// The routes of the contexts in the metadata.
    pub(crate) fn listed_routes(&self) -> impl Iterator<Item = (ContextId, &Route)> {
        self.routes.iter().take_while(|(_, route)| route.context < self.listed_contexts)
    }

    /// The listed routes that can run. A route with a gap is only a leftover of copying or inlining calls, if the context has
    /// another way through.
    pub(crate) fn live_routes(&self) -> impl Iterator<Item = (ContextId, &Route)> {
        let whole = self.routes.values().filter(|route| route.gap().is_none());
        let runs_whole: FxHashSet<_> = whole.map(|route| route.context).collect();
        self.listed_routes().filter(move |(_, route)| match route.gap() {
            None => true,
            Some(gap) => gap != Gap::Inlined && !runs_whole.contains(&route.context),
        })
    }
}
