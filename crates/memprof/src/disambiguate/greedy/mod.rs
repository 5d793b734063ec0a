//! Stage 2: choosing clones as LLVM does, so that they get its names and its remarks.
//!
//! The method is greedy, and looks one call deep. Calls are [`split`] for one allocation at a time, the copies that one
//! caller then needs together are [`merge`]d, and the copies of a function's calls are [`assign`]ed to its clones. It
//! can give a context the wrong hint, so what it yields is only a proposal.

mod assign;
mod merge;
mod split;
mod walk;

use super::Stage;
use super::graph::Graph;
use super::plan::Plan;
use super::survey::Survey;

/// Real programs need about five steps of work for each visit. Some graphs make the method quadratic, in its work and
/// in its clones, so it is given up past this many.
const EFFORT_PER_VISIT: usize = 32;

/// What any graph may take, so that small ones are never given up.
const FREE_EFFORT: usize = 100_000;

/// The method was given up.
struct TooCostly;

/// Proposes a plan, unless that takes more than linear time. `show` sees the graph after each step.
pub(super) fn propose(survey: &Survey, graph: &mut Graph, mut show: impl FnMut(Stage, &Graph)) -> Option<Plan> {
    split::split_calls(graph).ok()?;
    show(Stage::Cloned, graph);
    merge::merge_copies(graph).ok()?;
    show(Stage::Merged, graph);
    assign::assign_to_clones(survey, graph).ok()
}

fn spend(graph: &mut Graph, effort: usize) -> Result<(), TooCostly> {
    graph.effort += effort;
    if graph.effort <= FREE_EFFORT + EFFORT_PER_VISIT * graph.visits().len() { Ok(()) } else { Err(TooCostly) }
}
