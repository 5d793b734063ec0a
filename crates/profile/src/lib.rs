//! Sample and heap profile formats, GUIDs and summaries.
//!
//! [`FileKind`] tells the formats apart, [`sample`] and [`heap`] read them, and a [`ProfileSummary`] ranks the counts.
//!
//! # Invariants
//!
//! - A reader takes bytes, and returns plain data or a located [`ProfileError`]. It never panics or touches a file.
//! - Nothing here knows the IR: functions are names or [`Guid`]s, and places are offsets from a function's first line.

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
