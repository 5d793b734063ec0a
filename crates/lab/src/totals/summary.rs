//! Each function's share of the totals, which stands for as long as the function does not change.

use optsim_analysis::{Target, read_summary};
use optsim_ir::{AttrSet, Body, ConstId, EntitySet, GlobalId, Linkage, Module, SecondaryMap};
use optsim_profile::SummaryKind;
use rustc_hash::FxHashMap;

use super::calls::{self, Calls};
use super::{Counts, Totals, size};

#[derive(Clone)]
struct Summary {
    size: u64,
    calls: Calls,
    /// The functions that it calls directly.
    callees: Vec<GlobalId>,
    /// The other constants that it names, as far as they can lead to a global.
    mentions: Vec<ConstId>,
}

/// The summaries of one module's functions, each made when it is first needed.
#[derive(Default)]
pub(crate) struct Summaries {
    functions: SecondaryMap<GlobalId, Option<Summary>>,
    targets: FxHashMap<AttrSet, Target>,
}

/// The globals that would survive the removal of dead code.
#[derive(Default)]
struct Live {
    all: EntitySet<GlobalId>,
    /// Those that can be reached other than by a direct call in this module.
    entries: EntitySet<GlobalId>,
}

impl Summaries {
    pub(crate) fn forget(&mut self, functions: &[GlobalId]) {
        functions.iter().for_each(|function| self.functions[*function] = None);
    }

    pub(crate) fn totals(&mut self, module: &Module, inlined: usize) -> Totals {
        let profile = read_summary(module).map(|summary| summary.kind);
        let live = self.find_live(module, profile);
        let summaries = || {
            let functions = module.functions().filter(|function| live.all.contains(*function));
            functions.filter_map(|function| Some((function, self.functions[function].as_ref()?)))
        };
        let is_emitted = |function| module.global(function).linkage != Linkage::AvailableExternally;
        let size = summaries().filter(|(function, _)| is_emitted(*function)).map(|(_, summary)| summary.size).sum();
        let calls = summaries().map(|(function, summary)| (function, &summary.calls));
        let (executed_calls, counts) = match profile {
            Some(_) => (calls::counted(calls), Counts::Profile),
            None => (calls::estimated(calls, &live.entries), Counts::Estimate),
        };
        Totals { inlined: inlined as u64, size, executed_calls, counts }
    }

    /// Each live function that is defined has a summary afterwards.
    fn find_live(&mut self, module: &Module, profile: Option<SummaryKind>) -> Live {
        let roots = module.globals().filter(|(_, global)| !global.linkage.is_discardable_if_unused());
        let mut reached: Vec<GlobalId> = roots.map(|(id, _)| id).collect();
        let (mut live, mut pending, mut visited) = (Live::default(), Vec::new(), EntitySet::new());
        live.entries.extend(reached.iter().copied());
        while let Some(global) = reached.pop() {
            if !live.all.insert(global) {
                continue;
            }
            pending.extend(module.global(global).operands());
            if let Some(body) = module.body(global) {
                let Summary { callees, mentions, .. } = self.summary(module, global, body, profile);
                reached.extend(callees);
                pending.extend(mentions);
            }
            while let Some(constant) = pending.pop() {
                if visited.insert(constant) {
                    pending.extend(module.constant(constant).operands());
                    reached.extend(module.as_global(constant).inspect(|global| _ = live.entries.insert(*global)));
                }
            }
        }
        live
    }

    fn summary(&mut self, module: &Module, function: GlobalId, body: &Body, profile: Option<SummaryKind>) -> &Summary {
        self.functions[function].get_or_insert_with(|| {
            let attrs = module.function(function).attrs.function(module);
            let target = self.targets.entry(attrs).or_insert_with(|| Target::of(module, attrs));
            let (mut callees, mut mentions) = (Vec::new(), Vec::new());
            let (mut is_called, mut is_mentioned) = (EntitySet::new(), EntitySet::new());
            let leads_on =
                |it: &ConstId| module.as_global(*it).is_some() || !module.constant(*it).operands().is_empty();
            for inst in body.all_insts() {
                let callee = body.call_site(inst).and_then(|call| module.as_function(call.callee));
                callees.extend(callee.filter(|callee| is_called.insert(*callee)));
                let others = body.operands(inst)[usize::from(callee.is_some())..].iter();
                mentions.extend(
                    others.filter_map(|it| it.as_const()).filter(|it| is_mentioned.insert(*it) && leads_on(it)),
                );
            }
            let (size, calls) = (size::estimate(module, target, body), Calls::of(module, function, body, profile));
            Summary { size, calls, callees, mentions }
        })
    }
}
