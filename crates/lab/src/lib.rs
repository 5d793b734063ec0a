//! Questions about runs: each public module here runs passes on a fork of a module, and answers one.
//!
//! The questions about inlining share a [`Lab`], which runs the passes. `trace` watches one run and gives the sites
//! with their verdicts, `site` and `grounds` word those, `totals` measures what is left at the end, `page` lays text
//! out for a terminal, and `html` lays tables out for a browser.
//!
//! # Invariants
//!
//! - An answer is data, which can be shown as text or as JSON. It is read off what the real passes did, and never
//!   worked out by second code.
//! - Watching a run never changes a decision.
//! - This crate does no I/O.

pub mod compact;
pub mod contexts;
mod demangle;
pub mod diff;
pub mod doctor;
pub mod features;
mod grounds;
mod html;
mod lab;
mod names;
mod page;
mod raw;
pub mod replay;
pub mod report;
mod site;
pub mod sweep;
mod table;
mod totals;
mod trace;
pub mod why;

pub use demangle::demangle;
pub use lab::{Answer, Lab, Progress};
pub use page::{Look, harmless};
pub use raw::looks_raw;
pub use site::{Decider, Place, Ruling, SiteInfo};
pub use totals::{Counts, Totals};

/// Any answer as JSON.
pub fn to_json(answer: &impl serde::Serialize) -> String {
    serde_json::to_string_pretty(answer).expect("an answer has only strings for keys") + "\n"
}
