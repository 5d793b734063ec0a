//! The two heap-profile passes.
//!
//! Whether memory is cold often depends on who asked for it, far up the stack. [`annotate()`] (`memprof-use`) writes a
//! profile's calling contexts onto the calls of a module. [`disambiguate()`] (`memprof-context-disambiguation`) then
//! clones functions until cold contexts reach allocation calls of their own, which it can hint. [`trace()`] follows
//! contexts through the result.
//!
//! # Invariants
//!
//! - A not-cold context never ends at a cold hint, unless a threshold flag asks for that. This holds for those in the
//!   metadata, and for all of a profile's if its [`ProfiledStacks`] are passed on.
//! - A cold context ends at a cold hint whenever cloning can get it there, and a missed remark says why otherwise.
//! - Every tie goes to the lowest context id. Nothing depends on the order of a hash table.
//! - Work grows with the total length of the contexts, and not with the square of anything in real programs.

mod annotate;
mod context;
mod disambiguate;
mod frames;
mod trace;

pub use annotate::{AnnotateOptions, Annotated, annotate};
pub use context::{AllocationContext, ProfiledStacks};
pub use disambiguate::{DisambiguateOptions, DotScope, Error, disambiguate};
pub use frames::{FramedCall, framed_calls};
pub use optsim_transform::memprof::{ContextSize, Hint, HintOptions};
pub use trace::{Trace, TracedCall, trace};
