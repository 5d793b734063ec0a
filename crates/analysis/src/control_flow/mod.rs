//! The shape of a function's control flow.

mod loops;
mod order;
mod post_dominators;

pub use loops::{LoopId, Loops};
pub use order::post_order;
pub use post_dominators::PostDominators;
