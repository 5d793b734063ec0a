//! Facts about LLVM IR: loops, probabilities, frequencies, the call graph, folding and target costs.
//!
//! | Module | Answers |
//! |---|---|
//! | `flow` | Which blocks form loops, and how often each runs |
//! | `profile` | Which counts the module carries, and which of them are hot |
//! | `values` | What an instruction folds or simplifies to |
//! | `target` | What it costs on a processor, and which functions the libraries have |
//! | `call_graph`, `function_uses` | In which order functions are visited, and when one is unused |
//! | `reporter` | Where in the source a remark points, and how hot that is |
//!
//! # Invariants
//!
//! - Nothing here changes code. The only writes are those of `!prof` and the profile summary, which stand beside
//!   their readers so that each format is spelled once.
//! - An analysis is a plain value, true of the IR at the time that it was made. Nothing is cached behind the caller's
//!   back, because when LLVM recomputes an analysis, and when it keeps a stale one, decides results.
//! - Numbers equal LLVM's to the last bit. That takes its rounding and its order of visits as well as its formulas.

mod call_graph;
mod flow;
mod function_uses;
mod profile;
mod reporter;
mod target;
mod values;

pub use call_graph::{BottomUp, CallGraph, ComponentId, GroupEdges};
pub use flow::{BlockFrequencies, BranchProbabilities, FrequencyCache, Listing, Probability};
pub use flow::{ControlFlow, LoopId, Loops, PostDominators, strongly_connected_components};
pub use function_uses::{FunctionUses, UseChanges};
pub use profile::{BranchWeights, EntryCount, ProfiledValue, ValueProfile, scale_counts, total_weight};
pub use profile::{Hotness, HotnessOptions, read_summary, write_summary};
pub use reporter::{RemarkExt, Reporter, source_location};
pub use target::{NoBuiltins, SwitchLowering, TableLimits, Target, is_real_call, library_function};
pub use values::{Facts, Simplifier, effects, fold, intersect_ranges};
