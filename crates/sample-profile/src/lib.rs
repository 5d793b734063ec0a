//! The `sample-profile` pass, and those that give it places to go by: `discriminators` and `probes`.
//!
//! A sample profile says how often each source line ran in an optimised binary. The `loader` turns that into counts on
//! the IR, one function at a time:
//!
//! | Stage | Module |
//! |---|---|
//! | Match functions to the profile's names, and instructions to its records | `matching` |
//! | If asked, find the calls that have moved and the functions that were renamed | `stale` |
//! | Take callers before callees | `order` |
//! | Inline what the profiled binary had inlined, so that the samples of those copies have code to land on | `inlining` |
//! | Count the sampled blocks, and work out the rest | `weights` |
//! | Write `!prof` on calls and branches | `annotation` |
//! | Warn if little of the profile applied | `warnings` |
//!
//! # Invariants
//!
//! - No function is added or removed, and a stage changes no body but that of the function being visited.
//! - Only `matching` and `stale` work out a place from a line or a probe. The rest see sites, counts and factors.
//! - Each call of a defined function that is left or inlined is shown to an observer, by the code that decides so.
//! - The algorithms in `weights` see a bare graph, and no IR.

mod annotation;
mod calls;
mod discriminators;
mod inlining;
mod loader;
mod matching;
mod options;
mod order;
mod probes;
mod stale;
mod warnings;
mod weights;

pub use discriminators::add_discriminators;
pub use inlining::Minutes;
pub use loader::{LoadError, Settings, apply_profile, read_profile};
pub use matching::{Candidate, Code, Outline, Survey};
pub use options::{DiscriminatorOptions, InferenceOptions, SampleInliningOptions, SampleOptions, StaleOptions};
pub use probes::{Outdated, insert_probes, lacks_probes, update_probes};
pub use stale::{Staleness, Stray, measure_staleness};
