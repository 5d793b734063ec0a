//! Sample and heap profile formats, GUIDs and summaries.
//!
//! Readers take bytes and return plain data or a located [`ProfileError`]; they never panic and never touch a
//! file. Nothing here knows the IR: functions are names or [`Guid`]s, and places are offsets from a function's
//! first line.

mod error;
mod file_kind;
mod guid;
pub mod heap;
pub mod sample;
mod summary;

pub use error::{Position, ProfileError};
pub use file_kind::{FileKind, without_byte_order_mark};
pub use guid::Guid;
pub use summary::{Cutoff, ProfileSummary, SummaryKind};
