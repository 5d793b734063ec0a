//! The inliner passes: in which order call sites are taken up, and what is done about each.
//!
//! 1. `order`: a pass picks the next site.
//! 2. `policy`: LLVM's cost model, a replay file or a user's [`Heuristic`] advises on it.
//! 3. `act`: the advice is carried out, reported, and put in the log of `optsim-decisions`.
//!
//! Costs come from `optsim-inline-cost`, and the rewriting from `optsim-transform`. `reuse` lets the runs of a sweep
//! share their work, through a [`Memory`].
//!
//! # Invariants
//!
//! - A policy only reads. Whatever it advises, the pass ends.
//! - Every remark about a call of a defined function is made from a decision, and every decision is in the log.
//! - Use counts are true after every step. Block frequencies are patched, and recomputed only when LLVM's are.
//! - A module grows by a bounded amount: past the limit, the pass stops with a [`Halt`].

mod act;
mod options;
mod order;
mod policy;
mod reuse;

pub use act::{Halt, Inliner, Settings};
pub use options::{InlinerOptions, Priority, PriorityOptions, ReplayOptions};
pub use order::{ComponentInliner, inline_always, inline_by_priority};
pub use policy::{Builtin, ByCost, MandatoryOnly, Policy, Replaying};
pub use policy::{ByHeuristic, Candidate, Feature, FeatureValue, Heuristic, HeuristicError, Party};
pub use reuse::Memory;
