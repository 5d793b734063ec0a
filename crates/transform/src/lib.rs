//! The mechanics of inlining and promoting one call, and the words in which passes report and replay that.
//!
//! # Invariants
//!
//! - Nothing here decides whether a change is worth making. A function either makes its change in full, or says what
//!   is in the way and leaves the module as it was.
//! - The result is valid IR, in which blocks, instructions and the entries of phis stand in LLVM's order.

mod devirtualize;
mod inline;
mod promote;
mod replay;
mod wording;

pub use devirtualize::devirtualize;
pub use inline::{InlineRequest, Inlined, InliningOptions, Obstacle, add_entries, inline_call};
pub use promote::{TargetCounts, can_promote, promote_call};
pub use replay::{Replay, ReplayAdvice, ReplayError, ReplayFallback, ReplayScope, ReplaySettings};
pub use wording::{SiteFormat, inlined_remark, site_text};
