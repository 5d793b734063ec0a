//! Facts about LLVM IR: loops, probabilities, frequencies, the call graph, folding and target costs.
//!
//! # Invariants
//!
//! - Nothing here changes a body. The only writes are those of `!prof` and the profile summary, which stand beside
//!   their readers so that each format is spelled once.
//! - An analysis is a plain value, true of the IR at the time that it was made. Nothing is cached behind the caller's
//!   back, because when LLVM recomputes an analysis, and when it keeps a stale one, decides results.
//! - Numbers equal LLVM's to the last bit. That takes its rounding and its order of visits as well as its formulas.

mod call_graph;
mod components;
mod control_flow;
pub mod effects;
mod facts;
pub mod fold;
mod frequency;
mod function_uses;
mod library;
mod listing;
mod probability;
mod profile;
mod reporter;
mod simplify;
mod target;

pub use call_graph::{BottomUp, CallGraph, ComponentId, GroupEdges};
pub use components::strongly_connected_components;
pub use control_flow::{ControlFlow, LoopId, Loops, PostDominators};
pub use facts::{Facts, intersect_ranges};
pub use frequency::{BlockFrequencies, FrequencyCache};
pub use function_uses::{FunctionUses, UseChanges};
pub use library::{NoBuiltins, library_function};
pub use listing::Listing;
pub use probability::{BranchProbabilities, Probability};
pub use profile::{BranchWeights, EntryCount, ProfiledValue, ValueProfile, scale_counts, total_weight};
pub use profile::{Hotness, HotnessOptions, read_summary, write_summary};
pub use reporter::{RemarkExt, Reporter, source_location};
pub use simplify::Simplifier;
pub use target::{SwitchLowering, TableLimits, Target, is_real_call};
