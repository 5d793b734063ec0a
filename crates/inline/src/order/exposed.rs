//! The sites that one inlining brings into its caller.

use optsim_analysis::FunctionUses;
use optsim_inline_cost::{COST_MULTIPLIER_ATTRIBUTE, Site};
use optsim_ir::{ByteSlice, Module};
use optsim_transform::{Inlined, devirtualize};
use smallvec::SmallVec;

use crate::act::{caller_body, site_at};

/// What the bottom-up order needs to know of an inlining.
#[derive(Clone, Debug)]
pub(crate) struct Exposed {
    /// The new calls of defined functions, from the last to the first.
    pub(crate) sites: SmallVec<Site, 4>,
    /// The cost multiplier that the inlined call had.
    pub(crate) multiplier: i32,
    /// See [`Inlined::size`].
    pub(crate) size: u64,
}

/// Lists the new sites. A virtual call is among them if it can now be made direct.
pub(crate) fn expose(module: &mut Module, site: Site, inlined: &Inlined, uses: &mut FunctionUses) -> Exposed {
    let caller = site.caller;
    let defined = |&call| {
        let devirtualized = |module: &mut Module, uses| devirtualize(module, caller, call, uses);
        let callee = site_at(module, caller, call).map(|site| site.callee).or_else(|| devirtualized(module, uses))?;
        module.body(callee).and(Some(Site { caller, call, callee }))
    };
    let sites: SmallVec<_, _> = inlined.calls.iter().rev().filter_map(defined).collect();
    let multiplier = || {
        let attrs = caller_body(module, site)[site.call].op.call()?.attrs.function(module);
        attrs.string(module, COST_MULTIPLIER_ATTRIBUTE)?.to_str().ok()?.parse().ok()
    };
    Exposed { multiplier: sites.first().and_then(|_| multiplier()).unwrap_or(1), sites, size: inlined.size }
}
