//! The inliner passes: in which order call sites are taken up, and what is done about each.
//!
//! A pass in `order` picks a site, and a [`Policy`] advises on it. `act` carries that out, and `report` words the
//! decision that goes into the log of `optsim-decisions`. Costs come from `optsim-inline-cost`, and the rewriting from
//! `optsim-transform`.
//!
//! A user's [`Heuristic`] is a policy that sees a site as a [`Candidate`], whose facts `features` lists by name. An
//! observer sees each site too, and has no say.
//!
//! `reuse` lets the runs of a sweep share their work, through a [`Memory`].
//!
//! # Invariants
//!
//! - A policy only reads. Whatever it advises, the pass ends.
//! - Every remark about a call of a defined function is made from a decision, and every decision is in the log.
//! - Use counts are true after every step. Block frequencies are patched, and recomputed only when LLVM's are.
//! - A module grows by a bounded amount: past the limit, the pass stops with a [`Halt`].

mod act;
mod candidate;
mod dead;
mod features;
mod heuristic;
mod history;
mod options;
mod order;
mod policy;
mod report;
mod reuse;

pub use act::{Halt, Inliner, Settings};
pub use candidate::{Candidate, Party};
pub use features::{Feature, FeatureValue};
pub use heuristic::{ByHeuristic, Heuristic, HeuristicError};
pub use options::{InlinerOptions, Priority, PriorityOptions, ReplayOptions};
pub use order::{ComponentInliner, inline_always, inline_by_priority};
pub use policy::{Builtin, ByCost, MandatoryOnly, Policy, Replaying};
pub use reuse::Memory;
