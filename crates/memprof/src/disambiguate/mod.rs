//! `memprof-context-disambiguation`: cloning functions until cold contexts reach allocation calls of their own.
//!
//! | Stage | Module | Result |
//! |---|---|---|
//! | 1 | [`survey`] | Each context as a route of calls in the module |
//! | 2 | [`greedy`], on a [`graph`] | The [`plan`] that LLVM's method gives |
//! | 3 | [`exact`] | That plan, with any part that fails a context planned afresh, within a budget of clones |
//! | 4 | [`apply`] | Clones, redirected calls and hints |
//! | 5 | [`outcome`] | Reports of what each context got |

mod apply;
mod exact;
mod graph;
mod greedy;
mod options;
mod outcome;
mod plan;
mod show;
mod survey;
mod tally;

use optsim_ir::Module;
use optsim_remarks::Remarks;
use optsim_transform::memprof::HintOptions;

use crate::{AllocationContext, ProfiledStacks};
use graph::Graph;
pub use options::{DisambiguateOptions, DotScope};
use outcome::Outcome;
use show::{Stage, Viewer};
pub(crate) use survey::{Survey, callee};

const PASS: &str = "memprof-context-disambiguation";

/// A fault that `-memprof-verify-ccg` found in the pass's own work.
#[derive(Debug, thiserror::Error)]
#[error("the context graph is broken: {0}")]
pub struct Error(String);

/// Clones and hints as the module's `!memprof` metadata asks, and removes that metadata.
pub fn disambiguate(
    module: &mut Module,
    profiled: &ProfiledStacks,
    options: &DisambiguateOptions,
    hint_options: &HintOptions,
    remarks: &mut Remarks,
) -> Result<(), Error> {
    if !options.allocator_takes_hints {
        return Ok(());
    }
    let contexts = AllocationContext::all_in(module);
    let survey = Survey::new(module, &contexts, &profiled.contexts_in(module), options);
    apply::strip_metadata(module);

    let mut viewer = Viewer::new(&survey, &contexts, options);
    viewer.show_frames(module, remarks);
    let mut graph = Graph::new(&survey, survey.primary_routes());
    viewer.show(Stage::Built, &graph, module, None, remarks);
    let proposal =
        greedy::propose(&survey, &mut graph, |stage, graph| viewer.show(stage, graph, module, None, remarks));
    // The graph can be larger than the module, and from here on it is only shown.
    let graph = viewer.is_watching().then_some(graph);
    let exact::Verdict { mut plan, is_replanned, over_budget } =
        exact::correct(module, &survey, proposal, options.clone_budget);
    if viewer.verifies() && !exact::is_safe(&survey, &plan) {
        return Err(Error("a notcold context reaches a cold hint".to_owned()));
    }

    let outcome = Outcome::new(&survey, &contexts, &plan);
    outcome.hint_mostly_cold(&mut plan, hint_options.cloning_cold_percent);
    let clones = apply::apply(module, &survey, &plan, remarks);
    if let Some(proposed) = graph {
        let graph = if is_replanned { plan.graph(&survey) } else { proposed };
        viewer.show(Stage::Assigned, &graph, module, Some(&clones), remarks);
    }
    outcome.report_missed(module, &plan, &over_budget, remarks);
    if hint_options.report_sizes {
        outcome.report_sizes(&plan, remarks);
    }
    viewer.finish()
}
