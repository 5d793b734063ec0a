//! The mechanics of cloning, inlining and promoting one call.

mod promote;

pub use promote::{TargetCounts, can_promote, promote_call};
