//! The inliner passes, and the printer of the call graph that orders them.

use optsim_analysis::{CallGraph, FunctionUses};
use optsim_inline::{Inliner, MandatoryOnly, Replaying, Settings, inline_always, inline_by_priority};
use optsim_ir::Module;

use super::policy;
use crate::Error;
use crate::cgscc::SccStep;
use crate::options::Group;
use crate::pass::{Build, PassInfo, Setup};
use crate::run::Run;

/// What the bottom-up inliner reads, under any of its names.
const BOTTOM_UP: &[Group] =
    &[Group::Inliner, Group::Cost, Group::Inlining, Group::HeapHints, Group::Policy, Group::Replay];

pub(super) const INLINE: PassInfo = PassInfo {
    name: "inline",
    parameters: Some("only-mandatory"),
    help: "Inline the calls that are worth their cost, callees first; or only those that alwaysinline demands.",
    reads: BOTTOM_UP,
    build: Build::Scc(|setup| match setup.parameters {
        "" | "no-only-mandatory" => by_cost(setup),
        "only-mandatory" => Ok(SccStep::Inline(Box::new(MandatoryOnly))),
        other => Err(Error::usage(format!("unknown parameter '{other}' of 'inline'; it takes 'only-mandatory'"))),
    }),
};

pub(super) const WRAPPER: PassInfo = PassInfo {
    name: "inliner-wrapper",
    parameters: None,
    help: "The same as cgscc(inline<only-mandatory>,inline).",
    reads: BOTTOM_UP,
    build: Build::Components(|setup| Ok(vec![SccStep::Inline(Box::new(MandatoryOnly)), by_cost(setup)?])),
};

pub(super) const PLAIN_WRAPPER: PassInfo = PassInfo {
    name: "inliner-wrapper-no-mandatory-first",
    parameters: None,
    help: "The same as cgscc(inline).",
    reads: BOTTOM_UP,
    build: Build::Components(|setup| Ok(vec![by_cost(setup)?])),
};

pub(super) const ALWAYS: PassInfo = PassInfo {
    name: "always-inline",
    parameters: None,
    help: "Inline the calls that alwaysinline demands, in the order of the module. Also loads the profile summary.",
    reads: &[Group::Inliner, Group::Cost, Group::Inlining, Group::HeapHints],
    build: Build::Module(|_| {
        Ok(Box::new(|module, run| {
            run.load_summary(module);
            with_inliner(module, FunctionUses::of(module), run, |module, inliner, run| {
                Ok(inline_always(module, inliner, run.remarks)?)
            })
        }))
    }),
};

pub(super) const BY_PRIORITY: PassInfo = PassInfo {
    name: "module-inline",
    parameters: None,
    help: "Inline the calls that are worth their cost, in the order of -inline-priority-mode.",
    reads: &[Group::Inliner, Group::Cost, Group::Inlining, Group::HeapHints, Group::Policy, Group::Priority],
    build: Build::Module(|setup| {
        let policy = policy::choose(setup)?;
        Ok(Box::new(move |module, run| {
            run.expect_costs(module);
            with_inliner(module, FunctionUses::of(module), run, |module, inliner, run| {
                Ok(inline_by_priority(module, inliner, &*policy, &run.options.priority, run.remarks)?)
            })
        }))
    }),
};

pub(super) const PRINT_CALL_GRAPH: PassInfo = PassInfo {
    name: "print-lcg",
    parameters: None,
    help: "Print the call graph, and the order in which cgscc(...) visits it.",
    reads: &[],
    build: Build::Module(|_| {
        Ok(Box::new(|module, run| {
            run.remarks.print(CallGraph::of(module).describe(module));
            Ok(())
        }))
    }),
};

fn by_cost(setup: &Setup<'_>) -> Result<SccStep, Error> {
    let (Setup { options, profiles, .. }, policy) = (setup, policy::choose(setup)?);
    Ok(SccStep::Inline(match &options.replay.file {
        Some(path) => Box::new(Replaying::new(profiles.load_replay(path)?, &options.replay, policy)),
        None => policy,
    }))
}

/// Lends `pass` an inliner with the run's settings, which adds to the run's log.
pub(crate) fn with_inliner(
    module: &mut Module,
    uses: FunctionUses,
    run: &mut Run<'_>,
    pass: impl FnOnce(&mut Module, Inliner<'_>, &mut Run<'_>) -> Result<(), Error>,
) -> Result<(), Error> {
    let (options, hotness, mut log) = (run.options, run.hotness.clone(), std::mem::take(&mut run.decisions));
    let settings = Settings {
        options: &options.inliner,
        costs: &options.cost,
        mechanics: &options.inlining,
        hints: &options.heap_hints,
        hotness: hotness.as_ref(),
    };
    let mut observer = run.observer.take();
    let inliner = Inliner::new(module, uses, settings, &mut log, run.remarks);
    pass(module, inliner.observed_by(observer.as_deref_mut().map(|observer| observer as _)), run)?;
    (run.decisions, run.observer) = (log, observer);
    Ok(())
}
