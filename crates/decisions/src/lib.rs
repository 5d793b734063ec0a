//! Inlining decisions as data, whichever pass makes them.
//!
//! The sample loader and the inliners add each [`Decision`] to one [`DecisionLog`], which names its site in the same way
//! in every run. An [`Observer`] is shown the [`Moment`] of each, and with the loader's it is told the [`Grounds`].
//! `wording` writes a decision as a remark, and a [`Replay`] reads such remarks back.
//!
//! # Invariants
//!
//! - Nothing here decides anything, or changes the IR.
//! - The inliners log every decision, unless the log only counts. The loader looks at each call in the module
//!   and inlines few, so it logs only while an observer watches, and otherwise just counts what it inlines.

mod decision;
mod grounds;
mod log;
mod observer;
mod replay;
mod wording;

pub use decision::{Advice, Decision, Outcome, Pass};
pub use grounds::{Grounds, Heat, HeatTest, Rule, SizeBound};
pub use log::{DecisionLog, SiteId, WrittenCall};
pub use observer::{Moment, Observer};
pub use replay::{Replay, ReplayAdvice, ReplayError, ReplayFallback, ReplayScope, ReplaySettings};
pub use wording::{SiteFormat, inlined_remark, site_text};
