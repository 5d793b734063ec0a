//! The mechanics of inlining, promoting and cloning, and the words in which passes report and replay that.
//!
//! # Invariants
//!
//! - Nothing here decides whether a change is worth making. A function either makes its change in full, or says what
//!   is in the way and leaves the module as it was.
//! - The result is valid IR, in which blocks, instructions and the entries of phis stand in LLVM's order.

mod clone_function;
mod devirtualize;
mod growth;
mod inline;
pub mod memprof;
mod promote;
mod replay;
mod wording;

pub use clone_function::clone_function;
pub use devirtualize::devirtualize;
pub use growth::{Growth, Overgrown};
pub use inline::{InlineRequest, Inlined, InliningOptions, Obstacle, add_entries, inline_call, inline_call_reporting};
pub use promote::{TargetCounts, can_promote, promote_call};
pub use replay::{Replay, ReplayAdvice, ReplayError, ReplayFallback, ReplayScope, ReplaySettings};
pub use wording::{SiteFormat, inlined_remark, site_text};
