//! `always-inline`: each function in the module's order, into every call that demands it.

use optsim_decisions::Advice;
use optsim_inline_cost::{Reason, Site, Verdict, check_viable};
use optsim_ir::{AttrKind, GlobalId, InstId, Module, SecondaryMap};
use optsim_remarks::Remarks;

use crate::act::{Patching, caller_body, site_at};
use crate::{Halt, Inliner};

/// Inlines the calls that are, or whose callee is, `alwaysinline`, and deletes such functions once they are unused.
///
/// # Errors
/// If the module grows past the limit, or the policy fails.
pub fn inline_always(module: &mut Module, mut inliner: Inliner, remarks: &mut Remarks) -> Result<(), Halt> {
    let mut demands = Demands::of(module);
    let mut dead_in_comdats = Vec::new();
    for callee in module.defined_functions() {
        let (attrs, sites) = (module.function(callee).attrs, std::mem::take(&mut demands.0[callee]));
        let is_marked = attrs.has(module, AttrKind::AlwaysInline);
        if (sites.is_empty() && !is_marked)
            || attrs.has(module, AttrKind::PresplitCoroutine)
            || check_viable(module, callee).is_err()
        {
            continue;
        }
        for site in sites.into_iter().rev() {
            if module.contains(site.caller) {
                inline(module, &mut inliner, site, &mut demands, remarks)?;
            }
        }
        if is_marked && inliner.is_dead(module, callee) {
            match module.global(callee).comdat {
                Some(_) => dead_in_comdats.push(callee),
                None => inliner.delete(module, callee),
            }
        }
    }
    inliner.whole_comdats(module, dead_in_comdats).into_iter().for_each(|function| inliner.delete(module, function));
    Ok(())
}

fn inline(
    module: &mut Module,
    inliner: &mut Inliner,
    site: Site,
    demands: &mut Demands,
    remarks: &mut Remarks,
) -> Result<(), Halt> {
    // A call through the result becomes direct if the callee returns a function.
    let through_result = caller_body(module, site).uses(site.call).filter(|found| found.operand == 0);
    let through_result: Vec<_> = through_result.map(|found| found.user).collect();
    let advice = Advice::Inline(Verdict::Always(Reason::AlwaysInline));
    if let Some(inlined) = inliner.act(module, site, advice, Patching::Never, remarks)? {
        let copies = inlined.copied_calls.into_iter().map(|(_, copy)| copy);
        copies.chain(through_result).for_each(|call| demands.add(module, site.caller, call));
        inliner.known.frequencies.take(site.caller);
    }
    Ok(())
}

/// For each function, the calls that demand it. They are taken from the last to the first, as LLVM's use list has them.
struct Demands(SecondaryMap<GlobalId, Vec<Site>>);

impl Demands {
    fn of(module: &Module) -> Self {
        let mut demands = Self(SecondaryMap::new());
        for (caller, body) in module.definitions() {
            // LLVM's parser reverses the uses that it has met before a definition.
            demands.0[caller].reverse();
            body.all_insts()
                .filter(|inst| body[*inst].op.call().is_some())
                .for_each(|call| demands.add(module, caller, call));
        }
        demands
    }

    fn add(&mut self, module: &Module, caller: GlobalId, call: InstId) {
        let is_demanded = |site: &Site| {
            caller_body(module, *site).call_site(call).is_some_and(|call| {
                module.call_has(&call, AttrKind::AlwaysInline) && !call.call.attrs.has(module, AttrKind::NoInline)
            })
        };
        if let Some(site) = site_at(module, caller, call).filter(is_demanded) {
            self.0[site.callee].push(site);
        }
    }
}
