//! The shape of a function's control flow.

mod loops;
mod order;
mod post_dominators;
mod shape;

pub use loops::{LoopId, Loops};
pub use post_dominators::PostDominators;
pub use shape::ControlFlow;
