//! The two sides of the trade that inlining makes: how large the code is, and how many calls it still executes.

mod calls;
mod size;

use optsim_ir::{Body, ConstId, EntitySet, GlobalId, Module};
use serde::Serialize;

use crate::lab::Trial;

/// What a run comes to.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Totals {
    /// How many calls were inlined, by the sample loader and the inliners together.
    pub inlined: u64,
    /// An estimate of the bytes of code in the functions that would be emitted.
    pub size: u64,
    /// How many calls are executed by the code that remains.
    pub executed_calls: f64,
    /// Where that number comes from.
    pub counts: Counts,
}

/// Where counts of execution come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Counts {
    /// LLVM's static estimates, for one run of each function that can be called from outside.
    Estimate,
    /// A profile.
    Profile,
}

impl Totals {
    pub(crate) fn of(Trial { module, log }: &Trial) -> Self {
        let live = live_functions(module);
        let (executed_calls, counts) = calls::executed(module, &live);
        Self { inlined: log.inlined() as u64, size: size::estimate(module, &live), executed_calls, counts }
    }

    /// The totals of several modules.
    pub(crate) fn sum(all: impl Iterator<Item = Self>) -> Self {
        let nothing = Self { inlined: 0, size: 0, executed_calls: 0.0, counts: Counts::Profile };
        all.fold(nothing, |sum, each| Self {
            inlined: sum.inlined + each.inlined,
            size: sum.size + each.size,
            executed_calls: sum.executed_calls + each.executed_calls,
            counts: sum.counts.min(each.counts),
        })
    }

    pub(crate) fn calls_heading(&self) -> &'static str {
        match self.counts {
            Counts::Profile => "executed calls",
            Counts::Estimate => "estimated calls",
        }
    }
}

/// A defined function that would survive the removal of dead code.
struct Live<'a> {
    function: GlobalId,
    body: &'a Body,
    /// Whether it can be entered other than by a direct call in this module.
    is_entry: bool,
}

/// In the order of the module.
fn live_functions(module: &Module) -> Vec<Live<'_>> {
    let roots = module.globals().filter(|(_, global)| !global.linkage.is_discardable_if_unused());
    let mut pending: Vec<ConstId> = roots.map(|(id, _)| module.address_of(id)).collect();
    let (mut called, mut visited, mut live, mut entries) =
        (Vec::new(), EntitySet::new(), EntitySet::new(), EntitySet::new());
    loop {
        let global = if let Some(constant) = pending.pop() {
            if visited.insert(constant) {
                pending.extend(module.constant(constant).operands());
            }
            module.as_global(constant).inspect(|global| _ = entries.insert(*global))
        } else if called.is_empty() {
            break;
        } else {
            called.pop()
        };
        let Some(global) = global.filter(|global| live.insert(*global)) else { continue };
        pending.extend(module.global(global).operands());
        let Some(body) = module.body(global) else { continue };
        for inst in body.all_insts() {
            let callee = body.call_site(inst).and_then(|call| module.as_function(call.callee));
            called.extend(callee);
            pending.extend(
                body.operands(inst)[usize::from(callee.is_some())..].iter().filter_map(|operand| operand.as_const()),
            );
        }
    }
    let defined = module.definitions().filter(|(function, _)| live.contains(*function));
    defined.map(|(function, body)| Live { function, body, is_entry: entries.contains(function) }).collect()
}
