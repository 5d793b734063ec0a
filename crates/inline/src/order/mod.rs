//! The passes. They differ in the order of their sites, and in when they delete and recompute.

mod always;
mod bottom_up;
mod by_priority;
mod exposed;
mod heap;
mod history;

pub use always::inline_always;
pub use bottom_up::ComponentInliner;
pub use by_priority::inline_by_priority;
pub(crate) use exposed::{Exposed, expose};
