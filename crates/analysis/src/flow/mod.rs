//! A function's control flow, from its shape to how often each block runs.
//!
//! Each step builds on those before: the [`order`] of the blocks, their [`loops`] and [`post_dominators`], the
//! [`probability`] of each edge, and the [`frequency`] of each block. [`listing`] prints them.

mod components;
mod frequency;
mod listing;
mod loops;
mod order;
mod post_dominators;
mod probability;
mod shape;

pub use components::strongly_connected_components;
pub use frequency::{BlockFrequencies, FrequencyCache};
pub use listing::Listing;
pub use loops::{LoopId, Loops};
pub use post_dominators::PostDominators;
pub use probability::{BranchProbabilities, Probability};
pub use shape::ControlFlow;
