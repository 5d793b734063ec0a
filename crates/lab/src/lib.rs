//! Questions about runs: each public module here runs passes on a fork of a module, and answers one.
//!
//! A question goes through the three private modules:
//!
//! 1. `runs`: a [`Lab`] runs the passes, and watches for the sites that the question cares about.
//! 2. `totals` measures the code that is left at the end.
//! 3. `show` lays the answer out for a terminal, a browser or a program.
//!
//! # Invariants
//!
//! - An answer is data, which can be shown as text or as JSON. It is read off what the real passes did, and never
//!   worked out by second code.
//! - Watching a run never changes a decision.
//! - This crate does no I/O.

pub mod compact;
pub mod contexts;
pub mod diff;
pub mod doctor;
pub mod features;
pub mod replay;
pub mod report;
mod runs;
mod show;
pub mod sweep;
mod totals;
pub mod why;

pub use runs::raw::looks_raw;
pub use runs::ruling::{Decider, Ruling};
pub use runs::site::{Place, SiteInfo};
pub use runs::{Answer, Lab, Progress};
pub use show::terminal::{Look, harmless};
pub use show::to_json;
pub use totals::{Counts, Totals};
