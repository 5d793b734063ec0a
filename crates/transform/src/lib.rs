//! The mechanics of inlining, promoting and cloning.
//!
//! `inline` puts a callee's body in the place of one call, `promote` and `devirtualize` make an indirect call direct,
//! and `clone_function` copies a whole function. [`memprof`] keeps heap-profile metadata true through all that, and
//! `growth` bounds what it may add.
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

pub use clone_function::clone_function;
pub use devirtualize::devirtualize;
pub use growth::{Growth, Overgrown};
pub use inline::{InlineRequest, Inlined, InliningOptions, Obstacle, add_entries, inline_call, inline_call_reporting};
pub use promote::{TargetCounts, can_promote, promote_call};
